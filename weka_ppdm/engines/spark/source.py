"""Frozen rows that Spark's executors work on."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.parts import Parts, batched, cut, spans
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import CHUNK_ROWS
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, Chunk, Engine, Source, Summary, rows_by_key
from weka_ppdm.engines.spark.chunk import SparkChunk
from weka_ppdm.engines.spark.cluster import Cluster, task_number
from weka_ppdm.engines.spark.folder import Folder, StoredChunk, numbered

# A task that cut its rows for more partitions than this would leave a few rows in each piece.
MOST_WAYS = 64

Keyed = tuple[SparkChunk, Integers]


@dataclass(frozen=True, eq=False)
class SparkSource(Source):
    """Spark schedules the tasks and retries them. It never holds the rows between passes, so a lost
    executor takes none with it, and nothing is computed again from the user's DataFrame."""

    engine = Engine.SPARK

    header: Header
    row_count: int
    weighted: bool
    cluster: Cluster
    pieces: Sequence[Any]
    # Makes a load of a piece, on an executor.
    prepare: Callable[[Any], SparkChunk]

    @classmethod
    def of_blocks(
        cls, cluster: Cluster, blocks: Sequence[StoredChunk], header: Header, *, weighted: bool
    ) -> "SparkSource":
        """Number the rows of blocks that each count from 0."""
        folder = cluster.folder
        blocks = blocks or folder.write([SparkChunk(Chunk.starting_at(0, Table.empty(header)))])
        row_count = sum(block.rows for block in blocks)
        return cls(header, row_count, weighted, cluster, list(numbered(blocks)), folder.load)

    @classmethod
    def of_parts(
        cls, cluster: Cluster, parts: Parts, chunk_rows: int = CHUNK_ROWS
    ) -> "SparkSource":
        """Rows that the driver reads."""
        tables = cut(parts, chunk_rows)
        blocks = cluster.folder.write(SparkChunk(Chunk.starting_at(0, table)) for table in tables)
        weighted = cluster.folder.load(blocks[0]).chunk.table.weights is not None
        return cls.of_blocks(cluster, blocks, parts.header, weighted=weighted)

    def __getstate__(self) -> dict[str, Any]:
        """A method's functions may hold their source, but need only its description."""
        return {"header": self.header, "row_count": self.row_count, "weighted": self.weighted}

    def reduce(
        self,
        summarise: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        doing: str,
    ) -> Summary:
        prepare, cluster = self.prepare, self.cluster

        def summary(share: Iterator[Any]) -> Summary:
            return functools.reduce(merge, (summarise(prepare(piece).chunk) for piece in share))

        def merged(summaries: Iterator[Summary]) -> Iterator[Summary]:
            for first in summaries:
                yield functools.reduce(merge, summaries, first)

        if (tasks := min(cluster.cores, len(self.pieces))) <= MOST_WAYS:
            summaries = cluster.spread(self.pieces, lambda share: [summary(share)])
        else:
            # So many summaries at once would fill the driver.
            ways = math.isqrt(tasks)
            pairs = cluster.spread(
                self.pieces, lambda share: [(task_number() % ways, summary(share))]
            )
            summaries = cluster.exchange(pairs, ways, merged)
        results: Iterator[Summary] = cluster.results(summaries, doing)
        return functools.reduce(merge, results)

    def rework(self, change: Callable[[Chunk], Chunk], header: Header) -> Source:
        prepare = self.prepare
        return replace(self, header=header, prepare=lambda piece: prepare(piece).reworked(change))

    def regroup(self, key: Callable[[Chunk], Integers], doing: str) -> Source:
        prepare = self.prepare

        def keyed(piece: Any) -> Keyed:
            load = prepare(piece)
            return load, key(load.chunk)

        partitions = max(self.group_count, min(self.cluster.cores, len(self.pieces)))
        blocks = _regrouped(self.cluster, self.pieces, keyed, partitions, doing)
        return replace(self, pieces=blocks, prepare=self.cluster.folder.load) if blocks else self

    def stored(self, doing: str) -> "SparkSource":
        folder = self.cluster.folder
        if self.prepare == folder.load:
            return self
        return replace(self, pieces=self.written_to(folder, doing), prepare=folder.load)

    def made(
        self, make: Callable[[range], Table], header: Header, row_count: int, chunk_rows: int
    ) -> Source:
        def load(span: range) -> SparkChunk:
            return SparkChunk(Chunk.starting_at(span.start, make(span)))

        pieces = spans(row_count, chunk_rows)
        return SparkSource(header, row_count, False, self.cluster, pieces, load)

    def chunks(self, doing: str) -> Iterator[Chunk]:
        stored = self.stored(doing)
        return (stored.prepare(block).chunk for block in stored.pieces)

    def written_to(
        self, folder: Folder, doing: str, finish: Callable[[SparkChunk], Sized] = lambda load: load
    ) -> list[StoredChunk]:
        prepare = self.prepare
        blocks = self.cluster.spread(
            self.pieces, lambda share: [folder.write(finish(prepare(piece)) for piece in share)]
        )
        return [block for share in self.cluster.results(blocks, doing) for block in share]


def _regrouped(
    cluster: Cluster,
    pieces: Sequence[Any],
    keyed: Callable[[Any], Keyed],
    partitions: int,
    doing: str,
) -> list[StoredChunk]:
    """A block for each key, from the least up, by shuffling whole pieces of chunks."""
    folder = cluster.folder
    # With many partitions, rows first go to any of a band of them, and then to their own.
    band = 1 if partitions <= MOST_WAYS else math.isqrt(partitions)
    partitions = math.ceil(partitions / band) * band

    def to_band(share: Iterator[Any]) -> Iterator[tuple[int, Keyed]]:
        for turn, (load, keys) in enumerate(_batches(map(keyed, share)), task_number()):
            own = keys % partitions
            yield from _split(load, keys, own - own % band + turn % band)

    def to_own(arrivals: Iterator[Keyed]) -> Iterator[tuple[int, Keyed]]:
        for load, keys in _batches(arrivals):
            yield from _split(load, keys, keys % partitions)

    def store(arrivals: Iterator[Keyed]) -> Iterator[tuple[int, StoredChunk]]:
        if waiting := list(arrivals):
            load, keys = _joined(waiting)
            groups = rows_by_key(keys, np.lexsort((load.chunk.row_numbers, keys)))
            yield from zip(groups, folder.write(map(load.take, groups.values())), strict=True)

    moving = cluster.spread(pieces, to_band)
    if band > 1:
        moving = cluster.exchange(moving, partitions, to_own)
    stored = cluster.results(cluster.exchange(moving, partitions, store), doing)
    return [block for _, block in sorted(stored)]


def _split(load: SparkChunk, keys: Integers, targets: Integers) -> Iterator[tuple[int, Keyed]]:
    for target, rows in rows_by_key(targets).items():
        yield target, (load.take(rows), keys[rows])


def _batches(pieces: Iterable[Keyed]) -> Iterator[Keyed]:
    runs = batched(pieces, lambda one: one[0].chunk.table.value_count, VALUES_IN_A_GROUP)
    return map(_joined, runs)


def _joined(pieces: Sequence[Keyed]) -> Keyed:
    loads, keys = zip(*pieces, strict=True)
    return SparkChunk.joined(loads), np.concatenate(keys)
