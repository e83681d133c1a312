"""noisy-bayes learns from a noisy release, and predicts for raw rows."""

from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS
from tests.tables import survey
from weka_ppdm import AdditiveNoise, LocalDPNoise, NoiseAwareBayes

RAW, TEST = survey(20_000), survey(5_000, seed=1)
FILTER = "LocalDPNoise -epsilon 4 -bounds 0:100 -seed 918273645"


@pytest.fixture(scope="module")
def release():
    return LocalDPNoise(epsilon=4, bounds=(0, 100), seed=918273645).protect(RAW).table


@pytest.fixture(scope="module")
def model(release):
    return NoiseAwareBayes().fit(release)


def accuracy(model, table=TEST):
    return (model.probabilities(table).argmax(axis=1) == table.columns[-1]).mean()


def test_it_comes_near_a_model_of_rows_with_next_to_no_noise(model):
    best = accuracy(NoiseAwareBayes(filter="noise --variance 0.01 --seed 1").fit(RAW))
    assert best > 0.83 and accuracy(model) > best - 0.02
    assert model.priors == pytest.approx([0.7, 0.3], abs=0.02)


def test_it_sees_through_additive_noise():
    noisy = AdditiveNoise(variance=900, seed=1).protect(RAW.drop("region")).table
    assert accuracy(NoiseAwareBayes().fit(noisy)) > 0.79
    iris = ppdm.read(IRIS)
    assert accuracy(NoiseAwareBayes().fit(AdditiveNoise(seed=1).protect(iris).table), iris) > 0.88


def test_the_file_and_the_filter_give_the_same_model(model, release, tmp_path):
    ppdm.write(release, path := tmp_path / "release.arff")
    from_file = NoiseAwareBayes(release=path).fit(replace(release, guarantees=()))
    for other in (from_file, NoiseAwareBayes(filter=FILTER).fit(RAW)):
        np.testing.assert_allclose(other.probabilities(TEST), model.probabilities(TEST))
        assert not any(x in other.to_bytes() for x in (b"918273645", b"release.arff"))
    with pytest.raises(ppdm.DataError, match="not in the release's file"):
        NoiseAwareBayes(release=path).fit(RAW)


def test_a_saved_model_has_the_releases_privacy_model(model, release):
    opened = NoiseAwareBayes.opened(model.to_bytes(), "model")
    assert opened.predict(TEST.drop("smoker")) == model.predict(TEST)
    assert opened.guarantee.model == release.guarantees[0].model
    assert opened.guarantee.seeded and NoiseAwareBayes().cost is None
    assert "[43.75, 50)" in str(opened)


def test_missing_and_far_values(model):
    rows = TEST.take(slice(3)).with_columns(
        {0: np.array([np.nan, 100, 1e9]), 1: np.full(3, np.nan)}
    )
    chances = model.probabilities(rows)
    np.testing.assert_allclose(chances[[0, 2]], [model.priors, chances[1]])


def test_a_filter_may_select_attributes():
    model = NoiseAwareBayes(filter=f"{FILTER} -attributes age,smoker").fit(RAW)
    assert model.header.names == model.guarantee.protected == ("age", "smoker")


@pytest.mark.parametrize(
    ("options", "table", "words"),
    [
        ({}, RAW, "no Guarantee"),
        ({"filter": FILTER}, RAW.with_class("age"), "nominal class"),
        ({"filter": f"{FILTER} -attributes age"}, RAW, "nominal class"),
        ({"filter": "Mondrian -k 3"}, RAW, "must be LocalDPNoise or AdditiveNoise"),
        ({"filter": "local-dp -epsilom 3"}, RAW, "Did you mean 'epsilon'"),
        ({"filter": 'local-dp -bounds "0:1'}, RAW, "never closed"),
        ({"filter": FILTER, "release": IRIS}, RAW, "not both"),
        ({"release": IRIS}, RAW, "no Guarantee"),
    ],
)
def test_what_is_refused(options, table, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        NoiseAwareBayes(**options).fit(table)
