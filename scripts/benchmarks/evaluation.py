"""Time whole evaluations of Adult and Iris, beside one run of plain WEKA's J48."""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import weka_ppdm as ppdm
from scripts.benchmarks.timing import WEKA_PPDM, command_cost, print_table, weka_command
from weka_ppdm.methods.method import Method

QUASI = (
    "age,workclass,education,marital-status,occupation,relationship,race,sex,hours-per-week,"
    "native-country"
)
IRIS = Path(__file__).resolve().parents[2] / "arff" / "iris.arff"
MOST_SECONDS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adult", type=Path, help="UCI's Adult, with its class last")
    adult = parser.parse_args().adult
    warnings.simplefilter("ignore", ppdm.Notice)
    cases: list[tuple[str, Path, Method[Any], int]] = [
        ("Adult", adult, ppdm.Microaggregation(k=5, quasi=QUASI, seed=0), 2),
        ("Adult", adult, ppdm.Mondrian(k=5, quasi=QUASI, values="midpoints", seed=0), 2),
        ("Iris", IRIS, ppdm.GuardedRD(clusters=3, seed=0), 3),
    ]
    rows, slowest = [], 0.0
    with tempfile.TemporaryDirectory() as folder:
        original, release = Path(folder, "original.arff"), Path(folder, "release.arff")
        for name, path, method, clusters in cases:
            table = ppdm.read(path)
            made = method.protect(table, shuffle=False)
            ppdm.write(table, original, force=True)
            ppdm.write(made, release, force=True)
            ours = command_cost([*WEKA_PPDM, "evaluate", original, release, "--clusters", clusters])
            j48 = weka_command("weka.classifiers.trees.J48", "-t", original)
            plain = command_cost([*j48, "-split-percentage", 67, "-o", "-v"])
            found = ppdm.evaluate(table, made, clusters).classification
            assert found is not None
            pairs = [f"{x.original:.1%}, {x.release:.1%}" for x in found.accuracies.values()]
            rows.append([f"{name}, {method.name}", ours.seconds, plain.seconds, *pairs])
            slowest = max(slowest, ours.seconds)
    print_table(["Release", "`evaluate`, s", "WEKA's J48 alone, s", "J48", "NaiveBayes"], rows)
    if slowest > MOST_SECONDS:
        sys.exit(f"An evaluation took more than {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
