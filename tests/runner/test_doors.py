"""Every door leads to the one runner."""

from functools import partial

import numpy as np
import pytest

import weka_ppdm as ppdm
from scripts.java_classes import java_source
from tests.runner import doors
from tests.runner.planted import DPZeroR, Pairs
from tests.support import IRIS, assert_same_table
from tests.weka.filters import each, numbers, numbers_for, sample
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.registry import METHODS
from weka_ppdm.runner.run import Runner


def roles_for(method, table):
    covered = table.header.names_at(method.covered(table.header))
    if isinstance(method, ppdm.GuardedRD):
        covered = covered[:-1]  # It spares the class.
    return {x: "quasi-identifier" if x in covered else "other" for x in table.header.names}


@pytest.mark.slow
@each(METHODS)
def test_one_seed_gives_one_release_and_one_guarantee_at_every_door(method, tmp_path):
    method, file = sample(method), tmp_path / "people.arff"
    ppdm.write(table := numbers_for(type(method)), file)
    # A plan shuffles even a perturbation's rows.
    routes = [
        (None, doors.command_line),
        (True, partial(doors.plan, roles=roles_for(method, table))),
        (None, doors.worker),
    ]
    for shuffle, door in routes:
        expected, promised = doors.script(method, file, tmp_path, shuffle)
        released, guarantee = door(method, file, tmp_path)
        assert_same_table(released, expected)
        assert guarantee == promised


@pytest.mark.slow
@pytest.mark.parametrize("door", ["script", "command_line", "batch", "worker", "plan"])
def test_a_method_that_breaks_its_k_is_stopped(door, tmp_path):
    door = getattr(doors, door)
    if door is doors.plan:
        door = partial(door, roles=roles_for(Pairs(), ppdm.read(IRIS)))
    with pytest.raises(ppdm.PPDMError, match="pairs did not reach its guarantee"):
        door(Pairs(k=3), IRIS, tmp_path)
    assert "2-anonymous" in door(Pairs(k=2), IRIS, tmp_path)[1]


def test_a_new_learner_fits_predicts_and_saves_with_its_guarantee(tmp_path):
    table = numbers().take(np.r_[:60, 1:60:3])
    model = DPZeroR(epsilon=50, bounds=(-5, 25)).fit(table)
    assert model.guarantee.model.startswith("50.0-differential privacy")
    assert model.guarantee.protected == table.header.names and model.guarantee.rows is None
    model.save(tmp_path / "model")
    again = DPZeroR.model_of(ppdm.State.load(tmp_path / "model"))
    assert str(again) == str(model) and again.classes == ("a", "b", "c")
    counts = np.bincount(table.columns[3].astype(int))
    np.testing.assert_allclose(again.probabilities(table)[0], counts / len(table))
    assert again.predict(table.keep([2, 1, 0]).take(slice(2))) == ["abc"[counts.argmax()]] * 2
    with pytest.raises(ppdm.DataError, match="lack the attribute 'age'"):
        again.predict(table.drop("age"))


def test_a_new_learner_serves_weka_and_charges_a_ledger(tmp_path):
    learner, table = DPZeroR(epsilon=50, bounds=(-5, 25)), numbers()
    assert "class DPZeroR extends weka.ppdm.PythonClassifier" in java_source(DPZeroR)
    with doors.worker_for(learner) as ask:
        shown, guarantee, state = ask("first", table)
        assert shown.columns[0][0].endswith(guarantee) and "differential privacy" in guarantee
        np.testing.assert_allclose(ask("predict", table, state)[0].to_numpy(), 1 / 3)
    ledger = ppdm.Ledger.create(tmp_path / "ledger", 60)
    Runner(learner, ledger=ledger).fit(LocalSource.of(table))
    assert ledger.statement().left == 10


def test_dp_kmeans_is_a_learner():
    table = numbers()
    model = (method := ppdm.DPKMeans(clusters=3, epsilon=100, bounds=(-5, 25), seed=1)).fit(table)
    later = method.protect(table, state=model).table
    assert model.predict(table) == [model.classes[int(code)] for code in later.columns[0]]
    assert model.guarantee.seeded and model.probabilities(table).shape == (90, 3)
