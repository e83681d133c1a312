"""A sheet's cells as text, and where its header is."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from weka_ppdm.data.columns import Floats
from weka_ppdm.support.errors import DataError, notify, quoted

MAX_COLUMNS = 100_000
# The header and the separator are looked for in this many rows.
SAMPLE_ROWS = 200


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """How many cells there are, up to the last that is not blank."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1].strip()), 0)

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Sheet:
    file: str
    # The header's cells, which may be blank.
    names: Sequence[str]
    # Runs of rows by column, to be taken once: one or more. An empty cell's text is null.
    blocks: Iterable[Sequence[pl.Series]]
    # Says where a row is, for a message.
    place: Callable[[int], str]
    separator: str | None = None
    # The columns that a workbook stores as numbers.
    numbers: Mapping[int, Floats] = field(default_factory=dict)
    # The year from which a workbook counts its days.
    epoch: int = 1900
    # As in Origin, with the columns by index.
    hidden: Collection[int] = ()
    refusal: str | None = None


class Cell(NamedTuple):
    row: int
    text: str


@dataclass(frozen=True)
class Cells:
    """Trimmed text from a run of one column's rows, with null for a missing value.

    With `codes`, each text stands once, and a row's code is its text's index.
    """

    texts: pl.Series
    codes: pl.Series | None = None
    first_row: int = 0

    def by_row(self, values: pl.Series) -> pl.Series:
        """A value for each row, from one for each text."""
        return values if self.codes is None else values.gather(self.codes)

    def count(self, marked: pl.Series) -> int:
        """How many rows have a text that is marked."""
        return int(self.by_row(marked).sum()) if marked.any() else 0

    def first(self, marked: pl.Series) -> Cell | None:
        if not marked.any():
            return None
        row = int(self.by_row(marked).arg_true()[0])
        return Cell(self.first_row + row, self.by_row(self.texts)[row])


@dataclass(frozen=True)
class NamedCells:
    """A whole column, which can be gone through any number of times."""

    name: str
    grid: Sheet
    runs: Callable[[], Iterator[Cells]]
    century: int | None = None
    # Where one row had a say in how others were read.
    doubts: list[DataError] = field(default_factory=list)

    def __iter__(self) -> Iterator[Cells]:
        return self.runs()

    def any(self, test: Callable[[pl.Series], pl.Series]) -> bool:
        return any(test(cells.texts).any() for cells in self)

    def error(self, cell: Cell, problem: str) -> DataError:
        value = f"{quoted(cell.text)} in {quoted(self.name)}"
        return DataError(f"{self.grid.place(cell.row)}: {value} {problem}")

    def types_flag(self, kind: str) -> str:
        return f"--types {quoted(f'{self.name}={kind}', 120)}"

    def notify(self, message: str) -> None:
        notify(f"{self.grid.file}: in {quoted(self.name)}, {message}")


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pl.Series]:
    return [
        pl.Series([row[i] or None if i < len(row) else None for row in rows], dtype=pl.String)
        for i in range(width)
    ]


def find_header(sample: Sequence[Row], chosen: int | None, file: str) -> Row:
    """The row that names the columns, among the first rows that are not empty."""
    if not sample:
        raise DataError(f"{file} is empty. It needs a row that names the columns.")
    if max(len(row.cells) for row in sample) > MAX_COLUMNS:
        raise DataError(f"{file} is over the limit of {MAX_COLUMNS:,} columns. Use sparse ARFF.")
    if chosen == 0:
        return Row(0, [""] * max(len(row.cells) for row in sample))
    if chosen is not None:
        if header := next((row for row in sample if row.number == chosen), None):
            return header
        raise DataError(f"{file}: row {chosen} has no names. Correct --header-row.")
    at = _count_title_rows(sample)
    if at:
        notify(
            f"{file}: took row {sample[at].number} as the header, and skipped what is above it, "
            f"from {quoted(sample[0].filled[0])}. --header-row names another."
        )
    return sample[at]


def _count_title_rows(sample: Sequence[Row]) -> int:
    extents = Counter(row.extent for row in sample)
    usual = max(extents, key=lambda extent: (extents[extent], extent))
    fullest = max(len(row.filled) for row in sample if row.extent == usual)
    for at, row in enumerate(sample[:-1]):
        set_apart = sample[at + 1].number > row.number + 1 or row.filled[0].startswith("#")
        short = row.extent < usual and (set_apart or 2 * len(row.filled) <= fullest)
        if not short and not (len(row.filled) == 1 and fullest > 2):
            return at
    return len(sample) - 1
