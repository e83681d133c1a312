"""The method: which attributes it redraws, and what its Guarantee says."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import PLAIN_KINDS, Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.perturbation.base import Perturbation, exposed
from weka_ppdm.methods.perturbation.clustered import FEWEST_ROWS, KeepingClusters
from weka_ppdm.methods.perturbation.guarded.anchors import MOST_BLUR
from weka_ppdm.methods.perturbation.guarded.fit import (
    Condensation,
    condense,
    from_gaussians,
    row_hashes,
)
from weka_ppdm.methods.perturbation.guarded.guard import Guard
from weka_ppdm.methods.perturbation.survey import is_fitted_whole, usable_weights, values_of
from weka_ppdm.methods.simple_kmeans import Normalised, agreement
from weka_ppdm.methods.space import lacks_a_class
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.privacy.roles.identifiers import is_not_spared
from weka_ppdm.runner.scheme import Treatment
from weka_ppdm.support.errors import DataError

LEAST_REHEARSALS, MOST_REHEARSALS = 6, 24
_REHEARSED_VALUES = 2_000_000
USUAL_MARGIN = 0.1
GOOD_AGREEMENT = 0.995
WEAK_STRENGTH = 0.5


@dataclass(frozen=True, kw_only=True)
class GuardedRD(Perturbation[Condensation], KeepingClusters):
    """Redraw each row among rows like it, so that clusters and classes can still be mined.

    The rows of each cluster and class are cut into small cells. A row is replaced by a draw from
    its cell, and is drawn again until it lies well clear of every other cluster.
    """

    name = "guarded-rd"
    fit_type = Condensation
    arrays_by_row = ("unique_rows", "anchor_rows", "anchor_values")
    mixes_attributes = True
    moves = PLAIN_KINDS

    attributes: Selection | None = option(
        "The attributes to redraw. By default all numeric, nominal and date ones are. A nominal "
        "class stays as it is.",
        default=None,
        selects=PLAIN_KINDS,
    )
    group_size: int = option(
        "The fewest rows in a cell. More hide a row better, and fewer keep more detail. A rare "
        "class may have a cell of a quarter as many, and at least 5.",
        default=20,
        at_least=FEWEST_ROWS,
    )
    strength: float = option(
        "How much of a row's place in its cell is replaced by noise. At 1, all of it is.",
        default=1.0,
        above=0,
        at_most=1,
    )
    margin: float | None = option(
        "How far rows keep from the border between two clusters, as a share of the distance "
        f"between their centres. By default it is {USUAL_MARGIN}. It grows if need be.",
        default=None,
        at_least=0,
        below=0.5,
    )

    @property
    def _margin(self) -> float:
        return USUAL_MARGIN if self.margin is None else self.margin

    def completed(self, header: Header) -> Self:
        return replace(self, margin=self._margin)

    def learn(self, source: Source, randomness: Randomness) -> Condensation:
        header, covered = source.header, self.covered(source.header)
        target = header.class_index
        if target not in header.of_kind(Kind.NOMINAL) or (
            target in covered and is_not_spared(header)
        ):
            target = None
        if covered == [target]:
            raise DataError(f"There is only the class, and {self.name} leaves that as it is.")
        columns = covered if target is None or target in covered else [*covered, target]
        found = self.surveyed(source, columns, randomness)
        survey = found.first(len(covered))
        # Which rows have a value tells of them, even if all have the same.
        moved = survey.varying | (survey.seen.any(axis=1) & ~survey.seen.all(axis=1))
        moved &= [index != target for index in covered]
        space, settled = self.clustering(survey, moved, merge_identical=False)
        count = 0 if target is None else len(header.attributes[target].labels)
        at = 0 if target is None else columns.index(target)
        classes = np.where(found.seen[at] & (count > 0), found.sample[at], count).astype(np.int64)
        index = -1 if target is None else target
        return condense(
            survey, space, settled, classes, index, count + 1, self.group_size, randomness
        )

    def settled(self, fit: Condensation) -> Self:
        return replace(self, clusters=self.clusters or len(fit.centres))

    def restored(self, state: State) -> Condensation:
        if "factors" not in state.arrays:
            return super().restored(state)
        kinds = [state.header.attributes[at].kind for at in self.covered(state.header)]
        return from_gaussians(state.arrays, kinds)

    def treatment(
        self, fit: Condensation, source: Source, randomness: Randomness, later: bool
    ) -> Treatment:
        """A table that was fitted whole is also drawn whole, which keeps more of it."""
        if later or not is_fitted_whole(source.row_count, len(self.covered(source.header))):
            return super().treatment(fit, source, randomness, later)
        rows = source.collect("Gathering rows")
        values, header = self._rehearsed(fit, rows, randomness), self.output_header(source.header)

        def of_chunk(chunk: Chunk) -> Table:
            own = values[:, np.searchsorted(rows.row_numbers, chunk.row_numbers)]
            return replace(self._with(fit, chunk.table, own), header=header)

        return of_chunk

    def _rehearsed(self, fit: Condensation, rows: Chunk, randomness: Randomness) -> Floats:
        """If all of SimpleKMeans's starts miss a draw's clusters, take another with more margin."""
        header, weights = rows.table.header, usable_weights(rows.table)
        before = values_of(rows, self.moved_columns(fit.moved, header))
        clusters, tried = fit.distances(before).argmin(axis=0), []
        count = min(max(_REHEARSED_VALUES // before.size, LEAST_REHEARSALS), MOST_REHEARSALS)
        for rehearsal in range(count):
            margin = self._margin + (0.5 - self._margin) * max(rehearsal - 1, 0) / count
            draws = randomness.keyed(f"rehearsal {rehearsal}").for_rows(rows)
            values = self._redrawn(fit, rows, draws, margin, later=False, whole=True)
            if not 1 < len(fit.centres) == self.clusters:
                return values
            found = Normalised.of(values, fit.nominal, weights).best_run(self.clusters).members
            if (share := agreement(clusters, found)) >= GOOD_AGREEMENT:
                return values
            tried.append((share, values))
        return max(tried, key=lambda pair: pair[0])[1]

    def apply(
        self, fit: Condensation, chunk: Chunk, randomness: RowRandomness, later: bool
    ) -> Table:
        values = self._redrawn(fit, chunk, randomness, self._margin, later=later, whole=False)
        return self._with(fit, chunk.table, values)

    def _redrawn(
        self,
        fit: Condensation,
        chunk: Chunk,
        randomness: RowRandomness,
        margin: float,
        *,
        later: bool,
        whole: bool,
    ) -> Floats:
        columns = self.moved_columns(fit.moved, chunk.table.header)
        before = given = values_of(chunk, columns)
        if later and lacks_a_class(moved := chunk.table.keep(columns)):
            before = fit.space.with_class_guessed(moved, fit.medians).stack(range(len(columns)))
        clusters = fit.distances(before).argmin(axis=0)
        coins = randomness.uniform("coins", 1)[0]
        classes = _classes(fit, chunk.table, later)
        cells = fit.cells_of(before, clusters, classes, coins)
        fixed = np.full(before.shape, np.nan) if later else fit.anchored(chunk.row_numbers)
        guard = Guard(fit, self.strength, margin)
        after = guard.redrawn(before, clusters, classes, cells, fixed, randomness, stratified=whole)
        if later:
            # The fit cannot give a rate for gaps that it never saw.
            unforeseen = np.delete(np.arange(len(before)), fit.gappy)
            after[unforeseen] = np.where(np.isnan(given), np.nan, after)[unforeseen]
        if whole:
            same = fit.copies_a_unique_row(after) & (row_hashes(after) == row_hashes(before))
            if same.any():
                row = chunk.row_numbers[same.argmax()] + 1
                raise DataError(f"Row {row} would come out as it went in: it has too few peers.")
        return after

    def _with(self, fit: Condensation, table: Table, values: Floats) -> Table:
        columns = dict(zip(self.moved_columns(fit.moved, table.header), values, strict=True))
        for at in set(columns).intersection(table.header.of_kind(Kind.DATE)):
            columns[at] = DatePattern(table.header.attributes[at].date_pattern).cut(columns[at])
        return table.with_columns(columns)

    def caveats(self, fit: Condensation, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if later and not self.train_only:
            yield "A missing value stays missing, where the fitted rows had none."

    def exposures(self, fit: Condensation, names: tuple[str, ...]) -> Iterator[str]:
        sizes = np.diff(fit.starts)
        yield f"It makes the clustering for k = {self.clusters} look crisper than it was."
        yield (
            "It reveals each row's cluster and cell, and roughly each cell's values. What all the "
            "rows of a cell share, such as a label, is known of each."
        )
        if sizes.min() < self.group_size:
            yield f"The smallest cell has only {sizes.min()} rows."
        lows = fit.bin_lows[: len(names)]
        firsts = np.repeat(lows[:, fit.starts[:-1]], sizes, axis=1)
        shared = np.logical_and.reduceat(lows == firsts, fit.starts[:-1], axis=1)
        settled = np.array([sizes[cells].sum() > 0.9 * sizes.sum() for cells in shared])
        yield from exposed(
            "In most rows, the cell settles {}: count those values as unprotected.",
            names,
            settled,
        )
        yield from exposed(
            f"The far end of {{}} is shown, to within {MOST_BLUR:.0%} of the range.",
            names,
            (fit.anchor_rows[0] >= 0) | (fit.anchor_rows[1] >= 0),
        )
        yield from self.cluster_caveats(fit)
        if self.strength < 1:
            verdict = ": count the rows as unprotected" if self.strength < WEAK_STRENGTH else ""
            kept = math.sqrt(1 - self.strength**2)
            yield f"Each row keeps {kept:.0%} of its offset in its cell{verdict}."


def _classes(fit: Condensation, table: Table, later: bool) -> Integers:
    """In the first rows a missing class is one of its own. In later ones it is unknown."""
    last = fit.roots.shape[1] - 1
    if fit.class_index < 0:
        return np.full(len(table), last)
    column = table.columns[int(fit.class_index)]
    return np.nan_to_num(column, nan=-1 if later else last).astype(np.int64)
