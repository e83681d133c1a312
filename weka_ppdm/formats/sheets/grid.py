"""A sheet's cells as text, and where its header is."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from weka_ppdm.columns import Floats
from weka_ppdm.errors import DataError, notify, quoted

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
class Grid:
    file: str
    # The header's cells, which may be blank.
    names: Sequence[str]
    # Text, with null for an empty cell.
    columns: Sequence[pl.Series]
    # Says where a row is, for a message.
    place: Callable[[int], str]
    separator: str | None = None
    # The columns that a workbook stores as numbers.
    numbers: Mapping[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Cells:
    """One column's trimmed text, with null for a missing value.

    With `codes`, each text stands once, and a row's code is its text's index.
    """

    name: str
    texts: pl.Series
    codes: pl.Series | None
    grid: Grid

    def by_row(self, values: pl.Series) -> pl.Series:
        """A value for each row, from one for each text."""
        return values if self.codes is None else values.gather(self.codes)

    def error(self, wrong: pl.Series, problem: str) -> DataError:
        """About the first row whose text `wrong` marks."""
        row = int(self.by_row(wrong).arg_true()[0])
        value = f"{quoted(self.by_row(self.texts)[row])} in {quoted(self.name)}"
        return DataError(f"{self.grid.place(row)}: {value} {problem}")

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
