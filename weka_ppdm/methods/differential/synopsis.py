"""Noisy pictures of where the rows lie in the cube: a flat grid, or a tree that follows them."""

import math
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.differential.cube import Cube
from weka_ppdm.privacy.budget import Budget

DEEPEST = 60
# One pass counts as many levels of the tree as fit in this many cells.
CELLS_IN_A_PASS = 2**18


@dataclass(frozen=True, eq=False)
class NoisyCells:
    """Boxes, as cells x attributes, with their noisy counts."""

    middles: Floats
    widths: Floats
    counts: Integers

    def above(self, threshold: float) -> "NoisyCells":
        """The fullest cell always stays."""
        kept = self.counts >= min(threshold, self.counts.max())
        return NoisyCells(self.middles[kept], self.widths[kept], np.maximum(self.counts[kept], 1))


@dataclass(frozen=True, eq=False)
class UniformGrid:
    """`side` cells along each of `axes`. The other attributes are not cut."""

    side: int
    axes: Integers

    def cell_of(self, points: Floats) -> Integers:
        places = np.minimum((points[self.axes] + 1) / 2 * self.side, self.side - 1).astype(int)
        return np.asarray(np.ravel_multi_index(tuple(places), [self.side] * len(self.axes)))

    def counted(self, cube: Cube, budget: Budget) -> NoisyCells:
        size = self.side ** len(self.axes)
        exact = cube.total(lambda p: np.bincount(self.cell_of(p), minlength=size), "Counting cells")
        middles, widths = np.zeros((size, cube.dimensions)), np.full((size, cube.dimensions), 2.0)
        places = np.unravel_index(np.arange(size), [self.side] * len(self.axes))
        middles[:, self.axes] = (np.transpose(places) + 0.5) * 2 / self.side - 1
        widths[:, self.axes] = 2 / self.side
        # A row is in one cell, and empty cells get their noise like any other.
        return NoisyCells(middles, widths, budget.noisy("grid", exact, 1))


def privtree(cube: Cube, shape: Budget, counts: Budget, axes: Integers) -> NoisyCells:
    """The leaves of PrivTree (Zhang, Xiao and Xie, 2016), which halves cells along `axes` in turn.

    A cell is halved if x + noise > 0, where x = max(count - depth * bias, -bias). One more row
    raises x by at most 1, and only in the cells on its path. With discrete Laplace noise of scale
    s, the log of a halving's probability rises by at most 1 / s if x < 0, by at most
    exp(-x / s) / s if x >= 0, and not at all if x stays at its floor. Down the path, x falls by
    bias >= s ln 2 or more in each level. So one cell at most pays 1 / s, with -bias <= x < 0, and
    those above pay (1 + 1/2 + 1/4 + ...) / s: 3 / s in all. A row can make only the one decision
    to stop less likely, by exp(1 / s). Hence the sensitivity of 3.
    """
    bias = math.ceil(shape.scale(3) * math.log(2))
    noisy = shape.noisy_series("tree", 3)
    # A cell's code is the halves that lead to it, as bits.
    codes, middles = np.zeros(1, np.int64), np.zeros((1, cube.dimensions))
    width = np.full(cube.dimensions, 2.0)
    below = np.empty((1, 0), np.int64)
    leaves = []
    for depth in range(DEEPEST + 1):
        if below.shape[1] < 2 and depth < DEEPEST:
            below = _counts_below(cube, axes, codes, depth)
        exact = below.sum(axis=1)
        halved: Booleans = np.full(len(codes), False)
        if depth < DEEPEST:
            halved = noisy(np.maximum(exact - depth * bias, -bias)) > 0
        leaves.append((middles[~halved], np.tile(width, ((~halved).sum(), 1)), exact[~halved]))
        if not halved.any():
            break
        axis = axes[depth % len(axes)]
        width[axis] /= 2
        halves = np.tile([0, 1], halved.sum())
        codes, middles = np.repeat(codes[halved], 2) * 2 + halves, np.repeat(middles[halved], 2, 0)
        middles[:, axis] += (halves - 0.5) * width[axis]
        below = below[halved].reshape(len(codes), -1)
    middles, widths, exact = map(np.concatenate, zip(*leaves, strict=True))
    # A row is in one leaf.
    return NoisyCells(middles, widths, counts.noisy("leaves", exact, 1))


def _counts_below(cube: Cube, axes: Integers, codes: Integers, depth: int) -> Integers:
    """For each of the sorted cells at `depth`, the exact counts of its cells some levels down."""
    levels = int(np.clip(math.log2(CELLS_IN_A_PASS / len(codes)), 1, DEEPEST - depth))
    bits = math.ceil(DEEPEST / len(axes))

    def count(points: Floats) -> Integers:
        places = ((points[axes[:DEEPEST]] + 1) * 2.0 ** (bits - 1)).astype(np.int64)
        np.minimum(places, 2**bits - 1, out=places)
        paths = np.zeros(points.shape[1], np.int64)
        for level in range(depth + levels):
            turn, axis = divmod(level, len(axes))
            paths += paths + ((places[axis] >> (bits - 1 - turn)) & 1)
        cells = np.minimum(np.searchsorted(codes, paths >> levels), len(codes) - 1)
        inside = codes[cells] == paths >> levels
        finer = (cells << levels) + (paths & (2**levels - 1))
        return np.bincount(finer[inside], minlength=len(codes) << levels)

    return cube.total(count, "Growing the tree").reshape(len(codes), -1)
