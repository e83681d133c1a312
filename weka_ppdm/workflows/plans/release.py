"""Run a plan, audit the file that it writes, and keep the release and its report, or nothing."""

import glob
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Kind
from weka_ppdm.data.models import KAnonymity, KMatching, TrajectoryAnonymity
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.evaluation.risk.audit import PLAIN, Audit, Design, audit_source
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import check_output, infers_types, write
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, Notice, PPDMError, listed, notify, printable
from weka_ppdm.workflows.audit import as_seen
from weka_ppdm.workflows.plans import chain, intake, weights
from weka_ppdm.workflows.plans.outcome import Made, Outcome, Threshold
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.reporting import reports
from weka_ppdm.workflows.reading import Reading, naming

_DRAFTS = ".weka-ppdm-"


@dataclass(frozen=True)
class Released:
    guarantees: list[Guarantee]
    audit: Audit | None


def release(plan: Plan, *, force: bool, formula_guard: bool = True) -> Released:
    used = [plan.path, plan.input, _log_of(plan)]
    check_output(plan.output, force=force, inputs=used)
    used += [plan.output, sidecar.path_beside(plan.output)]
    files.check_writable(plan.report, force=force, inputs=used)
    files.remove_drafts([plan.output, sidecar.path_beside(plan.output), plan.report])
    with _draft_beside(plan.output) as draft, _noted(draft, plan.output) as notices:
        _warn_if_released_before(plan)
        raw = intake.admitted(plan)
        with naming(plan.input):
            table = chain.prepared(raw, plan)
        made = chain.protected(table, plan)
        final = weights.reweighted(made, raw, plan)
        write(final, draft, formula_guard=formula_guard)
        after = None if made.source_rows is None else _audited(draft, final.table, plan)
        after = after and replace(after, survey=weights.released_risk(made, raw, plan))
        thresholds: list[Threshold] = []
        outcome = Outcome(
            tables=[Made(plan, raw, final.table, made.source_rows)],
            drafts=[draft],
            raw=raw.keep(raw.header.find(table.header.names)),
            release=made,
            rerun=lambda part: chain.protected(chain.prepared(part, plan), plan),
            audit=after,
            thresholds=thresholds,
        )
        target = table.header.class_index
        named = None if target is None else table.header.names[target]
        outcome = replace(outcome, raw=outcome.raw.with_class(named))
        pages = reports(plan, outcome, notices)
        _keep(draft, pages[plan.report], plan, force)
        if plan.copy in pages:
            plan.copy.write_text(pages[plan.copy], encoding="utf-8")
    return Released(final.guarantees, after)


def _audited(draft: Path, table: Table, plan: Plan) -> Audit | None:
    """Hold the written file to every count that its Guarantees claim."""
    header = table.header
    plain = header.names_at(header.of_kind(Kind.NUMERIC, Kind.NOMINAL, Kind.DATE, Kind.STRING))
    kinds = {name: header.attributes[header.positions[name]].kind.value for name in plain}
    quasi = [name for name in plan.having(Role.QUASI) if name in kinds]
    secret = [name for name in plan.having(Role.SENSITIVE) if name in kinds]
    written = _Rereading(draft, kinds, secret)
    models = [one.privacy_model for one in table.guarantees]
    claims = [model for model in models if isinstance(model, KAnonymity)]
    for claim in claims:
        found = written.audit(claim.quasi, list(claim.sensitive or claim.mixed))
        unmet = found.unmet(claim.k, claim.l, claim.t)
        if claim.mixed and (lone := written.audit(claim.quasi, list(claim.mixed)).disclosed):
            unmet.append(f"A group has just one value of {listed(lone)}.")
        if unmet:
            raise DataError(
                f"As written, {plan.output} fails its audit, so nothing is released. "
                f"{' '.join(unmet)} Write ARFF, which keeps every value as it is."
            )
    for loose in (model for model in models if isinstance(model, KMatching)):
        if (found_k := written.matching(loose.quasi)) < loose.k:
            raise DataError(
                f"As written, a row of {plan.output} matches only {found_k}, not {loose.k}, so "
                "nothing is released. Write ARFF, which keeps every value as it is."
            )
    # Trajectories hide users, whose rows may all be unique.
    if not quasi or any(isinstance(model, TrajectoryAnonymity) for model in models):
        return None
    together = written.audit(quasi, secret)
    claimed = [claim.k for claim in claims]
    if together.k < min(claimed, default=0):
        raise DataError(
            f"On all the quasi-identifiers together k is {together.k}, not {min(claimed)}, so "
            f"nothing is released. In {plan.path}, let one step cover them all."
        )
    if lone := [x for x in together.disclosed if any(x in claim.mixed for claim in claims)]:
        raise DataError(
            f"On all the quasi-identifiers together a group has just one value of {listed(lone)}, "
            f"so nothing is released. In {plan.path}, let one step cover them all."
        )
    if plan.weight is None or written.audit([*quasi, plan.weight], []).groups > together.groups:
        return together
    # The weight was seen to split no group.
    return replace(together, unchecked=tuple(x for x in together.unchecked if x != plan.weight))


class _Rereading:
    """A draft, which is read again only for an audit that needs other columns typed."""

    def __init__(self, draft: Path, kinds: dict[str, str], secret: list[str]) -> None:
        self._draft, self._kinds, self._secret = draft, kinds, set(secret)
        self._readings: dict[frozenset[str], Parts] = {}
        self._audits: dict[tuple[frozenset[str], frozenset[str]], Audit] = {}

    def audit(self, quasi: Sequence[str], secret: list[str]) -> Audit:
        if (key := (frozenset(quasi), frozenset(secret))) not in self._audits:
            self._audits[key] = self._counted(quasi, secret)
        return self._audits[key]

    def matching(self, quasi: Sequence[str]) -> int:
        """The fewest rows that any matches, if a blank matches any value."""
        return self._counted(quasi, [], Design(blanks="any")).k

    def _counted(self, quasi: Sequence[str], secret: list[str], design: Design = PLAIN) -> Audit:
        wanted = (self._secret - set(quasi)).union(secret)
        typed = frozenset(wanted if infers_types(self._draft) else ())
        with warnings.catch_warnings(action="ignore", category=Notice):
            if typed not in self._readings:
                types = {name: self._kinds[name] for name in typed}
                reading = Reading(ReadOptions(types=types, decimal=".", header_row=1))
                self._readings[typed] = as_seen(self._draft, reading, sorted(typed) or None)
            source = LocalSource.streaming(self._readings[typed])
            with naming(self._draft):
                return audit_source(source, quasi, secret or None, None, design)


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
def _noted(draft: Path, output: Path) -> Iterator[dict[str, None]]:
    """Collect the notices for the report, and speak of the draft by its final name."""
    notices: dict[str, None] = {}
    show = warnings.showwarning

    def note(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        text = str(message).replace(str(draft), str(output))
        if issubclass(category, Notice):
            notices[text] = None
        show(text, category, *where, **more)

    with warnings.catch_warnings():
        warnings.showwarning = note
        try:
            yield notices
        except PPDMError as error:
            raise type(error)(str(error).replace(str(draft), str(output))) from error


def _keep(draft: Path, report: str, plan: Plan, force: bool) -> None:
    """The release takes its name first, since that is the step that an open Excel can stop."""
    guarantees, _ = sidecar.read_guarantees(draft)
    with ExitStack() as together:
        page = together.enter_context(files.whole_file(plan.report, force=force, secret=True))
        page.write(report.encode())
        page.flush()
        whole = (
            partial(sidecar.whole_file, guarantees=guarantees) if guarantees else files.whole_file
        )
        output = whole(plan.output, force=force, readers=files.readers_of(plan.input))
        together.enter_context(output).write(draft.read_bytes())
    line = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {plan.input} as {plan.output}"
    try:
        with _log_of(plan).open("a", encoding="utf-8") as log:
            print(printable(line), file=log)
    except OSError as error:
        notify(f"Cannot note this release in {_log_of(plan)}: {error.strerror}.")


def _log_of(plan: Plan) -> Path:
    return plan.path.with_name(f"{plan.path.name}.log")


def _warn_if_released_before(plan: Plan) -> None:
    if _log_of(plan).exists():
        notify(
            f"{plan.path} was released before: see {_log_of(plan)}. If both files are handed over, "
            "and some people are in both, the two releases can undo each other."
        )
