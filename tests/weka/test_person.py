"""A person's key inside WEKA, where it may be a string."""

import re

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.runner.test_person import KEYS, visits
from tests.weka.filters import (
    distributions,
    each,
    filtered,
    first_batch,
    java_scheme,
    refused,
    rows_of,
    saved,
)
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.units import with_key_as_text

NUMBERED = ppdm.Table.from_pandas(visits()).with_class("ward")
NAMED = ppdm.Table.from_pandas(visits(KEYS["text"])).with_class("ward")
STRINGS = with_key_as_text(LocalSource.of(NAMED), "c1").collect("").table
PRIVATE = {"bounds": "0:100", "epsilon": 10, "max_rows": 2, "attributes": None}
FILTERS = {
    ppdm.AdditiveNoise: {"train_only": True},
    ppdm.RankSwapping: {},
    ppdm.Mondrian: {},
    ppdm.LocalDPNoise: {"labels": "ward=n|s|w", **PRIVATE},
    ppdm.DPSynthetic: {"later": "pass", **PRIVATE},
}


@each(FILTERS)
@pytest.mark.parametrize("table", [NUMBERED, NAMED, STRINGS], ids=["number", "label", "string"])
def test_a_filter_leaves_the_key_out_and_can_be_tested(method, table):
    scheme = java_scheme(method, person="1", **FILTERS[method])
    assert first_batch(scheme, table).header.names == ("age", "cost", "ward")
    assert "'c1'" in str(scheme.guarantee())
    model = filtered(scheme, "weka.classifiers.trees.J48")
    model.buildClassifier(rows_of(table))
    np.testing.assert_allclose(distributions(model, table.take(slice(4))).sum(axis=1), 1)


@each([ppdm.DPNaiveBayes, ppdm.DPKMeans, ppdm.DPSynthetic])
def test_a_private_model_takes_a_string_key_and_keeps_none_of_it(method):
    def fitted(table, **options):
        scheme = java_scheme(method, **options)
        if method is ppdm.DPSynthetic:
            first_batch(scheme, table)
        elif method is ppdm.DPKMeans:
            scheme.buildClusterer(rows_of(table.with_class(None)))
        else:
            scheme.buildClassifier(rows_of(table))
        return scheme

    scheme = fitted(STRINGS, person="c1", **PRIVATE)
    assert "one added or removed person (each 'c1')" in str(scheme.guarantee())
    assert not re.search(rb"P0\d{3}", saved(scheme))
    if method is not ppdm.DPSynthetic:
        assert len(distributions(scheme, STRINGS.take(slice(3)))) == 3
    with refused("Remove 'c1' first"):
        fitted(STRINGS, person="age", **PRIVATE)
