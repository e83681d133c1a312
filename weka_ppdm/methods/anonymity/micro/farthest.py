"""The loop of MDAV."""

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.methods.anonymity.micro.compiling import compiled


@compiled
def peel(axes: Floats, k: int) -> Integers:
    """Group the k nearest to a far point, again and again. `axes` (coordinates x rows) is spent."""
    width, left = axes.shape
    groups, rows = np.empty(left, np.int64), np.arange(left)
    distances, nearest = np.empty(left), np.empty(k, np.int64)
    sums, origin = np.zeros(width), np.empty(width)
    for axis in range(width):
        for place in range(left):
            sums[axis] += axes[axis, place]
    group = 0
    while left >= 2 * k:
        # An odd group starts farthest from the last one, whose distances are still at hand.
        for from_centre in range(1 - group % 2, -1, -1):
            far, greatest = 0, -1.0
            for place in range(0 if from_centre else left):
                if distances[place] > greatest:
                    far, greatest = place, distances[place]
            for axis in range(width):
                origin[axis] = sums[axis] / left if from_centre else axes[axis, far]
            for place in range(left):
                distances[place] = 0
            for axis in range(width):
                values, start = axes[axis], origin[axis]
                for place in range(left):
                    distances[place] += (values[place] - start) * (values[place] - start)
        limit = np.inf
        for place in range(left):
            if distances[place] < limit:
                slot = min(place, k - 1)
                while slot and distances[nearest[slot - 1]] > distances[place]:
                    nearest[slot] = nearest[slot - 1]
                    slot -= 1
                nearest[slot] = place
                limit = distances[nearest[k - 1]] if place >= k - 1 else np.inf
        for place in nearest:
            distances[place] = -1
        for place in nearest:
            groups[rows[place]] = group
            for axis in range(width):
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
        group += 1
    for place in range(left):
        groups[rows[place]] = group
    return groups
