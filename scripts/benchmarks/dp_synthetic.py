"""What WEKA's J48 and k-means learn from dp-synthetic's rows, scored on real rows."""

import argparse
import statistics
import sys
from dataclasses import replace
from pathlib import Path

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from scripts.clustering_data import DataSet
from weka_ppdm.jvm.instances import to_instances

LEAST_ACCURACY = 82.5
MOST_NICV_RATIO = 1.05


def synthetic(data: DataSet, epsilon: float, draws: int) -> list[ppdm.Table]:
    method = ppdm.DPSynthetic(epsilon=epsilon, bounds=data.bounds)
    return [method.protect(data.table).table for _ in range(draws)]


def j48_accuracy(training: ppdm.Table, held_out: ppdm.Table) -> float:
    instances = to_instances(training)
    from weka.classifiers import Classifier, Evaluation

    tree, evaluation = Classifier("weka.classifiers.trees.J48"), Evaluation(instances)
    tree.build_classifier(instances)
    evaluation.test_model(tree, to_instances(held_out))
    return float(evaluation.percent_correct)


def summary(values: list[float], digits: int) -> str:
    error = statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.fmean(values):.{digits}f} +- {error:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--classify", type=Path, nargs="+", default=[], help="files whose last third is held out"
    )
    parser.add_argument("--cluster", type=Path, nargs="+", default=[], help="files for k-means")
    parser.add_argument("--epsilon", type=float, default=1.0)
    parser.add_argument("--draws", type=int, default=5)
    given = parser.parse_args()
    if not given.classify + given.cluster or given.draws < 2:
        parser.error("it needs a file to classify or to cluster, and two draws or more")

    rows, met = [], []
    for data in map(DataSet.read, given.classify):
        cut = 2 * len(data.table) // 3
        training, held_out = data.table.take(slice(cut)), data.table.take(slice(cut, None))
        releases = synthetic(replace(data, table=training), given.epsilon, given.draws)
        scores = [j48_accuracy(release, held_out) for release in releases]
        real = f"{j48_accuracy(training, held_out):.1f}"
        rows.append([data.name, "J48, % correct", summary(scores, 1), real, f">= {LEAST_ACCURACY}"])
        met.append(statistics.fmean(scores) >= LEAST_ACCURACY)
    for data in map(DataSet.read, given.cluster):
        plain = data.nicv(data.plain_centres())
        releases = synthetic(data, given.epsilon, given.draws)
        ratios = [data.nicv(data.plain_centres(release)) / plain for release in releases]
        measure = f"NICV ratio, k = {data.clusters}"
        rows.append([data.name, measure, summary(ratios, 3), "1", f"<= {MOST_NICV_RATIO}"])
        met.append(statistics.fmean(ratios) <= MOST_NICV_RATIO)
    print_table(
        ["Data", "Measure", "From synthetic rows", "From real rows", "Target", "Met"],
        [[*row, "yes" if good else "no"] for row, good in zip(rows, met, strict=True)],
    )
    sys.exit(int(not all(met)))


if __name__ == "__main__":
    main()
