"""Plans whose parts make sense alone, and together would break a promise."""

from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.privacy.roles.topics import Topic, topics_of
from weka_ppdm.support.errors import UsageError, listed, quoted
from weka_ppdm.workflows.plans.plan import Plan


def check_plan(plan: Plan) -> None:
    for table in plan.tables:
        _check_survey(table)
        _check_copies(table, plan)
        _check_intervals(table, plan)
    _check_people(plan)
    if plan.ledger is not None and not plan.rows_apart:
        raise UsageError("No step is differentially private, so a ledger has nothing to charge.")


def _check_survey(plan: Plan) -> None:
    for role in (Role.WEIGHT, Role.HOUSEHOLD):
        if len(named := plan.having(role)) > 1:
            raise UsageError(f"{listed(named)} have the role {role}. Keep one, and drop the rest.")
    noisy = [step.name for step in plan.steps if step.cost or isinstance(step, LocationMethod)]
    if noisy and plan.weight is not None:
        raise UsageError(f"The promise of {noisy[0]} would not cover a weight. Change it to drop.")
    codes = [x for x in plan.having(Role.PSEUDONYM) if x != plan.person and x not in plan.links]
    if homes := [name for name in codes if Topic.HOUSEHOLD in topics_of(name)]:
        raise UsageError(
            f"A pseudonym for {listed(homes)} would show who lives together, and whole households "
            "are mostly unique. Give it the role household."
        )


def _check_copies(table: Plan, plan: Plan) -> None:
    """A join would set a quasi-identifier's exact copy beside it."""
    for name in plan.quasi:
        if name not in table.roles or not table.roles[name].is_released:
            continue
        first = next(one for one in plan.tables if one.roles.get(name) is Role.QUASI)
        if table.roles[name] is not Role.QUASI or table.coarsen.get(name) != first.coarsen.get(
            name
        ):
            raise UsageError(
                f"{quoted(name)} is a quasi-identifier in {quoted(first.name)}. Give it the same "
                f"role and rule in {quoted(table.name)}, or drop it there."
            )


def _check_intervals(table: Plan, plan: Plan) -> None:
    for name, rule in table.derive.items():
        is_dated = rule.unit == "days" and len(rule.attributes) == 1
        if is_dated and rule.attributes[0] in plan.shifted and table.roles[name].is_released:
            raise UsageError(
                f"{quoted(name)} would tell the true {quoted(rule.attributes[0])}, and so undo the "
                "shift. Count it from another of the person's dates."
            )


def _check_people(plan: Plan) -> None:
    if plan.person is None and (plan.can_be_joined or plan.state):
        raise UsageError(
            "Linked tables and a state need to know whose row it is. Name the first table's key "
            'with person = "NAME".'
        )
    if plan.can_be_joined and not plan.ends_in_classes:
        raise UsageError(
            "Pseudonyms and linked tables let rows be joined, so every step must be one of "
            "k-anonymity that shuffles and takes a blank for a value. The last must cover all the "
            "quasi-identifiers, and none any other attribute."
        )
    if stray := [name for table in plan.linked for name in table.having(Role.HOUSEHOLD)]:
        raise UsageError(f"Only the first table has a household. Change {listed(stray)} to drop.")
