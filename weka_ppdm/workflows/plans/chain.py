"""A plan's changes to one table: dropping, coarsening, its steps, and a shuffle."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import Coarsened
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.anonymity.base import SENSITIVE_KINDS, Anonymity
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import labels
from weka_ppdm.privacy.ledger import LedgerFile
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.run import Runner
from weka_ppdm.support.errors import UsageError, listed, quoted
from weka_ppdm.workflows.plans.coarsening import Shift
from weka_ppdm.workflows.plans.codes import as_nominal
from weka_ppdm.workflows.plans.columns import all_typed, keeping, rebuilt, with_attributes
from weka_ppdm.workflows.plans.key import PlanKey
from weka_ppdm.workflows.plans.links import knows_people, people_in
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.recoding import paired_up
from weka_ppdm.workflows.reading import naming


def released_part(raw: Table, plan: Plan) -> Table:
    """The attributes that the steps get, with the plan's class."""
    table = keeping(raw, (name for name, role in plan.roles.items() if role.is_released))
    if plan.class_attribute is None:
        return table
    is_here = plan.class_attribute in table.header.positions
    return table.with_class(plan.class_attribute if is_here else None)


def prepared(raw: Table, plan: Plan, offsets: Floats | None = None) -> Table:
    """The attributes that the steps get, coarsened. `offsets` shift each row's dates."""
    table, typed = released_part(raw, plan), []
    if offsets is None and plan.shifted:
        person = plan.person if knows_people(plan) and plan.person in raw.header.names else None
        keys, people = people_in(raw, person)
        offsets = PlanKey().offsets(keys)[people.of_row]
    for attribute, column in all_typed(table):
        if rule := plan.coarsen.get(attribute.name):
            attribute, column = rule.applied(attribute, column, apart=plan.rows_apart)
            column = column + offsets if isinstance(rule, Shift) else column
        elif attribute.kind is Kind.STRING and plan.roles[attribute.name] is Role.QUASI:
            attribute, column = as_nominal(attribute, column)
        typed.append((attribute, column))
    return rebuilt(table, typed) if typed else table


def protected(table: Table, plan: Plan, units: Integers | None = None) -> Release:
    """`units` has each row's person or household, if the plan has a unit."""
    table = replace(table, guarantees=own_guarantees(table, plan))
    release = stepped(table, paired_up(plan.steps), plan, units)
    steps = (one for one in release.guarantees if one.method != "plan")
    left = set(release.table.header.names).difference(*(one.protected for one in steps))
    if bare := [name for name in plan.having(Role.QUASI) if name in left]:
        raise UsageError(
            f"{plan.path}: no step covers the quasi-identifiers {listed(bare)}. Add one that does, "
            "or change their roles."
        )
    return release


def stepped(
    table: Table, steps: Sequence[Method[Any]], plan: Plan, units: Integers | None
) -> Release:
    sources: Integers | None = np.arange(len(table))
    first = LocalSource.of(table)
    for step in steps:
        with naming(f"{plan.path}: {step.name}"):
            # The intake has screened the raw table, and the roles say what is released.
            keep = [name for name in table.header.names if name != plan.unit]
            vouched = replace(step, keep=keep, person="none")
            if isinstance(vouched, Anonymity):
                vouched = with_sensitive(vouched, table.header, plan)
            if units is not None and sources is not None and plan.unit is not None:
                keyed = with_attributes(table, [(Attribute(plan.unit), units[sources] + 0.0)])
                table = replace(keyed, guarantees=table.guarantees)
                vouched = replace(vouched, person=plan.unit)
            ledger = LedgerFile(plan.ledger) if plan.ledger and step.cost else None
            runner = Runner(vouched, shuffle=not getattr(step, "keep_order", False), ledger=ledger)
            source = LocalSource.of(table)
            release = runner.release(source, table.guarantees, name=str(plan.input)).whole()
        table, rows = release.table, release.source_rows
        sources = None if sources is None or rows is None else sources[rows]
    if len(steps) > 1 and not plan.rows_apart:
        # A later step sees shuffled rows, which say nothing of how the labels were listed.
        ordered = labels.in_order_of(first, LocalSource.of(table)).collect("Gathering rows").table
        table = replace(ordered, guarantees=table.guarantees)
    return replace(release, table=table, source_rows=sources)


def with_sensitive(step: Anonymity[Any], header: Header, plan: Plan) -> Anonymity[Any]:
    """With each sensitive attribute that earlier steps have left, and that it does not name."""
    selections, roles = (step.quasi, step.sensitive, step.also_sensitive), plan.all_roles
    named = {index for one in selections for index in header.find(one or ())}
    rest = header.names_at([at for at in header.of_kind(*SENSITIVE_KINDS) if at not in named])
    rest = tuple(name for name in rest if roles.get(name) is Role.SENSITIVE)
    if step.sensitive is None:
        return replace(step, sensitive=rest)
    also = header.names_at(header.find(step.also_sensitive or ()))
    return replace(step, also_sensitive=(*also, *rest))


def own_guarantees(table: Table, plan: Plan) -> tuple[Guarantee, ...]:
    """Of what the plan does itself, if it does anything."""
    names, codes = table.header.names, plan.having(Role.PSEUDONYM)
    done = [(x, rule) for x, rule in [*plan.derive.items(), *plan.coarsen.items()] if x in names]
    caveats = [f"{quoted(name)} was {rule}." for name, rule in done]
    if any(isinstance(rule, Shift) for _, rule in done):
        caveats.append(
            "Shifted dates keep their intervals exactly. Whoever knows an interval can find the "
            "person by it, and one true date gives all of theirs. Dates near the ends of the "
            "export, or new in a later release, show much of the offset."
        )
    if codes:
        caveats.append(
            f"Pseudonyms stand in {listed(codes)}. Rows with the same one can be joined, in every "
            "table and release of this plan. Whoever has the key can tell whose they are."
        )
    changed = (*plan.coarsen, *codes)
    guarantee = Guarantee(
        method="plan",
        privacy_model=Coarsened(),
        protected=changed,
        unchanged=tuple(name for name in names if name not in changed),
        rows=len(table),
        order_kept=False,
        caveats=tuple(caveats),
    )
    return (guarantee,) if caveats else ()
