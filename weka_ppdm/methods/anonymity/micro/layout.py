"""Blocks of nearby rows for a table that no machine holds, each able to meet the constraints.

A tree that was grown on a sample cuts the space into leaves. A region is a subtree's leaves, and
its rows go at random into as many blocks as they fill. So neither identical rows nor merged
leaves make a block too large.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Floats, Integers
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.constraints import Constraints
from weka_ppdm.methods.anonymity.micro.halving import penalty_of
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import DataError

# A leaf is meant to fill this much of a block, since the sample may understate it.
_FULLNESS = 0.8
# A cut leaves at least this share of a full leaf on each side.
_LEAST_SIDE = 1 / 8
# And at least one point in this many, which bounds the tree's depth.
_MOST_LOPSIDED = 32
# If nothing else meets l and t, blocks may be up to this many times their size.
_STRETCHES = (1, 2, 4)
_DOING = "Laying out blocks"


@dataclass(frozen=True, eq=False)
class BlockDemands:
    """The whole table's constraints, and what makes the `values` of a block's sensitive columns."""

    constraints: Constraints
    sensitive: Sequence[int]
    numberings: Sequence[Callable[[Column], Integers]]

    def values(self, table: Table, indices: Sequence[int]) -> Integers:
        values = np.empty((len(table), len(indices)), np.int64)
        for place, numbered in enumerate(self.numberings):
            values[:, place] = numbered(table.columns[indices[place]])
        return values


@dataclass(frozen=True)
class SampleTree:
    """Unlike `blocks_of`, it places rows that it has not seen, and it keeps equal values together:
    blocks of one size would lose up to a quarter more on a mix of labels and numbers."""

    leaves: range
    axis: int = 0
    # The highest coordinate that goes to the first half.
    border: float = 0.0
    halves: tuple["SampleTree", ...] = field(default=(), compare=False)

    @classmethod
    def grown(cls, points: Floats, most: float, first: int = 0) -> "SampleTree":
        """Cut near the median of the widest axis that allows it, but never between equal values."""
        for axis in np.argsort(-points.var(axis=0), kind="stable") if len(points) > most else ():
            values, counts = np.unique(points[:, axis], return_counts=True)
            below = np.cumsum(counts)
            smaller = np.minimum(below, len(points) - below)
            if smaller.max() >= max(_LEAST_SIDE * most, len(points) / _MOST_LOPSIDED):
                border = values[smaller.argmax()]
                is_low = points[:, axis] <= border
                low = cls.grown(points[is_low], most, first)
                high = cls.grown(points[~is_low], most, low.leaves.stop)
                return cls(range(first, high.leaves.stop), int(axis), float(border), (low, high))
        return cls(range(first, first + 1))

    def leaves_of(self, points: Floats) -> Integers:
        leaves, waiting = np.empty(len(points), np.int64), [(self, np.arange(len(points)))]
        while waiting:
            node, rows = waiting.pop()
            if node.halves and len(rows):
                is_low = points[rows, node.axis] <= node.border
                waiting += zip(node.halves, (rows[is_low], rows[~is_low]), strict=True)
            else:
                leaves[rows] = node.leaves.start
        return leaves

    def regions(self) -> list["SampleTree"]:
        return [one for half in self.halves for one in half.regions()] or [self]

    def pruned(self, failing: set[range]) -> "SampleTree":
        """The tree in which each failing region is one with its sibling."""
        whole = any(half.leaves in failing for half in self.halves)
        halves = () if whole else tuple(half.pruned(failing) for half in self.halves)
        return SampleTree(self.leaves, self.axis, self.border, halves)


@dataclass(frozen=True, eq=False)
class _BlockMap:
    """For each leaf: its region's first block, and how many blocks that has."""

    firsts: Integers
    counts: Integers

    @classmethod
    def of(cls, regions: list[SampleTree], sizes: Integers, most_rows: int) -> "_BlockMap":
        rows = np.add.reduceat(sizes, [region.leaves.start for region in regions])
        counts, widths = -(-rows // most_rows), [len(region.leaves) for region in regions]
        return cls(np.repeat(np.cumsum(counts) - counts, widths), np.repeat(counts, widths))

    def blocks(self, leaves: Integers, draws: Floats) -> Integers:
        return self.firsts[leaves] + (draws * self.counts[leaves]).astype(np.int64)


def in_blocks(
    source: Source,
    sample: Floats,
    locate: Callable[[Chunk], Floats],
    demands: BlockDemands,
    most_rows: int,
    randomness: Randomness,
) -> Source:
    """A chunk for each block. `locate` gives rows' points."""
    grown = SampleTree.grown(sample, _FULLNESS * most_rows * len(sample) / source.row_count)

    carried = [Attribute("")] * 2 + [source.header.attributes[at] for at in demands.sensitive]
    header = Header("marks", tuple(replace(x, name=str(i)) for i, x in enumerate(carried)), None)

    def marked(chunk: Chunk) -> tuple[Integers, Floats]:
        return grown.leaves_of(locate(chunk)), randomness.for_rows(chunk).uniform("deal", 1)[0]

    def table(chunk: Chunk) -> Table:
        secrets = (chunk.table.columns[index] for index in demands.sensitive)
        return Table(header, Columns.of([*np.array(marked(chunk), float), *secrets]))

    block_map = _block_map(source.map(table, header).stored(_DOING), grown, demands, most_rows)
    return source.regroup(lambda chunk: block_map.blocks(*marked(chunk)), "Gathering blocks")


def _block_map(marks: Source, tree: SampleTree, demands: BlockDemands, most_rows: int) -> _BlockMap:
    """Merge regions until each block has room to spare, or else make the table one region."""

    def count(chunk: Chunk) -> Integers:
        return np.bincount(chunk.table.columns[0].astype(np.int64), minlength=leaves)

    leaves = len(tree.leaves)
    sizes = marks.total(count, _DOING)
    while tree.halves:
        regions = tree.regions()
        block_map = _BlockMap.of(regions, sizes, most_rows)
        if not (failing := _failing_leaves(marks, block_map, demands, 0)):
            return block_map
        tree = tree.pruned({one.leaves for one in regions if not failing.isdisjoint(one.leaves)})
    # Mixing alone is never refused: at worst the table is one block, which meets it.
    doublings = range((marks.row_count // most_rows).bit_length() + 1)
    for stretch in _STRETCHES if len(demands.constraints.measured) else (2**n for n in doublings):
        block_map = _BlockMap.of([tree], sizes, stretch * most_rows)
        if not _failing_leaves(marks, block_map, demands, np.finfo(float).max):
            return block_map
    raise DataError(
        f"l and t cannot be met in blocks of {_STRETCHES[-1] * most_rows:,} rows, since groups "
        "would have to be about that large. Ask for less, or run it on one machine."
    )


def _failing_leaves(
    marks: Source, block_map: _BlockMap, demands: BlockDemands, allowed: float
) -> set[int]:
    """A leaf of each block that has fewer than k rows, or a greater penalty than is allowed."""

    def block(chunk: Chunk) -> Integers:
        leaves, draws, *_ = chunk.table.columns
        return block_map.blocks(leaves.astype(np.int64), draws)

    def check(chunk: Chunk) -> set[int]:
        table, constraints = chunk.table, demands.constraints
        values = demands.values(table, range(2, len(table.columns)))
        fits = len(table) >= constraints.k and penalty_of(values, constraints) <= allowed
        return set() if fits else {int(table.columns[0][0])}

    return marks.regroup(block, _DOING).reduce(check, operator.or_, _DOING)
