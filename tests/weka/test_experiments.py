"""Experiments in WEKA mean what they seem to."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, assert_same_table, run_cli
from tests.weka.filters import (
    FILTERS,
    each,
    filtered,
    first_batch,
    java_scheme,
    next_batch,
    numbers,
    numbers_for,
    refused,
    rows_of,
    sample,
    table_of,
)
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.jvm import runtime
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.weka import as_filter
from weka_ppdm.workflows.study import study

# generalise refuses train-only, since raw rows do not fit its labels.
PAIRED = [one for one in FILTERS if one.pairs_rows and one is not ppdm.Generalisation]


def raw_tests(method):
    return {"train_only": True, **({"values": "midpoints"} if method is ppdm.Mondrian else {})}


@each(PAIRED)
def test_train_only_rows_are_raw_and_promised_nothing(method):
    chosen, table = sample(method, **raw_tests(method)), numbers_for(method)
    first = chosen.protect(table)
    later = chosen.protect(table, state=first.state, shuffle=False)
    assert first.guarantees[0].protected and first.guarantees[0].model != "none"
    assert later.guarantees[0].model == "none"
    assert bool(later.guarantees[0].protected) == (method is ppdm.GeometricPerturbation)
    if method is not ppdm.GeometricPerturbation:
        name = "x_min" if method is ppdm.TrajectoryCloak else "age"
        np.testing.assert_array_equal(later.table.to_numpy(name), table.to_numpy("age"))


@each(PAIRED)
def test_raw_rows_are_the_same_one_at_a_time(method):
    scheme, table = java_scheme(method, **raw_tests(method)), numbers_for(method)
    first_batch(scheme, table)
    together, apart = next_batch(scheme, table.take(slice(9))), scheme.getOutputFormat()
    for row in rows_of(table.take(slice(9))):
        scheme.input(row)
        apart.add(scheme.output())
    assert_same_table(table_of(apart), together)


def test_synthetic_rows_in_a_classifier_need_a_way_to_test_before_it_is_built():
    model = filtered(java_scheme(ppdm.DPSynthetic, later="refuse"), "weka.classifiers.trees.J48")
    with refused("set later to pass"):
        model.buildClassifier(rows_of(numbers()))


def test_local_dp_invents_no_missing_class():
    release = ppdm.LocalDPNoise(bounds=(0, 8)).protect(ppdm.read(IRIS)).table
    assert not np.isnan(release.columns[4]).any() and np.isnan(release.columns[0]).any()


@each([ppdm.GeometricPerturbation, ppdm.Mondrian])
def test_a_numeric_class_stays_usable(method):
    x = np.random.default_rng(0).normal(size=(600, 3)) * [1, 10, 100]
    table = ppdm.Table.from_numpy(np.c_[x, 5000 + 300 * x[:, 0]]).with_class("last")
    release = method(seed=1).protect(table, shuffle=False).table
    assert release.header.attributes[3].kind is Kind.NUMERIC
    assert np.std(release.columns[3] - table.columns[3]) < 0.6 * np.std(table.columns[3])


def test_in_weka_mondrian_gives_midpoints_that_are_still_anonymous():
    released = first_batch(as_filter(ppdm.Mondrian()).jobject, table := ppdm.read(IRIS))
    assert released.header.attributes == table.header.attributes
    assert ppdm.audit(released, "1-4").k >= 5


def test_an_evaluation_shows_what_labels_cost_a_learner(public_data):
    table = ppdm.read(public_data / "arff-corpus" / "weka-data" / "diabetes.arff")
    labels, midpoints = (
        ppdm.evaluate(table, ppdm.Mondrian(values=x, seed=0).protect(table), 2).classification
        for x in ("labels", "midpoints")
    )
    assert labels.accuracies["J48"].release == pytest.approx(labels.majority, abs=0.03)
    assert midpoints.accuracies["J48"].release > labels.majority + 0.03


@each([ppdm.DPKMeans, ppdm.DPSynthetic, ppdm.LocalDPNoise])
def test_bounds_from_the_data_promise_nothing_and_no_ledger_pays_for_them(method, tmp_path):
    chosen, table = method(bounds="data"), ppdm.read(IRIS)
    assert chosen.protect(table).guarantees[0].model.startswith("none, since the bounds")
    with pytest.raises(ppdm.UsageError, match="ledger refuses"):
        ppdm.Ledger.create(tmp_path / "l", 5).protect(chosen, table)


def test_ranges_name_attributes_by_their_places_in_the_input():
    method = ppdm.LocalDPNoise(bounds="1-2=0:8,3,4=0:7")
    state = method.protect(ppdm.read(IRIS), drop="1").state
    assert state.bounds.tolist() == [[0, 0, 0], [8, 7, 7]]


def test_the_ranges_of_an_arff_header_are_public_bounds(tmp_path):
    head = "@relation r\n@attribute a integer [1, 10]\n@attribute b real (-2.5,4]\n@data\n"
    (file := tmp_path / "a.arff").write_text(head + "3,0\n" * 9)
    assert ppdm.LocalDPNoise().fit(ppdm.read(file)).bounds.tolist() == [[1, -2.5], [10, 4]]
    assert ppdm.LocalDPNoise(bounds="a=0:5").fit(ppdm.read(file)).bounds[:, 0].tolist() == [0, 5]


def test_a_refusal_names_both_ways_to_bounds_in_wekas_spelling():
    with refused("as in -bounds 0:100, or use -bounds data"):
        first_batch(as_filter(ppdm.LocalDPNoise()).jobject, ppdm.read(IRIS))


def test_a_dialog_has_drop_downs_and_file_pickers():
    scheme = java_scheme(ppdm.Mondrian)
    tags = scheme.getValues().getTags()
    assert [tag.getReadable() for tag in tags] == ["(default)", "labels", "midpoints"]
    scheme.setValues(runtime.java_class("weka.core.SelectedTag")(2, tags))
    scheme.setHierarchies(runtime.java_class("java.io.File")("trees"))
    assert {"midpoints", "trees"} <= set(scheme.getOptions())


@pytest.mark.slow
def test_compare_cross_validates_any_classifier():
    words = "compare", IRIS, "--method", "noise --variance 0.01", "--repeats", 1, "--classifier"
    result = run_cli(*words, "IBk -K 3", "--folds", 3)
    assert result.returncode == 0 and "classifier" in result.stdout, result.stderr
    assert_refused(run_cli(*words, "NoSuchThing"), "NoSuchThing")


def test_the_tab_protects_and_counts_a_quasi_identifier_that_is_a_string():
    random = np.random.default_rng(0)
    cities = np.array([f"c{one}" for one in random.integers(0, 30, 120)], object)
    header = Header("r", (Attribute("age"), Attribute("city", Kind.STRING)), None)
    table = ppdm.Table(header, Columns.of([random.integers(18, 90, 120).astype(float), cities]))
    found = study(ppdm.Mondrian(), table, {"age": Role.QUASI, "city": Role.QUASI})
    assert found.before.quasi == ("age", "city") and found.before.k == 1
    assert ppdm.audit(found.release.table, "age,city").k == found.after.k >= 5
