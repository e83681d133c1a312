"""Groups with small boxes and few suppressed rows: MDAV, and then annealing."""

import math

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.blocks import blocks_of, grouped_apart, stop_if_abandoned
from weka_ppdm.methods.location.cloak.annealing import (
    ABSENT,
    BURST,
    SIDE,
    Scoring,
    Tracks,
    anneal,
    annealing_from,
    measure_from,
)
from weka_ppdm.methods.mdav import mdav
from weka_ppdm.privacy.randomness import Randomness

BLOCK_USERS = 5_000
STAGES = 100
# The first and last temperatures, as shares of what a group costs a member x the root of k.
HOT, COLD = 0.3, 0.015
# Proposals for each user, and bins looked at for each block, at most.
SWEEPS, WORK = 48_000, 2e9
ROUND_SWEEPS = 4_000
# Members refreshed for each proposal, at most. In large or crowded groups most swaps change no box
# and so are taken, and each costs a pass over both groups.
REFRESHES = 3
# A user's partners are sought among the nearest 10 and this many groups' worth.
NEAR = 2


def optimised_groups(boxes: Floats, k: int, least: float, randomness: Randomness) -> Integers:
    """Each user's group, or -1. `boxes` is users x 4 x bins from 0 up, and NaN when absent."""
    width, height = (max(float(np.nanmax(boxes[:, side])), least) for side in (1, 3))
    scale = SIDE / max(width, height)
    tracks: Tracks = np.empty(boxes.shape, np.int32)
    for side, sign in enumerate((-scale, scale) * 2):
        tracks[:, side] = np.nan_to_num(boxes[:, side] * sign, nan=ABSENT)
    suppressed = 2 * math.ceil(width * scale) * math.ceil(height * scale)
    scoring = Scoring(math.ceil(least * scale), suppressed)
    corners = tracks[:, 1::2, :: math.ceil(tracks.shape[2] / 32)]
    sketch = corners.reshape(len(tracks), -1).astype(float)
    # Users who are near on the map are put near in memory.
    blocks = [
        users[np.concatenate(blocks_of(sketch[users], len(users) // 50))]
        for users in blocks_of(sketch, math.ceil(len(tracks) / BLOCK_USERS), k)
    ]
    left_out = np.full(len(tracks), False)

    def group(block: int, users: Integers) -> Integers:
        random = randomness.generator(f"block {block}")
        groups = _grouped(tracks[users], sketch[users], k, scoring, random)
        left_out[users] = groups < 0
        return np.maximum(groups, 0)

    groups = grouped_apart(blocks, group, "Grouping trajectories")
    return np.where(left_out, -1, groups)


def _grouped(
    tracks: Tracks, sketch: Floats, k: int, scoring: Scoring, random: "np.random.Generator"
) -> Integers:
    present = tracks[:, 1] < ABSENT
    if len(tracks) < 2 * k:
        groups, neighbours = np.zeros(len(tracks), np.int64), np.zeros((len(tracks), 0), np.int64)
        return _suppressing_less(present, groups, neighbours, k)
    distances = np.zeros((len(tracks), len(tracks)), np.float32)
    for user in range(len(tracks)):
        stop_if_abandoned()
        measure_from(tracks, user, distances)
    count = min(NEAR * k + 10, len(tracks))
    neighbours = np.array([_nearest(row, count) for row in distances])
    groups = mdav(sketch, k)
    if (present != present[0]).any():
        groups = _annealed(tracks, k, scoring, neighbours, groups, random, for_rows=True)
        groups = _suppressing_less(present, groups, neighbours, k)
    return _annealed(tracks, k, scoring, neighbours, groups, random, for_rows=False)


def _nearest(distances: NDArray[np.float32], count: int) -> Integers:
    near = np.flatnonzero(distances <= np.partition(distances, count - 1)[count - 1])
    return near[np.argsort(distances[near], kind="stable")[:count]]


def _annealed(
    tracks: Tracks,
    k: int,
    scoring: Scoring,
    neighbours: Integers,
    groups: Integers,
    random: "np.random.Generator",
    *,
    for_rows: bool,
) -> Integers:
    """Suppressed rows cost far more than boxes, so each of the two needs its own temperatures."""
    users, _, bins = tracks.shape
    sweeps = min(SWEEPS, 100 * users, WORK / (users * (bins + 20)))
    # A few large groups freeze in ways that differ much, so they are reheated again and again.
    rounds = max(round(sweeps / ROUND_SWEEPS), 1)
    steps = users * BURST * math.ceil(sweeps / rounds / STAGES / BURST)
    best = annealing_from(tracks, scoring, neighbours, groups)
    for _ in range(rounds):
        search = annealing_from(tracks, scoring, neighbours, best.groups)
        spared = tracks[:, 1] if for_rows else search.whole[best.groups, 1]
        costs = search.costs[best.groups] - (spared == ABSENT).sum(axis=1) * scoring.suppressed
        temperatures = np.mean(costs[neighbours], axis=1) * math.sqrt(k)
        allowance = REFRESHES * STAGES * steps
        for heat in np.geomspace(HOT, COLD, STAGES):
            stop_if_abandoned()
            draws, limits = random.random(steps), random.standard_exponential(steps)
            # A stage gets a share of what is left, so that the cold ones still have their turn.
            allowance -= anneal(search, k, heat * temperatures, draws, limits, allowance // 10)
        best = min(best, search, key=lambda one: math.fsum(one.costs * one.sizes.astype(float)))
    return best.groups


def _suppressing_less(
    present: Booleans, groups: Integers, neighbours: Integers, k: int
) -> Integers:
    """Leave users out, and break groups up, wherever that releases more rows."""
    members = {int(one): np.flatnonzero(groups == one).tolist() for one in np.unique(groups)}
    groups = groups.copy()

    def rows(users: list[int]) -> int:
        return len(users) * int(present[users].all(axis=0).sum())

    def reassign(users: list[int], gain: int) -> bool:
        """Put each user where they add the most rows, if all of them add more than -`gain`."""
        grown: dict[int, list[int]] = {}
        for user in users:
            near = dict.fromkeys(groups[neighbours[user]].tolist())
            candidates = {one: grown.get(one, members[one]) for one in near if one in members}
            gains = {
                one: rows([*users_in, user]) - rows(users_in)
                for one, users_in in candidates.items()
            }
            if gains and gains[best := max(gains, key=gains.__getitem__)] > 0:
                grown[best], gain = [*candidates[best], user], gain + gains[best]
        if gain > 0:
            groups[users] = -1
            for group, users_in in grown.items():
                members[group], groups[users_in] = users_in, group
        return gain > 0

    for group in sorted(members, key=lambda group: rows(members[group])):
        stop_if_abandoned()
        own = members.pop(group)
        if rows(own) < present[own].sum() and reassign(own, -rows(own)):
            continue
        while len(own) > k:
            # A bin that lacks one user alone is won by leaving them out.
            lacking = ~present[own]
            worst = int(lacking[:, lacking.sum(axis=0) == 1].sum(axis=1).argmax())
            rest = own[:worst] + own[worst + 1 :]
            if not reassign([own[worst]], rows(rest) - rows(own)):
                break
            own = rest
        members[group] = own
    groups[groups >= 0] = np.unique(groups[groups >= 0], return_inverse=True)[1]
    return groups
