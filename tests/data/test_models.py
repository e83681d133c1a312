import json
from dataclasses import replace

import pytest

import weka_ppdm as ppdm
from tests.compatibility.fixtures import FIXTURES
from weka_ppdm.data import models
from weka_ppdm.data.guarantee import Guarantee

CLASSES = models.KAnonymity(k=3, quasi=("age", "zip"), sensitive=("ill",), l=2, t=0.25)
USERS = models.TrajectoryAnonymity(k=4, user="who", shown=("time", "x-min"))
EPSILON = models.DifferentialPrivacy(epsilon=0.5, delta=1e-6)
OLD = json.loads((FIXTURES / "guarantee" / "1" / "every-model.json").read_text(encoding="utf-8"))


def under(model, *protected, **facts):
    return Guarantee(
        method="m", privacy_model=model, protected=protected, unchanged=(), order_kept=True, **facts
    )


@pytest.mark.parametrize(
    "model",
    [
        CLASSES,
        USERS,
        EPSILON,
        models.GeoIndistinguishability(epsilon=0.01, length="metre"),
        models.Coarsened(),
        models.Withdrawn(),
        models.Withdrawn(reason="once", was=CLASSES),
    ],
    ids=str,
)
def test_a_model_is_stored_as_a_value_and_its_words_are_never_read(model):
    stored = json.loads(json.dumps(under(model).to_dict()))
    assert stored["model"] == str(model)
    assert Guarantee.from_dict(stored | {"model": "9-anonymous"}) == under(model)


@pytest.mark.parametrize(
    "damage", [{"k": "3"}, {"k": 10**400}, {"quasi": "age"}, {"name": "other"}, {"more": 1}]
)
def test_a_damaged_model_is_refused(damage):
    stored = under(CLASSES).to_dict()
    with pytest.raises(ppdm.DataError, match="damaged"):
        Guarantee.from_dict(stored | {"privacy_model": stored["privacy_model"] | damage})


@pytest.mark.parametrize(
    ("model", "changed", "suppressed", "survives"),
    [
        (CLASSES, "pay", False, True),
        (CLASSES, "zip", False, False),
        (CLASSES, "ill", False, False),
        (CLASSES, "pay", True, False),
        (USERS, "speed", False, True),
        (USERS, "who", False, False),
        (EPSILON, "age", True, True),
    ],
)
def test_a_later_step_undoes_only_the_counts_that_it_touches(model, changed, suppressed, survives):
    after = under(model).followed_by(under(models.Heuristic(), changed, suppressed=suppressed))
    assert (after.privacy_model == model) is survives and after.privacy_model.claimed == model


def test_an_option_called_k_claims_nothing():
    guarantee = replace(under(models.Heuristic(), "age"), parameters={"k": 5})
    assert guarantee.followed_by(guarantee) == guarantee


@pytest.mark.parametrize("stored", OLD, ids=lambda one: f"{one['method']}: {one['model'][:12]}")
def test_a_guarantee_of_version_1_opens_whole(stored):
    opened = Guarantee.from_dict(stored)
    again = json.loads(json.dumps(opened.to_dict()))
    assert {key: again[key] for key in stored} == stored | {"version": 2}
    assert opened.privacy_model.claimed.counted is ("k" in stored["parameters"])
    new_rows = stored["method"].startswith(("dp-", "query")) and stored["model"] != "none"
    assert opened.paired is not new_rows
