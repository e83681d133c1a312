"""Anonymity by aggregation: every row takes its group's typical values."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.mondrian.axes import places_in
from weka_ppdm.methods.anonymity.typical import Typical
from weka_ppdm.methods.space import Space, lacks_a_class
from weka_ppdm.privacy.randomness import Randomness, RowRandomness

if TYPE_CHECKING:
    from weka_ppdm.methods.anonymity.people.panel import Panel


@dataclass(frozen=True, eq=False)
class Aggregates(Space):
    # Quasi-identifiers x groups, with a label's index in the input's header.
    typical: Floats
    # For each of the first rows.
    groups: Integers


@dataclass(frozen=True, kw_only=True)
class Aggregation(Anonymity[Aggregates]):
    fit_type = Aggregates
    arrays_by_row = ("groups",)
    exposures = (
        "A group's exact mean is released: whoever knows its other rows can work out the last.",
    )

    @abstractmethod
    def grouping(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        """A group's number for each row. `points` are the rows in their `Space`."""

    def quasi_attributes(self, header: Header) -> list[Attribute]:
        return [header.attributes[index] for index in self.covered(header)]

    def learn(self, source: Source, randomness: Randomness) -> Aggregates:
        table, panel = self.gathered(source)
        attributes, values = (
            self.quasi_attributes(table.header),
            table.stack(self.covered(table.header)),
        )
        space = Space.fitted(attributes, values)
        if panel:
            typical, groups = self._of_people(panel, randomness.keyed("groups"))
            return Aggregates(**vars(space), typical=typical, groups=groups)
        numbers = self.grouping(table, space.points(attributes, values), randomness.keyed("groups"))
        rule = Typical.of(attributes, values, table.header.origin.typed)
        typical, groups = rule.values(values, numbers)
        return Aggregates(**vars(space), typical=typical, groups=groups)

    def _of_people(self, panel: "Panel", randomness: Randomness) -> tuple[Floats, Integers]:
        """Its own grouping makes the cohorts, from one row for each person."""
        from weka_ppdm.methods.anonymity.mondrian.cohorts import Cutter

        header, persons, steady = panel.table.header, panel.persons, panel.steady
        attributes, once = panel.columns(steady, panel.people.first_rows())
        points = np.zeros((len(persons), 1))
        if steady:
            points = Space.fitted(attributes, once).points(attributes, once)

        def group_people(size: int) -> Integers:
            if not steady:
                return np.zeros(len(persons), np.int64)
            l, t = panel.variety_of_persons  # noqa: E741
            own = replace(self, k=size, quasi=tuple(x.name for x in attributes), l=l, t=t)
            return own.grouping(persons, points, randomness)

        cutter = Cutter(panel, places_in(panel.quasi, np.empty((0, 3))), {})
        cohorts, groups = cutter.around(points, group_people)
        members = np.unique(groups, return_index=True)[1]
        typical = np.empty((len(panel.claim.quasi), len(members)))
        if steady:
            rule = Typical.of(attributes, once, header.origin.typed)
            of_cohorts = rule.values(once, cohorts[panel.people.first_rows()])[0]
            typical[steady] = of_cohorts[:, cohorts[members]]
        if panel.varying:
            attributes, values = panel.columns(panel.varying, slice(None))
            rule = Typical.of(attributes, values, header.origin.typed)
            typical[panel.varying] = rule.values(values, groups)[0]
        return typical, groups

    def fitted_header(self, fit: Aggregates, header: Header, later: bool) -> Header:
        """A label that was read from the rows goes, if no group has it: it may be one person's."""
        attributes = list(header.attributes)
        for index, typical in zip(self.covered(header), fit.typical, strict=True):
            if attributes[index].labels_inferred:
                used = _label_counts(attributes[index], typical)
                labels = tuple(compress(attributes[index].labels, used))
                attributes[index] = replace(attributes[index], labels=labels)
        return replace(self.output_header(header), attributes=tuple(attributes))

    def apply(self, fit: Aggregates, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        if not later:
            return self._aggregated(fit, chunk.table, fit.groups[chunk.row_numbers])
        from scipy.spatial import KDTree

        quasi = chunk.table.keep(self.covered(chunk.table.header))
        if lacks_a_class(quasi):
            quasi = fit.with_class_guessed(quasi, fit.typical)
        attributes, values = quasi.header.attributes, quasi.stack(range(len(quasi.columns)))
        centres = KDTree(fit.points(attributes, fit.typical))
        groups = centres.query(fit.points(attributes, values))[1]
        return self._aggregated(fit, chunk.table, groups)

    def _aggregated(self, fit: Aggregates, table: Table, groups: Integers) -> Table:
        columns = {}
        for index, typical in zip(self.covered(table.header), fit.typical, strict=True):
            attribute = table.header.attributes[index]
            columns[index] = _recoded(attribute, _label_counts(attribute, typical), typical[groups])
        return table.with_columns(columns)


def _label_counts(attribute: Attribute, codes: Floats) -> Integers:
    known = codes[~np.isnan(codes)] if attribute.labels else codes[:0]
    return np.bincount(known.astype(np.int64), minlength=len(attribute.labels))


def _recoded(attribute: Attribute, counts: Integers, codes: Floats) -> Floats:
    """Indices into the labels that stay in the header."""
    if not attribute.labels_inferred:
        return codes
    return np.where(np.isnan(codes), np.nan, np.searchsorted(np.flatnonzero(counts), codes))
