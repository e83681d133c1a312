"""The default private k-means: cluster a noisy synopsis, then refine with clipped rounds.

Every choice here follows from the public k, d and epsilon, or from earlier noisy answers.
"""

import math
import warnings

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.differential.cube import UNIT, Cube, sums_by_cluster
from weka_ppdm.methods.differential.synopsis import NoisyCells, UniformGrid, privtree
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.privacy.budget import Budget

# Below this many rows x epsilon, a synopsis would be all noise.
LEAST_FOR_SYNOPSIS = 50
# Points stand in the central part of their cell, since rows seldom fill one to its edges.
FILLED = 0.6


def auto(
    cube: Cube, clusters: int, budget: Budget, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Centres x attributes, and their noisy sizes."""
    counting, rest = budget.split(0.05, 0.95)
    rows = max(1, int(counting.noisy("rows", cube.row_count(), 1)))
    signal = rows * budget.amount

    if signal < LEAST_FOR_SYNOPSIS:
        whole = np.ones((1, cube.dimensions))
        cells, rounds = NoisyCells(0 * whole, 2 * whole, np.array([rows])), [rest]
    elif cube.dimensions <= 2:
        side = int(np.clip(round(math.sqrt(rows * rest.amount / 2.5)), 2, 256))
        grid = UniformGrid(side, np.arange(cube.dimensions))
        cells, rounds = grid.counted(cube, rest).above(2.5 / rest.amount), []
    else:
        # A larger tree than this only takes time and budget from the rounds.
        tree = min(0.25, max(20_000, 2_000 * clusters) / signal)
        shape, counts, rest = rest.split(tree / 2, tree / 2, 1 - tree)
        leaves = privtree(cube, shape, counts, random.permutation(cube.dimensions))
        cells = leaves.above(2 / counts.amount)
        count = int(np.clip(round(1 + math.log2(max(signal / (4 * clusters), 1)) / 2), 1, 4))
        rounds = rest.split(*1.4 ** np.arange(count))

    centres, sizes, radius = _clustered(cells, clusters, random)
    # Only cells that noise raised are kept among the empty ones, so their counts run high.
    sizes *= rows / sizes.sum()
    for share in rounds:
        if share is not rounds[0]:
            _split_heavy(centres, sizes, radius, 0.8 * share.amount / 1.4, random)
        centres, sizes, slack = _round(cube, centres, radius, share)
        radius *= 1.1 * float(np.clip(1 - slack / rows, 0.5, 1))
    return centres, sizes


def _clustered(
    cells: NoisyCells, clusters: int, random: np.random.Generator
) -> tuple[Floats, Floats, float]:
    """k-means on points spread over the cells, and the rows' likely L1 distance from a centre."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    each = math.ceil(max(200, 10 * clusters) / len(cells.counts))
    middles, widths, weights = (
        np.repeat(array, each, axis=0)
        for array in (cells.middles, cells.widths, cells.counts / each)
    )
    offsets = random.uniform(-0.5, 0.5, middles.shape) * widths
    model = KMeans(clusters, n_init=10, random_state=int(random.integers(2**31)))
    # Threads would add in any order, and a seed would not repeat.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore"):
        members = model.fit_predict(middles + FILLED * offsets, sample_weight=weights)
    distances = np.abs(middles + offsets - model.cluster_centers_[members]).sum(axis=1)
    sizes = np.bincount(members, weights, clusters).astype(float)
    return model.cluster_centers_, sizes, float(np.average(distances, weights=weights))


def _round(
    cube: Cube, centres: Floats, radius: float, budget: Budget
) -> tuple[Floats, Floats, float]:
    """New centres and sizes, and how much of `radius` the rows left unused, in rows."""
    clusters, dimensions = centres.shape

    def statistics(points: Floats) -> Integers:
        members = nearest(centres, points)
        points -= centres.T[:, members]
        lengths = sum(map(np.abs, points))
        # Towards zero, so that a row's steps never add up to more than UNIT.
        steps = np.trunc(points * (UNIT / np.maximum(lengths, radius)))
        slack = UNIT * len(members) - int(np.abs(steps).sum())
        sums = sums_by_cluster(members, steps, clusters)
        return np.concatenate([np.bincount(members, minlength=clusters), sums.ravel(), [slack]])

    exact = cube.total(statistics, "Moving the centres")
    summing, counting = budget.split(0.8, 0.2)
    # A row is in one cluster. Its steps and its slack add up to exactly UNIT.
    sizes = np.maximum(counting.noisy("sizes", exact[:clusters], 1), 0).astype(float)
    noisy = summing.noisy("offsets", exact[clusters:], UNIT) / UNIT
    # The step shrinks where a cluster is small beside its noise.
    shrinkage = sizes / (
        sizes**2 + dimensions**2 / (2 * summing.amount**2) + 2 / counting.amount**2
    )
    moves = radius * noisy[:-1].reshape(centres.shape) * shrinkage[:, None]
    return np.clip(centres + moves, -1, 1), sizes, float(noisy[-1])


def _split_heavy(
    centres: Floats, sizes: Floats, radius: float, epsilon: float, random: np.random.Generator
) -> None:
    """Move centres that hold next to nothing beside those that hold enough for two."""
    noise = centres.shape[1] / epsilon
    while sizes.min() < 0.5 * noise and sizes.max() >= 4 * noise:
        light, heavy = sizes.argmin(), sizes.argmax()
        apart = random.normal(size=centres.shape[1])
        apart *= 0.2 * radius / np.abs(apart).sum()
        centres[[light, heavy]] = np.clip(centres[heavy] + [apart, -apart], -1, 1)
        sizes[[light, heavy]] = sizes[heavy] / 2
