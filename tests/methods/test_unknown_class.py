"""Test rows come without their class, which a method may have grouped the first rows by."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import weka_ppdm as ppdm


def table_of(features, target):
    return ppdm.Table.from_numpy(np.c_[features, target], list("abcy")).with_class("y")


@pytest.mark.parametrize(
    ("method", "least"),
    [
        (ppdm.GuardedRD(seed=0), 0.62),
        (ppdm.Mondrian(values="midpoints", seed=0), 0.78),
        (ppdm.Microaggregation(algorithm="mdav", seed=0), 0.78),
    ],
    ids=lambda one: getattr(one, "name", ""),
)
def test_a_later_row_without_its_class_goes_with_rows_like_it(method, least):
    random = np.random.default_rng(0)
    features = random.normal(size=(900, 3))
    target = features @ [3, 2, 1] + random.normal(size=900)
    release = method.protect(table_of(features[:600], target[:600]))
    model = LinearRegression().fit(release.table.to_numpy("a,b,c"), release.table.to_numpy("y"))
    blanked = table_of(features[600:], np.full(300, np.nan))
    later = method.protect(blanked, state=release.state, shuffle=False).table
    assert model.score(later.to_numpy("a,b,c"), target[600:]) > least
    if isinstance(method, ppdm.GuardedRD):
        assert np.isnan(later.to_numpy("y")).all()
