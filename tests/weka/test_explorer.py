"""The real Explorer and Experimenter, on a display of the test's own."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_refused, require, run_cli
from tests.weka.filters import FILTERS
from weka_ppdm.jvm import launch
from weka_ppdm.jvm.launch import weka_jar
from weka_ppdm.methods.registry import SCHEMES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="these tests use X11"),
]


@pytest.fixture
def display():
    require(shutil.which("Xvfb"), "there is no Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    require(shutil.which("javac"), "there is no javac")
    folder, sources = tmp_path_factory.mktemp("driver"), Path(__file__).parent.glob("*Driver.java")
    options = ["--release", "11", "-proc:none", "-cp", weka_jar(), "-d", folder]
    subprocess.run(["javac", *options, *sources], check=True)
    with zipfile.ZipFile(folder / "driver.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: ExplorerDriver\n")
        for path in folder.glob("*.class"):
            jar.write(path, path.name)
    return folder / "driver.jar"


@pytest.mark.parametrize("installed", [False, True], ids=["fresh", "installed"])
def test_a_filter_two_clusterers_and_the_classifier(display, driver, tmp_path, installed):
    home = tmp_path / "wekafiles"
    environment = os.environ | {"DISPLAY": display, "WEKA_HOME": str(home)}
    environment.pop("JAVA_HOME", None)
    if installed:
        assert run_cli("weka", "install", env=environment).returncode == 0
    environment["JAVA_TOOL_OPTIONS"] = f'"-javaagent:{driver}={tmp_path}"'
    result = run_cli("weka", "explorer", IRIS, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr

    kinds = ("filters", "clusterers", "classifiers")
    trees = [(tmp_path / f"{kind}.txt").read_text() for kind in kinds]
    leaves = "\n".join(trees).split()
    assert [leaves.count(method.java_name()) for method in SCHEMES] == [1] * len(SCHEMES)

    expected = ppdm.GuardedRD(clusters=3, seed=7).protect(ppdm.read(IRIS)).table
    released = ppdm.read(tmp_path / "released.arff")
    numbers = list(expected.columns)[:4]
    np.testing.assert_allclose(list(released.columns)[:4], numbers, atol=1e-6)

    report = (tmp_path / "clusters.txt").read_text()
    assert "SimpleKMeans" in report
    assert re.search(r"Relation: +iris-guarded-rd\n", report)
    sizes = re.findall(r"^\d +(\d+) \( *\d+%\)", report, re.MULTILINE)
    assert len(sizes) == 3
    assert sum(map(int, sizes)) == 150
    centroids = report.partition("centroids")[2]
    means = list(map(float, re.findall(r"^(?:sepal|petal)\S+ +(\S+)", centroids, re.MULTILINE)))
    np.testing.assert_allclose(means, np.mean(numbers, axis=1), atol=1e-4)

    report = (tmp_path / "private.txt").read_text()
    centres = ppdm.DPKMeans(clusters=3, bounds="0:8", seed=7).protect(expected)
    assert str(centres.guarantees[-1]) in report and "NOT PRIVATE" in report
    shown = re.findall(r"^(?:sepal|petal)\S+ +(.+)", report, re.MULTILINE)
    np.testing.assert_allclose(np.loadtxt(shown).T, centres.table.to_numpy(), rtol=1e-5)

    report = (tmp_path / "tree.txt").read_text()
    assert str(ppdm.CooperativeID3(bins=8, bounds="0:8").fit(expected)) in report
    assert "Stratified cross-validation" in report

    assert "heuristic" in result.stderr and "heuristic" in (tmp_path / "status.txt").read_text()
    assert "heuristic" in (home / "weka.log").read_text()
    assert "Undo" in result.stderr
    undo_folder, mode = (tmp_path / "undo.txt").read_text().splitlines()
    assert mode == "rwx------"
    assert not Path(undo_folder).exists()


def test_the_privacy_tab(display, driver, tmp_path, public_data):
    (tmp_path / "privacy-tab").touch()
    agent = {"DISPLAY": display, "JAVA_TOOL_OPTIONS": f'"-javaagent:{driver}={tmp_path}"'}
    credit = public_data / "arff-corpus" / "weka-data" / "credit-g.arff"
    result = run_cli("weka", "explorer", credit, env=os.environ | agent)
    assert result.returncode == 0, result.stdout + result.stderr
    seen = {path.stem: path.read_text() for path in tmp_path.glob("*.txt")}

    assert seen["methods"].count("\n") + 1 == len(FILTERS)
    saved = ppdm.read(tmp_path / "saved.csv")
    [guarantee] = saved.guarantees
    assert "duration" in guarantee.protected and "duration\tother" in seen["roles"]
    raw = ppdm.audit(ppdm.read(credit), guarantee.protected)
    assert f"k = {raw.k}, with {raw.unique_rows} unique rows" in seen["risk"]
    assert ppdm.audit(saved, guarantee.protected).k >= 5
    assert guarantee.model.startswith("5-anonymous") and guarantee.model in seen["guarantee"]
    assert re.search(r"J48's accuracy on real rows\t\d\d\.\d%\t\d\d\.\d%", seen["figures"])
    assert (
        "german_credit-mondrian" in seen["j48"] and "Number of Leaves  : \t1\n" not in seen["j48"]
    )
    assert seen["undone"] == "german_credit" and "<html" in seen["report"]
    assert "Stopped" in seen["stopped"] and "worker stopped" in seen["killed"]
    assert "heuristic" in seen["recovered"]


def test_the_knowledgeflow_opens_and_its_sample_runs(display, driver, tmp_path):
    agent = {"DISPLAY": display, "JAVA_TOOL_OPTIONS": f'"-javaagent:{driver}={tmp_path}"'}
    result = run_cli("weka", "knowledgeflow", env=os.environ | agent)
    assert result.returncode == 0 and (tmp_path / "flow.png").exists(), result.stdout
    with launch.with_our_methods(
        ["weka.knowledgeflow.FlowRunner", str(launch.SAMPLE_FLOW)]
    ) as weka:
        messages = weka.stderr.read()
    assert "Guarantee of guarded-rd" in messages and "ERROR" not in messages


def test_the_experimenter(display, driver, tmp_path):
    shutil.copy(IRIS, tmp_path)
    agent = {"DISPLAY": display, "JAVA_TOOL_OPTIONS": f'"-javaagent:{driver}={tmp_path}"'}
    result = run_cli("weka", "experimenter", env=os.environ | agent)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "There were 0 errors" in (tmp_path / "log.txt").read_text()
    # A star marks the scheme with noise as significantly worse.
    assert re.search(
        r"iris +\(6\) +9\d\.\d+ \| +[2-6]\d\.\d+ \*", (tmp_path / "test.txt").read_text()
    )


@pytest.mark.parametrize("window", ["explorer", "experimenter"])
def test_without_a_display(window):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    assert_refused(run_cli("weka", window, env=environment), "needs a display", "weka run")


def test_a_java_that_cannot_open_windows(display):
    environment = os.environ | {"DISPLAY": display, "JDK_JAVA_OPTIONS": "-Djava.awt.headless=true"}
    result = run_cli("weka", "explorer", env=environment)
    assert result.returncode == 1
    assert "could not open" in result.stderr.splitlines()[-1]
    assert ".java:" not in result.stderr


def test_a_file_that_cannot_be_opened(tmp_path):
    assert_refused(run_cli("weka", "explorer", tmp_path / "absent.arff"), "absent.arff")
    unknown = shutil.copy(IRIS, tmp_path / "iris.table")
    assert_refused(run_cli("weka", "explorer", unknown), "iris.table", ".arff", code=2)
