"""A WEKA Experiment: what does each perturbation cost J48 in accuracy?

Each fold is protected on its own, so nothing is learnt from the rows that test it.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import weka_ppdm as ppdm
from weka_ppdm.weka import as_filter

METHODS = (
    ppdm.GuardedRD(clusters=3, seed=1),
    ppdm.RDPerturbation(clusters=3, seed=1),
    ppdm.AdditiveNoise(seed=1),
    ppdm.GeometricPerturbation(seed=1),
)


def run(files: list[Path], runs: int, folds: int, results: Path) -> None:
    filters = [as_filter(method) for method in METHODS]
    from weka.classifiers import Classifier, FilteredClassifier
    from weka.experiments import SimpleCrossValidationExperiment

    tree = Classifier("weka.classifiers.trees.J48")
    schemes = [tree.to_commandline()]
    for protection in filters:
        scheme = FilteredClassifier()
        scheme.filter, scheme.classifier = protection, tree
        schemes.append(scheme.to_commandline())
    experiment = SimpleCrossValidationExperiment(
        list(map(str, files)), schemes, runs=runs, folds=folds, result=str(results)
    )
    experiment.setup()
    experiment.run()


def comparison(results: Path) -> Any:
    """The Experimenter's table: each scheme against plain J48, by the corrected paired t-test."""
    from weka.core.converters import load_any_file
    from weka.experiments import ResultMatrix, Tester

    tester = Tester("weka.experiment.PairedCorrectedTTester")
    tester.resultmatrix = ResultMatrix(options=["-print-row-names"])
    tester.instances = load_any_file(str(results))
    accuracy = tester.instances.attribute_by_name("Percent_correct").index
    return tester.header(accuracy) + tester.multi_resultset_full(0, accuracy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="ARFF files, with the class last")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--results", type=Path, help="an ARFF file for the Experimenter to analyse")
    arguments = parser.parse_args()
    for file in arguments.files:
        if not file.is_file():
            parser.error(f"there is no file {file}")
    if arguments.results and arguments.results.exists():
        parser.error(f"{arguments.results} exists already")
    with tempfile.TemporaryDirectory() as folder:
        results = arguments.results or Path(folder, "results.arff")
        run(arguments.files, arguments.runs, arguments.folds, results)
        print(comparison(results))


if __name__ == "__main__":
    main()
