"""From a plan's inputs to the tables that it releases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy import labels
from weka_ppdm.privacy.people import keys_in
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import listed
from weka_ppdm.workflows.plans import chain, placing, weights, withholding
from weka_ppdm.workflows.plans.columns import all_typed, at_rows, keeping, rebuilt, with_attributes
from weka_ppdm.workflows.plans.key import PlanKey
from weka_ppdm.workflows.plans.links import Inputs, knows_people, people_in
from weka_ppdm.workflows.plans.outcome import Made, Threshold
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.population import Population
from weka_ppdm.workflows.plans.returning import looks_of
from weka_ppdm.workflows.plans.series import Series
from weka_ppdm.workflows.plans.state import Placed
from weka_ppdm.workflows.reading import naming

_AGAIN = (
    "People look as they did in this plan's earlier releases, even if their values have changed "
    "since, and new people are grouped among themselves. Whoever knows that a person left, or got "
    "a new row, between two releases can tell them from the rest of their group."
)
_WITHHELD = "People with too few others like them may be left out, of one table or of all."


@dataclass(frozen=True, eq=False, kw_only=True)
class Making:
    tables: Sequence[Made]
    # For each raw row of each table, what k counts, if that is not rows.
    units: Sequence[Integers] | None
    # As in an Outcome.
    raw: Table
    release: Release
    rerun: Callable[[Table], Release] | None
    placed: Placed | None = None
    thresholds: Sequence[Threshold] = ()


def made_from(plan: Plan, inputs: Inputs, series: Series) -> Making:
    return _by_person(plan, inputs, series) if plan.places_people else _by_row(plan, inputs)


def _by_row(plan: Plan, inputs: Inputs) -> Making:
    raw, people = inputs.tables[0].raw, inputs.tables[0].people
    release, units = _protected(raw, plan)
    released = weights.reweighted(release.table, release.source_rows, raw, plan)
    owners = people.of_row if knows_people(plan) else None
    return Making(
        tables=[Made(plan, raw, released, release.source_rows, owners)],
        units=None if units is None else [units],
        raw=_to_protect_again(raw, plan),
        release=release,
        rerun=_rerun(plan),
    )


def _protected(raw: Table, plan: Plan) -> tuple[Release, Integers | None]:
    with naming(plan.input):
        units = None if plan.unit is None else people_in(raw, plan.unit)[1].of_row
        table = chain.prepared(raw, plan)
    return chain.protected(table, plan, units), units


def _rerun(plan: Plan) -> Callable[[Table], Release]:
    """What is protected again is never released, so no ledger pays for it."""
    return lambda part: _protected(part, replace(plan, ledger=None))[0]


def _to_protect_again(raw: Table, plan: Plan) -> Table:
    unit = [] if plan.unit is None else [typed_in(raw, plan.unit)]
    part = chain.released_part(raw, plan)
    return rebuilt(part, [*unit, *all_typed(part)])


def _by_person(plan: Plan, inputs: Inputs, series: Series) -> Making:
    offsets = series.key.offsets(inputs.keys) if plan.shifted else np.zeros(len(inputs.keys))
    tables = []
    for one in inputs.tables:
        with naming(one.plan.input):
            tables.append(chain.prepared(one.raw, one.plan, offsets[one.people.of_row]))
    population = Population(plan, inputs, tables)
    everyone, given = placing.placed(population, series.earlier.placed if series.earlier else None)
    looks = looks_of(population, everyone, given)
    kept = withholding.shown_in(population, looks)
    thresholds = withholding.checked(population, kept)
    made = [
        _table(population, at, looks.shown, kept[at], everyone.guarantees, series)
        for at in range(len(tables))
    ]
    raw, release = _joined(inputs, made, _guarantees_of_all(population, everyone))
    is_plain = not plan.people_repeat and not series.number
    return Making(
        tables=made,
        units=[population.units[one.people.of_row] for one in inputs.tables],
        raw=_to_protect_again(made[0].raw, plan) if is_plain else raw,
        release=release,
        rerun=_rerun(plan) if is_plain else None,
        placed=_after(everyone, looks.places[kept[0]], series.number),
        thresholds=thresholds,
    )


def _after(everyone: Placed, released: Integers, number: int) -> Placed:
    """With this release in their history. Those who were never in one are still new."""
    histories = list(everyone.histories)
    for place in released.tolist():
        histories[place] |= 1 << number
    seen = np.array([history > 0 for history in histories])
    return replace(
        everyone,
        keys=list(compress(everyone.keys, seen)),
        histories=list(compress(histories, seen)),
        shown=everyone.shown.take(seen),
        given=everyone.given.take(seen),
    )


def _table(
    population: Population,
    at: int,
    looks: Table,
    kept: Booleans,
    steps: Sequence[Guarantee],
    series: Series,
) -> Made:
    one, prepared = population.inputs.tables[at], population.tables[at]
    plan, owners = one.plan, one.people.of_row
    rows = np.flatnonzero(kept[owners])
    randomness = Randomness.create(population.steps[-1].seed).keyed(f"order {at} {series.number}")
    rows = rows[np.lexsort(randomness.series(len(rows)).uniform("order", 2))]
    shown = [
        (x, own[owners[rows]]) for x, own in all_typed(looks) if x.name in prepared.header.names
    ]
    table = with_attributes(prepared.take(rows), shown)
    if table.header.names:
        table = (
            labels.as_used(LocalSource.of(table), LocalSource.of(prepared))
            .collect("Gathering rows")
            .table
        )
    codes = [
        _pseudonyms(population.inputs, at, x, series.key, rows) for x in plan.having(Role.PSEUDONYM)
    ]
    table = rebuilt(table, [*codes, *all_typed(table)])
    header = replace(table.header, relation=f"{prepared.header.plain_relation}-release")
    guarantees = _guarantees(population, [0, at], table, steps)
    table = replace(
        table, header=header, guarantees=(*chain.own_guarantees(table, plan), *guarantees)
    )
    return Made(plan, one.raw, weights.reweighted(table, rows, one.raw, plan), rows, owners)


def _pseudonyms(inputs: Inputs, at: int, name: str, key: PlanKey, rows: Integers) -> Typed:
    keys, codes = keys_in(*typed_in(inputs.tables[at].raw, name))
    return Attribute(name, Kind.STRING), at_rows(
        key.pseudonyms(inputs.domain(at, name), keys), codes[rows]
    )


def _guarantees(
    population: Population, tables: Sequence[int], table: Table, steps: Sequence[Guarantee]
) -> list[Guarantee]:
    """The steps' own, as they hold of a table and of what is joined to it."""
    plan, names = population.plan, table.header.names
    *earlier, last = (
        replace(
            one,
            protected=tuple(name for name in names if name in one.protected),
            unchanged=tuple(name for name in names if name not in one.protected),
            rows=len(table),
        )
        for one in steps
    )
    caveats = [*last.caveats, *[_AGAIN] * bool(plan.state), _WITHHELD]
    if plan.can_be_joined:
        outputs = listed([one.output.name for one in plan.tables])
        caveats.append(
            f"k holds on all the rows of a person in {outputs} together: they show one value of "
            "each quasi-identifier. How many rows a person has in each is left as it was, and all "
            "the people of a group may have one sensitive value among their rows."
        )
    return [*earlier, replace(last, privacy_model=population.claim(tables), caveats=tuple(caveats))]


def _guarantees_of_all(
    population: Population, everyone: Placed
) -> Callable[[Table], list[Guarantee]]:
    every = range(len(population.tables))
    return lambda table: _guarantees(population, every, table, everyone.guarantees)


def _joined(
    inputs: Inputs, made: Sequence[Made], guarantees: Callable[[Table], list[Guarantee]]
) -> tuple[Table, Release]:
    """The largest table with what it links to, before and after, without keys."""
    main = max(range(len(made)), key=lambda at: len(made[at].raw))
    parts = [chain.released_part(one.raw, one.plan) for one in made]
    raw, sources = parts[main], np.asarray(made[main].sources)
    released = keeping(made[main].released, raw.header.names)
    waiting = list(inputs.tables[main].parents.items())
    for at, rows in waiting:
        places = np.full(len(made[at].raw) + 1, -1)
        places[made[at].sources] = np.arange(len(made[at].released))
        names = [name for name in parts[at].header.names if name not in raw.header.positions]
        raw = _before(raw, keeping(parts[at], names), rows)
        released = _before(released, keeping(made[at].released, names), places[rows[sources]])
        further = inputs.tables[at].parents.items()
        waiting += [(parent, np.append(own, -1)[rows]) for parent, own in further]
    if (target := made[0].plan.class_attribute) in raw.header.positions:
        raw, released = raw.with_class(target), released.with_class(target)
    own = [x for one in made for x in one.released.guarantees[:1] if x.method == "plan"]
    released = replace(released, guarantees=(*own, *guarantees(released)))
    return raw, Release(released, sources, State("plan", {}, raw.header, {}))


def _before(table: Table, parent: Table, rows: Integers) -> Table:
    """With the attributes of each row's parent in front."""
    joined = [(attribute, at_rows(column, rows)) for attribute, column in all_typed(parent)]
    return rebuilt(table, [*joined, *all_typed(table)]) if joined else table
