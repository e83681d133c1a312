"""What microaggregation loses by working in blocks."""

from collections.abc import Iterator

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Engine
from weka_ppdm.runner.run import Runner

LOSS_ROWS = 250_000


class AsOnSpark(LocalSource):
    """It gives the rows that Spark does."""

    engine = Engine.SPARK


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
    print_table(["Demand", "One machine", "In blocks"], losses())
