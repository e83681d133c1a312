"""Learn a model from a file, test it, and save it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header
from weka_ppdm.data.parts import Parts
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.learner import Learner
from weka_ppdm.privacy.ledger import charged
from weka_ppdm.runner.run import Runner
from weka_ppdm.support.errors import UsageError, notify, printable
from weka_ppdm.support.files import check_takes_files, check_writable, same_file
from weka_ppdm.workflows.models.rows import rows_for
from weka_ppdm.workflows.models.scores import score_text
from weka_ppdm.workflows.queries.ledger import last_receipt
from weka_ppdm.workflows.reading import Reading, naming


@dataclass(frozen=True, kw_only=True)
class Learning:
    """A charge is never refunded, so all that can be refused is refused before the fit."""

    runner: Runner[Learner[Any]]
    reading: Reading
    output: Path
    test: Path | None = None
    force: bool = False

    def __call__(self, source: Path) -> str:
        """What there is to print: the model, its Guarantee, the charge and the score."""
        self.check(source)
        parts = self.reading.parts(source)
        test = self.test_rows(parts.header)
        return self.learn(LocalSource.streaming(parts), parts.guarantees, str(source), test)

    def check(self, source: Path) -> None:
        used = [source, *filter(None, [self.test]), *self.reading.other_files]
        check_writable(self.output, force=self.force, inputs=used)
        if self.runner.ledger is None:
            return
        check_takes_files(self.output)
        if self.test and same_file(self.test, source):
            raise UsageError("--test on the training rows is exact, so no ledger can pay for it.")

    def test_rows(self, header: Header) -> Parts | None:
        """`header` is the training rows'."""
        if self.test is None:
            return None
        kept, key = header.keep(self.runner.kept(header)), self.runner.key_in(header)
        wanted = tuple(one for one in kept.attributes if one.name != key)
        # Neither the class's position nor the care that epsilon needs applies to these rows.
        options = replace(self.reading.options, rows_apart=False)
        return rows_for(wanted, self.test, Reading(options))

    def learn(
        self, rows: Source, earlier: tuple[Guarantee, ...], name: str, test: Parts | None
    ) -> str:
        with naming(name):
            state, paid = self.runner.paid_fit(rows, name, earlier)
        with charged(paid):
            model = self.runner.scheme.model_of(state)
            report = [str(model), *([last_receipt(paid)] if paid else [])]
            if test is not None:
                report.append(
                    f"NOT PRIVATE: these figures come from the raw rows of "
                    f"{printable(str(self.test))}. Do not publish them.\n{score_text(model, test)}"
                )
            model.save(self.output, force=self.force)
        if model.secret:
            notify(f"{self.output} is not differentially private. Read its Guarantee.")
        return "\n\n".join(report)
