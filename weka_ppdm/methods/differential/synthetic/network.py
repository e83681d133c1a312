"""Exact inference in a graphical model over binned attributes, and rows drawn from it."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers

# Attributes, in ascending order.
Clique = tuple[int, ...]

_GOLDEN = (math.sqrt(5) - 1) / 2


class Elimination:
    """An order in which to sum the attributes out, each within a bucket of those that it touches.

    Read backwards, it is a Bayesian network: an attribute depends on the rest of its bucket.
    """

    def __init__(self, sizes: Sequence[int], cliques: Iterable[Clique]) -> None:
        self.sizes = sizes
        touched = [{attribute} for attribute in range(len(sizes))]
        for clique in cliques:
            for attribute in clique:
                touched[attribute].update(clique)
        cells = [math.prod(sizes[x] for x in one) for one in touched]
        queue = sorted(zip(cells, range(len(sizes)), strict=True))
        self.buckets: dict[int, Clique] = {}
        self.cells = 0
        while queue:
            size, attribute = heapq.heappop(queue)
            if attribute in self.buckets or size != cells[attribute]:
                continue
            self.buckets[attribute], self.cells = (
                tuple(sorted(touched[attribute])),
                self.cells + size,
            )
            rest = touched[attribute] - {attribute}
            for other in rest:
                touched[other] = (touched[other] | rest) - {attribute}
                cells[other] = math.prod(sizes[x] for x in touched[other])
                heapq.heappush(queue, (cells[other], other))
        self._places = {attribute: place for place, attribute in enumerate(self.buckets)}

    def conditionals(self, factors: dict[Clique, Floats]) -> tuple[dict[int, Floats], float]:
        """From logs of factors: each attribute's chances in its bucket, and the total's log."""
        waiting: dict[int, list[tuple[Clique, Floats]]] = {x: [] for x in self.buckets}
        for clique, factor in factors.items():
            waiting[self._first(clique)].append((clique, factor))
        chances, log_total = {}, 0.0
        for attribute, bucket in self.buckets.items():
            table = np.zeros(self._shape(bucket, bucket))
            for clique, factor in waiting[attribute]:
                table += factor.reshape(self._shape(clique, bucket))
            rest = tuple(x for x in bucket if x != attribute)
            top = table.max(axis=bucket.index(attribute), keepdims=True)
            np.exp(table - top, out=table)
            sums = _summed(table, bucket, rest).reshape(top.shape)
            chances[attribute], message = table / sums, top + np.log(sums)
            if rest:
                waiting[self._first(rest)].append((rest, message))
            else:
                log_total += message.item()
        return chances, log_total

    def marginals(self, chances: dict[int, Floats], cliques: Iterable[Clique]) -> list[Floats]:
        joint: dict[int, Floats] = {}

        def marginal(clique: Clique) -> Floats:
            first = self._first(clique)
            return _summed(joint[first], self.buckets[first], clique)

        for attribute, bucket in reversed(self.buckets.items()):
            rest = tuple(x for x in bucket if x != attribute)
            given = marginal(rest).reshape(self._shape(rest, bucket)) if rest else 1
            joint[attribute] = chances[attribute] * given
        return list(map(marginal, cliques))

    def _first(self, clique: Clique) -> int:
        return min(clique, key=self._places.__getitem__)

    def _shape(self, clique: Clique, bucket: Clique) -> list[int]:
        return [self.sizes[x] if x in clique else 1 for x in bucket]


def _summed(table: Floats, bucket: Clique, kept: Clique) -> Floats:
    operands: list[Any] = [table, list(range(len(bucket))), list(map(bucket.index, kept))]
    return np.asarray(np.einsum(*operands))


@dataclass(frozen=True, eq=False)
class BayesianNetwork:
    """In the order of drawing, each attribute's parents, and their cells x its bins."""

    sizes: Sequence[int]
    parents: dict[int, Clique]
    tables: dict[int, Floats]

    def drawn(self, count: int, random: "np.random.Generator") -> Integers:
        """Attributes x rows."""
        bins = np.zeros((len(self.sizes), count), np.int64)
        for attribute, parents in self.parents.items():
            given = cells_of(bins, parents, self.sizes)
            bins[attribute] = drawn(self.tables[attribute], given, random)
        return bins


def cells_of(bins: Integers, clique: Clique, sizes: Sequence[int]) -> Integers:
    cells = bins[clique[0]] if clique else np.zeros(bins.shape[1], np.int64)
    for attribute in clique[1:]:
        cells = cells * sizes[attribute] + bins[attribute]
    return cells


def evenly(groups: Integers, random: "np.random.Generator") -> Floats:
    """A uniform number for each row. Those of a group are evenly spread, so chance adds little."""
    mixed = random.permutation(len(groups))
    keys = groups[mixed].astype(np.min_scalar_type(groups.max(initial=0)))
    points = np.empty(len(groups))
    points[mixed[np.argsort(keys, kind="stable")]] = np.arange(len(groups)) * _GOLDEN
    return (points + random.random()) % 1


def drawn(table: Floats, given: Integers, random: "np.random.Generator") -> Integers:
    """For each row of the table in `given`, a column in proportion to the counts in that row."""
    # With each row's shares running from its index to the next, one search serves all rows.
    running = np.cumsum(np.where(table.any(axis=1, keepdims=True), table, 1), axis=1)
    edges = running / running[:, -1:] + np.arange(len(table))[:, None]
    points = np.minimum(given + evenly(given, random), np.nextafter(given + 1.0, 0))
    return np.asarray(np.searchsorted(edges.ravel(), points, "right") - given * table.shape[1])
