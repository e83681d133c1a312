"""Convert a file."""

from dataclasses import dataclass
from pathlib import Path

from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.io import check_output, write_parts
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
        parts = self.read(source)
        write_parts(parts, output, force=self.force, formula_guard=self.formula_guard)
        return Written(parts.row_count)

    def read(self, source: Path) -> Parts:
        return self.reading.parts(source)

    def check(self, source: Path, output: Path | None) -> None:
        """Refuse early what cannot be written. An `output` that is no file is the caller's."""
        if output is not None:
            check_output(output, force=self.force, inputs=[source, *self.reading.other_files])

    @property
    def files_beside(self) -> tuple[Path, ...]:
        """What the job reads or writes besides its source and its output."""
        return self.reading.other_files
