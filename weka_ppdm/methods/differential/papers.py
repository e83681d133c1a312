"""Private k-means as five papers have it. They differ in their starts, and share their rounds.

Where a paper reads a start or a threshold from the rows, this reads it from noisy counts.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.engines.source import Chunk
from weka_ppdm.methods.differential.cube import UNIT, Cube, sums_by_cluster
from weka_ppdm.methods.differential.synopsis import NoisyCells, UniformGrid
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.privacy.budget import Budget

ROUNDS = 5
MOST_GRID_AXES = 10
CANDIDATES_FOR_EACH_CLUSTER = 10
# Each row is measured against every candidate, which takes time and memory.
MOST_CANDIDATES = 2_000
# Outliers are the rows of the sparsest cells, up to this share of the noisy counts.
OUTLIER_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Start:
    centres: Floats
    # Which points take part in the rounds. It must follow from public or noisy values alone.
    takes_part: Callable[[Floats], Booleans] | None = None


def from_paper(
    algorithm: str,
    cube: Cube,
    clusters: int,
    budget: Budget,
    random: np.random.Generator,
    *,
    halving: bool,
) -> tuple[Floats, Floats]:
    """Centres x attributes, and their noisy sizes. A start that looks at rows counts as a round."""
    steps = ROUNDS + (algorithm != "lloyd")
    shares = budget.split(*(0.5 if halving else 1.0) ** np.arange(steps))
    if algorithm == "lloyd":
        start = Start(random.uniform(-1, 1, (clusters, cube.dimensions)))
    else:
        start = _STARTS[algorithm](cube, clusters, shares.pop(0), random)
    centres = start.centres
    # Always all the rounds: stopping when the centres settle would tell of the rows.
    for share in shares:
        centres, sizes = _round(cube, centres, start.takes_part, share)
    return centres, sizes


def _round(
    cube: Cube, centres: Floats, takes_part: Callable[[Floats], Booleans] | None, budget: Budget
) -> tuple[Floats, Floats]:
    def statistics(points: Floats) -> Integers:
        points = points[:, takes_part(points)] if takes_part else points
        return _sums_and_counts(nearest(centres, points), points, len(centres))

    return _noisy_means(cube.total(statistics, "Moving the centres"), centres, budget)


def _sums_and_counts(members: Integers, points: Floats, clusters: int) -> Integers:
    steps = np.trunc(UNIT * np.vstack([points, np.ones(len(members))]))
    return sums_by_cluster(members, steps, clusters)


def _noisy_means(exact: Integers, previous: Floats, budget: Budget) -> tuple[Floats, Floats]:
    # A row adds at most UNIT to each of one cluster's d sums, and to its count.
    noisy = budget.noisy("sums and sizes", exact, UNIT * exact.shape[1]) / UNIT
    sums, sizes = noisy[:, :-1], noisy[:, -1:]
    means = np.where(sizes >= 1, sums / np.maximum(sizes, 1), previous)
    return np.clip(means, -1, 1), np.maximum(sizes[:, 0], 0)


def _subsets(cube: Cube, clusters: int, budget: Budget, random: np.random.Generator) -> Start:
    """The noisy means of random subsets. Each row draws its own, so no row moves another."""
    randomness = budget.randomness.keyed("subsets")

    def statistics(chunk: Chunk) -> Integers:
        draws = randomness.for_rows_in_any_order(chunk, cube.columns)
        members = draws.words("subset", 1)[0] % np.uint64(clusters)
        return _sums_and_counts(members.view(np.int64), cube.points(chunk), clusters)

    exact = cube.source.total(statistics, "Choosing starts")
    anywhere = random.uniform(-1, 1, (clusters, cube.dimensions))
    return Start(_noisy_means(exact, anywhere, budget)[0])


def _plusplus(cube: Cube, clusters: int, budget: Budget, random: np.random.Generator) -> Start:
    """k-means++ seeding among random points, weighted by noisy counts of the rows near them."""
    count = min(CANDIDATES_FOR_EACH_CLUSTER * clusters, MOST_CANDIDATES)
    candidates = random.uniform(-1, 1, (count, cube.dimensions))
    exact = cube.total(
        lambda points: np.bincount(nearest(candidates, points), minlength=count), "Choosing starts"
    )
    noise = budget.scale(1)
    # A row is nearest to one candidate.
    weights = np.maximum(budget.noisy("starts", exact, 1) - noise, 1e-3)

    def draw(squared_distances: Floats) -> int:
        chances = weights * squared_distances
        return int(random.choice(count, p=chances / chances.sum()))

    return Start(_seeded(candidates, clusters, draw))


def _grid(cube: Cube, clusters: int, budget: Budget, random: np.random.Generator) -> Start:
    """Cells that are dense, and far from those already taken."""
    _, cells = _densities(cube, clusters, budget, random)
    weights = np.maximum(cells.counts - budget.scale(1), 1e-3)
    return Start(_seeded(cells.middles, clusters, lambda far: int(np.argmax(weights * far))))


def _outliers(cube: Cube, clusters: int, budget: Budget, random: np.random.Generator) -> Start:
    """The densest cells that are not neighbours. Rows in sparse cells miss every round.

    Which cells are sparse follows from the noisy counts, so no row decides another's part.
    """
    grid, cells = _densities(cube, clusters, budget, random)
    ascending = np.sort(np.maximum(cells.counts, 0))
    least = ascending[np.searchsorted(ascending.cumsum(), OUTLIER_SHARE * ascending.sum())]
    # A cell that only its noise may have made sparse stays in.
    kept = np.maximum(cells.counts, 0) + budget.scale(1) >= least
    # About one empty cell reaches this count by its noise.
    dense = kept & (cells.counts > budget.scale(1) * np.log(len(kept) / 2))
    # One step along one axis, or along two.
    neighbouring = 2.5 * (2 / grid.side) ** 2

    def densest(squared_distances: Floats) -> int:
        free, apart = squared_distances > 0, squared_distances > neighbouring
        return int(np.lexsort([cells.counts, dense & apart, free])[-1])

    return Start(_seeded(cells.middles, clusters, densest), lambda p: kept[grid.cell_of(p)])


def _densities(
    cube: Cube, clusters: int, budget: Budget, random: np.random.Generator
) -> tuple[UniformGrid, NoisyCells]:
    axes = random.permutation(cube.dimensions)[:MOST_GRID_AXES]
    grid = UniformGrid(max(2, int(np.ceil((16 * clusters) ** (1 / len(axes))))), axes)
    return grid, grid.counted(cube, budget)


def _seeded(candidates: Floats, count: int, pick: Callable[[Floats], int]) -> Floats:
    """`pick` sees each candidate's squared distance from the nearest that was picked before."""
    picked, distances = [], np.full(len(candidates), 4.0 * candidates.shape[1])
    for _ in range(count):
        picked.append(candidates[pick(distances)])
        distances = np.minimum(distances, ((candidates - picked[-1]) ** 2).sum(axis=1))
    return np.array(picked)


_STARTS = {"subsets": _subsets, "plusplus": _plusplus, "grid": _grid, "outliers": _outliers}
