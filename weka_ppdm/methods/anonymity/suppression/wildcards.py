"""The search where a blank matches any value. The final count must share none of this."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.methods.anonymity.suppression.pooling import BLANK


def wildcard_blanks(codes: Integers, k: int, spared: Sequence[int]) -> Booleans:
    """The cells to blank. The rarest rows go first, and each gets only what brings it to k.

    No row is blanked for another's sake, or k - 1 wholly blank rows would "protect" all the rest.
    """
    kinds, places, counts = np.unique(codes, axis=1, return_inverse=True, return_counts=True)
    kinds, rare = np.ascontiguousarray(kinds), np.flatnonzero(counts < k)
    matches = counts.copy()
    for kind in rare.tolist():
        matches[kind] = counts[~_differences(kinds, kind).any(axis=0)].sum()
    for kind in rare[np.argsort(matches[rare], kind="stable")].tolist():
        if matches[kind] >= k:
            continue
        differences = _differences(kinds, kind)
        needed = _needed(differences, counts, counts * (matches < k), k, spared)
        kinds[needed, kind] = BLANK
        if (kinds[:, kind] == BLANK).all():
            # It hides nobody, so it counts for no other row.
            counts[kind], matches[kind] = 0, k
            continue
        met = differences.any(axis=0) & ~differences[~needed].any(axis=0)
        matches[met] += counts[kind]
        matches[kind] += counts[met].sum()
    return np.asarray(kinds[:, places.reshape(-1)] != codes)


def _differences(kinds: Integers, kind: int) -> Booleans:
    own = kinds[:, [kind]]
    return np.asarray((kinds != own) & (kinds != BLANK) & (own != BLANK))


def _needed(
    differences: Booleans, counts: Integers, short: Integers, k: int, spared: Sequence[int]
) -> Booleans:
    """Attributes to blank, none of which could stay. Ties go to what matches most `short` rows."""
    needed = np.ones(len(differences), bool)

    def keep(axis: int) -> None:
        nonlocal differences, counts, short
        agree, needed[axis] = ~differences[axis], False
        differences, counts, short = differences[:, agree], counts[agree], short[agree]

    for axis in spared:
        if counts[~differences[axis]].sum() >= k:
            keep(axis)
    distances = differences.sum(axis=0)
    near = distances == 1
    suffices = differences[:, near] @ counts[near] + counts[distances == 0].sum() >= k
    if suffices.any():
        helped = np.where(suffices, differences[:, near] @ short[near], -1)
        return np.asarray(np.arange(len(needed)) == helped.argmax())
    while (possible := needed & (~differences @ counts >= k)).any():
        # Near rows count for more, since they are likelier to agree on the next attribute too.
        promise = ~differences @ ((1 + short) * 0.25 ** differences.sum(axis=0))
        keep(int(np.where(possible, promise, -1).argmax()))
    return needed
