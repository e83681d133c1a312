"""A table whose rows belong to people, as the searches see it.

A quasi-identifier is steady if nobody has two values of it. People are first put in cohorts, which
look alike on the steady ones. A cohort's rows are then parted by those that vary. A cohort meets
all that is asked, so its rows can always stay together.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Columns, Floats, Integers, Rows, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.methods.anonymity.constraints import Constraints
from weka_ppdm.methods.anonymity.people.judging import judge_people, matched
from weka_ppdm.privacy.people import People
from weka_ppdm.privacy.roles.topics import Topic, topics_of
from weka_ppdm.support.errors import DataError, counted, quoted

Outcome = TypeVar("Outcome")

_GROWTH, _LARGEST_COHORT = 3, 1000
_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Panel:
    # A gap in a steady quasi-identifier has its person's value.
    table: Table
    claim: KAnonymity
    people: People
    # As places among the quasi-identifiers.
    steady: list[int]
    varying: list[int]

    @classmethod
    def of(cls, table: Table, claim: KAnonymity) -> "Panel":
        header = table.header
        key = header.positions[str(claim.unit)]
        people = People.named_by(header.attributes[key], table.columns[key])
        filled, steady, varying = {}, list[int](), list[int]()
        for axis, index in enumerate(header.find(claim.quasi)):
            column = table.columns[index]
            if is_steady := _is_steady(column, people):
                filled[index] = people.first_known(column)[people.of_row]
            elif Topic.BIRTH in topics_of(header.names[index]):
                _check_births(table, index, key, people)
            (steady if is_steady else varying).append(axis)
        return cls(table.with_columns(filled), claim, people, steady, varying)

    def check(self) -> None:
        """Refuse what all the people together do not meet."""
        claim, count, unit = self.claim, self.people.count, quoted(str(self.claim.unit))
        if count < claim.k:
            mend = f"k can be at most {count:,}" if count > 1 else "it needs more people"
            raise DataError(f"k is {claim.k:,}, but {unit} has {counted(count, 'value')}: {mend}.")
        values, rows = self.demands[0], np.arange(len(self.table))
        for column, name in enumerate(claim.sensitive if claim.l else ()):
            most = matched(values[:, column], self.people.of_row, rows, claim.l or 0)
            if most < (claim.l or 0):
                mend = f"l can be at most {most:,}" if most > 1 else "leave l out"
                raise DataError(
                    f"l is {claim.l:,}, but counting one value for each {unit}, {quoted(name)} has "
                    f"{counted(most, 'distinct value')}: {mend}."
                )
        if not self.passes(rows):
            raise DataError(
                f"All the known values of a sensitive attribute are those of one {unit}, so no "
                "group can hide them. Drop the attribute, or ask for nothing with an l of 1."
            )

    @cached_property
    def quasi(self) -> Table:
        return self.table.keep(self.table.header.find(self.claim.quasi))

    @cached_property
    def persons(self) -> Table:
        """One row for each, with their first known values."""
        columns = [self.people.first_known(column) for column in self.table.columns]
        return Table(self.table.header, Columns.of(columns))

    @cached_property
    def variety_of_persons(self) -> tuple[int | None, float | None]:
        """The l and t to ask of `persons`, as a start. One row tells little of a distribution."""
        claim, values = self.claim, self.demands[0].T[: len(self.claim.sensitive)]
        firsts = [self.people.first_known(np.where(own > 0, own, np.nan)) for own in values]
        most = [len(np.unique(own[is_known(own)])) for own in firsts]
        varies = any(self.people.differing(own.astype(float)).any() for own in values)
        if claim.l is None and claim.t is None:
            return None if claim.mixed else 1, None
        return max(min([claim.l or 1, *most]), 1), None if varies else claim.t

    @cached_property
    def demands(self) -> tuple[Integers, Constraints]:
        return Constraints.on(self.table, self.claim)

    def passes(self, rows: Integers) -> bool:
        """Whether these rows would do as an equivalence class."""
        return bool(self._judged(rows, np.array([len(rows)]))[0])

    def passing(self, classes: Integers, rows: Integers | None = None) -> Booleans:
        """For each class number, given that of every row, or of each of `rows`."""
        rows, size = np.arange(len(classes)) if rows is None else rows, len(self.table)
        in_order = np.sort(classes * size + rows) % size
        return self._judged(in_order, np.cumsum(np.bincount(classes)))

    def _judged(self, rows: Integers, ends: Integers) -> Booleans:
        values, constraints = self.demands
        return judge_people(constraints, values, self.people.of_row, rows, ends)

    def best_of(self, attempt: Callable[[int], tuple[float, Outcome]]) -> Outcome:
        """`attempt` gives the loss and the outcome with cohorts of at least so many people.

        Small cohorts keep the steady values best, and large ones leave room to part their rows.
        """
        sizes = iter(self._cohort_sizes())
        least, best = attempt(next(sizes))
        for size in sizes:
            loss, outcome = attempt(size)
            if loss > least:
                break
            if loss < least:
                least, best = loss, outcome
        return best

    def _cohort_sizes(self) -> Iterator[int]:
        yield (size := self.claim.k)
        most = min(self.people.count // 2, _LARGEST_COHORT) if self.steady and self.varying else 0
        while (size := size * _GROWTH) <= most:
            yield size

    def loss(self, cohorts: Integers, groups: Integers) -> float:
        """The share of each quasi-identifier's variance that is within groups, summed."""
        return self._within(self.steady, cohorts) + self._within(self.varying, groups)

    def _within(self, axes: Iterable[int], groups: Integers) -> float:
        total = 0.0
        for axis in axes:
            column, kind = self.quasi.columns[axis], self.quasi.header.attributes[axis].kind
            spread = _impurity if kind is Kind.NOMINAL else _squares
            total += spread(column, groups) / (spread(column, np.zeros_like(groups)) or 1)
        return total

    def columns(self, axes: Sequence[int], rows: Rows) -> tuple[list[Attribute], Floats]:
        """Some quasi-identifiers, and their values as attributes x rows."""
        return [self.quasi.header.attributes[x] for x in axes], self.quasi.stack(axes)[:, rows]


def _is_steady(column: Column, people: People) -> bool:
    if people.differing(column).any():
        return False
    known = np.bincount(people.of_row, is_known(column))
    if ((known == 0) | (known == people.sizes)).all():
        return True
    # A value may belong to one visit, as a flag does that is ticked or blank. It is copied to the
    # person's gaps only if people's values agree more often than chance would have it.
    holders = np.unique(people.first_known(column)[known > 0], return_counts=True)[1]
    agreement = np.square(holders / holders.sum()).sum()
    return bool(agreement ** (known.sum() - holders.sum()) < _CHANCE)


def _check_births(table: Table, index: int, key: int, people: People) -> None:
    """The members of most households differ in it. If only a few units do, they are mistakes."""
    column, names = table.columns[index], table.header.names
    # Couples are often born in one band of years, which is all that a label shows.
    if Topic.HOUSEHOLD in topics_of(names[key]) or table.header.attributes[index].labels:
        return
    differing = people.differing(column)
    repeated = np.sum(np.bincount(people.of_row, is_known(column)) > 1)
    if not (count := int(differing.sum())) or (count > 2 and 2 * count > repeated):
        return
    usual = people.first_known(column)[people.of_row]
    second = np.flatnonzero(is_known(column) & (column != usual))[0]
    first = people.first_rows(is_known(column))[people.of_row[second]]
    raise DataError(
        f"Rows {first + 1:,} and {second + 1:,} have the same {quoted(names[key])}, but differ in "
        f"{quoted(names[index])}. That is so for {counted(count, 'key')} in all. Correct the "
        "value, or the key if they are two people."
    )


def _squares(column: Column, groups: Integers) -> float:
    known = is_known(column)
    values, groups = column[known], groups[known]
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    return float(np.square(values - means[groups]).sum())


def _impurity(column: Column, groups: Integers) -> float:
    codes = np.nan_to_num(column, nan=-1).astype(np.int64) + 1
    pairs, rows = np.unique(groups * (width := codes.max() + 1) + codes, return_counts=True)
    return float(len(column) - np.sum(rows**2 / np.bincount(groups)[pairs // width]))
