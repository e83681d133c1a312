"""How close dp-synthetic's rows are to real ones, beside OpenDP's MST, and what they teach."""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from scripts.clustering_data import DataSet
from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm.instances import to_instances
from weka_ppdm.support.errors import Notice

DELTA = 1e-6
# Epsilon 1 at that delta, rounded up in the peer's favour.
RHO = 0.0244
BINS = 16
MOST_SECONDS = 20
MOST_NICV_RATIO = 1.05
# By delta: the greatest distance over pairs, and J48's least accuracy.
TARGETS = {0: (0.036, 82.9), DELTA: (0.028, 83.5)}
LEAST_ACCURACY_FROM_A_CSV = 82
MOST_LOSS_OF_AUC = 0.03

Row = tuple[str, str, str, str, bool]

# mbi's default sampler is far worse than this one.
_MST = """
import sys, numpy, polars, opendp.prelude as dp
dp.enable_features("contrib")
bins = numpy.load(sys.argv[1])
frame = polars.DataFrame({f"a{at}": column for at, column in enumerate(bins.T)})
keys = {name: list(range(frame[name].max() + 1)) for name in frame.columns}
loss = dp.loss_of(rho=float(sys.argv[2]))
context = dp.Context.compositor(frame.lazy(), dp.unit_of(contributions=1), loss)
query = context.query(rho=float(sys.argv[2])).contingency_table(keys=keys, algorithm=dp.mbi.MST())
rows = query.release().model.synthetic_data(method="sample")
numpy.save(sys.argv[1], numpy.column_stack([rows.to_dict()[name] for name in frame.columns]))
"""


def j48_accuracy(training: ppdm.Table, held_out: ppdm.Table) -> float:
    instances = to_instances(training)
    from weka.classifiers import Classifier, Evaluation

    tree, evaluation = Classifier("weka.classifiers.trees.J48"), Evaluation(instances)
    tree.build_classifier(instances)
    evaluation.test_model(tree, to_instances(held_out))
    return float(evaluation.percent_correct)


def binned(table: ppdm.Table, bounds: dict[str, tuple[float, float]]) -> Integers:
    rows = table.to_numpy()
    for name, (low, high) in bounds.items():
        column = rows[:, table.header.positions[name]]
        column[:] = np.clip((column - low) / (high - low) * BINS, 0, BINS - 1)
    return np.nan_to_num(rows, nan=-1).astype(np.int64)


def distance(real: Integers, new: Integers) -> float:
    """The total variation distance, averaged over all pairs of attributes."""
    size = max(real.max(), new.max()) + 2

    def shares(rows: Integers, one: int, other: int) -> Floats:
        cells = (rows[:, one] + 1) * size + rows[:, other] + 1
        return np.bincount(cells, minlength=size**2) / len(rows)

    pairs = itertools.combinations(range(real.shape[1]), 2)
    return statistics.fmean(np.abs(shares(real, *x) - shares(new, *x)).sum() / 2 for x in pairs)


def mst(python: Path, real: Integers) -> tuple[float, float]:
    """One draw's distance, and its seconds. It is handed the very bins that are measured."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "bins.npy"), real)
        start = time.perf_counter()
        subprocess.run([python, "-c", _MST, path, str(RHO)], check=True)
        return distance(real, np.load(path).astype(np.int64)), time.perf_counter() - start


def summary(values: list[float], digits: int) -> str:
    error = statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.fmean(values):.{digits}f} +- {error:.{digits}f}"


def with_public_bounds(data: DataSet, draws: int, python: Path) -> Iterator[Row]:
    cut, real = 2 * len(data.table) // 3, binned(data.table, data.bounds)
    training, held_out = data.table.take(slice(cut)), data.table.take(slice(cut, None))
    for delta, (most, least) in TARGETS.items():
        method = ppdm.DPSynthetic(delta=delta, bounds=data.bounds, labels="header")
        start = time.perf_counter()
        releases = [method.protect(data.table).table for _ in range(draws)]
        seconds, name = (time.perf_counter() - start) / draws, f"{data.name}, delta {delta:g}"
        found = [distance(real, binned(one, data.bounds)) for one in releases]
        yield name, "Distance", summary(found, 4), f"<= {most}", statistics.fmean(found) <= most
        yield name, "Seconds", f"{seconds:.1f}", f"< {MOST_SECONDS}", seconds < MOST_SECONDS
        found = [j48_accuracy(method.protect(training).table, held_out) for _ in range(draws)]
        yield name, "J48", summary(found, 1), f">= {least}", statistics.fmean(found) >= least
    yield f"{data.name}, real rows", "J48", f"{j48_accuracy(training, held_out):.1f}", "", True
    found_by_mst, seconds = mst(python, real)
    yield f"{data.name}, MST", "Distance", f"{found_by_mst:.4f}", "", True
    yield f"{data.name}, MST", "Seconds", f"{seconds:.0f}", "", True


def from_a_csv(data: DataSet, draws: int) -> Row:
    cut, found = 2 * len(data.table) // 3, []
    with tempfile.TemporaryDirectory() as folder:
        ppdm.write(data.table.take(slice(cut)), path := Path(folder, "plain.csv"))
        for _ in range(draws):
            release = ppdm.DPSynthetic().protect(ppdm.read(path, rows_apart=True))
            later = ppdm.DPSynthetic(later="pass")
            held_out = later.protect(data.table.take(slice(cut, None)), state=release.state)
            found.append(j48_accuracy(release.table, held_out.table))
    least = LEAST_ACCURACY_FROM_A_CSV
    met = statistics.fmean(found) >= least
    return f"{data.name} as CSV, no options", "J48", summary(found, 1), f">= {least}", met


def clustered(data: DataSet, draws: int) -> Row:
    method = ppdm.DPSynthetic(bounds=data.bounds, labels="header")
    centres = [data.plain_centres(method.protect(data.table).table) for _ in range(draws)]
    plain = data.nicv(data.plain_centres())
    ratios = [data.nicv(one) / plain for one in centres]
    met = statistics.fmean(ratios) <= MOST_NICV_RATIO
    return data.name, "NICV ratio", summary(ratios, 3), f"<= {MOST_NICV_RATIO}", met


def without_bounds() -> Iterator[Row]:
    """Five shapes as the columns of one table of 5,000 rows, so that they share the budget."""
    random, rows = np.random.default_rng(0), 5000
    shapes = {
        "mostly zero": random.lognormal(8, 1, rows).round(2) * (random.random(rows) < 0.15),
        "log-normal": random.lognormal(10, 1, rows),
        "uniform": random.integers(18, 91, rows).astype(float),
        "normal, far from zero": random.normal(1e6, 10, rows),
        "dates": random.integers(19_000, 19_730, rows) * 86_400_000.0,
    }
    table = ppdm.Table.from_numpy(real := np.column_stack(list(shapes.values())), list(shapes))
    *numbers, last = table.header.attributes
    dated = (*numbers, replace(last, kind=Kind.DATE))
    table = ppdm.Table(replace(table.header, attributes=dated), Columns.of(list(real.T)))
    means = [np.nanmean(ppdm.DPSynthetic().protect(table).table.to_numpy(), 0) for _ in range(100)]
    close = np.mean(np.abs(means - real.mean(axis=0)) <= real.std(axis=0) / 4, axis=0)
    for name, share in zip(shapes, close, strict=True):
        yield name, "Mean within sd / 4", f"{share:.0%}", ">= 95%", share >= 0.95


def rare_class(draws: int) -> Row:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(0)
    x = random.normal(size=(50_000, 8))
    y = random.random(len(x)) < 1 / (1 + np.exp(5.2 - 0.9 * x[:, 1] + 0.7 * x[:, 5]))

    def auc(table: ppdm.Table) -> float:
        model = LogisticRegression().fit(table.to_numpy()[:, :-1], table.columns[-1])
        return float(roc_auc_score(y, model.decision_function(x)))

    table = ppdm.Table.from_numpy(np.column_stack([x, y]))
    losses = [auc(table) - auc(ppdm.DPSynthetic().protect(table).table) for _ in range(draws)]
    met = statistics.fmean(losses) <= MOST_LOSS_OF_AUC
    return "A class of 1%", "Loss of AUC", summary(losses, 3), f"<= {MOST_LOSS_OF_AUC}", met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="a Python with opendp[mbi]")
    parser.add_argument("adult", type=Path, help="its last third is held out for J48")
    parser.add_argument("--cluster", type=Path, nargs="+", default=[], help="files for k-means")
    parser.add_argument("--draws", type=int, default=5)
    given = parser.parse_args()
    if given.draws < 2:
        parser.error("it needs two draws or more")
    warnings.simplefilter("ignore", Notice)
    adult = DataSet.read(given.adult)
    rows = [
        from_a_csv(adult, given.draws),
        *with_public_bounds(adult, given.draws, given.python),
        *(clustered(DataSet.read(path), given.draws) for path in given.cluster),
        *without_bounds(),
        rare_class(given.draws),
    ]
    print_table(
        ["Data", "Measure", "Result", "Target", "Met"],
        [[*row, ("yes" if met else "no") if row[-1] else ""] for *row, met in rows],
    )
    sys.exit(int(not all(met for *_, met in rows)))


if __name__ == "__main__":
    main()
