"""Iterated local search: break some groups, repair them, descend, and undo it all if that lost."""

import math

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.methods.anonymity.micro.descent import descend, try_move, undo
from weka_ppdm.methods.anonymity.micro.partition import (
    NO_ROW,
    Partition,
    as_row,
    joining_cost,
    leaving_gain,
    pick,
    uniform,
    violation_after,
)
from weka_ppdm.methods.compiling import compiled, inner, pasted

# The shares of the kicks that dissolve a group, do that and found another, and only found one.
# The rest push a row into a neighbour's group.
_DISSOLVE, _BOTH, _FOUND = 0.1, 0.1, 0.1
_LONGEST_CHAIN = 10
# A kick starts at the hottest of this many rows, since most of the loss is where rows are sparse.
_DRAWS = 3


@compiled
def kick(part: Partition, temperatures: Floats) -> None:
    rows, groups, run = part.rows, part.groups, part.run[0]
    empty = 0
    while run.work < run.until:
        run.work += 4
        run.clock += 1
        run.moves, run.loss = 0, 0.0
        row, kind = pick(part, len(rows)), uniform(part)
        for _ in range(_DRAWS - 1):
            rival = pick(part, len(rows))
            row = rival if temperatures[rival] > temperatures[row] else row
        near = as_row(part.neighbours[row, pick(part, part.neighbours.shape[1])])
        while groups[empty].count:
            empty = (empty + 1) % len(groups)
        done = True
        if kind < _DISSOLVE + _BOTH:
            done = _dissolve(part, rows[row].group)
        if _DISSOLVE < kind < _DISSOLVE + _BOTH + _FOUND:
            try_move(part, near, empty)
        elif kind > _DISSOLVE and rows[row].group != rows[near].group:
            try_move(part, row, rows[near].group)
        if done and _repair(part, run.moves + pick(part, _LONGEST_CHAIN)):
            descend(part)
            if run.loss < -temperatures[row] * math.log(uniform(part)):
                continue
        undo(part)


@pasted
def _repair(part: Partition, free_moves: int) -> bool:
    """Fill each group that the log has left short. Until the log has `free_moves`, a row
    may come from a group that cannot spare it, which makes a chain."""
    place = 0
    while place < 2 * part.run[0].moves:
        entry = part.undo_log[place // 2]
        group = entry.source if place % 2 else part.rows[entry.row].group
        size = part.groups[group].count
        violation = violation_after(part, group, NO_ROW, NO_ROW) if size else 0.0
        if not violation and not 0 < size < part.constraints.k:
            place += 1
        elif not _fill(part, group, violation, part.run[0].moves < free_moves) and not _dissolve(
            part, group
        ):
            return False
    return True


@inner
def _fill(part: Partition, group: int, violation: float, chained: bool) -> bool:
    rows, groups = part.rows, part.groups
    least, best, member = np.inf, NO_ROW, groups[group].first
    for _ in range(min(groups[group].count, 2)):
        part.run[0].work += part.neighbours.shape[1] // 4
        for neighbour in part.neighbours[member]:
            row = as_row(neighbour)
            donor = rows[row].group
            spare = groups[donor].count > part.constraints.k
            if donor == group or rows[row].moved == part.run[0].clock or not (spare or chained):
                continue
            cost = joining_cost(part, row, group) - leaving_gain(part, row)
            if cost >= least or (
                violation and violation_after(part, group, NO_ROW, row) >= violation
            ):
                continue
            if chained or not violation_after(part, donor, row, NO_ROW):
                least, best = cost, row
        member = rows[member].next
    groups[group].first = member
    if best == NO_ROW or part.run[0].moves == len(part.undo_log):
        return False
    try_move(part, best, group)
    return True


@inner
def _dissolve(part: Partition, group: int) -> bool:
    """Send each row to the nearest group that can take it."""
    rows, groups, run = part.rows, part.groups, part.run[0]
    while groups[group].count:
        row, least, best = groups[group].first, np.inf, NO_ROW
        for neighbour in part.neighbours[row]:
            target = rows[neighbour].group
            if target != group and target != best:
                cost = joining_cost(part, row, target)
                if cost < least and not violation_after(part, target, NO_ROW, row):
                    least, best = cost, target
        if best == NO_ROW or run.moves >= len(part.undo_log) - 1:
            return False
        try_move(part, row, best)
    return True
