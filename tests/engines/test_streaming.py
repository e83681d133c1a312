"""A file that is protected in parts gives the release of its whole table, and leaves no trace."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.support import assert_same_table
from tests.tables import people
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.io import read_parts
from weka_ppdm.runner.run import Runner
from weka_ppdm.support import spool
from weka_ppdm.workflows import reading
from weka_ppdm.workflows.protect import Protection

PRIVATE = {"epsilon": 5.0, "bounds": (-5, 25), "seed": 1}
METHODS = [
    ppdm.GuardedRD(clusters=3, seed=1),
    ppdm.AdditiveNoise(seed=1),
    ppdm.LocalDPNoise(**PRIVATE),
    ppdm.DPKMeans(clusters=3, **PRIVATE),
    ppdm.DPSynthetic(**PRIVATE),
]
HOLD_ROWS = """
import sys
from weka_ppdm.support import spool
from weka_ppdm.formats.io import read_parts
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.buffering import BOUNDED
spool.BYTES_IN_MEMORY = 1
parts = read_parts(sys.argv[1], ReadOptions(), BOUNDED)
print(parts.row_count, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def in_small_parts(monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(
        reading, "read_parts", partial(read_parts, buffering=Buffering(spool.Spool, 1000))
    )


@pytest.mark.parametrize("method", METHODS, ids=lambda method: type(method).__name__)
@pytest.mark.parametrize(("suffix", "shuffle"), [(".arff", 0), (".csv.gz", 1), (".parquet", 1)])
def test_the_release_is_the_whole_tables(tmp_path, in_small_parts, method, suffix, shuffle):
    source, output, whole = (tmp_path / f"{name}{suffix}" for name in ("in", "out", "whole"))
    ppdm.write(people(200), source)
    assert len(list(reading.Reading().parts(source))) > 1
    options = {"drop": "name,group", "shuffle": bool(shuffle) or None}
    Protection(reading=reading.Reading(), runner=Runner(method, **options))(source, output)
    ppdm.write(method.protect(ppdm.read(source), **options), whole)
    assert_same_table(ppdm.read(output), ppdm.read(whole))
    assert ppdm.read(output).guarantees == ppdm.read(whole).guarantees != ()


def test_a_saved_state_treats_a_file_in_parts_as_it_does_the_table(tmp_path, in_small_parts):
    method, source, output = METHODS[0], tmp_path / "test.csv", tmp_path / "out.arff"
    state = method.protect(people(90), drop="name").state
    ppdm.write(people(200, seed=1), source)
    Protection(reading=reading.Reading(), runner=Runner(method, drop="name", state=state))(
        source, output
    )
    expected = method.protect(people(200, seed=1), drop="name", state=state)
    assert_same_table(ppdm.read(output), expected.table)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a process's open files")
def test_rows_on_the_disk_are_not_legible_and_do_not_outlive_a_killed_process(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    ppdm.write(people(500), tmp_path / "in.csv")
    command = [sys.executable, "-c", HOLD_ROWS, tmp_path / "in.csv"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(folder)}, **pipes) as process:
        try:
            assert int(process.stdout.readline()) == 500
            opened = Path(f"/proc/{process.pid}/fd").iterdir()
            held = b"".join(one.read_bytes() for one in opened if one.readlink().parent == folder)
        finally:
            process.kill()
    assert len(held) > 500 * 4 * 8
    assert b"person" not in held and people(500).columns[1][:2].tobytes() not in held
    assert not list(folder.iterdir())
