"""Hostile files, each read by a real process whose peak memory is measured."""

import random
import sys

import pytest

from scripts.benchmarks.timing import command_cost

pytest.importorskip("resource")

MEMORY_CAP_MB = 700
REFUSE = """
import sys, weka_ppdm as ppdm
from weka_ppdm.errors import DataError
try:
    ppdm.read(sys.argv[1])
except DataError as error:
    assert sys.argv[2] in str(error), error
else:
    sys.exit("The file was read.")
"""
ARFF = b"@relation r\n@attribute x numeric\n@attribute y numeric\n@data\n"
XRFF = b'<dataset name="r"><header><attributes><attribute name="x" type="numeric"/></attributes>'
XRFF += b"</header><body><instances>"
LAUGHS = b"".join(b'<!ENTITY e%d "%b">' % (n + 1, b"&e%d;" % n * 10) for n in range(12))


def wide(kind):
    names = b"".join(b"@attribute a%d %b\n" % (n, kind) for n in range(2000))
    return b"@relation r\n" + names + b"@data\n"


CASES = {
    "cut.arff": (lambda: ARFF + b"1,2\n" * 500_000 + b"1,", "1 of 2 values"),
    "junk.arff": (lambda: ARFF + random.Random(0).randbytes(20 << 20), "line 5"),
    "index.arff": (lambda: ARFF + b"{%b 1}" % (b"9" * 9000), "sparse index"),
    "deep.arff": (lambda: b"@relation r\n" + b"@attribute b relational\n" * 10**5, "limit of 10"),
    "long-row.arff": (lambda: ARFF + b"11," * 20_000_000, "2,000,000 values"),
    "long-first-row.arff": (lambda: ARFF + b"1," * 1_500_000 + b"\n", "not 2"),
    "short-rows.arff": (lambda: wide(b"numeric") + b"1\n" * 1_000_000, "1 of 2000"),
    "omitted.arff": (lambda: wide(b"string") + b"{}\n" * 1_000_000, "10,000,000"),
    "cut.xrff": (lambda: XRFF + b"<instance><value>1", "complete"),
    "junk.xrff": (lambda: random.Random(0).randbytes(20 << 20), "broken"),
    "index.xrff": (
        lambda: XRFF + b'<instance type="sparse"><value index="99999999999"/></instance>',
        "sparse index",
    ),
    "deep.xrff": (lambda: XRFF + b"<instance><value><instances>" * 10**5, "limit of 10"),
    "long-row.xrff": (lambda: XRFF + b"<instance>" + b"<value/>" * 3_000_000, "1,000,000"),
    "laughs.xrff": (lambda: b"<!DOCTYPE d [%b]><dataset name='&e12;'/>" % LAUGHS, "entities"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_hostile_file_is_refused_in_little_memory(tmp_path, name):
    content, words = CASES[name]
    (tmp_path / name).write_bytes(content())
    cost = command_cost([sys.executable, "-c", REFUSE, tmp_path / name, words], repeats=1)
    assert cost.megabytes < MEMORY_CAP_MB
