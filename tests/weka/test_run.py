"""Filters on WEKA's own command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table, run_cli
from tests.weka.filters import FILTERS, SEED, every_filter, flags, in_python, numbers_for, sample
from tests.weka.plain_weka import weka_run, weka_runs
from weka_ppdm.jvm.schemes import weka_options

# WEKA rounds to 6 decimals unless it is told otherwise.
EXACTLY = ("-decimal", 20)


def written(table, path):
    ppdm.write(table, path)
    return path


def assert_close(path, expected):
    actual = ppdm.read(path)
    assert actual.header.attributes == expected.header.attributes
    assert actual.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-14, nan_ok=True)


@pytest.fixture(scope="module")
def runs(installed, tmp_path_factory):
    """Every filter, on one file and in batch mode: the folder, what was printed, and weka.log."""
    folder, commands = tmp_path_factory.mktemp("runs"), {}
    for method in FILTERS:
        train = written(numbers_for(method), folder / f"{method.name}-train.arff")
        test = written(numbers_for(method, 20, seed=1), folder / f"{method.name}-test.arff")
        words = [*weka_options(sample(method)), "-c", "last", *EXACTLY, "-i", train]
        alone, first, second = (folder / f"{method.name}-{part}.arff" for part in range(3))
        commands[method] = [f".{method.__name__}", *words, "-o", alone]
        batches = ["-b", "-o", first, "-r", test, "-s", second]
        commands[method, "-b"] = [method.java_name(), *words, *batches]
    printed = weka_runs(installed, commands)
    return folder, printed, Path(installed["WEKA_HOME"], "weka.log").read_text()


@every_filter
def test_weka_run_gives_pythons_numbers_and_logs_the_guarantee(method, runs):
    folder, printed, log = runs
    output, (_, messages) = folder / f"{method.name}-0.arff", printed[method]
    release = in_python(sample(method), numbers_for(method))
    guarantee = str(release.guarantees[-1])
    assert guarantee in messages and guarantee in log
    assert_close(output, release.table)
    assert ppdm.read(output).header.relation == f"people-{method.name}"
    assert str(SEED) not in output.read_text() + messages


@pytest.mark.slow
@every_filter
def test_batch_mode_the_command_line_and_python_agree(method, runs, tmp_path):
    folder = runs[0]
    first = in_python(sample(method), numbers_for(method))
    second = in_python(sample(method), numbers_for(method, 20, seed=1), first.state)
    assert_close(folder / f"{method.name}-1.arff", first.table)
    assert_close(folder / f"{method.name}-2.arff", second.table)

    for source, state, release in [("train", "--save-state", first), ("test", "--state", second)]:
        output = tmp_path / f"{source}.arff"
        files = [folder / f"{method.name}-{source}.arff", "-o", output, state, tmp_path / "state"]
        order = ["--keep-order"] if method.pairs_rows and source == "test" else []
        result = run_cli("protect", method.name, *files, *flags(sample(method)), *order)
        assert result.returncode == 0, result.stderr
        assert_same_table(ppdm.read(output), release.table)


def refusal(variables, *options):
    """The one line of a run that fails. WEKA goes on to list the options."""
    result = weka_run(variables, ".AdditiveNoise", "-i", IRIS, *options)
    assert "5.1" not in result.stdout and "Iris-setosa\n" not in result.stdout
    (line,) = result.stderr.strip().splitlines()
    return line


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [(["-variance", "-1"], "variance must be"), (["-attributes", "petal"], "'petal'")],
)
def test_a_python_error_is_one_line(installed, options, words):
    assert words in refusal(installed, *options)


def test_a_missing_python_is_one_line(installed, tmp_path):
    line = refusal(installed | {"WEKA_PPDM_PYTHON": str(tmp_path / "gone")})
    assert "no Python at" in line and "weka-ppdm weka install" in line


def test_a_python_without_weka_ppdm_is_one_line(installed, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    python = tmp_path / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    line = refusal(installed | {"WEKA_PPDM_PYTHON": str(python), "PYTHONPATH": ""})
    assert "No module named 'weka_ppdm'" in line and "weka-ppdm weka install" in line


@pytest.mark.slow
def test_a_python_of_another_protocol_is_one_line(installed, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "print('a greeting from the site', flush=True)\n"
        "import weka_ppdm.worker.server as worker\n"
        "worker.PROTOCOL = 99\n"
    )
    line = refusal(installed | {"PYTHONPATH": str(tmp_path)})
    assert "protocol 99" in line and "weka-ppdm weka install" in line
