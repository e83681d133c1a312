"""WEKA's SimpleKMeans, and how well two groupings of the same rows match."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.instances import to_instances
from weka_ppdm.support import progress
from weka_ppdm.support.cores import core_count

FIRST_SEED = 10  # WEKA's default, so that one restart is the run that a WEKA user gets.


def simple_kmeans(table: Table, clusters: int, restarts: int, description: str) -> Integers:
    """Each row's cluster, from the restart with the lowest squared error."""
    with progress.step(description, restarts) as advance, runtime.plain_errors("run SimpleKMeans"):
        models = []
        with closing(_built_models(table, clusters, restarts)) as built:
            for model in built:
                models.append(model)
                advance(1)
        best = min(models, key=lambda model: model.getSquaredError())
        return np.array(best.getAssignments(), dtype=np.int64)


def matched_share(one: Column, other: Column) -> float:
    """The share of rows in the same group, under the best one-to-one matching of the groups."""
    from scipy.optimize import linear_sum_assignment

    counts = _contingency(one, other)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(one))


def adjusted_rand(one: Integers, other: Integers) -> float:
    """Hubert and Arabie's index. Loading scikit-learn for it would take longer than Iris does."""
    counts = _contingency(one, other)
    both, first, second, pairs = (
        int(np.sum(sizes * (sizes - 1) // 2))
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    room = pairs * (first + second) - 2 * first * second
    return 2 * (pairs * both - first * second) / room if room else 1.0


def _contingency(one: Column, other: Column) -> Integers:
    """The number of rows in each pair of groups, of those that occur."""
    rows, columns = (np.unique(groups, return_inverse=True)[1] for groups in (one, other))
    counts = np.zeros((rows.max() + 1, columns.max() + 1), np.int64)
    np.add.at(counts, (rows, columns), 1)
    return counts


def class_accuracy(classes: Column | None, assignments: Integers) -> float | None:
    """WEKA's classes-to-clusters accuracy, over the rows that have a class."""
    if classes is None or not (known := ~np.isnan(classes)).any():
        return None
    return matched_share(classes[known], assignments[known])


def _built_models(table: Table, clusters: int, restarts: int) -> Generator[Any, None, None]:
    from weka.clusterers import Clusterer

    data = to_instances(replace(table, header=table.header.with_class(None)))
    runs = []
    for seed in range(FIRST_SEED, FIRST_SEED + restarts):
        options = ["-N", str(clusters), "-S", str(seed), "-O"]  # -O keeps the assignments.
        clusterer = Clusterer("weka.clusterers.SimpleKMeans", options=options)
        runs.append(runtime.java_class("weka.ppdm.KMeansRun")(clusterer.jobject, data.jobject))
    return runtime.run(runs, _threads(table))


def _threads(table: Table) -> int:
    """One for each processor, as far as Java's memory has room for each run's copy of the rows."""
    copy_bytes = len(table) * (8 * len(table.columns) + 200)
    heap_bytes = int(runtime.java_class("java.lang.Runtime").getRuntime().maxMemory())
    return max(1, min(core_count(), heap_bytes // (2 * copy_bytes) - 1))
