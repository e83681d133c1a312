"""The seed set: the labelled rows, from which the clusters start."""

import math

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.elm.learners import bagged, vote

UNLABELLED = -1
# The share of the rows that starts with a label, and that each vote adds.
STEP = 0.1


def grouped_sample(points: Floats, k: int, random: "np.random.Generator") -> Integers:
    """Labels for a table that has none: MDAV's groups of a random tenth of its rows."""
    from weka_ppdm.methods.mdav import mdav

    sample = random.permutation(len(points))[: _step_rows(points)]
    labels = np.full(len(points), UNLABELLED)
    labels[sample] = mdav(points[sample], min(k, len(sample)))
    return labels


def commonest(labels: Integers, count: int, random: "np.random.Generator") -> Integers:
    """A label starts one cluster, so those past `count` are forgotten."""
    names, rows = np.unique(labels[labels != UNLABELLED], return_counts=True)
    kept = names[np.lexsort([random.random(len(names)), -rows])[:count]]
    return np.where(np.isin(labels, kept), labels, UNLABELLED)


def grown(points: Floats, labels: Integers, rate: float, random: "np.random.Generator") -> Integers:
    """Label more rows until `rate` of them are: each vote adds those that it agrees on most."""
    inputs, labels = machine_inputs(points), labels.copy()
    wanted = round(rate * len(points))
    while 0 < (seeds := labels != UNLABELLED).sum() < wanted:
        others = random.permutation(np.flatnonzero(~seeds))
        voted, votes = vote(bagged(inputs[seeds], labels[seeds], random), inputs[others])
        surest = np.argsort(-votes, kind="stable")[: min(_step_rows(points), wanted - seeds.sum())]
        labels[others[surest]] = voted[surest]
    return labels


def machine_inputs(points: Floats) -> Floats:
    """Centred, and at a scale where the sigmoids are neither flat nor straight."""
    offsets = points - points.mean(axis=0)
    return np.asarray(offsets / (np.sqrt(offsets.var(axis=0).sum()) or 1))


def _step_rows(points: Floats) -> int:
    return math.ceil(round(STEP * len(points), 6))
