"""k-means that starts from labelled rows, and whose clusters all have at least k rows."""

import numpy as np
from scipy.spatial.distance import cdist

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.elm.assignment import Assignment
from weka_ppdm.methods.anonymity.elm.seeds import UNLABELLED
from weka_ppdm.methods.blocks import centres_of

MOST_ROUNDS = 100


def seeded_centres(
    points: Floats, labels: Integers, clusters: int, random: "np.random.Generator"
) -> Floats:
    """The mean of each label's rows, and random rows for the clusters that have no label."""
    seeds = labels != UNLABELLED
    means = centres_of(points[seeds], np.unique(labels[seeds], return_inverse=True)[1])
    return np.vstack([means, points[random.permutation(len(points))[: clusters - len(means)]]])


def constrained_kmeans(points: Floats, centres: Floats, k: int) -> Integers:
    """Each row's cluster. There must be rows // k centres."""
    assignment, rows = Assignment(len(points), k), np.arange(len(points))
    groups = assignment.assign(cdist(points, centres, "sqeuclidean"))
    for _ in range(MOST_ROUNDS):
        costs = cdist(points, centres_of(points, groups), "sqeuclidean")
        moved = assignment.assign(costs)
        # Equal rows could change places for ever, so the test is of the cost.
        if costs[rows, moved].sum() >= costs[rows, groups].sum():
            break
        groups = moved
    return groups
