"""A plan's tables as they were read, with whose row each is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.privacy.people import People, keys_in
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of, words_of
from weka_ppdm.support.errors import DataError, counted, notify, quoted
from weka_ppdm.workflows.plans.coarsening import Shift
from weka_ppdm.workflows.plans.columns import at_rows, stacked, with_attributes
from weka_ppdm.workflows.plans.dates import are_placeholders, is_one_day
from weka_ppdm.workflows.plans.plan import Link, Plan
from weka_ppdm.workflows.reading import naming

BARE_KEYS = ("id", "key", "no", "nr", "number", "code")


@dataclass(frozen=True, eq=False)
class InputTable:
    plan: Plan
    # With the derived attributes.
    raw: Table
    people: People
    # By the number of each table that it links to: each row's row there, or -1.
    parents: Mapping[int, Integers] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Inputs:
    tables: Sequence[InputTable]
    # Of each person. Without one in the plan, each row is a person.
    keys: Sequence[str]

    @classmethod
    def of(cls, plan: Plan, raws: Sequence[Table]) -> "Inputs":
        with naming(plan.input):
            keys, people = people_in(raws[0], plan.person if knows_people(plan) else None)
        tables: list[InputTable] = []
        for own, raw in zip(plan.tables, raws, strict=True):
            with naming(own.input):
                raw = _without_placeholders(raw, own, plan)
                table = _linked(own, raw, tables) if tables else InputTable(own, raw, people)
                tables.append(_derived(table, tables))
        _check_births(tables, keys)
        return cls(tables, keys)

    def domain(self, table: int, name: str) -> str:
        """Keys that are linked, or have one telling name, get the same pseudonyms."""
        plan = self.tables[table].plan
        if name in plan.links:
            return self.domain(*plan.links[name])
        is_bare = table and words_of(name) in BARE_KEYS
        return f"{plan.name}.{name}" if is_bare else name.casefold()


def knows_people(plan: Plan) -> bool:
    return plan.person is not None and (plan.people_repeat or plan.places_people)


def people_in(table: Table, name: str | None) -> tuple[list[str], People]:
    if name is None:
        return list(map(str, range(len(table)))), People(np.arange(len(table)), len(table))
    keys, of_row = keys_in(*typed_in(table, name))
    if len(gaps := np.flatnonzero(of_row < 0)):
        raise DataError(
            f"{quoted(name)} is missing in row {gaps[0] + 1:,}{_and_more(len(gaps))}, so nothing "
            "tells whose row it is. Fill it in, or take the row out."
        )
    return keys, People(of_row, len(keys))


def _and_more(rows: int) -> str:
    return f" and in {counted(rows - 1, 'other row')}" * (rows > 1)


def _linked(plan: Plan, raw: Table, earlier: Sequence[InputTable]) -> InputTable:
    """Its first link tells whose row it is, and the others must agree."""
    first = next(iter(plan.links))
    people_in(raw, first)
    parents, owners = {}, None
    for name, link in plan.links.items():
        parents[link.table] = rows = _parent_rows(raw, name, link, earlier)
        found = earlier[link.table].people.of_row[rows]
        owners = found if owners is None else owners
        if len(wrong := np.flatnonzero((rows >= 0) & (found != owners))):
            raise DataError(
                f"In row {wrong[0] + 1:,}, {quoted(first)} and {quoted(name)} lead to different "
                "people. Correct the row."
            )
    return InputTable(plan, raw, People(np.asarray(owners), earlier[0].people.count), parents)


def _parent_rows(raw: Table, name: str, link: Link, earlier: Sequence[InputTable]) -> Integers:
    parent = earlier[link.table]
    known, codes = keys_in(*typed_in(parent.raw, link.attribute))
    holders = People(codes + 1, len(known) + 1)
    if len(shared := np.flatnonzero(holders.differing(parent.people.of_row.astype(float))[1:])):
        raise DataError(
            f"{quoted(name)} links to {quoted(link.attribute)} of {parent.plan.input}, where "
            f"different people have {quoted(known[shared[0]])}. Link to a key that does not repeat."
        )
    firsts = dict(zip(known, holders.first_rows()[1:].tolist(), strict=True))
    keys, own = keys_in(*typed_in(raw, name))
    rows = np.array([*(firsts.get(key, -1) for key in keys), -1])[own]
    if len(orphans := np.flatnonzero((rows < 0) & (own >= 0))):
        raise DataError(
            f"{quoted(name)} is {quoted(keys[own[orphans[0]]])} in row {orphans[0] + 1:,}, and "
            f"{parent.plan.input} has no such {quoted(link.attribute)}. It has "
            f"{counted(len(orphans), 'such orphan row')}: add what is lacking, or take them out."
        )
    return np.asarray(rows)


def _without_placeholders(raw: Table, own: Plan, plan: Plan) -> Table:
    """Shifted, or as the end of an interval, a date that anyone knows would tell the others."""
    ends = {name for table in plan.tables for x in table.derive.values() for name in x.attributes}
    shifted = {name for name, rule in own.coarsen.items() if isinstance(rule, Shift)}
    columns = {}
    for index in raw.header.of_kind(Kind.DATE):
        name, column = raw.header.names[index], raw.columns[index]
        if name not in ends | shifted:
            continue
        if (
            (name in shifted or _is_beside_a_shift(name, plan))
            and not plan.rows_apart
            and is_one_day(column)
        ):
            raise DataError(
                f"Most rows have the same day in {quoted(name)}, and whoever knows it could undo "
                "the shift. Drop it, and derive no days from it."
            )
        if (unreal := are_placeholders(column)).any():
            rows = counted(int(unreal.sum()), "row")
            notify(
                f"{own.input}: {quoted(name)} is taken as missing in {rows} with a date such as "
                "1900-01-01 or 9999-12-31."
            )
            columns[index] = np.where(unreal, np.nan, column)
    return raw.with_columns(columns)


def _is_beside_a_shift(name: str, plan: Plan) -> bool:
    days = (x for table in plan.tables for x in table.derive.values() if x.unit == "days")
    return any(name in x.attributes and set(x.attributes) & plan.shifted for x in days)


def _derived(table: InputTable, earlier: Sequence[InputTable]) -> InputTable:
    dates_of = partial(_dates, table, earlier)
    added = [(Attribute(name), rule.computed(dates_of)) for name, rule in table.plan.derive.items()]
    return replace(table, raw=with_attributes(table.raw, added))


def _dates(table: InputTable, earlier: Sequence[InputTable], name: str) -> Floats:
    """Its own, or those of the row that it links to."""
    if name not in table.raw.header.positions:
        number = next(x for x in table.parents if name in earlier[x].raw.header.positions)
        return at_rows(_dates(earlier[number], earlier, name), table.parents[number])
    attribute, column = typed_in(table.raw, name)
    if attribute.kind is not Kind.DATE:
        raise DataError(
            f"[derive] needs dates, and {quoted(name)} is {attribute.kind}. Make it a date under "
            "[reading.types]."
        )
    return column


def _check_births(tables: Sequence[InputTable], keys: Sequence[str]) -> None:
    names = {x: None for table in tables for x in table.raw.header.names if is_birth(table.raw, x)}
    for name in names:
        holding = [x for x in tables if name in x.raw.header.positions and is_birth(x.raw, name)]
        _, births = stacked([typed_in(table.raw, name) for table in holding])
        people = People(np.concatenate([table.people.of_row for table in holding]), len(keys))
        if len(twice := np.flatnonzero(people.differing(births))):
            places = " and ".join(str(table.plan.input) for table in holding)
            others = f", as {counted(len(twice) - 1, 'other')} do" * (len(twice) > 1)
            raise DataError(
                f"{places}: the person {quoted(keys[twice[0]])} has two values of {quoted(name)}"
                f"{others}. Correct the birth date, or give two people two keys."
            )


def is_birth(table: Table, name: str) -> bool:
    profile = Profile(*typed_in(table, name))
    if Topic.BIRTH not in topics_of(heading_of(profile.attribute)):
        return False
    return profile.attribute.kind is Kind.DATE or bool(len(profile.counts) and profile.is_years)
