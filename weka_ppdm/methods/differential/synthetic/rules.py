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
from weka_ppdm.methods.differential.synthetic.columns import Column
from weka_ppdm.methods.differential.synthetic.network import Clique, cells_of

_MOST_COMBINATIONS = 20_000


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

    def with_differences(self, rows: Source, limits: Floats) -> tuple[Source, Floats]:
        """`limits` are low and high x all attributes, with NaN for unknown."""
        if not (differences := self.differences):
            return rows, limits
        attributes, narrowed = list(rows.header.attributes), limits.copy()
        for one in differences:
            name = " - ".join(rows.header.names_at([one.later, one.earlier]))
            name += " " * sum(x.startswith(name) for x in rows.header.names)
            attributes[one.later] = replace(attributes[one.later], name=name)
            stated = [x if math.isfinite(x) else np.nan for x in (one.low, one.high)]
            low, high = limits[:, one.later] - limits[::-1, one.earlier]
            low, high = np.fmax(low, stated[0]), np.fmin(high, stated[1])
            narrowed[:, one.later] = low, np.maximum(low, high) if low > high else high
        header = replace(rows.header, attributes=tuple(attributes))
        lows, highs = np.nan_to_num(limits[0], nan=-1e100), np.nan_to_num(limits[1], nan=1e100)

        def subtracted(chunk: Chunk) -> Table:
            def clipped(at: int) -> Floats:
                return np.asarray(np.clip(chunk.table.columns[at], lows[at], highs[at]))

            columns = {x.later: _sum(clipped(x.later), -clipped(x.earlier)) for x in differences}
            return chunk.table.with_columns(columns, header)

        return rows.map(subtracted, header), narrowed

    def added_up(self, columns: Sequence[Floats]) -> list[Floats]:
        columns = list(columns)
        for one in self.differences:
            columns[one.later] = _sum(columns[one.earlier], columns[one.later])
        return columns

    def masks(self, columns: Sequence[Column]) -> Iterator[tuple[Clique, Floats]]:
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
            mask = np.full([sizes[at] for at in clique], 1e-9)
            mask.flat[cells_of(codes, clique, sizes)[allowed]] = 1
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
