"""What guarded-rd keeps and gives away, with WEKA as the judge. Every third row is a test row."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.instances import to_instances

WEKAS = "arff-corpus/weka-data"
NUMERIC = ["rd/iris", "rd/glass", "rd/yeast"]
NUMERIC += [f"{WEKAS}/{name}" for name in ("diabetes", "segment-challenge", "ionosphere")]
MIXED = [f"{WEKAS}/credit-g", f"{WEKAS}/hypothyroid", f"{WEKAS}/vote", "microdata/adult"]
REGRESSION = f"{WEKAS}/cpu"
COLUMNS = ["J48, raw", "Points lost", "Other k", "Agreement", "Linkage", "Membership", "By chance"]
MOST_POINTS, MOST_NICV, MOST_REGRESSION_ERROR = 3.5, 1.08, 1.4


def split(folder: Path, name: str) -> tuple[ppdm.Table, ppdm.Table]:
    table = ppdm.read(next(folder.glob(f"{name}.arff*")))
    held = np.arange(len(table)) % 3 == 2
    return table.take(~held), table.take(held)


def releases(table: ppdm.Table, draws: int) -> Iterator[ppdm.Release]:
    return (ppdm.GuardedRD(clusters=3, seed=seed).protect(table) for seed in range(draws))


def figures(train: ppdm.Table, test: ppdm.Table, draws: int) -> list[float]:
    evaluator, found = Evaluator(train, 3, test=test), []
    # The mean of the one-sided Kolmogorov-Smirnov distance between two samples of one kind.
    chance = np.sqrt(np.pi / 8 * (1 / min(len(train), 2000) + 1 / min(len(test), 2000)))
    for one in map(evaluator.evaluate, releases(train, draws)):
        assert one.classification is not None
        tree = one.classification.accuracies["J48"]
        lost, others = 100 * (tree.original - tree.release), np.mean([*one.nicv_ratios.values()])
        found.append([tree.original, lost, others, one.agreement, one.linkage, one.membership])
    return [*np.mean(np.array(found, float), axis=0).tolist(), float(chance)]


def regression_error(train: ppdm.Table, test: ppdm.Table) -> float:
    rows = [to_instances(table.with_class("last")).jobject for table in (train, test)]
    model = runtime.java_class("weka.classifiers.functions.LinearRegression")()
    predicted = np.array(runtime.java_class("weka.ppdm.ClassifierRun")(model, *rows).call())
    return float(np.sqrt(np.mean((predicted - test.columns[len(test.columns) - 1]) ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public data")
    parser.add_argument("--draws", type=int, default=10)
    arguments = parser.parse_args()
    folder, draws = arguments.folder, arguments.draws
    warnings.simplefilter("ignore", ppdm.Notice)
    found = {name: figures(*split(folder, name), draws) for name in [*NUMERIC, *MIXED]}
    print_table(["Data", *COLUMNS], [[Path(name).name, *row] for name, row in found.items()])
    _, lost, others, *_ = np.mean([found[name] for name in NUMERIC], axis=0)
    train, test = split(folder, REGRESSION)
    errors = [regression_error(one.table, test) for one in releases(train, draws)]
    rise = float(np.mean(errors)) / regression_error(train, test)
    print(f"The first six lose {lost:.2f} points, and have {others:.3f} times the NICV at other k.")
    print(f"On cpu, LinearRegression has {rise:.2f} times the root mean squared error.")
    if lost > MOST_POINTS or others > MOST_NICV or rise > MOST_REGRESSION_ERROR:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
