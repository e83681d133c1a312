"""The attributes that a learner predicts from, each as a few public bins."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.option_text import text_for
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.histograms.histogram import Histogram, stretches

MOST_CUTS = 31
MISSING = "?"


@dataclass(frozen=True, eq=False)
class Predictors:
    """A bin is a label, or the values above one cut and up to the next. The last is for missing."""

    # Without the class.
    header: Header
    # By the index of a number or a date.
    cuts: dict[int, Floats]

    @classmethod
    def of(cls, header: Header, cuts: Floats) -> "Predictors":
        header = header.without_class()
        each = zip(header.of_kind(*ORDERED), cuts, strict=True)
        return cls(header, {at: own[~np.isnan(own)] for at, own in each})

    def __len__(self) -> int:
        return len(self.header.names)

    @cached_property
    def sizes(self) -> list[int]:
        return [
            len(self.cuts[at]) + 2 if at in self.cuts else len(one.labels) + 1
            for at, one in enumerate(self.header.attributes)
        ]

    @cached_property
    def starts(self) -> Integers:
        """Where each attribute's bins begin among all, and where the last end."""
        return np.cumsum([0, *self.sizes])

    def bins_of(self, table: Table) -> Integers:
        """Attributes x rows."""
        bins = np.empty((len(self), len(table)), np.int64)
        for at, name in enumerate(self.header.names):
            values = table.columns[table.header.positions[name]]
            known = np.searchsorted(self.cuts[at], values) if at in self.cuts else values
            bins[at] = np.where(np.isnan(values), self.sizes[at] - 1, known)
        return bins

    def labelled(self, table: Table) -> tuple[Integers, Floats]:
        """The bins and the class of the rows that have one."""
        classes = table.columns[table.header.class_index or 0]
        known = ~np.isnan(classes)
        return self.bins_of(table)[:, known], classes[known]

    def counts(self, bins: Integers, classes: Integers, size: int) -> Integers:
        """All attributes' bins x `size` classes."""
        each = zip(bins, self.sizes, strict=True)
        counts = [np.bincount(own * size + classes, minlength=count * size) for own, count in each]
        return np.concatenate([np.empty(0, np.int64), *counts]).reshape(-1, size)

    def tables(self, rows: Source, classes: int) -> list[Integers]:
        """Exact, for each attribute: its bins x the classes."""

        def count(chunk: Chunk) -> Integers:
            bins, labels = self.labelled(chunk.table)
            return self.counts(bins, labels.astype(np.int64), classes)

        return np.split(rows.total(count, "Counting classes"), self.starts[1:])[:-1]

    def condition(self, at: int, bins: Booleans) -> str:
        """What the values in these bins meet, in words that follow the attribute's name."""
        attribute, known = self.header.attributes[at], np.flatnonzero(bins[:-1])
        if at not in self.cuts or len(known) in (0, len(bins) - 1):
            labels = [*(attribute.labels or ["any"] * (len(bins) - 1)), MISSING]
            alone = bins.sum() == 1 and (at not in self.cuts or not len(known))
            return f"= {labels[bins.argmax()]}" if alone else f"!= {labels[bins.argmin()]}"
        cuts = ["", *(text_for(attribute, cut) for cut in self.cuts[at]), ""]
        low, high = cuts[known[0]], cuts[known[-1] + 1]
        text = f"in ({low}, {high}]" if low and high else f"> {low}" if low else f"<= {high}"
        return f"{text} or {MISSING}" if bins[-1] else text


def cuts_for(attribute: Attribute, bounds: Floats, found: Histogram | None) -> Floats:
    """Round values: evenly spaced within the bounds, or else where a histogram has its rows."""
    if found is not None and np.count_nonzero(found.counts) > 1:
        found = found.subdivided(1 / MOST_CUTS)
        firsts = np.flatnonzero(np.diff(stretches(found.counts, MOST_CUTS + 1))) + 1
        # A histogram's bin holds its lower edge, and ours its upper.
        after_one = found.single[firsts - 1] & (not found.line.step)
        units = np.where(after_one, found.edges[firsts - 1], found.edges[firsts])
        return np.unique(found.line.values(units - bool(found.line.step)))
    cuts, width = (
        np.linspace(bounds[0], bounds[1], MOST_CUTS + 2)[1:-1],
        np.ptp(bounds) / (MOST_CUTS + 1),
    )
    if attribute.kind is Kind.DATE:
        unit = DAY if width > DAY else 1000 if width > 1000 else 1
        return np.unique(np.rint(cuts / unit) * unit)
    digits = 1 - math.floor(math.log10(max(width, 1e-300)))
    return np.unique([round(cut, digits) for cut in cuts.tolist()])
