"""Which rows are near each row. Copies count as one point, or they would fill the lists."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.blocks import stop_if_abandoned

# With more coordinates, a tree is slower than measuring every pair.
WIDEST_FOR_A_TREE = 10
_PAIRS_AT_ONCE = 1_000_000


class _Copies(NamedTuple):
    """Rows of a kind are equal. A kind's rows are `order[start : start + count]`."""

    kinds: Integers
    order: Integers
    starts: Integers
    counts: Integers

    @classmethod
    def of(cls, points: Floats) -> "_Copies":
        whole_rows = np.ascontiguousarray(points).view(f"V{points.shape[1] * points.itemsize}")
        _, kinds, counts = np.unique(whole_rows.ravel(), return_inverse=True, return_counts=True)
        return cls(kinds, np.argsort(kinds, kind="stable"), np.cumsum(counts) - counts, counts)


def neighbours_of(
    points: Floats, count: int, k: int, random: np.random.Generator
) -> tuple[NDArray[np.int32], Floats]:
    """`count` rows near each row, and its squared distance to the kth nearest other point."""
    kinds, order, starts, counts = _Copies.of(points)
    places = points[order[starts]]
    nearest = _nearest(places, np.arange(len(places)), min(count, len(places)))
    scales = np.square(places - places[nearest[:, min(k, nearest.shape[1] - 1)]]).sum(axis=1)
    nearest = nearest[:, np.arange(count) % len(places)][kinds]
    any_copy = starts[nearest] + (random.random(nearest.shape) * counts[nearest]).astype(np.int64)
    return order[any_copy].astype(np.int32, order="C"), scales[kinds]


def nearest_other(points: Floats, asking: Integers) -> Integers:
    """For each point in `asking`, another that is near. Copies pair off."""
    kinds, order, starts, counts = _Copies.of(points)
    turns = np.argsort(order) - starts[kinds]
    partners = starts[kinds] + np.where(turns ^ 1 < counts[kinds], turns ^ 1, turns - 1)
    if len(lone := asking[counts[kinds[asking]] == 1]):
        first, second = _nearest(points[order[starts]], kinds[lone], 2).T
        partners[lone] = starts[np.where(first == kinds[lone], second, first)]
    return order[partners[asking]]


def _nearest(places: Floats, asking: Integers, count: int) -> Integers:
    """For each of `asking`, roughly the `count` nearest places in order, itself among them."""
    if places.shape[1] <= WIDEST_FOR_A_TREE:
        from scipy.spatial import KDTree

        return np.asarray(KDTree(places).query(places[asking], range(1, count + 1), eps=0.5)[1])
    # Whole numbers of this size multiply exactly, however BLAS shares the sums out among threads.
    grid = places - places.mean(axis=0)
    grid = np.rint(grid * 2**25 / max(np.sqrt(np.square(grid).sum(axis=1).max()), 1e-100))
    halves, step = np.square(grid).sum(axis=1) / 2, _PAIRS_AT_ONCE // len(grid) + 1
    found = np.empty((len(asking), count), np.int64)
    for start in range(0, len(asking), step):
        stop_if_abandoned()
        distances = grid[asking[start : start + step]] @ grid.T
        np.subtract(halves, distances, out=distances)
        near = np.argpartition(distances, count - 1)[:, :count]
        ranking = np.argsort(np.take_along_axis(distances, near, 1), kind="stable")
        found[start : start + step] = np.take_along_axis(near, ranking, 1)
    return found
