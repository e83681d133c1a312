"""The search: cut each region in two where that gains the most, until no cut is allowed."""

import math
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.anonymity.constraints import USUAL, Constraints, judge, settles
from weka_ppdm.methods.anonymity.mondrian.axes import BRANCHES, RANGES
from weka_ppdm.methods.anonymity.mondrian.foresight import add_merits, stranding
from weka_ppdm.methods.anonymity.mondrian.gains import (
    Forest,
    branch_gains,
    meeting_level,
    range_gains,
    set_gains,
)
from weka_ppdm.methods.compiling import allocating, allocating_inner, interpreted_at_first

# How many cuts along one attribute are tested against t, each in a stretch of its own.
TRIES = 16
# The width that a row is expected to lose, beyond what can be foreseen, when its region is halved.
UNFORESEEN = 0.05
# A region with room for more groups strands too few rows in other hierarchies to be worth counting.
FORESEEN_GROUPS = 50


class CutSearch(NamedTuple):
    """A region is a stretch of the columns of `rows` and `places`."""

    # For each attribute, the rows in its order and their places. Last come those of l and t.
    rows: Integers
    places: Floats
    kinds: Integers
    spans: Floats
    forest: Forest
    constraints: Constraints
    # Each row's sensitive values, and room to mark values in, which is all false between uses.
    values: Integers
    seen: Booleans
    # Room for each row's part of a cut.
    part_of: Integers
    # Each row's person, or nothing if k counts rows. For each person, room that is 0 between uses.
    people: Integers
    marks: Integers
    # Whether a person's rows must stay together.
    whole_people: bool


@interpreted_at_first(lambda search, **_: 60 * search.rows.size * (1 + search.values.shape[1]))
@allocating
def partition(search: CutSearch, edges: Integers) -> tuple[Integers, Integers, Floats]:
    """Each row's group, and the trees that `descend` follows, from the regions between `edges`."""
    size = search.rows.shape[1]
    regions, bounds = [(edges[at], edges[at + 1]) for at in range(len(edges) - 1)], [0.0][:0]
    nodes = np.zeros((2 * (size // search.constraints.k + len(edges)), 3), np.int64)
    groups, group_count, node = np.zeros(size, np.int64), 0, 0
    while node < len(regions):
        start, end = regions[node]
        axis, cut = _best_cut(search, start, end)
        nodes[node, 0] = axis
        if axis < 0:
            for row in search.rows[0, start:end]:
                groups[row] = group_count
            nodes[node, 1] = group_count
            group_count += 1
        else:
            nodes[node, 1] = len(regions)
            regions.append((start, start + cut))
            regions.append((start + cut, end))
            _divide(search, axis, start, end, cut, bounds)
        node += 1
        nodes[node, 2] = len(bounds)
    return groups, nodes[: node + 1], np.array(bounds)


@allocating_inner
def _best_cut(search: CutSearch, start: int, end: int) -> tuple[int, int]:
    """The attribute, or -1, and how many rows of its line go left.

    Only when no other cut is allowed may one part equal values. A few of them then join the
    rare values in a group, so that the others can keep their own label. A hierarchy's branch may
    lend rows at any time, since `_worth` knows what that costs.
    """
    size, constraints = end - start, search.constraints
    best, best_axis, best_cut = 0.0, -1, 0
    for among_equals in (False, True):
        if best_axis >= 0 or size < 2 * constraints.k:
            break
        for axis in range(len(search.kinds)):
            is_tree = search.kinds[axis] == BRANCHES
            if search.places[axis, start] == search.places[axis, end - 1] or (
                is_tree and among_equals
            ):
                continue
            rows = search.rows[axis, start:end]
            line, blocks, gains = _line_up(search, axis, start, end)
            first = _least_part(search, rows, line, False)
            last = size - _least_part(search, rows, line, True)
            # 15 rows at k = 5 make three groups after a cut at 5, but two after one at 7.
            (groups, spare), over = divmod(size, constraints.k), 0
            for cut in range(size):
                if not first <= cut <= last or (
                    not is_tree and (blocks[cut] == blocks[cut - 1]) != among_equals
                ):
                    gains[cut] = 0
                elif over > spare:
                    gains[cut] *= (groups - 1) / groups
                over = over + 1 if over + 1 < constraints.k else 0
            for column in range(len(constraints.measured), search.values.shape[1]):
                _forbid_unmixed(search.values[:, column], search.people, rows, line, gains)
            if search.whole_people:
                _forbid_parting(search, rows, line, gains)
            for _ in range(TRIES):
                cut = int(gains.argmax())
                worth = gains[cut]
                if worth > 0 and len(search.forest.ends):
                    worth = _worth(search, axis, start, line, blocks, gains, cut, best)
                if worth <= best:
                    break
                if constraints.t < 1:
                    _mark(search.part_of, rows, line, cut)
                    sides = _allowed(search, start, end, 2)
                    if not (sides[0] and sides[1]):
                        reach = size // (2 * TRIES)
                        gains[max(cut - reach, 0) : cut + reach + 1] = 0
                        continue
                best, best_axis, best_cut = worth, axis, cut
                break
    return best_axis, best_cut


@allocating_inner
def _worth(
    search: CutSearch,
    axis: int,
    start: int,
    line: Integers,
    blocks: Integers,
    gains: Floats,
    cut: int,
    best: float,
) -> float:
    """A cut's gain for each unit of width that it costs. Only exact if it is above `best`.

    A cut between branches gains what they do once they are all apart, so it costs that too.
    """
    size, end, k, part = len(line), start + len(line), search.constraints.k, 0
    sizes, counts = np.zeros(blocks[-1] + 2, np.int64), np.zeros(blocks[-1] + 2, np.int64)
    all_apart = search.kinds[axis] == BRANCHES and blocks[cut] != blocks[cut - 1]
    for at in range(size):
        part += at == cut or (all_apart and gains[at] > 0 and blocks[at] != blocks[at - 1])
        search.part_of[search.rows[axis, start + line[at]]] = part
        sizes[part] += 1
    sizes, halvings = sizes[: part + 1], 0.0
    for rows_in_part in sizes:
        halvings += rows_in_part / size * math.log2(size / rows_in_part)
    cost = UNFORESEEN * size * np.sqrt(halvings)
    for other in range(len(search.kinds)):
        matters = other == axis or size < FORESEEN_GROUPS * k
        if matters and search.kinds[other] == BRANCHES and gains[cut] > best * cost:
            rows, places = search.rows[other, start:end], search.places[other, start:end]
            cost += max(stranding(search.forest, rows, places, search.part_of, sizes, counts, k), 0)
    return float(gains[cut] / cost)


@allocating_inner
def _line_up(
    search: CutSearch, axis: int, start: int, end: int
) -> tuple[Integers, Integers, Floats]:
    """For each position in the line: whose it is in the attribute's order, its block, its gain.

    A block is a value or a branch. Numbers keep their order. Other blocks stand by size, and
    those that could be a group come first.
    """
    places, size, forest = search.places[axis, start:end], end - start, search.forest
    kind, constraints, level = search.kinds[axis], search.constraints, 0
    if kind == BRANCHES:
        level = meeting_level(forest, int(places[0]), int(places[-1]))
    line, blocks = np.arange(size), np.zeros(size, np.int64)
    for at in range(1, size):
        if kind == BRANCHES:
            is_new = places[at] >= forest.ends[level - 1, int(places[at - 1])]
        else:
            is_new = places[at] != places[at - 1]
        blocks[at] = blocks[at - 1] + is_new
    if kind == RANGES:
        return line, blocks, range_gains(places, search.spans[axis])

    count = blocks[-1] + 1
    edges = np.zeros(count + 1, np.int64)
    for at in range(size):
        edges[blocks[at] + 1] = at + 1
    viable = np.zeros(count, np.bool_)
    if search.values.shape[1]:
        for at in range(size):
            search.part_of[search.rows[axis, start + at]] = blocks[at]
        viable = _allowed(search, start, end, count)
    keys = np.zeros(count, np.int64)
    for block in range(count):
        length = edges[block + 1] - edges[block]
        viable[block] |= not search.values.shape[1] and length >= constraints.k
        keys[block] = -length - size * viable[block]
    leaves, at = np.zeros(size), 0
    for number, block in enumerate(np.argsort(keys, kind="mergesort")):
        viable[number] = keys[block] < -size
        for position in range(edges[block], edges[block + 1]):
            line[at], blocks[at], leaves[at] = position, number, places[position]
            at += 1
    if kind == BRANCHES:
        if viable[0] and blocks[size - constraints.k] == 0:
            _put_lent_rows_last(search, axis, start, line, -keys.min() - size)
        width = forest.widths[level, int(places[0])]
        return line, blocks, branch_gains(forest, leaves, blocks, viable, width)
    return line, blocks, set_gains(blocks, search.spans[axis])


@allocating_inner
def _put_lent_rows_last(
    search: CutSearch, axis: int, start: int, line: Integers, common: int
) -> None:
    """The rows after the first `common` are too few for a group, and will borrow the nearest."""
    end, merits = start + len(line), np.zeros(common)
    for at in range(len(line)):
        search.part_of[search.rows[axis, start + line[at]]] = at
    for other in range(len(search.kinds)):
        if search.kinds[other] == BRANCHES:
            rows, places = search.rows[other, start:end], search.places[other, start:end]
            add_merits(search.forest, rows, places, search.part_of, merits, search.constraints.k)
    # Whole numbers use the sort that is compiled already.
    keys, first = np.zeros(common, np.int64), line[0]
    for at in range(common):
        keys[at] = merits[at] * 1e9
    for at, position in enumerate(np.argsort(keys, kind="mergesort")):
        line[at] = first + position


@allocating_inner
def _least_part(search: CutSearch, rows: Integers, line: Integers, backwards: bool) -> int:
    """How many rows from one end of the line it takes to meet k and l. All, if they never do."""
    if len(search.people):
        return _least_part_of_people(search, rows, line, backwards)
    least = search.constraints.k
    for column in range(len(search.constraints.measured)):
        taken = found = 0
        while found < search.constraints.l and taken < len(line):
            value = search.values[rows[line[-1 - taken if backwards else taken]], column]
            found += value > 0 and not search.seen[value]
            search.seen[value] = True
            taken += 1
        for step in range(taken):
            search.seen[search.values[rows[line[-1 - step if backwards else step]], column]] = False
        least = max(least, taken)
    return least


@allocating_inner
def _least_part_of_people(
    search: CutSearch, rows: Integers, line: Integers, backwards: bool
) -> int:
    """First for k people, and then for l values, of which each person gives only one."""
    least = 0
    for column in range(-1, len(search.constraints.measured)):
        wanted = search.constraints.k if column < 0 else search.constraints.l
        taken = found = 0
        while found < wanted and taken < len(line):
            row = rows[line[-1 - taken if backwards else taken]]
            value, person = search.values[row, column] if column >= 0 else 0, search.people[row]
            if not search.marks[person] and (column < 0 or (value and not search.seen[value])):
                search.marks[person], found = 1, found + 1
                if value:
                    search.seen[value] = True
            taken += 1
        for step in range(taken):
            row = rows[line[-1 - step if backwards else step]]
            search.marks[search.people[row]] = 0
            if column >= 0:
                search.seen[search.values[row, column]] = False
        least = max(least, taken)
    return least


@allocating_inner
def _forbid_parting(search: CutSearch, rows: Integers, line: Integers, gains: Floats) -> None:
    for at in range(len(line)):
        search.marks[search.people[rows[line[at]]]] = at
    reach = -1
    for at in range(len(line)):
        if at <= reach:
            gains[at] = 0
        reach = max(reach, search.marks[search.people[rows[line[at]]]])
    for row in rows:
        search.marks[search.people[row]] = 0


@allocating_inner
def _forbid_unmixed(
    values: Integers, people: Integers, rows: Integers, line: Integers, gains: Floats
) -> None:
    """A cut gains nothing if it leaves an end of the line with one unusual value, or person."""
    size = len(line)
    for backwards in (False, True):
        lone, holder = 0, -1
        for taken in range(1, size):
            row = rows[line[size - taken if backwards else taken - 1]]
            value, person = values[row], people[row] if len(people) else row
            if settles(lone, value) and (person != holder or value == USUAL):
                break
            if not lone:
                lone, holder = value, person
            if lone:
                gains[size - taken if backwards else taken] = 0


@allocating_inner
def _allowed(search: CutSearch, start: int, end: int, count: int) -> Booleans:
    """Whether each of a region's `count` parts in `part_of` meets the constraints."""
    values, allowed = np.empty(end - start, np.int64), np.ones(count, np.bool_)
    for column in range(search.values.shape[1]):
        # A measured column has an order of its own, and any will do for the others.
        order = min(len(search.kinds) + column, len(search.rows) - 1)
        rows, ends = search.rows[order, start:end], np.zeros(count + 1, np.int64)
        for row in rows:
            ends[search.part_of[row] + 1] += 1
        for part in range(count):
            ends[part + 1] += ends[part]
        for row in rows:
            values[ends[search.part_of[row]]] = search.values[row, column]
            ends[search.part_of[row]] += 1
        judge(search.constraints, column, values, ends[:count], allowed)
    return allowed


@allocating_inner
def _mark(part_of: Integers, rows: Integers, line: Integers, cut: int) -> None:
    for at in range(len(line)):
        part_of[rows[line[at]]] = at >= cut


@allocating_inner
def _divide(
    search: CutSearch, axis: int, start: int, end: int, cut: int, bounds: list[float]
) -> None:
    """Note the cut's bounds, and move its left side to the region's start in every order."""
    line, _, _ = _line_up(search, axis, start, end)
    _mark(search.part_of, search.rows[axis, start:end], line, cut)
    if search.kinds[axis] == RANGES:
        _bound_range(search.places[axis, start:end], cut, bounds)
    else:
        _bound_blocks(search, axis, start, end, bounds)
    right_rows, right_places = np.empty(end - start - cut, np.int64), np.empty(end - start - cut)
    for order in range(len(search.rows)):
        rows, places = search.rows[order, start:end], search.places[order, start:end]
        left = right = 0
        for at in range(end - start):
            if search.part_of[rows[at]]:
                right_rows[right], right_places[right] = rows[at], places[at]
                right += 1
            else:
                rows[left], places[left] = rows[at], places[at]
                left += 1
        for at in range(right):
            rows[cut + at], places[cut + at] = right_rows[at], right_places[at]


@allocating_inner
def _bound_range(places: Floats, cut: int, bounds: list[float]) -> None:
    """A value on both sides of the cut, or a missing one on neither, follows the most rows."""
    first = last = cut
    while first > 0 and places[first - 1] == places[cut]:
        first -= 1
    while last < len(places) and places[last] == places[cut]:
        last += 1
    edge = last if first == 0 or (cut - first > last - cut and last < len(places)) else first
    middle = (places[edge - 1] + places[edge]) / 2
    bounds.append(-np.inf)
    bounds.append(middle if middle > places[edge - 1] else places[edge])
    if places[-1] < np.inf and 2 * cut > len(places):
        bounds.append(np.inf)


@allocating_inner
def _bound_blocks(search: CutSearch, axis: int, start: int, end: int, bounds: list[float]) -> None:
    """Blocks with a row on the left go left. Any other value goes right, with the rare ones."""
    forest, places = search.forest, search.places[axis, start:end]
    is_tree = search.kinds[axis] == BRANCHES
    level = meeting_level(forest, int(places[0]), int(places[-1])) - 1 if is_tree else 0
    done = -1
    for at in range(end - start):
        leaf = int(places[at])
        if leaf >= done and not search.part_of[search.rows[axis, start + at]]:
            done = forest.ends[level, leaf] if is_tree else leaf + 1
            bounds.append(float(forest.starts[level, leaf] if is_tree else leaf))
            bounds.append(float(done))
