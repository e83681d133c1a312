"""An attribute as an analyst uses it in both tables: as a number, or as groups of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import DAY, Column, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.interchange.values import instants_of
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.evaluation.alignment.generalised import Meaning, reader_for
from weka_ppdm.evaluation.alignment.recoding import is_in_labels, meanings_seen, recoded
from weka_ppdm.evaluation.alignment.variables import Variable, as_labels, coded
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.support.errors import quoted

MISSING, OTHERS = "(missing)", "(others)"
MOST_GROUPS = 20
# A rarer label would come close to naming a person's value.
_FEWEST_ROWS = 5
_BINS = 8
_YEAR = 365.25 * DAY


@dataclass(frozen=True, eq=False)
class Breakdown:
    labels: Sequence[str]
    # For the original and the release, each row's index among the labels, or -1 for missing.
    codes: tuple[Integers, Integers]

    def with_missing(self) -> "Breakdown":
        before, after = (np.where(one < 0, len(self.labels), one) for one in self.codes)
        return Breakdown([*self.labels, MISSING], (before, after))

    def pooled(self) -> "Breakdown":
        """Without unused labels, and with the rarest together."""
        count = len(self.labels)
        rows = np.maximum(*(np.bincount(one[one >= 0], minlength=count) for one in self.codes))
        common = np.argsort(-rows, kind="stable")[:MOST_GROUPS]
        kept = [at for at in sorted(common) if rows[at] >= _FEWEST_ROWS]
        kept = [at for at in kept if self.labels[at] != OTHERS]
        places = np.append(np.full(count, len(kept)), -1)
        places[kept] = np.arange(len(kept))
        rest = [OTHERS] * bool(rows[kept].sum() < rows.sum())
        before, after = (places[one] for one in self.codes)
        return Breakdown([*(self.labels[at] for at in kept), *rest], (before, after))


@dataclass(frozen=True, eq=False)
class Term:
    before: Variable
    after: Variable
    # As it was released.
    attribute: Attribute
    column: Column
    sources: Integers | None
    # A raw label that is not released is named only if so many rows have it.
    fewest: int

    @classmethod
    def of(
        cls, name: str, original: Table, released: Table, sources: Integers | None, fewest: int = 1
    ) -> "Term":
        if name not in original.header.positions or name not in released.header.positions:
            raise NotMeasuredError(f"the table that is mined has no {quoted(name)}")
        before = coded(original.keep([original.header.positions[name]]))
        after = recoded(released, before, sources).variables.get(name)
        if after is None:
            raise NotMeasuredError(f"the released {quoted(name)} cannot be set beside the raw one")
        return cls(before.variables[name], after, *typed_in(released, name), sources, fewest)

    @cached_property
    def two_values(self) -> tuple[str, str] | None:
        """The original's, if it has just two. The second is the one that counts as 1."""
        if len(values := self._distinct) != 2 or self.before.kind is Kind.DATE:
            return None
        labels = self.before.labels
        first, second = (labels[int(x)] if labels else f"{x:.15g}" for x in self._in_order(values))
        return first, second

    def _in_order(self, values: Floats) -> list[float]:
        labels = self.before.labels
        return sorted(values, key=lambda x: labels[int(x)].casefold() if labels else x)

    @cached_property
    def _distinct(self) -> Floats:
        return np.unique(self.before.values[~np.isnan(self.before.values)])

    def flags(self) -> tuple[Floats, Floats]:
        """Of an attribute with two values. Any other value, or a set of both, is missing."""
        no, yes = self._in_order(self._distinct)
        vague = False if self.after.vague is None else self.after.vague
        sides = self.before.values, np.where(vague, np.nan, self.after.values)
        before, after = (np.select([x == no, x == yes], [0.0, 1.0], np.nan) for x in sides)
        return before, after

    def numbers(self) -> tuple[Floats, Floats]:
        """A range counts as its middle, * as missing, and a date in years."""
        after = self.after.values if self.after.middles is None else self.after.middles
        if ANYTHING in self.attribute.labels:
            after = np.where(self.column == self.attribute.labels.index(ANYTHING), np.nan, after)
        unit = _YEAR if self.before.kind is Kind.DATE else 1
        return self.before.values / unit, after / unit

    def groups(self) -> Breakdown:
        if is_in_labels(self.attribute, self.column, self.after):
            return self._by_labels().pooled()
        return (self._by_periods() if self.before.kind is Kind.DATE else self._by_bins()).pooled()

    def _by_labels(self) -> Breakdown:
        """The released labels. An original row goes to the narrowest that stands for its value."""
        like = self.before
        texts, values = as_labels(self.attribute, self.column)
        if ANYTHING in texts and ANYTHING not in like.labels:
            values = np.where(values == texts.index(ANYTHING), np.nan, values)
        used, codes = np.unique(np.nan_to_num(values, nan=len(texts)), return_inverse=True)
        labels = [texts[int(at)] for at in used if at < len(texts)]
        meanings = list(map(reader_for(like), labels))
        if self.sources is not None and None in meanings:
            seen = meanings_seen(like, self.sources, codes)
            meanings = [one or other for one, other in zip(meanings, seen, strict=False)]
        distinct = self._distinct
        # A value that falls under no label keeps its own.
        own = [OTHERS]
        if not like.ordered:
            is_common = np.bincount(like.codes()) >= self.fewest
            own = [like.labels[at] if is_common[at] else OTHERS for at in distinct.astype(int)]
        places = len(labels) + np.arange(len(distinct)) % len(own or [OTHERS])
        under = [self._under(one) if one else range(0) for one in meanings]
        for at in sorted(range(len(labels)), key=lambda at: -len(under[at])):
            places[under[at]] = at
        before = np.append(places, -1)[np.searchsorted(distinct, like.values)]
        after = np.where(np.isnan(values), -1, codes)
        names = [*labels, *own]
        starts = [one[0] if len(one) else len(distinct) for one in under]
        order = np.argsort([*starts, *(range(len(own)) if like.labels else [len(distinct)])])
        ranked = np.append(np.argsort(order), -1)
        return Breakdown([names[at] for at in order], (ranked[before], ranked[after]))

    def _under(self, meaning: Meaning) -> Sequence[int]:
        """The places of the distinct values that a label stands for."""
        distinct = self._distinct
        if not self.before.ordered:
            return list(np.flatnonzero(np.isin(distinct, meaning)))
        # A label that ends on a day covers all of that day.
        rest = DAY - 1 if self.before.kind is Kind.DATE and meaning[1] % DAY == 0 else 0
        start = np.searchsorted(distinct, meaning[0])
        return range(start, np.searchsorted(distinct, meaning[1] + rest, "right"))

    def _by_periods(self) -> Breakdown:
        dates = np.concatenate([self.before.values, self.numbers()[1] * _YEAR + 0.5])
        known = ~np.isnan(dates)
        months = instants_of(dates[known]).astype("M8[M]")
        is_short = len(np.unique(months)) <= MOST_GROUPS
        periods, places = np.unique(months.astype("M8[M]" if is_short else "M8[Y]"), False, True)
        codes = np.full(len(dates), -1)
        codes[known] = places
        before, after = np.split(codes, [len(self.before.values)])
        return Breakdown(list(map(str, periods)), (before, after))

    def _by_bins(self) -> Breakdown:
        distinct = self._distinct
        if len(distinct) <= MOST_GROUPS:
            # A number between two of the original's goes to the nearer.
            edges, labels = (distinct[1:] + distinct[:-1]) / 2, [f"{x:.15g}" for x in distinct]
        else:
            cuts = np.nanquantile(self.before.values, np.arange(1, _BINS) / _BINS)
            digits = 1 - int(np.floor(np.log10(np.ptp(cuts) or np.ptp(distinct))))
            edges = np.unique(np.round(cuts, digits))
            ends = [f"{x:.15g}" for x in edges]
            inner = (f"{low} to under {high}" for low, high in pairwise(ends))
            labels = [f"under {ends[0]}", *inner, f"{ends[-1]} or more"]
        before, after = (
            np.where(np.isnan(x), -1, np.searchsorted(edges, x, "right"))
            for x in (self.before.values, self.after.values)
        )
        return Breakdown(labels or [OTHERS], (before, after))
