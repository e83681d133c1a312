"""Groups that meet l and t, by halving the table for as long as both halves do.

A plane alone would soon leave a half that is short of some sensitive value. So each value's cut
slides from the common plane towards that value's own median, as far as is needed and no farther.
"""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.constraints import Constraints, distance, sort, violation
from weka_ppdm.methods.compiling import compiled, inner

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
    rows, ends = np.lexsort([values, numbers]), np.zeros(count, np.int64)
    borders = np.cumsum(np.bincount(numbers + 1))
    ends[borders[:-1]] = borders[1:]
    class_rows = _class_rows(np.bincount(values), constraints)
    scratch = np.empty((5, count + 2), np.int64), np.empty((2, count)), np.empty((3, width))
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
    if constraints.only_k:
        return 0.0
    closeness, class_rows = (
        (1 - _MARGIN) * constraints.t,
        _class_rows(constraints.whole[:, 0], constraints),
    )
    return _penalty(constraints, np.sort(values), closeness, class_rows)


def _class_rows(amounts: Floats | Integers, constraints: Constraints) -> float:
    """The rows that a group needs for l values, with room. A common value serves it only once."""
    total, rest = amounts.sum(), np.cumsum(np.sort(amounts[1:]))[::-1][: constraints.l]
    groups = np.min(rest / (constraints.l - np.arange(len(rest))), initial=total)
    return float(max(constraints.k, total / groups) / _MARGIN**2)


@compiled
def _halve(
    points: Floats,
    values: Integers,
    constraints: Constraints,
    closeness: float,
    class_rows: float,
    rows: Integers,
    ends: Integers,
    start: int,
    most_rows: int,
    integers: Integers,
    floats: Floats,
    vectors: Floats,
) -> int:
    """Cut for a while, and tell where to go on. A part is `rows[start : ends[start]]`, and stays
    in the order of its sensitive values."""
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
        _rank(values, part, constraints, overall, within, keys, sides, integers[3], integers[4])
        least, best_cut, best = np.inf, 0, integers[3]
        for attempt in range(len(_SHARES) * len(_BLENDS)):
            share, weight = _SHARES[attempt // len(_BLENDS)], _BLENDS[attempt % len(_BLENDS)]
            if least == 0 or (best_cut and weight == 0):
                break
            cut = size * min(max(int(share * room), 1), room - 1) // room
            for place in range(size):
                blend = (1 - weight) * overall[place] + weight * within[place]
                keys[place] = int(blend * 2**30) << 32 | place
            sort(keys)
            for rank in range(size):
                sides[keys[rank] & _PLACE] = rank >= cut
            left, right = 0, cut
            for place in range(size):
                to = right if sides[place] else left
                arranged[to], keys[to] = part[place], values[part[place]]
                left, right = left + 1 - sides[place], right + sides[place]
            penalty = _penalty(constraints, keys[:cut], closeness, class_rows)
            penalty += _penalty(constraints, keys[cut:], closeness, class_rows)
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
            pull[column] += (points[row, column] - centre[column]) ** 2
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
def _rank(
    values: Integers,
    part: Integers,
    constraints: Constraints,
    overall: Floats,
    within: Floats,
    keys: Integers,
    strata: Integers,
    sizes: Integers,
    passed: Integers,
) -> None:
    """Turn `overall` into quantiles, and put each row's quantile in its stratum into `within`.

    A stratum is a sensitive value. Close numbers share one, and stratum 0 has the lone labels.
    """
    size = len(part)
    least = max(2, size * constraints.t / 4) if constraints.ordered else 1
    stratum, sizes[0], passed[0] = 0, 0, 0
    for place in range(size):
        value, before = values[part[place]], values[part[place - 1]] if place else -1
        if value != before and (before <= 0 or sizes[stratum] >= least):
            stratum += 1
            sizes[stratum] = passed[stratum] = 0
        strata[place] = stratum
        sizes[stratum] += 1
    for place in range(size):
        if sizes[strata[place]] == 1 and values[part[place]]:
            strata[place] = 0
            sizes[0] += 1
        keys[place] = int(overall[place] * 2**30) << 32 | place
    sort(keys)
    for rank in range(size):
        place = keys[rank] & _PLACE
        overall[place] = (rank + 0.5) / size
        within[place] = (passed[strata[place]] + overall[place]) / sizes[strata[place]]
        passed[strata[place]] += 1


@compiled
def _penalty(
    constraints: Constraints, values: Integers, closeness: float, class_rows: float
) -> float:
    """Infinite if a half fails l or t. Zero if it is within `closeness`, and has the values for
    groups of `class_rows` rows."""
    if violation(constraints, values):
        return np.inf
    groups, usable, run = max(int(len(values) / class_rows), 1), 0, 0
    for place in range(len(values)):
        run = run + 1 if place and values[place] == values[place - 1] else 1
        usable += values[place] > 0 and run <= groups
    penalty = max(1 - usable / groups / constraints.l, 0.0) if constraints.l else 0.0
    if constraints.t < 1:
        penalty += max(distance(constraints, values) - closeness, 0.0)
    return penalty
