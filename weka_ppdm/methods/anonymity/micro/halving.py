"""Groups that meet the constraints, by halving the table for as long as both halves do.

A plane alone would soon leave a half that is short of some sensitive value. So each value's cut
slides from the common plane towards that value's own median, as far as is needed and no farther.
Of several sensitive columns, the one that the plane serves worst gets this help.
"""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.constraints import USUAL, Constraints, distance, sort, violation
from weka_ppdm.methods.compiling import compiled, inner, interpreted_at_first

# A half that only just meets l and t cannot be cut again, so a cut tries to leave this much room,
# from 0 to 1. More of it gives smaller groups, whose rows come from farther away.
_MARGIN = 0.65
_BLENDS = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.7, 1])
# Where to cut. The later ones are tried only if the earlier fail.
_SHARES = np.array([0.5, 0.35, 0.65])
# A key to sort by has a fraction in its high bits, and a place in these low ones.
_PLACE = 2**32 - 1
# Python must see Ctrl-C, so the loop returns once it has cut this many rows.
_STEP_ROWS = 100_000


def halved(
    points: Floats, values: Integers, constraints: Constraints, numbers: Integers
) -> Integers:
    """A group's number for each row, once the groups in `numbers` are cut up."""
    count, width = points.shape
    rows, ends = np.lexsort([values[:, 0], numbers]), np.zeros(count, np.int64)
    borders = np.cumsum(np.bincount(numbers + 1))
    ends[borders[:-1]] = borders[1:]
    class_rows = np.array(
        [_class_rows(np.bincount(own), constraints, column) for column, own in enumerate(values.T)]
    )
    scratch = np.empty((6, count + 2), np.int64), np.empty((2, count)), np.empty((3, width))
    closeness, start = (1 - _MARGIN) * constraints.t, 0
    while start < count:
        start = _halve(
            points,
            values,
            constraints,
            closeness,
            class_rows,
            rows,
            ends,
            start,
            _STEP_ROWS,
            *scratch,
        )
    numbers = np.empty(count, np.int64)
    numbers[rows] = np.cumsum(ends > 0) - 1
    return numbers


def penalty_of(values: Integers, constraints: Constraints) -> float:
    """How far some rows are from what a cut of the whole table would try to leave in a half."""
    penalty, closeness = 0.0, (1 - _MARGIN) * constraints.t
    for column, own in enumerate(values.T):
        if column < len(constraints.measured):
            amounts = constraints.whole[slice(*constraints.measured[column, :2]), 0]
        else:
            amounts = np.ones(1)  # The table's counts are not at hand, so k sets the size.
        class_rows = _class_rows(amounts, constraints, column)
        penalty += _penalty(constraints, column, np.sort(own), closeness, class_rows)
    return penalty


def _class_rows(amounts: Floats | Integers, constraints: Constraints, column: int) -> float:
    """The rows that a group needs for l values, with room. A common value serves it only once.
    In a mixed column, the rows of one value that a row of another must serve."""
    if column >= len(constraints.measured):
        most = amounts[USUAL + 1 :].max(initial=0)
        return float(max(constraints.k, most / max(amounts[1:].sum() - most, 1)) / _MARGIN**2)
    total, rest = amounts.sum(), np.cumsum(np.sort(amounts[1:]))[::-1][: constraints.l]
    groups = np.min(rest / (constraints.l - np.arange(len(rest))), initial=total)
    return float(max(constraints.k, total / groups) / _MARGIN**2)


@interpreted_at_first(lambda points, values, **_: 60 * points.size + 400 * values.size)
@compiled
def _halve(
    points: Floats,
    values: Integers,
    constraints: Constraints,
    closeness: float,
    class_rows: Floats,
    rows: Integers,
    ends: Integers,
    start: int,
    most_rows: int,
    integers: Integers,
    floats: Floats,
    vectors: Floats,
) -> int:
    """Cut for a while, and tell where to go on. A part is `rows[start : ends[start]]`, and stays
    in the order of its first sensitive column."""
    seen = 0
    while start < len(rows) and seen < most_rows:
        part = rows[start : ends[start]]
        size, room = len(part), len(part) // constraints.k
        if room < 2:
            start += size
            continue
        seen += size
        keys, sides, arranged = integers[0][:size], integers[1][:size], integers[2][:size]
        overall, within = floats[0][:size], floats[1][:size]
        _project(points, part, vectors, overall)
        order, best = integers[5][:size], integers[3]
        _rank(overall, order)
        least, best_cut, neediest = np.inf, 0, 0
        for attempt in range(len(_SHARES) * len(_BLENDS)):
            share, weight = _SHARES[attempt // len(_BLENDS)], _BLENDS[attempt % len(_BLENDS)]
            if least == 0 or (best_cut and weight == 0):
                break
            if attempt == 1:
                _stratify(values, neediest, part, constraints, keys, sides, integers[4])
                _rank_within(order, overall, within, sides, integers[4], integers[2])
            cut = size * min(max(int(share * room), 1), room - 1) // room
            for place in range(size):
                blend = (1 - weight) * overall[place] + (weight * within[place] if weight else 0.0)
                keys[place] = int(blend * 2**30) << 32 | place
            sort(keys)
            for rank in range(size):
                sides[keys[rank] & _PLACE] = rank >= cut
            left, right = 0, cut
            for place in range(size):
                to = right if sides[place] else left
                arranged[to] = part[place]
                left, right = left + 1 - sides[place], right + sides[place]
            penalty, most = 0.0, 0.0
            for column in range(values.shape[1]):
                for place in range(size):
                    keys[place] = values[arranged[place], column]
                own = 0.0
                for half in (keys[:cut], keys[cut:]):
                    if 0 < column < len(constraints.measured):
                        sort(half)
                    own += _penalty(constraints, column, half, closeness, class_rows[column])
                penalty += own
                if own > most:
                    most, neediest = own, column
            if penalty < least:
                least, best_cut = penalty, cut
                for place in range(size):
                    best[place] = arranged[place]
        if not best_cut:
            start += size
            continue
        for place in range(size):
            part[place] = best[place]
        ends[start + best_cut], ends[start] = ends[start], start + best_cut
    return start


@inner
def _project(points: Floats, part: Integers, vectors: Floats, along: Floats) -> None:
    """Each row's place, from 0 to 1, along roughly the part's principal axis."""
    centre, axis, pull = vectors[0], vectors[1], vectors[2]
    for column in range(len(centre)):
        centre[column], pull[column] = 0, 0
        for row in part:
            centre[column] += points[row, column] / len(part)
        for row in part:
            step = points[row, column] - centre[column]
            pull[column] += step * step
    for _ in range(4):
        longest = 1e-300
        for column in range(len(centre)):
            longest = max(longest, abs(pull[column]))
        for column in range(len(centre)):
            axis[column], pull[column] = pull[column] / longest, 0
        reach = 1e-300
        for place in range(len(part)):
            height = 0.0
            for column in range(len(centre)):
                height += (points[part[place], column] - centre[column]) * axis[column]
            for column in range(len(centre)):
                pull[column] += (points[part[place], column] - centre[column]) * height
            along[place], reach = height, max(reach, abs(height))
    for place in range(len(part)):
        along[place] = (along[place] / reach + 1) / 2


@inner
def _rank(overall: Floats, order: Integers) -> None:
    """Turn `overall` into quantiles, and put its places into `order`, the lowest first."""
    for place in range(len(order)):
        order[place] = int(overall[place] * 2**30) << 32 | place
    sort(order)
    for rank in range(len(order)):
        order[rank] &= _PLACE
        overall[order[rank]] = (rank + 0.5) / len(order)


@inner
def _stratify(
    values: Integers,
    column: int,
    part: Integers,
    constraints: Constraints,
    keys: Integers,
    strata: Integers,
    sizes: Integers,
) -> None:
    """A stratum is a sensitive value. Close numbers share one, and stratum 0 has lone labels."""
    size = len(part)
    ordered = column < len(constraints.measured) and constraints.measured[column, 2] > 0
    least = max(2, size * constraints.t / 4) if ordered else 1
    for place in range(size):
        keys[place] = values[part[place], column] << 32 | place
    if column:
        sort(keys)
    stratum, before, sizes[0] = 0, -1, 0
    for key in keys:
        if key >> 32 != before and (before <= 0 or sizes[stratum] >= least):
            stratum += 1
            sizes[stratum] = 0
        strata[key & _PLACE], before = stratum, key >> 32
        sizes[stratum] += 1
    for place in range(size):
        if sizes[strata[place]] == 1 and values[part[place], column]:
            strata[place] = 0
            sizes[0] += 1


@inner
def _rank_within(
    order: Integers,
    overall: Floats,
    within: Floats,
    strata: Integers,
    sizes: Integers,
    passed: Integers,
) -> None:
    """Put each row's quantile in its stratum into `within`."""
    for stratum in strata:
        passed[stratum] = 0
    for place in order:
        within[place] = (passed[strata[place]] + overall[place]) / sizes[strata[place]]
        passed[strata[place]] += 1


@interpreted_at_first(lambda values, **_: 3 * len(values))
@compiled
def _penalty(
    constraints: Constraints, column: int, values: Integers, closeness: float, class_rows: float
) -> float:
    """Infinite if a half fails. Zero if it is within `closeness`, and has the values for groups
    of `class_rows` rows."""
    if violation(constraints, column, values):
        return np.inf
    if column >= len(constraints.measured):
        return _shortage(values, class_rows)
    groups, usable, run = max(int(len(values) / class_rows), 1), 0, 0
    for place in range(len(values)):
        run = run + 1 if place and values[place] == values[place - 1] else 1
        usable += values[place] > 0 and run <= groups
    penalty = max(1 - usable / groups / constraints.l, 0.0) if constraints.l else 0.0
    if constraints.t < 1:
        penalty += max(distance(constraints, column, values) - closeness, 0.0)
    return penalty


@inner
def _shortage(values: Integers, class_rows: float) -> float:
    """The share of the commonest value's groups for which no other value is left."""
    # Boyer and Moore's vote finds it, if it has over half. If not, nothing is short.
    leader = lead = 0
    for value in values:
        if value:
            leader = leader if lead else value
            lead += 1 if value == leader else -1
    own = others = 0
    for value in values:
        own += value == leader
        others += value != leader and value != 0
    groups = int(own / class_rows)
    return max(1 - others / groups, 0.0) if groups and leader > USUAL else 0.0
