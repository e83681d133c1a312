"""NumPy arrays and SciPy's sparse ones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.interchange.values import LARGEST_EXACT_INTEGER
from weka_ppdm.support.errors import DataError, UsageError

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def from_numpy(
    values: ArrayLike, names: Sequence[str] | None, relation: str
) -> tuple[Header, Columns]:
    try:
        given: Any = np.ma.asarray(values)
        _check_exact(given, "from_numpy")
        matrix = np.array(given.astype(np.float64).filled(np.nan), order="F")
    except DataError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"from_numpy needs numbers: {error}.") from error
    return _header(matrix.shape, names, relation, "from_numpy"), Columns.of(list(matrix.T))


def from_scipy(matrix: Any, names: Sequence[str] | None, relation: str) -> tuple[Header, Columns]:
    from scipy.sparse import csr_array, issparse

    if not issparse(matrix):
        raise UsageError(f"from_scipy needs a sparse matrix, not {type(matrix).__name__}.")
    header = _header(matrix.shape, names, relation, "from_scipy")
    rows = csr_array(matrix, copy=True)
    rows.sum_duplicates()
    _check_exact(rows.data, "from_scipy")
    return header, Columns({}, rows.astype(np.float64))


def to_scipy(columns: Columns) -> "csr_array":
    from scipy.sparse import coo_array, csr_array

    shape = (columns.row_count, len(columns))
    matrix = csr_array(shape) if columns.sparse is None else columns.sparse.copy()
    if columns.dense:
        dense = coo_array(np.array(list(columns.dense.values())))
        indices = np.array(list(columns.dense), dtype=dense.row.dtype)
        matrix = matrix + csr_array((dense.data, (dense.col, indices[dense.row])), shape=shape)
    return matrix


def _check_exact(values: Any, caller: str) -> None:
    if values.dtype.kind in "cmM":
        raise DataError(f"{caller} needs real numbers, not {values.dtype}.")
    if values.dtype.kind in "iu":
        large = values[(values > LARGEST_EXACT_INTEGER) | (values < -LARGEST_EXACT_INTEGER)]
        if large := np.ma.compressed(large)[:1].tolist():
            raise DataError(f"{caller} could round {large[0]}. Convert to float first, if it may.")


def _header(
    shape: tuple[int, ...], names: Sequence[str] | None, relation: str, caller: str
) -> Header:
    if len(shape) != 2 or not shape[1]:
        raise DataError(f"{caller} needs rows x attributes, not the shape {shape}.")
    if names is None:
        names = [f"x{number + 1}" for number in range(shape[1])]
    return Header(relation, tuple(Attribute(str(name)) for name in names))
