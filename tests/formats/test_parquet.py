import datetime
import io
import json
import os
import random
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from scipy import sparse

import weka_ppdm as ppdm
from tests.formats.strategies import tables
from tests.support import assert_same_table
from tests.tables import people
from weka_ppdm import Attribute, DataError, Header, Notice, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.buffering import IN_MEMORY
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parquet import read_parquet, write_parquet
from weka_ppdm.formats.parquet.panics import hidden_panics


def ours(table):
    buffer = io.BytesIO()
    write_parquet(Parts.of(table), buffer, "a.parquet")
    return buffer.getvalue()


def theirs(arrow_table, **options):
    buffer = io.BytesIO()
    pq.write_table(arrow_table, buffer, **options)
    return buffer.getvalue()


def read(content):
    return read_parquet(io.BytesIO(content), "a.parquet", ReadOptions(), IN_MEMORY).whole()


def plain(attribute, column):
    if attribute.holds_objects:
        return list(column)
    value = (lambda index: attribute.labels[int(index)]) if attribute.labels else float
    return [None if np.isnan(number) else value(number) for number in column]


@pytest.mark.slow
@given(tables())
def test_any_table_comes_back_and_pyarrow_sees_its_values(table):
    content = ours(table)
    assert_same_table(read(content), table)
    assert read(content).header.to_dict() == table.header.to_dict()
    judged = pq.ParquetFile(io.BytesIO(content)).read()
    for attribute, column, seen in zip(
        table.header.attributes, table.columns, judged.columns, strict=False
    ):
        if attribute.kind not in (Kind.DATE, Kind.RELATIONAL):
            assert seen.to_pylist() == plain(attribute, column)


def test_the_whole_header_the_weights_and_the_guarantees_are_kept(tmp_path):
    bag = replace(people(3), weights=np.array([1, 2, 0.5]))
    attributes = (
        Attribute("*", Kind.DATE, date_pattern="dd/MM/yyyy", weight=2),
        Attribute("row_weight", Kind.NOMINAL, ("z", "unused", "a"), labels_inferred=True),
        Attribute("^b.*$", Kind.RELATIONAL, nested=bag.header),
    )
    bags = np.fromiter([bag, None, Table.empty(bag.header)], object)
    columns = Columns.of([np.array([0, np.nan, 864e5]), np.array([2, 0, np.nan]), bags])
    guarantees = ppdm.AdditiveNoise().protect(people(3)).table.guarantees
    table = Table(Header("r", attributes, 1), columns, np.array([3, 1, 0.25]), guarantees)
    ppdm.write(table, tmp_path / "a.parquet")
    back = ppdm.read(tmp_path / "a.parquet")
    assert_same_table(back, table)
    assert (back.header.to_dict(), back.guarantees) == (table.header.to_dict(), guarantees)
    judged = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert judged[2]["*"] == datetime.datetime(1970, 1, 2)
    assert judged[0]["^b.*$"][1]["name"] == "person 1"


@pytest.mark.parametrize(
    ("array", "kind", "column"),
    [
        (pa.array([1, None], pa.int8()), "numeric", [1, np.nan]),
        (pa.array([-(2**53), 1]), "numeric", [-(2**53), 1]),
        (pa.array([2**53 + 1, None]), "string", ["9007199254740993", None]),
        (pa.array([2**64 - 1], pa.uint64()), "string", [str(2**64 - 1)]),
        (pa.array([Decimal("19.99"), None], pa.decimal128(38, 18)), "numeric", [19.99, np.nan]),
        (pa.array([Decimal("0.10000000000000000001")]), "string", ["0.10000000000000000001"]),
        (pa.array([True, None, False]), "nominal", [1, np.nan, 0]),
        (pa.array(["z", None, "a"]), "nominal", [1, np.nan, 0]),
        (pa.array([b"z", b"a"]), "nominal", [1, 0]),
        (pa.array(["z", "a"]).dictionary_encode(), "nominal", [1, 0]),
        (pa.array([f"n{i}" for i in range(200)]), "string", [f"n{i}" for i in range(200)]),
        (pa.array([None, None]), "numeric", [np.nan, np.nan]),
        (pa.array([1, None], pa.date32()), "date", [864e5, np.nan]),
        (pa.array([1_500_000], pa.timestamp("us", "Asia/Tokyo")), "date", [1500]),
        (pa.array([1500, None], pa.duration("ms")), "numeric", [1.5, np.nan]),
        (pa.array([datetime.time(9, 30)]), "nominal", [0]),
    ],
)
@pytest.mark.parametrize("flavor", [None, "spark"])
def test_other_programs_types(tmp_path, array, kind, column, flavor):
    table = read(theirs(pa.table({"x": array}), flavor=flavor))
    [attribute] = table.header.attributes
    assert attribute.kind == kind
    assert attribute.labels_inferred == (kind == "nominal" and array.type != pa.bool_())
    assert_array_equal(table.columns[0], column)
    ppdm.write(table, tmp_path / "a.arff")
    assert_same_table(ppdm.read(tmp_path / "a.arff"), table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (theirs(pa.table({"x": [2**60]})), "would round 1152921504606846976"),
        (theirs(pa.table({"x": pa.array([1], pa.timestamp("us"))})), "cut to milliseconds"),
        (pd.DataFrame({"x": [1, 2, 3]}, index=[5, 1, 2]).to_parquet(), "unnamed pandas index"),
    ],
    ids=["integer", "time", "index"],
)
def test_what_is_not_read_as_it_stands_is_named(content, message):
    with pytest.warns(Notice, match=message):
        assert read(content).header.names == ("x",)


def test_sparks_timestamps_reach_the_far_years():
    times = [datetime.datetime(9999, 12, 31), datetime.datetime(1600, 1, 1), None]
    as_spark = {"flavor": "spark", "store_schema": False}
    table = read(theirs(pa.table({"x": times}), **as_spark))
    assert table.columns[0].astype("datetime64[ms]").tolist() == times
    with pytest.raises(DataError, match="outside the years"):
        read(theirs(pa.table({"x": [times]}), **as_spark))


def test_a_map_is_relational():
    table = read(theirs(pa.table({"x": pa.array([[("a", 7)]], pa.map_(pa.string(), pa.int8()))})))
    assert table.columns[0][0].to_liac()["data"] == [["a", 7]]


def test_structs_are_flattened_and_lists_become_relational():
    rows = [{"at": {"x": 1, "y": 2}, "tags": ["b", "a"]}, {"at": None, "tags": None}]
    table = read(theirs(pa.Table.from_pylist([*rows, {"tags": []}, {"tags": ["b"]}])))
    assert table.header.names == ("at.x", "at.y", "tags")
    assert_array_equal(table.columns[1], [2, np.nan, np.nan, np.nan])
    bags = [None if bag is None else list(bag.columns[0]) for bag in table.columns[2]]
    assert bags == [[1, 0], None, [], [1]]


def with_description(change):
    content = ours(ppdm.AdditiveNoise().protect(people()).table)
    description = json.loads(pq.read_metadata(io.BytesIO(content)).metadata[b"weka-ppdm"])
    table = change(pq.read_table(io.BytesIO(content)), description)
    return theirs(table.replace_schema_metadata({"weka-ppdm": json.dumps(description)}))


def test_a_guarantee_does_not_cover_a_column_that_was_added_later():
    assert read(with_description(lambda table, _: table)).guarantees
    content = with_description(lambda table, _: table.append_column("raw", table["age"]))
    with pytest.warns(Notice, match="Guarantees are ignored"):
        assert not read(content).guarantees


def test_a_newer_version_is_refused():
    content = with_description(lambda table, stored: stored.update(version=2) or table)
    with pytest.raises(DataError, match="newer weka-ppdm"):
        read(content)


def many_zeros():
    buffer, zeros = io.BytesIO(), pa.table({"x": pa.nulls(10**7, pa.int8())})
    with pq.ParquetWriter(buffer, zeros.schema, write_statistics=False) as writer:
        for _ in range(7):
            writer.write_table(zeros)
    return buffer.getvalue()


def one_long_text_in_every_row():
    array = pa.DictionaryArray.from_arrays(np.zeros(10**4, np.int32), ["x" * 10**5])
    return theirs(pa.table({"x": array}), store_schema=False)


def deep_nesting():
    value = 1
    for _ in range(70):
        value = {"x": value}
    return theirs(pa.table({"x": [value]}), store_schema=False)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "not a Parquet file"),
        (lambda: b"a,b\n1,2\n", "not a Parquet file"),
        (lambda: ours(people())[:-9], "cut short"),
        (lambda: b"PAR1" + b"\xff" * 99 + b"PAR1", "damaged"),
        (lambda: theirs(pa.table({"x": [b"\xff"]})), "'x' holds Binary"),
        (many_zeros, "expands"),
        (one_long_text_in_every_row, "expands"),
        (deep_nesting, "nested over"),
    ],
)
def test_bad_files_are_refused(make, message):
    with pytest.raises(DataError, match=f"a.parquet: .*{message}"):
        read(make())


def test_damage_anywhere_gives_a_table_or_a_clear_error(capfd):
    content, chance, refused = ours(people(20)), random.Random(0), 0
    for _ in range(200):
        damaged = bytearray(content)
        damaged[chance.randrange(len(content))] = chance.randrange(256)
        try:
            read(bytes(damaged))
        except DataError:
            refused += 1
    assert refused
    assert capfd.readouterr().err == ""


def test_a_read_that_succeeds_swallows_nothing(capfd):
    with hidden_panics():
        os.write(2, b"from another thread")
    os.write(2, b", and later")
    assert capfd.readouterr().err == "from another thread, and later"


def test_a_huge_sparse_table_is_not_made_dense():
    with pytest.raises(DataError, match="write ARFF"):
        ours(Table.from_scipy(sparse.eye(10**4)))
