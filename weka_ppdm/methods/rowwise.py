"""Linear algebra on attributes x rows, with the same bits for a row in any company.

BLAS and numpy's own sums choose their order of additions from an array's shape, so a row's result
would depend on the size of its chunk.
"""

import numpy as np

from weka_ppdm.columns import Floats, Integers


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
    scores = transformed(centres, points)
    scores -= 0.5 * squared_lengths(centres.T)[:, None]
    return np.asarray(scores.argmax(axis=0))
