"""Another table's values in the original's terms. Attributes and labels are matched by text."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import DAY, Column, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import instants_of
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.generalised import Meaning, reader_for
from weka_ppdm.evaluation.alignment.variables import (
    Coded,
    Variable,
    as_labels,
    is_in_months,
    measurable,
    weights_of,
)
from weka_ppdm.privacy.anonymity import ranks

_LAST_YEAR = 9999


def recoded(
    table: Table, original: Coded, sources: Integers | None = None, coarse: Collection[str] = ()
) -> Coded:
    """The attributes of `table` that can be set beside the original's.

    A label that does not explain itself stands for the values of its `sources`. Without those it
    is a new label, unless the attribute is known to be `coarse`, which is then left out.
    """
    variables = {}
    random = np.random.default_rng(0)
    for name, like in original.variables.items():
        if (index := table.header.positions.get(name)) is None:
            continue
        attribute, column = table.header.attributes[index], table.columns[index]
        if periods := _periods(attribute, column, like):
            variables[name] = _over_periods(like, *periods, random)
        elif like.ordered and attribute.kind is like.kind:
            variables[name] = replace(like, values=measurable(column))
        elif attribute.kind is Kind.RELATIONAL or attribute.kind is like.kind is Kind.STRING:
            continue
        elif explained := _explained(attribute, column, like, sources, name in coarse):
            spread = _over_ranges if like.ordered else _over_sets
            meanings, codes = explained
            found = spread(like, meanings, codes, _even_shares(codes, random))
            variables[name] = replace(
                found, shown=np.where(np.isnan(as_labels(attribute, column)[1]), np.nan, codes)
            )
    return Coded(variables, weights_of(table))


def _periods(attribute: Attribute, column: Column, like: Variable) -> tuple[Floats, Floats] | None:
    """Each row's first and last day, if dates were cut to months, or to years that are numbers."""
    if like.kind is not Kind.DATE:
        return None
    if attribute.kind is Kind.NUMERIC and not (np.abs(column) > _LAST_YEAR).any():
        # A mean of years has a fraction.
        first, length = np.round(12 * (column - 1970)), 12
    elif is_in_months(attribute) and (_start(_month(like.values)) < like.values).any():
        first, length = _month(column), 1
    else:
        return None
    return _start(first), _start(first + length) - DAY


def _month(dates: Floats) -> Floats:
    return np.where(np.isnan(dates), np.nan, instants_of(dates).astype("M8[M]").astype(np.int64))


def _start(months: Floats) -> Floats:
    starts = months.astype("M8[M]").astype("M8[ms]").astype(np.int64)
    return np.where(np.isnan(months), np.nan, starts)


def _over_periods(
    like: Variable, first: Floats, last: Floats, random: np.random.Generator
) -> Variable:
    """They stay in order for a learner, as labels do not."""
    shares = _even_shares(ranks(first) + 1, random)
    days = np.floor(shares * ((last - first) // DAY + 1))
    return replace(like, values=first + days * DAY, vague=last > first, middles=(first + last) / 2)


def _explained(
    attribute: Attribute, column: Column, like: Variable, sources: Integers | None, coarse: bool
) -> tuple[list[Meaning], Integers] | None:
    """What each label in use means, and each row's index among those."""
    labels, values = as_labels(attribute, column)
    used, codes = np.unique(np.nan_to_num(values, nan=-1).astype(np.int64), return_inverse=True)
    read, missing = reader_for(like), [np.nan] * (2 if like.ordered else 1)
    meanings = [missing if label < 0 else read(labels[label]) for label in used.tolist()]
    if None not in meanings:
        return list(filter(None, meanings)), codes
    if sources is not None:
        seen = meanings_seen(like, sources, codes)
        return [one or other for one, other in zip(meanings, seen, strict=True)], codes
    if like.ordered or coarse:
        return None
    return [meaning or [len(like.labels)] for meaning in meanings], codes


def is_in_labels(attribute: Attribute, column: Column, after: Variable) -> bool:
    """Whether a reader counts its values as they are written, and not in bins."""
    if after.kind is Kind.DATE and attribute.kind is Kind.NUMERIC:
        return not (np.nan_to_num(column) % 1).any()
    return not after.ordered or attribute.kind is not after.kind or after.generalised


def meanings_seen(like: Variable, sources: Integers, codes: Integers) -> list[Meaning]:
    """For each code, the values of the original rows that got it."""
    behind = np.split(like.values[sources][np.argsort(codes)], np.bincount(codes).cumsum()[:-1])
    return [_seen(like, values) for values in behind]


def _seen(like: Variable, values: Floats) -> Meaning:
    if not like.ordered:
        return list(np.unique(values))
    return [np.fmin.reduce(values), np.fmax.reduce(values), *values[np.isnan(values)][:1]]


def _even_shares(codes: Integers, random: np.random.Generator) -> Floats:
    """From 0 to 1, in even steps over each label's rows, which adds less noise than free draws."""
    sizes = np.bincount(codes)
    places = np.empty(len(codes))
    shuffled = np.argsort(random.random(len(codes)))
    # Narrow integers are sorted by radix.
    narrow = codes.astype(np.min_scalar_type(len(sizes)))[shuffled]
    places[shuffled[np.argsort(narrow, kind="stable")]] = np.arange(len(codes))
    starts = np.cumsum(sizes) - sizes - random.random(len(sizes))
    return np.asarray((places - starts[codes]) / sizes[codes])


def _over_ranges(
    like: Variable, meanings: Sequence[Meaning], codes: Integers, shares: Floats
) -> Variable:
    low, high, parts = np.array([(*one[:2], len(one) - 1) for one in meanings], float)[codes].T
    # "A range or missing" has two parts, and gives each half of its rows.
    shares = np.where(shares * parts < 1, shares * parts, np.nan)
    values = low + shares * (high - low)
    step = DAY if like.kind is Kind.DATE else 1
    if not (np.nan_to_num(like.values) % step).any():
        whole = low + np.floor(shares * ((high - low) // step + 1)) * step
        values = np.where(high > low, whole, values)
    return replace(like, values=values, vague=(high > low) | (parts > 1), middles=(low + high) / 2)


def _over_sets(
    like: Variable, meanings: Sequence[Meaning], codes: Integers, shares: Floats
) -> Variable:
    sizes = np.array(list(map(len, meanings)))
    chosen = (np.cumsum(sizes) - sizes)[codes] + (shares * sizes[codes]).astype(np.int64)
    members = np.concatenate(meanings, dtype=float)
    return replace(like, values=members[chosen], vague=sizes[codes] > 1)
