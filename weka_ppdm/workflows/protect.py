"""Protect a file: read it, run a method, and write the release with its state, or nothing."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import write_parts
from weka_ppdm.methods.learner import Learner
from weka_ppdm.privacy import public
from weka_ppdm.privacy.ledger import charged
from weka_ppdm.runner.pending import Pending
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Mechanism
from weka_ppdm.support.errors import notify
from weka_ppdm.support.files import check_takes_files, check_writable, whole_file
from weka_ppdm.workflows.convert import Conversion, Written
from weka_ppdm.workflows.holdout import notify_held_out
from weka_ppdm.workflows.queries.ledger import last_receipt
from weka_ppdm.workflows.reading import naming


@dataclass(frozen=True, kw_only=True)
class Protection(Conversion):
    runner: Runner[Mechanism[Any]]
    state_output: Path | None = None
    and_evaluate: bool = False
    evaluation_clusters: int | None = None

    def __call__(self, source: Path, output: Path) -> Written:
        self.check(source, output)
        parts = self.read(source)
        with naming(source):
            pending = self.release(LocalSource.streaming(parts), parts.guarantees, source)
        evaluation = []
        # Before the file is written, so that a command that fails has changed nothing.
        if self.and_evaluate:
            with naming(source):
                pending = replace(pending, rows=pending.rows.stored("Protecting rows"))
                release = pending.whole()
            from weka_ppdm.evaluation.evaluator import Evaluator

            notify_held_out(pending.method)
            evaluator = Evaluator(parts.whole(), self.evaluation_clusters)
            evaluation.append(str(evaluator.evaluate(release, rerun=self._again)))

        def write() -> None:
            write_parts(pending.parts(), output, force=self.force, formula_guard=self.formula_guard)

        return self.save(pending, write, *evaluation)

    def release(self, rows: Source, earlier: tuple[Guarantee, ...], name: Path | str) -> Pending:
        return self.runner.release(rows, earlier, name=str(name))

    def save(self, pending: Pending, write: Callable[[], None], *evaluation: str) -> Written:
        """Save the state, if `write` succeeds in writing the rows."""
        method, state, paid = pending.method, pending.state, pending.receipt
        report = [*map(str, pending.guarantees), *evaluation]
        if isinstance(method, Learner) and self.runner.state is None:
            # The sizes of centres were paid for, and a format without weights would lose them.
            report.insert(0, method.described(method.restored(state), state.header))
        with charged(paid), ExitStack() as together:
            if (path := self.state_output) is not None:
                stream = together.enter_context(whole_file(path, force=self.force, secret=True))
                stream.write(state.to_bytes())
                stream.flush()
            write()
        if path is not None and (state.seeded or method.cost is None or method.is_experiment):
            notify(f"{path} is as secret as the raw data. Never hand it over with the release.")
        if paid is not None:
            report.append(last_receipt(paid))
        return Written(pending.rows.row_count, "\n\n".join(report))

    def check(self, source: Path, output: Path | None) -> None:
        super().check(source, output)
        if self.state_output is not None:
            written = [] if output is None else [output, sidecar.path_beside(output)]
            used = [source, *written, *self.reading.other_files]
            check_writable(self.state_output, force=self.force, inputs=used)
        if self.runner.ledger is not None:
            # A charge is never refunded, so a folder that takes no files must show now.
            for path in filter(None, [output, self.state_output]):
                check_takes_files(path)

    @property
    def files_beside(self) -> tuple[Path, ...]:
        return (*super().files_beside, *filter(None, [self.state_output]))

    def _again(self, table: Table) -> Release:
        return self.runner.release(LocalSource.of(table), table.guarantees).whole()

    def read(self, source: Path) -> Parts:
        if (state := self.runner.state) is None:
            return self.reading.parts(source)
        method, header = self.runner.scheme, state.header
        if method.cost and (labels := getattr(method, "labels", None)):
            # A value outside the public labels counts as missing: it must not refuse the file.
            named = public.parsed_labels(labels)
            attributes = tuple(
                Attribute(one.name, Kind.STRING, weight=one.weight) if one.name in named else one
                for one in header.attributes
            )
            header = replace(header, attributes=attributes)
        if self.runner.drop is not None or method.named_person or "person" in state.options:
            # These count the file's own attributes, so all must stay in place until then.
            own = self.reading.parts(source).header
            fitted = dict(zip(header.names, header.attributes, strict=True))
            attributes = tuple(fitted.get(one.name, one) for one in own.attributes)
            header = replace(own, attributes=attributes)
        return self.reading.fitted_to(header).parts(source)
