"""Both tables' clusters in one plane, for drawing."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.ranges import Ranges
from weka_ppdm.evaluation.alignment.variables import sampled
from weka_ppdm.evaluation.figures import Points, Scatter
from weka_ppdm.evaluation.utility.centres import Clustered

MOST_POINTS = 1_000
_FARTHEST = 1e6  # In ranges of the original.


def scatter(before: Clustered, after: Clustered, sources: Integers | None) -> Scatter | None:
    ranges = Ranges.of(before.values)
    if not ranges.varying.any():
        return None

    def scaled(values: Floats) -> Floats:
        places = np.clip(ranges.scaled(values), -_FARTHEST, _FARTHEST)
        return np.asarray(np.nan_to_num(places, nan=0.5))

    old_rows, new_rows = (sampled(len(one.members), MOST_POINTS) for one in (before, after))
    old, new = scaled(before.filled()[old_rows]), scaled(after.filled()[new_rows])
    centre = old.mean(axis=0)
    _, _, axes = np.linalg.svd(old - centre, full_matrices=False)

    def points(values: Floats, members: Integers) -> Points:
        # A single attribute has no second axis.
        x, y = np.pad((values - centre) @ axes[:2].T, [(0, 0), (0, 1)]).T[:2].tolist()
        return Points(x=tuple(x), y=tuple(y), cluster=tuple(members.tolist()))

    old_members, new_members = (
        np.unique(x.members, return_inverse=True)[1] for x in (before, after)
    )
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
