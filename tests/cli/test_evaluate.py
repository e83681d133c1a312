import json
import sys
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.cli.files import create
from tests.support import IRIS, assert_refused, run_cli

EVALUATE = ("evaluate", "train.arff", "release.csv", "--clusters", 3)


@pytest.fixture
def release():
    iris, held = ppdm.read(IRIS), np.arange(150) % 5 == 0
    made = ppdm.Mondrian(k=5).protect(iris.take(~held))
    ppdm.write(iris.take(~held), "train.arff")
    ppdm.write(iris.take(held), "test.csv")
    ppdm.write(made, "release.csv")


@pytest.mark.slow
def test_a_shuffled_file_of_ranges_is_judged_on_test_rows_and_reported(release):
    result = run_cli(*EVALUATE, "--test", "test.csv", "--json", "--html", "report.html")
    assert result.returncode == 0, result.stderr
    stored = json.loads(result.stdout)
    assert stored["not_measured"] == {} and "scatter" not in stored
    assert stored["classification"]["test_rows"] == 30
    assert stored["classification"]["accuracies"]["J48"]["release"] > 0.8
    assert stored["centre_agreement"] > 0.8
    assert stored["reidentification"]["k"] == 5
    assert "J48" in Path("report.html").read_text()
    assert sys.platform == "win32" or Path("report.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("flags", "words", "code"),
    [
        (["--html", "old.html"], "--force", 1),
        (["--html", "no/report.html"], "does not exist", 1),
        (["--html", "train.arff", "--force"], "already used", 2),
        (["--html", "release.csv.guarantee.json", "--force"], "already used", 2),
        (["--html", "test.csv", "--test", "test.csv", "--force"], "already used", 2),
        (["--test", "train.arff"], "not made from", 2),
        (["--test", "other.csv"], "test rows lack 'sepal_width'", 1),
    ],
)
def test_bad_outputs_and_test_rows_are_refused(release, flags, words, code):
    create({"old.html": "kept", "other.csv": "sepal_length\n1\n2\n"})
    assert_refused(run_cli(*EVALUATE, *flags), words, code=code)
    assert Path("old.html").read_text() == "kept"


@pytest.mark.slow
@pytest.mark.parametrize("method", [["mondrian"], ["dp-synthetic", "--bounds", "0:8"]])
def test_protect_tests_classifiers_on_ranges_and_on_new_rows(method):
    result = run_cli("protect", *method, IRIS, "-o", "out.arff", "--evaluate")
    assert "when trained on the original" in result.stdout, result.stderr
