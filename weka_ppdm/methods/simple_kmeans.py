"""The partition that an analyst's SimpleKMeans finds, without a JVM.

k-means has many local optima, and a release should keep the one that WEKA would have shown. So
the starts are the very rows that SimpleKMeans picks for its seeds 10 to 19.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.support import progress

WEKA_SEEDS = range(10, 20)
WEKA_MOST_ROUNDS = 500


class KMeansRun(NamedTuple):
    seed: int
    # Centres x attributes. There may be fewer than were asked for.
    centres: Floats
    members: Integers
    squared_error: float


@dataclass(frozen=True, eq=False)
class Normalised:
    """Rows as SimpleKMeans sees them. Numbers lie in [0, 1], and two labels differ by 0 or 1."""

    # Attributes x rows, with none missing. A label is its index.
    points: Floats
    nominal: Booleans
    weights: Floats

    @classmethod
    def of(cls, values: Floats, nominal: Booleans, weights: Floats) -> "Normalised":
        filled = np.where(np.isnan(values), typical(values, nominal, weights)[:, None], values)
        low = np.where(nominal, 0, filled.min(axis=1))
        spans = np.where(nominal, 1, filled.max(axis=1) - low)
        return cls(
            (filled - low[:, None]) / np.where(spans > 0, spans, 1)[:, None], nominal, weights
        )

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Integers | Booleans) -> "Normalised":
        return replace(self, points=self.points[:, rows], weights=self.weights[rows])

    @cached_property
    def numbers(self) -> Floats:
        return np.ascontiguousarray(self.points[~self.nominal])

    @cached_property
    def labels(self) -> Integers:
        return np.ascontiguousarray(self.points[self.nominal], np.int64)

    def squared_distances(self, centres: Floats) -> Floats:
        """Centres x rows."""
        lengths = np.square(self.numbers).sum(axis=0)
        return np.asarray(np.maximum(lengths + self._scores(centres), 0))

    def members(self, centres: Floats) -> Integers:
        """As `argmin` gives them, which is slow along so short an axis."""
        scores = self._scores(centres)
        least, members = scores.min(axis=0), np.zeros(scores.shape[1], np.int16)
        unfound = np.full(scores.shape[1], True)
        for row in scores[:-1]:
            unfound &= row != least
            members += unfound
        return members.astype(np.int64)

    def _scores(self, centres: Floats) -> Floats:
        """The squared distances, less what all centres have in common."""
        means = centres[:, ~self.nominal]
        scores = (-2 * means) @ self.numbers
        scores += np.square(means).sum(axis=1, keepdims=True)
        if len(self.labels):
            unlike = np.zeros(scores.shape, np.min_scalar_type(len(self.labels)))
            for labels, modes in zip(self.labels, centres.T[self.nominal], strict=True):
                unlike += (labels != modes.astype(np.int64)[:, None]).view(np.uint8)
            scores += unlike
        return scores

    def best_run(self, clusters: int, seeds: range = WEKA_SEEDS) -> KMeansRun:
        runs = []
        with progress.step("Finding clusters", len(seeds)) as advance:
            for seed in seeds:
                centres, members = self.converged(_starts(self.points, clusters, seed))
                distances = self.squared_distances(centres)[members, np.arange(len(self))]
                runs.append(KMeansRun(seed, centres, members, float(distances @ self.weights)))
                advance(1)
        return min(runs, key=lambda run: run.squared_error)

    def converged(self, centres: Floats) -> tuple[Floats, Integers]:
        """Lloyd's rounds until no row moves. As in WEKA, a cluster that empties is gone."""
        weighted = np.vstack([self.numbers * self.weights, self.weights])
        members = np.full(len(self), -1)
        totals = np.zeros((len(centres), len(weighted)))
        for _ in range(WEKA_MOST_ROUNDS):
            previous, members = members, self.members(centres)
            moved = np.flatnonzero(members != previous)
            if not len(moved):
                break
            # Few rows move in a late round, so the totals are corrected and not summed afresh.
            clusters = np.arange(len(centres))[:, None]
            change = (members[moved] == clusters).astype(float) - (previous[moved] == clusters)
            totals += change @ weighted[:, moved].T
            occupied = np.bincount(members, minlength=len(centres)) > 0
            if not occupied.all():
                totals, members = totals[occupied], (np.cumsum(occupied) - 1)[members]
            centres = np.empty((len(totals), len(self.nominal)))
            centres[:, ~self.nominal] = totals[:, :-1] / totals[:, -1:]
            for at, labels in zip(np.flatnonzero(self.nominal), self.labels, strict=True):
                width = labels.max() + 1
                counts = np.bincount(members * width + labels, self.weights, len(totals) * width)
                centres[:, at] = counts.reshape(-1, width).argmax(axis=1)
        return centres, members


def typical(values: Floats, nominal: Booleans, weights: Floats) -> Floats:
    """What stands in for a missing value: each attribute's mean, or its mode."""
    found = np.zeros(len(values))
    for at, column in enumerate(values):
        if not (known := ~np.isnan(column)).any():
            continue
        if nominal[at]:
            found[at] = np.bincount(column[known].astype(np.int64), weights[known]).argmax()
        else:
            # Offsets from one value are exactly 0 where the attribute is constant.
            first = column[known.argmax()]
            found[at] = first + np.average(column[known] - first, weights=weights[known])
    return found


def agreement(members: Integers, found: Integers) -> float:
    """About the share of rows that two partitions put in the same cluster."""
    shared = np.zeros((members.max() + 1, found.max() + 1))
    np.add.at(shared, (members, found), 1)
    return float(min(shared.max(axis=0).sum(), shared.max(axis=1).sum())) / len(members)


def _starts(points: Floats, clusters: int, seed: int) -> Floats:
    """The first distinct rows of a shuffle that runs from the last row to the first."""
    order = np.arange(points.shape[1])
    random = _java_random(seed)
    starts: dict[bytes, Floats] = {}
    for last in reversed(range(len(order))):
        picked = _next_int(random, last + 1)
        row = points[:, order[picked]]
        starts.setdefault(row.tobytes(), row)
        if len(starts) == clusters:
            break
        order[picked] = order[last]
    return np.array(list(starts.values()))


def _java_random(seed: int) -> Iterator[int]:
    """The 31-bit words of java.util.Random, whose algorithm the Java specification fixes."""
    multiplier = 0x5DEECE66D
    state = seed ^ multiplier
    while True:
        state = (state * multiplier + 11) % 2**48
        yield state >> 17


def _next_int(random: Iterator[int], bound: int) -> int:
    if bound & (bound - 1) == 0:
        return (bound * next(random)) >> 31
    return next(word % bound for word in random if word - word % bound + bound <= 2**31)
