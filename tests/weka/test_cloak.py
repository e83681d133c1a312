"""The cloak in WEKA, whose learners take no pseudonyms."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import assert_same_table
from tests.weka.filters import (
    distributions,
    filtered,
    first_batch,
    in_python,
    java,
    java_scheme,
    numbers_for,
    rows_of,
    sample,
    saved,
)
from weka_ppdm import Attribute, TrajectoryCloak
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm import runtime

J48 = "weka.classifiers.trees.J48"


@pytest.mark.slow
def test_a_classifier_learns_from_boxes_once_the_pseudonyms_are_removed():
    table, method = numbers_for(TrajectoryCloak), sample(TrajectoryCloak)
    chain = java("weka.filters.MultiFilter")
    removal = java("weka.filters.unsupervised.attribute.RemoveType")
    chain.setFilters([java_scheme(TrajectoryCloak), removal])
    model, direct = filtered(chain, J48), java(J48)
    model.buildClassifier(rows_of(table))
    release = method.protect(table)
    direct.buildClassifier(rows_of(release.table.drop("user")))
    later = in_python(method, table, release.state).table.drop("user")
    stream = java("java.io.ByteArrayInputStream", saved(model))
    reloaded = runtime.java_class("weka.core.SerializationHelper").read(stream)
    for one in (model, reloaded):
        np.testing.assert_array_equal(distributions(one, table), distributions(direct, later))


def test_no_users_label_stays_even_when_the_user_or_a_coordinate_is_the_class():
    table = numbers_for(TrajectoryCloak)
    user = Attribute("user", Kind.NOMINAL, tuple(f"person {number}" for number in range(30)))
    header = replace(table.header, attributes=(user, *table.header.attributes[1:]))
    for target in ("user", "pay"):
        named = replace(table, header=header.with_class(target))
        scheme = java_scheme(TrajectoryCloak)
        output = first_batch(scheme, named)
        assert_same_table(output, sample(TrajectoryCloak).protect(named).table)
        assert output.header.class_index is None
        assert "person" not in str(scheme.getOutputFormat())
