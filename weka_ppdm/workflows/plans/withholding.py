"""The people whose rows a release cannot show, since too few others are like them."""

from collections.abc import Iterator, Sequence

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.support.errors import DataError, notify
from weka_ppdm.workflows.plans.columns import keeping
from weka_ppdm.workflows.plans.outcome import Threshold
from weka_ppdm.workflows.plans.population import Population
from weka_ppdm.workflows.plans.returning import Looks
from weka_ppdm.workflows.plans.series import how_to_start_anew

_WHY = (
    "Too few like them are new, are left of their group, or are in the same tables, to hide "
    "among each other."
)


def views(tables: int) -> Iterator[tuple[int, int]]:
    """What joins show: a table's rows, for the people who are in a table."""
    yield from ((at, at) for at in range(tables))
    yield from ((0, at) for at in range(1, tables))


def shown_in(population: Population, looks: Looks) -> Booleans:
    """Tables x people."""
    kept, inputs = population.is_in & (looks.cohorts >= 0), population.inputs.tables
    while True:
        before, classes = kept.copy(), _classes(population, looks, kept)
        for table, among in views(len(inputs)):
            owners = inputs[table].people.of_row
            rows, claim = np.flatnonzero(kept[among][owners]), population.claim([table])
            secrets = keeping(population.tables[table], [*claim.sensitive, *claim.mixed])
            own = owners[rows]
            failing = _failing(claim, secrets, rows, classes[own], population.units[own])
            kept[among] &= ~np.isin(classes, failing)
        for at, one in enumerate(inputs):
            for parent, rows in one.parents.items():
                kept[at, one.people.of_row[(rows >= 0) & ~kept[parent][one.people.of_row]]] = False
        if (kept == before).all():
            return np.asarray(kept)


def _classes(population: Population, looks: Looks, kept: Booleans) -> Integers:
    classes = EquivalenceClasses(looks.cohorts + 1)
    for name, column in zip(looks.shown.header.names, looks.shown.columns, strict=True):
        is_seen = kept[population.holding(name)].any(axis=0)
        classes = classes.split_by(np.where(is_seen, ranks(column), -1))
    return classes.of_row


def _failing(
    claim: KAnonymity, secrets: Table, rows: Integers, classes: Integers, units: Integers
) -> Integers:
    """`classes` and `units` are those of these rows."""
    numbers, codes, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    width = units.max(initial=0) + 1
    allowed = np.bincount(np.unique(codes * width + units) // width) >= claim.k
    if len(rows) and (claim.sensitive or claim.mixed):
        from weka_ppdm.methods.anonymity.constraints import Constraints, judge

        values, constraints = Constraints.on(secrets.take(rows), claim)
        for column, own in enumerate(values.T):
            judge(constraints, column, own[np.lexsort((own, codes))], np.cumsum(sizes), allowed)
    return np.asarray(numbers[~allowed])


def checked(population: Population, kept: Booleans) -> Sequence[Threshold]:
    """Tell the owner who is missing, or stop if that is too many."""
    plan, thresholds = population.plan, []
    for table, present, shown in zip(plan.tables, population.is_in, kept, strict=True):
        missing, total = np.flatnonzero(present & ~shown), int(present.sum())
        found = f"{len(missing):,} of {total:,}"
        if len(missing) > plan.max_withheld * total or not shown.any():
            anew = f" {how_to_start_anew(plan)}" if plan.state and plan.state.exists() else ""
            raise DataError(
                f"{table.input}: the rows of {found} people would be withheld, which is over the "
                f"plan's max-withheld of {plan.max_withheld:g}. {_WHY} Export everyone who was "
                f"released before, with all their rows, or raise max-withheld.{anew}"
            )
        if len(missing):
            notify(f"{table.input}: the rows of {found} people are withheld. {_WHY}")
        most = f"at most {100 * plan.max_withheld:g}%"
        thresholds.append(Threshold(f"People withheld from {table.output.name}", most, found, True))
    return thresholds
