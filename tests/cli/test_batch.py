import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

import weka_ppdm as ppdm
from tests.cli.files import create, files_in
from tests.support import COMMAND, IRIS, assert_refused, assert_same_table, run_cli
from tests.tables import blobs, people
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.support.files import whole_file
from weka_ppdm.support.parallel import map_ahead
from weka_ppdm.support.processes import attempt_each
from weka_ppdm.workflows.batches.batch import Batch
from weka_ppdm.workflows.convert import Conversion
from weka_ppdm.workflows.reading import Reading

HEADER = "@relation r\n@attribute x real\n@data\n"
ROWS = "x,c\n1,a\n2,b\n"


def errors_of(result):
    return [line for line in result.stderr.splitlines() if line.startswith("Error: ")]


@pytest.mark.slow
def test_three_broken_files_among_200():
    create({f"in/{n}.arff": f"{HEADER}{n}\n" for n in range(200)})
    create({"in/7.arff": f"{HEADER}oops\n", "in/80.arff": b"\0\xff" * 99, "in/150.arff": "@rel"})
    result = run_cli("convert", "in", "--to", "parquet", "--out-dir", "out")
    assert result.returncode == 1
    assert len(errors_of(result)) == 3 and "Traceback" not in result.stderr
    summary = result.stderr.splitlines()[-1]
    assert "197 files" in summary and "3 failed" in summary
    for name in ("7.arff", "80.arff", "150.arff"):
        assert name in summary and any(name in line for line in errors_of(result))
    sound = set(range(200)) - {7, 80, 150}
    assert files_in("out") == sorted(f"{n}.parquet" for n in sound)
    for n in sound:
        assert ppdm.read(f"out/{n}.parquet").to_numpy().tolist() == [[n]]


@dataclass(frozen=True, kw_only=True)
class DiesOnSome(Conversion):
    def __call__(self, source, output):
        if source.stem.startswith("dies"):
            with whole_file(output):
                os._exit(9)
        if source.stem == "raises":
            raise KeyError("x")
        return super().__call__(source, output)


@pytest.mark.slow
def test_a_process_that_dies_fails_its_own_file_alone():
    create({f"in/{name}.arff": HEADER for name in ("a", "dies1", "dies2", "m", "raises", "z")})
    summary = Batch(folder=Path("out"), jobs=2).run(
        DiesOnSome(reading=Reading()), [Path("in")], lambda _task, _attempt: None
    )
    assert sorted(path.stem for path in summary.failed) == ["dies1", "dies2", "raises"]
    assert files_in("out") == ["a.arff", "m.arff", "z.arff"]


def polars_threads(_item):
    import polars

    return polars.thread_pool_size()


def our_threads():
    """How many threads work on chunks: of a file, and of a table."""

    def thread(_chunk):
        time.sleep(0.005)
        return {threading.get_ident()}

    source = LocalSource.of(people(20), chunk_rows=1)
    in_file = set().union(*map_ahead(thread, range(20)))
    return len(in_file), len(source.reduce(thread, set.union, "Counting"))


@pytest.mark.parametrize("limit", [1, 3])
def test_our_own_pools_keep_to_the_thread_limit(monkeypatch, limit):
    monkeypatch.setenv("POLARS_MAX_THREADS", str(limit))
    assert our_threads() == (limit, limit)


def test_processes_share_the_cores(monkeypatch):
    monkeypatch.delenv("POLARS_MAX_THREADS", raising=False)
    threads = []
    attempt_each(polars_threads, [1, 2], lambda _, attempt: threads.append(attempt.value), jobs=2)
    assert sum(threads) <= max(os.cpu_count(), 2)


def test_folders_and_patterns_are_expanded_and_subfolders_kept():
    names = ["a/1.csv", "a/deep/1.csv", "a/.hidden.csv", "a/~$open.xlsx", "a/notes.md"]
    create(dict.fromkeys([*names, "b/x/2.CSV", "b/x/3.tsv", "[4].csv"], ROWS))
    arguments = ["a", "a/1.csv", "b/*/2.*", "[4].csv", "--to", "arff", "--out-dir", "out"]
    assert run_cli("convert", *arguments).returncode == 0
    assert files_in("out") == ["1.arff", "[4].arff", "deep/1.arff", "x/2.arff"]


def test_two_inputs_never_write_one_output():
    create({"a/Data.csv": ROWS, "b/data.arff": HEADER, "b/other.csv": ROWS})
    result = run_cli("convert", "a", "b", "--to", "arff", "--out-dir", "out", "--force")
    assert result.returncode == 1
    assert ["would both be" in line for line in errors_of(result)] == [True, True]
    assert files_in("out") == ["other.arff"]


def test_no_input_is_replaced_even_by_force():
    create({"in/a.csv": ROWS, "in/a.arff": HEADER, "in/b.arff": HEADER})
    result = run_cli("protect", "noise", "in", "--to", "arff", "--out-dir", "in", "--force")
    assert ["among the inputs" in line for line in errors_of(result)] == [True, True]
    assert Path("in/a.arff").read_text() == Path("in/b.arff").read_text() == HEADER


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["in", "in/out"])
def test_a_rerun_does_only_the_new_files(folder):
    command = ["convert", "in", "--to", "arff", "--out-dir", folder, "--skip-existing"]
    create({"in/a.csv": ROWS})
    run_cli(*command)
    create({"in/b.csv": ROWS})
    result = run_cli(*command)
    assert result.returncode == 0 and "Wrote 1 file" in result.stderr
    assert "Skipped 1 " in result.stderr
    assert [Path(name).name for name in files_in() if ".arff" in name] == ["a.arff", "b.arff"]


NIGHTLY = "convert", "in", "--to", "arff", "--out-dir", "out", "--jobs", 1


def change(path, text, days):
    """As a copy that keeps its own time would."""
    moment = Path(path).stat().st_mtime + days * 86400
    Path(path).write_text(text)
    os.utime(path, (moment, moment))


@pytest.mark.parametrize("days", [-1, 1])
def test_a_changed_input_is_redone_whether_its_time_is_earlier_or_later(days):
    create({"in/a.csv": ROWS, "in/sub/b.csv": ROWS})
    run_cli(*NIGHTLY, "--skip-unchanged")
    change("in/sub/b.csv", f"{ROWS}3,c\n", days)
    refused = run_cli(*NIGHTLY, "--skip-unchanged")
    assert refused.returncode == 1 and "b.arff may be out of date" in refused.stderr
    assert len(ppdm.read("out/sub/b.arff")) == 2
    result = run_cli(*NIGHTLY, "--skip-unchanged", "--force")
    assert result.stderr.splitlines()[-1] == "Wrote 1 file to out. Skipped 1 unchanged."
    assert len(ppdm.read("out/sub/b.arff")) == 3


def test_a_changed_input_renews_a_shared_header():
    create({"in/a.csv": ROWS, "in/b.csv": ROWS})
    command = *NIGHTLY, "--skip-unchanged", "--force", "--shared-header"
    run_cli(*command)
    change("in/b.csv", f"{ROWS}3,z\n", 1)
    run_cli(*command)
    assert "{a,b,z}" in Path("out/a.arff").read_text()


def test_no_stale_output_is_kept_in_silence():
    create({f"in/{name}.arff": f"{HEADER}1\n" for name in ("broken", "gone", "same")})
    run_cli(*NIGHTLY)
    change("in/broken.arff", f"{HEADER}oops\n", 1)
    Path("in/gone.arff").unlink()
    for flag, words in ("--skip-existing", "is older than"), ("--force", "is still an earlier"):
        messages = run_cli(*NIGHTLY, flag).stderr
        assert f"broken.arff {words}" in messages and "kept: 'gone.arff'." in messages
        assert "same.arff" not in messages
    assert files_in("out") == ["broken.arff", "gone.arff", "same.arff"]


@pytest.mark.slow
def test_a_batch_is_protected_as_single_files_are():
    ppdm.write(people(), "people.parquet")
    result = run_cli("protect", "rd", IRIS, "*.parquet", "--out-dir", "out", "--seed", 3)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Guarantee of rd") == 2
    for source in (IRIS, Path("people.parquet")):
        expected = ppdm.RDPerturbation(seed=3).protect(ppdm.read(source)).table
        assert_same_table(ppdm.read(Path("out", source.name)), expected)


def test_a_notice_names_its_file():
    create({"old.arff": HEADER, "new.csv": ROWS})
    result = run_cli("convert", "new.csv", "--header-from", "old.arff", "--out-dir", "out")
    [notice] = [line for line in result.stderr.splitlines() if "'c'" in line]
    assert notice.startswith("Notice: ") and "new.csv" in notice


@pytest.mark.parametrize(
    ("arguments", "words", "code"),
    [
        ([IRIS], "either -o", 2),
        ([IRIS.parent, "-o", "a.csv"], "--out-dir", 2),
        ([IRIS, "-o", "a.csv", "--to", "csv"], "go with --out-dir", 2),
        ([IRIS, "--out-dir", "out", "--to", "parqet"], "Did you mean 'parquet'", 2),
        (["*.csv", "--out-dir", "out"], "matches no file", 1),
        (["", "--out-dir", "out"], "IN is empty", 2),
        ([IRIS, "--out-dir", ""], "--out-dir is empty", 2),
        ([IRIS, "--out-dir", IRIS], "Cannot create", 1),
    ],
)
def test_a_wrong_batch_is_refused(arguments, words, code):
    assert_refused(run_cli("convert", *arguments), words, code=code)
    assert not files_in()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("send", "stop"), [("killpg", "SIGINT"), ("kill", "SIGTERM")])
def test_stopping_leaves_no_partial_file_and_no_process(send, stop):
    for name in "abcd":
        ppdm.write(ppdm.Table.from_numpy(blobs(200_000, 10)), f"{name}.parquet")
    process = subprocess.Popen(
        [*COMMAND, "convert", "*.parquet", "--to", "arff", "--out-dir", "out", "--jobs", "2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(Path("out").glob(".*.part")) and process.poll() is None:
        time.sleep(0.001)
    getattr(os, send)(process.pid, getattr(signal, stop))
    # Every process of the batch holds this pipe, so it ends only when they all have.
    _, errors = process.communicate(timeout=60)
    result = subprocess.CompletedProcess([], process.returncode, "", errors)
    assert_refused(result, "Interrupted", code=130)
    for name in files_in("out"):
        assert len(ppdm.read(f"out/{name}")) == 200_000


def test_a_wrong_drop_is_misuse_in_a_batch_too():
    create({"in/a.csv": ROWS, "in/b.csv": ROWS})
    result = run_cli("protect", "noise", "in", "--out-dir", "out", "--drop", "nothing")
    assert result.returncode == 2 and "'nothing'" in result.stderr
