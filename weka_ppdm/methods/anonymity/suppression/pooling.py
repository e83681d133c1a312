"""The search where a blank is a value of its own: rows that agree after the same blanks are pooled.

Codes are attributes x rows of whole numbers, with BLANK for a missing value.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.methods.anonymity.keys import row_keys

BLANK = -1
# Of each number of blanks. That is all of them, up to eight attributes.
_MOST_PATTERNS = 70
_MOST_LENDERS = 500
# How many classes in turn may replace a row that they lend.
_CHAIN = 4
_FEWEST_RARE, _MOST_ANNEALED_ROWS, _MOST_POOLS = 100, 50_000, 3_000_000
_ALLOWANCES = (0.0, 0.35, 0.7, 1.0)

Pattern = frozenset[int]
Look = tuple[int, ...]


@dataclass(frozen=True)
class Demand:
    """What an equivalence class must meet."""

    k: int
    # Whether these rows' sensitive values will do, if anything is asked of them.
    is_varied: Callable[[Sequence[int]], bool] | None = None
    # Whose each row is, if k counts people.
    people: Sequence[int] | None = None

    def is_met(self, rows: Sequence[int]) -> bool:
        return self.size(rows) >= self.k and (self.is_varied is None or self.is_varied(rows))

    def size(self, rows: Sequence[int], without: int | None = None) -> int:
        """What k counts, with one of the rows left out. From k on, it need not be exact."""
        if self.people is None:
            return len(rows) - (without is not None)
        met = set()
        for row in rows:
            if row != without:
                met.add(self.people[row])
                if len(met) == self.k:
                    break
        return len(met)


def pooled_blanks(codes: Integers, demand: Demand, spared: Sequence[int]) -> Booleans:
    """The cells to blank. `spared` are attributes, the most valued first."""
    # Annealing counts rows.
    starts = [codes] if spared or demand.people else [codes, *_annealed_start(codes, demand.k)]
    return min((_pooled(_Pooling(codes, x, demand), spared) for x in starts), key=np.count_nonzero)


def _annealed_start(codes: Integers, k: int) -> Iterator[Integers]:
    """The codes with blanks that pool most rows, if the table's size makes that worth its time."""
    numbers, axes = numbered(codes, frozenset()), range(len(codes))
    _, firsts, kinds, counts = np.unique(numbers, True, True, True)
    patterns = [one for size in range(4) for one in combinations(axes, size)] + [tuple(axes)]
    if (
        np.count_nonzero(counts < k) < _FEWEST_RARE
        or np.minimum(counts, k).sum() > _MOST_ANNEALED_ROWS
        or len(firsts) * len(patterns) > _MOST_POOLS
    ):
        return
    from weka_ppdm.methods.anonymity.suppression.annealing import annealed

    distinct = codes[:, firsts]
    pools = np.column_stack(
        [np.unique(numbered(distinct, frozenset(x)), return_inverse=True)[1] for x in patterns]
    )
    pools += np.arange(len(patterns)) * len(firsts)
    masks = np.array([[axis in one for one in patterns] for axis in axes])
    costs = np.ascontiguousarray((distinct != BLANK).T @ masks.astype(np.int64))
    yield np.where(masks[:, annealed(pools, costs, kinds, k)], BLANK, codes)


def _pooled(search: "_Pooling", spared: Sequence[int]) -> Booleans:
    """A spared attribute joins only when blanking all the less valued has been tried."""
    free = [axis for axis in range(len(search.codes)) if axis not in spared]
    for forced in [[], *([axis] for axis in reversed(spared))]:
        for patterns in _levels(search, forced, free):
            # Pools that fill themselves come first, and then those that borrow least.
            for allowance in _ALLOWANCES:
                for pattern in patterns:
                    search.pool(pattern, allowance)
        free += forced
        search.pool_the_rest(frozenset(free))
    return np.asarray(search.codes != np.array(search.looks).T)


def _levels(search: "_Pooling", forced: list[int], free: list[int]) -> Iterator[list[Pattern]]:
    """Ever more blanks."""
    patterns = {frozenset(forced)}
    while patterns and search.waiting.any():
        best = sorted(patterns, key=lambda one: (search.pool_count(one), sorted(one)))
        yield (best := best[:_MOST_PATTERNS])[::-1]
        patterns = {one | {axis} for one in best for axis in free if axis not in one}


def numbered(codes: Integers, pattern: Pattern) -> Integers:
    """A number for each row, equal where the rows agree outside the pattern."""
    shown = [own - BLANK for axis, own in enumerate(codes) if axis not in pattern]
    if not shown:
        return np.zeros(codes.shape[1], np.int64)
    return row_keys([(own, int(own.max()) + 1) for own in shown])[0]


class _Pooling:
    """Every class in `classes` meets the demand at all times. Other rows are `waiting`."""

    def __init__(self, codes: Integers, start: Integers, demand: Demand) -> None:
        self.codes, self.demand = codes, demand
        self.looks: list[Look] = list(map(tuple, start.T.tolist()))
        self.blanks = (start == BLANK).sum(axis=0)
        self.waiting = np.ones(codes.shape[1], bool)
        self.classes: dict[Look, list[int]] = {}
        # The rows that could take a look that has blanks.
        self.pools: dict[Look, Integers] = {}
        alike = defaultdict(list)
        for row, look in enumerate(self.looks):
            alike[look].append(row)
        for look, rows in alike.items():
            if demand.is_met(rows):
                self.classes[look], self.waiting[rows] = rows, False

    def pool_count(self, pattern: Pattern) -> int:
        return len(np.unique(numbered(self.codes[:, self.waiting], pattern)))

    def pool(self, pattern: Pattern, allowance: float) -> None:
        """A pool may borrow `allowance` blanks for each waiting row, which one more would cost."""
        for rows in self._needy_pools(pattern):
            self._settle(rows, pattern, allowance * self.waiting[rows].sum())

    def pool_the_rest(self, pattern: Pattern) -> None:
        """With as many other rows as that takes, wherever a whole pool would do. No blank so far
        may be outside the pattern."""
        for rows in self._needy_pools(pattern):
            if not self.demand.is_met(rows.tolist()):
                continue
            self._settle(rows, pattern, np.inf)
            while count := int(self.waiting[rows].sum()):
                near = {self.looks[row] for row in rows[~self.waiting[rows]]}
                inside = [look for look in self.classes if look in near]
                # An eighth at a time, since a demanding t may take most of the classes.
                inside.sort(key=lambda look: len(self.classes[look]))
                for look in inside[: 1 + count // (8 * self.demand.k)]:
                    self.waiting[self.classes.pop(look)] = True
                self._settle(rows, pattern, np.inf)

    def _needy_pools(self, pattern: Pattern) -> Iterator[Integers]:
        """Each set of k or more rows that agree outside the pattern, and of which some wait."""
        if not self.waiting.any():
            return
        numbers = numbered(self.codes, pattern)
        near = np.flatnonzero(np.isin(numbers, numbers[self.waiting]))
        near = near[np.argsort(numbers[near], kind="stable")]
        _, starts, sizes = np.unique(numbers[near], return_index=True, return_counts=True)
        large = sizes >= self.demand.k
        for start, size in zip(starts[large], sizes[large], strict=True):
            yield near[start : start + size]

    def _settle(self, rows: Integers, pattern: Pattern, budget: float) -> None:
        """Make a class of the waiting ones among `rows`, which agree outside the pattern."""
        first = self.codes[:, rows[0]].tolist()
        look = tuple(BLANK if axis in pattern else code for axis, code in enumerate(first))
        self.pools[look] = rows
        changed = {look: self.classes.get(look, []) + rows[self.waiting[rows]].tolist()}
        while not self.demand.is_met(changed[look]):
            loans = (self._loan(look, changed, budget, depth, {look}) for depth in (0, _CHAIN))
            if (cost := next((one for one in loans if one is not None), None)) is None:
                return
            budget -= cost
        self.classes |= changed
        for look, members in changed.items():
            self.waiting[members], self.blanks[members] = False, look.count(BLANK)
            for row in members:
                self.looks[row] = look

    def _loan(
        self, look: Look, changed: dict[Look, list[int]], budget: float, depth: int, seen: set[Look]
    ) -> int | None:
        """Move one row to `look` in `changed`, and give the blanks that it costs.

        A class with no row to spare may lend one if it can borrow another, up to `depth` times.
        """
        members = changed.get(look) or self.classes[look]
        size = self.demand.size(members)
        for row, cost in self._lenders(look, budget):
            own = self.looks[row]
            lending = changed.get(own) or self.classes[own]
            is_tight = self.demand.size(lending, without=row) < self.demand.k
            if own in seen or (is_tight and not depth) or row not in lending:
                continue
            # From k rows on, only one that completes the class is worth its blanks.
            if size + 1 >= self.demand.k:
                if not self.demand.is_met([*members, row]):
                    continue
            elif self.demand.size([*members, row]) == size:
                continue
            (others := lending.copy()).remove(row)
            trial = {**changed, own: others, look: [*members, row]}
            if not self.demand.is_met(others):
                seen.add(own)
                can_refill = depth and is_tight and own in self.pools
                more = (
                    self._loan(own, trial, budget - cost, depth - 1, seen) if can_refill else None
                )
                if more is None:
                    continue
                cost += more
            changed |= trial
            return cost
        return None

    def _lenders(self, look: Look, budget: float) -> Iterator[tuple[int, int]]:
        """The settled rows that fit, each with the blanks that it would gain, fewest first."""
        rows = self.pools[look]
        costs = look.count(BLANK) - self.blanks[rows]
        offered = np.flatnonzero((costs <= budget) & ~self.waiting[rows])
        offered = offered[np.argsort(costs[offered], kind="stable")[:_MOST_LENDERS]]
        return zip(rows[offered].tolist(), costs[offered].tolist(), strict=True)
