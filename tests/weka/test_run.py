"""Filters on WEKA's own command line."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table, run_cli
from tests.weka.filters import SEED, every_filter, in_python, numbers, row_for_row, sample
from tests.weka.plain_weka import weka_run
from weka_ppdm.bridge.java_names import java_class_name
from weka_ppdm.bridge.schemes import weka_options

# WEKA rounds to 6 decimals unless it is told otherwise.
EXACTLY = ("-decimal", 20)


def written(table, path):
    ppdm.write(table, path)
    return path


def assert_close(path, expected):
    actual = ppdm.read(path)
    assert actual.header.attributes == expected.header.attributes
    assert actual.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-14, nan_ok=True)


@every_filter
def test_weka_run_gives_pythons_numbers_and_logs_the_guarantee(method, installed, tmp_path):
    source, output = written(numbers(), tmp_path / "in.arff"), tmp_path / "out.arff"
    words = [f".{method.__name__}", *weka_options(sample(method)), "-c", "last", *EXACTLY]
    result = weka_run(installed, *words, "-i", source, "-o", output)
    release = in_python(sample(method), numbers())
    guarantee = str(release.guarantees[-1])
    assert guarantee in result.stderr
    assert guarantee in Path(installed["WEKA_HOME"], "weka.log").read_text()
    assert_close(output, release.table)
    assert ppdm.read(output).header.relation == f"people-{method.name}"
    assert str(SEED) not in output.read_text() + result.stderr


@row_for_row
def test_batch_mode_the_command_line_and_python_agree(method, installed, tmp_path):
    train = written(numbers(), tmp_path / "train.arff")
    test = written(numbers(20, seed=1), tmp_path / "test.arff")
    first = in_python(sample(method), numbers())
    second = in_python(sample(method), numbers(20, seed=1), first.state)
    words = weka_options(sample(method))

    outputs = tmp_path / "first.arff", tmp_path / "second.arff"
    files = ["-b", "-i", train, "-o", outputs[0], "-r", test, "-s", outputs[1]]
    weka_run(installed, java_class_name(method), *words, *files, "-c", "last", *EXACTLY)
    assert_close(outputs[0], first.table)
    assert_close(outputs[1], second.table)

    flags = [f"-{word}" if word.startswith("-") else word for word in words]
    for source, state, release in [(train, "--save-state", first), (test, "--state", second)]:
        output = source.with_suffix(".out.arff")
        files = [source, "-o", output, state, tmp_path / "state"]
        result = run_cli("protect", method.name, *files, *flags, "--keep-order")
        assert result.returncode == 0, result.stderr
        assert_same_table(ppdm.read(output), release.table)


def refusal(variables, *options):
    """The one line of a run that fails. WEKA goes on to list the options."""
    result = weka_run(variables, ".AdditiveNoise", "-i", IRIS, *options)
    assert "5.1" not in result.stdout and "Iris-setosa\n" not in result.stdout
    (line,) = result.stderr.strip().splitlines()
    return line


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


def test_a_python_of_another_protocol_is_one_line(installed, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "print('a greeting from the site', flush=True)\n"
        "import weka_ppdm.bridge.worker as worker\n"
        "worker.PROTOCOL = 99\n"
    )
    line = refusal(installed | {"PYTHONPATH": str(tmp_path)})
    assert "protocol 99" in line and "weka-ppdm weka install" in line
