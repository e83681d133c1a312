import json
import os
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.cli.files import create, files_in
from tests.support import IRIS, assert_refused, run_cli

LEDGER = ["--ledger", "ledger"]


def protect(method, *arguments):
    return run_cli("protect", method, *arguments, "--bounds", "0:8", *LEDGER)


def left():
    return float(ppdm.Ledger("ledger").statement().left)


@pytest.mark.slow
def test_from_a_new_ledger_to_an_overdraft():
    counting = ["query", IRIS, "count", "--epsilon", 0.5, *LEDGER]
    assert_refused(run_cli(*counting), "no ledger", "--budget")
    assert_refused(run_cli(*counting, "--budget", 1), "on its own", code=2)
    assert files_in() == []
    assert run_cli("query", *LEDGER, "--budget", 100.9).returncode == 0
    assert_refused(run_cli("query", *LEDGER, "--budget", 200), "cannot be set again")

    printed = run_cli(*counting, "--by", "class").stdout
    assert printed.split()[:5] == ["class", "noisy", "count", "95%", "error"]
    assert "0.5-differential privacy" in printed and "has 100.4 left" in printed
    options = ["--where", "class = setosa", "--bounds", "0:8", "--epsilon", 100, "--json"]
    answer = json.loads(run_cli("query", IRIS, "mean", "sepal_length", *options, *LEDGER).stdout)
    assert answer["results"][0]["value"] == pytest.approx(5.006, abs=0.05)
    assert (answer["cost"], answer["left"]) == (100, 0.4)

    overdraft = run_cli(*counting)
    assert_refused(overdraft, "asks for 0.5", "0.4 left")
    assert overdraft.stdout == ""
    shown = run_cli("query", *LEDGER).stdout
    assert "0.4" in shown and "by = class" in shown and "where = class = setosa" in shown
    assert len(json.loads(run_cli("query", *LEDGER, "--json").stdout)["history"]) == 2


@pytest.mark.slow
def test_quantiles_of_dates_by_labels_from_the_rows():
    rows = "cook,2020-03-01\n" * 40 + "clerk,2021-07-09\n" * 40 + "king,2020-01-01\n"
    create({"a.csv": f"job,hired\n{rows}"})
    options = ["--by", "job", "--bounds", "2000-01-01:2030-01-01", "--epsilon", 40, *LEDGER]
    run_cli("query", *LEDGER, "--budget", 100, "--delta", 1e-6)
    printed = run_cli("query", "a.csv", "median", "hired", *options).stdout
    assert printed.splitlines()[1].split()[:3] == ["clerk", "hired", "2021-07-09"]
    assert "error in ranks" in printed and "delta = 1e-08" in printed and "king" not in printed
    assert "Charged 40 and a delta of 0.00000001 to" in printed
    asking = ["query", "a.csv", "quantile", "hired", "--q", "0.6,0.4", *options, "--json"]
    assert_refused(run_cli(*asking, "--delta", 1e-6), "Nothing was", "--labels", "--delta")
    answer = json.loads(run_cli(*asking, "--delta", 1e-7).stdout)
    assert [(one["q"], one["value"]) for one in answer["results"][2:4]] == [
        (0.4, "2020-03-01"),
        (0.6, "2020-03-01"),
    ]
    assert (answer["delta"], answer["delta_left"], answer["left"]) == (1e-7, 8.9e-7, 20)


@pytest.mark.slow
def test_no_notice_tells_of_the_rows():
    ppdm.Ledger.create("ledger", 1)
    create({"a.csv": "Wages of Ann\n\nname,pay\nAnn,77\nBo,3\n"})
    result = run_cli("query", "a.csv", "sum", "pay", "--bounds", "0:5", "--epsilon", 1, *LEDGER)
    assert [line for line in result.stderr.splitlines() if "Progress" not in line] == [
        "Notice: Reading a.csv gave notices, which are not private. weka-ppdm info shows them."
    ]
    assert "Ann" in run_cli("info", "a.csv").stderr


def test_a_damaged_ledger_is_one_line():
    create({"ledger": "budget = 1"})
    assert_refused(run_cli("query", *LEDGER), "not a weka-ppdm ledger")


@pytest.mark.slow
def test_protect_charges_and_its_state_is_no_secret():
    ppdm.Ledger.create("ledger", 2.5)
    result = protect("dp-kmeans", IRIS, "-o", "out.arff", "--save-state", "state")
    assert "noisy size" in result.stdout and "has 1.5 left" in result.stdout
    assert "secret" not in result.stderr + run_cli("protect", "dp-kmeans", "--help").stdout
    assert_refused(protect("dp-kmeans", IRIS, "-o", "b.arff", "--state", "state"), "Later", code=2)
    assert left() == 1.5


@pytest.mark.slow
def test_a_mistake_in_protect_is_free():
    ppdm.Ledger.create("ledger", 1)
    out = [IRIS, "-o", "out.arff"]
    assert_refused(run_cli("protect", "rd", *out, *LEDGER), "not differentially", code=2)
    assert_refused(protect("dp-kmeans", *out, "--evaluate"), "exact statistics", code=2)
    assert_refused(protect("dp-kmeans", *out, "--save-state", "ledger", "--force"), "used", code=2)
    assert_refused(protect("dp-kmeans", IRIS, "-o", "absent/out.arff"), "does not exist")
    assert left() == 1 and files_in() == ["ledger"]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs file permissions")
def test_permissions_are_found_before_the_charge():
    ppdm.Ledger.create("ledger", 1)
    Path("closed").mkdir(0o500)
    assert_refused(protect("dp-kmeans", IRIS, "-o", "closed/out.arff"), "Cannot write")
    Path("ledger").chmod(0o400)
    assert_refused(protect("dp-kmeans", IRIS, "-o", "out.arff"), "read-only")
    assert left() == 1


@pytest.mark.slow
def test_a_batch_charges_each_file_until_the_budget_ends():
    ppdm.Ledger.create("ledger", 2.5, neighbours="replace-one")
    create({f"in/{name}.arff": IRIS.read_bytes() for name in "abc"})
    result = protect("local-dp", "in", "--out-dir", "out", "--jobs", 2)
    assert result.returncode == 1 and "has 0.5 left" in result.stderr
    assert len(files_in("out")) == 2 and left() == 0.5


@pytest.mark.slow
def test_later_rows_of_local_dp_cost_again_whatever_their_labels():
    ppdm.Ledger.create("ledger", 2, neighbours="replace-one")
    create({"a.csv": "pay,job\n1,x\n2,y\n3,x\n", "b.csv": "pay,job\n4,unlisted\n5,x\n"})
    protect("local-dp", "a.csv", "-o", "a.arff", "--labels", "job=x|y", "--save-state", "state")
    result = protect("local-dp", "b.csv", "-o", "b.arff", "--state", "state")
    assert result.returncode == 0, result.stderr
    assert ppdm.read("b.arff").header.attributes[1].labels == ("x", "y")
    assert left() == 0
