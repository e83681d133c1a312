"""k, l and t of a finished table, by counting. No search for groups may share this code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Kind
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.data.table import Table


def ranks(column: Column) -> Integers:
    """Each value's place among the distinct ones, with -1 for missing."""
    if column.dtype == object:
        # Far quicker than sorting every row's text.
        texts = column.tolist()
        order = {text: place for place, text in enumerate(sorted(set(texts) - {None}))}
        return np.array([order.get(text, -1) for text in texts], np.int64)
    known, places = is_known(column), np.full(len(column), -1)
    places[known] = np.unique(column[known], return_inverse=True)[1]
    return places


def texts_in(attribute: Attribute, column: Column) -> list[str]:
    """The texts that occur, in the order of their `ranks`. Numbers and dates have none."""
    if attribute.kind is Kind.STRING:
        return sorted(set(column) - {None})
    if attribute.kind is Kind.NOMINAL:
        return [attribute.labels[int(code)] for code in np.unique(column[~np.isnan(column)])]
    return []


def ranks_by(look: Callable[[str], str], attribute: Attribute, column: Column) -> Integers:
    """`ranks`, where texts with one look are one value, and those with none are missing."""
    places = ranks(column)
    if not (texts := texts_in(attribute, column)):
        return places
    looks = ranks(np.array([look(text) or None for text in texts], object))
    return np.asarray(np.append(looks, -1)[places])


@dataclass(frozen=True, eq=False)
class EquivalenceClasses:
    """The rows that agree on some attributes. Missing is a value of its own."""

    # For each row, a number from 0 up.
    of_row: Integers

    @classmethod
    def on(cls, table: Table, attributes: Sequence[int]) -> "EquivalenceClasses":
        groups = cls(np.zeros(len(table), np.int64))
        for attribute in attributes:
            groups = groups.split_by(ranks(table.columns[attribute]))
        return groups

    def split_by(self, places: Integers) -> "EquivalenceClasses":
        pairs = self.of_row * (places.max(initial=0) + 2) + places
        return EquivalenceClasses(np.unique(pairs, return_inverse=True)[1])

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.of_row)


@dataclass(frozen=True, eq=False)
class Majority:
    """What a group may show of a sensitive attribute, since the whole table tells as much."""

    attribute: Attribute
    # The value that over half of the rows have, or nothing.
    value: Column
    # Whether the table has just one known value, so that missing is the other.
    is_flag: bool

    @classmethod
    def of(cls, attribute: Attribute, values: Column, rows: Floats, total: int) -> "Majority":
        looks = ranks_by(meaning_of, attribute, values) + 1
        counts = np.bincount(looks, rows)
        found = values[looks == counts.argmax()][: int(2 * counts.max() > total)]
        return cls(attribute, found, looks.max() == 1)

    def disclosed(self, groups: Integers, values: Column, rows: Floats) -> int:
        """The rows of the groups whose known values are all one other. `groups` are sorted."""
        looks = ranks_by(meaning_of, self.attribute, np.append(values, self.value)) + self.is_flag
        looks, harmless = looks[: len(values)], looks[len(values) :]
        starts = np.flatnonzero(np.diff(groups, prepend=-1))
        highest = np.maximum.reduceat(looks, starts)
        lowest = np.minimum.reduceat(np.where(looks < 0, highest[groups], looks), starts)
        lone = (lowest == highest) & ~np.isin(highest, [-1, *harmless])
        return int(rows[lone[groups]].sum())


@dataclass(frozen=True, eq=False)
class SensitiveDistribution:
    """A sensitive attribute in the whole table, against which groups' l and t are counted.

    The groups come as pairs of a group's number, from 0 up, and a value's place. No pair repeats,
    and they are sorted.
    """

    attribute: Attribute
    # Those that are not missing, in order, and the place of each. Spellings of a text share one.
    values: Column
    value_places: Integers
    # The rows at each place. Place 0 is for missing.
    counts: Integers
    majority: Majority

    @classmethod
    def of(cls, attribute: Attribute, column: Column, rows: Floats) -> "SensitiveDistribution":
        """Each value of `column` stands for so many `rows`."""
        known, places = is_known(column), ranks_by(meaning_of, attribute, column) + 1
        values, firsts = np.unique(column[known], return_index=True)
        counts = np.bincount(places, rows, 1).astype(np.int64)
        majority = Majority.of(attribute, column, rows, counts.sum())
        return cls(attribute, values, places[known][firsts], counts, majority)

    @property
    def ordered(self) -> bool:
        return self.attribute.kind in ORDERED

    def places(self, column: Column) -> Integers:
        known, places = is_known(column), np.zeros(len(column), np.int64)
        places[known] = self.value_places[np.searchsorted(self.values, column[known])]
        return places

    def diversities(self, groups: Integers, places: Integers) -> Integers:
        """For each group, its distinct values that are not missing."""
        return np.bincount(groups[places > 0], minlength=groups[-1] + 1)

    def distances(self, groups: Integers, places: Integers, counts: Floats) -> Floats:
        """For each group, the earth mover's distance of its values from the table's.

        Labels are all 1 apart, and missing is one of them. Numbers and dates are apart by their
        ranks (Li, Li and Venkatasubramanian, 2007). A missing number has no rank, so the distance
        is the larger of that for the known ones, and that for being missing or not.
        """
        shares, whole = (
            counts / np.bincount(groups, counts)[groups],
            self.counts / self.counts.sum(),
        )
        if not self.ordered:
            return np.asarray(np.bincount(groups, np.maximum(shares - whole[places], 0)), float)
        known = places > 0
        distances = np.abs(np.bincount(groups, shares * ~known) - whole[0])
        if len(self.values) > 1 and known.any():
            by_rank = self._rank_distances(groups[known], places[known] - 1, counts[known])
            np.maximum(distances[: len(by_rank)], by_rank, out=distances[: len(by_rank)])
        return np.asarray(distances)

    def _rank_distances(self, group: Integers, start: Integers, counts: Floats) -> Floats:
        """The area between two cumulative shares. A group's is level between its own values."""
        whole = np.cumsum(self.counts[1:]) / self.counts[1:].sum()
        area_before = np.concatenate([[0], np.cumsum(whole)])
        sizes = np.bincount(group, counts)
        level = (np.cumsum(counts) - (np.cumsum(sizes) - sizes)[group]) / sizes[group]
        first = np.diff(group, prepend=-1) > 0
        end = np.where(np.roll(first, -1), len(whole), np.roll(start, -1))
        crossing = np.clip(np.searchsorted(whole, level), start, end)
        areas = level * (crossing - start) - (area_before[crossing] - area_before[start])
        areas += area_before[end] - area_before[crossing] - level * (end - crossing)
        areas += first * area_before[start]
        return np.maximum(np.bincount(group, areas) / (len(whole) - 1), 0)
