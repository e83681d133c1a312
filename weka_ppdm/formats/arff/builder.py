"""Dense and sparse rows, gathered into tables."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.values import RowError
from weka_ppdm.formats.limits import ExpansionLimit
from weka_ppdm.support.errors import notify, quoted

# Strings and nested tables have no sparse form, so even an omitted one takes memory.
MAX_OMITTED_OBJECTS = 10_000_000
_TOO_MANY_OMITTED = (
    "Sparse rows omit more strings and relational values than the limit of "
    f"{MAX_OMITTED_OBJECTS:,}. Remove some of those attributes."
)
_OMITTED = object()


class TableBuilder:
    """Takes rows, and gives those since the last `flush`: a sparse table if any was sparse.

    As in WEKA, a string or nested table that a sparse row omits is the first in its column. That
    may lie ahead, so a flushed table is complete only once `completed` has given it.
    """

    def __init__(self, header: Header, outer: "TableBuilder | None" = None) -> None:
        self.header = header
        # Nested tables share their file's limit.
        own = ExpansionLimit(MAX_OMITTED_OBJECTS, RowError, _TOO_MANY_OMITTED)
        self._limit: ExpansionLimit = own if outer is None else outer._limit
        self._objects = frozenset(header.of_kind(Kind.STRING, Kind.RELATIONAL))
        # An attribute without labels has no first label to stand for an omitted value.
        self._unlabelled = [
            index for index in header.of_kind(Kind.NOMINAL) if not header.attributes[index].labels
        ]
        self._firsts: dict[int, Any] = {}
        self._omits = False
        self._never_given: set[int] = set()
        self._empty: Table | None = None
        self._rows: list[tuple[Sequence[int] | None, Sequence[Any]]] = []
        self._weights = array("d")

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, values: Sequence[Any], weight: float, indices: Sequence[int] | None) -> None:
        """`indices` increase, and are None for a dense row."""
        if indices is not None and (self._objects or self._unlabelled):
            omitted = len(self._objects) - len(self._objects.intersection(indices))
            self._omits |= omitted > 0
            self._limit.spend(omitted + len(self._unlabelled))
        self._rows.append((indices, values))
        self._weights.append(weight)

    def flush(self) -> Table:
        if not self._rows:
            if self._empty is None:
                self._empty = Table.empty(self.header)
            return self._empty
        sparse = any(indices is not None for indices, _ in self._rows)
        columns = self._sparse_columns() if sparse else self._dense_columns()
        weights = np.array(self._weights)
        self._rows, self._weights = [], array("d")
        return Table(self.header, columns, weights if (weights != 1).any() else None)

    def _dense_columns(self) -> Columns:
        by_column = zip(*(values for _, values in self._rows), strict=True)
        return Columns.of(
            [
                np.fromiter(values, object if index in self._objects else float, len(values))
                for index, values in enumerate(by_column)
            ]
        )

    def _sparse_columns(self) -> Columns:
        from scipy.sparse import csr_array

        height, width = len(self._rows), len(self.header.attributes)
        dense: dict[int, Column] = {i: np.full(height, _OMITTED, object) for i in self._objects}
        dense |= {index: np.full(height, math.nan) for index in self._unlabelled}
        numbers, places, ends = array("d"), array("i"), array("q", [0])
        for row, (indices, values) in enumerate(self._rows):
            for index, value in zip(indices or range(len(values)), values, strict=True):
                if index in dense:
                    dense[index][row] = value
                elif value or math.copysign(1, value) < 0:
                    numbers.append(value)
                    places.append(index)
            ends.append(len(places))
        parts = (np.array(numbers), np.array(places), np.array(ends, np.int32))
        return Columns(dense, csr_array(parts, shape=(height, width)))

    def completed(self, chunks: Iterable[Table]) -> Iterator[Table]:
        """The same chunks, each held back until the values that it omits are known."""
        held: list[Table] = []
        for chunk in chunks:
            held.append(chunk)
            for index in self._objects.difference(self._firsts) if len(chunk) else ():
                given = (v for v in chunk.columns[index] if v is not None and v is not _OMITTED)
                if (first := next(given, None)) is not None:
                    self._firsts[index] = first
            if not self._omits or len(self._firsts) == len(self._objects):
                yield from map(self._filled, held)
                held = []
        yield from map(self._filled, held)

    def _filled(self, chunk: Table) -> Table:
        if not self._omits or chunk.columns.sparse is None:
            return chunk
        dense = dict(chunk.columns.dense)
        for index in self._objects:
            known = index in self._firsts or index in self._never_given
            if not known and _OMITTED in dense[index]:
                self._never_given.add(index)
                name = quoted(self.header.names[index])
                notify(f"No row gives a value for {name}, so its omitted values are missing.")
            first = self._firsts.get(index)
            values = (first if value is _OMITTED else value for value in dense[index])
            dense[index] = np.fromiter(values, object, len(chunk))
        return replace(chunk, columns=Columns(dense, chunk.columns.sparse))

    def whole(self) -> Table:
        """The rows of one relational value."""
        (table,) = self.completed([self.flush()])
        return table
