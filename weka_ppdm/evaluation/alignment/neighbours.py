"""Finding the nearest rows of one table to those of another, on attributes of any kind."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.variables import Coded
from weka_ppdm.evaluation.figures import NotMeasuredError

MOST_SAMPLE = 2_000
LEAST_SAMPLE = 300

_MOST_COMPARISONS = 5 * 10**8  # Rows looked up x rows searched x attributes.
_BLOCK = 1 << 16  # Distances at a time, which stay in the processor's cache.
_FARTHEST = 1e6  # In ranges of the original.
_DIGITS = 6  # Single precision has no more, and equal distances must tie.


def counted_in(original: Coded, release: Coded) -> Coded:
    if not release.variables:
        raise NotMeasuredError("the tables share no attribute of numbers, dates or labels")
    return original.keep(release.variables)


def sample_size(searched: Coded) -> int:
    affordable = _MOST_COMPARISONS // (len(searched) * len(searched.variables))
    return min(MOST_SAMPLE, max(LEAST_SAMPLE, affordable))


class Cloud(NamedTuple):
    """Two rows are apart by the mean of their attributes' differences.

    A number differs in ranges of the original, and a label by 0 or 1. As for linkage, a missing
    number stands mid-range, and differs by 1 more from any that is known.
    """

    # Numbers are floats, and labels are integers.
    columns: list[NDArray[Any]]
    # The attribute that each column is of.
    owners: Integers
    attributes: int
    rows: int

    @classmethod
    def of(cls, table: Coded, real: Coded) -> "Cloud":
        columns: list[tuple[int, NDArray[Any]]] = []
        for at, (name, like) in enumerate(real.variables.items()):
            one = table.variables[name]
            if not like.ordered:
                columns.append((at, one.codes().astype(np.int32)))
                continue
            low, high = np.fmin.reduce(like.values), np.fmax.reduce(like.values)
            if high > low:
                with np.errstate(over="ignore"):
                    scaled = np.clip((one.values - low) / (high - low), -_FARTHEST, _FARTHEST)
                columns.append((at, np.nan_to_num(scaled, nan=0.5).astype(np.float32)))
            if np.isnan(like.values).any():
                columns.append((at, np.isnan(one.values).astype(np.int32)))
        owners = np.array([at for at, _ in columns], np.int64)
        return cls([column for _, column in columns], owners, len(real.variables), len(table))

    def nearest(self, others: "Cloud", other_than: Integers | None = None) -> Floats:
        """Each of the others' distance to the nearest of these, but for its row in `other_than`."""
        nearest = np.empty(others.rows)
        for block in self._blocks(others):
            sums = self._sums(others, block, np.arange(len(self.columns)))
            if other_than is not None:
                sums[np.arange(len(sums)), other_than[block]] = np.inf
            nearest[block] = sums.min(axis=1)
        return np.round(nearest, _DIGITS) / self.attributes

    def nearest_rows(self, others: "Cloud") -> Integers:
        every = np.arange(len(self.columns))
        return np.concatenate(
            [self._sums(others, x, every).argmin(1) for x in self._blocks(others)]
        )

    def nearest_without_each(self, others: "Cloud") -> Integers:
        """Attributes x others: the nearest of these rows, if that attribute is not looked at."""
        found = np.zeros((self.attributes, others.rows), np.int64)
        owned = self.owners == np.arange(self.attributes)[:, None]
        stacked = np.array(self.columns, np.float32).reshape(-1, self.rows)
        theirs = np.array(others.columns, np.float32).reshape(-1, others.rows)
        is_label = np.array([one.dtype.kind == "i" for one in self.columns], bool)
        caps = np.where(is_label, 1, np.inf).astype(np.float32)[:, None]
        for block in self._blocks(others):
            halves = [
                self._sums(others, block, np.flatnonzero(self.owners % 2 == x)) for x in (0, 1)
            ]
            # Whichever attribute is left out, a whole half still counts. That rules out most rows.
            near = np.minimum(*halves) <= (halves[0] + halves[1]).min(axis=1, keepdims=True)
            for row, candidates in enumerate(map(np.flatnonzero, near), block.start):
                gaps = np.minimum(np.abs(stacked[:, candidates] - theirs[:, row, None]), caps)
                # Rounded, or what is left of the hidden attribute would break ties.
                distances = np.round(~owned @ gaps, _DIGITS - 1)
                found[:, row] = candidates[distances.argmin(axis=1)]
        return found

    def _blocks(self, others: "Cloud") -> Iterator[slice]:
        step = max(1, _BLOCK // self.rows)
        return (slice(x, min(x + step, others.rows)) for x in range(0, others.rows, step))

    def _sums(self, others: "Cloud", block: slice, columns: Integers) -> NDArray[np.float32]:
        shape = (block.stop - block.start, self.rows)
        unlike = np.zeros(shape, np.min_scalar_type(len(columns)))
        sums, gaps = np.zeros(shape, np.float32), np.empty(shape, np.float32)
        for own, theirs in ((self.columns[at], others.columns[at][block, None]) for at in columns):
            if own.dtype.kind == "i":
                unlike += (own != theirs).view(np.uint8)
            else:
                sums += np.abs(np.subtract(own, theirs, out=gaps), out=gaps)
        sums += unlike
        return sums
