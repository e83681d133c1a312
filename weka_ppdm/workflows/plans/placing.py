"""Each person gets one equivalence class, for all their rows, tables and releases.

Whoever joins the tables sees which of them a person is in, and whoever compares two releases sees
who is new. So the steps group people only with others who are alike in both.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import rows_by_key
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.generalise.method import Generalisation
from weka_ppdm.methods.anonymity.suppression.method import LocalSuppression
from weka_ppdm.privacy.anonymity import EquivalenceClasses
from weka_ppdm.privacy.people import People
from weka_ppdm.runner.settings import by_name
from weka_ppdm.support.errors import DataError, Notice, counted, notify, quoted
from weka_ppdm.workflows.plans import chain
from weka_ppdm.workflows.plans.columns import (
    at_rows,
    keeping,
    stacked,
    stacked_tables,
    typed_in,
    with_attributes,
)
from weka_ppdm.workflows.plans.links import Inputs, is_birth, people_in
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.recoding import GlobalRecoding, paired_up
from weka_ppdm.workflows.plans.state import Placed, Recoding

_MOST_CORRECTED = 0.05
_DEMANDS = ("k", "quasi", "sensitive", "also_sensitive", "l", "t", "seed")


@dataclass(frozen=True, eq=False)
class Population:
    """The people of one export."""

    plan: Plan
    inputs: Inputs
    # Each table, as the steps would get it.
    tables: Sequence[Table]

    @cached_property
    def steps(self) -> list[Anonymity[Any]]:
        """By name. A first generalise only recodes, so that its levels can serve every release."""
        header = self.plan.released_header
        steps = [by_name(step, header, header) for step in self.plan.steps]
        first, *rest = paired_up(steps)
        if type(first) is Generalisation:
            closing = LocalSuppression(**{name: getattr(first, name) for name in _DEMANDS})
            first, *rest = paired_up([first, closing, *rest])
        return cast(list[Anonymity[Any]], [first, *rest])

    @cached_property
    def is_in(self) -> Booleans:
        """Tables x people."""
        return np.array([table.people.sizes > 0 for table in self.inputs.tables])

    @cached_property
    def units(self) -> Integers:
        """Each person's household, or else themselves."""
        first = self.inputs.tables[0]
        if self.plan.household is None:
            return np.arange(first.people.count)
        return people_in(first.raw, self.plan.household)[1].of_row[first.people.first_rows()]

    def holding(self, name: str) -> list[int]:
        return [at for at, table in enumerate(self.tables) if name in table.header.positions]

    def values(self, name: str) -> tuple[Typed, People]:
        """Of all the rows of all the tables."""
        holding = self.holding(name)
        owners = np.concatenate([self.inputs.tables[at].people.of_row for at in holding])
        typed = stacked([typed_in(self.tables[at], name) for at in holding])
        return typed, People(owners, len(self.inputs.keys))

    @cached_property
    def by_person(self) -> Table:
        """Each person's first value of what the steps may look at."""
        header, first = self.plan.released_header, self.tables[0].header
        asked = {x for step in self.steps for x in self._sensitive_of(step, header)}
        wanted = {*self.plan.quasi, *asked, *first.names}
        typed = []
        for name in dict.fromkeys(
            x for one in self.tables for x in one.header.names if x in wanted
        ):
            (attribute, column), people = self.values(name)
            typed.append((attribute, people.first_known(column)))
        attributes, columns = zip(*typed, strict=True)
        target = first.class_index
        target = None if target is None or first.names[target] in self.plan.quasi else target
        return Table(replace(first, attributes=attributes, class_index=target), Columns.of(columns))

    def _sensitive_of(self, step: Anonymity[Any], header: Header) -> tuple[str, ...]:
        full = chain.with_sensitive(step, header, self.plan)
        return header.names_at(sorted(full.sensitive_indices(header)))

    def seen_in(self, tables: Sequence[int]) -> list[str]:
        """What the steps look at, of people who are in these tables alone."""
        own = (name for at in tables for name in self.tables[at].header.names)
        return [*self.plan.quasi, *own]

    def within(self, step: Anonymity[Any], names: Sequence[str]) -> Anonymity[Any]:
        """What it asks of these attributes."""
        step = chain.with_sensitive(step, self.by_person.header, self.plan)
        sensitive, also = (
            [x for x in own or () if x in names] for own in (step.sensitive, step.also_sensitive)
        )
        measures: dict[str, Any] = {} if sensitive else {"l": None, "t": None}
        return replace(step, sensitive=sensitive, also_sensitive=also, **measures)

    def claim(self, tables: Sequence[int]) -> KAnonymity:
        step = self.within(self.steps[-1], self.seen_in(tables))
        return replace(step.claim(self.by_person.header), unit=self.plan.unit)

    def recoded(self, recodings: Mapping[str, Recoding]) -> Table:
        """A quasi-identifier is missing for a person whose rows differ in it."""
        typed = []
        for name in self.plan.quasi:
            (attribute, column), people = self.values(name)
            if name in recodings:
                attribute, column = recodings[name].applied(attribute, column)
            if (differs := people.differing(column)).any():
                notify(
                    f"{quoted(name)} is blank for {counted(int(differs.sum()), 'key')} whose rows "
                    "differ in it, since joined rows would show them all. Coarsen it further, or "
                    "shift a date and give it the role other."
                )
            typed.append((attribute, np.where(differs, np.nan, people.first_known(column))))
        return with_attributes(self.by_person, typed)


def placed(population: Population, before: Placed | None) -> tuple[Placed, Table]:
    """With the new people who could be grouped, and the values that the steps would get."""
    plan, keys, steps = population.plan, population.inputs.keys, population.steps
    recodings, guarantees = (before.recodings, []) if before else _fitted(population)
    given = population.recoded(recodings)
    known = set(before.keys if before else ())
    newcomers = np.flatnonzero([key not in known for key in keys])
    rest = steps[isinstance(steps[0], GlobalRecoding) :]
    groups = list(_grouped(population, given, rest, newcomers, must=before is None))
    people = np.concatenate([np.empty(0, np.int64), *(rows for rows, _ in groups)])
    shown = [keeping(release.table, plan.quasi) for _, release in groups]
    own = keeping(given, plan.quasi)
    return Placed(
        keys=[*(before.keys if before else ()), *(keys[person] for person in people)],
        histories=[*(before.histories if before else ()), *[0] * len(people)],
        shown=stacked_tables([before.shown, *shown] if before else shown),
        given=stacked_tables([before.given, own.take(people)] if before else [own.take(people)]),
        recodings=recodings,
        guarantees=before.guarantees if before else [*guarantees, *groups[0][1].guarantees],
    ), own


def _fitted(population: Population) -> tuple[dict[str, Recoding], list[Guarantee]]:
    if not isinstance(step := population.steps[0], GlobalRecoding):
        return {}, []
    header = population.by_person.header
    release = chain.stepped(population.by_person, [step], population.plan, None)
    fit = step.restored(release.state)
    shown = step.fitted_header(fit, header, later=False).attributes
    recodings = {
        header.names[index]: Recoding(
            header.attributes[index].labels,
            shown[index].labels,
            fit.spans[fit.spans[:, 0] == axis, 1:].tolist(),
        )
        for axis, index in enumerate(step.covered(header))
        if fit.levels[axis]
    }
    return recodings, release.guarantees


def _grouped(
    population: Population,
    given: Table,
    steps: Sequence[Anonymity[Any]],
    people: Integers,
    *,
    must: bool,
) -> Iterator[tuple[Integers, Release]]:
    """The steps on each set of people who are in the same tables, the largest first."""
    _, patterns = np.unique(population.is_in[:, people], axis=1, return_inverse=True)
    strata = rows_by_key(patterns.reshape(-1)).values() if len(people) else ()
    for at, rows in enumerate(sorted(strata, key=len, reverse=True)):
        own = people[rows]
        names = population.seen_in(np.flatnonzero(population.is_in[:, own[0]]).tolist())
        asked = [population.within(step, names) for step in steps]
        table, units = keeping(given, names).take(own), population.units[own]
        try:
            # A notice about a small set would pass for one about the whole release.
            with warnings.catch_warnings(action="ignore", category=Notice) if at else nullcontext():
                release = chain.stepped(table, asked, population.plan, units)
        except DataError:
            # Too few, or too alike. They wait for a release with more like them.
            if must and not at:
                raise
            continue
        yield own[release.source_rows], release


def looks(population: Population, everyone: Placed, given: Table) -> tuple[Table, Integers]:
    """Each person's quasi-identifiers in this release, and their place among `everyone`, or -1."""
    places = {key: place for place, key in enumerate(everyone.keys)}
    rows = np.array([places.get(key, -1) for key in population.inputs.keys])
    typed = [typed_in(everyone.shown, name) for name in given.header.names]
    shown = with_attributes(given, [(one, at_rows(column, rows)) for one, column in typed])
    classes = EquivalenceClasses.on(shown, range(len(typed))).of_row
    for index, name in enumerate(given.header.names):
        attribute, first = typed_in(everyone.given, name)
        then, now = np.split(
            stacked([(attribute, at_rows(first, rows)), typed_in(given, name)])[1], 2
        )
        changed = (rows >= 0) & ~np.isnan(then) & (then != now)
        if not changed.any():
            continue
        _check_same_people(population, name, changed & ~np.isnan(now), everyone, rows)
        if _is_of_events(population, name):
            # The old value would be untrue of new rows, and one blank alone would stand out.
            blanked = np.where(np.isin(classes, classes[changed]), np.nan, shown.columns[index])
            shown = shown.with_columns({index: blanked})
        else:
            notify(
                f"{quoted(name)} has changed for {counted(int(changed.sum()), 'key')}. The release "
                "shows what it did before."
            )
    return shown, rows


def _is_of_events(population: Population, name: str) -> bool:
    """Whether it tells of a visit or the like, and not of the person."""
    tables = [population.inputs.tables[at] for at in population.holding(name)]
    if is_birth(tables[0].raw, name):
        return False
    is_date = typed_in(tables[0].raw, name)[0].kind is Kind.DATE
    return is_date or all(table.people.sizes.max() > 1 for table in tables)


def _check_same_people(
    population: Population, name: str, changed: Booleans, everyone: Placed, rows: Integers
) -> None:
    """A few birth dates may have been corrected. Many show that keys were given out again."""
    raw = population.inputs.tables[population.holding(name)[0]].raw
    returning = sum(everyone.histories[row] > 0 for row in rows[rows >= 0])
    if is_birth(raw, name) and changed.sum() > _MOST_CORRECTED * returning + 1:
        key = population.inputs.keys[int(changed.argmax())]
        raise DataError(
            f"{population.plan.input}: {changed.sum():,} of the {returning:,} people who were "
            f"released before, such as {quoted(key)}, have another {quoted(name)} now. A key must "
            "stay with one person."
        )
