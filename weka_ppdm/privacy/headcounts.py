"""The people in equivalence classes, by counting. No search for groups may share this code."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import Attribute
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.privacy.anonymity import EquivalenceClasses, Majority, ranks, ranks_by
from weka_ppdm.privacy.people import People


@dataclass(frozen=True, eq=False)
class Headcount:
    classes: EquivalenceClasses
    people: People

    @classmethod
    def on(cls, columns: Iterable[Column], people: People) -> "Headcount":
        classes = EquivalenceClasses(np.zeros(len(people.of_row), np.int64))
        for column in columns:
            classes = classes.split_by(ranks(column))
        return cls(classes, people)

    @cached_property
    def _members(self) -> tuple[Integers, Integers, Integers]:
        """Each person and class that go together, in order, with their rows."""
        width = len(self.classes.sizes)
        pairs, rows = np.unique(
            self.people.of_row * width + self.classes.of_row, return_counts=True
        )
        return pairs // width, pairs % width, rows

    @cached_property
    def sizes(self) -> Integers:
        """The people in each class."""
        return np.bincount(self._members[1])

    @cached_property
    def smallest(self) -> Integers:
        """For each person, the people in the smallest class that they have a row in."""
        persons, classes, _ = self._members
        return np.minimum.reduceat(self.sizes[classes], _starts(persons))

    @property
    def lone_rows(self) -> int:
        """Those in a class of one person."""
        return int(self.classes.sizes[self.sizes == 1].sum())

    @property
    def mean_risk(self) -> float:
        """Over the people, each of whom is looked for in their smallest class."""
        sizes, people = np.unique(self.smallest, return_counts=True)
        return float(np.sum(people / sizes) / len(self.smallest))

    @property
    def is_spread(self) -> bool:
        """Whether somebody has rows in two classes."""
        return len(self._members[0]) > len(self.smallest)

    def joined(self, *, repeats: bool) -> EquivalenceClasses:
        """Of people, who are alike if their rows are in the same classes. With `repeats`, they
        must also have as many rows in each."""
        persons, classes, rows = self._members
        items = np.column_stack([classes, rows * repeats])
        seen: dict[bytes, int] = {}
        parts = np.split(items, _starts(persons)[1:])
        return EquivalenceClasses(
            np.array([seen.setdefault(x.tobytes(), len(seen)) for x in parts])
        )

    def diversity(self, attribute: Attribute, column: Column) -> int:
        """The least, over the classes, of the known values that as many different people have."""
        return int(self._matched(ranks_by(meaning_of, attribute, column)).min())

    def disclosed_rows(self, attribute: Attribute, column: Column) -> int:
        """The rows of the classes that have known values, but neither two from two people nor the
        one that most rows have."""
        majority = Majority.of(attribute, column, np.ones(len(column)), len(column))
        looks = ranks_by(meaning_of, attribute, np.append(column, majority.value))
        looks, harmless = np.split(looks + majority.is_flag, [len(column)])
        is_usual = np.isin(looks, harmless) & (looks >= 0)
        lone = (self._matched(looks) == 1) & (np.bincount(self.classes.of_row, is_usual) == 0)
        return int(self.classes.sizes[lone].sum())

    def _matched(self, looks: Integers) -> Integers:
        """For each class, the size of a maximum matching between its people and its values."""
        from scipy.sparse import csr_matrix
        from scipy.sparse.csgraph import maximum_bipartite_matching

        known = looks >= 0
        if not known.any():
            return np.zeros(len(self.sizes), np.int64)
        classes = EquivalenceClasses(self.classes.of_row[known])
        values, persons = (classes.split_by(x[known]).of_row for x in (looks, self.people.of_row))
        graph = csr_matrix((np.ones(len(values), bool), (values, persons)))
        class_of_value = np.zeros(values.max() + 1, np.int64)
        class_of_value[values] = classes.of_row
        matched = maximum_bipartite_matching(graph, perm_type="column") >= 0
        return np.bincount(class_of_value[matched], minlength=len(self.sizes))


def _starts(persons: Integers) -> Integers:
    return np.flatnonzero(np.diff(persons, prepend=-1))
