import csv
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.cli.files import files_in
from tests.support import IRIS, assert_refused, run_cli
from weka_ppdm.cli import console
from weka_ppdm.workflows.compare import compare, contenders


def table_lines(result):
    return result.stdout.split("\n\n")[0].splitlines()[1:]


@pytest.mark.slow
def test_each_setting_has_its_mean_and_spread(tmp_path):
    shutil.copy(IRIS, tmp_path / "=iris.arff")
    result = run_cli(
        *("compare", "=iris.arff", IRIS.with_name("wine.arff"), "--clusters", "2,3"),
        *("--method", "rd --variance=0.5 --scale", "--method", "noise --variance 1"),
        *("--repeats", 3, "--seed", 7, "--csv", "out.csv"),
        cwd=tmp_path,
    )
    with (tmp_path / "out.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == len(table_lines(result)) == 8

    iris = ppdm.read(IRIS)
    methods = [ppdm.RDPerturbation(clusters=3, variance=0.5, scale=True, seed=s) for s in (7, 8, 9)]
    agreements = [ppdm.evaluate(iris, method.protect(iris), 3).agreement for method in methods]
    mean, deviation = np.mean(agreements), np.std(agreements, ddof=1)
    assert (rows[2]["file"], rows[2]["k"]) == ("'=iris.arff", "3")
    assert float(rows[2]["agreement"]) == pytest.approx(mean)
    assert float(rows[2]["agreement_sd"]) == pytest.approx(deviation)
    assert f"{mean:.3f} +- {deviation:.3f}" in result.stdout.splitlines()[3]


@pytest.mark.parametrize(
    ("method", "clusters", "message"),
    [
        ("gaurded-rd", "2", "Did you mean 'guarded-rd'"),
        ("rd --varaince 1", "2", "Did you mean 'variance'"),
        ("rd --variance", "2", "needs a value"),
        ("rd 0.2", "2", "Expected an option"),
        ("", "2", "is not a method"),
        ("noise --variance 1, 2", "2", "without spaces"),
        ("noise --variance 1,lots", "2", "'lots'"),
        ("noise --variance 1 --variance 2", "2", "given twice"),
        ("rd", "2;3", "such as 2,3"),
    ],
)
def test_bad_settings_are_refused(method, clusters, message):
    result = run_cli("compare", IRIS, "--method", method, "--clusters", clusters)
    assert_refused(result, message, code=2)


@pytest.mark.slow
def test_a_sweep_marks_its_frontier_in_the_table_the_csv_and_the_report():
    result = run_cli(
        *("compare", IRIS, "--clusters", 3, "--repeats", 2, "--seed", 0),
        *("--method", "noise --variance 0.001,0.1,50", "--method", "mondrian --k 3,20"),
        *("--method", "guarded-rd"),
        *("--utility", "agreement", "--risk", "linkage", "--csv", "out.csv", "--html", "out.html"),
    )
    assert result.returncode == 0, result.stderr
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    swept = [row["option_variance"] or row["option_k"] for row in rows]
    assert swept == ["0.001", "0.1", "50", "3", "20", ""]
    points = [(float(row["agreement"]), float(row["linkage"])) for row in rows]
    for row, own, line in zip(rows, points, table_lines(result), strict=True):
        beaten = any(x != own and x[0] >= own[0] and x[1] <= own[1] for x in points)
        assert row["frontier"] == ("no" if beaten else "yes")
        assert line.split(row["method"])[1].split()[0] == row["frontier"]
        assert row["j48"] and row["membership"]
    assert {row["frontier"] for row in rows} == {"yes", "no"}
    assert "mondrian --k 20" in Path("out.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--risk", "linkgae"], "Did you mean 'linkage'"),
        (["--utility", "linkage"], "no measure of utility"),
        (["--html", IRIS, "--force"], "already used"),
        (["--html", "out.csv", "--csv", "out.csv"], "already used"),
    ],
)
def test_bad_axes_and_outputs_are_refused_before_the_work(flags, message):
    result = run_cli("compare", IRIS, "--method", "rd", "--clusters", 2, "--repeats", 10**6, *flags)
    assert_refused(result, message, code=2)
    assert not files_in()


@pytest.mark.parametrize("folds", [None, 4])
def test_a_learner_is_tested_on_the_rows_that_test_releases(folds):
    iris = ppdm.read(IRIS)
    settings = contenders("dp-bayes --epsilon 2 --bounds 0:8", "noise --variance 0.01")
    learner, noise = compare({IRIS: iris}, settings, [3], repeats=1, seed=5, folds=folds)
    ours, theirs = (one.evaluations[0].classification for one in (learner, noise))
    assert (ours.test_rows, ours.majority) == (theirs.test_rows, theirs.majority)
    assert ours.accuracies["model"].original == theirs.accuracies["J48"].original

    order = np.lexsort([np.random.default_rng(0).random(150), iris.columns[4]])
    right = []
    for rows in [order[fold::folds] for fold in range(folds)] if folds else [order[2::3]]:
        held = np.isin(np.arange(150), rows)
        model = ppdm.DPNaiveBayes(epsilon=2, bounds="0:8", seed=5).fit(iris.take(~held))
        right += list(model.likeliest(iris.take(held)) == iris.columns[4][held])
    assert learner.spread("model").mean == pytest.approx(np.mean(right))


@pytest.mark.slow
def test_one_chart_has_a_model_beside_private_rows():
    methods = [f"{name} --bounds 0:8 --epsilon 20,1" for name in ("dp-tree", "dp-synthetic")]
    words = "--repeats", 1, "--seed", 1, "--html", "out.html", "--csv", "out.csv"
    result = run_cli("compare", IRIS, "--method", methods[0], "--method", methods[1], *words)
    assert "J48 scores 0.960 when it is trained on raw rows" in result.stdout
    assert "cannot be placed" not in result.stderr
    with Path("out.csv").open(newline="") as stream:
        figures = [float(row["model"] or row["j48"]) for row in csv.DictReader(stream)]
    assert {Path(name).stat().st_mode & 0o777 for name in ("out.csv", "out.html")} == {0o600}
    models, frontier = Path("out.html").read_text(encoding="utf-8").split('id="frontier-1"')
    assert "A: dp-tree" in models and "B: J48 on dp-synthetic's rows" in models
    shown = re.findall(r'<td class="figure">\s*([\d.]+)', models)
    assert shown == [f"{figures[at]:.3f}" for at in (1, 0, 3, 2)]
    assert "of 2 settings" in frontier and "dp-tree" not in frontier


@pytest.mark.slow
def test_learners_alone_have_no_frontier_and_one_that_fails_says_why():
    methods = "--method", "dp-bayes --bounds 0:8", "--method", "dp-tree --epsilon 0.01"
    words = "--repeats", 1, "--seed", 1, "--classifier", "ZeroR", "--html", "out.html"
    result = run_cli("compare", IRIS, *methods, *words)
    assert result.stdout.split()[:6] == ["file", "k", "method", "frontier", "model", str(IRIS)]
    assert "The chosen classifier scores 0.320" in result.stdout
    page = Path("out.html").read_text(encoding="utf-8")
    assert "on the frontier" not in page
    assert "Not measured for dp-tree --epsilon 0.01: no model can be learned" in page


def test_a_failed_setting_is_named_and_the_others_are_judged_against_raw_rows():
    methods = "microaggregate --k 999", "noise --attributes 1,2", "dp-bayes --bounds data"
    words = "--clusters", 3, "--repeats", 1, "--seed", 1, "--html", "out.html", "--csv", "out.csv"
    result = run_cli("compare", IRIS, *(f"--method={one}" for one in methods), *words)
    assert result.returncode == 1 and f"Error: {IRIS}, {methods[0]}: " in result.stderr
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [(x["method"], x["j48_raw"], x["majority"]) for x in rows] == [
        (method, "0.96", "0.32") for method in methods[1:]
    ]
    page = Path("out.html").read_text(encoding="utf-8")
    assert methods[0] in page and "Trained on raw rows" in page
    third = ppdm.read(IRIS).header.names[2]
    for text in page, result.stderr:
        assert "dp-bayes --bounds data reads its bounds from the rows" in text
        assert re.search(f"of noise do not count .{{1,5}}{third}", text)


def test_a_terminal_gets_a_wide_table_in_blocks(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "12")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    console.print_wide_table([["key", "a", "b", "c"], ["x", "1.0", "2", "3.00"]], keys=1)
    assert capsys.readouterr().out == "key  a    b\nx    1.0  2\n\nkey  c\nx    3.00\n"
