import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from weka_ppdm import Attribute, DataError, Header, Notice, Table
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Kind
from weka_ppdm.formats.headers import conform, shared_header

X = Attribute("x")


def nominal(labels, inferred=False):
    return Attribute("c", Kind.NOMINAL, tuple(labels), labels_inferred=inferred)


def header(*attributes):
    return Header("r", attributes)


ROWS = Table(header(nominal("ba"), X), Columns.of([np.array([0, np.nan, 1]), np.arange(3.0)]))


@pytest.mark.parametrize(
    ("one", "other", "labels", "inferred"),
    [
        (nominal("zb"), nominal("ab"), "zba", False),
        (nominal("bz", True), nominal("ab", True), "abz", True),
        (nominal("ab", True), nominal("zb"), "zba", True),
        (nominal("b", True), nominal("zb"), "zb", False),
    ],
)
def test_shared_labels_are_public_only_if_all_were_declared(one, other, labels, inferred):
    shared = shared_header([header(X, one), header(other, X)]).attributes[1]
    assert (shared.labels, shared.labels_inferred) == (tuple(labels), inferred)


@pytest.mark.parametrize(
    ("patterns", "shared"),
    [
        (["dd/MM/yyyy", "yyyy-MM-dd"], "dd/MM/yyyy"),
        (["yyyy-MM-dd", "dd/MM/yyyy HH:mm"], "dd/MM/yyyy HH:mm"),
        ([None, "yyyy-MM-dd'T'HH:mm:ss.SSS"], "yyyy-MM-dd'T'HH:mm:ss.SSS"),
        (["dd/MM/yy", "yyyy-MM-dd"], "yyyy-MM-dd"),
        (["yyyy-MM-dd", "HH:mm"], "yyyy-MM-dd'T'HH:mm:ss"),
    ],
)
def test_a_shared_date_pattern_shows_what_each_tables_did(patterns, shared):
    headers = [header(Attribute("d", Kind.DATE, date_pattern=one)) for one in patterns]
    assert shared_header(headers).attributes[0].date_pattern == shared


def test_rows_are_fitted_by_name():
    assert_array_equal(
        conform(ROWS, header(X, nominal("abc"))).to_numpy(), [[0, 1], [1, np.nan], [2, 0]]
    )
    with pytest.warns(Notice, match="Dropped 'x'"):
        texts = conform(ROWS, header(Attribute("c", Kind.STRING)))
    assert list(texts.columns[0]) == ["b", None, "a"]
    assert_array_equal(conform(texts, header(nominal("ab"))).columns[0], [1, np.nan, 0])


def test_an_omitted_sparse_value_keeps_its_label():
    table = Table(ROWS.header, Columns({}, sparse.csr_array([[0.0, 5], [1, 0]])))
    fitted = conform(table, header(nominal("ab"), X))
    assert fitted.columns.sparse is not None
    assert_array_equal(fitted.to_numpy(), [[1, 5], [0, 0]])


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (header(nominal("bc"), X), "Row 3 of 'c' is 'a'"),
        (header(nominal("ab"), X, Attribute("y")), "has 'y', but the rows do not"),
        (header(Attribute("c"), X), "'c' is nominal, but the header says numeric"),
    ],
)
def test_rows_that_do_not_fit_are_refused(wanted, message):
    with pytest.raises(DataError, match=message):
        conform(ROWS, wanted)
