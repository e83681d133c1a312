"""Rules that every synthetic row obeys. They are public, and a real row that breaks one is clipped.

An attribute that a rule ties to another is modelled as their difference, which so keeps its
distribution. Labels that cannot go together get no weight in the model. Whatever still breaks a
rule is drawn again.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Floats
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.conditions import Condition, Difference, conditions
from weka_ppdm.methods.differential.synthetic.columns import Binned
from weka_ppdm.methods.differential.synthetic.network import Clique, cells_of
from weka_ppdm.privacy.histograms.line import LARGEST

_MOST_COMBINATIONS = 20_000
# If fewer sums than this lie among an attribute's own values, it is the noise that disagrees.
_LEAST_WITHIN = 0.3


@dataclass(frozen=True, eq=False)
class Rules:
    header: Header
    conditions: Sequence[Condition]
    # Each `earlier` comes before it is a `later`, and no attribute is a `later` twice.
    differences: Sequence[Difference]

    @classmethod
    def of(cls, text: str | None, header: Header) -> "Rules":
        found = [] if text is None else conditions(text, header, "rule")
        return cls(header, found, _forest([one.difference for one in found if one.difference]))

    def obeyed_by(self, table: Table) -> Booleans:
        """As in SQL, a missing value breaks no rule."""
        verdicts = [one.verdicts(table) >= 0 for one in self.conditions]
        return np.asarray(np.all([np.ones(len(table), bool), *verdicts], axis=0))

    @property
    def derived(self) -> list[int]:
        return [one.later for one in self.differences]

    def with_differences(self, rows: Source, limits: Floats) -> tuple[Source, Floats]:
        """Each difference takes its attribute's place, and the attribute moves to the end.

        `limits` are low and high x all attributes, with NaN for unknown.
        """
        if not (differences := self.differences):
            return rows, limits
        derived, old = self.derived, rows.header
        attributes = [*old.attributes, *(old.attributes[at] for at in derived)]
        narrowed = np.hstack([limits, limits[:, derived]])
        for one in differences:
            name = " - ".join(old.names_at([one.later, one.earlier]))
            name += " " * sum(x.startswith(name) for x in old.names)
            attributes[one.later] = replace(attributes[one.later], name=name)
            stated = [x if math.isfinite(x) else np.nan for x in (one.low, one.high)]
            low, high = limits[:, one.later] - limits[::-1, one.earlier]
            low, high = np.fmax(low, stated[0]), np.fmin(high, stated[1])
            narrowed[:, one.later] = low, low if low > high else high
        header = replace(old, attributes=tuple(attributes))
        lows, highs = np.where(np.isnan(limits), [[-LARGEST], [LARGEST]], limits)

        def subtracted(chunk: Chunk) -> Table:
            own = list(chunk.table.columns)
            columns = [*own, *(own[at] for at in derived)]
            for one in differences:
                later, earlier = (own[x].clip(lows[x], highs[x]) for x in (one.later, one.earlier))
                columns[one.later] = _sum(later, -earlier)
            return Table(header, Columns.of(columns))

        return rows.map(subtracted, header), narrowed

    def added_up(
        self, values: Sequence[Floats], own: Sequence[Binned], random: "np.random.Generator"
    ) -> tuple[list[Floats], Booleans]:
        """With sums in the differences' places, and the rows whose sums look like the `own` values.

        Where there is nothing to add to, a value is drawn from its own histogram.
        """
        values, likely = list(values), np.ones(len(values[0]), bool)
        for one, column in zip(self.differences, own, strict=True):
            sums, fine = _sum(values[one.earlier], values[one.later]), column.fine
            alone, (low, high) = np.isnan(values[one.earlier]), fine.extent
            unknown, within = np.isnan(sums), (low <= sums) & (sums <= high)
            # Rows without a sum are dropped as often, or they would gain in number.
            if (share := within.sum() / max((~unknown).sum(), 1)) > _LEAST_WITHIN:
                likely &= np.where(unknown, random.random(len(sums)) < share, within)
            sums = fine.line.values(fine.line.units(sums))
            missing = fine.missing / max(column.fine_counts.sum(), 1) * len(sums)
            lost = random.random(len(sums)) * alone.sum() < missing - np.isnan(sums[~alone]).sum()
            drawn = column.drawn(np.zeros(len(sums), np.int64), random)
            values[one.later] = np.where(alone & ~lost if fine.missing else unknown, drawn, sums)
        return values, likely

    def masks(self, columns: Sequence[Binned]) -> Iterator[tuple[Clique, Booleans]]:
        """For each rule among labels, the combinations of coarse bins that may hold a row."""
        nominal = set(self.header.of_kind(Kind.NOMINAL))
        for condition in (one for one in self.conditions if one.attributes <= nominal):
            clique = tuple(sorted(condition.attributes))
            shape = [len(columns[at].coarse_bins) for at in clique]
            if math.prod(shape) > _MOST_COMBINATIONS:
                continue
            codes = np.zeros((len(columns), math.prod(shape)), np.int64)
            codes[list(clique)] = np.indices(shape).reshape(len(clique), -1)
            values = [
                np.where(x < len(c.fine.counts), x, np.nan)
                for x, c in zip(codes, columns, strict=True)
            ]
            allowed = condition.verdicts(Table(self.header, Columns.of(values))) >= 0
            for at in clique:
                allowed &= columns[at].fine_counts[codes[at]] > 0
                codes[at] = columns[at].coarse_bins[codes[at]]
            sizes = [len(one.counts) for one in columns]
            mask = np.zeros([sizes[at] for at in clique], bool)
            mask.flat[cells_of(codes, clique, sizes)[allowed]] = True
            yield clique, mask


def _forest(differences: Sequence[Difference]) -> list[Difference]:
    """Each pair's limits together, less the pairs that would close a circle."""
    pairs: dict[tuple[int, int], Difference] = {}
    for one in differences:
        one = _mirrored(one) if (one.earlier, one.later) in pairs else one
        old = pairs.get((one.later, one.earlier), one)
        limits = {"low": max(one.low, old.low), "high": min(one.high, old.high)}
        pairs[one.later, one.earlier] = replace(one, **limits)  # type: ignore[arg-type]
    chosen: dict[int, Difference] = {}

    def root(at: int) -> int:
        return root(chosen[at].earlier) if at in chosen else at

    for one in pairs.values():
        ways = [_mirrored(one), one] if one.high <= 0 else [one, _mirrored(one)]
        free = [way for way in ways if way.later not in chosen]
        if free and root(one.later) != root(one.earlier):
            chosen[free[0].later] = free[0]
    order = TopologicalSorter({at: [one.earlier] for at, one in chosen.items()}).static_order()
    return [chosen[at] for at in order if at in chosen]


def _mirrored(one: Difference) -> Difference:
    return Difference(one.earlier, one.later, -one.high, -one.low)


def _sum(one: Floats, other: Floats) -> Floats:
    """Rounded to 14 digits of the larger, so that decimals add up as they are written."""
    larger = np.fmax(np.abs(one), np.abs(other)).clip(1e-8, 1e13)
    unit = 10 ** (13 - np.floor(np.log10(larger)))
    return np.asarray(np.where(larger > 1e-8, np.rint((one + other) * unit) / unit, one + other))
