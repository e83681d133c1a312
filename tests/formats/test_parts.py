"""However a file or a table is cut, its rows, notices, errors and bytes are the same."""

import datetime
import gzip
import os
import random
import warnings
from dataclasses import replace
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.formats.strategies import ROWS_HEADER, random_rows, tables_of_every_kind
from tests.formats.test_csv_read import SAVED_OTHERWISE
from tests.support import assert_same_table
from tests.tables import people
from weka_ppdm import Attribute, DataError, Header, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.formats import parquet
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.io import read_parts, read_with, write_parts
from weka_ppdm.formats.labels import count_distinct
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parquet import slices
from weka_ppdm.support import spool
from weka_ppdm.support.errors import FileError, PPDMError
from weka_ppdm.support.spool import Spool

# The cells of a column come from one or two of these.
CELLS = [
    ["1", "2", "-7", "10", "0"],
    ["1.5", "0.25", "1e3", "inf"],
    ["1.234", "12.500", "3"],
    ["1,5", "0,25", "1.234,5"],
    ["1,234", "12,500", "1,234.5"],
    ["$1", "$2.50", "($7.00)", "$"],
    ["5%", "€3", "7-"],
    ["007", "+00000001", "1234567890123456789"],
    ["", "", "NA", "?", "-", "none", " "],
    ["2024-03-25", "2024-02-01", "2024-03-25 14:30", "2024-03-25T14:30:01.5001+02:00"],
    ["01/02/2024", "03/04/2024", "5/6/24"],
    ["01/02/2024", "13/01/2024", "01/13/2024", "1-Dec-85"],
    ["45323", "45324.5"],
    ["red", "red ", "caf\xe9", "cafe\u0301", "'=1", "a", "b", "Total"],
    ["two\nlines", 'a "b"\r\n\nc', "x;y", "5' 3\""],
    [f"word{index}" for index in range(200)],
]
DAMAGE = [b'"', b"\n", b"\r", b",", b"\0", b"\xff", b"\n\n"]
OPTIONS = [
    *[{}] * 6,
    {"rows_apart": True},
    {"decimal": ","},
    {"missing": "-7,red"},
    {"header_row": 0},
    {"header_row": 3},
    {"types": "a=numeric"},
    {"types": "a=nominal"},
    {"types": "a=date"},
    {"types": "a=date:dd/MM/yyyy"},
    {"encoding": "utf-16"},
    {"header": Header("r", (Attribute("a", Kind.NOMINAL, ("red", "a", "b", "1", "2")),))},
]


def messy_sheet(chance):
    separator, end = chance.choice(",,;\t"), chance.choice(["\n", "\n", "\r\n", "\r"])
    columns = []
    for name in ["a", "b", ""][: chance.randint(1, 3)]:
        usual, rare = chance.choices(CELLS, k=2)
        share = chance.choice([0, 0.1, 0.5])
        kinds = chance.choices([usual, rare], [1 - share, share], k=14)
        columns.append([name, *map(chance.choice, kinds)])
    rows = list(zip(*columns, strict=True))[: chance.choice([1, 4, 15, 15])]

    def spelled(cell):
        quoted = '"' + cell.replace('"', '""') + '"'
        return quoted if separator in cell or "\n" in cell else cell

    options = chance.choice(OPTIONS)
    text = "".join(separator.join(map(spelled, row)) + end for row in rows)
    content = text.encode(options.get("encoding", "utf-8"))
    while chance.random() < 0.2:
        at = chance.randrange(len(content))
        content = content[:at] + chance.choice(DAMAGE) + content[at:]
    return content, options


def outcome(call):
    """The result or the error's words, and the notices."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = call()
        except PPDMError as error:
            result = str(error)
    return result, [str(one.message) for one in caught]


def assert_read_alike(path, block_bytes, **options):
    options = ReadOptions(**options)
    whole, notices = outcome(lambda: read_with(path, options))
    parts, said = outcome(lambda: read_parts(path, options, Buffering(Spool, block_bytes)))
    assert said == notices
    if isinstance(whole, str) or isinstance(parts, str):
        assert parts == whole
        return None
    path.unlink()
    tables, said = outcome(lambda: list(parts))
    assert not said and tables
    for table in tables:
        assert table.header.to_dict() == parts.header.to_dict() == whole.header.to_dict()
        assert (table.weights is None) == (whole.weights is None)
        assert set(table.columns.dense) == set(whole.columns.dense)
    assert (parts.row_count, parts.guarantees) == (len(whole), whole.guarantees)
    assert_same_table(parts.whole(), whole)
    return tables


@pytest.mark.slow
def test_messy_sheets(tmp_path):
    chance, path, cut = random.Random(0), tmp_path / "in.csv", 0
    for _ in range(120):
        content, options = messy_sheet(chance)
        path.write_bytes(content)
        cut += len(assert_read_alike(path, chance.choice([1, 20, 50]), **options) or ()) > 1
    assert cut > 25


@pytest.mark.parametrize(
    "text",
    [
        *SAVED_OTHERWISE.values(),
        "a,b\n1,2\nTotal,2\n3,4\nTotal,8\n\n",
        "a\n$1\n$2\n5\n€3\n",
        "a;b\n1.5;x\n1,5;x\n2,5;x\n",
        "a\n1\n+00000001\n20000000\n",
        "a\n" + "".join(f"w{index % 10}\n" for index in range(11)),
        "a\n" + "".join(f"w{index % 10}\n" for index in range(12)),
    ],
    ids=range(len(SAVED_OTHERWISE) + 6),
)
def test_sheets_as_people_save_them_a_row_at_a_time(tmp_path, text):
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert_read_alike(tmp_path / "in.csv.gz", 1)


@pytest.mark.slow
def test_messy_arff(tmp_path):
    chance, path = random.Random(0), tmp_path / "in.arff"
    other = Header(
        "r", (Attribute("s", Kind.NOMINAL, ("w",)), Attribute("c", Kind.NOMINAL, ("a",)))
    )
    for _ in range(150):
        rows = [random_rows(chance), "{0 1}\n", "{1 a}\n", "1,a,?,2\n"]
        path.write_text(ROWS_HEADER + "".join(chance.choices(rows, k=3)), "utf-8", newline="")
        assert_read_alike(path, chance.randint(2, 30), header=chance.choice([None, None, other]))


def test_a_guarantee_is_checked_against_all_the_rows(tmp_path):
    path = tmp_path / "out.arff"
    ppdm.write(ppdm.AdditiveNoise().protect(people(9)), path)
    assert read_parts(path, ReadOptions(), Buffering(Spool, 50)).guarantees
    path.write_bytes(path.read_bytes() + path.read_bytes().splitlines(keepends=True)[-1])
    with pytest.warns(ppdm.Notice, match="10 rows.*given for 9"):
        assert not read_parts(path, ReadOptions(), Buffering(Spool, 50)).guarantees


@pytest.mark.parametrize("group_rows", [3, 100])
@pytest.mark.parametrize("rows_apart", [False, True])
def test_other_programs_parquet_is_typed_over_all_its_slices(tmp_path, group_rows, rows_apart):
    def ending_in(last, usual, kind=None):
        return pa.array([None, *[usual] * 10, last], kind)

    day = datetime.datetime(2024, 3, 25)
    columns = {
        "id": ending_in(2**53 + 1, 1),
        "money": ending_in(Decimal("0.10000000000000000001"), Decimal("19.99")),
        "time": ending_in(day.replace(second=1), day),
        "fine": ending_in(day.replace(microsecond=1500), day.replace(microsecond=1)),
        "span": ending_in(1500, 1, pa.duration("ms")),
        "label": ending_in("a", "z"),
        "category": ending_in("a", "z").dictionary_encode(),
        "name": pa.array([f"n{index}" for index in range(12)]),
        "repeated": pa.array([f"n{index % 10}" for index in range(12)]),
        "struct": ending_in({"*": "b", "n": 1}, {"*": "c", "n": None}),
        "list": ending_in(["a", "b"], ["z"]),
        "map": ending_in([("a", 1)], [], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=group_rows)
    assert len(assert_read_alike(tmp_path / "a.parquet", 80, rows_apart=rows_apart)) > 3


def test_a_parquet_file_that_changes_while_it_is_read_is_refused(tmp_path, monkeypatch):
    path, metadata = tmp_path / "a.parquet", slices.SliceReader.metadata
    ppdm.write(people(9), path)

    def after_saving_again(slices):
        path.write_bytes(path.read_bytes())
        return metadata(slices)

    os.utime(path, (0, 0))
    monkeypatch.setattr(slices.SliceReader, "metadata", after_saving_again)
    with pytest.raises(DataError, match="changed while it was read"):
        ppdm.read(path)


def test_distinct_texts_are_counted_exactly_in_piles():
    values = np.random.default_rng(0).integers(0, 700, 1000).astype(str)
    blocks = [pl.Series([*block, None]) for block in np.split(values, 10)]
    assert count_distinct(blocks, 1000, Buffering(Spool, 1000)) == len(set(values))


def cut(table, rows):
    tables = [table.take(slice(at, at + rows)) for at in range(0, len(table) + 1, rows)]
    return Parts(table.header, len(table), tables.__iter__, table.guarantees)


def written(parts, path):
    def write():
        write_parts(parts, path, force=True, formula_guard=True)
        return path.read_bytes()

    return outcome(write)


@pytest.mark.slow
@settings(max_examples=100)
@given(tables_of_every_kind(), st.sampled_from([".arff", ".csv", ".tsv.gz", ".xrff"]))
def test_text_has_the_same_bytes(tmp_path, table, suffix):
    path = tmp_path / f"out{suffix}"
    assert written(cut(table, 1), path) == written(Parts.of(table), path)


@pytest.mark.parametrize("pattern", ["dd.MM.yy", "yy-MM-dd HH:mm:ss.SSS"])
@pytest.mark.parametrize("suffix", [".arff", ".csv"])
def test_a_date_pattern_holds_the_dates_of_every_part(tmp_path, pattern, suffix):
    header = Header("r", (Attribute("d", Kind.DATE, date_pattern=pattern),))
    dates, path = [0, 1000, 1001, 864e5, -864e10 / 2, np.nan], tmp_path / f"out{suffix}"
    for seed in range(12):
        table = Table(header, Columns.of([np.random.default_rng(seed).choice(dates, 4)]))
        assert written(cut(table, 1), path) == written(Parts.of(table), path)
        np.testing.assert_array_equal(ppdm.read(path).columns[0], table.columns[0])


@pytest.mark.slow
@settings(max_examples=30)
@given(tables_of_every_kind(sparse=False))
def test_parquet_is_written_group_by_group(tmp_path, monkeypatch, table):
    monkeypatch.setattr(parquet, "GROUP_VALUES", 1)
    monkeypatch.setattr(parquet, "LEAST_GROUP_ROWS", 1)
    table, path = table.take(np.arange(5 * len(table)) // 5), tmp_path / "out.parquet"
    written(Parts.of(table), path)
    judged = pq.ParquetFile(path).read()
    written(cut(table, 1), path)
    assert str(pq.ParquetFile(path).read().to_pylist()) == str(judged.to_pylist())
    if len(table) and not table.header.of_kind(Kind.RELATIONAL):
        assert pq.ParquetFile(path).num_row_groups == len(table)
    assert_same_table(ppdm.read(path), table)
    assert_read_alike(path, 100)


@pytest.mark.parametrize("suffix", [".arff", ".csv.gz", ".parquet", ".xrff", ".xlsx"])
def test_one_pass_and_a_failure_in_it_is_itself(tmp_path, suffix):
    table = ppdm.AdditiveNoise().protect(ppdm.Table.from_numpy(np.eye(3))).table
    path, passes = tmp_path / f"out{suffix}", []

    def tables(failure):
        passes.append(failure)
        yield table
        if failure:
            raise failure

    for failure in (DataError("x"), OSError(5, "x"), KeyboardInterrupt(), MemoryError()):
        with pytest.raises(type(failure)) as raised:
            written_parts = replace(Parts.of(table), tables=partial(tables, failure))
            write_parts(written_parts, path, force=False, formula_guard=True)
        assert raised.value is failure
        assert not list(tmp_path.iterdir())
    written(replace(Parts.of(table), tables=partial(tables, None)), path)
    assert passes.count(None) == 1 and ppdm.read(path).guarantees == table.guarantees


@pytest.mark.parametrize("suffix", [".arff", ".csv", ".parquet"])
def test_a_temporary_folder_that_takes_nothing_is_named(tmp_path, monkeypatch, suffix):
    ppdm.write(people(9), tmp_path / f"in{suffix}")
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    if suffix != ".parquet":
        assert read_parts(tmp_path / f"in{suffix}", ReadOptions()).row_count == 9
        monkeypatch.setattr("weka_ppdm.formats.io.SMALL_TEXT_BYTES", 10)
    with pytest.raises(FileError, match=r"absent.*TMPDIR"):
        read_parts(tmp_path / f"in{suffix}", ReadOptions())
