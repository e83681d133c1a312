"""Rows that hold each attribute's range in place.

Top-coding cuts a long tail short. SimpleKMeans scales by the ranges, so it would weigh the
attributes anew and find other clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.perturbation.clustered import FEWEST_ROWS, Clustering
from weka_ppdm.methods.perturbation.guarded.looks import Look, Rounding
from weka_ppdm.privacy.randomness import Randomness

# An anchor falls short of its end by between these shares of the range.
LEAST_BLUR, MOST_BLUR = 0.02, 0.08


@dataclass(frozen=True, eq=False)
class Anchors:
    # Two x attributes: the row that gets each low and each high end, or -1, and its value.
    anchor_rows: Integers
    anchor_values: Floats

    def anchored(self, row_numbers: Integers) -> Floats:
        """Attributes x rows, with NaN for a value that is free."""
        fixed = np.full((self.anchor_rows.shape[1], len(row_numbers)), np.nan)
        for end, at in np.argwhere(self.anchor_rows >= 0):
            fixed[at, row_numbers == self.anchor_rows[end, at]] = self.anchor_values[end, at]
        return fixed


def choose_anchors(
    space: Clustering,
    rounding: Rounding,
    looks: Sequence[Look],
    values: Floats,
    groups: Integers,
    row_numbers: Integers,
    left_out: Booleans,
    randomness: Randomness,
) -> Anchors:
    """Hand the end of each long tail, blurred, to a random row of the group that had it.

    `values` and `groups` are a sample's. An attribute's end is `left_out` if an outlier had it.
    """
    picks, blurs = randomness.series(2 * len(values)).uniform("ends", 2).reshape(2, 2, -1)
    ends, spans = np.array([space.low, space.high]), space.high - space.low
    inwards = np.array([[1], [-1]])
    blurred = ends + inwards * spans * (LEAST_BLUR + blurs * (MOST_BLUR - LEAST_BLUR))
    blurred = rounding.rounded(blurred.T).T
    shown = [np.r_[look.least, look.greatest, look.exact] for look in looks]
    reached = np.array([list(map(np.min, shown)), list(map(np.max, shown))])
    needed = (inwards * (reached - ends) > MOST_BLUR * spans) & (blurred != ends) & ~left_out
    rows = np.full(ends.shape, -1)
    for end, at in np.argwhere(needed):
        holder = np.nanargmin(inwards[end] * values[at])
        if len(candidates := row_numbers[groups == groups[holder]]) >= FEWEST_ROWS:
            rows[end, at] = candidates[int(picks[end, at] * len(candidates))]
    return Anchors(rows, blurred)
