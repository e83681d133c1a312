"""How well a release's centres fit the original rows, and both tables' clusters in one plane."""

from functools import partial
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.variables import FARTHEST, Ranges, sampled
from weka_ppdm.evaluation.figures import Figures, Points, Scatter
from weka_ppdm.evaluation.utility.clustering import matched_share

_ROUNDING = 1e-24
MOST_POINTS = 1_000
_FARTHEST = 1e6  # In ranges of the original.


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

    def numbered(self) -> Integers:
        """The members, with no number left over for an empty cluster."""
        return np.unique(self.members, return_inverse=True)[1]

    def centres(self) -> Floats:
        members = self.numbered()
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


def fit(original: Clustered, release: Clustered) -> Figures:
    ranges = Ranges.of(original.values)
    points, centres = ranges.scaled(original.filled()), ranges.scaled(release.centres())
    if not ranges.varying.any() or not (np.abs(centres) < FARTHEST).all():
        return {}
    members, cost = assigned(points, centres, original.weights)
    _, own_cost = assigned(points, ranges.scaled(original.centres()), original.weights)
    ratio = cost / own_cost if own_cost > _ROUNDING else None
    return {"centre_agreement": matched_share(original.members, members), "nicv_ratio": ratio}


def assigned(
    points: Floats, centres: Floats, weights: Floats | None = None
) -> tuple[Integers, float]:
    """Each point's nearest centre, and the NICV: the mean squared distance to it."""
    from scipy.cluster.vq import vq

    members = vq(points, centres, check_finite=False)[0].astype(np.int64)
    squared = np.square(points - centres[members]).sum(axis=1)
    return members, float(np.average(squared, weights=weights))


def scatter(before: Clustered, after: Clustered, sources: Integers | None) -> Scatter | None:
    ranges = Ranges.of(before.values)
    if not ranges.varying.any():
        return None

    scaled = partial(ranges.placed, farthest=_FARTHEST)
    old_rows, new_rows = (sampled(len(one.members), MOST_POINTS) for one in (before, after))
    old, new = scaled(before.filled()[old_rows]), scaled(after.filled()[new_rows])
    centre = old.mean(axis=0)
    _, _, axes = np.linalg.svd(old - centre, full_matrices=False)

    def points(values: Floats, members: Integers) -> Points:
        # A single attribute has no second axis.
        x, y = np.pad((values - centre) @ axes[:2].T, [(0, 0), (0, 1)]).T[:2].tolist()
        return Points(x=tuple(x), y=tuple(y), cluster=tuple(members.tolist()))

    old_members, new_members = before.numbered(), after.numbered()
    if sources is None:
        costs = np.square(scaled(after.centres())[:, None] - scaled(before.centres())).sum(axis=2)
    else:
        costs = np.zeros((new_members.max() + 1, old_members.max() + 1))
        np.subtract.at(costs, (new_members, old_members[sources]), 1)
    renumbered = _matches(costs)[new_members[new_rows]]
    return Scatter(before=points(old, old_members[old_rows]), after=points(new, renumbered))


def _matches(costs: Floats) -> Integers:
    """For each new cluster the old one's number, or a further one if the old ones are taken."""
    from scipy.optimize import linear_sum_assignment

    spare = max(0, costs.shape[0] - costs.shape[1])
    return np.asarray(linear_sum_assignment(np.pad(costs, [(0, 0), (0, spare)]))[1])
