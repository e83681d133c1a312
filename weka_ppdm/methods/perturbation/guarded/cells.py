"""Small groups of like rows, after the condensation of Aggarwal and Yu (2004).

The rows of one cluster and one class form a stratum. A tree cuts each stratum into cells.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.perturbation.clustered import FEWEST_ROWS
from weka_ppdm.methods.simple_kmeans import Normalised
from weka_ppdm.support import progress

_MOST_INDICATORS = 100
_MOST_CANDIDATES = 32
# The least cell of a rare class, as a share of the others'.
_RARE_SHARE = 0.25
# Neither side of a cut gets less, so that no tree grows deep.
_LEAST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class CellTrees:
    """A node is an index into the cuts, or else ~cell."""

    # Clusters x classes, where the last class is a missing one: the node that such a row starts at.
    roots: Integers
    cut_attributes: Integers
    # Cuts x 2: the least and the greatest value that goes to the first child.
    cut_ranges: Floats
    children: Integers

    def descended(self, nodes: Integers, points: Floats, coins: Floats) -> Integers:
        """The cell under each node for its row. A missing value goes by the row's coin."""
        nodes, active = nodes.copy(), np.flatnonzero(nodes >= 0)
        flat, (least, greatest) = np.ravel(points), self.cut_ranges.T
        while len(active):
            at = nodes[active]
            values = flat[self.cut_attributes[at] * len(nodes) + active]
            second = (values < least[at]) | (values > greatest[at])
            if (missing := np.isnan(values)).any():
                second[missing] = coins[active[missing]] * (at[missing] + 2) * 997 % 1 < 0.5
            nodes[active] = below = self.children.ravel()[2 * at + second]
            active = active[below >= 0]
        return ~nodes


class _Features(NamedTuple):
    """Numbers, and an indicator of each common label, so that distances are SimpleKMeans's."""

    # Rows x features.
    matrix: Floats
    attributes: Integers
    # The label that each one indicates, or NaN for a number.
    labels: Floats

    @classmethod
    def of(cls, points: Floats, nominal: list[int], size: int) -> "_Features":
        common = [
            (count, at, label)
            for at in nominal
            for label, count in enumerate(np.bincount(points[at].astype(np.int64)))
            if size <= count <= points.shape[1] - size
        ]
        chosen = [(at, np.nan) for at in range(len(points)) if at not in nominal]
        chosen += [(at, label) for _, at, label in sorted(common)[-_MOST_INDICATORS:]]
        matrix = np.empty((points.shape[1], len(chosen)))
        for place, (at, label) in enumerate(chosen):
            matrix[:, place] = points[at] if np.isnan(label) else (points[at] == label) * 0.5**0.5
        attributes, labels = np.reshape(chosen, (-1, 2)).T
        return cls(matrix, attributes.astype(np.int64), labels)


def cut_into_cells(
    rows: Normalised, strata: Integers, shape: tuple[int, int], size: int
) -> tuple[CellTrees, Integers]:
    """The trees, and each row's cell. `strata` count through `shape`: clusters x classes."""
    features = _Features.of(rows.points, np.flatnonzero(rows.nominal).tolist(), size)
    pools = _pools(features.matrix, strata, shape, size)
    cells = np.empty(len(rows), np.int64)
    cuts: list[list[float]] = []
    count = 0

    def grown(members: Integers) -> int:
        nonlocal count
        if (found := _best_cut(features.matrix[members], size)) is None:
            cells[members], count = count, count + 1
            advance(len(members))
            return ~(count - 1)
        feature, threshold = found
        label, first = features.labels[feature], features.matrix[members, feature] <= threshold
        span, first = ([-np.inf, threshold], first) if np.isnan(label) else ([label] * 2, ~first)
        cuts.append(
            [features.attributes[feature], *span, grown(members[first]), grown(members[~first])]
        )
        return len(cuts) - 1

    with progress.step("Cutting cells", len(rows)) as advance:
        nodes = {pool: grown(np.flatnonzero(pools[strata] == pool)) for pool in np.unique(pools)}
    table = np.reshape(cuts, (-1, 5))
    roots = np.reshape([nodes[pool] for pool in pools], shape)
    whole = table[:, [0, 3, 4]].astype(np.int64)
    return CellTrees(roots, whole[:, 0].copy(), table[:, 1:3], whole[:, 1:].copy()), cells


def _pools(matrix: Floats, strata: Integers, shape: tuple[int, int], size: int) -> Integers:
    """For each stratum, the one that it is merged into.

    A small one joins the nearest of its own class, and the guard keeps its rows in their cluster.
    A rare class keeps a small cell of its own, since mixing would lose it.
    """
    counts = np.bincount(strata, minlength=shape[0] * shape[1])
    sums = np.zeros((len(counts), matrix.shape[1]))
    np.add.at(sums, strata, matrix)
    pools, (clusters, classes) = np.arange(len(counts)), np.divmod(np.arange(len(counts)), shape[1])
    small = (counts > 0) & (counts < size)
    while small.any():
        one = int(np.where(small, counts, size).argmin())
        small[one], others = False, (counts > 0) & (np.arange(len(counts)) != one)
        near = others & (classes == classes[one])
        too_rare = not near.any() and counts[one] < _RARE_SHARE * size
        # Going by their class, so few rows would be drawn much as they are.
        if too_rare or counts[one] < FEWEST_ROWS:
            neighbours = others & (clusters == clusters[one])
            near = neighbours if neighbours.any() else others
        if near.any():
            offsets = sums[near] / counts[near, None] - sums[one] / counts[one]
            into = np.flatnonzero(near)[np.square(offsets).sum(axis=1).argmin()]
            pools[pools == one] = into
            sums[into] += sums[one]
            counts[into] += counts[one]
            counts[one] = 0
            small[into] = counts[into] < size
    # A later row of a stratum that had none goes with the most of its cluster.
    seen = np.bincount(strata, minlength=len(counts)).reshape(shape)
    usual = pools.reshape(shape)[np.arange(shape[0]), seen.argmax(axis=1)]
    return np.where(seen > 0, pools.reshape(shape), usual[:, None]).ravel()


def _best_cut(matrix: Floats, size: int) -> tuple[int, float] | None:
    """The feature that tells most of all the others, cut where the squared error falls most."""
    if (count := len(matrix)) < 2 * size:
        return None
    offsets = matrix - matrix.mean(axis=0)
    squares = np.einsum("rf,rf->f", offsets, offsets)
    candidates = np.argsort(-squares, kind="stable")[:_MOST_CANDIDATES]
    candidates = candidates[squares[candidates] > 1e-20]
    explained = np.square(offsets[:, candidates].T @ offsets).sum(axis=1) / squares[candidates]
    least = max(size, int(_LEAST_SHARE * count))
    firsts = np.arange(least, count - least + 1)
    for feature in candidates[np.argsort(-explained.round(9), kind="stable")]:
        order = np.argsort(matrix[:, feature])
        values = matrix[order, feature]
        if len(places := firsts[values[firsts - 1] < values[firsts]]):
            sums = np.cumsum(offsets[order], axis=0)[places - 1]
            gains = np.einsum("pf,pf->p", sums, sums) / (places * (count - places))
            return int(feature), float(values[places[gains.argmax()] - 1])
    return None
