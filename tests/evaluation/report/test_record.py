"""The pages of a plan's release, against pandas and the files themselves."""

import hashlib
import re
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import weka_ppdm as ppdm
from tests.evaluation.report.clinic import planned, released, stays
from tests.evaluation.report.reports import text
from weka_ppdm.evaluation.report import recipient_report
from weka_ppdm.evaluation.report.recipient import ReleasedFile
from weka_ppdm.evaluation.report.record import File
from weka_ppdm.support.errors import UsageError
from weka_ppdm.workflows.plans import release, reporting
from weka_ppdm.workflows.plans.outcome import Threshold

RAW = stays()
ANALYSIS = 'counts = ["sex", "age"]'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    released(folder := tmp_path_factory.mktemp("clinic"))
    return folder


@pytest.fixture(scope="module")
def owner(folder):
    return (folder / "owner.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def copy(folder):
    return (folder / "copy.html").read_text(encoding="utf-8")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_record_names_the_very_files(folder, owner):
    said = text(owner, "record")
    for name in ("plan.toml", "raw-stays.csv", "out.csv"):
        assert re.search(rf"{name}(: 600 rows)? SHA-256 {sha256(folder / name)}", said)
    assert "A study of <b>readmission</b>." in said
    assert f"weka-ppdm {version('weka-ppdm')}" in said
    assert sha256(folder / "out.csv") in text(owner, "signatures")


def test_changed_cells_are_those_that_pandas_finds(folder, owner):
    out, said = pd.read_csv(folder / "out.csv"), text(owner, "attributes")
    assert f"admitted other cut to its month {(RAW.admitted.dt.day > 1).sum()} (" in said
    assert re.search(rf"then suppress 600 \(100.0%\) {out.age.isna().sum()} blanked", said)
    assert "cost other left as it was 0" in said


def test_the_first_screen_shows_lost_stays_and_the_risk_that_matters(owner):
    said, first, last = text(owner, "verdict"), RAW.admitted, RAW.discharged
    after, before = (first.dt.month == last.dt.month).mean(), (first == last).mean()
    assert f"zero days in {after:.1%} of the released rows, and in {before:.1%} of the real" in said
    assert "The risk that matters Being singled out by age, sex and zip." in said
    assert "someone who also knows a person's admitted, discharged, cost or readmitted" in said
    assert re.search(r"knows all of a person's values scores .* do not promise to hide", said)


def test_analyses_are_of_the_raw_and_the_written_file(folder, owner):
    out, said = pd.read_csv(folder / "out.csv"), text(owner, "analyses")
    young = [RAW.cost[RAW.age < 18], out.cost[out.age == "<18"]]
    ends = [(x.mean(), *stats.ttest_1samp(x, 0).confidence_interval()) for x in young]
    assert "<18 {} {}".format(*("{:.0f} ({:.0f} to {:.0f})".format(*x) for x in ends)) in said
    assert f"F · 90+ {((RAW.sex == 'F') & (RAW.age >= 90)).sum()} " in said
    design = np.column_stack([RAW.age, RAW.sex == "M", np.ones(len(RAW))])
    assert f"age {np.linalg.lstsq(design, RAW.cost)[0][0]:.2f} (" in said
    assert "odds ratios for yes" in said


def test_the_checklist_says_what_was_found_and_what_remains(owner):
    kinds = re.split(r"\(([A-R])\) ", text(owner, "identifiers"))[1:]
    kinds = dict(zip(kinds[::2], kinds[1::2], strict=True))
    assert len(kinds) == 18
    for letter, name in {"A": "full_name", "E": "fax", "F": "email", "H": "mrn"}.items():
        assert f"None left {name}: dropped." in kinds[letter]
    assert "To review zip" in kinds["B"] and "20,000" in kinds["B"]
    assert "admitted: cut to its month. More than the year shows in 600 rows" in kinds["C"]
    assert "No age over 89 is told apart" in kinds["C"]
    assert sum("None found" in one for one in kinds.values()) == 12
    assert not re.search("complian|de-identified", owner)


def test_no_page_holds_a_persons_value(owner, copy):
    extremes = [f"{x}" for x in (RAW.cost.min(), RAW.cost.max())]
    for value in ("MR70", "Person ", "example.org", "555-010", *extremes):
        assert value not in re.sub(r"(?s)<svg.*?</svg>", "", owner + copy)


def test_the_recipient_can_make_their_copy_from_what_they_get(folder, copy):
    table = ppdm.read(folder / "out.csv")
    given = ReleasedFile(File("out.csv", sha256(folder / "out.csv")), table)
    assert recipient_report([given], "A study of <b>readmission</b>.") == copy
    for secret in ("raw-stays", "full_name", "mrn", str(folder), sha256(folder / "plan.toml")):
        assert secret not in copy


@pytest.mark.slow
def test_both_pages_fit_a_phone_and_print(opened, owner, copy):
    for page in (opened(owner), opened(copy, "For the recipient")):
        assert page.locator(".purpose").inner_text() == "A study of <b>readmission</b>."
        assert page.pdf().startswith(b"%PDF")


@pytest.mark.slow
def test_the_weaker_rule_old_ages_and_a_failed_threshold(tmp_path, monkeypatch):
    pages = []

    def twice(plan, outcome, notices):
        failed = [Threshold("k on the join", "at least 5", "2", is_met=False)]
        pages.append(reporting.reports(plan, replace(outcome, thresholds=failed), notices))
        return reporting.reports(plan, outcome, notices)

    monkeypatch.setattr(release, "reports", twice)
    edits = ("k = 5", 'k = 5\nblanks = "any"'), ("bands of 20, bottom 18, top 90", "bands of 10")
    page = released(tmp_path, *edits)
    assert text(page, "verdict").startswith(
        "Every row matches at least 4 others on 3 attributes, if a blank matches any value. This "
        "is weaker than k-anonymity"
    )
    old = (pd.read_csv(tmp_path / "out.csv").age == "[90..99]").sum()
    assert f"An age over 89 shows in {old} rows" in text(page, "identifiers")
    failed = pages[0][tmp_path / "owner.html"]
    assert text(failed, "verdict").startswith("Do not publish: a threshold is not met.")
    assert "k on the join at least 5 2 Fail" in text(failed, "record")


def test_analyses_follow_a_surveys_weight(tmp_path):
    frame = RAW.assign(fax=np.where(RAW.cost > 600, 90, 10)).rename(columns={"fax": "w"})
    edits = ('fax = "drop"', 'w = "weight"'), (ANALYSIS, 'mean = "cost"')
    said = text(released(tmp_path, *edits, frame=frame), "analyses")
    shown = re.search(r"All rows (?:moved )?(\S+) \(.*?\) (\S+)", said).groups()
    tables = frame, pd.read_csv(tmp_path / "out.csv")
    expected = [np.average(one.cost, weights=one.w) for one in tables]
    assert list(map(float, shown)) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ('count = "sex"', "no key 'count'. Did you mean 'counts'"),
        ('counts = "sxe"', "'sxe' is not released"),
        ('counts = "mrn"', "'mrn' is not released"),
        ("counts = 3", "name in quotes"),
        ("counts = []", "needs 1 to 3"),
        ('counts = "sex"\nmean = "cost"', "just one of"),
        ('mean = "cost"\non = "sex"', "Name its attributes in by"),
        ('mean = ["cost", "age"]', "names one attribute"),
        ('regression = "cost"', "needs 1 to 20"),
        ('regression = "cost"\non = ["cost"]', "stands twice"),
        ('mean = "admitted"', "'admitted' has a date"),
        ('regression = "zip"\non = "age"', "'zip' has labels, and not just two"),
    ],
)
def test_a_mistaken_analysis_is_named_and_nothing_is_written(tmp_path, given, words):
    with pytest.raises(UsageError, match=rf"plan.toml: \[\[analyses]].*{words}"):
        release.release(planned(tmp_path, (ANALYSIS, given)), force=False)
    assert {path.name for path in tmp_path.iterdir()} == {"plan.toml", "raw-stays.csv"}


def test_households_are_not_called_people(tmp_path):
    frame = RAW.assign(fax=np.arange(len(RAW)) // 3).rename(columns={"fax": "home"})
    page = released(tmp_path, ('fax = "drop"', 'home = "household"'), frame=frame)
    assert "leaves at least 5 households to choose from" in text(page, "verdict")
    assert re.search(r"Households in the smallest group \(k\) ?1 ?5 ", text(page, "risk"))
