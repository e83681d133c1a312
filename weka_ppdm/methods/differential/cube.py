"""The rows as points in the cube [-1, 1]^d, where every k-means algorithm works."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source

# Coordinates are counted in steps of 1 / UNIT, so that sums are exact in any order.
UNIT = 2**16


@dataclass(frozen=True, eq=False)
class Cube:
    source: Source
    columns: Sequence[int]
    bounds: Floats

    @property
    def dimensions(self) -> int:
        return len(self.columns)

    def row_count(self) -> int:
        """Of the rows that `points` gives, which a query's group narrows."""
        return self.source.row_count

    def total(self, statistic: Callable[[Floats], Integers], doing: str) -> Integers:
        """One pass that adds up a statistic of attributes x rows."""
        return self.source.total(lambda chunk: statistic(self.points(chunk)), doing)

    def points(self, chunk: Chunk) -> Floats:
        return into_cube(chunk.table.stack(self.columns), self.bounds)


def into_cube(values: Floats, bounds: Floats) -> Floats:
    """Clipped and scaled, in place. A missing value becomes the middle of its bounds."""
    low, high = bounds[:, :, None]
    np.clip(values, low, high, out=values)
    values -= low
    values /= high - low
    values += values - 1
    values[np.isnan(values)] = 0
    return values


def sums_by_cluster(members: Integers, steps: Floats, clusters: int) -> Integers:
    """Clusters x attributes. `steps` are whole numbers, so their sums in doubles are exact."""
    sums = [np.bincount(members, weights=values, minlength=clusters) for values in steps]
    return np.array(sums).T.astype(np.int64)
