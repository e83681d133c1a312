"""Rank swapping."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.methods.perturbation.base import Fitted, Perturbation
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import DataError


@dataclass(frozen=True, eq=False)
class Swapped(Fitted):
    # Attributes x the first rows, as they are released.
    values: Floats
    # The same in rising order, with the missing ones last.
    ranked: Floats


@dataclass(frozen=True, kw_only=True)
class RankSwapping(Perturbation[Swapped]):
    """Swap each number with one of nearby rank, so that every attribute keeps its very values.

    It is a heuristic: a row stays near the truth, and can often be linked to it.
    """

    name = "swap"
    keeps_values = True
    citation = Citation(
        authors="Richard A. Moore",
        year=1996,
        title="Controlled Data-Swapping Techniques for Masking Public Use Microdata Sets",
        venue="U.S. Bureau of the Census, Statistical Research Division",
    )
    fit_type = Swapped
    arrays_by_row = ("values",)
    engines = (Engine.LOCAL,)
    moves = (Kind.NUMERIC, Kind.DATE)

    attributes: Selection | None = option(
        "The numeric and date attributes to protect. By default all are, such a class included.",
        default=None,
        selects=(Kind.NUMERIC, Kind.DATE),
    )
    window: float = option(
        "How far apart in rank two swapped values may be, as a share of the known values.",
        default=0.05,
        above=0,
        at_most=1,
    )

    def _reach(self, known: int) -> int:
        return max(1, int(self.window * known))

    def learn(self, source: Source, randomness: Randomness) -> Swapped:
        table = source.collect("Gathering rows").table
        before = table.stack(self.covered(table.header))
        after = before.copy()
        for axis, column in enumerate(before):
            known = np.flatnonzero(~np.isnan(column))
            ties, draws = randomness.series(len(known)).uniform(f"swaps {axis}", 2)
            rows = known[np.lexsort([ties, column[known]])]
            after[axis, rows] = column[rows[_partners(draws, self._reach(len(rows)))]]
        moved = ((after != before) & ~np.isnan(before)).any(axis=1)
        if not moved.any():
            raise DataError(
                "No value would change. Widen the window, or select attributes that vary."
            )
        return Swapped(moved, after[moved], np.sort(after[moved]))

    def apply(self, fit: Swapped, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        columns = self.moved_columns(fit.moved, chunk.table.header)
        if later:
            each = fit.ranked, chunk.table.stack(columns), randomness.uniform("rank", len(columns))
            values = np.array(list(map(self._nearby, *each)))
        else:
            values = fit.values[:, chunk.row_numbers]
        return chunk.table.with_columns(dict(zip(columns, values, strict=True)))

    def _nearby(self, ranked: Floats, column: Floats, draws: Floats) -> Floats:
        """A later row has nobody to swap with, so it copies a first row's value."""
        known = int(np.searchsorted(ranked, np.nan))
        middle = (np.searchsorted(ranked, column) + np.searchsorted(ranked, column, "right")) // 2
        low = np.clip(middle - self._reach(known), 0, known - 1)
        high = np.minimum(middle + self._reach(known) + 1, known)
        return np.where(np.isnan(column), np.nan, ranked[low + (draws * (high - low)).astype(int)])

    def exposures(self, fit: Swapped, names: tuple[str, ...]) -> Iterator[str]:
        yield "Every released value is some row's real one, the extremes included."
        yield (
            "Each value stays near its rank, so whoever knows several of a person's values can "
            "often find their row."
        )
        yield (
            "A value stays as it was if its partner's is equal, or if no partner is left. Missing "
            "values stay missing."
        )


def _partners(draws: Floats, reach: int) -> Integers:
    """From the lowest up, each free rank is paired with a free one at most `reach` above it."""
    partners = list(range(len(draws)))
    # The free ranks within reach, in any order, and where each stands among them.
    free, places = partners[:reach], partners.copy()

    def take(place: int) -> int:
        taken, last = free[place], free[-1]
        free[place], places[last] = last, place
        free.pop()
        return taken

    for rank, draw in enumerate(draws.tolist()):
        if rank + reach < len(partners):
            places[rank + reach] = len(free)
            free.append(rank + reach)
        if partners[rank] == rank:
            take(places[rank])
            if free:
                other = take(int(draw * len(free)))
                partners[rank], partners[other] = other, rank
    return np.array(partners, np.int64)
