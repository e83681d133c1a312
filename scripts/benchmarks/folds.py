"""Ten-fold cross-validation of a FilteredClassifier with -train-only, beside its ten fits alone."""

import argparse
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import weka_ppdm as ppdm
from scripts.benchmarks.timing import print_table
from weka_ppdm.jvm.runtime import java_class
from weka_ppdm.methods.method import Method
from weka_ppdm.weka import as_filter, to_instances

FOLDS, MOST_TIMES = 10, 2
METHODS: list[Method[Any]] = [
    ppdm.AdditiveNoise(train_only=True),
    ppdm.GeometricPerturbation(train_only=True),
    ppdm.GuardedRD(train_only=True, clusters=3),
    ppdm.LocalDPNoise(train_only=True, bounds="data"),
    ppdm.Mondrian(train_only=True, values="midpoints"),
]


def seconds(method: Method[Any], rows: Any) -> tuple[float, float]:
    model = java_class("weka.classifiers.meta.FilteredClassifier")()
    model.setFilter(as_filter(method).jobject)
    model.buildClassifier(rows)  # This starts the worker.
    fits = tests = 0.0
    for fold in range(FOLDS):
        start = time.perf_counter()
        model.buildClassifier(rows.trainCV(FOLDS, fold))
        fitted = time.perf_counter()
        java_class("weka.classifiers.Evaluation")(rows).evaluateModel(
            model, rows.testCV(FOLDS, fold)
        )
        fits, tests = fits + fitted - start, tests + time.perf_counter() - fitted
    return fits, fits + tests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="WEKA's hypothyroid.arff")
    warnings.simplefilter("ignore", ppdm.Notice)
    rows = to_instances(ppdm.read(parser.parse_args().file)).jobject
    timed = {method.name: seconds(method, rows) for method in METHODS}
    table = [[name, fits, whole, whole / fits] for name, (fits, whole) in timed.items()]
    print_table(["Filter", "Ten fits, s", "With the tests, s", "Times"], table)
    if any(whole > MOST_TIMES * fits for fits, whole in timed.values()):
        sys.exit(f"A cross-validation took over {MOST_TIMES} times its fits.")


if __name__ == "__main__":
    main()
