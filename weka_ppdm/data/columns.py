"""How a table's values are held: as dense columns, some of which a sparse matrix may replace."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Column = NDArray[Any]
Rows = slice | Integers | Booleans

# A date is held as milliseconds since 1970.
DAY = 86_400_000


@dataclass(frozen=True, eq=False)
class Columns:
    """Column i is `dense[i]` if that exists, and otherwise column i of `sparse`.

    `sparse` has the whole table's shape, and stores nothing in a column that is dense.
    """

    dense: Mapping[int, Column]
    sparse: "csr_array | None" = None

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Columns":
        return cls(dict(enumerate(columns)))

    @classmethod
    def of_length(cls, columns: Sequence[Column], rows: int) -> "Columns":
        """There may be no columns, and the rows are still counted."""
        if columns:
            return cls.of(columns)
        from scipy.sparse import csr_array

        return cls({}, csr_array((rows, 0)))

    @classmethod
    def stacked(cls, parts: Sequence["Columns"]) -> "Columns":
        """Join parts of one table. A column that is sparse in any part is sparse in the whole."""
        parts = [part for part in parts if part.row_count] or parts[:1]
        shared = [i for i in parts[0].dense if all(i in part.dense for part in parts)]
        doubles = [i for i in shared if all(part.dense[i].dtype == np.float64 for part in parts)]
        # One large array gets huge pages, which are several times quicker to fill.
        matrix = np.empty((len(doubles), sum(part.row_count for part in parts)))
        room = dict(zip(doubles, matrix, strict=True))
        dense = {i: np.concatenate([p.dense[i] for p in parts], out=room.get(i)) for i in shared}
        if all(part.sparse is None for part in parts):
            return cls(dense)
        from scipy.sparse import vstack

        return cls(dense, vstack([part.as_sparse(dense).sparse for part in parts], format="csr"))

    def as_sparse(self, still_dense: Collection[int]) -> "Columns":
        """The same values, with every column in the sparse matrix but `still_dense`."""
        from scipy.sparse import csr_array

        dense = {index: self.dense[index] for index in still_dense}
        if self.sparse is not None and len(dense) == len(self.dense):
            return self
        shape = (self.row_count, len(self))
        stored = (csr_array(shape) if self.sparse is None else self.sparse).tocoo()
        values, rows, places = [stored.data], [stored.row], [stored.col]
        for index in self.dense.keys() - dense.keys():
            column = self.dense[index]
            rows.append(np.flatnonzero((column != 0) | np.signbit(column)))
            values.append(column[rows[-1]])
            places.append(np.full(len(rows[-1]), index))
        where = (np.concatenate(rows), np.concatenate(places))
        return Columns(dense, csr_array((np.concatenate(values), where), shape=shape))

    @property
    def row_count(self) -> int:
        if self.sparse is not None:
            return int(self.sparse.shape[0])
        return len(self.dense[0]) if self.dense else 0

    def __len__(self) -> int:
        return len(self.dense) if self.sparse is None else int(self.sparse.shape[1])

    def __iter__(self) -> Iterator[Column]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Column: ...
    @overload
    def __getitem__(self, index: slice) -> list[Column]: ...
    def __getitem__(self, index: int | slice) -> Column | list[Column]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        index = range(len(self))[index]
        if index in self.dense:
            return self.dense[index]
        stored = slice(*self._by_column.indptr[index : index + 2])
        column = np.zeros(self.row_count)
        column[self._by_column.indices[stored]] = self._by_column.data[stored]
        return column

    @cached_property
    def _by_column(self) -> "csc_array":
        assert self.sparse is not None
        return self.sparse.tocsc()

    def take(self, rows: Rows) -> "Columns":
        dense = {index: column[rows] for index, column in self.dense.items()}
        return Columns(dense, None if self.sparse is None else self.sparse[rows])

    def keep(self, indices: Sequence[int]) -> "Columns":
        dense = {new: self.dense[old] for new, old in enumerate(indices) if old in self.dense}
        if self.sparse is None:
            return Columns(dense)
        return Columns(dense, self.sparse[:, list(indices)].sorted_indices())

    def replaced(self, columns: Mapping[int, Column]) -> "Columns":
        sparse = self.sparse
        if sparse is not None:
            # The old values must go, or a writer of sparse rows could publish them.
            entries = sparse.tocoo()
            kept = ~np.isin(entries.col, list(columns))
            where = (entries.row[kept], entries.col[kept])
            sparse = type(sparse)((entries.data[kept], where), shape=sparse.shape)
        return Columns({**self.dense, **columns}, sparse)


def is_known(column: Column) -> Booleans:
    known = np.not_equal(column, np.array(None)) if column.dtype == object else ~np.isnan(column)
    return np.asarray(known)
