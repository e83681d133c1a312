import datetime
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import arff
import weka_ppdm as ppdm
from tests.support import IRIS, assert_same_table
from tests.tables import people
from weka_ppdm import DataError, Notice, Table

SPARSE = "@relation r\n@attribute x real\n@attribute c {a,b}\n@attribute y real\n@data\n"
SPARSE += "{0 1.5}\n{1 b, 2 ?}\n{2 4}\n"


def only_column(values):
    table = Table.from_pandas(pd.DataFrame({"x": values}))
    return table.header.attributes[0], table.columns[0]


def test_a_table_comes_back_from_pandas():
    frame = people().to_pandas()
    assert list(frame["group"].cat.categories) == ["a", "b", "c"]
    assert frame["name"][3] == "person 3"
    assert_same_table(Table.from_pandas(frame), people())


@pytest.mark.parametrize(
    ("values", "labels", "column"),
    [
        (["b", None, "a"], ("a", "b"), [1, np.nan, 0]),
        (pd.Series(["b", None, "a"], dtype=object), ("a", "b"), [1, np.nan, 0]),
        (pd.Categorical([2, None, 7], [7, 5, 2]), ("7", "5", "2"), [2, np.nan, 0]),
        (["a", 1, None], ("1", "a"), [1, 0, np.nan]),
    ],
)
def test_labels_from_a_frame_are_not_public(values, labels, column):
    attribute, ours = only_column(values)
    assert (attribute.labels, attribute.labels_inferred) == (labels, True)
    assert_array_equal(ours, column)


@pytest.mark.parametrize(
    ("values", "kind", "column"),
    [
        (pd.array([1, None], "Int8"), "numeric", [1, np.nan]),
        (pd.array([1.5, None], "float64[pyarrow]"), "numeric", [1.5, np.nan]),
        (pd.array([True, None], "boolean"), "nominal", [1, np.nan]),
        (pd.arrays.SparseArray([0, 2.0], fill_value=0), "numeric", [0, 2]),
        ([None, None], "numeric", [np.nan, np.nan]),
        ([2**53, 1], "numeric", [2**53, 1]),
        ([2**53 + 1, 1], "string", ["9007199254740993", "1"]),
        (pd.array([2**53 + 1, None], "Int64"), "string", ["9007199254740993", None]),
        ([Decimal("19.990"), None], "numeric", [19.99, np.nan]),
        ([Decimal("0.10000000000000000001")], "string", ["0.10000000000000000001"]),
        ([datetime.date(1970, 1, 2), None], "date", [86_400_000, np.nan]),
        (pd.to_datetime(["1970-01-01 01:00:01+01:00", None]), "date", [1000, np.nan]),
        (pd.to_timedelta(["90s", None]), "numeric", [90, np.nan]),
    ],
)
def test_pandas_types(values, kind, column):
    attribute, ours = only_column(values)
    assert attribute.kind == kind
    assert_array_equal(ours, column)


def test_dates_come_back_from_pandas_and_a_named_index_is_kept():
    days = pd.to_datetime(["2020-02-29 10:30:00.250", None]).as_unit("ms")
    frame = pd.DataFrame({"when": days}, index=pd.Index([4.0, 7.0], name="id"))
    pd.testing.assert_frame_equal(Table.from_pandas(frame).to_pandas(), frame.reset_index())


def test_a_table_does_not_share_memory_with_a_frame():
    frame = pd.DataFrame({"x": [1.0]})
    table = Table.from_pandas(frame)
    frame.iloc[0, 0] = 2
    back = table.to_pandas()
    back.iloc[0, 0] = 3
    assert table.columns[0][0] == 1


@pytest.mark.parametrize("convert", [Table.to_pandas, Table.to_liac])
def test_lost_weights_are_named(convert):
    with pytest.warns(Notice, match="cannot hold weights"):
        convert(replace(people(), weights=np.full(90, 2.0)))


def test_a_sparse_matrix_stays_sparse():
    matrix = sparse.coo_array(([1, 2, 3], ([0, 0, 99_999], [5, 5, 9_999])))
    table = Table.from_scipy(matrix)
    assert not table.columns.dense
    assert (table.to_scipy() != matrix.tocsr()).nnz == 0
    with pytest.raises(DataError, match="to_scipy"):
        table.to_pandas()


def test_to_scipy_agrees_with_to_numpy():
    mixed = Table.from_scipy(sparse.eye(3)).with_columns({1: np.array([np.nan, 0, 7])})
    for table in (people(), mixed):
        assert_array_equal(table.to_scipy().toarray(), table.to_numpy())


def test_a_masked_value_is_missing():
    assert_array_equal(Table.from_numpy(np.ma.array([[1, 2]], mask=[[0, 1]])).columns[1], [np.nan])


@pytest.mark.parametrize("encode_nominal", [False, True])
@pytest.mark.parametrize("return_type", [arff.DENSE, arff.DENSE_GEN])
def test_what_liac_loads_is_what_we_read(return_type, encode_nominal):
    loaded = arff.loads(IRIS.read_text("utf-8"), encode_nominal, return_type)
    assert_same_table(Table.from_liac(loaded), ppdm.read(IRIS))


@pytest.mark.parametrize("return_type", [arff.LOD, arff.LOD_GEN, arff.COO])
def test_sparse_rows_to_and_from_liac(return_type):
    table = Table.from_liac(arff.loads(SPARSE, return_type=return_type))
    assert table.columns.sparse is not None
    assert_array_equal(table.to_numpy(), [[1.5, 0, 0], [0, 1, np.nan], [0, 0, 4]])
    assert table.to_liac()["data"] == arff.loads(SPARSE, return_type=arff.LOD)["data"]


def test_we_read_what_liac_dumps_of_our_table(tmp_path):
    (tmp_path / "a.arff").write_text(arff.dumps(people().to_liac()))
    assert_same_table(ppdm.read(tmp_path / "a.arff"), people())


@pytest.mark.parametrize(
    ("convert", "given", "message"),
    [
        (Table.from_pandas, [[1]], "needs a DataFrame"),
        (Table.from_pandas, pd.DataFrame(), "no columns"),
        (Table.from_pandas, pd.DataFrame({"x": [[1]]}), "'x' holds list"),
        (Table.from_pandas, pd.DataFrame([[1, 2]], columns=["x", "x"]), "named 'x'"),
        (Table.from_numpy, [[2**53 + 1]], "could round 9007199254740993"),
        (Table.from_numpy, [[1j]], "real numbers"),
        (Table.from_scipy, np.eye(2), "needs a sparse matrix"),
        (Table.from_liac, {}, "needs a dictionary"),
        (Table.from_liac, {"attributes": [("c", ["a"])], "data": [["b"]]}, "'c' is nominal.*'b'"),
        (Table.from_liac, {"attributes": [("x", "REAL")], "data": [[1, 2]]}, "Row 1 has 2"),
    ],
)
def test_what_cannot_be_a_table_is_refused(convert, given, message):
    with pytest.raises(ppdm.PPDMError, match=message):
        convert(given)
