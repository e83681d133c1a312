"""The anonymity filters in WEKA, and WEKA's learners on their releases."""

import re
from dataclasses import replace

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.methods.anonymity.test_mondrian import cells, table_of
from tests.support import IRIS, assert_same_table
from tests.weka.filters import (
    FILTERS,
    distributions,
    each,
    filtered,
    first_batch,
    in_python,
    java,
    java_scheme,
    next_batch,
    numbers,
    rows_of,
    sample,
    saved,
)
from tests.weka.plain_weka import weka_runs
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.anonymity.base import Anonymity

ANONYMITY = [method for method in FILTERS if issubclass(method, Anonymity)]
LEARNERS = ["weka.classifiers.trees.J48", "weka.classifiers.bayes.NaiveBayes"]
TOWNS = ["it's", "a, b", "{c}", "50%", "?", 'd "e"', "back\\slash", "Zoë"]


def refused(words):
    return pytest.raises(runtime.java_class("weka.core.WekaException"), match=words)


@each(ANONYMITY)
@pytest.mark.parametrize("kept", [False, True])
def test_rows_are_shuffled_unless_their_order_is_kept_with_a_warning(method, kept):
    table = table_of(x=np.random.default_rng(0).normal(size=40), y=range(40))
    scheme = java_scheme(method, quasi="x", seed=None, keep_order=kept)
    output = first_batch(scheme, table)
    assert (cells(output, 1) == list(range(40))) == kept and ppdm.audit(output, "x").k >= 4
    assert ("order was kept, and it can give people away" in scheme.guarantee()) == kept


@each([ppdm.Microaggregation, ppdm.Mondrian])
def test_l_and_t_hold_in_wekas_rows(method):
    plain = ppdm.audit(first_batch(java_scheme(method), numbers()), "1-3", sensitive="group")
    scheme = java_scheme(method, sensitive="group", l=3, t=0.2)
    found = ppdm.audit(first_batch(scheme, numbers()), "1-3", sensitive="group")
    assert plain.l < 3 == found.l and found.t <= 0.2 + 1e-9 < plain.t and found.k >= 4


def test_l_and_t_hold_in_the_rows_that_weka_generalises():
    scheme = java_scheme(ppdm.Generalisation, sensitive="group", l=3, t=0.2)
    found = ppdm.audit(first_batch(scheme, numbers()), "1-3", sensitive="group")
    assert found.l == 3 and found.t <= 0.2 + 1e-9 and found.k >= 4


@each(ANONYMITY)
@pytest.mark.parametrize("rows", [0, 3])
def test_too_few_rows_are_refused_and_the_filter_can_go_on(method, rows):
    scheme = java_scheme(method, k=4)
    if rows or method.makes_labels:
        with refused(f"k is 4, but the table has {rows} rows"):
            first_batch(scheme, numbers().take(slice(rows)))
    else:
        assert not len(first_batch(scheme, numbers().take(slice(0))))
    assert len(first_batch(scheme, numbers())) == 90


@each(ANONYMITY)
def test_a_label_that_was_read_from_one_row_leaves_the_header_or_joins_a_set(method):
    table = table_of(x=["rare", *"ab" * 10], y=range(21))
    town, other = table.header.attributes
    header = replace(table.header, attributes=(replace(town, labels_inferred=True), other))
    table, scheme = replace(table, header=header), java_scheme(method)
    first = in_python(sample(method), table)
    assert "rare" not in first.table.header.attributes[0].labels
    assert_same_table(first_batch(scheme, table), first.table)
    later = in_python(sample(method), table, first.state)
    assert_same_table(next_batch(scheme, table), later.table)


def test_a_saved_mondrian_needs_its_hierarchy_no_more(tmp_path):
    (tree := tmp_path / "town.csv").write_text(
        "Paris;France\nLyon;France\nBonn;Germany\nUlm;Germany"
    )
    table = table_of(town=["Paris", "Lyon", "Bonn", "Ulm"] * 2, ill=list("yynn" * 2))
    model = filtered(java_scheme(ppdm.Mondrian, hierarchies=tmp_path), LEARNERS[0])
    model.buildClassifier(rows_of(table))
    assert "town = France: y" in model.toString()
    tree.unlink()
    stream = java("java.io.ByteArrayInputStream", saved(model))
    loaded = runtime.java_class("weka.core.SerializationHelper").read(stream)
    np.testing.assert_array_equal(distributions(loaded, table).argmax(axis=1), table.columns[1])


@pytest.fixture(scope="module")
def printed(installed, tmp_path_factory):
    """Plain WEKA learns from an awkward release, and saves and loads models that hold a filter."""
    folder, random = tmp_path_factory.mktemp("anonymity"), np.random.default_rng(0)
    table = table_of(
        x=[None, *np.linspace(-1, 1, 199)],
        town=random.choice([*TOWNS, None], 200),
        unknown=[None] * 200,
        constant=[7] * 200,
        sign=["minus"] * 100 + ["plus"] * 100,
    )
    ppdm.write(ppdm.Mondrian(k=8, seed=1).protect(table), release := folder / "release.arff")
    commands = {learner: [learner, "-t", release, "-no-cv"] for learner in LEARNERS}
    for method in ANONYMITY:
        model, scheme = folder / f"{method.name}.model", f"{method.java_name()} -k 5 -seed 1"
        learning = ["-t", IRIS, "-x", 3, "-d", model, "-F", scheme, "-W", LEARNERS[1]]
        commands[method, "saved"] = [".FilteredClassifier", *learning]
        commands[method, "loaded"] = [".FilteredClassifier", "-l", model, "-T", IRIS]
    return weka_runs(installed, commands)


def accuracies(output):
    return [float(x) for x in re.findall(r"Correctly Classified Instances +\d+ +(\S+)", output)]


@pytest.mark.slow
@pytest.mark.parametrize("learner", LEARNERS)
def test_wekas_learners_read_and_learn_from_ranges_and_sets(learner, printed):
    output, messages = printed[learner]
    assert not messages and accuracies(output)[0] > 85


@pytest.mark.slow
@each(ANONYMITY)
def test_a_model_is_cross_validated_saved_and_loaded(method, printed):
    training, crossed = accuracies(printed[method, "saved"][0])
    # Iris has measurements, which seldom repeat, so suppress blanks most of them.
    least = 50 if method is ppdm.LocalSuppression else 80
    assert crossed > least and accuracies(printed[method, "loaded"][0]) == [training]
    messages = printed[method, "saved"][1]
    assert "order was kept" in messages and "k, l and t are not promised" in messages
