"""The search for a small table, which would wait far longer for numba than for its groups.

numpy anneals many partitions side by side, and the best is then put together from their groups.
"""

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.micro.neighbours import neighbours_of
from weka_ppdm.methods.anonymity.micro.partition import information_loss, renumbered
from weka_ppdm.methods.anonymity.micro.recombining import recombined
from weka_ppdm.methods.blocks import centres_of

# Past these sizes numpy is too slow, or its groups are worse than the compiled search's.
MOST_ROWS, MOST_COORDINATES, LARGEST_K = 200, 20, 5
_PARTITIONS = 24
_FEWEST_SWEEPS = 20
# For each round: its sweeps for each row of the table, and the temperature that it cools from.
# The first starts afresh, and the others from kicks to the best partition so far.
_ROUNDS = ((2, 0.25), (1, 0.2), (1, 0.2))
# The shares of a round after which its groups are noted.
_LOOKS = (0.5, 0.75, 1)
# In a fresh start, up to this share of the groups have a row to spare.
_SPARE = 0.3
_LLOYD_STEPS = 3


def searched_side_by_side(
    points: Floats, k: int, start: Integers, effort: float, random: np.random.Generator
) -> Integers:
    """Groups of at least k, which lose no more than those of `start`."""
    count, most = len(points), len(points) // k
    if most < 2 or not information_loss(points, start):
        return start
    distances = np.sum([np.square(axis[:, None] - axis) for axis in points.T], axis=0)
    neighbours, scales = neighbours_of(points, 2 * k + 12, k, random)
    fewer = np.linspace(0, _SPARE * most / k + 2, _PARTITIONS, endpoint=False).astype(int)
    starts = [_dealt(points, random.permutation(points)[: max(most - by, 2)], k) for by in fewer]
    found = [start]
    for sweeps, hottest in _ROUNDS:
        ensemble = _Ensemble(distances, np.array(starts), k)
        heats = np.linspace(hottest, 0, max(int(effort * sweeps * count), _FEWEST_SWEEPS))
        for stretch in np.split(heats, (np.array(_LOOKS[:-1]) * len(heats)).astype(int)):
            for heat in stretch:
                ensemble.sweep(neighbours, heat * scales, random)
            found += ensemble.partitions()
        found.sort(key=lambda numbers: information_loss(points, numbers))
        found.insert(0, recombined(distances, found))
        starts = [_kicked(points, found[0], k, random) for _ in starts]
    return found[0]


def _kicked(points: Floats, numbers: Integers, k: int, random: np.random.Generator) -> Integers:
    """With a group dissolved, or one founded, or both, or neither."""
    dissolved, founded = random.integers(2, size=2)
    centres = random.permutation(centres_of(points, numbers))
    centres = np.vstack([random.choice(points, founded), centres[dissolved * (len(centres) > 1) :]])
    return _dealt(points, centres[: len(points) // k], k)


def _dealt(points: Floats, centres: Floats, k: int) -> Integers:
    """k-means with at least k rows to a group (Bradley, Bennett and Demiriz, 2000)."""
    from scipy.optimize import linear_sum_assignment

    for _ in range(_LLOYD_STEPS):
        distances = np.square(points - centres[:, None]).sum(axis=2)
        numbers: Integers = distances.argmin(axis=0)
        seats, rows = linear_sum_assignment((distances - distances.min(axis=0)).repeat(k, axis=0))
        numbers[rows] = seats // k
        centres = centres_of(points, numbers)
    return numbers


class _Ensemble:
    """Partitions of one table. Their rows and groups are numbered through all of them."""

    def __init__(self, distances: Floats, starts: Integers, k: int) -> None:
        self.distances, self.k = distances, k
        self.groups = (starts + (starts.max() + 1) * np.arange(len(starts))[:, None]).ravel()
        self.rows = np.tile(np.arange(len(distances)), len(starts))
        self.offsets = np.arange(len(self.rows)) - self.rows
        self.sizes = np.bincount(self.groups).astype(float)
        # For each group, the sum of its rows' squared distances to each row of the table.
        self.sums = np.zeros((len(self.sizes), len(distances)))
        np.add.at(self.sums, self.groups, distances[self.rows])

    def partitions(self) -> list[Integers]:
        return [renumbered(one) for one in self.groups.reshape(-1, len(self.distances))]

    def sweep(
        self, neighbours: NDArray[np.int32], temperatures: Floats, random: np.random.Generator
    ) -> None:
        """Each row tries to swap with a neighbour, or to move to its group."""
        groups, rows, sizes, count = self.groups, self.rows, self.sizes, len(self.distances)
        picks = random.integers(neighbours.shape[1], size=len(rows))
        partners = neighbours.take(rows * neighbours.shape[1] + picks).astype(np.int64)
        others = self.offsets + partners
        targets = groups[others]
        own, there = self.sums.take(groups * count + rows), self.sums.take(targets * count + rows)
        losses = np.bincount(groups, own) / np.maximum(2 * sizes, 1)
        ours, theirs = sizes[groups], sizes[targets]
        apart = self.distances.take(rows * count + partners)
        swapping = (self.sums.take(groups * count + partners) - own - apart) / ours
        swapping += (there - own[others] - apart) / theirs
        moving = (there - losses[targets]) / (theirs + 1)
        moving -= (own - losses[groups]) / np.maximum(ours - 1, 1)
        moves = (ours > self.k) & (moving < swapping)
        slack = np.minimum(temperatures[rows], temperatures[partners])
        slack *= random.standard_exponential(len(rows))
        taken = np.flatnonzero((np.where(moves, moving, swapping) < slack) & (groups != targets))

        # A group takes part in one change at most, or its costs and its size would be wrong.
        taken = random.permutation(taken)
        turns, claims = np.arange(len(taken)), np.full(len(sizes), -1)
        np.maximum.at(claims, groups[taken], turns)
        np.maximum.at(claims, targets[taken], turns)
        taken = taken[(claims[groups[taken]] == turns) & (claims[targets[taken]] == turns)]
        source, target, moved = groups[taken], targets[taken], moves[taken]
        change = self.distances[rows[taken]] - self.distances[partners[taken]] * ~moved[:, None]
        self.sums[source] -= change
        self.sums[target] += change
        sizes[source] -= moved
        sizes[target] += moved
        groups[taken], groups[others[taken[~moved]]] = target, source[~moved]
