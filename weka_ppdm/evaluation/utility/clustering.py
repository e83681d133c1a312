"""WEKA's SimpleKMeans, and how well two groupings of the same rows match."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.variables import weights_of
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.instances import to_instances
from weka_ppdm.methods.simple_kmeans import WEKA_SEEDS, Normalised
from weka_ppdm.support import progress


def simple_kmeans(table: Table, clusters: int, restarts: int, description: str) -> Integers:
    """Each row's cluster, from the restart with the lowest squared error.

    Our own copy of the algorithm finds that restart many times as fast, and WEKA then runs it. The
    first is WEKA's default, so one restart is the run that a WEKA user gets.
    """
    seeds = range(WEKA_SEEDS.start, WEKA_SEEDS.start + restarts)
    with progress.step(description), runtime.plain_errors("run SimpleKMeans"):
        seed = seeds[0] if restarts == 1 else _normalised(table).best_run(clusters, seeds).seed
        data = to_instances(replace(table, header=table.header.with_class(None)))
        options = ["-N", str(clusters), "-S", str(seed), "-O"]  # -O keeps the assignments.
        clusterer = runtime.java_class("weka.clusterers.SimpleKMeans")()
        clusterer.setOptions(options)
        run = runtime.java_class("weka.ppdm.KMeansRun")(clusterer, data.jobject)
        with closing(runtime.run([run])) as built:
            return np.array(next(built).getAssignments(), dtype=np.int64)


def _normalised(table: Table) -> Normalised:
    nominal = np.array([one.kind is Kind.NOMINAL for one in table.header.attributes])
    return Normalised.of(table.stack(range(len(nominal))), nominal, weights_of(table))


def matched_share(one: Column, other: Column) -> float:
    """The share of rows in the same group, under the best one-to-one matching of the groups."""
    counts = _contingency(one, other)
    return float(counts[best_matching(counts)].sum() / len(one))


def best_matching(gains: Floats | Integers) -> tuple[Integers, Integers]:
    """The rows and columns, one to one, with the greatest sum."""
    if len(set(favourites := gains.argmax(axis=1))) == len(gains):
        return np.arange(len(gains)), favourites
    # It takes half a second to load, and is seldom needed.
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(gains, maximize=True)  # type: ignore[no-any-return]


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
