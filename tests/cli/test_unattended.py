"""Commands under cron: nobody reads their output, and disks are full or read-only."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.cli.files import create, files_in
from tests.support import COMMAND, IRIS, assert_refused, run_cli
from tests.tables import blobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")

FOLDER = {f"in/{name}.csv": "x,c\n1,a\n2,b\n" for name in "abc"}
BATCH = ["protect", "noise", "in", "--out-dir", "out", "--jobs", "1"]


def in_shell(script, *arguments, **streams):
    command = ["sh", "-c", script, "sh", *COMMAND, *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, text=True, timeout=300, **streams)


@pytest.mark.slow
def test_a_batch_outlives_its_reader():
    create(FOLDER)
    reader, writer = os.pipe()
    os.close(reader)
    result = in_shell('"$@"', *BATCH, stdout=writer, stderr=writer)
    os.close(writer)
    assert result.returncode == 0
    assert [len(ppdm.read(f"out/{name}.csv").guarantees) for name in "abc"] == [1, 1, 1]


@pytest.mark.slow
def test_a_batch_without_any_stream():
    create(FOLDER)
    assert in_shell('"$@" <&- >&- 2>&-', *BATCH).returncode == 0
    assert len(ppdm.read("out/c.csv")) == 2


@pytest.mark.slow
def test_a_folder_with_a_pipe_and_a_name_in_latin_1():
    name = os.fsdecode(b"in/caf\xe9")
    create({f"{name}.csv": "x,c\n1,a\n2,b\n"})
    os.mkfifo("in/pipe.csv")
    result = run_cli("convert", "in", "--to", "arff", "--out-dir", ".")
    assert result.returncode == 0, result.stderr
    assert ppdm.read(f"{Path(name).name}.arff").header.relation == "caf\ufffd"
    assert_refused(run_cli("plan", f"{name}.csv"), "in/caf", "not valid UTF-8")
    assert not Path("plan.toml").exists()


def test_a_rerun_says_how_to_go_on():
    create({"in/a.csv": "x\n1\n", "out/a.csv": "old"})
    result = run_cli(*BATCH)
    assert result.returncode == 1 and "--skip-existing" in result.stderr
    assert Path("out/a.csv").read_text() == "old"


def test_errors_never_join_the_results():
    result = in_shell('"$@" 2>&-', "info", "absent.arff")
    assert (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize("arguments", [["info", IRIS], ["--help"]])
def test_results_that_are_lost_are_a_failure(arguments):
    assert_refused(in_shell('"$@" >/dev/full', *arguments), "standard output", "No space")


def test_an_output_that_does_not_fit_leaves_the_old_one():
    create({"out.csv": "old"})
    result = in_shell('ulimit -f 1; "$@"', "convert", IRIS, "-o", "out.csv", "--force")
    assert_refused(result, "Cannot write out.csv")
    assert files_in() == ["out.csv"] and Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("target", [["--out-dir", "out"], ["-o", "out/a.arff"]])
def test_a_read_only_folder_is_refused_before_any_reading(target):
    Path("out").mkdir(0o555)
    as_a_user = "setpriv --bounding-set=-dac_override " * (os.geteuid() == 0)
    result = in_shell(f'{as_a_user}"$@"', "convert", "absent.csv", *target)
    assert_refused(result, "out: the folder is read-only")


@pytest.mark.slow
def test_a_lost_terminal_leaves_no_partial_file():
    ppdm.write(ppdm.Table.from_numpy(blobs(200_000, 10)), "a.parquet")
    process = subprocess.Popen(
        [*COMMAND, "convert", "a.parquet", "-o", "a.xrff"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    while not any(Path().glob(".*.part")) and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 130
    assert files_in() == ["a.parquet"]
