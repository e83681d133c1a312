"""Bring the rows of each key together, by shuffling whole pieces of chunks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.parts import batched
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, rows_by_key
from weka_ppdm.engines.spark.chunk import SparkChunk
from weka_ppdm.engines.spark.cluster import Cluster, task_number
from weka_ppdm.engines.spark.folder import StoredChunk

# A task that cut its rows for more partitions than this would leave a few rows in each piece.
MOST_WAYS = 64

Keyed = tuple[SparkChunk, Integers]


def regrouped(
    cluster: Cluster,
    pieces: Sequence[Any],
    keyed: Callable[[Any], Keyed],
    partitions: int,
    doing: str,
) -> list[StoredChunk]:
    """A block for each key, from the least up."""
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
