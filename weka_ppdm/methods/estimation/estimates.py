"""Counts and means of the rows behind a noisy release, with 95% intervals.

Each released row gets weights whose expectation is its true contribution. Their sum is unbiased,
and so is the sum of their squares, less the true squares, for its variance. An interval is about
the very rows that were protected: it allows for the noise, and not for how they were sampled.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Kind, Selection
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.methods.estimation.additive import GaussianNoise
from weka_ppdm.methods.estimation.noise import FineTransition, Noise, NumberNoise
from weka_ppdm.methods.estimation.release import NoisyRelease, keys_for
from weka_ppdm.methods.estimation.transition import Transition
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning, Bins, Key
from weka_ppdm.support.errors import UsageError, aligned, quoted

FORMAT_VERSION = 1
_Z = 1.959964

Result = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """Each of `results` has its `statistic`, a count or a mean, its `attribute` and its `group`,
    with a `value` and the `low` and `high` ends of its 95% interval."""

    results: list[Result]
    rows: int
    guarantee: Guarantee

    def __str__(self) -> str:
        tables = groupby(self.results, lambda one: (one["attribute"], one["statistic"]))
        return "\n\n".join(_as_table(list(results)) for _, results in tables)

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "rows": self.rows,
            "results": self.results,
            "guarantee": self.guarantee.to_dict(),
        }


def estimate(
    release: Table,
    attributes: Selection,
    *,
    by: str | None = None,
    bins: Bins | None = None,
    bounds: public.Bounds | None = None,
) -> Estimates:
    """The true counts of each attribute's labels or bins, and the mean of each number or date.

    `release` is a table of `local-dp` or `noise`, with its Guarantee. `by` splits every figure by
    one more attribute. It spends no budget.
    """
    noisy = NoisyRelease.of(require_table(getattr(release, "table", release), "estimate"))
    header, binning = noisy.table.header, Binning(bins=bins, bounds=bounds)
    asked, splitting = header.find(attributes), [] if by is None else [header.find_one(by)]
    if not asked:
        raise UsageError("attributes names no attribute.")
    if set(asked) & set(splitting):
        raise UsageError(f"{quoted(header.names[splitting[0]])} cannot be split by itself.")
    noises = [noisy.noise_on(name, binning.bounds) for name in header.names_at(asked + splitting)]
    keys = keys_for(binning, header, asked + splitting, noises)
    columns = [NoisyColumn.of(noisy.table, *pair) for pair in zip(keys, noises, strict=True)]
    groups = columns.pop() if splitting else None
    results = [x for one in columns for x in (*_means(one, groups), *_counts(one, groups))]
    return Estimates(results=results, rows=len(noisy.table), guarantee=noisy.guarantee)


@dataclass(frozen=True, eq=False)
class NoisyColumn:
    key: Key
    noise: Noise
    transition: Transition
    values: Floats
    # Each row's released bin.
    released: Integers

    @classmethod
    def of(cls, table: Table, key: Key, noise: Noise) -> "NoisyColumn":
        transition, values = noise.transition(key), table.columns[key.index]
        return cls(key, noise, transition, values, transition.released(values))

    def totals(self, weights: Floats | None = None) -> Floats:
        """The rows' weights in each released bin."""
        return np.bincount(self.released, weights, self.transition.matrix.shape[1]).astype(float)

    @property
    def is_blurred(self) -> bool:
        return isinstance(self.transition, FineTransition)

    @cached_property
    def weights(self) -> Floats:
        return self.transition.fitted(self.totals()).weights

    def memberships(self) -> Iterator[Floats]:
        """For each label or bin, and then for none: what is unbiased for each row being in it."""
        return (weights[self.released] for weights in self.weights.T)

    @cached_property
    def groups(self) -> list[dict[str, str | None]]:
        """The last is left out if no row can be in it."""
        rest = [None] * bool(np.abs(self.weights[self.released, -1]).max() > 1e-6)
        return [{self.key.name: label} for label in (*self.key.labels, *rest)]


def _splits(by: NoisyColumn | None, rows: int) -> Iterator[tuple[dict[str, str | None], Floats]]:
    if by is None:
        return iter([({}, np.ones(rows))])
    return zip(by.groups, by.memberships(), strict=False)


def _counts(column: NoisyColumn, by: NoisyColumn | None) -> Iterator[Result]:
    # Numbers are undone within each group of labels, since their shape may differ between those.
    turned = by is not None and by.is_blurred and not column.is_blurred
    inner, outer = (by, column) if by and turned else (column, by)
    by_em = isinstance(inner.noise, GaussianNoise) and (not outer or outer.transition.is_exact)
    splits = list(_splits(outer, len(column.values)))
    table = np.array([_counted(inner, member, by_em) for _, member in splits])
    table = table.swapaxes(0, 1) if turned else table
    for group, row in zip(by.groups if by else [{}], table, strict=False):
        for own, figures in zip(column.groups, row, strict=False):
            yield _result("count", column, group | own, figures.tolist())


def _counted(column: NoisyColumn, member: Floats, by_em: bool) -> Floats:
    """Places x the value and the ends of its interval, among the rows of one group."""
    counts, squares = column.totals(member), column.totals(member**2)
    # Noisy membership tells as much as fewer rows would.
    worth = max(counts.sum(), 0) / max(squares.sum(), 1e-12)
    transition = column.transition.fitted(np.maximum(counts, 0) * worth)
    weights = transition.weights
    values = counts @ weights
    errors = _Z * np.sqrt(np.maximum(squares @ weights**2 - values, 0))
    low, high = values - errors, values + errors
    if by_em:
        values = transition.reconstructed(counts) * counts.sum()
        low, high = np.clip(low, 0, values), np.clip(high, values, counts.sum())
    return np.column_stack([values, low, high])


def _means(column: NoisyColumn, by: NoisyColumn | None) -> Iterator[Result]:
    if not isinstance(noise := column.noise, NumberNoise):
        return
    moments = noise.moments(column.values)
    for group, member in _splits(by, len(column.values)):
        ratio = _ratio(moments, member)
        if ratio is None:
            yield _result("mean", column, group, [None] * 3)
            continue
        ends = noise.middle + ratio
        # The range of additive noise is only a guess, so it serves where there is no other end.
        free = isinstance(noise, GaussianNoise) & np.isfinite(ends)
        figures = np.where(free, ends, np.clip(ends, noise.low, noise.high)).tolist()
        if noise.attribute.kind is Kind.DATE:
            figures = [str(np.datetime64(round(x / 1000), "s")) for x in figures]
        yield _result("mean", column, group, figures)


def _ratio(moments: Floats, member: Floats) -> Floats | None:
    """A sum over a count that is noisy too, with Fieller's interval. None if there is no row."""
    counts, sums = moments[:2] * member
    count, total, squares = moments @ member
    if count <= 0:
        return None
    mean = total / count
    # About the mean, so that exact values give an interval of no width.
    offsets = sums - mean * counts
    spread = squares - mean * total
    of_count, shared = counts @ counts - count, offsets @ counts
    of_offsets = offsets @ offsets - spread
    of_offsets = 0 if of_offsets < 1e-12 * abs(squares) else of_offsets
    if (sure := count**2 - _Z**2 * of_count) <= 0:
        return np.array([mean, -np.inf, np.inf])
    shift = -(_Z**2) * shared / sure if of_offsets else 0
    half = math.sqrt(shift**2 + _Z**2 * of_offsets / sure)
    return np.array([mean, mean + shift - half, mean + shift + half])


def _result(statistic: str, column: NoisyColumn, group: Any, figures: list[Any]) -> Result:
    named = dict(zip(("value", "low", "high"), figures, strict=True))
    return {"statistic": statistic, "attribute": column.key.name, "group": group, **named}


def _as_table(results: list[Result]) -> str:
    first = results[0]
    title = "count" if first["statistic"] == "count" else f"mean of {first['attribute']}"
    rows = [
        [*("?" if label is None else label for label in one["group"].values()), *_figures(one)]
        for one in results
    ]
    return aligned([[*first["group"], title, "95% interval"], *rows])


def _figures(result: Result) -> tuple[str, str]:
    value, low, high = result["value"], result["low"], result["high"]
    if value is None:
        return "?", "?"
    if not isinstance(value, str):
        form = "z.0f" if result["statistic"] == "count" else ".6g"
        if result["statistic"] == "mean" and high > low:
            # Two digits of the interval's width: the later ones are noise.
            form = f"z.{max(1 - math.floor(math.log10(high - low)), 0)}f"
        value, low, high = (format(x, form) for x in (value, low, high))
    return value, f"{low} to {high}"
