"""The noise on one attribute. A method that swaps labels needs only to give its matrix."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import Attribute
from weka_ppdm.methods.estimation.transition import TINY, Transition, likeliest_shares
from weka_ppdm.privacy.bins import Key

_CELLS_IN_A_BLOCK = 4
# A shape that followed the noise would add variance that the intervals do not allow for.
_SMOOTHING_CELLS = 2
_LEAST_PILE = 0.1


@dataclass(frozen=True, eq=False)
class LabelNoise:
    labels: tuple[str, ...]
    # True x released labels, with missing last. Without it, the labels were left as they were.
    matrix: Floats | None = None

    def transition(self, key: Key) -> Transition:
        matrix = np.eye(len(self.labels) + 1) if self.matrix is None else self.matrix
        return Transition.of_labels(matrix, key.places)


@dataclass(frozen=True, eq=False)
class NumberNoise(ABC):
    """On numbers or dates, whose true values lie from `low` to `high`."""

    attribute: Attribute
    low: float
    high: float

    @property
    def middle(self) -> float:
        return self.low + 0.5 * (self.high - self.low)

    @abstractmethod
    def transition(self, key: Key) -> Transition: ...

    @abstractmethod
    def moments(self, column: Floats) -> Floats:
        """3 x rows: unbiased for the powers 0, 1 and 2 of the true value less `middle`.

        A value that was missing has 0 for all three.
        """


Noise = LabelNoise | NumberNoise


@dataclass(frozen=True, eq=False)
class NoNoise(NumberNoise):
    def transition(self, key: Key) -> Transition:
        return Transition.of_labels(np.eye(len(key.labels) + 1), key.places)

    def moments(self, column: Floats) -> Floats:
        return powers(column - self.middle)


def extent(column: Floats) -> tuple[float, float]:
    """A range with round ends that holds the values."""
    seen = column[np.isfinite(column)]
    low, high = (float(seen.min()), float(seen.max())) if len(seen) else (0.0, 0.0)
    if low == high:
        return low, low + max(1, abs(low))
    places = 1 - math.floor(math.log10(high - low))
    unit = 10.0**-places
    start, end = round(math.floor(low / unit) * unit, places), math.ceil(high / unit) * unit
    return min(start, low), max(round(end, places), high)


def powers(values: Floats) -> Floats:
    return np.nan_to_num([~np.isnan(values), values, values**2])


@dataclass(frozen=True, eq=False)
class FineCells:
    """Narrow spans of true values. The first and last are the bounds, where values pile up."""

    starts: Floats
    ends: Floats
    blocks: Integers

    @classmethod
    def of(cls, low: float, high: float, key: Key, widest_block: float) -> "FineCells":
        """No block crosses an edge of the key's bins."""
        edges = [low, *(edge for edge in key.edges if low < edge < high), high]
        cuts = [low]
        for start, end in itertools.pairwise(edges):
            blocks = max(1, math.ceil((end - start) / widest_block - 0.01))
            cuts += np.linspace(start, end, blocks * _CELLS_IN_A_BLOCK + 1)[1:].tolist()
        inner = np.arange(len(cuts) - 1) // _CELLS_IN_A_BLOCK
        return cls(np.array([low, *cuts]), np.array([*cuts, high]), np.pad(inner, 1, "edge"))

    def transition(
        self, matrix: Floats, released: Callable[[Column], Integers], key: Key
    ) -> Transition:
        """`matrix` has one more row, for missing."""
        places = key.places(np.append((self.starts + self.ends) / 2, np.nan))
        return FineTransition(matrix, released, places, len(key.labels) + 1, cells=self)

    def smoothed(self, shares: Floats) -> Floats:
        """A line through the densities near each cell. A bound keeps only a pile."""
        widths, centres = (self.ends - self.starts)[1:-1], (self.ends + self.starts)[1:-1] / 2
        apart = (centres - centres[:, None]) / (_SMOOTHING_CELLS * widths.max())
        near = np.exp(-(apart**2) / 2) * widths / widths.max()
        first, second = ((near * apart**power).sum(axis=1, keepdims=True) for power in (1, 2))
        line = near * (second - first * apart)
        piles = np.where(shares[[0, -1]] > _LEAST_PILE, shares[[0, -1]], 0)
        inner = shares[1:-1].copy()
        inner[[0, -1]] += shares[[0, -1]] - piles
        inner = line @ (inner / widths) / line.sum(axis=1) * widths
        return np.array([piles[0], *np.maximum(inner, TINY), piles[1]])


@dataclass(frozen=True, eq=False)
class FineTransition(Transition):
    """From cells that the noise blurs together, so that only blocks of them can be counted.

    A block's row of the matrix depends on where its values lie within it, which EM suggests.
    """

    cells: FineCells = field(kw_only=True)

    def fitted(self, counts: Floats) -> Transition:
        found = likeliest_shares(self.matrix, counts)
        shape = np.append(self.cells.smoothed(found[:-1]), 1)
        blocks = np.append(self.cells.blocks, self.cells.blocks[-1] + 1)
        within = np.eye(blocks[-1] + 1)[blocks].T * shape
        matrix = within / within.sum(axis=1, keepdims=True) @ self.matrix
        # By blocks, since weights that followed each bin's own count would be biased low.
        expected = np.bincount(blocks, found) @ matrix + 1 / max(counts.sum(), 1)
        places = self.places[(within * np.append(self.cells.ends > self.cells.starts, 1)).argmax(1)]
        return Transition(matrix, self.released, places, self.size, expected)


def places_between(cuts: Floats, values: Floats) -> Integers:
    """The bins below, between and above the cuts, and then one for missing."""
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values, side="right"))
