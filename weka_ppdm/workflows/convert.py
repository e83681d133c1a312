"""Convert a file."""

from dataclasses import dataclass
from pathlib import Path

from weka_ppdm.formats.io import check_output, write
from weka_ppdm.workflows.reading import Reading


@dataclass(frozen=True)
class Written:
    rows: int
    # For standard output.
    report: str = ""


@dataclass(frozen=True, kw_only=True)
class Conversion:
    """A job from one file to another. A batch sends it to other processes, so it must pickle."""

    reading: Reading
    force: bool = False
    formula_guard: bool = True

    def __call__(self, source: Path, output: Path) -> Written:
        self.check(source, output)
        table = self.reading.read(source)
        write(table, output, force=self.force, formula_guard=self.formula_guard)
        return Written(len(table))

    def check(self, source: Path, output: Path) -> None:
        check_output(output, force=self.force, inputs=[source, *self.reading.other_files])
