"""The partition that an analyst's SimpleKMeans finds, without a JVM.

k-means has many local optima, and a release should keep the one that WEKA would have shown. So
the starts are the very rows that SimpleKMeans picks for its seeds 10 to 19.
"""

from collections.abc import Iterator

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.support import progress

WEKA_SEEDS = range(10, 20)
WEKA_MOST_ROUNDS = 500


def best_centres(points: Floats, weights: Floats, clusters: int) -> Floats:
    """Centres x attributes, with the lowest squared error. There may be fewer than `clusters`."""

    def squared_error(centres: Floats) -> float:
        offsets = points - centres[memberships(centres, points)].T
        return float(np.einsum("ar,ar->r", offsets, offsets) @ weights)

    runs = []
    with progress.step("Finding clusters", len(WEKA_SEEDS)) as advance:
        for seed in WEKA_SEEDS:
            runs.append(_converged(_starts(points, clusters, seed), points, weights))
            advance(1)
    return min(runs, key=squared_error)


def agreement(members: Integers, values: Floats, weights: Floats) -> float:
    """About how many of `members` SimpleKMeans finds again in unscaled `values`, as a share."""
    filled = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
    spans = np.ptp(filled, axis=1, keepdims=True)
    points = (filled - filled.min(axis=1, keepdims=True)) / np.where(spans > 0, spans, 1)
    clusters = int(members.max()) + 1
    found = memberships(best_centres(points, weights, clusters), points)
    shared = np.zeros((clusters, clusters))
    np.add.at(shared, (members, found), 1)
    return float(min(shared.max(axis=0).sum(), shared.max(axis=1).sum())) / len(members)


def memberships(centres: Floats, points: Floats) -> Integers:
    scores = centres @ points
    scores -= 0.5 * (centres**2).sum(axis=1, keepdims=True)
    return np.asarray(scores.argmax(axis=0))


def _converged(centres: Floats, points: Floats, weights: Floats) -> Floats:
    """Lloyd's rounds until no row moves. As in WEKA, a cluster that empties is gone."""
    weighted = np.vstack([points * weights, weights])
    members = np.full(points.shape[1], -1)
    totals = np.zeros((len(centres), len(weighted)))
    for _ in range(WEKA_MOST_ROUNDS):
        previous, members = members, memberships(centres, points)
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
        centres = totals[:, :-1] / totals[:, -1:]
    return centres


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
