"""Moves that can be undone, and the descent from them to a local optimum."""

from weka_ppdm.methods.anonymity.micro.partition import (
    NO_ROW,
    Partition,
    allowed,
    leaving_gain,
    move,
    overdue,
    squared_distance,
    swapping_cost,
)
from weka_ppdm.methods.compiling import inner, pasted

# A swap seldom pays with a group whose centre is this much farther, in squares, than a row's own.
_REACH = 1.5
# A smaller share of a row's loss is rounding.
_NEGLIGIBLE = 1e-9


@inner
def try_move(part: Partition, row: int, target: int) -> None:
    run = part.run[0]
    entry = part.undo_log[run.moves]
    entry.row, entry.source = row, part.rows[row].group
    run.moves += 1
    part.rows[row].moved = run.clock
    move(part, row, target)
    part.groups[entry.source].waiting = part.groups[target].waiting = 1


@inner
def undo(part: Partition) -> None:
    for place in range(part.run[0].moves - 1, -1, -1):
        move(part, part.undo_log[place].row, part.undo_log[place].source)


@pasted
def descend(part: Partition) -> None:
    """Improve the rows of each group that the log has touched, and so on from those."""
    place = 0
    run, room = part.run[0], len(part.undo_log) - 2
    while place < 2 * run.moves < 2 * room and not overdue(part):
        entry = part.undo_log[place // 2]
        group = part.groups[entry.source if place % 2 else part.rows[entry.row].group]
        place += 1
        if group.waiting:
            group.waiting, row = 0, group.first
            for _ in range(group.count):
                if overdue(part) or improve(part, row):
                    break
                row = part.rows[row].next


@inner
def improve(part: Partition, row: int) -> bool:
    """Make the row's best move or swap, if any lowers the loss."""
    rows, groups, run = part.rows, part.groups, part.run[0]
    source, gain = rows[row].group, leaving_gain(part, row)
    least, best_target, best_other = -_NEGLIGIBLE * gain - 1e-20, NO_ROW, NO_ROW
    run.clock += 1
    run.work += part.neighbours.shape[1] // 4
    groups[source].seen = run.clock
    for neighbour in part.neighbours[row]:
        target = rows[neighbour].group
        if groups[target].seen == run.clock:
            continue
        groups[target].seen, size = run.clock, groups[target].count
        joining = squared_distance(part, row, target) * size / (size + 1)
        if joining > _REACH * gain:
            continue
        spare = groups[source].count > part.constraints.k
        if spare and joining - gain < least and allowed(part, row, target, NO_ROW):
            least, best_target, best_other = joining - gain, target, NO_ROW
        other = groups[target].first
        for _ in range(size):
            cost = swapping_cost(part, row, other)
            if cost < least and allowed(part, row, target, other):
                least, best_target, best_other = cost, target, other
            other = rows[other].next
    if best_target != NO_ROW:
        try_move(part, row, best_target)
    if best_other != NO_ROW:
        try_move(part, best_other, source)
    return bool(best_target != NO_ROW)
