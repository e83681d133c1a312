"""Reading a plan's input, and stopping if it is not what the plan was written for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weka_ppdm.columns import Integers
from weka_ppdm.errors import DataError, listed, notify, quoted
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.header import Kind
from weka_ppdm.methods.differential.base import PrivateMethod
from weka_ppdm.privacy.anonymity import look_of, ranks
from weka_ppdm.table import Table
from weka_ppdm.workflows.plans.plan import Plan, Role
from weka_ppdm.workflows.plans.profile import Profile
from weka_ppdm.workflows.reading import Reading, naming


def admitted(plan: Plan) -> Table:
    table = _read(plan)
    with naming(plan.input):
        if not len(table):
            raise DataError("It has no rows.")
        for name in plan.having(Role.IDENTIFIER):
            if name in table.header.positions:
                _check_repeats(table, name, plan)
        _check_shapes(table, plan)
    return table


def _read(plan: Plan) -> Table:
    reading = Reading(replace(plan.reading, types=None))
    if isinstance(plan.steps[0], PrivateMethod):
        reading = reading.with_rows_apart()
    try:
        if not infers_types(plan.input):
            table = reading.read(plan.input)
            _check_names(table.header.names, plan)
            return table
        _check_names(names := reading.names_in(plan.input), plan)
        given = dict(type_entries(plan.reading.types or {}))
        types = {name: given[name] for name in names if name in given}
        dropped = {name: "string" for name in names if not plan.roles[name].is_released}
        return reading.typed(types | dropped).read(plan.input)
    except DataError as error:
        if " --" not in str(error):
            raise
        raise DataError(f"{error} In {plan.path}, such flags are keys of [reading].") from error


def _check_names(names: Sequence[str], plan: Plan) -> None:
    absent = [name for name in plan.roles if name not in set(names)]
    if unknown := [name for name in names if name not in plan.roles]:
        hint = f" Was {listed(absent, 3)} renamed?" if absent else ""
        raise DataError(
            f"{plan.input} has {listed(unknown)}, which {plan.path} does not know.{hint} "
            "Give each attribute a role."
        )
    if needed := [name for name in absent if plan.roles[name] is not Role.DROP]:
        raise DataError(
            f"{plan.input} lacks {listed(needed)}. Export it, or take it out of {plan.path}."
        )


def _check_repeats(table: Table, name: str, plan: Plan) -> None:
    """k and epsilon count rows, so they would promise less to a person with several."""
    keys = _keys(table, name)
    if not (repeats := _repeats(keys)):
        return
    if name not in plan.shared:
        second = next(row for row in np.flatnonzero(keys >= 0) if keys[row] in keys[:row])
        raise DataError(
            f"The identifier {quoted(name)} repeats in {repeats:,} rows, first in row "
            f"{second + 1:,}. k and epsilon count rows, so keep one row for each person. If these "
            "are different people, add it to the plan's shared."
        )
    # Namesakes and households agree on a birth date or an age only by chance.
    for other in plan.having(Role.QUASI):
        index = table.header.positions[other]
        if table.header.attributes[index].kind in (Kind.NUMERIC, Kind.DATE):
            values = ranks(table.columns[index])
            shuffled = np.random.default_rng(0).permutation(values)
            beyond_chance = _repeats(keys, values) - _repeats(keys, shuffled)
            if beyond_chance > max(repeats / 2, 2):
                raise DataError(
                    f"The identifier {quoted(name)} repeats in {repeats:,} rows, mostly with the "
                    f"same {quoted(other)}. k and epsilon count rows, so keep one row for each "
                    "person. If these are different people, change its role to drop."
                )
    if all(one in plan.shared for one in plan.having(Role.IDENTIFIER)):
        notify(f"{quoted(name)} repeats in {repeats:,} rows, which are taken to be other people.")


def _keys(table: Table, name: str) -> Integers:
    index = table.header.positions[name]
    profile = Profile(table.header.attributes[index], table.columns[index])
    places = ranks(profile.column)
    if not profile.texts:
        return places
    looks = np.array([look_of(text).casefold() or None for text in profile.texts], object)
    return np.asarray(np.append(ranks(looks), -1)[places])


def _repeats(*places: Integers) -> int:
    """The rows that agree with an earlier one. Missing values agree with nothing."""
    rows = np.column_stack(places)
    rows = rows[(rows >= 0).all(axis=1)]
    return len(rows) - len(np.unique(rows, axis=0))


def _check_shapes(table: Table, plan: Plan) -> None:
    for attribute, column in zip(table.header.attributes, table.columns, strict=True):
        name = attribute.name
        if not plan.roles[name].is_released or name in plan.checked or name in plan.coarsen:
            continue
        if found := Profile(attribute, column).identifying_shape:
            raise DataError(
                f"A value of {quoted(name)} seems to hold {found[0]}. Correct it, change the role "
                f"to drop, or put checked = [{quoted(name)}] at the top of {plan.path}."
            )
