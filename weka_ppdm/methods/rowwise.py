"""Linear algebra on attributes x rows, with the same bits for a row in any company.

BLAS and numpy's own sums choose their order of additions from an array's shape, so a row's result
would depend on the size of its chunk.
"""

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers

# With many centres, the scores of a whole chunk would take hundreds of megabytes.
_MOST_SCORES = 2**17


def squared_lengths(points: Floats) -> Floats:
    total = np.zeros(points.shape[1])
    for values in points:
        total += values * values
    return total


def transformed(matrix: Floats, points: Floats) -> Floats:
    """`matrix @ points`."""
    result = np.zeros((len(matrix), points.shape[1]))
    for factors, values in zip(matrix.T, points, strict=True):
        result += factors[:, None] * values
    return result


def nearest(centres: Floats, points: Floats) -> Integers:
    """For each row, the index of its nearest centre. `centres` is centres x attributes."""
    halves, members = 0.5 * squared_lengths(centres.T)[:, None], np.empty(points.shape[1], np.int64)
    step = max(_MOST_SCORES // len(centres), 1)
    for start in range(0, len(members), step):
        scores = transformed(centres, points[:, start : start + step])
        scores -= halves
        members[start : start + step] = scores.argmax(axis=0)
    return members


def squared_distances(centres: Floats, points: Floats, nominal: Booleans) -> Floats:
    """Centres x rows, where two labels differ by 0 or 1."""
    total = np.zeros((len(centres), points.shape[1]))
    for own, values, is_label in zip(centres.T, points, nominal, strict=True):
        offsets = values - own[:, None]
        total += offsets != 0 if is_label else np.square(offsets, out=offsets)
    return total
