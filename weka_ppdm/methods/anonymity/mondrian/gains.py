"""What each cut along one attribute would gain.

A region's width is its share of the attribute's range or values. A cut gains what its rows lose
in width. The rows stand in a line of blocks, and `gains[p]` is for a cut after the first p rows.
"""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.compiling import allocating_inner, inner

# What a range's width grows by when it also stands for a missing value.
MISSING_WIDTH = 0.5


class Forest(NamedTuple):
    """All the hierarchies. A node is a stretch of leaves, and these are levels x leaves."""

    starts: Integers
    ends: Integers
    widths: Floats


@allocating_inner
def range_gains(values: Floats, span: float) -> Floats:
    """`values` are in order, with infinity for missing."""
    size = known = len(values)
    while values[known - 1] == np.inf:
        known -= 1
    low, high = values[0], values[known - 1]
    gap = MISSING_WIDTH * (known < size)
    whole = (high - low) / span + gap
    gains = np.zeros(size)
    for cut in range(1, size):
        left = (values[cut - 1] - low) / span if cut <= known else whole
        right = (high - values[cut]) / span + gap if cut < known else 0.0
        gains[cut] = cut * (whole - left) + (size - cut) * (whole - right)
    return gains


@allocating_inner
def set_gains(blocks: Integers, span: float) -> Floats:
    """`blocks` numbers the labels along the line."""
    size, last = len(blocks), blocks[-1]
    gains = np.zeros(size)
    for cut in range(1, size):
        gains[cut] = (cut * (last - blocks[cut - 1]) + (size - cut) * blocks[cut]) / span
    return gains


@allocating_inner
def branch_gains(
    forest: Forest, leaves: Floats, blocks: Integers, viable: Booleans, width: float
) -> Floats:
    """Each block is a branch of one node, and those that are `viable` as a group come first.

    A side with several branches keeps the node's label. So a cut between viable branches counts
    what they will all gain once they are apart, and the most even such cut is the best.
    """
    size = len(blocks)
    gains = np.zeros(size)
    start, total = 0, 0.0
    for end in range(1, size + 1):
        if viable[blocks[start]] and (end == size or blocks[end] != blocks[start]):
            first, last = int(leaves[start]), int(leaves[end - 1])
            narrowing = width - forest.widths[meeting_level(forest, first, last), first]
            if start == 0:
                for cut in range(end):
                    gains[cut] = cut * narrowing
            total += (end - start) * narrowing
            start = end
    for cut in range(1, min(start + 1, size)):
        if blocks[cut] != blocks[cut - 1]:
            gains[cut] = total * (1 - 1e-6 * abs(cut / size - 0.5))
    return gains


@inner
def meeting_level(forest: Forest, first: int, last: int) -> int:
    level = 0
    while forest.ends[level, first] <= last:
        level += 1
    return level
