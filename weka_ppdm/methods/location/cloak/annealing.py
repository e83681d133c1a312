"""Simulated annealing over swaps and moves of users, scored on the area of their groups' boxes.

A track is 4 x bins of integers: minus west, east, minus south and north. So the box around two is
their maximum, and every sum is exact on any processor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.compiling import compiled, inlined, inner

Tracks = NDArray[np.int32]

# The longer side of the map.
SIDE = 2**19
# An absent user's box is larger than the map, so its group's bin costs `suppressed`.
ABSENT = 4 * SIDE
_NOTHING = -ABSENT
# Proposals in a row for one user, whose tracks are then in the processor's cache.
BURST = 8


class Scoring(NamedTuple):
    # The least side of a box.
    least: int
    # What a row costs that is not released. It is above any box's area.
    suppressed: int


class Annealing(NamedTuple):
    tracks: Tracks
    scoring: Scoring
    neighbours: Integers
    # Each user's group, or -1.
    groups: Integers
    # Groups x room, of which `sizes` are in use.
    members: Integers
    sizes: Integers
    # Each group's track, and what it costs each member.
    whole: Tracks
    costs: Integers
    # For each user, the track of the rest of their group.
    rest: Tracks


def annealing_from(
    tracks: Tracks, scoring: Scoring, neighbours: Integers, groups: Integers
) -> Annealing:
    sizes = np.bincount(groups[groups >= 0])
    members = np.zeros((len(sizes), 2 * sizes.max()), np.int64)
    for group, size in enumerate(sizes):
        members[group, :size] = np.flatnonzero(groups == group)
    whole, rest = np.empty((len(sizes), *tracks.shape[1:]), np.int32), np.empty_like(tracks)
    costs = np.empty_like(sizes)
    search = Annealing(
        tracks, scoring, neighbours, groups.copy(), members, sizes, whole, costs, rest
    )
    _refresh_all(search)
    return search


@compiled
def _refresh_all(search: Annealing) -> None:
    for group in range(len(search.sizes)):
        _refresh(search, group)


@compiled
def anneal(
    search: Annealing, k: int, temperatures: Floats, draws: Floats, limits: Floats, allowance: int
) -> int:
    """One proposal for each of `draws`, which are uniform. `limits` are exponential.

    Returns how many members it refreshed, and stops early once they pass `allowance`.
    """
    refreshed = 0
    tracks, scoring, groups, sizes = search.tracks, search.scoring, search.groups, search.sizes
    for step in range(len(draws)):
        user = step // BURST % len(groups)
        draw = draws[step] * search.neighbours.shape[1]
        other = search.neighbours[user, int(draw)]
        source, target = groups[user], groups[other]
        if source == target or source < 0 or target < 0:
            continue
        limit = limits[step] * min(temperatures[user], temperatures[other])
        here, there = float(sizes[source]), float(sizes[target])
        # What is left of the draw chooses among a move, the neighbour, and one of their group.
        draw = draw % 1 * 4
        if draw >= 3 and k < here and there < search.members.shape[1]:
            left = _cost(search.rest, user, search.rest, user, scoring)
            joined = _cost(search.whole, target, tracks, user, scoring)
            change = (here - 1) * (left - search.costs[source]) + joined - search.costs[source]
            if change + there * (joined - search.costs[target]) >= limit:
                continue
        else:
            if draw >= 2:
                other = search.members[target, int(draw % 1 * there)]
            change = here * (
                _cost(search.rest, user, tracks, other, scoring) - search.costs[source]
            )
            joined = _cost(search.rest, other, tracks, user, scoring)
            if change + there * (joined - search.costs[target]) >= limit:
                continue
            _move(search, other, source, user)
            _move(search, user, target, other)
        if groups[user] == source:
            sizes[source] -= 1
            _move(search, search.members[source, sizes[source]], source, user)
            search.members[target, sizes[target]], groups[user] = user, target
            sizes[target] += 1
        _refresh(search, source)
        _refresh(search, target)
        refreshed += sizes[source] + sizes[target]
        if refreshed > allowance:
            break
    return refreshed


@inner
def _move(search: Annealing, user: int, group: int, replaced: int) -> None:
    """Put a user in another's slot."""
    slot = 0
    while search.members[group, slot] != replaced:
        slot += 1
    search.members[group, slot], search.groups[user] = user, group


@inlined
def _cost(ours: Tracks, one: int, theirs: Tracks, other: int, scoring: Scoring) -> int:
    """The area of the boxes around two tracks."""
    total, a, b = 0, ours[one], theirs[other]
    for at in range(a.shape[1]):
        width = max(max(a[0, at], b[0, at]) + max(a[1, at], b[1, at]), scoring.least)
        height = max(max(a[2, at], b[2, at]) + max(a[3, at], b[3, at]), scoring.least)
        # Factors of 32 bits are multiplied several at a time.
        total += min(int(np.int32(width) * np.int32(height)), scoring.suppressed)
    return total


@inner
def _refresh(search: Annealing, group: int) -> None:
    """The rest of a user's group is those before them with those after them."""
    whole, members = search.whole[group], search.members[group, : search.sizes[group]]
    whole[:] = _NOTHING
    for user in members:
        _copy(search.rest[user], whole)
        _include(whole, search.tracks[user])
    whole[:] = _NOTHING
    for user in members[::-1]:
        _include(search.rest[user], whole)
        _include(whole, search.tracks[user])
    search.costs[group] = _cost(search.whole, group, search.whole, group, search.scoring)


@inlined
def _copy(track: Tracks, other: Tracks) -> None:
    for at in range(track.size):
        track.flat[at] = other.flat[at]


@inlined
def _include(track: Tracks, other: Tracks) -> None:
    for at in range(track.size):
        track.flat[at] = max(track.flat[at], other.flat[at])


@compiled
def measure_from(tracks: Tracks, user: int, distances: NDArray[np.float32]) -> None:
    """Fill in a user's distance to each earlier one: their boxes' width plus height, squared.

    A bin with only one of them costs as much as the whole map, and one with neither nothing.
    """
    a = tracks[user]
    for other in range(user):
        total, b = 0, tracks[other]
        for at in range(a.shape[1]):
            width = max(a[0, at], b[0, at]) + max(a[1, at], b[1, at])
            height = max(a[2, at], b[2, at]) + max(a[3, at], b[3, at])
            span = int(np.int32(min(width + height, 2 * SIDE) >> 1))
            total += span * span if min(a[1, at], b[1, at]) < ABSENT else 0
        distances[user, other] = distances[other, user] = total
