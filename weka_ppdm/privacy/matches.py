"""Which rows match when a blank may stand for any value, as sdcMicro counts them.

Matching is not transitive, so there are no equivalence classes: each row has a count of its own.
Codes are attributes x rows of whole numbers from 0, with BLANK for a missing value.
"""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers

BLANK = -1
# Joining two patterns of blanks costs about as much as comparing this many values directly.
_VALUES_PER_JOIN = 50_000
_LARGEST_KEY = 2**62


def matching_rows(codes: Integers) -> Integers:
    """How many rows each row matches, itself included."""
    return matching_weights(codes, np.ones(codes.shape[1])).astype(np.int64)


def matching_weights(codes: Integers, weights: Floats) -> Floats:
    """The summed weights of the rows that each row matches, itself included."""
    if not codes.shape[1]:
        return np.zeros(0)
    codes = np.asarray(codes, np.int64)
    _, firsts, places = np.unique(_keys(codes), return_index=True, return_inverse=True)
    codes, weights = codes[:, firsts], np.bincount(places, weights).astype(float)
    patterns = _by_blanks(codes)
    sums = np.zeros(len(firsts))
    for rows in patterns:
        if len(rows) * codes.size <= len(patterns) * _VALUES_PER_JOIN:
            sums[rows] = [weights[_matched_by(codes[:, row], codes)].sum() for row in rows]
        else:
            own = codes[:, rows]
            sums[rows] = sum(_joined(own, codes[:, other], weights[other]) for other in patterns)
    return sums[places]


def _matched_by(row: Integers, codes: Integers) -> Integers:
    found = np.ones(codes.shape[1], bool)
    for value, column in zip(row, codes, strict=True):
        if value != BLANK:
            found &= (column == value) | (column == BLANK)
    return np.flatnonzero(found)


def _joined(own: Integers, others: Integers, weights: Floats) -> Floats:
    """Each side has one pattern of blanks, so rows match if they agree on what both sides show."""
    shown, count = (own[:, 0] != BLANK) & (others[:, 0] != BLANK), own.shape[1]
    keys, places = np.unique(_keys(np.hstack([own[shown], others[shown]])), return_inverse=True)
    return np.bincount(places[count:], weights, len(keys)).astype(float)[places[:count]]


def _by_blanks(codes: Integers) -> list[Integers]:
    """The rows of each pattern of blanks."""
    keys = _keys((codes == BLANK).astype(np.int64))
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _keys(codes: Integers) -> Integers:
    """A number for each row, equal only where the rows are."""
    keys, bound = np.zeros(codes.shape[1], np.int64), 1
    for column in codes:
        width = int(column.max()) + 2
        if bound * width > _LARGEST_KEY:
            pairs = np.unique(np.stack([keys, column]), axis=1, return_inverse=True)[1]
            keys, bound = pairs.reshape(-1), len(keys)
        else:
            keys, bound = keys * width + column + 1, bound * width
    return keys
