"""Lay the users' visits out by time, and have an algorithm group them."""

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.methods.location.cloak.grid import Grid
from weka_ppdm.methods.location.cloak.kmeans import classic_groups
from weka_ppdm.methods.location.cloak.paper import paper_groups
from weka_ppdm.methods.location.cloak.visits import Visits
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import DataError

# The search holds every user at every bin.
MOST_USER_BINS = 20_000_000


def grouped(
    visits: Visits, grid: Grid, k: int, algorithm: str, epsilon: float, randomness: Randomness
) -> Integers:
    """Each user's group, or -1. Some bin must have k users."""
    releasable = visits.releasable(k)
    seen, users = np.unique(visits.users[releasable], return_inverse=True)
    times, bins = np.unique(visits.bins[releasable], return_inverse=True)
    if len(seen) * len(times) > MOST_USER_BINS:
        raise DataError(
            f"{len(seen):,} users x {len(times):,} bins of time is more than the limit of "
            f"{MOST_USER_BINS:,}. Set a longer interval, or cloak a shorter period."
        )
    boxes = np.full((len(seen), 4, len(times)), np.nan)
    boxes[users, :, bins] = grid.measured(visits.boxes[:, releasable]).T
    groups = np.full(visits.users.max() + 1, -1)
    if algorithm == "optimised":
        from weka_ppdm.methods.location.cloak.optimised import optimised_groups

        groups[seen] = optimised_groups(boxes, k, grid.least * grid.unit, randomness)
    else:
        paths = (boxes[:, ::2] + boxes[:, 1::2]).transpose(0, 2, 1) / 2
        grouping = paper_groups if algorithm == "paper" else classic_groups
        groups[seen] = grouping(paths, k, epsilon, randomness)
    return groups
