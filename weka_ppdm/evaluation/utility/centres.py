"""How well a release's centres fit the original rows, and both tables' clusters in one plane."""

from functools import partial
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.evaluation.alignment.variables import FARTHEST, Ranges, sampled
from weka_ppdm.evaluation.figures import Figures, Points, Scatter
from weka_ppdm.evaluation.utility.clustering import best_matching, matched_share
from weka_ppdm.methods.simple_kmeans import Normalised, typical

_ROUNDING = 1e-24
MOST_POINTS = 1_000
_MOST_LABELS = 50
_FARTHEST = 1e6  # In ranges of the original.


class Clustered(NamedTuple):
    # Rows x attributes.
    values: Floats
    weights: Floats
    members: Integers
    # The attributes whose values are the indices of labels.
    nominal: Booleans

    @property
    def ranges(self) -> Ranges:
        """A label's index is left as it is."""
        low, high = Ranges.of(self.values)
        return Ranges(np.where(self.nominal, 0, low), np.where(self.nominal, 1, high))

    def filled(self) -> Floats:
        """With each attribute's mean or mode for its missing values, as in SimpleKMeans."""
        if not (missing := np.isnan(self.values)).any():
            return self.values
        usual = typical(self.values.T, self.nominal, self.weights)
        return np.where(missing & ~missing.all(axis=0), usual, self.values)

    def numbered(self) -> Integers:
        """The members, with no number left over for an empty cluster."""
        return np.unique(self.members, return_inverse=True)[1]

    def centres(self) -> Floats:
        members, filled = self.numbered(), self.filled()
        sums = [np.bincount(members, self.weights * values) for values in filled.T]
        centres = np.transpose(sums) / np.bincount(members, self.weights)[:, None]
        for cluster, centre in enumerate(centres if self.nominal.any() else ()):
            labels, weights = (
                filled[members == cluster][:, self.nominal].T,
                self.weights[members == cluster],
            )
            centre[self.nominal] = typical(labels, np.full(len(labels), True), weights)
        return np.asarray(centres)

    def extended(self, values: Floats, weights: Floats) -> "Clustered":
        """All the rows that these were sampled from, each in the cluster of its nearest centre."""
        ranges = self.ranges
        whole = Clustered(values, weights, np.zeros(len(values), np.int64), self.nominal)
        if not ranges.varying.any():
            return whole
        points, centres = ranges.scaled(whole.filled()), ranges.scaled(self.centres())
        return whole._replace(
            members=assigned(points, centres, None, self.nominal[ranges.varying])[0]
        )


def fit(original: Clustered, release: Clustered, *, agreement: bool = True) -> Figures:
    ranges = original.ranges
    points, centres = ranges.scaled(original.filled()), ranges.scaled(release.centres())
    if not ranges.varying.any() or not (np.abs(centres) < FARTHEST).all():
        return {}
    placed = partial(
        assigned, points, weights=original.weights, nominal=original.nominal[ranges.varying]
    )
    (members, cost), (_, own_cost) = placed(centres), placed(ranges.scaled(original.centres()))
    ratio = cost / own_cost if own_cost > _ROUNDING else None
    kept = matched_share(original.members, members) if agreement else None
    return {"centre_agreement": kept, "nicv_ratio": ratio}


def assigned(
    points: Floats, centres: Floats, weights: Floats | None = None, nominal: Booleans | None = None
) -> tuple[Integers, float]:
    """Each point's nearest centre, and the NICV: the mean squared distance to it."""
    nominal = np.full(points.shape[1], False) if nominal is None else nominal
    members = Normalised(np.nan_to_num(points.T), nominal, np.empty(0)).members(centres)
    offsets = np.nan_to_num(points - centres[members])
    offsets[:, nominal] = offsets[:, nominal] != 0
    return members, float(np.average(np.square(offsets).sum(axis=1), weights=weights))


def scatter(before: Clustered, after: Clustered, sources: Integers | None) -> Scatter | None:
    if not Ranges.of(before.values).varying.any():
        return None
    old_rows, new_rows = (sampled(len(one.members), MOST_POINTS) for one in (before, after))
    ranges = before.ranges
    nominal = before.nominal[ranges.varying]
    labels = [np.unique(x)[:_MOST_LABELS] for x in before.filled()[old_rows][:, before.nominal].T]

    def scaled(values: Floats) -> Floats:
        """With an axis for each label."""
        placed = ranges.placed(values, _FARTHEST)
        axes = [
            (x[:, None] == own) * 0.5**0.5 for x, own in zip(placed.T[nominal], labels, strict=True)
        ]
        return np.hstack([placed[:, ~nominal], *axes])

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
    spare = max(0, costs.shape[0] - costs.shape[1])
    return best_matching(-np.pad(costs, [(0, 0), (0, spare)]))[1]
