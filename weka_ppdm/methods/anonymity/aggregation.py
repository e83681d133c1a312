"""Anonymity by aggregation: every row takes its group's typical values."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.space import Space
from weka_ppdm.methods.anonymity.typical import Typical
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
        rule = Typical.of(attributes, values, table.header.origin.typed)
        typical, groups = rule.values(values, numbers)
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


def _label_counts(attribute: Attribute, codes: Floats) -> Integers:
    known = codes[~np.isnan(codes)] if attribute.labels else codes[:0]
    return np.bincount(known.astype(np.int64), minlength=len(attribute.labels))


def _recoded(attribute: Attribute, counts: Integers, codes: Floats) -> Floats:
    """Indices into the labels that stay in the header."""
    if not attribute.labels_inferred:
        return codes
    return np.where(np.isnan(codes), np.nan, np.searchsorted(np.flatnonzero(counts), codes))
