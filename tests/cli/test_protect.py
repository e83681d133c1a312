import json
import os
import signal
import subprocess
import sys
import time

import pytest

import weka_ppdm as ppdm
from tests.cli.files import files_in
from tests.support import COMMAND, IRIS, assert_refused, assert_same_table, run_cli
from tests.tables import blobs, people

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_the_main_job():
    result = run_cli("protect", "guarded-rd", IRIS, "-o", "out.arff", "--clusters", 3, "--evaluate")
    assert result.returncode == 0, result.stderr
    assert "Left as they were: class" in result.stdout
    assert "Agreement" in result.stdout and "Linkage" in result.stdout
    assert str(ppdm.read("out.arff").guarantees[0]) in result.stdout

    measures = json.loads(run_cli("evaluate", IRIS, "out.arff", "--clusters", 3, "--json").stdout)
    assert measures["agreement"] >= 0.99
    assert measures["linkage"] < 0.15


@pytest.mark.slow
def test_one_seed_gives_the_same_rows_here_and_in_python():
    run_cli("protect", "rd", IRIS, "-o", "out.arff", "--seed", 5, "--variance", 1, "--scale")
    expected = ppdm.RDPerturbation(seed=5, variance=1, scale=True).protect(ppdm.read(IRIS))
    assert_same_table(ppdm.read("out.arff"), expected.table)


@pytest.mark.slow
def test_a_saved_state_brings_its_options_to_a_test_file():
    ppdm.write(people(), "train.arff")
    ppdm.write(people(9, seed=1), "test.arff")
    options = ["--variance", 0, "--attributes", "2-3", "--drop", "name", "--save-state", "state"]
    first = run_cli("protect", "geometric", "train.arff", "-o", "a.arff", *options)
    assert "as secret as the raw data" in first.stderr
    run_cli("protect", "geometric", "train.arff", "-o", "b.arff", "--state", "state")
    assert_same_table(ppdm.read("b.arff"), ppdm.read("a.arff"))
    other = ["-o", "c.arff", "--state", "state", "--variance", 1]
    assert_refused(run_cli("protect", "geometric", "test.arff", *other), "variance = 0", code=2)


@pytest.mark.parametrize(
    ("arguments", "words", "code"),
    [
        (["rd", "absent.arff"], ["absent.arff", "No such file"], 1),
        (["rd", "broken.arff"], ["broken.arff", "line 6", "'x'", "'oops'"], 1),
        (["rd", "nominal.arff"], ["nominal.arff", "no numeric attribute"], 1),
        (["rd", IRIS, "--attributes", "petal_lenght"], ["Did you mean 'petal_length'"], 2),
        (["rd", IRIS, "--drop", "nope"], ["no attribute 'nope'"], 2),
        (["rd", IRIS, "--class", "nope"], ["no attribute 'nope'"], 2),
        (["guarded-rd", IRIS, "--clusters", 151], ["151 clusters", "150 rows"], 1),
        (["rd", IRIS, "--variance", "lots"], ["variance must be a number", "'lots'"], 2),
        (["rd", IRIS, "--varaince", 1], ["--variance"], 2),
        (["rd", IRIS, "--state", IRIS], ["not a saved weka-ppdm state"], 1),
        (["rd", IRIS, "--save-state", "out.arff"], ["already used"], 2),
        (["rd", IRIS, "--save-state", "no/state"], ["folder no does not exist"], 1),
        (["guarded", IRIS], ["guarded-rd"], 2),
    ],
)
def test_a_failure_gives_one_line_and_no_file(tmp_path, arguments, words, code):
    (tmp_path / "broken.arff").write_text("@relation r\n@attribute x real\n@data\n1\n2\noops\n")
    (tmp_path / "nominal.arff").write_text("@relation r\n@attribute x {a,b}\n@data\na\nb\n")
    assert_refused(run_cli("protect", *arguments, "-o", "out.arff"), *words, code=code)
    assert files_in() == ["broken.arff", "nominal.arff"]


@pytest.mark.slow
def test_a_file_is_replaced_only_by_force_and_never_by_its_own_release(tmp_path):
    ppdm.write(people(), "in.arff")
    (tmp_path / "out.arff").write_text("mine")
    assert_refused(run_cli("protect", "noise", "in.arff", "-o", "out.arff"), "--force")
    assert (tmp_path / "out.arff").read_text() == "mine"
    assert run_cli("protect", "noise", "in.arff", "-o", "out.arff", "--force").returncode == 0
    assert len(ppdm.read("out.arff")) == 90
    own = run_cli("protect", "noise", "in.arff", "-o", tmp_path / "in.arff", "--force")
    assert_refused(own, "already used", code=2)
    assert_same_table(ppdm.read("in.arff"), people())


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("rows", [150, 40_000])
def test_a_write_that_runs_out_of_room_leaves_nothing(rows):
    import resource

    ppdm.write(ppdm.Table.from_numpy(blobs(rows)), "in.arff")
    result = run_cli(
        *("protect", "noise", "in.arff", "-o", "out.arff", "--save-state", "state"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert_refused(result, "Cannot write out.arff")
    assert files_in() == ["in.arff"]


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_stopping_in_mid_write_leaves_nothing(tmp_path, stop):
    ppdm.write(ppdm.Table.from_numpy(blobs(300_000, 10).round(2)), "in.arff")
    process = subprocess.Popen(
        [*COMMAND, "protect", "noise", "in.arff", "-o", "out.arff"],
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits Ctrl-C as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(tmp_path.glob(".*.part")) and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(getattr(signal, stop))
    _, errors = process.communicate(timeout=60)
    assert_refused(
        subprocess.CompletedProcess([], process.returncode, "", errors), "Inter", code=130
    )
    assert files_in() == ["in.arff"]


@posix_only
def test_a_terminal_shows_progress():
    import pty

    ppdm.write(people(), "[bold]in.arff")
    screen, terminal = pty.openpty()
    command = [*COMMAND, "protect", "rd", "[bold]in.arff", "-o", "out.arff"]
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 65536).decode()
    assert "Finding clusters" in shown and "Wrote 90 rows" in shown


def test_the_list_of_commands_loads_none_of_them():
    result = run_cli("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert "protect" in result.stdout and "typer" in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.slow
def test_help_loads_no_heavy_library():
    result = run_cli("protect", "rd", "--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert "--variance" in result.stdout
    loaded = {line.rsplit("|", 1)[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "polars", "jpype", "numba", "opendp", "rich"}


@pytest.mark.slow
def test_a_state_never_takes_the_place_of_the_guarantee():
    flags = ["-o", "a.csv", "--save-state", "a.csv.guarantee.json", "--force", "--clusters", 3]
    result = run_cli("protect", "noise", IRIS, *flags)
    assert_refused(result, "already used", code=2)
    assert "--clusters is ignored" in result.stderr


@pytest.mark.slow
def test_help_gives_the_form_of_a_value():
    text = " ".join(run_cli("protect", "local-dp", "--help").stdout.split())
    assert "LOW:HIGH for all attributes" in text and "NAME=LABEL|LABEL" in text
