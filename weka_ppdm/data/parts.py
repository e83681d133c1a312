"""A table that need not fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from weka_ppdm.data.columns import Columns, Floats
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.table import Table, concatenate
from weka_ppdm.support.spool import Store

Piece = TypeVar("Piece")


@dataclass(frozen=True, eq=False)
class Parts:
    """A table as runs of consecutive rows, which can be gone through any number of times.

    There is always a part, though it may have no rows. Every pass gives the same rows. Either
    all the parts have weights, or none has.
    """

    header: Header
    row_count: int
    tables: Callable[[], Iterator[Table]]
    guarantees: tuple[Guarantee, ...] = ()

    @classmethod
    def of(cls, table: Table) -> "Parts":
        return cls(table.header, len(table), lambda: iter([table]), table.guarantees)

    @classmethod
    def frozen(
        cls, chunks: Iterable[Table], store: Store[tuple[Columns, Floats | None]]
    ) -> "Parts":
        """One chunk or more, taken once. If any has weights or is sparse, all the parts are so."""
        rows, weighted = 0, False
        dense: set[int] | None = None
        for chunk in chunks:
            if len(chunk):
                # Without the header, whose labels may be many.
                store.append((chunk.columns, chunk.weights))
                rows, weighted = rows + len(chunk), weighted or chunk.weights is not None
            if len(chunk) and chunk.columns.sparse is not None:
                dense = set(chunk.columns.dense).intersection(
                    chunk.columns.dense if dense is None else dense
                )
        if not rows:
            return cls.of(chunk)
        header = chunk.header

        def tables() -> Iterator[Table]:
            for columns, weights in store:
                yield Table(
                    header,
                    columns if dense is None else columns.as_sparse(sorted(dense)),
                    np.ones(columns.row_count) if weighted and weights is None else weights,
                )

        return cls(header, rows, tables, chunk.guarantees)

    def __iter__(self) -> Iterator[Table]:
        return self.tables()

    def map(self, change: Callable[[Table], Table]) -> "Parts":
        """The parts that `change` gives, row for row. It runs again in every pass."""
        header = change(Table.empty(self.header)).header
        return replace(self, header=header, tables=lambda: map(change, self))

    def with_origin(self, origin: Origin) -> "Parts":
        header = replace(self.header, origin=origin)
        return replace(
            self, header=header, tables=lambda: (replace(x, header=header) for x in self)
        )

    def slices(self, values: int) -> Iterator[Table]:
        """The rows in tables of about this many values each, none of which is empty."""
        for part in filter(len, self):
            # polars pays for each column of each slice, so a wide table's must not be too short.
            yield from cut([part], max(values * len(part) // part.value_count, 256))

    def whole(self) -> Table:
        tables = list(self)
        table = tables[0] if len(tables) == 1 else concatenate(tables)
        return replace(table, header=self.header, guarantees=self.guarantees)


def batched(
    pieces: Iterable[Piece], size_of: Callable[[Piece], int], least: int
) -> Iterator[list[Piece]]:
    """Runs of pieces, each of which but the last has a size of `least` or more."""
    waiting: list[Piece] = []
    size = 0
    for piece in pieces:
        waiting.append(piece)
        size += size_of(piece)
        if size >= least:
            yield waiting
            waiting, size = [], 0
    if waiting:
        yield waiting


def cut(tables: Iterable[Table], chunk_rows: int) -> Iterator[Table]:
    for table in tables:
        for span in spans(len(table), chunk_rows):
            yield table.take(slice(span.start, span.stop))


def spans(row_count: int, chunk_rows: int) -> list[range]:
    """The rows' numbers in runs, of which there is at least one."""
    starts = range(0, row_count or 1, chunk_rows)
    return [range(start, min(start + chunk_rows, row_count)) for start in starts]
