"""The constraints when they count people, as the searches test them."""

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.methods.anonymity.constraints import USUAL, Constraints, is_close
from weka_ppdm.methods.compiling import allocating, allocating_inner, interpreted_at_first


@interpreted_at_first(lambda values, rows, **_: 10 * len(rows) * (1 + values.shape[1]))
@allocating
def judge_people(
    constraints: Constraints, values: Integers, people: Integers, rows: Integers, ends: Integers
) -> Booleans:
    """Whether each group will do. Its `rows` stop at its end."""
    allowed, start = np.zeros(len(ends), np.bool_), 0
    met = np.empty(constraints.k, np.int64)
    for group in range(len(ends)):
        own, start, found = rows[start : ends[group]], ends[group], 0
        for row in own:
            if _place(met, found, people[row]) < 0:
                met[found] = people[row]
                found += 1
                if found == constraints.k:
                    allowed[group] = _is_varied(constraints, values, people, own)
                    break
    return allowed


@interpreted_at_first(lambda rows, wanted, **_: 3 * len(rows) * wanted)
@allocating
def matched(values: Integers, people: Integers, rows: Integers, wanted: int) -> int:
    return _matched(values, people, rows, wanted)


@allocating_inner
def _is_varied(
    constraints: Constraints, values: Integers, people: Integers, rows: Integers
) -> bool:
    for column in range(values.shape[1]):
        own = values[:, column]
        if column < len(constraints.measured):
            if _matched(own, people, rows, constraints.l) < constraints.l:
                return False
            if constraints.t < 1 and not is_close(constraints, column, np.sort(own[rows])):
                return False
        elif _matched(own, people, rows, 2) == 1 and not _has_usual(own, rows):
            return False
    return True


@allocating_inner
def _has_usual(values: Integers, rows: Integers) -> bool:
    for row in rows:  # noqa: SIM110 numba has no generators here
        if values[row] == USUAL:
            return True
    return False


@allocating_inner
def _matched(values: Integers, people: Integers, rows: Integers, wanted: int) -> int:
    """How many known values, up to `wanted`, can each be given a person of their own who has it."""
    held, holders = np.empty(wanted, np.int64), np.empty(wanted, np.int64)
    for size in range(wanted):
        if not _augmented(values, people, rows, held, holders, size):
            return size
    return wanted


@allocating_inner
def _augmented(
    values: Integers, people: Integers, rows: Integers, held: Integers, holders: Integers, size: int
) -> bool:
    """Add a pair to the first `size`, if need be by handing values on (Kuhn, 1955)."""
    # For each pair: who could take its value over, and the pair that they would leave.
    heirs, left, growing = np.full(size, -1), np.full(size, -1), True
    while growing:
        growing = False
        for row in rows:
            own = _place(holders, size, people[row])
            if not values[row] or (own >= 0 and heirs[own] < 0):
                continue
            pair = _place(held, size, values[row])
            if pair < 0:
                held[size], holders[size] = values[row], people[row]
                while own >= 0:
                    holders[own] = heirs[own]
                    own = left[own]
                return True
            if heirs[pair] < 0:
                heirs[pair], left[pair], growing = people[row], own, True
    return False


@allocating_inner
def _place(items: Integers, count: int, item: int) -> int:
    for place in range(count):
        if items[place] == item:
            return place
    return -1
