"""What a group must meet, as the searches test it. The final count must share none of this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Column, Floats, Integers, is_known
from weka_ppdm.data.header import ORDERED, Attribute
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.data.table import Table
from weka_ppdm.methods.compiling import compiled, inner, interpreted_at_first
from weka_ppdm.privacy.anonymity import texts_in

# Lets a distance equal t in spite of rounding, and is far inside what the final count allows.
_ROUNDING = 1e-10
# In a mixed column, the value that over half of the table has.
USUAL = 1


class Constraints(NamedTuple):
    """They go with `values`, rows x columns, in which 0 is missing. First come the columns that l
    and t measure, with their values numbered in order. The rest must only be mixed: no group's
    known values are all one, unless that is `USUAL`."""

    k: int
    # 0 and 1 ask for nothing.
    l: int  # noqa: E741
    t: float
    mixed: int
    # For each measured column: where it starts and ends in `whole`, and whether it is ordered.
    measured: Integers
    # The whole table's share of each value. If they are ordered, then for the known values: the
    # share up to each value, and the running sum of that.
    whole: Floats

    @classmethod
    def of(cls, claim: KAnonymity, tallies: Sequence[tuple[Integers, bool]]) -> "Constraints":
        """For each measured column: the table's rows with each value, and whether it is ordered."""
        wholes, measured, start = [np.empty((0, 3))], np.empty((len(tallies), 3), np.int64), 0
        for column, (counts, ordered) in enumerate(tallies):
            up_to = (np.cumsum(counts) - counts[0]) / max(counts[1:].sum(), 1)
            wholes.append(np.column_stack([counts / counts.sum(), up_to, np.cumsum(up_to)]))
            measured[column] = start, (start := start + len(counts)), ordered
        t = float(1 if claim.t is None else claim.t)
        return cls(claim.k, claim.l or 0, t, len(claim.mixed), measured, np.vstack(wholes))

    @classmethod
    def on(cls, table: Table, claim: KAnonymity) -> tuple[Integers, "Constraints"]:
        """The rows' `values`, and what their equivalence classes must meet."""
        indices = [table.header.positions[name] for name in (*claim.sensitive, *claim.mixed)]
        values, counts = np.zeros((len(table), len(indices)), np.int64), []
        for place, index in enumerate(indices):
            attribute, column = table.header.attributes[index], table.columns[index]
            if place < len(claim.sensitive):
                values[:, place] = _looks(attribute, column)
                counts.append((np.bincount(values[:, place]), attribute.kind in ORDERED))
            else:
                values[:, place] = Mixing.of(attribute, column, None, len(table)).numbered(column)
        return values, cls.of(claim, counts)

    @property
    def only_k(self) -> bool:
        return not self.mixed and not len(self.measured)


class Mixing(NamedTuple):
    """What the whole table tells of an attribute that must be mixed."""

    attribute: Attribute
    # The value that over half of the rows have, or nothing.
    usual: Column
    # With one known value, the blanks are the other.
    blanks_count: bool

    @classmethod
    def of(cls, attribute: Attribute, column: Column, rows: Floats | None, total: int) -> "Mixing":
        """Each value of `column` stands for so many `rows`, or for one."""
        looks = _looks(attribute, column)
        counts = np.bincount(looks, rows)
        return cls(attribute, column[2 * counts[looks] > total][:1], len(counts) == 2)

    def numbered(self, column: Column) -> Integers:
        looks = _looks(self.attribute, np.concatenate([column, self.usual])) + self.blanks_count
        own, usual = np.split(looks, [len(column)])
        return np.where(own == 0, 0, np.where(np.isin(own, usual), USUAL, own + USUAL))


def _numbered(column: Column) -> Integers:
    known, numbers = is_known(column), np.zeros(len(column), np.int64)
    numbers[known] = np.unique(column[known], return_inverse=True)[1] + 1
    return numbers


def _looks(attribute: Attribute, column: Column) -> Integers:
    """All spellings of a text get one number, and those that tell nothing are missing."""
    if attribute.kind in ORDERED:
        return _numbered(column)
    looks = np.array([None, *(meaning_of(x) or None for x in texts_in(attribute, column))], object)
    return _numbered(looks)[_numbered(column)]


@interpreted_at_first(lambda values, ends, **_: 2 * len(values) + 5 * len(ends))
@compiled
def judge(
    constraints: Constraints, column: int, values: Integers, ends: Integers, allowed: Booleans
) -> None:
    """Disallow each group that fails k, or in this column. Its values stop at its end."""
    start = 0
    for group in range(len(ends)):
        own, start = values[start : ends[group]], ends[group]
        if allowed[group]:
            allowed[group] = len(own) >= constraints.k and not violation(constraints, column, own)


@inner
def violation(constraints: Constraints, column: int, values: Integers) -> float:
    """Zero if a group's values will do, and more the more they lack. Measured ones are sorted."""
    distinct, last = 0, 0
    if column >= len(constraints.measured):
        for value in values:
            if settles(last, value):
                return 0.0
            last = max(last, value)
        return 1.0 if last else 0.0
    for value in values:
        distinct += value != last
        last = value
    amount = float(max(constraints.l - distinct, 0))
    if constraints.t < 1:
        amount += max(distance(constraints, column, values) - constraints.t - _ROUNDING, 0.0)
    return amount


@inner
def is_close(constraints: Constraints, column: int, values: Integers) -> bool:
    return distance(constraints, column, values) <= constraints.t + _ROUNDING


@inner
def settles(lone: int, value: int) -> bool:
    """Whether a value makes a group mixed for good. Until now it had only `lone`, or 0 for none."""
    return value == USUAL or (value != 0 and lone != 0 and value != lone)


@inner
def distance(constraints: Constraints, column: int, values: Integers) -> float:
    """The earth mover's distance of sorted values from the whole table's."""
    span, size = constraints.measured[column], len(values)
    whole, ordered = constraints.whole[span[0] : span[1]], span[2]
    top = len(whole) - 1
    missing, start, surplus, area = 0, 0, 0.0, 0.0
    for end in range(1, size + 1):
        value = values[start]
        if end < size and values[end] == value:
            continue
        surplus += max((end - start) / size - whole[value, 0], 0.0)
        if value == 0:
            missing = end
        elif ordered:
            if start == missing:
                area += whole[value - 1, 2]
            # The group's cumulative share is level up to `last`, and the table's rises through it.
            level, last = (end - missing) / (size - missing), values[end] - 1 if end < size else top
            low, high = value - 1, last
            while low < high:
                middle = (low + high + 1) // 2
                low, high = (middle, high) if whole[middle, 1] < level else (low, middle - 1)
            area += level * (2 * low - value + 1 - last)
            area += whole[last, 2] + whole[value - 1, 2] - 2 * whole[low, 2]
        start = end
    if ordered:
        return float(max(area / max(top - 1, 1), abs(missing / size - whole[0, 0])))
    return surplus


@inner
def sort(values: NDArray[Any]) -> None:
    """Shell's sort, which compiles in a fraction of the time that numba's own takes."""
    gap = len(values)
    while gap > 1:
        gap = gap * 3 // 8 | 1
        for end in range(gap, len(values)):
            value, place = values[end], end
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
