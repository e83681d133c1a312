"""The reports of a plan's release."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from weka_ppdm.data.header import Attribute
from weka_ppdm.data.table import typed_in
from weka_ppdm.evaluation.report import recipient_report, release_report
from weka_ppdm.evaluation.report.codebook import codebook
from weka_ppdm.evaluation.report.recipient import ReleasedFile
from weka_ppdm.evaluation.report.record import DROPPED, Check, File, Record, TableRecord, Treatment
from weka_ppdm.evaluation.risk.audit import Audit, audit
from weka_ppdm.evaluation.sampling import evaluated
from weka_ppdm.evaluation.utility.changes import changes
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support import files
from weka_ppdm.workflows.plans import weights
from weka_ppdm.workflows.plans.coarsening import Shift
from weka_ppdm.workflows.plans.columns import keeping, with_attributes
from weka_ppdm.workflows.plans.mining import Mined
from weka_ppdm.workflows.plans.outcome import Made, Outcome
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.safe_harbor import checklist
from weka_ppdm.workflows.reading import naming

_PSEUDONYM = "replaced by a keyed, one-way code"


def reports(plan: Plan, outcome: Outcome, notices: Collection[str]) -> dict[Path, str]:
    """Each page by its file. `notices` grows while the evaluation runs."""
    tables = [_record_of(*one) for one in zip(outcome.tables, outcome.drafts, strict=True)]
    pages = {plan.report: _for_the_owner(plan, outcome, tables, notices)}
    if plan.copy is not None:
        outputs = (table.output for table in tables)
        files = map(ReleasedFile, outputs, (made.released for made in outcome.tables))
        pages[plan.copy] = recipient_report(list(files), plan.purpose)
    return pages


def _for_the_owner(
    plan: Plan, outcome: Outcome, tables: list[TableRecord], notices: Collection[str]
) -> str:
    mined, now = Mined.of(outcome), datetime.now(UTC)
    with naming(plan.path):
        analyses = [mined.analysed(one) for one in plan.analyses]
    with naming(plan.input):
        evaluation, sample = evaluated(
            mined.raw,
            outcome.release,
            clusters=plan.clusters,
            rerun=outcome.rerun,
            quasi=outcome.audit.quasi if outcome.audit else (),
            people=mined.people,
        )
    treatments = (table.treatments for table in tables)
    record = Record(
        made=now,
        purpose=plan.purpose,
        plan=_file(plan.path, plan.path),
        tables=tables,
        thresholds=[Check(*astuple(one)) for one in outcome.thresholds],
        safe_harbor=checklist(list(zip(outcome.tables, treatments, strict=True)), now),
        analyses=analyses,
        is_weighted=mined.is_weighted,
        is_clustered=mined.people is not None,
        sample=sample,
        several_rows=mined.several_rows,
    )
    return release_report(
        original=plan.input.name,
        release=plan.output.name,
        guarantees=[one for table in tables for one in table.guarantees],
        evaluation=evaluation,
        audit=outcome.audit,
        audit_before=outcome.audit and _audit_before(outcome, outcome.audit, mined),
        record=record,
        notices=list(notices),
    )


def _audit_before(outcome: Outcome, after: Audit, mined: Mined) -> Audit | None:
    """Of the raw rows, counted in the same unit as `after`."""
    first, sensitive = outcome.tables[0], after.sensitive or None
    unit = None if after.people is None else after.people.person
    if len(outcome.tables) == 1:
        found = audit(first.raw, after.quasi, sensitive, person=unit)
        if after.survey is None:
            return found
        weight, household = after.survey.weight, after.survey.household
        by_row = audit(first.raw, after.quasi, weight=weight, household=household)
        return replace(found, survey=by_row.survey)
    counted = {*after.quasi, *after.sensitive}
    if not counted <= set(mined.raw.header.names):
        return None
    raw = keeping(mined.raw, counted)
    if unit is None or mined.people is None or first.people is None:
        return audit(raw, after.quasi, sensitive)
    units = np.zeros(first.people.max() + 1)
    units[first.people] = ranks(typed_in(first.raw, unit)[1])
    raw = with_attributes(raw, [(Attribute(unit), units[mined.people])])
    return audit(raw, after.quasi, sensitive, person=unit)


def _record_of(made: Made, draft: Path) -> TableRecord:
    people = None
    if made.people is not None and made.sources is not None:
        people = len(np.unique(made.people)), len(np.unique(made.people[made.sources]))
    return TableRecord(
        input=_file(made.plan.input, made.plan.input),
        output=_file(made.plan.output, draft),
        rows=(len(made.raw), len(made.released)),
        people=people,
        guarantees=made.released.guarantees,
        treatments=list(_treatments(made)),
        codebook=codebook(made.released),
    )


def _file(name: Path, content: Path) -> File:
    with suppress(OSError):
        if content.is_file():
            return File(name.name, files.digest(content))
    return File(name.name, None)


def _treatments(made: Made) -> Iterator[Treatment]:
    plan, raw, released = made.plan, made.raw, made.released
    steps = [one for one in released.guarantees if one.method != "plan"]
    for index, attribute in enumerate(raw.header.attributes):
        name = attribute.name
        role, at = plan.roles[name], released.header.positions.get(name)
        if at is None and not any(name in one.protected for one in steps[-1:]):
            yield Treatment(name, role.value, DROPPED)
            continue
        done = [str(plan.derive[name])] if name in plan.derive else []
        done += [str(plan.coarsen[name])] if name in plan.coarsen else []
        done += [_PSEUDONYM] * (role is Role.PSEUDONYM)
        done += [one.method for one in steps if name in one.protected]
        done += [weights.AVERAGED] * (name == plan.weight)
        words = ", then ".join(done) or "left as it was"
        is_shifted = isinstance(plan.coarsen.get(name), Shift)
        treatment = Treatment(name, role.value, words, is_shifted=is_shifted)
        if at is not None and made.sources is not None:
            shown = released.header.attributes[at], released.columns[at]
            counted = changes((attribute, raw.columns[index]), shown, made.sources)
            treatment = replace(treatment, changes=counted)
        yield treatment
