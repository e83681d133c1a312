"""Which rows are near each row."""

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.columns import Floats, Integers


def distinct(points: Floats) -> Integers:
    """A number for each row, which it shares with its copies."""
    whole_rows = np.ascontiguousarray(points).view(f"V{points.shape[1] * points.itemsize}")
    return np.unique(whole_rows.ravel(), return_inverse=True)[1]


def neighbours_of(
    points: Floats, count: int, k: int, random: np.random.Generator
) -> tuple[NDArray[np.int32], Floats]:
    """`count` rows near each row, and its squared distance to the kth nearest other point.

    Copies count as one point, or they would fill each other's lists. Any of them stands for it.
    """
    from scipy.spatial import KDTree

    kinds = distinct(points)
    order, copies = np.argsort(kinds, kind="stable"), np.bincount(kinds)
    starts = np.cumsum(copies) - copies
    places = points[order[starts]]
    ranks = np.arange(count) % len(places) + 1
    distances, nearest = KDTree(places).query(places, ranks, eps=0.5)
    nearest = nearest[kinds]
    chosen = starts[nearest] + (random.random(nearest.shape) * copies[nearest]).astype(np.int64)
    return order[chosen].astype(np.int32), distances[kinds, min(k, ranks.max() - 1)] ** 2


def nearest_other(points: Floats, asking: Integers) -> Integers:
    """For each point in `asking`, another that is near. Copies pair off."""
    from scipy.spatial import KDTree

    kinds = distinct(points)
    order, copies = np.argsort(kinds, kind="stable"), np.bincount(kinds)
    starts = np.cumsum(copies) - copies
    turns = np.argsort(order) - starts[kinds]
    partners = (
        starts[kinds] + np.minimum(turns ^ 1, copies[kinds] - 1) - ((turns ^ 1) >= copies[kinds])
    )
    lone = asking[copies[kinds[asking]] == 1]
    two = KDTree(points[order[starts]]).query(points[lone], 2, eps=0.5)[1]
    partners[lone] = starts[np.where(two[:, 0] == kinds[lone], two[:, 1], two[:, 0])]
    return order[partners[asking]]
