"""How well the centres found in a release fit the original rows. This needs no paired rows."""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.ranges import FARTHEST, Ranges
from weka_ppdm.evaluation.utility.clustering import matched_share

_ROUNDING = 1e-24


class Clustered(NamedTuple):
    # Rows x attributes.
    values: Floats
    weights: Floats
    members: Integers

    def filled(self) -> Floats:
        """With each attribute's mean for its missing values, as in SimpleKMeans."""
        missing = np.isnan(self.values)
        with np.errstate(invalid="ignore"):
            means = self.weights @ np.nan_to_num(self.values) / (self.weights @ ~missing)
        return np.where(missing, means, self.values)

    def centres(self) -> Floats:
        _, members = np.unique(self.members, return_inverse=True)
        sums = [np.bincount(members, self.weights * values) for values in self.filled().T]
        return np.asarray(np.transpose(sums) / np.bincount(members, self.weights)[:, None])

    def extended(self, values: Floats, weights: Floats) -> "Clustered":
        """All the rows that these were sampled from, each in the cluster of its nearest centre."""
        ranges = Ranges.of(self.values)
        whole = Clustered(values, weights, np.zeros(len(values), np.int64))
        if not ranges.varying.any():
            return whole
        points, centres = ranges.scaled(whole.filled()), ranges.scaled(self.centres())
        return whole._replace(members=assigned(points, centres)[0])


class Fit(NamedTuple):
    agreement: float | None = None
    nicv_ratio: float | None = None


def fit(original: Clustered, release: Clustered) -> Fit:
    ranges = Ranges.of(original.values)
    points, centres = ranges.scaled(original.filled()), ranges.scaled(release.centres())
    if not ranges.varying.any() or not (np.abs(centres) < FARTHEST).all():
        return Fit()
    members, cost = assigned(points, centres, original.weights)
    _, own_cost = assigned(points, ranges.scaled(original.centres()), original.weights)
    ratio = cost / own_cost if own_cost > _ROUNDING else None
    return Fit(matched_share(original.members, members), ratio)


def assigned(
    points: Floats, centres: Floats, weights: Floats | None = None
) -> tuple[Integers, float]:
    """Each point's nearest centre, and the NICV: the mean squared distance to it."""
    from scipy.cluster.vq import vq

    members = vq(points, centres, check_finite=False)[0].astype(np.int64)
    squared = np.square(points - centres[members]).sum(axis=1)
    return members, float(np.average(squared, weights=weights))
