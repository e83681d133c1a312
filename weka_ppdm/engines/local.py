"""The engine for a table in memory. It works on chunks that fit the cache, on all cores."""

import functools
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm import progress
from weka_ppdm.columns import Integers
from weka_ppdm.cores import thread_count
from weka_ppdm.engines.source import Chunk, Source, Summary
from weka_ppdm.header import Header
from weka_ppdm.table import Table, concatenate

CHUNK_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class LocalSource(Source):
    header: Header
    chunks: Sequence[Chunk]
    changes: tuple[Callable[[Chunk], Table], ...] = ()

    @classmethod
    def of(cls, table: Table, *, chunk_rows: int = CHUNK_ROWS, first_row: int = 0) -> "LocalSource":
        numbers = np.arange(first_row, first_row + len(table))
        cuts = [slice(start, start + chunk_rows) for start in range(0, len(table) or 1, chunk_rows)]
        return cls(table.header, [Chunk(table.take(cut), numbers[cut]) for cut in cuts])

    def reduce(
        self,
        summarise: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        doing: str,
    ) -> Summary:
        return functools.reduce(merge, self._each(summarise, doing))

    def map(self, change: Callable[[Chunk], Table], header: Header) -> Source:
        return replace(self, header=header, changes=(*self.changes, change))

    def regroup(self, key: Callable[[Chunk], Integers]) -> Source:
        whole = self.collect("Grouping rows")
        keys = key(whole)
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return LocalSource(self.header, [_rows_of(whole, group) for group in groups])

    def collect(self, doing: str) -> Chunk:
        chunks = list(self._each(lambda chunk: chunk, doing))
        numbers = np.concatenate([chunk.row_numbers for chunk in chunks])
        whole = Chunk(concatenate([chunk.table for chunk in chunks]), numbers)
        return whole if np.all(np.diff(numbers) > 0) else _rows_of(whole, np.argsort(numbers))

    def _each(self, work: Callable[[Chunk], Summary], doing: str) -> Iterator[Summary]:
        def run(chunk: Chunk) -> Summary:
            for change in self.changes:
                chunk = Chunk(change(chunk), chunk.row_numbers)
            return work(chunk)

        if len(self.chunks) == 1:
            yield run(self.chunks[0])
            return
        with (
            progress.step(doing, len(self.chunks)) as advance,
            ThreadPoolExecutor(thread_count()) as pool,
        ):
            for result in pool.map(run, self.chunks):
                advance(1)
                yield result


def _rows_of(chunk: Chunk, rows: Integers) -> Chunk:
    return Chunk(chunk.table.take(rows), chunk.row_numbers[rows])
