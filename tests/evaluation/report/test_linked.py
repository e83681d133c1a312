"""The pages of linked tables, with pseudonyms and shifted dates."""

import re
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from tests.evaluation.report.reports import text
from tests.workflows.plans.hospital import planned, read
from weka_ppdm.workflows.plans.parsing import read_plan
from weka_ppdm.workflows.plans.release import release

STAY = "days to discharged"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("hospital"))
        planned(people=300)
        plan = Path("plan.toml")
        analysis = f'[[analyses]]\nmean = "{STAY}"\n'
        plan.write_text(f'recipient-report = "copy.html"\n{plan.read_text()}\n{analysis}')
        release(parsed := read_plan(plan), force=False)
        parsed.report.rename("owner.html")
    return folder


@pytest.fixture(scope="module")
def owner(folder):
    return (folder / "owner.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_first_screen_counts_people_and_finds_stays_exact(owner):
    said = text(owner, "verdict")
    assert said.startswith("Every person looks like at least 4 others on 3 attributes.")
    assert "The time from admitted to discharged is exact in every row." in said
    assert "Replaced by pseudonyms, by which rows can be joined: patient_id." in said
    assert said.count("generalise chose how coarse") == 1 and "no attribute" not in said
    assert "Pass" in text(owner, "record") and "Fail" not in text(owner, "record")


@pytest.mark.slow
def test_the_checklist_marks_shifted_dates_and_pseudonyms(owner):
    said = text(owner, "identifiers")
    assert "no exception for shifted dates" in said
    assert re.search(r"or code To review patient_id in patients.csv: .* 164.514\(c\)", said)


def test_an_interval_takes_each_persons_visits_together(folder, owner):
    visits = read(folder, "may/visits.csv")
    days = (pd.to_datetime(visits.discharged) - pd.to_datetime(visits.admitted)).dt.days
    totals = (days - days.mean()).groupby(visits.patient_id).sum()
    half = stats.t.ppf(0.975, len(totals) - 1) * stats.sem(totals) * len(totals) / len(days)
    shown = re.search(r"All rows (\S+) \((\S+) to (\S+)\)", text(owner, "analyses")).groups()
    expected = days.mean(), days.mean() - half, days.mean() + half
    assert list(map(float, shown)) == pytest.approx(expected, abs=0.005)


def test_no_page_holds_the_key_a_pseudonym_or_a_post_code(folder, owner):
    pages = owner + (folder / "copy.html").read_text(encoding="utf-8")
    raw, out = read(folder, "may/patients.csv"), read(folder, "patients.csv")
    key = (folder / "plan.key").read_text().strip()
    codes = (f">{code}<" for code in raw.post_code)
    assert not [x for x in (key, *raw.patient_id, *out.patient_id, *codes) if x in pages]
