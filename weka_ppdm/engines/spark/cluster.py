"""One run's use of a Spark session: its jobs, and its work folder."""

import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipimport import zipimporter

from py4j.protocol import Py4JError
from pyspark import RDD, TaskContext
from pyspark.sql import SparkSession

from weka_ppdm.data.parts import batched
from weka_ppdm.engines.spark.failures import accepted, plain_errors, with_refusal
from weka_ppdm.engines.spark.folder import Folder
from weka_ppdm.engines.spark.session import WORK_FOLDER, is_local
from weka_ppdm.support import progress
from weka_ppdm.support.errors import PPDMError, UsageError

# A task's work: from the items that it is given to those that it passes on.
Task = Callable[[Iterator[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Cluster:
    """Items travel between tasks sealed, and so are not legible in Spark's own files."""

    session: SparkSession
    folder: Folder

    @classmethod
    @contextmanager
    def of(cls, session: SparkSession) -> Iterator["Cluster"]:
        """However the block ends, its jobs are stopped and its frozen rows removed."""
        if not isinstance(session, SparkSession) or not hasattr(session, "sparkContext"):
            raise UsageError("Spark Connect cannot run weka-ppdm. Use a session with a master.")
        context, folder = session.sparkContext, new_folder(session)
        tag = folder.path.name
        try:
            context.addJobTag(tag)
            yield cls(session, folder)
        finally:
            with ExitStack() as ending, suppress(Py4JError, ConnectionError):
                ending.callback(folder.remove)
                context.cancelJobsWithTag(tag)
                context.removeJobTag(tag)

    @property
    def cores(self) -> int:
        return self.session.sparkContext.defaultParallelism

    def spread(self, pieces: Sequence[Any], task: Task) -> "RDD[Any]":
        """One task for each core, since starting a task costs as much as a good deal of work."""
        shares = list(batched(pieces, lambda _: 1, math.ceil(len(pieces) / self.cores)))
        tasks = self.session.sparkContext.parallelize(shares, len(shares))
        return tasks.flatMap(lambda share: _outcomes(task, iter(share)))

    def exchange(self, pairs: "RDD[Any]", partitions: int, task: Task) -> "RDD[Any]":
        """Send the item of each (partition, item) there, to `task`."""
        seal = self.folder.seal

        def addressed(pair: Any) -> tuple[int, bytes]:
            partition, item = (0, pair) if isinstance(pair, PPDMError) else pair
            return partition, seal.sealed(item)

        def receive(arrivals: Iterable[tuple[int, bytes]]) -> Iterator[Any]:
            return _outcomes(task, (accepted(seal.opened(sealed)) for _, sealed in arrivals))

        return pairs.map(addressed).partitionBy(partitions, int).mapPartitions(receive)

    def results(self, items: "RDD[Any]", doing: str) -> Iterator[Any]:
        seal = self.folder.seal
        with self.step(doing):
            collected = items.map(seal.sealed).collect()
        return (accepted(seal.opened(sealed)) for sealed in collected)

    @contextmanager
    def step(self, doing: str) -> Iterator[None]:
        with progress.step(doing, 1) as advance, plain_errors(f"finish {doing.lower()}"):
            yield
            advance(1)


def new_folder(session: SparkSession) -> Folder:
    if named := session.conf.get(WORK_FOLDER, None):
        # Executors may run as another user, so the umask decides.
        return Folder.inside(Path(named), 0o777)
    if is_local(session.sparkContext.master or ""):
        return Folder.inside(Path(tempfile.gettempdir()), 0o700)
    raise UsageError(
        "Spark needs a work folder that the driver and every executor reach by one path. Name it "
        f"with --work-folder, or with the Spark setting {WORK_FOLDER}."
    )


def task_number() -> int:
    context = TaskContext.get()
    assert context is not None
    return context.partitionId()


def _outcomes(task: Task, items: Iterator[Any]) -> Iterator[Any]:
    yield from with_refusal(lambda: task(items))
    # Before each task, a worker has every zip importer read its archive's index again. For Spark's
    # own archives that takes longer than a small pass. Python makes a new importer if it needs one.
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]
