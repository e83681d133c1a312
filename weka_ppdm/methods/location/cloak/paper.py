"""The three changes that Qi et al. (2018) make to noisy k-means."""

import math
from functools import partial

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.location.cloak.kmeans import ScaledPaths, cut, noisy_kmeans
from weka_ppdm.privacy.randomness import Randomness

# How many numbers of clusters are tried, at most.
TRIALS = 24


def paper_groups(paths: Floats, k: int, epsilon: float, randomness: Randomness) -> Integers:
    """Each user's group of k or more, or -1. `paths` is users x bins x 2, and NaN when absent."""
    scaled, generator = ScaledPaths.of(paths), randomness.generator("paper")
    metric = partial(weighted_distances, scaled, activity(scaled))
    most = max(1, min(math.isqrt(len(paths)), len(paths) // k))
    counts = np.unique(np.geomspace(min(2, most), most, TRIALS).round().astype(int))
    trials = (
        noisy_kmeans(scaled, quartered(scaled, count), metric, epsilon, generator)
        for count in counts
    )
    clusters, _ = min(trials, key=lambda trial: weight(scaled, *trial))
    return cut(scaled, clusters, k)


def weight(paths: ScaledPaths, clusters: Integers, centres: Floats) -> float:
    """Intra x Inter, of which less is better.

    Intra is the mean squared distance from a user to their centre. Inter is how closely the
    clusters are coupled: one over the least squared distance between two centres.
    """
    from scipy.spatial.distance import pdist

    intra = np.mean(paths.distances(centres)[np.arange(len(paths)), clusters] ** 2)
    used = centres[np.unique(clusters)]
    gaps = pdist(used.reshape(len(used), -1), "sqeuclidean") / centres.shape[1]
    return float(intra / gaps.min()) if len(gaps) and gaps.min() > 0 else math.inf


def quartered(paths: ScaledPaths, count: int) -> Integers:
    """Quarter the fullest cell until there are `count`. Each cell's users start a cluster."""
    places = paths.positions.sum(axis=1) / np.maximum(paths.present.sum(axis=1), 1)[:, None]
    cells: list[Integers] = [np.arange(len(paths))]
    indivisible: list[Integers] = []
    while cells and len(cells) + len(indivisible) < count:
        cells.sort(key=len)
        cell = cells.pop()
        middle = (places[cell].min(axis=0) + places[cell].max(axis=0)) / 2
        quarters = (places[cell] > middle) @ np.array([1, 2])
        parts = [cell[quarters == quarter] for quarter in np.unique(quarters)]
        (cells if len(parts) > 1 else indivisible).extend(parts)
    starts = np.full(len(paths), -1)
    for number, cell in enumerate(sorted(cells + indivisible, key=len, reverse=True)[:count]):
        starts[cell] = number
    return starts


def activity(paths: ScaledPaths) -> Floats:
    """Each user's mean step from one bin to the next, over the mean of all users."""
    both = paths.present[:, 1:] * paths.present[:, :-1]
    steps = np.linalg.norm(np.diff(paths.positions, axis=1), axis=2) * both
    speeds = steps.sum(axis=1) / np.maximum(both.sum(axis=1), 1)
    return np.asarray(speeds / (speeds.mean() or 1.0))


def weighted_distances(
    paths: ScaledPaths, activities: Floats, centres: Floats, clusters: Integers
) -> Floats:
    """Distance x (1 + difference in activity), where a centre's activity is its users' mean.

    The paper's factor lacks the 1, and so puts users of equal activity at no distance at all.
    """
    members = clusters == np.arange(len(centres))[:, None]
    of_centres = members @ activities / np.maximum(members.sum(axis=1), 1)
    return np.asarray(paths.distances(centres) * (1 + np.abs(activities[:, None] - of_centres)))
