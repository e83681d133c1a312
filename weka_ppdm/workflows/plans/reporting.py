"""The reports of a plan's release."""

from collections.abc import Collection, Iterator
from pathlib import Path

from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.evaluation.report import Treatment, release_report
from weka_ppdm.evaluation.risk.audit import audit
from weka_ppdm.workflows.plans import weights
from weka_ppdm.workflows.plans.outcome import Made, Outcome
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.reading import naming


def reports(plan: Plan, outcome: Outcome, notices: Collection[str]) -> dict[Path, str]:
    """Each page by its file. `notices` grows while the evaluation runs."""
    first, after = outcome.tables[0], outcome.audit
    with naming(plan.input):
        evaluator = Evaluator(outcome.raw, plan.clusters)
        evaluation = evaluator.evaluate(outcome.release, rerun=outcome.rerun)
    page = release_report(
        original=plan.input.name,
        release=plan.output.name,
        guarantees=first.released.guarantees,
        evaluation=evaluation,
        audit=after,
        audit_before=after
        and audit(
            first.raw,
            after.quasi,
            after.sensitive or None,
            weight=plan.weight,
            household=plan.household,
        ),
        treatments=list(_treatments(first)),
        notices=list(notices),
    )
    return {plan.report: page}


def _treatments(made: Made) -> Iterator[Treatment]:
    plan, released = made.plan, made.released
    steps = [one for one in released.guarantees if one.method != "plan"]
    for name in made.raw.header.names:
        done = [str(plan.derive[name])] if name in plan.derive else []
        done += [str(plan.coarsen[name])] if name in plan.coarsen else []
        done += [one.method for one in steps if name in one.protected]
        done += [weights.AVERAGED] * (name == plan.weight)
        kept = ", then ".join(done) or "left as it was"
        is_kept = name in released.header.positions
        yield Treatment(name, plan.roles[name].value, kept if is_kept else "dropped")
