"""Reading a plan's input, and stopping if it is not what the plan was written for."""

from collections.abc import Sequence
from dataclasses import replace

from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.evaluation.risk.survey import checked_households, checked_weights
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.privacy.repeats import repeats_of
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import Holders, Role, proposed
from weka_ppdm.runner.screening import Screening
from weka_ppdm.support.errors import DataError, counted, listed, quoted
from weka_ppdm.workflows.plans.links import Inputs, people_in
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.reading import Reading, naming


def inputs_of(plan: Plan) -> Inputs:
    return Inputs.of(plan, [admitted(table, plan) for table in plan.tables])


def admitted(plan: Plan, first: Plan | None = None) -> Table:
    """`first` is the plan's first table, which alone says who the people are."""
    table = read(plan, first or plan)
    with naming(plan.input):
        if not len(table):
            raise DataError("It has no rows.")
        if plan.weight is not None:
            checked_weights(table, plan.weight, relative=True)
        if plan.household is not None:
            checked_households(table, plan.household)
        screening = Screening.of(LocalSource.of(table))
        if not (plan.links or plan.counts_rows or plan.users(table.header)):
            _check_people(screening, table, plan)
        for attribute, column in zip(table.header.attributes, table.columns, strict=True):
            if plan.roles[attribute.name].is_released and attribute.name not in plan.checked:
                _check_values(Profile(attribute, column), plan)
        _check_identifiers(screening, table.header, plan)
    return table


def read(plan: Plan, first: Plan) -> Table:
    reading = Reading(replace(plan.reading, types=None))
    if plan.rows_apart:
        reading = reading.with_rows_apart()
    try:
        if not infers_types(plan.input):
            table = reading.read(plan.input)
            _check_names(table.header.names, plan, first)
            return table
        _check_names(names := reading.as_text(plan.input).header.names, plan, first)
        given = dict(type_entries(plan.reading.types or {}))
        types = {name: given[name] for name in names if name in given}
        unused = set(names) - _dates_used(first)
        dropped = {name: "string" for name in unused if not plan.roles[name].is_released}
        weights = dict.fromkeys(plan.having(Role.WEIGHT), "numeric")
        table = reading.typed(types | dropped | weights).read(plan.input)
        if refusal := table.header.origin.refusal:
            raise DataError(f"{plan.input}: {refusal}")
        return table
    except DataError as error:
        if " --" not in str(error):
            raise
        raise DataError(f"{error} In {plan.path}, such flags are keys of [reading].") from error


def _dates_used(plan: Plan) -> set[str]:
    return {name for table in plan.tables for x in table.derive.values() for name in x.attributes}


def _check_names(names: Sequence[str], plan: Plan, first: Plan) -> None:
    present = {*names, *plan.derive}
    absent = [name for name in plan.roles if name not in present]
    if taken := [name for name in names if name in plan.derive]:
        raise DataError(
            f"{plan.input} has {listed(taken)} already. Give it another name in [derive]."
        )
    if unknown := [name for name in names if name not in plan.roles]:
        hint = f" Was {listed(absent, 3)} renamed?" if absent else ""
        raise DataError(
            f"{plan.input} has {listed(unknown)}, which {plan.path} does not know.{hint} "
            "Give each attribute a role."
        )
    targets = (link for table in first.linked for link in table.links.values())
    keys = {
        plan.person,
        *plan.links,
        *(x.attribute for x in targets if first.tables[x.table] is plan),
    }
    used = keys | _dates_used(first)
    if needed := [x for x in absent if plan.roles[x] is not Role.DROP or x in used]:
        raise DataError(
            f"{plan.input} lacks {listed(needed)}. Export it, or take it out of {plan.path}."
        )


def _check_people(screening: Screening, table: Table, plan: Plan) -> None:
    """`shared` lets different people have a value in common. It does not let one person repeat."""
    declared = dict.fromkeys(filter(None, [plan.person]), Holders.ONE_PERSON)
    if plan.person is not None and plan.roles[plan.person] is not Role.IDENTIFIER:
        # What is left to find is one person under two keys.
        table = table.take(people_in(table, plan.person)[1].first_rows())
        screening = Screening.of(LocalSource.of(table))
    for name in plan.having(Role.IDENTIFIER):
        if name not in plan.shared and (rows := repeats_of(screening.source, [name]).rows):
            raise DataError(
                f"The identifier {quoted(name)} repeats in {counted(rows, 'row')}. If that is one "
                "person's key, change its role to person. If these are different people, add it "
                "to the plan's shared."
            )
        holders = proposed(Profile(*typed_in(table, name))).holders
        declared.setdefault(name, holders or Holders.A_HOUSEHOLD)
    if declared or any(step.is_formal for step in plan.steps):
        # Their roles say what these are, whatever they look like.
        survey = plan.weight, plan.household, plan.person, *plan.having(Role.PSEUDONYM)
        others = {name: one for name, one in screening.identifiers.items() if name not in survey}
        declared |= dict.fromkeys(plan.having(Role.HOUSEHOLD), Holders.A_HOUSEHOLD)
        replace(screening, identifiers=others).check_people(declared)


def _check_identifiers(screening: Screening, header: Header, plan: Plan) -> None:
    """The plan's roles decide what is released, so what the runner would leave out stops it."""
    users = plan.users(header)
    for name, found in screening.identifiers.items():
        role = plan.roles[name]
        covered = role is Role.QUASI and (found.coverable or name in plan.coarsen)
        if role.is_released and not (covered or name in plan.checked or name in users):
            raise DataError(
                f"{quoted(name)} has the role {role}, but looks personal ({found.reason}). "
                f"{_mend(name, plan)}"
            )


def _mend(name: str, plan: Plan) -> str:
    return (
        f"Correct it, change its role to drop, or put checked = [{quoted(name)}] at the top of "
        f"{plan.path}."
    )


def _check_values(profile: Profile, plan: Plan) -> None:
    name = profile.attribute.name
    if name not in plan.coarsen and profile.alarm:
        raise DataError(f"{quoted(name)} seems to hold {profile.alarm}. {_mend(name, plan)}")
