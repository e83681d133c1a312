"""noisy-bayes beside WEKA's NaiveBayes. Both learn from one release, and are tested on raw rows."""

import argparse
import warnings
from pathlib import Path

import numpy as np

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.jvm import runtime
from weka_ppdm.weka import to_instances

CHOICES = (
    "age,education-num,marital-status,sex,hours-per-week",
    "workclass,education,marital-status,relationship,sex",
    "age,workclass,fnlwgt,education,education-num",
)
BOUNDS = "age=17:90,fnlwgt=0:1500000,education-num=1:16,hours-per-week=1:99"
EPSILONS = (4, 8, 16)


def wekas_accuracy(train: ppdm.Table, test: ppdm.Table) -> float:
    rows = to_instances(train).jobject
    model = runtime.java_class("weka.classifiers.bayes.NaiveBayes")()
    model.buildClassifier(rows)
    evaluation = runtime.java_class("weka.classifiers.Evaluation")(rows)
    evaluation.evaluateModel(model, to_instances(test).jobject)
    return float(evaluation.pctCorrect())


def accuracies(table: ppdm.Table, epsilon: float, seed: int) -> list[float]:
    """Ours, WEKA's, WEKA's on raw training rows, and the largest class's share."""
    order = np.random.default_rng(seed).permutation(len(table))
    test, train = (table.take(rows) for rows in np.split(order, [len(table) // 3]))
    bounds = ",".join(x for x in BOUNDS.split(",") if x.partition("=")[0] in table.header.names)
    method = ppdm.LocalDPNoise(epsilon=epsilon, bounds=bounds or None, labels="header", seed=seed)
    release, truth = method.protect(train).table, test.to_numpy()[:, -1].astype(int)
    ours = ppdm.NoiseAwareBayes().fit(release).probabilities(test).argmax(axis=1) == truth
    largest = np.bincount(truth).max() / len(truth)
    return [100 * ours.mean(), *(wekas_accuracy(x, test) for x in (release, train)), 100 * largest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--epsilons", type=float, nargs="+", default=EPSILONS)
    given = parser.parse_args()
    warnings.simplefilter("ignore", ppdm.Notice)
    adult, rows = ppdm.read(given.adult), []
    for names in CHOICES:
        table = adult.keep([*adult.header.find(names), len(adult.header.names) - 1])
        for epsilon in given.epsilons:
            draws = np.array([accuracies(table, epsilon, seed) for seed in range(given.draws)])
            means, wins = draws.mean(axis=0), (draws[:, 0] > draws[:, 1]).sum()
            rows.append([names, epsilon, *(f"{x:.1f}%" for x in means), f"{wins} of {len(draws)}"])
    columns = ["noisy-bayes", "NaiveBayes", "NaiveBayes on raw rows", "Largest class", "Wins"]
    print_table(["Attributes", "Epsilon", *columns], rows)


if __name__ == "__main__":
    main()
