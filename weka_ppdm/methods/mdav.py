"""MDAV: maximum distance to average vector (Domingo-Ferrer and Torra, 2005)."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.blocks import blocks_of, grouped_apart, stop_if_abandoned
from weka_ppdm.methods.compiling import compiled, inner, interpreted_at_first

# MDAV's time grows with the square of the rows.
MOST_ROWS = 50_000
# The values read between two looks at whether the user has given up.
_STEP_VALUES = 200_000_000


def mdav_in_blocks(points: Floats, k: int, most_rows: int = MOST_ROWS) -> Integers:
    blocks = blocks_of(points, -(-len(points) // most_rows), k)
    return grouped_apart(blocks, lambda _, rows: mdav(points[rows], k), "Grouping rows")


def mdav(points: Floats, k: int, *, fixed_centre: bool = False) -> Integers:
    """A group's number for each point: the k nearest to the farthest point, again and again.

    The last group has k to 2k - 1 points. With `fixed_centre`, each group starts farthest from the
    mean of all the points, and not by turns from the mean of the rest and from the last group.
    """
    count = len(points)
    axes, groups = np.array(points.T, dtype=float, order="C"), np.empty(count, np.int64)
    scratch = np.arange(count), np.empty(count), np.empty(k, np.int64), np.empty(len(axes))
    sums, last, step = axes.sum(axis=1), count // k - 1, _STEP_VALUES // axes.size + 1
    groups[:] = last
    for first in range(0, last, step):
        stop_if_abandoned()
        _farthest_first(first, min(first + step, last), fixed_centre, axes, sums, groups, *scratch)
    return groups


@interpreted_at_first(lambda first, end, axes, **_: (end - first) * axes.size)
@compiled
def _farthest_first(
    first: int,
    end: int,
    fixed_centre: bool,
    axes: Floats,
    sums: Floats,
    groups: Integers,
    rows: Integers,
    distances: Floats,
    nearest: Integers,
    origin: Floats,
) -> None:
    """The rows that are left stay at the front of `axes`, `rows` and `distances`."""
    width, k = len(axes), len(nearest)
    for group in range(first, end):
        left = len(rows) - group * k
        summed = len(rows) if fixed_centre else left
        # An odd group starts farthest from the last one, whose distances are still at hand.
        for from_centre in range(int(fixed_centre or group % 2 == 0), -1, -1):
            far, greatest = 0, -1.0
            for place in range(0 if from_centre else left):
                if distances[place] > greatest:
                    far, greatest = place, distances[place]
            for axis in range(width):
                origin[axis] = sums[axis] / summed if from_centre else axes[axis, far]
            for place in range(left):
                distances[place] = 0
            for axis in range(width):
                values, start = axes[axis], origin[axis]
                for place in range(left):
                    distances[place] += (values[place] - start) * (values[place] - start)
        _find_nearest(distances[:left], nearest)
        for place in nearest:
            distances[place] = -1
        for place in nearest:
            groups[rows[place]] = group
            for axis in range(0 if fixed_centre else width):
                sums[axis] -= axes[axis, place]
        left -= k
        last = left
        for place in nearest:
            if place < left:
                while distances[last] < 0:
                    last += 1
                rows[place], distances[place] = rows[last], distances[last]
                for axis in range(width):
                    axes[axis, place] = axes[axis, last]
                last += 1


@inner
def _find_nearest(distances: Floats, heap: Integers) -> None:
    """The places of the least distances, as a heap with the greatest of them on top."""
    size = len(heap)
    for slot in range(size):
        heap[slot] = slot
    limit = np.inf
    # The first `size` steps put the heap in order, from the bottom up.
    for step in range(len(distances)):
        if distances[step] >= limit:
            continue
        slot, place = (size - 1 - step, size - 1 - step) if step < size else (0, step)
        while 2 * slot + 1 < size:
            child = 2 * slot + 1
            child += child + 1 < size and distances[heap[child + 1]] > distances[heap[child]]
            if distances[heap[child]] <= distances[place]:
                break
            heap[slot], slot = heap[child], child
        heap[slot] = place
        if step >= size - 1:
            limit = distances[heap[0]]
