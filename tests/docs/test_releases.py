"""The releases of the how-to pages, recounted with pandas alone."""

import shutil

import numpy as np
import pandas as pd
import pytest

from tests.docs.pages import follow, lay_out_a_clone

KEYS = ["urbrur", "roof", "walls", "water", "electcon", "relat", "sex", "age"]


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in lay_out_a_clone().items():
        monkeypatch.setenv(name, value)


def a_survey_with_unequal_weights(request):
    random, homes = np.random.default_rng(0), np.arange(1_500) // 3
    shared = {name: random.choice([1, 2, 3], 500, p=[0.8, 0.15, 0.05])[homes] for name in KEYS[:5]}
    own = {"relat": np.arange(1_500) % 3 + 1, "sex": random.integers(1, 3, 1_500)}
    own |= {"age": random.integers(0, 95, 1_500), "hhcivil": random.integers(1, 4, 1_500)}
    own |= {name: random.gamma(2, 500, 1_500).round(3) for name in ("expend", "income", "savings")}
    weights = random.uniform(20, 400, 500).round(2)[homes]
    design = {"ori_hid": homes + 1, "sampling_weight": weights, "household_weights": weights / 3}
    pd.DataFrame(shared | own | design).to_csv("households.csv", index=False)


def sdcmicros_survey(request):
    shutil.copy(request.getfixturevalue("public_data") / "microdata" / "households.csv", ".")


@pytest.mark.parametrize("survey", [a_survey_with_unequal_weights, sdcmicros_survey])
def test_a_surveys_public_file(survey, request):
    survey(request)
    follow("surveys.md", dict)
    raw, public = pd.read_csv("households.csv"), pd.read_csv("public.csv")
    assert len(public) == len(raw) and "ori_hid" not in public
    classes = public.groupby(KEYS, dropna=False)
    assert classes.size().min() >= 5 and classes["sampling_weight"].nunique().max() == 1
    assert public[KEYS].isna().mean().mean() < 0.2
    assert public["sampling_weight"].sum() == pytest.approx(raw["sampling_weight"].sum())
    for key in ("urbrur", "sex"):
        before, after = (rows.groupby(key)["sampling_weight"].sum() for rows in (raw, public))
        blank = public.loc[public[key].isna(), "sampling_weight"].sum()
        short = before - after.reindex(before.index, fill_value=0)
        assert (short > -1e-6).all() and short.sum() == pytest.approx(blank, abs=1e-6)
        assert blank < 0.05 * before.sum()
