"""Protect a file: read it, run a method, and write the release with its state, or nothing."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.evaluation import Evaluator
from weka_ppdm.formats import sidecar
from weka_ppdm.formats.io import write_parts
from weka_ppdm.methods.differential.base import PrivateMethod
from weka_ppdm.methods.differential.kmeans import DPKMeans
from weka_ppdm.methods.differential.queries.values import text_for
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import public
from weka_ppdm.runner.pending import Pending
from weka_ppdm.support.errors import aligned, notify
from weka_ppdm.support.files import check_writable, naming_failures, whole_file
from weka_ppdm.workflows.convert import Conversion, Written
from weka_ppdm.workflows.queries.ledger import Ledger, charged, receipt
from weka_ppdm.workflows.reading import naming


@dataclass(frozen=True, kw_only=True)
class Protection(Conversion):
    method: Method[Any]
    drop: str | None = None
    shuffle: bool | None = None
    state: State | None = None
    state_output: Path | None = None
    and_evaluate: bool = False
    evaluation_clusters: int | None = None
    ledger: Ledger | None = None

    def __call__(self, source: Path, output: Path) -> Written:
        self.check(source, output)
        parts = self.read(source)
        return self.paying(parts.header, source, lambda: self._protect(parts, source, output))

    def paying(self, header: Header, source: Path | str, run: Callable[[], Written]) -> Written:
        """Charge the ledger, if there is one, before `run` looks at any row."""
        if self.ledger is None:
            return run()
        with naming(source):
            paid = self.ledger._pay_for(self.method, header, self.drop, self.state, str(source))
        with charged(paid):
            written = run()
        report = f"{written.report}\n\n{receipt(paid.history[-1].cost, paid.left)}"
        return replace(written, report=report)

    def pending(self, rows: Source, earlier: tuple[Guarantee, ...]) -> Pending:
        return self.method._release(rows, earlier, self.drop, self.shuffle, self.state)

    def save(self, pending: Pending, write: Callable[[], None], *evaluation: str) -> Written:
        """Save the state, if `write` succeeds in writing the rows."""
        report = [*map(str, pending.guarantees), *evaluation]
        if isinstance(self.method, DPKMeans) and self.state is None:
            report.insert(0, _centres(pending.whole().table))
        with ExitStack() as together:
            if (path := self.state_output) is not None:
                stream = together.enter_context(whole_file(path, force=self.force, secret=True))
                stream.write(pending.state.to_bytes())
                stream.flush()
            write()
        if path is not None and (self.method.seed is not None or not self._is_private):
            notify(f"{path} is as secret as the raw data. Never hand it over with the release.")
        return Written(pending.rows.row_count, "\n\n".join(report))

    def _protect(self, parts: Parts, source: Path, output: Path) -> Written:
        with naming(source):
            pending = self.pending(LocalSource.streaming(parts), parts.guarantees)
        evaluation = []
        # Before the file is written, so that a command that fails has changed nothing.
        if self.and_evaluate:
            with naming(source):
                pending = replace(pending, rows=pending.rows.stored("Protecting rows"))
                release = pending.whole()
            evaluator = Evaluator(parts.whole(), self._clusters(parts.header))
            evaluation.append(str(evaluator.evaluate(release, rerun=self._release)))

        def write() -> None:
            write_parts(pending.parts(), output, force=self.force, formula_guard=self.formula_guard)

        return self.save(pending, write, *evaluation)

    def check(self, source: Path, output: Path | None) -> None:
        super().check(source, output)
        if self.state_output is not None:
            written = [] if output is None else [output, sidecar.path_beside(output)]
            used = [source, *written, *self.reading.other_files]
            check_writable(self.state_output, force=self.force, inputs=used)
        if self.ledger is not None:
            # A charge is never refunded, so a folder that takes no files must show now.
            for path in filter(None, [output, self.state_output]):
                with naming_failures("write", path):
                    tempfile.TemporaryFile(dir=path.resolve().parent).close()

    @property
    def files_beside(self) -> tuple[Path, ...]:
        return (*super().files_beside, *filter(None, [self.state_output]))

    @property
    def _is_private(self) -> bool:
        return isinstance(self.method, PrivateMethod)

    def _release(self, table: Table) -> Release:
        return self.method.protect(table, drop=self.drop, shuffle=self.shuffle, state=self.state)

    def read(self, source: Path) -> Parts:
        if self.state is None:
            return self.reading.parts(source)
        header = self.state.header
        if (labels := getattr(self.method, "labels", None)) and self._is_private:
            # A value outside the public labels counts as missing: it must not refuse the file.
            named = public.parsed_labels(labels)
            attributes = tuple(
                Attribute(one.name, Kind.STRING, weight=one.weight) if one.name in named else one
                for one in header.attributes
            )
            header = replace(header, attributes=attributes)
        if self.drop is not None:
            # `drop` counts the file's own attributes, so all must stay in place until then.
            own = self.reading.parts(source).header
            fitted = dict(zip(header.names, header.attributes, strict=True))
            attributes = tuple(fitted.get(one.name, one) for one in own.attributes)
            header = replace(own, attributes=attributes)
        return self.reading.fitted_to(header).parts(source)

    def _clusters(self, header: Header) -> int:
        labels = () if header.class_index is None else header.attributes[header.class_index].labels
        return getattr(self.method, "clusters", self.evaluation_clusters) or max(2, len(labels))


def _centres(table: Table) -> str:
    """With their sizes, which were paid for, and which a format without weights would lose."""
    assert table.weights is not None

    def text(attribute: Attribute, value: float) -> str:
        return text_for(attribute, value) if attribute.kind is Kind.DATE else f"{value:.6g}"

    rows = [
        [*map(text, table.header.attributes, centre), f"{size:.0f}"]
        for centre, size in zip(table.to_numpy(), table.weights, strict=True)
    ]
    return aligned([[*table.header.names, "noisy size"], *rows])
