"""The engine for one machine. It works on chunks that fit the cache, on all cores."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.parts import Parts, batched, cut, spans
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, Chunk, Engine, Source, Summary, rows_by_key
from weka_ppdm.support import progress
from weka_ppdm.support.parallel import map_ahead
from weka_ppdm.support.spool import Spool, Store

CHUNK_ROWS = 16_384


@dataclass(frozen=True, eq=False)
class LocalSource(Source):
    engine = Engine.LOCAL

    header: Header
    row_count: int
    weighted: bool
    pieces: Callable[[], Iterable[Any]]
    # Makes a chunk of a piece, on any thread.
    prepare: Callable[[Any], Chunk] = lambda chunk: chunk
    # Where chunks are set aside: a list for a table in memory, and a spool for a file.
    store: Callable[[], Store[Chunk]] = list

    @classmethod
    def of(cls, table: Table, *, chunk_rows: int = CHUNK_ROWS, first_row: int = 0) -> "LocalSource":
        chunks = list(_chunks([table], chunk_rows, first_row))
        return cls(table.header, len(table), table.weights is not None, lambda: chunks)

    @classmethod
    def of_chunk(cls, chunk: Chunk) -> "LocalSource":
        table = chunk.table
        return cls(table.header, len(table), table.weights is not None, lambda: [chunk])

    @classmethod
    def streaming(cls, parts: Parts) -> "LocalSource":
        weighted = next(iter(parts)).weights is not None
        pieces = functools.partial(_chunks, parts, CHUNK_ROWS, 0)
        return cls(parts.header, parts.row_count, weighted, pieces, store=Spool)

    def reduce(
        self,
        summarise: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        doing: str,
    ) -> Summary:
        return functools.reduce(merge, self._each(summarise, doing))

    def rework(self, change: Callable[[Chunk], Chunk], header: Header) -> Source:
        return replace(self, header=header, prepare=lambda piece: change(self.prepare(piece)))

    def regroup(self, key: Callable[[Chunk], Integers], doing: str) -> Source:
        stored, places = self.store(), defaultdict[int, list[int]](list)
        for batch in _batches(self.chunks(doing)):
            for value, rows in rows_by_key(key(batch)).items():
                places[value].append(len(stored))
                stored.append(batch.take(rows))

        def group(value: int) -> Chunk:
            return Chunk.joined([stored[place] for place in places[value]]).in_order()

        return replace(self, pieces=lambda: sorted(places), prepare=group) if places else self

    def stored(self, doing: str) -> Source:
        stored = self.store()
        for chunk in self.chunks(doing):
            stored.append(chunk)
        return replace(self, pieces=lambda: range(len(stored)), prepare=stored.__getitem__)

    def made(
        self, make: Callable[[range], Table], header: Header, row_count: int, chunk_rows: int
    ) -> Source:
        def chunk(span: range) -> Chunk:
            return Chunk.starting_at(span.start, make(span))

        pieces = functools.partial(spans, row_count, chunk_rows)
        return LocalSource(header, row_count, False, pieces, chunk, self.store)

    def chunks(self, doing: str) -> Iterator[Chunk]:
        return self._each(lambda chunk: chunk, doing)

    def _each(self, work: Callable[[Chunk], Summary], doing: str) -> Iterator[Summary]:
        def run(piece: Any) -> tuple[Summary, int]:
            chunk = self.prepare(piece)
            return work(chunk), len(chunk.table)

        pieces = iter(self.pieces())
        if len(first := list(islice(pieces, 2))) == 1:
            yield run(first[0])[0]
            return
        with progress.step(doing, self.row_count) as advance:
            for result, rows in map_ahead(run, chain(first, pieces)):
                advance(rows)
                yield result


def _chunks(tables: Iterable[Table], chunk_rows: int, first_row: int) -> Iterator[Chunk]:
    for table in cut(tables, chunk_rows):
        yield Chunk.starting_at(first_row, table)
        first_row += len(table)


def _batches(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Small chunks, split among many groups, would leave a few rows in each piece."""
    runs = batched(chunks, lambda chunk: chunk.table.value_count, 2 * VALUES_IN_A_GROUP)
    return map(Chunk.joined, runs)
