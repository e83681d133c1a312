"""The fast parser gives the general parser's result, or declines."""

import random

import pytest
from hypothesis import given

from tests.formats.strategies import ROWS_HEADER, random_rows, tables_of_every_kind
from tests.support import assert_same_table
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.formats.arff.declarations import parse_preamble
from weka_ppdm.formats.arff.fast_rows import parse_fast
from weka_ppdm.formats.arff.row_text import format_rows
from weka_ppdm.formats.arff.rows import RowParser
from weka_ppdm.support.errors import DataError


def block_of(data):
    return Block(data, FilePosition("rows.arff", 1))


HEADER = parse_preamble(iter([block_of(ROWS_HEADER.encode())]), "rows.arff").header


def takes_fast_path(data, header=HEADER):
    """If it does, the general parser must accept the rows, and agree."""
    parser = RowParser(header)
    fast = parse_fast(block_of(data), header, parser.readers)
    if fast is not None:
        assert_same_table(fast, parser.parse(block_of(data)))
    return fast is not None


@pytest.mark.parametrize(
    "rows",
    [
        "1,a,w,2\n3,a,w,4",
        "\r\n1,'b c',w,?\r\n?,?,?,4\r\n%\r\n% that's all\r\n",
        "1,a,w,2\r3,a,w,4\r",
        "1,  'b c', w, ?,\n\n  3 a\tw 4  % note\n",
        '1,"d,e","it\'s, ?",?\n',
        "1,'?','it\\'s 5 %, \\\\',2\n",
        "1,a,w,2\n" * 1000 + "\n3, a, w, 4\n",
        "% no rows\n",
        "1,a,w,2,{3}\r\n1,a,'{w}',?\r\n1, a, w, 2 {0.5}",
    ],
    ids=range(9),
)
def test_real_life_rows_take_the_fast_path(rows):
    assert takes_fast_path(rows.encode())


@pytest.mark.parametrize(
    "row",
    [b"1,a,'?'", b"1,a,'a,?,b',", b",a,w?,2", b"1\r,a,w,2", b"1,a,w,2,3", b"1,a,\xe9,2", b"1,a,,2"],
)
def test_rows_that_a_csv_engine_would_let_pass_are_declined(row):
    assert not takes_fast_path(b"1,a,w,2\n" * 1000 + row + b"\n1,a,w,?\n")


def test_both_parsers_agree_on_damaged_rows():
    generator = random.Random(1)
    # After enough plain rows, the damage lies beyond what the scan looks at first.
    starts = ["", "", "", f"1,a,{'w' * 5000},2\n"]
    cases = [generator.choice(starts) + random_rows(generator) for _ in range(1200)]
    assert 300 < sum(takes_fast_path(case.encode()) for case in cases) < 900


@pytest.mark.slow
@given(tables_of_every_kind(depth=0, sparse=False))
def test_what_we_write_takes_the_fast_path(table):
    assert takes_fast_path(format_rows(table.header, table), table.header)


@pytest.mark.slow
def test_both_parsers_agree_on_public_files(public_data):
    taken = []
    for path in (public_data / "arff-corpus").rglob("*.arff"):
        try:
            preamble = parse_preamble(iter([block_of(path.read_bytes())]), path.name)
        except DataError:
            continue
        taken.append(takes_fast_path(preamble.rest.data, preamble.header))
    assert sum(taken) > 0.8 * len(taken) > 0


@pytest.mark.parametrize("count", [1, 6, 7, 101])
@pytest.mark.parametrize("last", ["n0", "'n0'", "?", "other"])
def test_labels_are_found_however_many_there_are(count, last):
    labels = [f"n{number}" for number in range(count)]
    header = Header("r", (Attribute("c", Kind.NOMINAL, tuple(labels)),))
    rows = "\n".join([*reversed(labels), last])
    assert takes_fast_path(rows.encode(), header) == (last != "other")
