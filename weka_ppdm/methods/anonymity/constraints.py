"""k, l and t as the searches test them. The final count in privacy/ must share none of this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Floats, Integers, is_known
from weka_ppdm.data.header import ORDERED
from weka_ppdm.data.table import Table
from weka_ppdm.methods.compiling import compiled, inner

# Lets a distance equal t in spite of rounding, and is far inside what the final count allows.
_ROUNDING = 1e-10


class Constraints(NamedTuple):
    """Sensitive values are numbered in order from 1, with 0 for missing."""

    k: int
    # 0 and 1 ask for nothing.
    l: int  # noqa: E741
    t: float
    ordered: bool
    # The whole table's share of each value. If they are ordered, then for the known values: the
    # share up to each value, and the running sum of that.
    whole: Floats

    @classmethod
    def of(
        cls, k: int, diversity: int | None, closeness: float | None, counts: Integers, ordered: bool
    ) -> "Constraints":
        """`counts` are the whole table's rows with each value."""
        up_to = (np.cumsum(counts) - counts[0]) / max(counts[1:].sum(), 1)
        whole = np.column_stack([counts / counts.sum(), up_to, np.cumsum(up_to)])
        return cls(k, diversity or 0, float(1 if closeness is None else closeness), ordered, whole)

    @classmethod
    def on(
        cls, table: Table, sensitive: int | None, k: int, diversity: int | None, t: float | None
    ) -> tuple[Integers, "Constraints"]:
        """The number of each row's sensitive value, and what its equivalence class must meet."""
        values, ordered = np.zeros(len(table), np.int64), False
        if sensitive is not None:
            known = is_known(column := table.columns[sensitive])
            values[known] = np.unique(column[known], return_inverse=True)[1] + 1
            ordered = table.header.attributes[sensitive].kind in ORDERED
        return values, cls.of(k, diversity, t, np.bincount(values), ordered)

    @property
    def only_k(self) -> bool:
        return not self.l and self.t == 1


@compiled
def judge(constraints: Constraints, values: Integers, ends: Integers, allowed: Booleans) -> None:
    """Whether each equivalence class meets k, l and t. Its sorted values stop at its end."""
    start = 0
    for group in range(len(ends)):
        own, start = values[start : ends[group]], ends[group]
        allowed[group] = len(own) >= constraints.k and not violation(constraints, own)


@inner
def violation(constraints: Constraints, values: Integers) -> float:
    """Zero if sorted values meet l and t. Otherwise it grows with what they lack."""
    distinct, last = 0, 0
    for value in values:
        distinct += value != last
        last = value
    amount = float(max(constraints.l - distinct, 0))
    if constraints.t < 1:
        amount += max(distance(constraints, values) - constraints.t - _ROUNDING, 0.0)
    return amount


@inner
def distance(constraints: Constraints, values: Integers) -> float:
    """The earth mover's distance of sorted values from the whole table's."""
    whole, size = constraints.whole, len(values)
    top = len(whole) - 1
    missing, start, surplus, area = 0, 0, 0.0, 0.0
    for end in range(1, size + 1):
        value = values[start]
        if end < size and values[end] == value:
            continue
        surplus += max((end - start) / size - whole[value, 0], 0.0)
        if value == 0:
            missing = end
        elif constraints.ordered:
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
    if constraints.ordered:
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
