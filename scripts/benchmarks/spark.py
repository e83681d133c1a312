"""dp-kmeans on Spark beside MLlib's KMeans, and what a run costs the cluster and the driver.

For Linux: python -m scripts.benchmarks.spark [ROWS ...]
"""

import os
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import DataFrame, SparkSession, functions

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.engines.spark.session import WORK_FOLDER, started
from weka_ppdm.support import progress

MASTER = "local-cluster[2,1,2048]"
ATTRIBUTES, CLUSTERS = 10, 10
FREEZE, SYNOPSIS = "Freezing rows", "Growing the tree"


@dataclass
class Run:
    seconds: float = 0
    cpu_seconds: float = 0
    # Each job's name and seconds.
    jobs: list[tuple[str, float]] = field(default_factory=list)
    shuffled_bytes: int = 0
    folder_bytes: int = 0

    def spent_on(self, doing: str) -> float:
        return sum(seconds for name, seconds in self.jobs if name == doing)


def blobs(spark: SparkSession, rows: int, path: Path) -> DataFrame:
    """Round clusters of equal size, read from Parquet."""
    centres = np.random.default_rng(0).uniform(-0.6, 0.6, (ATTRIBUTES, CLUSTERS))
    cluster = (functions.col("id") % CLUSTERS).cast("int")
    values = [
        (functions.lit(axis.tolist())[cluster] + 0.1 * functions.randn(seed)).alias(f"x{seed}")
        for seed, axis in zip(range(0, 100 * ATTRIBUTES, 100), centres, strict=True)
    ]
    spark.range(rows, numPartitions=2).select(*values).write.parquet(str(path))
    return spark.read.parquet(str(path))


def measured(spark: SparkSession, call: Callable[[], object]) -> Run:
    run, work = Run(), Path(str(spark.conf.get(WORK_FOLDER)))

    def folder_bytes() -> int:
        return sum(path.stat().st_size for path in work.glob("*/*"))

    @contextmanager
    def step(doing: str, _total: float | None) -> Iterator[progress.Advance]:
        start = time.perf_counter()
        yield lambda _amount: None
        run.jobs.append((doing, time.perf_counter() - start))
        run.folder_bytes = max(run.folder_bytes, folder_bytes() - stored)

    stored, shuffled = folder_bytes(), shuffled_bytes(spark)
    cpu, start = cpu_seconds(os.getpid()), time.perf_counter()
    with progress.reported_to(step):
        call()
    run.seconds = time.perf_counter() - start
    run.cpu_seconds = cpu_seconds(os.getpid()) - cpu
    run.shuffled_bytes = shuffled_bytes(spark) - shuffled
    return run


def cpu_seconds(root: int) -> float:
    """Of a process and all below it: the driver, the executors and their workers."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()

    def ticks(pid: int) -> int:
        children = [child for child, stat in stats.items() if int(stat[1]) == pid]
        return sum(map(int, stats[pid][11:15])) + sum(map(ticks, children))

    return ticks(root) / os.sysconf("SC_CLK_TCK")


def shuffled_bytes(spark: SparkSession) -> int:
    """By Spark's own count, since the session began."""
    context: Any = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(at).totalShuffleWrite() for at in range(executors.size()))


def compare(spark: SparkSession, frame: DataFrame) -> dict[str, Run]:
    features = VectorAssembler(inputCols=frame.columns, outputCol="features").transform(frame)
    private = ppdm.DPKMeans(clusters=CLUSTERS, bounds=(-1, 1))
    local = ppdm.LocalDPNoise(bounds=(-1, 1))
    calls: dict[str, Callable[[], object]] = {
        "MLlib's KMeans": lambda: KMeans(k=CLUSTERS).fit(features),
        "dp-kmeans": lambda: private.fit(frame),
        "local-dp, shuffled": lambda: local.protect(frame, shuffle=True),
    }
    return {name: measured(spark, call) for name, call in calls.items()}


def line(rows: int, name: str, run: Run) -> list[object]:
    driver = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 2**10
    ours = [run.spent_on(FREEZE), run.spent_on(SYNOPSIS) or "", len(run.jobs) - 1]
    room: list[object] = [round(run.folder_bytes / 1e6), driver]
    if not run.jobs:
        ours, room = [""] * len(ours), [""] * len(room)
    shuffled = round(run.shuffled_bytes / 1e6)
    return [f"{rows:,}", name, run.cpu_seconds, run.seconds, *ours, shuffled, *room]


def main() -> None:
    warnings.simplefilter("ignore", ppdm.Notice)
    sizes = [int(word) for word in sys.argv[1:]] or [1_000_000, 4_000_000]
    with tempfile.TemporaryDirectory() as scratch:
        (work := Path(scratch, "work")).mkdir()
        with started(MASTER, {WORK_FOLDER: str(work), "spark.executor.memory": "2g"}) as spark:
            # Java compiles, and the workers import, in the first run of each.
            compare(spark, blobs(spark, 20_000, Path(scratch, "first")))
            lines = (
                line(rows, name, run)
                for rows in sizes
                for name, run in compare(
                    spark, blobs(spark, rows, Path(scratch, str(rows)))
                ).items()
            )
            seconds = ["CPU seconds", "Seconds", "Of which freeze", "Of which synopsis"]
            megabytes = ["Shuffled MB", "Work folder MB", "Driver's Python MB"]
            print_table(["Rows", "Method", *seconds, "Passes", *megabytes], lines)


if __name__ == "__main__":
    main()
