"""The private learners, wherever WEKA takes a classifier."""

import re

import numpy as np
import pytest

from tests.weka.filters import (
    PRIVATE_LEARNERS,
    SEED,
    answers_of,
    distributions,
    each,
    java,
    java_scheme,
    numbers,
    refused,
    rows_of,
    sample,
    saved,
    table_of,
)
from weka_ppdm import Attribute, CooperativeID3, DPBoost, DPNaiveBayes, DPTree, Header, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm import runtime

FIRST, LATER = numbers(300), numbers(12, seed=1)
every_learner = each(PRIVATE_LEARNERS)


def built(method, table, **options):
    scheme = java_scheme(method, **options)
    scheme.buildClassifier(rows_of(table))
    return scheme


def reopened(scheme):
    stream = java("java.io.ByteArrayInputStream", saved(scheme))
    return runtime.java_class("weka.core.SerializationHelper").read(stream)


def with_a_rare_class():
    """As CSVLoader would list the labels. Forty of them have one row each."""
    labels = ("no", "yes", *(f"rare{number}" for number in range(40)))
    classes = np.r_[np.arange(400) % 2, 2:42].astype(float)
    attributes = Attribute("x"), Attribute("class", Kind.NOMINAL, labels)
    return Table(Header("r", attributes), Columns.of([np.minimum(classes, 2) * 10, classes]))


@pytest.mark.slow
@every_learner
def test_checkclassifier_passes_what_applies(method):
    check = java("weka.classifiers.CheckClassifier")
    check.setClassifier(java_scheme(method))
    # On its twenty random rows, noise can lose to ZeroR.
    answers = {
        x: "yes" if "worse than ZeroR" in one else one for x, one in answers_of(check).items()
    }
    failed = {(x.partition(" (")[0], one) for x, one in answers.items() if one != "yes"}
    absent = {
        (f"{x} classifier", "no") for x in ("updateable", "weighted instances", "multi-instance")
    }
    assert failed == {*absent, ("basic predict", "no (OK error message)")}
    basic = [x for x, one in answers.items() if x.startswith("basic") and one == "yes"]
    classes = {re.search(r"(\w+) class", question)[1] for question in basic}
    assert classes == ({"nominal", "numeric", "date"} if method is DPBoost else {"nominal"})


@every_learner
def test_a_row_gets_pythons_answer_before_saving_and_after(method):
    scheme, model = built(method, FIRST), sample(method).fit(FIRST)
    assert str(scheme).startswith(str(model)) and "NOT PRIVATE" in str(scheme)
    assert scheme.guarantee() == str(model.guarantee)
    expected = model.probabilities(LATER)
    for one in (scheme, reopened(scheme)):
        np.testing.assert_array_equal(distributions(one, LATER), expected)
        np.testing.assert_array_equal(one.distributionsForInstances(rows_of(LATER)), expected)


@each([*PRIVATE_LEARNERS, CooperativeID3])
def test_cross_validation_learns_each_fold_as_python_would(method):
    rows, folds, right = rows_of(FIRST), 3, 0
    evaluation, random = java("weka.classifiers.Evaluation", rows), java("java.util.Random", 1)
    evaluation.crossValidateModel(java_scheme(method), rows, folds, random)
    random.setSeed(1)
    rows.randomize(random)
    rows.stratify(folds)
    for fold in range(folds):
        model = sample(method).fit(table_of(rows.trainCV(folds, fold, random)))
        test = table_of(rows.testCV(folds, fold))
        right += (model.probabilities(test).argmax(axis=1) == test.columns[3]).sum()
    assert evaluation.correct() == right > len(FIRST) / 2


@every_learner
def test_a_saved_model_holds_no_row_no_rare_label_and_no_seed(method):
    table = with_a_rare_class()
    table = table.with_columns({0: table.columns[0] + np.pi / 10})
    content = saved(built(method, table))
    values = [
        np.array(x, order).tobytes() for x in set(table.columns[0]) for order in ("<f8", ">f8")
    ]
    for secret in (b"rare0", b"rare39", b"weka.core.Instances", str(SEED).encode(), *values):
        assert secret not in content


@every_learner
def test_a_pooled_class_is_left_out_and_the_rest_sum_to_one(method):
    table = with_a_rare_class()
    model, rows = sample(method).fit(table), table.take(np.array([0, 1, 420]))
    assert model.classes == ("no", "yes", "other")
    own, chances = model.probabilities(rows)[:, :2], distributions(built(method, table), rows)
    totals = own.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(chances[:, :2] * totals, own)
    np.testing.assert_allclose(chances[totals[:, 0] > 0].sum(axis=1), 1)
    assert not chances[:, 2:].any() and chances[:2].argmax(axis=1).tolist() == [0, 1]


@every_learner
def test_with_only_a_class_every_row_gets_the_commonest(method):
    table = FIRST.take(np.r_[:300, [0] * 300]).keep([3]).with_class("group")
    chances = distributions(built(method, table), table.take(slice(3)))
    assert chances.argmax(axis=1).tolist() == [FIRST.columns[3][0]] * 3


def test_wekas_tree_viewer_reads_the_graph():
    labels = ('say "hi"', "a\\b", "x->y]", "R&D")
    sky, play = Attribute("s[ky", Kind.NOMINAL, labels), Attribute("play", Kind.NOMINAL, labels)
    table = Table(Header("r", (sky, play)), Columns.of([np.arange(2000.0) % 4] * 2))
    scheme = built(DPTree, table, bounds=None)
    root = java("weka.gui.treevisualizer.TreeBuild").create(
        java("java.io.StringReader", scheme.graph())
    )

    def leaves(node):
        edges = [edge for place in range(8) if (edge := node.getChild(place))]
        return [x for edge in edges for x in leaves(edge.getTarget())] or [str(node.getLabel())]

    assert scheme.graphType() == scheme.TREE and root.getLabel() == "s[ky"
    assert {leaf.rpartition(" (")[0] for leaf in leaves(root)} == set(labels)
    assert built(DPNaiveBayes, FIRST).graphType() == scheme.NOT_DRAWABLE


def test_dp_boost_predicts_a_number_and_the_others_refuse_one():
    first, later = FIRST.with_class("age"), LATER.with_class("age")
    scheme, expected = built(DPBoost, first), sample(DPBoost).fit(first).values(later)
    for one in (scheme, reopened(scheme)):
        assert [one.classifyInstance(row) for row in rows_of(later)] == expected.tolist()
    evaluation = java("weka.classifiers.Evaluation", rows := rows_of(first))
    evaluation.crossValidateModel(java_scheme(DPBoost), rows, 3, java("java.util.Random", 1))
    assert evaluation.rootRelativeSquaredError() < 90
    with refused("numeric class"):
        built(DPTree, first)


@pytest.mark.parametrize("pattern", ["yyyy-MM-dd HH:mm", "yyyy-MM-dd HH:mmXXX"])
def test_a_predicted_date_has_pythons_text_in_any_zone(pattern):
    day = 86_400_000.0
    due = Attribute("due", Kind.DATE, date_pattern=pattern)
    x = np.arange(300.0) % 2
    table = Table(Header("r", (Attribute("x"), due), 1), Columns.of([x, (10 + 20 * x) * day]))
    options = {"bounds": "x=0:1,due=1970-01-01:1970-02-10"}
    zones = runtime.java_class("java.util.TimeZone")
    own = zones.getDefault()
    zones.setDefault(zones.getTimeZone("Asia/Tokyo"))
    try:
        rows = rows_of(table)
        shift = rows.get(0).classValue() - table.columns[1][0]
        predicted = built(DPBoost, table, **options).classifyInstance(rows.get(0))
    finally:
        zones.setDefault(own)
    assert shift == (0 if pattern.endswith("X") else -9 * 3_600_000)
    assert predicted - shift == pytest.approx(
        sample(DPBoost, **options).fit(table).values(table)[0]
    )
