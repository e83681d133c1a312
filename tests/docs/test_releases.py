"""The releases of the how-to pages, recounted with pandas alone."""

import io
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.docs.pages import follow, lay_out_a_clone

pytestmark = pytest.mark.slow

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


def arff(path):
    """As text, in which a blank is a value like any other."""
    head, rows = Path(path).read_text(encoding="utf-8").split("@data\n")
    names = re.findall(r"(?m)^@attribute '?((?<=')[^']+|[^' ]+)", head)
    return pd.read_csv(io.StringIO(rows), names=names, quotechar="'", dtype=str)


def stays(visits):
    return (pd.to_datetime(visits.discharged) - pd.to_datetime(visits.admitted)).dt.days


def test_a_hospitals_two_releases():
    printed = follow("hospital.md", dict)
    assert re.search(r"The smallest group has ([5-9]|\d\d) people", printed)
    quasi, patients, visits = ["born", "sex", "post_code"], {}, {}
    for month in ("may", "june"):
        patients[month] = arff(f"{month}-release/patients-release.arff")
        visits[month] = arff(f"{month}-release/visits-release.arff")
        joined = visits[month].merge(patients[month], on="patient_id", validate="many_to_one")
        assert len(joined) == len(visits[month])
        for rows in (patients[month], joined):
            assert rows.groupby(quasi).patient_id.nunique().min() >= 5
        assert stays(joined).equals(joined["days to discharged"].astype(int))
        raw = pd.read_csv(f"{month}/visits.csv")
        assert not raw.patient_id.isin(joined.patient_id).any()
        old, new = (
            Counter(stays(x).groupby(x.patient_id).agg(lambda days: tuple(sorted(days))))
            for x in (raw, joined)
        )
        assert not new - old and (old - new).total() <= {"may": 0, "june": 80}[month]
        assert Path(f"{month}-release/about.html").exists()
    assert len(patients["may"]) == 4_000
    both = patients["june"].merge(
        patients["may"], on="patient_id", how="left", suffixes=("", " then")
    )
    returning = both.dropna()
    assert len(returning) > 3_900 and len(both) - len(returning) == 200
    assert all(returning[name].equals(returning[f"{name} then"]) for name in quasi)
    shown = list(both.columns[1:])
    for rows in (both, both[both.patient_id.isin(visits["june"].patient_id)]):
        assert rows.groupby(shown, dropna=False).size().min() >= 5
