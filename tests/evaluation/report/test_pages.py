"""Reports in a real browser. The fixture `opened` checks what must hold for all of them."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.reports import arguments, report
from tests.support import IRIS, run_cli
from tests.tables import blobs
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.evaluation.frontier import Axes, Trial, frontiers
from weka_ppdm.evaluation.report import comparison_report, release_report
from weka_ppdm.evaluation.risk.audit import audit

SCRIPT = "<script>alert(1)</script>"
AWKWARD = (SCRIPT, "$x$ and $\\bad{$", "\"'><img src=x onerror=1>", "{{ 7 * 7 }} {0}", "年齢 عمر")
LONG, CONTROL = "W" * 5000 + "end", "bell\x07\x00\u202e"


@pytest.fixture(scope="module")
def outcomes(iris):
    evaluator = Evaluator(iris, 3, restarts=1)

    def outcome(label, method):
        runs = [evaluator.evaluate(replace(method, seed=seed).protect(iris)) for seed in (1, 2)]
        return Trial(Path("iris.arff"), label, 3, runs)

    return [
        outcome("slight", ppdm.AdditiveNoise(variance=0.01)),
        outcome("heavy", ppdm.AdditiveNoise(variance=9)),
        outcome("synthetic", ppdm.DPSynthetic(epsilon=5, bounds=(0, 8))),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        ppdm.GuardedRD(clusters=3),
        ppdm.Mondrian(k=5, quasi="petal_length"),
        ppdm.DPSynthetic(epsilon=5, bounds=(0, 8)),
        ppdm.DPKMeans(clusters=3, epsilon=5, bounds=(0, 8)),
    ],
    ids=lambda method: method.name,
)
def test_a_release(opened, iris, method):
    release = method.protect(iris)
    page = opened(report(iris, release))
    assert page.locator("section").first.get_attribute("id") == "verdict"
    assert release.guarantees[0].model in page.inner_text("#guarantee")
    assert page.locator("#clusters svg").count() == 2
    assert page.locator("#clusters svg").last.locator("use").count() == len(release.table)
    assert not re.search(r"\b(None|nan)\b", page.inner_text("main"))


def test_bars_are_as_long_as_their_figures(opened, iris):
    given = arguments(iris, ppdm.AdditiveNoise(variance=4, seed=1).protect(iris))
    bars = opened(release_report(**given)).locator("#classifiers .bar svg").all()
    drawn = [
        bar.locator("rect").bounding_box()["width"] / bar.bounding_box()["width"] for bar in bars
    ]
    accuracies = given["evaluation"].classification.accuracies.values()
    figures = [share for one in accuracies for share in (one.original, one.release)]
    assert drawn == pytest.approx(figures, abs=0.015)


@pytest.mark.slow
def test_users_text_stays_text(opened):
    names = (*AWKWARD[1:], LONG, CONTROL)
    labels = (*AWKWARD, LONG, CONTROL)
    attributes = (*map(Attribute, names), Attribute(SCRIPT, Kind.NOMINAL, labels))
    codes = np.random.default_rng(0).integers(len(labels), size=150).astype(float)
    table = Table(Header(SCRIPT, attributes), Columns.of([*blobs(150, len(names)).T, codes]))
    release = ppdm.Microaggregation(k=5, quasi="first-last").protect(table)
    page = opened(
        report(
            table,
            release,
            original=LONG,
            release=f"</title>{SCRIPT}",
            audit=audit(release.table, "1-6", "7"),
            audit_before=audit(table, "1-6", "7"),
            notices=labels,
        )
    )
    assert page.title() == f"Release report: </title>{SCRIPT}"
    for section in ("verdict", "guarantee", "attributes", "distributions", "risk", "notices"):
        shown = page.inner_text(f"#{section}")
        assert all(name in shown for name in names[:4]), section
        assert r"bell\x07\x00\u202e" in shown
        assert "Wend" in shown
    assert SCRIPT in page.locator("#distributions figcaption bdi").all_inner_texts()
    assert SCRIPT in page.locator("#distributions th").all_inner_texts()


def test_dates_constants_and_missing_values(opened):
    days = 1.6e12 + 864e5 * np.arange(60)
    gaps = np.where(np.arange(60) % 4, np.arange(60.0), np.nan)
    attributes = (Attribute("born", Kind.DATE), *map(Attribute, ["gaps", "same", "empty"]))
    columns = Columns.of([days, gaps, np.ones(60), np.full(60, np.nan)])
    table = Table(Header("odd", attributes), columns)
    shown = opened(report(table, ppdm.Microaggregation(k=5).protect(table))).inner_text("main")
    assert "The mean was 2020-10-13" in shown
    assert "25.0% were missing" in shown
    assert not re.search(r"\b(None|nan)\b", shown)


@pytest.mark.slow
def test_a_wide_table_gives_a_small_report(opened):
    table = Table.from_numpy(blobs(30, 600))
    html = report(table, ppdm.AdditiveNoise().protect(table), notices=list(map(str, range(9999))))
    assert len(html) < 200_000
    page = opened(html)
    assert "200 of 600 attributes" in page.inner_text("#attributes")
    assert "24 of 600 attributes" in page.inner_text("#distributions")
    assert "9,949 more" in page.inner_text("#notices")


def test_the_policy_would_stop_a_script(browser, iris):
    page = browser.new_page()
    page.set_content(report(iris, iris).replace("<main>", "<script>ran = 1</script><main>"))
    assert page.evaluate("typeof ran") == "undefined"
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px"


@pytest.mark.slow
def test_printing_fits_a_few_pages(opened, iris):
    page = opened(report(iris, ppdm.GuardedRD(clusters=3).protect(iris)))
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 6


def test_a_frontier(opened, outcomes):
    page = opened(comparison_report(frontiers(outcomes, Axes("agreement", "linkage"))))
    assert page.inner_text(".headline h2") == "2 of 3 settings are on the frontier."
    assert "1 setting could not be placed" in page.inner_text(".headline")
    least_risk, most_useful = page.locator(".answer").all_inner_texts()[:2]
    assert "heavy" in least_risk
    assert "slight" in most_useful
    assert {"1", "2"} <= set(page.locator(".chart text").all_text_contents())
    first = page.locator(".settings tbody tr").first.inner_text()
    assert f"{outcomes[0].spread('linkage').mean:.3f}" in first
    assert "stand for no original row (setting 3)" in page.inner_text("main")


@pytest.mark.slow
def test_no_frontier(opened, outcomes):
    page = opened(comparison_report(frontiers(outcomes[2:], Axes("agreement", "linkage"))))
    assert "there is no frontier" in page.inner_text(".headline")


@pytest.mark.slow
def test_a_comparison_of_many_awkward_settings(opened, outcomes):
    labels = [*AWKWARD, LONG, CONTROL] * 20
    many = [replace(outcomes[0], file=Path("<script>"), method=label) for label in labels]
    shown = opened(comparison_report(frontiers(many))).inner_text("main")
    assert all(label in shown for label in AWKWARD)
    assert "For <script>, with" in shown
    assert "100 of 140 settings" in shown


@pytest.mark.slow
def test_the_command_line_writes_one(opened, iris, tmp_path):
    ppdm.write(ppdm.Mondrian(k=5).protect(iris), tmp_path / "k5.arff")
    done = run_cli("evaluate", IRIS, "k5.arff", "--clusters", 3, "--html", "k5.html", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    page = opened((tmp_path / "k5.html").read_text(encoding="utf-8"))
    assert page.inner_text(".headline h2").startswith("Every row looks like at least 4 others")


def test_importing_loads_nothing_heavy():
    check = (
        "import sys, weka_ppdm.evaluation.report; print({'jinja2', 'matplotlib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
