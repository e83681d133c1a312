"""Optimal full-domain generalisation, with suppression of rows."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Source, rows_by_key
from weka_ppdm.formats.hierarchies.files import Hierarchies, files_for, hierarchies_text
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.generalise.lattice import Lattice
from weka_ppdm.methods.anonymity.generalise.search import KEPT, Found, LevelSearch
from weka_ppdm.methods.anonymity.generalise.wishes import levels_text, wishes_for
from weka_ppdm.methods.anonymity.levels import Ladder, Level
from weka_ppdm.methods.anonymity.mondrian.axes import midpoints, parsed_labels, with_labels
from weka_ppdm.privacy.budget import as_typed
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import DataError, UsageError, counted, listed, notify, printable

if TYPE_CHECKING:
    from weka_ppdm.methods.anonymity.people.panel import Panel


@dataclass(frozen=True, eq=False)
class ChosenLevels:
    # For each quasi-identifier.
    levels: Integers
    loss: Floats
    # Each quasi-identifier's labels, as JSON, with null for one that keeps its type.
    labels: NDArray[np.uint8]
    # Rows of a quasi-identifier's number, and one of its level's spans.
    spans: Floats
    # What a numeric class shows in place of each label.
    midpoints: Floats
    # For each of the first rows. With people, it is quasi-identifiers x rows.
    suppressed: Booleans


@dataclass(frozen=True, kw_only=True)
class Generalisation(Anonymity[ChosenLevels]):
    """k-anonymity by one level of a hierarchy for each attribute, so that labels can be counted.

    It finds the levels that lose least while they meet k, l and t. Rows that would still stand out
    are suppressed: they stay, with all their quasi-identifiers missing, and meet k, l and t
    together. An attribute above level 0 becomes nominal, but a numeric class gets midpoints.
    """

    name = "generalise"
    citation = Citation(
        authors="Pierangela Samarati",
        year=2001,
        title="Protecting Respondents' Identities in Microdata Release",
        venue="IEEE Transactions on Knowledge and Data Engineering",
    )
    fit_type = ChosenLevels
    arrays_by_row = ("suppressed",)
    makes_labels = True
    exposures = (
        "A quasi-identifier at level 0 shows its real values, which at least k rows share.",
        "Rows whose quasi-identifiers are all missing form one group. Whoever finds no group with "
        "a person's values knows that they are in that one, if they are in the table.",
        "Whoever knows the method can learn from the levels and the suppressed rows: they show "
        "that some values are rare, or went with too little variety in a sensitive attribute.",
    )

    max_suppressed: float = option(
        "The greatest share of the rows whose quasi-identifiers may all be made missing.",
        default=0.05,
        at_least=0,
        below=1,
    )
    levels: str | Mapping[str, int | str] | None = option(
        "Limits on the search. age=2 fixes a level, age=:2 caps it, age=1:3 gives a range, and "
        "age=x3 or age=:2x3 counts that attribute's loss three times. Level 0 is the value itself.",
        default=None,
        canonical=levels_text,
        takes="pairs such as age=2,zip=1:3,sex=x2",
    )
    # Per run, so that no path enters a Guarantee or a state. The state holds what the files said.
    hierarchies: Hierarchies | None = option(
        "Hierarchies in ARX's CSV format: a folder of files that are named for their attributes, "
        "or pairs such as age=age.csv,zip=zip.csv. Without one, numbers get round bands, dates get "
        "months, years and decades, codes get prefixes, and rare labels are pooled.",
        default=None,
        canonical=hierarchies_text,
        takes="a folder, or name=file pairs",
        path="folder",
        per_run=True,
    )

    def check(self, header: Header) -> None:
        super().check(header)
        wishes_for(self._levels, header.names_at(self.covered(header)))
        if self.train_only:
            raise UsageError("Raw test rows do not fit generalised labels. Leave train-only out.")

    @property
    def _levels(self) -> str | None:
        return None if self.levels is None else str(self.levels)

    def learn(self, source: Source, randomness: Randomness) -> ChosenLevels:
        table, panel = self.gathered(source)
        quasi = table.keep(self.covered(table.header))
        ladders = self._ladders(quasi)
        search = self._search(table, panel, ladders)
        search.run()
        if not search.found:
            raise DataError(
                f"{'There is' if search.proven else 'The search found'} no choice within levels "
                "that meets what was asked. Allow higher levels, or raise max-suppressed."
            )
        _report(search, quasi.header.names, ladders)
        best = search.found[0]
        suppressed = search.lattice.suppressed_cells(best.choice)
        kept = np.broadcast_to(self.labelled_cells(suppressed), (len(ladders), len(table)))
        shown = {
            axis: _as_shown(ladders[axis].levels[level - 1], quasi.columns[axis][kept[axis]])
            for axis, level in enumerate(best.choice)
            if level
        }
        labels = [shown[axis].labels if axis in shown else None for axis in range(len(ladders))]
        middles = np.empty(0)
        if (target := self._numeric_class(table.header)) is not None and target in shown:
            labels[target] = None
            middles = _midpoints(shown[target], quasi.keep([target]).take(kept[target]))
        spans = [np.insert(level.spans, 0, axis, axis=1) for axis, level in shown.items()]
        return ChosenLevels(
            levels=np.array(best.choice),
            loss=np.array(best.loss),
            labels=np.frombuffer(json.dumps(labels).encode(), np.uint8),
            spans=np.vstack([np.empty((0, 4)), *spans]),
            midpoints=middles,
            suppressed=suppressed,
        )

    def labelled_cells(self, suppressed: Booleans) -> Booleans:
        """Those whose labels the release may have."""
        return ~suppressed

    def _numeric_class(self, header: Header) -> int | None:
        """Its number among the quasi-identifiers. A regression needs it to stay a number."""
        covered = self.covered(header)
        numeric = set(covered) & set(header.of_kind(Kind.NUMERIC))
        return covered.index(header.class_index) if header.class_index in numeric else None

    def _ladders(self, quasi: Table) -> list[Ladder]:
        given, names = self.hierarchies, quasi.header.names
        files = {} if given is None else files_for(str(given), names, "automatic ones")
        return [
            Ladder.read(files[one.name], one, column)
            if one.name in files
            else Ladder.automatic(one, column)
            for one, column in zip(quasi.header.attributes, quasi.columns, strict=True)
        ]

    def _search(
        self, table: Table, panel: "Panel | None", ladders: Sequence[Ladder]
    ) -> LevelSearch:
        claim, demands = self.claim(table.header), None
        wishes = wishes_for(self._levels, claim.quasi)
        allowed = [
            wish.among(len(ladder.levels), name)
            for wish, ladder, name in zip(wishes, ladders, claim.quasi, strict=True)
        ]
        limit = math.floor(as_typed(self.max_suppressed) * len(table))
        weights = [wish.weight for wish in wishes]
        if panel:
            from weka_ppdm.methods.anonymity.generalise.cohorts import PeopleLattice

            return LevelSearch(PeopleLattice(panel, ladders, weights, limit), allowed)
        if claim.sensitive or claim.mixed:
            from weka_ppdm.methods.anonymity.demands import Demands

            demands = Demands.on(table, claim)
        columns = [table.columns[index] for index in self.covered(table.header)]
        return LevelSearch(Lattice(columns, ladders, weights, self.k, limit, demands), allowed)

    def fitted_header(self, fit: ChosenLevels, header: Header, later: bool) -> Header:
        attributes = with_labels(header, self.covered(header), fit.labels.tobytes())
        return replace(self.output_header(header), attributes=attributes)

    def released(
        self, fit: ChosenLevels, source: Source, randomness: Randomness, later: bool
    ) -> Source:
        if not later and self.person_index(source.header) is not None:
            # The levels were chosen with each gap holding its person's value.
            source = LocalSource.of(self.gathered(source)[0])
        return super().released(fit, source, randomness, later)

    def apply(
        self, fit: ChosenLevels, chunk: Chunk, randomness: RowRandomness, later: bool
    ) -> Table:
        table, columns = chunk.table, {}
        hidden = False if later else fit.suppressed[..., chunk.row_numbers]
        cells = np.broadcast_to(hidden, (len(fit.levels), len(table)))
        for axis, index in enumerate(self.covered(table.header)):
            # Adding zero makes one number of -0 and 0, which a file would tell apart.
            column = table.columns[index] + 0.0
            if fit.levels[axis]:
                codes = Level("", (), fit.spans[fit.spans[:, 0] == axis, 1:]).codes(column)
                labels = parsed_labels(fit.labels.tobytes())[axis]
                values = fit.midpoints if labels is None else np.arange(len(labels))
                column = np.append(values, np.nan)[codes]
            columns[index] = np.where(cells[axis], np.nan, column)
        return table.with_columns(columns)

    def caveats(self, fit: ChosenLevels, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if later:
            yield "No later row is suppressed, and an attribute at level 0 shows its real values."
        elif fit.suppressed.ndim > 1:
            yield "A row may be suppressed in just the quasi-identifiers that vary within a person."
        if len(fit.midpoints):
            yield "The class shows a round mean of a label's values, which need not be a row's own."


def _as_shown(level: Level, column: Floats) -> Level:
    """With only the labels of these rows. Any other would tell of a suppressed row."""
    used = np.unique(level.codes(column))
    used = used[used >= 0]
    spans = level.spans[np.isin(level.spans[:, 2], used)]
    spans[:, 2] = np.searchsorted(used, spans[:, 2])
    return replace(level, labels=[level.labels[code] for code in used], spans=spans)


def _midpoints(level: Level, rows: Table) -> Floats:
    codes = level.codes(column := rows.columns[0])
    if not (labelled := codes >= 0).any():
        return np.empty(0)
    values, codes = column[labelled], codes[labelled]
    # The middle of the least and the greatest would give one away to whoever knows the other.
    centres = np.zeros(codes.max() + 1)
    for code, own in rows_by_key(codes).items():
        centres[code] = _round_mean(values[own])
    return midpoints(rows.header.attributes[0], centres[codes], codes) + 0.0


def _round_mean(values: Floats) -> float:
    """Rounded to about their spread."""
    if not 0 < (spread := float(values.std())) < math.inf:
        return float(values[0])
    return round(float(values.mean()), -math.floor(math.log10(spread / 2)))


def _report(search: LevelSearch, names: Sequence[str], ladders: Sequence[Ladder]) -> None:
    """To the owner alone, since the figures are exact."""
    best, *others = search.found[:KEPT]

    def worded(found: Found, axes: Sequence[int]) -> str:
        levels = ", ".join(_level_text(names[x], ladders[x], found.choice[x]) for x in axes)
        return f"{levels}: loss {found.loss:.4f}, {counted(found.suppressed, 'row')} suppressed"

    notify(f"Chose the levels {worded(best, range(len(names)))}.")
    for other in others:
        changed = [axis for axis, level in enumerate(other.choice) if level != best.choice[axis]]
        notify(f"Next best, with {worded(other, changed)}.")
    tops = {
        name: level
        for name, ladder, level in zip(names, ladders, best.choice, strict=True)
        if level and ladder.levels[level - 1].description == ANYTHING
    }
    if tops:
        name = max(tops, key=tops.__getitem__)
        notify(
            f"No value is left of {listed(list(tops))}. To keep one, cap it with levels, such as "
            f"{printable(name)}=:{tops[name] - 1}, or have fewer quasi-identifiers."
        )
    if not search.proven:
        notify(
            f"These levels are not proven optimal: the search ended after "
            f"{counted(round(search.steps), 'step')}. Narrow it with levels, or with fewer "
            "quasi-identifiers."
        )


def _level_text(name: str, ladder: Ladder, level: int) -> str:
    description = ladder.levels[level - 1].description if level else ""
    return f"{printable(name)}={level}" + f" ({description})" * bool(description)
