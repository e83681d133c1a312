"""A chunk on its way through the cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from weka_ppdm.data.columns import Integers
from weka_ppdm.engines.source import Chunk


@dataclass(frozen=True, eq=False)
class SparkChunk:
    """A chunk, with the columns that its method leaves alone, row for row as Spark gave them.

    A Table would round their longs, decimals and microseconds, and take NaN for null.
    """

    chunk: Chunk
    originals: pa.Table | None = None

    def __len__(self) -> int:
        return len(self.chunk.table)

    @classmethod
    def joined(cls, loads: Sequence["SparkChunk"]) -> "SparkChunk":
        chunk = Chunk.joined([load.chunk for load in loads])
        if any(load.originals is None for load in loads):
            return cls(chunk)
        return cls(chunk, pa.concat_tables(load.originals for load in loads))

    def original(self, name: str) -> pa.ChunkedArray:
        assert self.originals is not None
        return self.originals[name]

    def take(self, rows: Integers) -> "SparkChunk":
        originals = None if self.originals is None else self.originals.take(rows)
        return SparkChunk(self.chunk.take(rows), originals)

    def reworked(self, change: Callable[[Chunk], Chunk]) -> "SparkChunk":
        changed, before = change(self.chunk), self.chunk.row_numbers
        if self.originals is None or np.array_equal(changed.row_numbers, before):
            return SparkChunk(changed, self.originals)
        # Rows that were merged or made up are counted, and never released.
        if not np.isin(changed.row_numbers, before).all():
            return SparkChunk(changed)
        order = np.argsort(before)
        places = order[np.searchsorted(before, changed.row_numbers, sorter=order)]
        return SparkChunk(changed, self.originals.take(places))
