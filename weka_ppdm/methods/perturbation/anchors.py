"""Rows that hold each attribute's range in place.

Gaussian noise never reaches the end of a long tail. SimpleKMeans scales by the ranges, so it would
weigh the attributes anew and find other clusters.
"""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.perturbation.clustered import FEWEST_ROWS, Clustering
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.privacy.randomness import Randomness

# An anchor falls short of its end by up to this share of the way to its centre...
BLUR = 0.1
# ...or of the range, where the centre itself is at the end.
LEAST_BLUR = 0.01


def anchors(
    partition: Clustering, survey: Survey, members: Integers, randomness: Randomness
) -> tuple[Integers, Floats]:
    """Hand each end of each range, blurred, to a random row of the cluster that had it.

    Gives row numbers and scaled values, as low and high x attributes. `members` are the sample's
    clusters. An end is not handed on if it is in no cluster (-1), or would have few rows to go to.
    """
    points = partition.scaled(survey.sample[partition.moved])
    seen = survey.seen[partition.moved]
    rows, values = np.full((2, len(points)), -1), np.zeros((2, len(points)))
    for end, inward in enumerate([1, -1]):
        picks, blurs = randomness.series(len(points)).uniform(f"end {end}", 2)
        for attribute, cluster in enumerate(members[(inward * points).argmin(axis=1)]):
            candidates = np.flatnonzero((members == cluster) & seen[attribute])
            if cluster < 0 or len(candidates) < FEWEST_ROWS:
                continue
            picked = candidates[int(picks[attribute] * len(candidates))]
            blur = max(BLUR * abs(partition.centres[cluster, attribute] - end), LEAST_BLUR)
            rows[end, attribute] = survey.row_numbers[picked]
            values[end, attribute] = end + inward * blur * blurs[attribute]
    return rows, values
