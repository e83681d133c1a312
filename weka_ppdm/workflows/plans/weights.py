"""A survey's weight, which no step sees, and which is released as the mean of each class.

A row's own weight can show its stratum, and so tell apart rows that the steps made alike. One
weight for a whole equivalence class cannot, and it keeps the class's total.
"""

from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.models import Coarsened, KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.risk.survey import SurveyRisk, checked_weights, survey_risk
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import UsageError, notify, quoted
from weka_ppdm.workflows.plans.outcome import Made
from weka_ppdm.workflows.plans.plan import Plan

AVERAGED = "replaced by its mean in each group"
_NOTABLE_SHIFT = 0.001


def reweighted(table: Table, sources: Integers | None, raw: Table, plan: Plan) -> Table:
    """The released rows, with the plan's weight first, since the last passes for the class."""
    if (name := plan.weight) is None:
        return table
    models = [one.privacy_model for one in table.guarantees]
    claims = [model for model in models if isinstance(model, KAnonymity)]
    quasi = {*plan.having(Role.QUASI), *(one for claim in claims for one in claim.quasi)}
    classes = _classes(table, quasi)
    if sources is None or not claims:
        raise _refusal(name, plan, "steps that end in k-anonymity")
    if classes.sizes.min() < (k := max(claim.k for claim in claims)):
        raise _refusal(name, plan, f"at least {k:,} rows that look alike on all quasi-identifiers")
    own = (every := checked_weights(raw, name, relative=True))[sources]
    if every.min() < 1:
        notify(f"{quoted(name)} has weights below 1, so no risk in the population is estimated.")
    if len(own) < len(every):
        notify(f"The withheld rows have {1 - own.sum() / every.sum():.2%} of {quoted(name)}.")
    means = (np.bincount(classes.of_row, own) / classes.sizes)[classes.of_row]
    _notify_shift(table, quasi, own, means)
    target = table.header.class_index
    header = replace(
        table.header,
        attributes=(Attribute(name), *table.header.attributes),
        class_index=None if target is None else target + 1,
    )
    guarantees = (*table.guarantees, _guarantee(table, name))
    columns = Columns.of([means, *table.columns])
    return Table(header, columns, table.weights, guarantees)


def released_risk(made: Made) -> SurveyRisk | None:
    """The release has no households, but its people still live in them."""
    plan, weight = made.plan, made.plan.weight
    if weight is not None and checked_weights(made.raw, weight, relative=True).min() < 1:
        weight = None
    if made.sources is None or (weight is None and plan.household is None):
        return None
    codes = _classes(made.released, set(plan.having(Role.QUASI))).of_row[np.newaxis]
    return survey_risk(made.raw.take(made.sources), codes, weight, plan.household)[0]


def _classes(table: Table, quasi: set[str]) -> EquivalenceClasses:
    names = table.header.names
    return EquivalenceClasses.on(table, [at for at, name in enumerate(names) if name in quasi])


def _refusal(name: str, plan: Plan, needed: str) -> UsageError:
    return UsageError(
        f"{plan.path}: the weight {quoted(name)} could give rows away, since it needs {needed}. "
        "Change the steps, or its role to drop."
    )


def _guarantee(table: Table, name: str) -> Guarantee:
    return Guarantee(
        method="plan",
        privacy_model=Coarsened(),
        protected=(name,),
        unchanged=table.header.names,
        rows=len(table),
        order_kept=table.guarantees[-1].order_kept,
        caveats=(
            f"The weight {quoted(name)} was {AVERAGED}, so it tells no two rows of a group apart.",
            "Each group keeps the sum of its rows' weights. Weighted totals of attributes that are "
            "not quasi-identifiers are biased where weights differed within a group.",
            "A group's weight can show which strata its rows were drawn from.",
        ),
    )


def _notify_shift(table: Table, quasi: set[str], own: Floats, means: Floats) -> None:
    shifts = {
        attribute.name: _shift(attribute, np.asarray(column, float), own, means)
        for attribute, column in zip(table.header.attributes, table.columns, strict=True)
        if attribute.name not in quasi and attribute.kind in (Kind.NUMERIC, Kind.NOMINAL)
    }
    name = max(shifts, key=shifts.__getitem__, default="")
    if shifts.get(name, 0) >= _NOTABLE_SHIFT:
        notify(
            f"With one weight for each group, a weighted total of {quoted(name)} is off by "
            f"{shifts[name]:.1%}. It shifts no other attribute's totals by more."
        )


def _shift(attribute: Attribute, column: Floats, own: Floats, means: Floats) -> float:
    """The relative change in a number's weighted total, or the largest in a label's."""
    if attribute.kind is Kind.NOMINAL:
        labels = ranks(column) + 1
        totals, changes = np.bincount(labels, own), np.bincount(labels, means - own)
        return float(np.max(np.abs(changes[totals > 0]) / totals[totals > 0]))
    values = np.where(np.isfinite(column), column, 0)
    size = float(np.abs(values) @ own)
    return abs(float(values @ (means - own))) / size if size else 0
