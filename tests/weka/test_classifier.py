"""CooperativeID3 in Python, and wherever WEKA takes a classifier."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

import weka_ppdm as ppdm
from tests.support import IRIS, ROOT
from tests.tables import people
from tests.weka.filters import (
    answers_of,
    distributions,
    java,
    java_scheme,
    numbers,
    refused,
    rows_of,
    sample,
    saved,
    weighted,
)
from tests.weka.plain_weka import weka_run, weka_runs
from weka_ppdm import Attribute, CooperativeID3, Header, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.schemes import as_classifier, weka_options

FIRST, LATER = numbers(), numbers(40)


@pytest.fixture(scope="module")
def model():
    return sample(CooperativeID3).fit(FIRST)


@pytest.fixture
def tree_file(model, tmp_path):
    model.save(tmp_path / "our tree")
    return tmp_path / "our tree"


def built(table, **options):
    scheme = java_scheme(CooperativeID3, **options)
    scheme.buildClassifier(rows_of(table))
    return scheme


def with_labels(table, labels):
    """The same rows, whose class is declared with other labels or in another order."""
    *others, old = table.header.attributes
    places = np.array([labels.index(x) if x in labels else np.nan for x in old.labels], float)
    header = replace(table.header, attributes=(*others, replace(old, labels=labels)))
    return table.with_columns({3: places[table.columns[3].astype(int)]}, header)


def test_the_guides_script(tmp_path, monkeypatch, capsys):
    (tmp_path / "arff").symlink_to(IRIS.parent)
    monkeypatch.chdir(tmp_path)
    guide, names = (ROOT / "docs" / "tree.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names)
    assert re.search(r"\npetal.*: setosa\n.*protects nothing", capsys.readouterr().out, re.S)
    model, iris = names["model"], names["table"]
    truth = np.array(model.classes)[iris.columns[4].astype(int)]
    assert (model.predict(iris.keep([3, 2, 1, 0])) == truth).mean() > 0.9


@pytest.mark.parametrize("options", [{"parties": 2, "protocol": "paper"}, {"parties": 32}])
def test_the_parties_do_not_change_the_tree(model, options):
    other = sample(CooperativeID3, **options).fit(FIRST)
    assert str(other).split("\n\n")[1] == str(model).split("\n\n")[1]


def test_labels_from_a_csv_file_and_bins_that_no_attribute_needs(tmp_path):
    (tmp_path / "in.csv").write_text("sky,play\n" + "sun,yes\nrain,no\n" * 20)
    table = ppdm.read(tmp_path / "in.csv")
    assert CooperativeID3(bins=4).fit(table).predict(table) == ["yes", "no"] * 20


@pytest.mark.parametrize(
    ("options", "table", "words"),
    [
        ({"parties": 2}, FIRST, "needs three parties"),
        ({"min_leaf": 0}, FIRST, "min-leaf must be"),
        ({"tree": 3}, FIRST, "tree must be the path"),
        ({"tree": IRIS}, FIRST, "not a whole tree"),
        ({}, None, "needs a Table"),
        ({"keep": "name"}, people(), "'name' is string"),
        ({}, FIRST.drop("group"), "nominal class"),
    ],
)
def test_what_python_refuses(options, table, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        sample(CooperativeID3, **options).fit(table)


def test_checkclassifier_passes_what_applies():
    check = java("weka.classifiers.CheckClassifier")
    check.setClassifier(java_scheme(CooperativeID3))
    answers = answers_of(check)
    passed = [question for question, answer in answers.items() if answer == "yes"]
    assert len(passed) == 15
    rest = {(x.partition(" (")[0], answers[x]) for x in answers.keys() - passed}
    impossible = ["only class in data", "handle zero training instances"]
    assert rest == {
        *(
            (f"{x} classifier", "no")
            for x in ("updateable", "weighted instances", "multi-instance")
        ),
        *((x, "no (OK error message)") for x in ["basic predict", *impossible]),
        ("100% missing class values", "no (OK error message)"),
    }


def test_a_row_gets_pythons_answer_in_any_form(model):
    scheme, expected = built(FIRST), model.probabilities(LATER)
    assert str(model) in str(scheme) and len(np.unique(expected, axis=0)) > 2
    # Options are for the next build.
    scheme.setOptions(["-parties", "2"])
    sparse = replace(LATER, columns=Columns({}, csr_array(LATER.to_numpy())))
    for table in (LATER, sparse, LATER.keep([3, 2, 0, 1])):
        np.testing.assert_array_equal(distributions(scheme, table), expected)
        np.testing.assert_array_equal(scheme.distributionsForInstances(rows_of(table)), expected)
    assert not len(scheme.distributionsForInstances(rows_of(LATER.take(slice(0)))))


def test_weights_are_never_ignored_in_silence():
    with refused("weights"):
        built(weighted(FIRST))


def test_a_loaded_tree_finds_attributes_and_classes_by_name(model, tree_file):
    table = with_labels(LATER, ("unheard of", *model.classes[::-1])).keep([2, 3, 1, 0])
    scheme = built(table.take(slice(0)), tree=tree_file)
    assert "loaded from a file" in str(scheme) and "simulation" not in str(scheme)
    tree_file.unlink()
    stream = java("java.io.ByteArrayInputStream", saved(scheme))
    reopened = runtime.java_class("weka.core.SerializationHelper").read(stream)
    expected = np.column_stack([np.zeros(len(LATER)), model.probabilities(LATER)[:, ::-1]])
    np.testing.assert_array_equal(distributions(reopened, table), expected)


def test_rows_that_do_not_fit_a_loaded_tree_are_refused(model, tree_file):
    with refused("lack the attribute 'pay'"):
        built(FIRST.drop("pay"), tree=tree_file)
    with refused(f"can predict '{model.classes[0]}'"):
        built(with_labels(FIRST, ("other", *model.classes[1:])), tree=tree_file)
    *others, target = FIRST.header.attributes
    with refused("predicts 'group'"):
        renamed = Header("r", (*others, replace(target, name="kind")))
        built(replace(FIRST, header=renamed), tree=tree_file)
    with refused("needs a header"):
        built(FIRST).classifyInstance(java("weka.core.DenseInstance", 4))


def test_a_saved_model_does_not_grow_with_the_rows():
    few, many = (FIRST.take(np.tile(np.arange(len(FIRST)), times)) for times in (10, 100))
    sizes = [len(saved(built(table, max_depth=1))) for table in (few, many)]
    assert 0 <= sizes[1] - sizes[0] < 100


def test_a_failed_build_leaves_no_earlier_model():
    scheme = built(FIRST)
    scheme.setOptions(["-tree", "absent.tree"])
    with refused("Cannot read absent.tree"):
        scheme.buildClassifier(rows_of(FIRST))
    with refused("not built"):
        scheme.classifyInstance(rows_of(LATER).get(0))
    assert "No model built yet" in str(scheme)


def test_wekas_tree_viewer_reads_the_graph():
    labels = ('say "hi"', "a\\b", "x->y]", "R&D")
    sky, play = Attribute("s[ky", Kind.NOMINAL, labels), Attribute("play", Kind.NOMINAL, labels)
    table = Table(Header("r", (sky, play)), Columns.of([np.arange(20.0) % 4] * 2))
    graph = java("java.io.StringReader", built(table, bounds=None).graph())
    root = java("weka.gui.treevisualizer.TreeBuild").create(graph)
    edges = [root.getChild(place) for place in range(4)]
    assert root.getLabel() == "s[ky" and root.getChild(4) is None
    assert tuple(edge.getLabel() for edge in edges) == labels
    assert [edge.getTarget().getLabel() for edge in edges] == [f"{x} (5 of 5)" for x in labels]


def test_as_classifier_takes_no_filter():
    with pytest.raises(ppdm.UsageError, match="needs a classifier"):
        as_classifier(ppdm.DPSynthetic())


@pytest.mark.slow
def test_weka_run_agrees_with_python(model, tree_file, installed, tmp_path):
    train, test, kept = (tmp_path / name for name in ("train.arff", "test.arff", "saved.model"))
    ppdm.write(FIRST, train)
    ppdm.write(LATER, test)
    learn = [".CooperativeID3", *weka_options(sample(CooperativeID3)), "-t", train]
    commands = {
        "folds": [*learn, "-d", kept],
        "loaded": [".CooperativeID3", "-tree", tree_file, "-t", train, "-T", test, "-p", 0],
    }
    printed = weka_runs(installed, commands)
    assert str(model) in printed["folds"][0] and "cross-validation" in printed["folds"][0]
    reopened = weka_run(installed, ".CooperativeID3", "-l", kept, "-T", test, "-p", 0)
    for output, messages in (printed["loaded"], (reopened.stdout, reopened.stderr)):
        assert re.findall(r"\d:\S+ +\d:(\S+)", output) == model.predict(LATER), messages
