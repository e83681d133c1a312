"""Later rows follow the fitted cuts down to a group."""

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers


def descend(nodes: NDArray[np.int32], bounds: Floats, places: Floats) -> Integers:
    """The group for each column of `places`.

    A node is its attribute, its left child and where its bounds start; or else -1 and its group.
    A value that has passed an odd number of the node's bounds goes left.
    """
    axis, child, first = nodes.T
    at = np.zeros(places.shape[1], np.int64)
    rows = np.flatnonzero(axis[at] >= 0)
    while len(rows):
        node = at[rows]
        values, low, high = places[axis[node], rows], first[node], first[node + 1]
        while (unsettled := low < high).any():
            middle = (low + high) // 2
            passed = unsettled & (bounds.take(middle, mode="clip") <= values)
            low, high = np.where(passed, middle + 1, low), np.where(passed, high, middle)
        at[rows] = child[node] + 1 - (low - first[node]) % 2
        rows = rows[axis[at[rows]] >= 0]
    return np.asarray(child[at], np.int64)
