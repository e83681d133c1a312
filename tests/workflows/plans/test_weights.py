"""The roles weight and household, recounted with pandas."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.reports import text
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.release import release

PLAN = """version = 1
input = "a.csv"
output = "out.csv"
clusters = 2
[roles]
hid = "household"
w = "weight"
region = "quasi-identifier"
age = "quasi-identifier"
score = "other"
[[steps]]
method = "mondrian"
k = 5
"""
STEP = 'method = "mondrian"\nk = 5'


def survey():
    random = np.random.default_rng(0)
    homes = np.arange(150) // 3
    weights = random.uniform(20, 400, 50).round(3)[homes]
    return pd.DataFrame(
        {
            "hid": homes + 1000,
            "w": weights,
            "region": random.choice(["north", "south"], 50)[homes],
            "age": random.integers(1, 90, 150),
            "score": weights // 100 + np.arange(150) / 1000,
        }
    )


def released(rows, *edits):
    rows.to_csv("a.csv", index=False)
    plan = PLAN
    for old, new in edits:
        assert old in plan
        plan = plan.replace(old, new)
    Path("plan.toml").write_text(plan)
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        made = release(read_plan(Path("plan.toml")), force=False)
    return made, " ".join(str(one.message) for one in notices)


@pytest.mark.parametrize("method", ["mondrian", "microaggregate"])
def test_weights_split_no_group_and_keep_its_total(method):
    raw = survey()
    made, notices = released(raw, ("mondrian", method))
    out = pd.read_csv("out.csv")
    assert list(out) == ["w", "region", "age", "score"]
    groups = out.groupby(["region", "age"])
    assert groups.size().min() >= 5 and groups["w"].nunique().max() == 1
    # Each score is unique, so it leads back to the row's own weight.
    out["own"] = raw.set_index(raw["score"].round(6))["w"][out["score"].round(6)].to_numpy()
    totals = out.groupby(["region", "age"])[["w", "own"]].sum()
    assert totals["w"].to_numpy() == pytest.approx(totals["own"].to_numpy(), rel=1e-12)
    assert out["w"].sum() == pytest.approx(raw["w"].sum(), rel=1e-12)
    shift = abs(out["w"] @ out["score"] / (raw["w"] @ raw["score"]) - 1)
    assert f"'score' is off by {shift:.1%}" in notices

    first, last = ppdm.read("out.csv").guarantees
    assert first.model.startswith("5-anonymous") and last.protected == ("w",)
    assert made.audit.unchecked == ("score",)
    again = ppdm.audit(ppdm.read("out.csv"), "region,age", weight="w").survey
    assert made.audit.survey.global_risk == pytest.approx(again.global_risk)
    assert made.audit.survey.global_household_risk == pytest.approx(3 * again.global_risk, rel=0.01)
    page = Path("out-report.html").read_text(encoding="utf-8")
    assert "w weight replaced by its mean in each group" in text(page, "attributes")
    assert "hid household dropped" in text(page, "attributes")
    assert "Rows in a household where" in text(page, "risk")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ((STEP, 'method = "local-dp"\nepsilon = 1'), "would not cover a weight"),
        ((STEP, f'{STEP}\n[[steps]]\nmethod = "noise"'), "end in k-anonymity"),
        ((STEP, f'{STEP}\nquasi = "age"\n[[steps]]\n{STEP}\nquasi = "score,region"'), "look alike"),
        (('score = "other"', 'score = "weight"'), "Keep one"),
    ],
)
def test_plans_in_which_a_weight_could_give_rows_away(edit, words):
    edits = [edit, *[("mondrian", "microaggregate")] * ("noise" in edit[1])]
    with pytest.raises(ppdm.UsageError, match=words):
        released(survey(), *edits)
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(("name", "value"), [("w", 0), ("w", np.nan), ("hid", np.nan)])
def test_a_bad_row_is_named_by_its_place_in_the_input(name, value):
    rows = survey().astype({name: float})
    rows.loc[6, name] = value
    with pytest.raises(ppdm.DataError, match="in row 7,"):
        released(rows)


def test_normalised_weights_are_released_and_give_no_population():
    raw = survey()
    raw["w"] /= raw["w"].mean()
    made, notices = released(raw)
    assert pd.read_csv("out.csv")["w"].sum() == pytest.approx(len(raw))
    assert made.audit.survey.weight is None and "no risk in the population" in notices


def test_one_persons_rows_do_not_pass_for_a_household():
    rows = survey()
    rows["age"] = rows.groupby("hid")["age"].transform("first")
    with pytest.raises(ppdm.DataError, match="several rows"):
        released(rows)
