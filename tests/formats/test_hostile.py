"""Hostile files, each read by a real process whose memory and processor time the system caps."""

import gzip
import io
import os
import random
import subprocess
import sys
import zipfile

import pytest

from scripts.benchmarks.arff import save_sparse
from tests.formats import test_parquet as parquet
from tests.formats.test_xlsx_read import SHEET, workbook
from tests.tables import people

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

MEMORY_CAP = 1 << 30
CPU_SECONDS = 20
# Each thread's stack and heap count towards the cap, so their number must not be the machine's.
THREADS = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
CAPS = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS}, {CPU_SECONDS}))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
"""
READ = """
import sys, weka_ppdm as ppdm
try:
    ppdm.read(sys.argv[1])
except ppdm.DataError as error:
    print(error)
"""
ARFF = b"@relation r\n@attribute x numeric\n@attribute y numeric\n@data\n"
XRFF = b'<dataset name="r"><header><attributes><attribute name="x" type="numeric"/></attributes>'
XRFF += b"</header><body><instances>"
LAUGHS = b"".join(b'<!ENTITY e%d "%b">' % (n + 1, b"&e%d;" % n * 10) for n in range(12))


def wide(kind):
    names = b"".join(b"@attribute a%d %b\n" % (n, kind) for n in range(2000))
    return b"@relation r\n" + names + b"@data\n"


def junk():
    return random.Random(0).randbytes(20 << 20)


def bomb(start=b""):
    """4 GiB."""
    return gzip.compress(start) + gzip.compress(b"0\n" * (4 << 20)) * 500


def xlsx(old=b"", *new):
    """A workbook, with `old` in its sheet replaced by the pieces of `new`."""
    sound, edited = workbook(io.BytesIO(), data=[["a"], [1]]), io.BytesIO()
    with (
        zipfile.ZipFile(sound) as source,
        zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            pieces = [source.read(name)]
            if name == SHEET and old:
                before, after = pieces[0].split(old, 1)
                pieces = [before, *new, after]
            with target.open(name, "w") as part:
                part.writelines(pieces)
    return edited.getvalue()


CASES = {
    "cut.arff": (lambda: ARFF + b"1,2\n" * 500_000 + b"1,", "1 of 2 values"),
    "junk.arff": (lambda: ARFF + junk(), "line 5"),
    "index.arff": (lambda: ARFF + b"{%b 1}" % (b"9" * 9000), "sparse index"),
    "deep.arff": (lambda: b"@relation r\n" + b"@attribute b relational\n" * 10**5, "limit of 10"),
    "long-row.arff": (lambda: ARFF + b"11," * 20_000_000, "2,000,000 values"),
    "long-first-row.arff": (lambda: ARFF + b"1," * 1_500_000 + b"\n", "not 2"),
    "short-rows.arff": (lambda: wide(b"numeric") + b"1\n" * 1_000_000, "1 of 2000"),
    "omitted.arff": (lambda: wide(b"string") + b"{}\n" * 1_000_000, "10,000,000"),
    "cut.xrff": (lambda: XRFF + b"<instance><value>1", "complete"),
    "junk.xrff": (junk, "broken"),
    "index.xrff": (
        lambda: XRFF + b'<instance type="sparse"><value index="99999999999"/></instance>',
        "sparse index",
    ),
    "deep.xrff": (lambda: XRFF + b"<instance><value><instances>" * 10**5, "limit of 10"),
    "long-row.xrff": (lambda: XRFF + b"<instance>" + b"<value/>" * 3_000_000, "1,000,000"),
    "laughs.xrff": (lambda: b"<!DOCTYPE d [%b]><dataset name='&e12;'/>" % LAUGHS, "entities"),
    "bomb.arff.gz": (lambda: bomb(ARFF), "compression bomb"),
    "bomb.xrff.gz": (lambda: bomb(XRFF), "compression bomb"),
    "bomb.csv.gz": (bomb, "compression bomb"),
    "cut.arff.gz": (lambda: gzip.compress(ARFF + b"1,2\n" * 1000)[:-9], "cut short"),
    "cut.csv": (lambda: b"a,b\n" + b"1,2\n" * 500_000 + b'1,"x', "quote is not closed"),
    "junk.csv": (junk, "not UTF-8"),
    "long-row.csv": (lambda: b"11," * 20_000_000, "2,000,000 separators"),
    "late-long-row.csv": (lambda: b"a,b\n" + b"1,2\n" * 999 + b"11," * 20_000_000, "line 1001"),
    "short-rows.csv": (
        lambda: (
            b",".join(b"a%d" % n for n in range(2000))
            + (b"\n" + b"1," * 1999 + b"1") * 300
            + b"\n1" * 1_000_000
        ),
        "line 302",
    ),
    "omitted.csv": (lambda: b"a" + b"," * 9999 + b"\n1" * 1_000_000, "10,000,000 cells"),
    "cut.xlsx": (lambda: xlsx()[:-99], "damaged"),
    "junk.xlsx": (junk, "damaged"),
    "laughs.xlsx": (
        lambda: xlsx(b"<worksheet", b"<!DOCTYPE w [%b]><worksheet a='&e12;'" % LAUGHS),
        "XML entities",
    ),
    "deep.xlsx": (lambda: xlsx(b"<sheetData>", b"<sheetData>", b"<row>" * 500_000), "damaged"),
    "far-row.xlsx": (lambda: xlsx(b'<row r="2"', b'<row r="2000000000"'), "over the limit"),
    "bomb.xlsx": (lambda: xlsx(b"<sheetData>", *[b" " * (1 << 20)] * 200), "compression bomb"),
    "cut.parquet": (lambda: parquet.ours(people())[:-9], "cut short"),
    "junk.parquet": (lambda: b"PAR1" + junk() + b"PAR1", "damaged"),
    "deep.parquet": (parquet.deep_nesting, "nested over"),
    "zeros.parquet": (parquet.many_zeros, "expands"),
    "text.parquet": (parquet.one_long_text_in_every_row, "expands"),
}


def run_capped(script, *arguments):
    command = [sys.executable, "-c", CAPS + script, *arguments]
    return subprocess.run(
        command, env=os.environ | THREADS, capture_output=True, encoding="utf-8", timeout=300
    )


def test_the_cap_holds():
    assert "MemoryError" in run_capped(f"bytearray({MEMORY_CAP})").stderr


@pytest.mark.parametrize("name", CASES)
def test_a_hostile_file_is_refused_under_the_caps(tmp_path, name):
    content, words = CASES[name]
    (tmp_path / name).write_bytes(content())
    result = run_capped(READ, tmp_path / name)
    assert (result.returncode, result.stderr) == (0, "")
    assert words in result.stdout


@pytest.mark.slow
def test_a_sparse_file_is_converted_in_less_memory_than_its_zeros_would_take(tmp_path):
    source, copy = tmp_path / "words.arff", tmp_path / "copy.arff"
    save_sparse(source, rows=2000, width=100_000)
    convert = "import runpy; runpy.run_module('weka_ppdm', run_name='__main__')"
    result = run_capped(convert, "convert", source, "-o", copy)
    assert result.returncode == 0, result.stderr
    assert copy.read_text().count("\n{") == 2000
