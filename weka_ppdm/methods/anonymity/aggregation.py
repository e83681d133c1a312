"""Anonymity by aggregation: every row takes its group's typical values."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.space import Space
from weka_ppdm.privacy.randomness import Randomness, RowRandomness


@dataclass(frozen=True, eq=False)
class Aggregates(Space):
    # Quasi-identifiers x groups, with a label's index in the input's header.
    typical: Floats
    # For each of the first rows.
    groups: Integers


@dataclass(frozen=True, kw_only=True)
class Aggregation(Anonymity[Aggregates]):
    fit_type = Aggregates
    exposures = (
        "A group's exact mean is released: whoever knows its other rows can work out the last.",
    )

    @abstractmethod
    def grouping(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        """A group's number for each row. `points` are the rows in their `Space`."""

    def quasi_attributes(self, header: Header) -> list[Attribute]:
        return [header.attributes[index] for index in self.covered(header)]

    def learn(self, source: Source, randomness: Randomness) -> Aggregates:
        table = self.all_rows(source)
        attributes, values = (
            self.quasi_attributes(table.header),
            table.stack(self.covered(table.header)),
        )
        space = Space.fitted(attributes, values)
        numbers = self.grouping(table, space.points(attributes, values), randomness.keyed("groups"))
        typical, groups = typical_values(attributes, values, numbers)
        return Aggregates(**vars(space), typical=typical, groups=groups)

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

        header = chunk.table.header
        attributes, values = self.quasi_attributes(header), chunk.table.stack(self.covered(header))
        centres = KDTree(fit.points(attributes, fit.typical))
        groups = centres.query(fit.points(attributes, values))[1]
        return self._aggregated(fit, chunk.table, groups)

    def _aggregated(self, fit: Aggregates, table: Table, groups: Integers) -> Table:
        columns = {}
        for index, typical in zip(self.covered(table.header), fit.typical, strict=True):
            attribute = table.header.attributes[index]
            columns[index] = _recoded(attribute, _label_counts(attribute, typical), typical[groups])
        return table.with_columns(columns)


def typical_values(
    attributes: Sequence[Attribute], values: Floats, numbers: Integers
) -> tuple[Floats, Integers]:
    """Attributes x groups, and each row's group."""
    groups = np.unique(numbers, return_inverse=True)[1]
    typical = [
        _modes(column, groups) if one.kind is Kind.NOMINAL else _means(column, groups, one)
        for one, column in zip(attributes, values, strict=True)
    ]
    return np.array(typical), groups


def _label_counts(attribute: Attribute, codes: Floats) -> Integers:
    known = codes[~np.isnan(codes)] if attribute.labels else codes[:0]
    return np.bincount(known.astype(np.int64), minlength=len(attribute.labels))


def _recoded(attribute: Attribute, counts: Integers, codes: Floats) -> Floats:
    """Indices into the labels that stay in the header."""
    if not attribute.labels_inferred:
        return codes
    return np.where(np.isnan(codes), np.nan, np.searchsorted(np.flatnonzero(counts), codes))


def _means(values: Floats, groups: Integers, attribute: Attribute) -> Floats:
    """Missing unless more than half of a group is known: one known value would be its mean."""
    known = ~np.isnan(values)
    counts = np.bincount(groups, known)
    # Offsets from one member are exactly zero where all are equal, which keeps 0.1 as 0.1.
    member = np.zeros(len(counts))
    member[groups[known]] = values[known]
    offsets = np.bincount(groups, np.where(known, values - member[groups], 0))
    means = member + offsets / np.maximum(counts, 1)
    if attribute.kind is Kind.DATE:
        means = DatePattern(attribute.date_pattern).cut(np.rint(means))
    return np.where(2 * counts > np.bincount(groups), means, np.nan)


def _modes(codes: Floats, groups: Integers) -> Floats:
    """The commonest label, or missing. A tie goes to the commonest in the table."""
    labels, places, overall = np.unique(codes, return_inverse=True, return_counts=True)
    pairs, counts = np.unique(groups * len(labels) + places, return_counts=True)
    group, place = np.divmod(pairs, len(labels))
    order = np.lexsort([overall[place], counts, group])
    last_of_each = np.cumsum(np.bincount(group)) - 1
    return np.asarray(labels[place[order[last_of_each]]])
