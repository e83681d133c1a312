"""What any version stored still opens, and gives what it gave. Never remake a fixture to pass."""

import json
import re
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.compatibility.fixtures import (
    FIXTURES,
    FORMATS,
    PARTIES,
    answers_of,
    command,
    later_release,
    learned_models,
)
from tests.engines.test_spark_cli import command as on_spark  # noqa: F401
from tests.weka import filters
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.cooperative.group import Group
from weka_ppdm.methods.registry import METHODS

ADD = "Add it with python -m tests.compatibility.fixtures"


def each(*patterns):
    """Runs a test on these fixtures of every version, each in a copy of its folder."""
    paths = [path for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]
    names = [path.relative_to(FIXTURES).as_posix() for path in paths]
    return pytest.mark.parametrize("path", paths, ids=names, indirect=True)


@pytest.fixture
def path(request, tmp_path, monkeypatch):
    shutil.copytree(request.param.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Path(request.param.name)


def test_todays_version_of_every_format_has_a_fixture():
    for name, (version, _) in FORMATS.items():
        assert (FIXTURES / name / str(version)).is_dir(), f"{name} {version}: {ADD}"
    states = FIXTURES / "state" / str(FORMATS["state"][0])
    for method in METHODS:
        assert (states / f"{method.name}.state").is_file(), f"{method.name}: {ADD}"
    for name in learned_models():
        assert (FIXTURES / "model" / states.name / f"{name}.model").is_file(), f"{name}: {ADD}"


def test_no_fixture_tells_of_a_machine_or_holds_a_key():
    telling = rb"/(home|root|tmp|usr|var|work|Users)/|[A-Z]:\\Users|PRIVATE KEY"
    for file in filter(Path.is_file, FIXTURES.rglob("*")):
        assert not re.search(telling, file.read_bytes()), file


@each("state/*/*.state")
def test_a_state_treats_later_rows_as_it_did(path):
    released = later_release(state := ppdm.State.load(path), ppdm.read("later.arff")).table
    expected = ppdm.read(path.with_suffix(".arff"))
    assert released.header.attributes == expected.header.attributes
    if "factors" not in state.arrays:
        np.testing.assert_allclose(released.to_numpy(), expected.to_numpy(), rtol=1e-9)
        return
    # Each Gaussian of guarded-rd's first version is read as a cell, and drawn from in a new way.
    moved = released.header.find(released.guarantees[0].protected)
    old, new = (x.stack(moved).T for x in (expected, released))
    assert expected.guarantees[0].protected == released.guarantees[0].protected
    assert (np.isnan(old) == np.isnan(new)).all()
    points = [np.where(np.isnan(x), state.mean, x) - state.low for x in (old, new)]
    centres = state.centres * (span := state.high - state.low)
    clusters = [np.square((x[:, None] - centres) / span).sum(axis=2).argmin(axis=1) for x in points]
    assert list(clusters[0]) == list(clusters[1])


@each("model/*/*.model")
def test_a_model_predicts_as_it_did(path):
    model, expected = ppdm.load_model(path), json.loads(path.with_suffix(".json").read_text())
    np.testing.assert_allclose(answers_of(model, ppdm.read("later.arff")), expected, atol=1e-9)
    assert "differential privacy" in model.guarantee.model and str(model.guarantee) in str(model)


@each("weka-model/*/*.model")
def test_a_weka_model_predicts_as_it_did(path):
    filters.java_scheme(ppdm.AdditiveNoise)  # This shows WEKA our classes.
    model = runtime.java_class("weka.core.SerializationHelper").read(str(path.resolve()))
    expected = json.loads(path.with_suffix(".json").read_text())
    predicted = filters.distributions(model, ppdm.read("later.arff"))
    np.testing.assert_allclose(predicted, expected, atol=1e-9)


@pytest.mark.slow
@each("plan/*/plan.toml")
def test_a_plan_gives_its_release(path):
    command("release", path)
    released = ppdm.read("clinic-release.arff")
    quasi = ("Date of birth", "Sex", "Post code")
    assert set(released.header.names) == {*quasi, "BMI", "Glucose", "Diagnosis"}
    assert len(released) == 60 and ppdm.audit(released, quasi).k >= 5


@pytest.mark.slow
@each("plan-state/*/plan.toml")
def test_a_plans_state_shows_people_as_they_were(path):
    command("release", path, "-o", "again.arff", "--previous", "clinic-release.arff")
    old, new = (ppdm.read(x).to_pandas().astype(str) for x in ("clinic-release.arff", "again.arff"))
    assert sorted(map(str, old.values.tolist())) == sorted(map(str, new.values.tolist()))


@each("ledger/*/*.ledger")
def test_a_ledger_keeps_its_account(path):
    ledger, table = ppdm.Ledger(path), filters.numbers()
    statement = ledger.statement()
    assert statement.budget == 3 and [one.cost * 10 for one in statement.history] == [1, 20]
    assert statement.delta_left == statement.delta_budget in (0, Fraction(1, 100_000))
    assert ledger.query(table, "count", epsilon=0.5).left == Fraction(4, 10)
    with pytest.raises(ppdm.DataError, match=r"has 0\.4 left"):
        ledger.query(table, "count", epsilon=0.5)


@each("tree/*/tree.json")
def test_a_tree_predicts(path):
    scores = ppdm.Table.from_numpy([[-5], [49], [51], [200]], ["score"])
    assert ppdm.CooperativeID3(tree=path).fit().predict(scores) == ["no", "no", "yes", "yes"]


@pytest.mark.slow
@each("group/*/group.json")
def test_a_group_keeps_its_fingerprint_and_its_cards_make_another(path):
    assert Path("fingerprint.txt").read_text() in command("tree", "show", path)
    cards = [f"{name}.card" for name in PARTIES]
    command("tree", "init", "header.arff", *cards, "-o", "again.json")
    stored, again = Group.load(path), Group.load(Path("again.json"))
    assert stored.parties == again.parties and stored.settings.min_leaf == 3
    assert [card.name for card in stored.parties] == sorted(PARTIES)


def assert_is_the_release(table):
    assert table.to_numpy("score").ravel().tolist() == [2, 2, 2, 12, 12, 12]
    passed = table.header.attributes[1].labels
    assert [passed[int(at)][0] for at in table.to_numpy("passed").ravel()] == list("ynnyyn")
    [one] = table.guarantees
    assert (one.method, one.parameters["k"], one.rows) == ("microaggregate", 3, 6)
    assert (one.protected, one.unchanged) == (("score",), ("passed",))
    assert one.order_kept and not one.seeded and one.caveats and "anonym" in one.model


@each("guarantee/*/release.arff", "sidecar/*/release.csv", "parquet/*/release.parquet")
def test_a_release_keeps_its_guarantee(path):
    assert_is_the_release(ppdm.read(path))


@pytest.mark.slow
@each("spark-folder/*/release")
def test_a_spark_folder_keeps_its_guarantee(path, on_spark):  # noqa: F811
    on_spark("convert", path.resolve(), "-o", "back.arff")
    assert_is_the_release(ppdm.read("back.arff"))
