"""NoiseAwareBayes inside WEKA, where rows have no Guarantee."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.tables import survey
from tests.weka.filters import SEED, answers_of, distributions, java, refused, rows_of, saved
from weka_ppdm import NoiseAwareBayes
from weka_ppdm.weka import as_classifier

RAW, TEST = survey(10_000), survey(1_000, seed=1)
FILTER = f"{ppdm.LocalDPNoise.java_name()} -epsilon 4 -bounds 0:100 -seed {SEED}"


@pytest.fixture(scope="module")
def release():
    return ppdm.LocalDPNoise(epsilon=4, bounds=(0, 100), seed=SEED).protect(RAW).table


def built(rows, **options):
    scheme = as_classifier(NoiseAwareBayes(**options)).jobject
    scheme.buildClassifier(rows)
    return scheme


def percent_correct(model):
    evaluation = java("weka.classifiers.Evaluation", rows_of(TEST))
    evaluation.evaluateModel(model, rows_of(TEST))
    return evaluation.pctCorrect()


def test_the_releases_file_gives_the_noise_and_beats_naive_bayes(release, tmp_path):
    ppdm.write(release, path := tmp_path / "our release.arff")
    plain = java("weka.classifiers.bayes.NaiveBayes")
    rows = java("weka.core.Instances", java("java.io.FileReader", str(path)))
    rows.setClassIndex(2)
    plain.buildClassifier(rows)
    scheme = built(rows, release=path)
    expected = NoiseAwareBayes().fit(release).probabilities(TEST)
    np.testing.assert_allclose(scheme.distributionsForInstances(rows_of(TEST)), expected)
    assert percent_correct(scheme) > percent_correct(plain) + 5


def test_a_wrapped_filter_protects_only_training_rows_and_its_seed_is_not_saved(release):
    scheme, rows = built(rows_of(RAW), filter=FILTER), TEST.take(slice(20))
    expected = NoiseAwareBayes().fit(release).probabilities(rows)
    np.testing.assert_allclose(distributions(scheme, rows), expected)
    assert "4.0-local differential privacy" in scheme.guarantee()
    assert b"-bounds 0:100" in saved(scheme) and str(SEED).encode() not in saved(scheme)


def test_rows_alone_are_refused(release):
    with refused("no Guarantee"):
        built(rows_of(release))


@pytest.mark.slow
def test_checkclassifier_passes_what_applies():
    check = java("weka.classifiers.CheckClassifier")
    learner = NoiseAwareBayes(filter="LocalDPNoise -epsilon 20 -bounds data -seed 1")
    check.setClassifier(as_classifier(learner).jobject)
    answers = answers_of(check)
    # With no predictor and 20 noisy rows, whether it beats ZeroR is chance.
    passing = ("yes", "warning: performs worse than ZeroR")
    failed = {(x.partition(" (")[0], said) for x, said in answers.items() if said not in passing}
    kinds = ("updateable", "weighted instances", "multi-instance")
    impossible = ("basic predict", "handle zero training instances", "100% missing class values")
    assert failed == {
        *((f"{kind} classifier", "no") for kind in kinds),
        *((question, "no (OK error message)") for question in impossible),
    }
