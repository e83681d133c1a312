"""Rows in groups, and what a move costs. Information loss is the sum of squares within groups."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.constraints import USUAL, Constraints, settles, sort, violation
from weka_ppdm.methods.blocks import centres_of
from weka_ppdm.methods.compiling import inlined, inner

Records = NDArray[Any]

# numba compiles a function again for each width of integer that it is given.
as_row = cast(Callable[[Any], int], np.int64)
# It does so for each constant too, so this is no plain -1.
NO_ROW = as_row(-1)
# The work that a step may take beyond its share.
_OVERRUN = 5_000_000

# A group's rows form a ring. `seen` and `moved` hold the clock's time, so they need no clearing.
_ROW = np.dtype([(name, "i8") for name in ("group", "next", "previous", "moved")])
_GROUP = np.dtype([(name, "i8") for name in ("count", "first", "seen", "waiting")])
_MOVE = np.dtype([(name, "i8") for name in ("row", "source")])
_RUN = np.dtype(
    [
        ("loss", "f8"),
        *((name, "i8") for name in ("work", "until", "moves", "clock", "random_state")),
    ]
)


class Partition(NamedTuple):
    points: Floats
    neighbours: NDArray[np.int32]
    rows: Records
    groups: Records
    centres: Floats
    # The moves that can still be undone.
    undo_log: Records
    # One record: the change in loss, the work done and where to pause, the log's length, a
    # clock, and the state of the random numbers.
    run: Records
    values: Integers
    # Room for a group's sensitive values. Without any, the code for them is not compiled.
    scratch: Integers | None
    constraints: Constraints

    @classmethod
    def of(
        cls,
        points: Floats,
        neighbours: NDArray[np.int32],
        values: Integers,
        numbers: Integers,
        constraints: Constraints,
        random: np.random.Generator,
    ) -> "Partition":
        """`numbers` are the groups to start from. There is room for as many as k allows."""
        count, room = len(points), len(points) // constraints.k + 2
        rows, groups = np.zeros(count, _ROW), np.zeros(room, _GROUP)
        order, sizes = np.argsort(numbers, kind="stable"), np.bincount(numbers)
        ends = np.cumsum(sizes)
        following = np.roll(order, -1)
        following[ends - 1] = order[ends - sizes]
        rows["group"] = numbers
        rows["next"][order], rows["previous"][following] = following, order
        groups["count"][: len(sizes)], groups["first"][: len(sizes)] = sizes, order[ends - sizes]
        centres = np.zeros((room, points.shape[1]))
        centres[: len(sizes)] = centres_of(points, numbers)
        undo_log = np.zeros(count + 1000, _MOVE)
        scratch = None if constraints.only_k else np.zeros(count + 1, np.int64)
        run = np.zeros(1, _RUN)
        run["random_state"] = random.integers(2**63)
        return cls(
            points, neighbours, rows, groups, centres, undo_log, run, values, scratch, constraints
        )


def information_loss(points: Floats, numbers: Integers) -> float:
    return float(np.square(points - centres_of(points, numbers)[numbers]).sum())


def renumbered(numbers: Integers) -> Integers:
    """The same groups, numbered from 0 without gaps."""
    return np.asarray(np.cumsum(np.bincount(numbers) > 0)[numbers] - 1)


@inlined
def overdue(part: Partition) -> bool:
    """In groups of thousands, one kick could otherwise take hours."""
    return bool(part.run[0].work > part.run[0].until + _OVERRUN)


@inlined
def uniform(part: Partition) -> float:
    """Strictly between 0 and 1, from Knuth's MMIX generator. It only steers the search."""
    run = part.run[0]
    run.random_state = np.uint64(run.random_state) * np.uint64(6364136223846793005) + np.uint64(
        1442695040888963407
    )
    return float((((run.random_state >> 32) & 0xFFFFFFFF) + 0.5) * 2.0**-32)


@inlined
def pick(part: Partition, count: int) -> int:
    return int(uniform(part) * count)


@inlined
def squared_distance(part: Partition, row: int, group: int) -> float:
    total = 0.0
    for axis in range(part.points.shape[1]):
        step = part.points[row, axis] - part.centres[group, axis]
        total += step * step
    part.run[0].work += 1
    return total


@inlined
def joining_cost(part: Partition, row: int, group: int) -> float:
    size: int = part.groups[group].count
    return squared_distance(part, row, group) * size / (size + 1)


@inlined
def leaving_gain(part: Partition, row: int) -> float:
    group = part.rows[row].group
    size: int = part.groups[group].count
    return squared_distance(part, row, group) * size / max(size - 1, 1)


@inlined
def swapping_cost(part: Partition, row: int, other: int) -> float:
    here, there = part.rows[row].group, part.rows[other].group
    along, apart = 0.0, 0.0
    for axis in range(part.points.shape[1]):
        step = part.points[other, axis] - part.points[row, axis]
        along += step * (part.centres[there, axis] - part.centres[here, axis])
        apart += step * step
    part.run[0].work += 1
    ours, theirs = part.groups[here].count, part.groups[there].count
    return float(2 * along - apart * (ours + theirs) / (ours * theirs))


@inner
def move(part: Partition, row: int, target: int) -> None:
    """Put a row in another group, whatever that breaks."""
    rows, record = part.rows, part.rows[row]
    source = record.group
    old, new = part.groups[source], part.groups[target]
    part.run[0].loss += joining_cost(part, row, target) - leaving_gain(part, row)
    part.run[0].work += 3
    rows[record.previous].next, rows[record.next].previous = record.next, record.previous
    old.first = record.next
    if new.count:
        record.next, record.previous = new.first, rows[new.first].previous
    else:
        record.next = record.previous = new.first = row
    rows[record.previous].next = rows[record.next].previous = row
    record.group = target
    old.count -= 1
    new.count += 1
    pushed, pulled = 1 / max(old.count, 1), 1 / new.count
    for axis in range(part.points.shape[1]):
        value = part.points[row, axis]
        part.centres[source, axis] -= (value - part.centres[source, axis]) * pushed
        part.centres[target, axis] += (value - part.centres[target, axis]) * pulled


@inlined
def violation_after(part: Partition, group: int, leaving: int, joining: int) -> float:
    """How far a group would be from its constraints, after one row has left and one has joined.
    When the step is overdue, every change is refused."""
    return _violation_after(part, part.scratch, group, leaving, joining)


@inner
def _violation_after(
    part: Partition, scratch: Integers | None, group: int, leaving: int, joining: int
) -> float:
    if scratch is None:  # numba drops the rest only if this is an argument
        return 0.0
    if overdue(part):
        return np.inf
    amount, measured = 0.0, part.constraints.measured
    for column in range(len(measured)):
        row, size = part.groups[group].first, 0
        for _ in range(part.groups[group].count):
            scratch[size] = part.values[row, column]
            size += row != leaving
            row = part.rows[row].next
        if joining != NO_ROW:
            scratch[size] = part.values[joining, column]
            size += 1
        part.run[0].work += size * (3 if measured[column, 2] else 1)
        sort(scratch[:size])
        amount += violation(part.constraints, column, scratch[:size]) if size else 0.0
    steps = 0
    for column in range(len(measured), part.values.shape[1]):
        # The first rows nearly always settle it, so the values are not gathered.
        row, lone = part.groups[group].first, 0 if joining < 0 else part.values[joining, column]
        for _ in range(part.groups[group].count):
            value = 0 if row == leaving else part.values[row, column]
            steps += 1
            if settles(lone, value):
                lone = 0
                break
            row, lone = part.rows[row].next, max(lone, value)
        amount += lone > USUAL
    part.run[0].work += (steps + 3) // 4
    return amount


@inlined
def allowed(part: Partition, row: int, target: int, other: int) -> bool:
    """Whether the constraints would hold if a row went to `target`, in exchange for `other`."""
    alike = other != NO_ROW
    for column in range(part.values.shape[1]):
        alike = alike and part.values[row, column] == part.values[other, column]
    return alike or (
        not violation_after(part, part.rows[row].group, row, other)
        and not violation_after(part, target, other, row)
    )
