"""Run a plan, audit the files that it writes, and keep them all with their reports, or none."""

import glob
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.evaluation.risk.audit import Audit
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import check_output, write
from weka_ppdm.support import files
from weka_ppdm.support.errors import Notice, PPDMError
from weka_ppdm.support.files import Output
from weka_ppdm.workflows.plans import intake, previous, verification, weights
from weka_ppdm.workflows.plans.links import Inputs
from weka_ppdm.workflows.plans.making import Making, made_from
from weka_ppdm.workflows.plans.outcome import Outcome
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.reporting import reports
from weka_ppdm.workflows.plans.series import Series, log_of

_DRAFTS = ".weka-ppdm-"


@dataclass(frozen=True)
class Released:
    # Of each output.
    promises: Mapping[Path, Sequence[Guarantee]]
    audit: Audit | None

    @property
    def guarantees(self) -> list[Guarantee]:
        return [one for own in self.promises.values() for one in own]


def release(
    plan: Plan, *, force: bool, formula_guard: bool = True, earlier: Sequence[Path] = ()
) -> Released:
    """`earlier` are releases that were handed over, with which this one must still keep k."""
    earlier = previous.files_in(earlier, plan)
    with ExitStack() as stack:
        if plan.linked:
            stack.enter_context(_folder(plan.output.parent, plan))
        _check_outputs(plan, earlier, force)
        drafts = [stack.enter_context(_draft_beside(table.output)) for table in plan.tables]
        outputs = [table.output for table in plan.tables]
        notices = stack.enter_context(_noted(dict(zip(drafts, outputs, strict=True))))
        series = Series.of(plan)
        inputs = intake.inputs_of(plan)
        making = made_from(plan, inputs, series)
        for made, draft in zip(making.tables, drafts, strict=True):
            verification.check_left_out(made)
            write(made.released, draft, formula_guard=formula_guard)
        outcome = _audited(making, drafts, inputs, series, earlier)
        pages = reports(plan, outcome, notices)
        kept = [*series.secrets(making.placed, drafts), *_outputs(plan, drafts, pages, force)]
        files.write_together(kept)
    series.note()
    return Released({x.plan.output: x.released.guarantees for x in making.tables}, outcome.audit)


def _check_outputs(plan: Plan, earlier: Sequence[Path], force: bool) -> None:
    used = [plan.path, log_of(plan), *earlier, *(table.input for table in plan.tables)]
    used += filter(None, [plan.ledger])
    written: list[Path] = []
    for secret in filter(None, [plan.key, plan.state]) if plan.places_people else ():
        if secret != plan.key or not secret.exists():
            files.check_writable(secret, force=True, inputs=[*used, *written])
        written.append(secret)
    for table in plan.tables:
        check_output(table.output, force=force, inputs=[*used, *written])
        written += [table.output, sidecar.path_beside(table.output)]
    for page in filter(None, [plan.report, plan.copy]):
        files.check_writable(page, force=force, inputs=[*used, *written])
        written.append(page)
    files.remove_drafts(written)


def _audited(
    making: Making, drafts: Sequence[Path], inputs: Inputs, series: Series, earlier: Sequence[Path]
) -> Outcome:
    plan, tables, thresholds, audit = series.plan, making.tables, [], None
    if tables[0].sources is not None:
        views = verification.views_of(plan, tables, drafts, making.units)
        thresholds += [one for view in views for one in verification.verified(view)]
        thresholds += verification.matched(views[0], tables[0])
        thresholds += previous.together(earlier, views, inputs, series) if earlier else ()
        main = max(range(len(tables)), key=lambda at: len(tables[at].raw))
        audit = verification.on_all_quasi_identifiers(plan, views[main], tables[main])
        audit = audit and replace(audit, survey=weights.released_risk(tables[main]))
    return Outcome(
        tables=tables,
        drafts=drafts,
        raw=making.raw,
        release=making.release,
        rerun=making.rerun,
        audit=audit,
        thresholds=[*thresholds, *making.thresholds],
    )


def _outputs(
    plan: Plan, drafts: Sequence[Path], pages: Mapping[Path, str], force: bool
) -> Iterator[Output]:
    readers = files.readers_of(*(table.input for table in plan.tables))
    for table, draft in zip(plan.tables, drafts, strict=True):
        yield Output(table.output, files.read_bytes(draft), readers=readers, force=force)
        if (beside := sidecar.path_beside(draft)).exists():
            content = files.read_bytes(beside)
            yield Output(sidecar.path_beside(table.output), content, readers=readers, force=force)
    for path, page in pages.items():
        yield Output(path, page.encode(), secret=path != plan.copy, readers=readers, force=force)


@contextmanager
def _folder(folder: Path, plan: Plan) -> Iterator[None]:
    """Made if need be, and then removed if nothing is released."""
    is_new = not folder.exists() and folder.parent.is_dir()
    if is_new:
        with files.naming_failures("write", folder):
            files.readers_of(*(table.input for table in plan.tables)).make_folder(folder)
    try:
        yield
    finally:
        with suppress(OSError):
            if is_new:
                folder.rmdir()


@contextmanager
def _draft_beside(output: Path) -> Iterator[Path]:
    with files.naming_failures("write", output):
        unfinished = f".{glob.escape(output.name[:40])}.*.part"
        # A run that was killed has left its draft, which no audit has passed.
        for left in output.parent.glob(f"{_DRAFTS}*"):
            if os.path.lexists(left / output.name) or any(left.glob(unfinished)):
                shutil.rmtree(left, ignore_errors=True)
        folder = tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=output.parent)
    with folder:
        yield Path(folder.name, output.name)


@contextmanager
def _noted(outputs: Mapping[Path, Path]) -> Iterator[dict[str, None]]:
    """Collect the notices for the report, and speak of each draft by its final name."""
    notices: dict[str, None] = {}
    show = warnings.showwarning

    def renamed(message: object) -> str:
        return reduce(lambda text, x: text.replace(str(x), str(outputs[x])), outputs, str(message))

    def note(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, Notice):
            notices[renamed(message)] = None
        show(renamed(message), category, *where, **more)

    with warnings.catch_warnings():
        warnings.showwarning = note
        try:
            yield notices
        except PPDMError as error:
            raise type(error)(renamed(error)) from error
