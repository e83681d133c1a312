"""A plan's changes to a table: dropping, coarsening, its steps, and a shuffle."""

from dataclasses import replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Columns, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.models import Coarsened
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.methods.anonymity.base import SENSITIVE_KINDS, Anonymity
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import UsageError, listed, quoted
from weka_ppdm.workflows.plans.codes import as_nominal
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.recoding import paired_up
from weka_ppdm.workflows.reading import naming


def prepared(raw: Table, plan: Plan) -> Table:
    """The attributes that are released, coarsened. Each row still stands for itself."""
    names = raw.header.names
    table = raw.keep([index for index, name in enumerate(names) if plan.roles[name].is_released])
    typed = []
    for attribute, column in zip(table.header.attributes, table.columns, strict=True):
        if rule := plan.coarsen.get(attribute.name):
            attribute, column = rule.applied(attribute, column, apart=plan.rows_apart)
        elif attribute.kind is Kind.STRING and plan.roles[attribute.name] is Role.QUASI:
            attribute, column = as_nominal(attribute, column)
        typed.append((attribute, column))
    attributes, columns = zip(*typed, strict=True)
    table = Table(replace(table.header, attributes=attributes), Columns.of(columns), table.weights)
    if plan.class_attribute is None:
        return table
    return table.with_class(None if plan.class_attribute == "none" else plan.class_attribute)


def protected(table: Table, plan: Plan) -> Release:
    coarsened = _coarsening_guarantees(table, plan)
    table, covered = replace(table, guarantees=coarsened), set[str]()
    sources: Integers | None = np.arange(len(table))
    for number, step in enumerate(paired_up(plan.steps), 1):
        with naming(f"{plan.path}: step {number}"):
            # The intake has screened the raw table, and the roles say what is released.
            vouched = replace(step, keep=table.header.names, person="none")
            if isinstance(vouched, Anonymity):
                vouched = _with_sensitive(vouched, table.header, plan)
            release = vouched.protect(table, shuffle=not getattr(step, "keep_order", False))
        table, rows = release.table, release.source_rows
        sources = None if sources is None or rows is None else sources[rows]
        covered.update(release.guarantees[-1].protected)
    left = set(table.header.names) - covered
    if bare := [name for name in plan.having(Role.QUASI) if name in left]:
        raise UsageError(
            f"{plan.path}: no step covers the quasi-identifiers {listed(bare)}. Add one that does, "
            "or change their roles."
        )
    return replace(release, source_rows=sources)


def _with_sensitive(step: Anonymity[Any], header: Header, plan: Plan) -> Anonymity[Any]:
    """With each sensitive attribute that earlier steps have left, and that it does not name."""
    selections = step.quasi, step.sensitive, step.also_sensitive
    named = {index for one in selections for index in header.find(one or ())}
    rest = header.names_at([at for at in header.of_kind(*SENSITIVE_KINDS) if at not in named])
    rest = tuple(name for name in rest if plan.roles.get(name) is Role.SENSITIVE)
    if step.sensitive is None:
        return replace(step, sensitive=rest)
    also = header.names_at(header.find(step.also_sensitive or ()))
    return replace(step, also_sensitive=(*also, *rest))


def _coarsening_guarantees(table: Table, plan: Plan) -> tuple[Guarantee, ...]:
    if not plan.coarsen:
        return ()
    cuts = (f"{quoted(x)} was {rule}." for x, rule in plan.coarsen.items())
    guarantee = Guarantee(
        method="plan",
        privacy_model=Coarsened(),
        protected=tuple(plan.coarsen),
        unchanged=tuple(name for name in table.header.names if name not in plan.coarsen),
        rows=len(table),
        order_kept=False,
        caveats=tuple(cuts),
    )
    return (guarantee,)
