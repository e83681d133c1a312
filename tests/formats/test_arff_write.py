from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

import weka_ppdm as ppdm
from tests.formats.oracle import assert_weka_reads
from tests.formats.strategies import inferred_marks, tables_of_every_kind, texts
from tests.support import assert_same_table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import Heuristic
from weka_ppdm.formats.arff.row_text import FastRowFormatter, format_rows
from weka_ppdm.support.errors import DataError, Notice

TABLE = ppdm.Table.from_numpy([[1.5]])
GUARANTEE = Guarantee(
    method="noise",
    privacy_model=Heuristic(),
    parameters={"variance": 0.2},
    protected=("x1",),
    unchanged=(),
    order_kept=True,
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("written") / "out.arff"


def one_column(attribute, values, dtype=float):
    return ppdm.Table(Header("r", (attribute,)), Columns.of([np.array(values, dtype)]))


def spelled_by_both(table):
    text = format_rows(table.header, table)
    assert FastRowFormatter(table.header).rows(table) == text
    return text.decode().split()


@pytest.mark.slow
@settings(max_examples=200)
@given(table=tables_of_every_kind())
def test_we_and_weka_read_back_what_we_write(path, table):
    ppdm.write(table, path, force=True)
    assert_same_table(ppdm.read(path), table)
    assert inferred_marks(ppdm.read(path).header) == inferred_marks(table.header)
    assert not len(table) or (ppdm.read(path).columns.sparse is None) == (
        table.columns.sparse is None
    )
    assert_weka_reads(path, table)


def test_inferred_labels_stay_so_when_the_file_is_edited(path):
    inferred = Attribute("c", Kind.NOMINAL, ("a",), labels_inferred=True)
    ppdm.write(one_column(inferred, []), path, force=True)
    edit = "@attribute x numeric\n@attribute renamed"
    path.write_text(path.read_text().replace("@attribute c", edit).replace("labels 1", "labels 2"))
    assert inferred_marks(ppdm.read(path).header) == [False, True]


@pytest.mark.parametrize(
    ("pattern", "ms", "ending"),
    [
        ("yyyy-MM-dd", 1000, ":ss"),
        ("yy", -5e12 + 1, ".SSS"),
        (None, -7e13, " G"),
        ("yyyy Z", 1, "X"),
    ],
)
def test_a_date_pattern_that_would_lose_a_value_is_widened(path, pattern, ms, ending):
    with pytest.warns(Notice, match="cannot hold every value of 'd'"):
        table = one_column(Attribute("d", Kind.DATE, date_pattern=pattern), [ms])
        ppdm.write(table, path, force=True)
    back = ppdm.read(path)
    assert back.columns[0].tolist() == [ms]
    assert back.header.attributes[0].date_pattern.endswith(ending)
    assert_weka_reads(path, back)


@given(tables_of_every_kind(depth=1, sparse=False).filter(len))
def test_both_writers_give_the_same_bytes(table):
    spelled_by_both(table)


@pytest.mark.parametrize(
    "text", ["5", "-0", "0.1", "10.05", "0.000015", "-1e-7", "1e16", "5e-324", "-Infinity"]
)
def test_numbers_are_written_short(text):
    assert spelled_by_both(ppdm.Table.from_numpy([[float(text)], [np.nan]])) == [text, "?"]


def test_a_label_that_looks_like_a_number_is_left_alone():
    table = one_column(Attribute("c", Kind.NOMINAL, ("1.0", "2.0,3.0+")), [0, 1])
    assert spelled_by_both(table) == ["1.0", "'2.0,3.0+'"]


@pytest.mark.slow
def test_doubles_of_every_size_come_back_bit_for_bit(path):
    random = np.random.default_rng(0)
    size = 60_000
    anything = random.integers(0, 0x7FF << 52, size).view(np.float64)
    powers = np.resize(2.0 ** np.arange(-1074, 1024), size)
    halfway = random.integers(2**49, 2**51, size) + 0.25
    usual = random.normal(size=size) * 10.0 ** random.integers(-8, 15, size)
    table = ppdm.Table.from_numpy(np.array([anything, -powers, halfway, usual]).T)
    spelled_by_both(table)
    ppdm.write(table, path, force=True)
    assert ppdm.read(path).to_numpy().tobytes() == table.to_numpy().tobytes()
    assert_weka_reads(path, table)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (one_column(Attribute("c", Kind.NOMINAL, ("a",)), [1]), "'c' holds 1.0"),
        (one_column(Attribute("c", Kind.NOMINAL, ("a",)), [0.5]), "'c' holds 0.5"),
        (one_column(Attribute("s", Kind.STRING), [3], object), "'s' holds a value that is neither"),
        (one_column(Attribute("s", Kind.STRING), ["\ud800"], object), "not valid Unicode"),
        (one_column(Attribute("d", Kind.DATE), [np.inf]), "'d' holds a number too large"),
        (one_column(Attribute("b", Kind.RELATIONAL, nested=TABLE.header), ["1"], object), "'b'"),
        (replace(TABLE, weights=np.array([np.nan])), "weight is NaN"),
    ],
)
@pytest.mark.parametrize("rows", [1, 100_000])
def test_what_cannot_be_written_is_refused(tmp_path, table, words, rows):
    with pytest.raises(DataError, match=f"Cannot write .*out.arff: .*{words}"):
        ppdm.write(table.take(np.zeros(rows, int)), tmp_path / "out.arff")
    assert not list(tmp_path.iterdir())


def test_guarantees_travel_and_other_comments_do_not(path):
    guarantees = (GUARANTEE, replace(GUARANTEE, method="rd", seeded=True))
    ppdm.write(replace(TABLE, guarantees=guarantees), path, force=True)
    written = path.read_bytes()
    assert written.startswith(b"% Guarantee of noise (variance = 0.2)\n")
    assert b"do not publish" in written
    path.write_bytes(b"% Ward 7\r\n" + written.replace(b"\n", b"\r\n"))
    assert ppdm.read(path).guarantees == guarantees
    ppdm.write(ppdm.read(path), path, force=True)
    assert path.read_bytes() == written


@given(before=texts)
def test_no_text_leaves_its_comment_or_forges_a_guarantee(path, before):
    ppdm.write(replace(TABLE, guarantees=(GUARANTEE,)), path, force=True)
    (line,) = (line for line in path.read_text().splitlines() if "{" in line)
    text = f"{before}\n{line}\r{line}"
    guarantee = replace(GUARANTEE, method=line[2:], protected=(text,), caveats=(text, line[2:]))
    header = Header(text, (Attribute(text, Kind.STRING),))
    table = ppdm.Table(header, Columns.of([np.array([text], object)]), guarantees=(guarantee,))
    ppdm.write(table, path, force=True)
    assert ppdm.read(path).guarantees == (guarantee,)
    assert_weka_reads(path, table)


@pytest.mark.parametrize(
    ("stored", "words"),
    [("{", "damaged"), ("[" * 9999, "damaged"), ('{"version": 99}', "newer")],
    ids=["cut", "deep", "newer"],
)
def test_an_unreadable_guarantee_is_refused(path, stored, words):
    ppdm.write(TABLE, path, force=True)
    path.write_text(f"\n% weka-ppdm-guarantee: {stored}\n{path.read_text()}")
    with pytest.raises(DataError, match=f"line 2: .*{words}"):
        ppdm.read(path)
