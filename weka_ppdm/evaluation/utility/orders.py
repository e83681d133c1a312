"""Orders between two attributes that every real row keeps, and that released rows break."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import ORDERED, Kind
from weka_ppdm.evaluation.alignment.variables import Coded, Variable, sampled
from weka_ppdm.evaluation.figures import BrokenOrder
from weka_ppdm.methods.differential.conditions import order_text

MOST_ORDERS = 20
MOST_ATTRIBUTES = 200
# An order is worth naming only if unrelated columns with these values would break it in this share
# of rows, and in this many. Any two dates can be compared, but two numbers may differ in unit.
LEAST_CHANCE = {Kind.DATE: 0.01, Kind.NUMERIC: 0.2}
LEAST_EXPECTED = 30

_SCREENED_ROWS = 2000
_MOST_COMPARISONS = 500_000_000


class _Candidate(NamedTuple):
    # The share of rows that would break it if the two columns were independent.
    chance: float
    later: str
    earlier: str


def broken_orders(original: Coded, release: Coded) -> tuple[BrokenOrder, ...]:
    """The most often broken first, and without those that follow from the others."""
    candidates = [one for kind in ORDERED for one in _candidates(original, release, kind)]
    # In a >= b >= c, the ends have the least chance, so they come after the links.
    candidates.sort(key=lambda one: -one.chance)
    affordable = _MOST_COMPARISONS // max(len(original), len(release))
    found: list[BrokenOrder] = []
    for one in islice(candidates, max(affordable, MOST_ORDERS)):
        if len(found) == MOST_ORDERS:
            break
        if one.earlier in _below(one.later, found):
            continue
        share = _share_broken(release.variables[one.later], release.variables[one.earlier])
        if share and _is_kept(one, original):
            rule = order_text(one.later, one.earlier)
            found.append(BrokenOrder(later=one.later, earlier=one.earlier, share=share, rule=rule))
    return tuple(sorted(found, key=lambda one: -one.share))


def _candidates(original: Coded, release: Coded, kind: Kind) -> Iterator[_Candidate]:
    """The orders that a sample of the real rows keeps, although its values overlap."""
    names = [name for name, one in release.variables.items() if one.kind is kind][:MOST_ATTRIBUTES]
    rows = sampled(len(original), _SCREENED_ROWS)
    sample = np.array([original.variables[name].values[rows] for name in names])
    known = [np.sort(column[~np.isnan(column)]) for column in sample]
    highest = np.array([column.max(initial=-np.inf) for column in known])
    for later, column in enumerate(sample):
        overlaps = known[later].min(initial=np.inf) < highest
        for earlier in np.flatnonzero(overlaps & ~(column < sample).any(axis=1)):
            if earlier == later:
                continue
            if (chance := _chance(known[later], known[earlier])) >= LEAST_CHANCE[kind]:
                yield _Candidate(chance, names[later], names[earlier])


def _chance(later: Floats, earlier: Floats) -> float:
    """Of all pairs of values, the share with `later` below `earlier`. `later` is sorted."""
    return float(np.searchsorted(later, earlier).mean() / len(later))


def _is_kept(order: _Candidate, original: Coded) -> bool:
    """By all the real rows, of which there are too many for that to be luck."""
    later, earlier = (original.variables[name].values for name in (order.later, order.earlier))
    kept = np.count_nonzero(later >= earlier)
    return bool(kept * order.chance >= LEAST_EXPECTED and not (later < earlier).any())


def _share_broken(later: Variable, earlier: Variable) -> float:
    broken = later.values < earlier.values
    # A value that was drawn from a released range is ours, and not the release's.
    for one in (later, earlier):
        if one.vague is not None:
            broken &= ~one.vague
    return int(np.count_nonzero(broken)) / len(broken)


def _below(name: str, orders: Sequence[BrokenOrder]) -> set[str]:
    """The attribute, and all that a chain of these orders puts under it."""
    reached = {name}
    while more := {one.earlier for one in orders if one.later in reached} - reached:
        reached |= more
    return reached
