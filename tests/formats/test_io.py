import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table
from weka_ppdm.formats.io import check_output
from weka_ppdm.support import progress
from weka_ppdm.support.errors import FileError, UsageError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
LARGE = """
import sys, numpy, weka_ppdm as ppdm
table = ppdm.Table.from_numpy(numpy.random.default_rng(0).random((300_000, 10)))
"""


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_unusable_names_are_refused(tmp_path):
    with pytest.raises(FileError, match=r"Cannot read .*absent\.arff"):
        ppdm.read(tmp_path / "absent.arff")
    with pytest.raises(UsageError, match=r"ends in \.arff"):
        check_output(tmp_path / "out.doc", force=False)
    with pytest.raises(UsageError, match="compressed"):
        check_output(tmp_path / "out.xlsx.gz", force=False)
    with pytest.raises(UsageError, match="already used"):
        check_output(IRIS, force=True, inputs=[IRIS])
    with pytest.raises(UsageError, match="takes a Table or a Release first"):
        ppdm.write(tmp_path / "out.arff", ppdm.read(IRIS))


def test_a_file_is_replaced_only_by_force(tmp_path):
    path, table = tmp_path / "OUT.ARFF", ppdm.read(IRIS)
    path.write_text("mine")
    with pytest.raises(FileError, match="--force"):
        ppdm.write(table, path)
    assert path.read_text() == "mine"
    ppdm.write(table, path, force=True)
    assert_same_table(ppdm.read(path), table)


def test_a_large_file_keeps_its_order_and_reports_progress(tmp_path):
    steps = {}

    @contextmanager
    def listener(description, total):
        amounts = []
        yield amounts.append
        steps[description] = (len(amounts) > 1, sum(amounts) / total)

    table = ppdm.Table.from_numpy(np.random.default_rng(0).random((100_000, 10)))
    with progress.reported_to(listener):
        ppdm.write(table, tmp_path / "large.arff")
        assert_same_table(ppdm.read(tmp_path / "large.arff"), table)
    done = (True, pytest.approx(1, abs=0.001))
    assert steps == {"Writing large.arff": done, "Reading large.arff": done}


def test_small_files_do_without_polars(tmp_path):
    script = "import sys, weka_ppdm as ppdm; ppdm.write(ppdm.read(sys.argv[1]), sys.argv[2])"
    process = python(f"{script}; print('polars' in sys.modules)", IRIS, tmp_path / "out.arff")
    assert process.communicate(timeout=60) == ("False\n", "")


@pytest.mark.slow
@posix_only
def test_a_disk_that_fills_up_gives_a_file_error_and_no_file(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))\n"
    process = python(f"{LARGE}{limit}ppdm.write(table, sys.argv[1])", tmp_path / "out.arff")
    last_line = process.communicate(timeout=60)[1].splitlines()[-1]
    assert last_line.startswith("weka_ppdm.support.errors.FileError: Cannot write")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@posix_only
def test_ctrl_c_during_a_write_is_a_keyboard_interrupt_and_leaves_no_draft(tmp_path):
    script = f"""{LARGE}
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    while True:
        ppdm.write(table, sys.argv[1], force=True)
except KeyboardInterrupt:
    print("interrupted")
"""
    process = python(script, tmp_path / "out.arff")
    try:
        while process.poll() is None and not (tmp_path / "out.arff").exists():
            time.sleep(0.01)
        time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("interrupted\n", "")
    finally:
        process.kill()
    assert [path.name for path in tmp_path.iterdir()] == ["out.arff"]
