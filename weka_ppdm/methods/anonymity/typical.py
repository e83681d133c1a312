"""What stands for a group: its means, and the labels of its most typical row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.codes import are_codes, are_compact_dates, from_compact, to_compact
from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.formats.dates import DatePattern


@dataclass(frozen=True)
class Typical:
    attributes: Sequence[Attribute]
    # The places of those that have no mean: labels, and numbers that are codes.
    labelled: Sequence[int]
    compact_dates: Collection[int]

    @classmethod
    def of(
        cls, attributes: Sequence[Attribute], values: Floats, typed: Collection[str]
    ) -> "Typical":
        """`values` is attributes x rows. Numbers that the user has `typed` so are quantities."""
        open_ = [
            at for at, x in enumerate(attributes) if x.kind is Kind.NUMERIC and x.name not in typed
        ]
        dates = {at for at in open_ if are_compact_dates(values[at])}
        codes = [at for at in open_ if at not in dates and are_codes(values[at])]
        nominal = [at for at, one in enumerate(attributes) if one.kind is Kind.NOMINAL]
        return cls(attributes, sorted([*nominal, *codes]), dates)

    def values(self, values: Floats, numbers: Integers) -> tuple[Floats, Integers]:
        """Attributes x groups, and each row's group."""
        groups = np.unique(numbers, return_inverse=True)[1]
        rows = self._most_typical_rows(values, groups) if self.labelled else None
        typical = [
            column[rows] if at in self.labelled else self._mean(at, column, groups)
            for at, column in enumerate(values)
        ]
        return np.array(typical), groups

    def _mean(self, at: int, column: Floats, groups: Integers) -> Floats:
        if at in self.compact_dates:
            return to_compact(np.rint(_means(from_compact(column), groups) / DAY) * DAY)
        means, attribute = _means(column, groups), self.attributes[at]
        if attribute.kind is not Kind.DATE:
            return means
        # A pattern may have room for a time that no row has.
        step = 1 if (column % DAY > 0).any() else DAY
        return DatePattern(attribute.date_pattern).cut(np.floor(np.rint(means) / step) * step)

    def _most_typical_rows(self, values: Floats, groups: Integers) -> Integers:
        """In each group, the row that shares the most labels with the others. Taken one by one,
        the commonest labels could make a combination that nobody has.

        A tie goes to the codes nearest their mean, and then to the table's commonest labels.
        """
        shared, nearness, usual = np.zeros((3, len(groups)))
        order = []
        for at in self.labelled:
            _, places, overall = np.unique(values[at], return_inverse=True, return_counts=True)
            pairs = groups * len(overall) + places
            _, pair, together = np.unique(pairs, return_inverse=True, return_counts=True)
            shared += together[pair]
            usual += overall[places]
            order.append(places)
            if self.attributes[at].kind is Kind.NUMERIC:
                mean = _means(places.astype(float), groups)[groups]
                nearness -= ((places - mean) / len(overall)) ** 2
        ranked = np.lexsort([*order, usual, nearness.round(9), shared, groups])
        return np.asarray(ranked[np.cumsum(np.bincount(groups)) - 1])


def _means(values: Floats, groups: Integers) -> Floats:
    """Missing unless more than half of a group is known: one known value would be its mean."""
    known = ~np.isnan(values)
    counts = np.bincount(groups, known)
    # Offsets from one member are exactly zero where all are equal, which keeps 0.1 as 0.1.
    member = np.zeros(len(counts))
    member[groups[known]] = values[known]
    offsets = np.bincount(groups, np.where(known, values - member[groups], 0))
    means = member + offsets / np.maximum(counts, 1)
    return np.where(2 * counts > np.bincount(groups), means, np.nan)
