"""k, l and t of a finished table, by counting. No search for groups may share this code."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.columns import Column, Floats, Integers
from weka_ppdm.header import Attribute, Kind
from weka_ppdm.table import Table

# A distance that equals t must not pass it by rounding.
T_TOLERANCE = 1e-9
LIKE_MISSING = ("?", "*", "-", "na", "n/a", "nan", "none", "null", "unknown")


def ranks(column: Column) -> Integers:
    """Each value's place among the distinct ones, with -1 for missing."""
    known = np.not_equal(column, np.array(None)) if column.dtype == object else ~np.isnan(column)
    places = np.full(len(column), -1)
    places[known] = np.unique(column[known], return_inverse=True)[1]
    return places


def texts_in(attribute: Attribute, column: Column) -> list[str]:
    """The texts that occur, in the order of their `ranks`. Numbers and dates have none."""
    if attribute.kind is Kind.STRING:
        return sorted(set(column) - {None})
    if attribute.kind is Kind.NOMINAL:
        return [attribute.labels[int(code)] for code in np.unique(column[~np.isnan(column)])]
    return []


def look_of(text: str) -> str:
    """What is left of a text for a reader, who sees no padding and no encoding of accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def ranks_by(look: Callable[[str], str], attribute: Attribute, column: Column) -> Integers:
    """`ranks`, where texts with one look are one value, and those with none are missing."""
    places = ranks(column)
    if not (texts := texts_in(attribute, column)):
        return places
    looks = ranks(np.array([look(text) or None for text in texts], object))
    return np.asarray(np.append(looks, -1)[places])


@dataclass(frozen=True, eq=False)
class Groups:
    """The rows that agree on some attributes. Missing is a value of its own."""

    # For each row, a number from 0 up.
    of_row: Integers

    @classmethod
    def on(cls, table: Table, attributes: Sequence[int]) -> "Groups":
        groups = cls(np.zeros(len(table), np.int64))
        for attribute in attributes:
            groups = groups.split_by(ranks(table.columns[attribute]))
        return groups

    def split_by(self, places: Integers) -> "Groups":
        pairs = self.of_row * (places.max(initial=0) + 2) + places
        return Groups(np.unique(pairs, return_inverse=True)[1])

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.of_row)

    def diversities(self, table: Table, sensitive: int) -> Integers:
        """For each group, its distinct sensitive values that are not missing and look apart."""
        places = ranks_by(look_of, table.header.attributes[sensitive], table.columns[sensitive])
        group, _, _ = _tally(self.of_row[places >= 0], places[places >= 0])
        return np.bincount(group, minlength=len(self.sizes))

    def distances(self, table: Table, sensitive: int) -> Floats:
        """For each group, the earth mover's distance of its sensitive values from the table's.

        Labels are all 1 apart, and missing is one of them. Numbers and dates are apart by their
        ranks (Li, Li and Venkatasubramanian, 2007). A missing number has no rank, so the distance
        is the larger of that for the known ones, and that for being missing or not.
        """
        places = ranks(table.columns[sensitive])
        if table.header.attributes[sensitive].kind not in (Kind.NUMERIC, Kind.DATE):
            return _label_distances(self.of_row, places + 1)
        known = places >= 0
        distances = _label_distances(self.of_row, known.astype(np.int64))
        if places.max() > 0:
            by_rank = _rank_distances(self.of_row[known], places[known])
            np.maximum(distances[: len(by_rank)], by_rank, out=distances[: len(by_rank)])
        return distances


def _tally(groups: Integers, values: Integers) -> tuple[Integers, Integers, Integers]:
    """The pairs of a group and a value that occur, in order, and their counts."""
    width = values.max(initial=0) + 1
    pairs, counts = np.unique(groups * width + values, return_counts=True)
    return pairs // width, pairs % width, counts


def _label_distances(groups: Integers, labels: Integers) -> Floats:
    group, label, counts = _tally(groups, labels)
    excess = counts / np.bincount(groups)[group] - np.bincount(labels)[label] / len(labels)
    return np.asarray(np.bincount(group, np.maximum(excess, 0)), dtype=float)


def _rank_distances(groups: Integers, places: Integers) -> Floats:
    """The area between two cumulative shares. A group's is level between its own values."""
    whole = np.cumsum(np.bincount(places)) / len(places)
    area_before = np.concatenate([[0], np.cumsum(whole)])
    sizes = np.bincount(groups)
    group, start, counts = _tally(groups, places)
    level = (np.cumsum(counts) - (np.cumsum(sizes) - sizes)[group]) / sizes[group]
    first = np.diff(group, prepend=-1) > 0
    end = np.where(np.roll(first, -1), len(whole), np.roll(start, -1))
    crossing = np.clip(np.searchsorted(whole, level), start, end)
    below = level * (crossing - start) - (area_before[crossing] - area_before[start])
    above = area_before[end] - area_before[crossing] - level * (end - crossing)
    areas = np.bincount(group, below + above + first * area_before[start])
    return np.maximum(areas / (len(whole) - 1), 0)
