"""python-weka-wrapper3 scripts."""

import json
import re

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.jvm.scripts import run_python
from tests.support import IRIS, assert_same_table
from tests.test_scripts import run_script
from tests.weka.filters import (
    WITHOUT_STRINGS,
    distributions,
    each,
    filtered,
    first_batch,
    in_python,
    java,
    java_scheme,
    numbers,
    rows_of,
    sample,
)
from weka_ppdm.jvm import runtime
from weka_ppdm.weka import as_filter

OWN_JVM = """
    import logging
    import weka.core.jvm as jvm
    jvm.start(packages={packages}, logging_level=logging.ERROR)

    from weka.classifiers import Classifier, Evaluation, FilteredClassifier
    from weka.core.classes import Random, from_commandline
    from weka.filters import Filter
    import weka_ppdm as ppdm
    from weka_ppdm.weka import as_filter
    from weka_ppdm.weka import to_instances

    model = FilteredClassifier()  # WEKA has now listed the classes that it knows.
    scheme = as_filter(ppdm.RDPerturbation(clusters=3, seed=1))
    assert Filter.make_copy(scheme).options == scheme.options
    model.filter, model.classifier = scheme, Classifier("weka.classifiers.bayes.NaiveBayes")
    model = from_commandline(model.to_commandline(), classname="weka.classifiers.Classifier")
    rows = to_instances(ppdm.read({iris!r}))
    evaluation = Evaluation(rows)
    evaluation.crossvalidate_model(model, rows, 2, Random(1))
    print(evaluation.root_mean_squared_error)
    jvm.stop()
"""
RELOAD = """
    import json, logging
    from pathlib import Path
    import weka.core.jvm as jvm
    jvm.start(packages=True, logging_level=logging.ERROR)

    from weka.classifiers import Classifier
    from weka.core.converters import load_any_file

    folder = Path({folder!r})
    rows = load_any_file(str(folder / "test.arff"), class_index="last")
    models = {{path.stem: Classifier.deserialize(str(path))[0] for path in folder.glob("*.model")}}
    print(json.dumps({{
        name: [model.distribution_for_instance(row).tolist() for row in rows]
        for name, model in models.items()
    }}))
    jvm.stop()
"""
BAYES = "weka.classifiers.bayes.NaiveBayes"


@pytest.mark.slow
@pytest.mark.parametrize("packages", [False, True], ids=["no packages", "package installed"])
def test_a_filter_works_in_a_jvm_that_the_script_started(installed, packages):
    result = run_python(OWN_JVM.format(packages=packages, iris=str(IRIS)), **installed)
    assert result.returncode == 0, result.stderr
    rows = rows_of(ppdm.read(IRIS))
    model = filtered(as_filter(ppdm.RDPerturbation(clusters=3, seed=1)).jobject, BAYES)
    evaluation = java("weka.classifiers.Evaluation", rows)
    evaluation.crossValidateModel(model, rows, 2, java("java.util.Random", 1))
    assert float(result.stdout) == evaluation.rootMeanSquaredError()


@pytest.fixture(scope="module")
def predictions(installed, tmp_path_factory):
    """Each filter's model, before it was saved and after a new JVM loaded it."""
    folder, before = tmp_path_factory.mktemp("models"), {}
    ppdm.write(numbers(10, seed=1), folder / "test.arff")
    for method in WITHOUT_STRINGS:
        model = filtered(java_scheme(method), BAYES)
        model.buildClassifier(rows_of(numbers()))
        path = folder / f"{method.name}.model"
        runtime.java_class("weka.core.SerializationHelper").write(str(path), model)
        before[method.name] = distributions(model, numbers(10, seed=1))
    result = run_python(RELOAD.format(folder=str(folder)), **installed)
    assert result.returncode == 0, result.stderr
    return before, json.loads(result.stdout)


@each(WITHOUT_STRINGS)
def test_a_model_predicts_the_same_in_a_new_jvm(method, predictions):
    before, after = predictions
    np.testing.assert_array_equal(after[method.name], before[method.name])


@each(WITHOUT_STRINGS)
def test_the_experiment_api_scores_each_fold(method, tmp_path):
    scheme = filtered(java_scheme(method), "weka.classifiers.trees.J48")
    from weka.classifiers import Classifier
    from weka.experiments import SimpleCrossValidationExperiment

    data, results = tmp_path / "people.arff", tmp_path / "results.arff"
    ppdm.write(numbers(), data)
    schemes = [Classifier(jobject=scheme).to_commandline()]
    experiment = SimpleCrossValidationExperiment(
        [str(data)], schemes, runs=1, folds=3, result=str(results)
    )
    experiment.setup()
    experiment.run()
    scores = ppdm.read(results).to_numpy("Number_of_testing_instances,Percent_unclassified")
    assert scores.tolist() == [[30, 0]] * 3


@pytest.mark.slow
def test_the_worked_experiment_compares_the_methods(tmp_path):
    results = tmp_path / "results.arff"
    printed = run_script("experiment", IRIS, "--runs", 1, "--folds", 3, "--results", results)
    assert len(ppdm.read(results)) == 5 * 3
    (scores,) = [line for line in printed.splitlines() if line.startswith("iris")]
    assert len(re.findall(r"\d+\.\d\d", scores)) == 5 and "GuardedRD" in printed


@pytest.mark.parametrize(
    "options",
    [{"attributes": ["age", "debt"]}, {"attributes": "2-3"}, {"seed": -(2**70)}, {"scale": True}],
)
def test_options_reach_the_filter(options):
    method = sample(ppdm.AdditiveNoise, variance=1e-7 / 3, **options)
    output = first_batch(as_filter(method).jobject, numbers())
    assert_same_table(output, in_python(method, numbers()).table)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (ppdm.GuardedRD, "needs a filter"),
        (ppdm.AdditiveNoise(attributes=[]), "no attribute"),
        (ppdm.AdditiveNoise(attributes=["pay, gross"]), "position"),
    ],
)
def test_what_weka_cannot_be_told_is_refused(method, words):
    with pytest.raises(ppdm.UsageError, match=words):
        as_filter(method)
