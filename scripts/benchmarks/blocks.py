"""The audit's memory on a stream, and what microaggregation loses by working in blocks."""

import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Engine
from weka_ppdm.evaluation.risk.audit import audit_source
from weka_ppdm.runner.run import Runner

PART_ROWS = 100_000
# Attribute 1 has two values, 2 to 8 have twenty, 9 never repeats, and 10 has up to a million.
AUDITS = [(3_000_000, "1-9", "10"), (10_000_000, "1", "10"), (10_000_000, "9", "2")]
LOSS_ROWS = 250_000


class AsOnSpark(LocalSource):
    """It gives the rows that Spark does."""

    engine = Engine.SPARK


def audit_cost(rows: int, quasi: str, sensitive: str) -> list[object]:
    def tables() -> Iterator[ppdm.Table]:
        for random in map(np.random.default_rng, range(rows // PART_ROWS)):
            highs = [2, *[20] * 7, 2**53, 990_000]
            yield ppdm.Table.from_numpy(random.integers(0, highs, (PART_ROWS, len(highs))))

    source = LocalSource.streaming(Parts(next(tables()).header, rows, tables))
    groups = audit_source(source, quasi, sensitive).groups
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    return [f"{rows:,}", quasi, sensitive, f"{groups:,}", time.process_time(), megabytes]


def audits() -> Iterator[list[object]]:
    for case in AUDITS:
        with ProcessPoolExecutor(1) as apart:
            yield apart.submit(audit_cost, *case).result()


def losses() -> Iterator[list[object]]:
    values = np.random.default_rng(0).normal(size=(LOSS_ROWS, 4))
    values[:, 3] = np.clip(values[:, 0] + values[:, 3] + 4, 0, 7) // 1
    table, before = ppdm.Table.from_numpy(values), values[:, :3]
    for demand, l, t in [("k = 5", None, None), ("l = 3", 3, None), ("t = 0.15", None, 0.15)]:  # noqa: E741
        method = ppdm.Microaggregation(sensitive="4", l=l, t=t, effort="quick", seed=1)
        line: list[object] = [demand]
        for engine in (LocalSource, AsOnSpark):
            after = Runner(method, shuffle=False).release(engine.of(table)).whole().table
            line.append(100 * np.square((after.to_numpy("1-3") - before) / before.std(0)).mean())
        yield line


if __name__ == "__main__":
    print_table(["Rows", "Quasi", "Sensitive", "Groups", "CPU seconds", "MB"], audits())
    print_table(["Demand", "One machine", "In blocks"], losses())
