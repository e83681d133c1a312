import csv
import warnings
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.support.errors import DataError, Notice

SUFFIXES = [".csv", ".tsv.gz", ".xlsx"]
FORMULAS = ["=1+1", "+a", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "{=1}", "<r>&</r>", "a;=1"]
PIECES = [*"a1,;|\t\n\r\"' =-@\\é😀\x01\ufeff<&", "x^", "NA", "0.5"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
texts = texts.filter(lambda text: text.strip() not in ("", "NA"))
trimmed = texts.map(str.strip)


@st.composite
def tables(draw):
    size = draw(st.integers(0, 5))
    attributes, columns = [], []
    for name in draw(st.lists(trimmed, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from([Kind.NUMERIC, Kind.NOMINAL, Kind.STRING, Kind.DATE]))
        labels = draw(st.lists(trimmed, max_size=3, unique=True)) if kind is Kind.NOMINAL else []
        values = {
            Kind.NUMERIC: st.floats() | st.integers(-9999, 9999).map(lambda x: x / 1000),
            Kind.NOMINAL: st.sampled_from([np.nan, *range(len(labels))]),
            Kind.STRING: texts | st.none(),
            Kind.DATE: st.integers(-(10**13), 10**13) | st.just(np.nan),
        }[kind]
        pattern = "yyyy-MM-dd'T'HH:mm:ss.SSS" if kind is Kind.DATE else None
        attributes.append(Attribute(name, kind, tuple(labels), date_pattern=pattern))
        column = draw(st.lists(values, min_size=size, max_size=size))
        columns.append(np.array(column, dtype=object if kind is Kind.STRING else float))
    return Table(Header("r", tuple(attributes)), Columns.of(columns))


def strings(values, name="text"):
    header = Header("r", (Attribute(name, Kind.STRING),))
    return Table(header, Columns.of([np.array(values, dtype=object)]))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
@given(table=tables())
def test_a_table_comes_back_under_its_header(tmp_path, suffix, table):
    path = tmp_path / f"out{suffix}"
    ppdm.write(table, path, force=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".* of (units or )?sums")
        try:
            read = ppdm.read(path, header=table.header)
        except (ppdm.DataError, ppdm.Notice) as doubt:
            # Numbers that are drawn to be simple often add up, as a row of sums does.
            assume("sums" not in str(doubt))
            raise
    assert_same_table(read, table)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_iris_and_any_double_come_back_unaided_and_without_a_notice(tmp_path, suffix):
    doubles = [0.1 + 0.2, 1.234, 1e15, 2.0**53, 5e-324, 1.7976931348623157e308, -np.inf, np.nan]
    for table in ppdm.read(IRIS), Table.from_numpy([doubles, doubles]):
        with warnings.catch_warnings(action="error", category=Notice):
            ppdm.write(table, tmp_path / f"out{suffix}", force=True)
            assert_same_table(ppdm.read(tmp_path / f"out{suffix}"), table)


def test_csv_guards_formulas_unless_told_not_to(tmp_path):
    path, table = tmp_path / "out.csv", strings([*FORMULAS, "-5"], name="=name")

    def cells():
        with path.open(newline="", encoding="utf-8") as stream:
            return [cell for (cell,) in csv.reader(stream)]

    with pytest.warns(Notice, match="formula_guard=False"):
        ppdm.write(table, path)
    assert cells() == ["'=name", *(f"'{text}" for text in FORMULAS[:7]), *FORMULAS[7:], "-5"]
    ppdm.write(table, path, force=True, formula_guard=False)
    assert cells() == ["=name", *FORMULAS, "-5"]


def test_formulas_are_text_cells_in_xlsx(tmp_path):
    ppdm.write(strings(FORMULAS, name="=name"), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(x.data_type, x.value) for x in cells] == [("s", x) for x in ["=name", *FORMULAS]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_losses_are_reported_or_refused(tmp_path, suffix):
    path, iris = tmp_path / f"out{suffix}", ppdm.read(IRIS)
    with pytest.warns(Notice, match="row weights, or the labels of"):
        ppdm.write(replace(iris.take(slice(2)), weights=np.array([1, 2.0])), path)
    with pytest.warns(Notice, match="reads back as missing"):
        ppdm.write(strings(["NA", "x"]), path, force=True)
    bags = Header("r", (Attribute("bag", Kind.RELATIONAL, nested=iris.header),))
    with pytest.raises(DataError, match="relational values of 'bag'"):
        ppdm.write(Table.empty(bags), path, force=True)
    with pytest.raises(DataError, match="not valid text"):
        ppdm.write(strings(["\ud800"]), path, force=True)


def test_xlsx_refuses_what_excel_would_cut(tmp_path):
    too_long = strings(["x" * 32_768]), strings(["😀" * 16_384])
    for table in *too_long, Table.from_numpy(np.zeros((1_048_576, 1))):
        with pytest.raises(DataError, match="Write CSV"):
            ppdm.write(table, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_text_that_looks_like_an_escape_comes_back_from_xlsx(tmp_path):
    table = strings(["a_x000D_b", "_x0041_", "_x005F_", "ax005F_b", "_xD83D_", "a\rb\x01"])
    ppdm.write(table, tmp_path / "out.xlsx")
    assert_same_table(ppdm.read(tmp_path / "out.xlsx", header=table.header), table)
