"""A sheet of an Excel workbook as a grid."""

import datetime
import io
import re
import shutil
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import get_column_letter
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import SAMPLE_ROWS, Row, Sheet, find_header, text_columns
from weka_ppdm.formats.sheets.xlsx_codes import as_code
from weka_ppdm.formats.sheets.xlsx_layout import SheetLayout
from weka_ppdm.support import progress
from weka_ppdm.support.errors import (
    DataError,
    PPDMError,
    counted,
    listed,
    notify,
    quoted,
    suggestion,
)

MAX_ROWS = 1_048_576
MAX_CELLS = 30_000_000
MAX_UNPACKED_BYTES = 2 << 30
# Workbooks shrink up to 30 times, and bombs 1,000 times. A small one is harmless either way.
MAX_RATIO = 100
HARMLESS_BYTES = 4 << 20

# Half of a surrogate pair is no text, so it stays as it is written.
_ESCAPE = re.compile("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
# openpyxl reports this of every workbook, whether it says so or not.
_STALE = re.compile(rb"""fullCalcOnLoad\s*=\s*["'][1t]""")


class _Number(str):
    """The text of a cell that holds a number."""


class _WorkbookReader(ExcelReader):  # type: ignore[misc]
    """openpyxl's own deletes x005F_ from texts, so an escaped escape looks like a real one."""

    def read_strings(self) -> None:
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as source:
                for _, node in iterparse(source):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()


def read_grid(stream: BinaryIO, file: str, options: ReadOptions) -> Sheet:
    content = stream.read()
    try:
        with progress.step(f"Reading {Path(file).name}"), warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it passes over.
            warnings.filterwarnings("ignore", module="openpyxl")
            title, rows, layout, epoch = _read_rows(unpacked(content, file), file, options)
    except (PPDMError, MemoryError):
        raise
    except Exception as error:  # damage shows as almost any error of zipfile, XML or openpyxl
        raise DataError(
            f"{file} is damaged, has a password or XML entities, or is not an xlsx workbook. "
            "Save it again from Excel."
        ) from error
    return grid_of(title, rows, layout, epoch, file, options)


def grid_of(
    title: str, rows: list[Row], layout: SheetLayout, epoch: int, file: str, options: ReadOptions
) -> Sheet:
    if cell := layout.uncomputed():
        raise DataError(
            f"{file}: the formula in {get_column_letter(cell[1] + 1)}{cell[0]} was never "
            "calculated. Open the workbook in Excel, and save it."
        )
    first = options.header_row or 0
    sample = list(islice((row for row in rows if row.number >= first), SAMPLE_ROWS))
    header = find_header(sample, options.header_row, file)
    body = [row for row in rows if row.number > header.number]
    refusal = None
    if options.hidden_rows == "skip":
        body = [row for row in body if row.number not in layout.hidden_rows]
    elif not options.hidden_rows and (unseen := layout.hidden_rows & {x.number for x in body}):
        found = f"hides {counted(len(unseen), 'row')}, such as row {min(unseen)}"
        notify(f"{file} {found}. Hidden rows are read like any other: see --hidden-rows.")
        refusal = f"The sheet {found}. To release it, give --hidden-rows keep or skip."
    width = max(len(row.cells) for row in [header, *body])
    _check_size(len(body), len(body) * width, file)
    columns = text_columns([row.cells for row in body], width)
    numbers = {}
    for index in range(width):
        cells = [row.cells[index] if index < len(row.cells) else "" for row in body]
        if all(isinstance(cell, _Number) or cell in ("", "?") for cell in cells):
            numbers[index] = np.array(
                [x.replace(",", ".").strip("?") or "nan" for x in cells], float
            )
    names = [*map(str, header.cells), *[""] * (width - len(header.cells))]

    def place(index: int) -> str:
        return f"{file}, sheet {quoted(title)}, row {body[index].number}"

    hidden = {at for span in layout.hidden_columns for at in span[:width]}
    return Sheet(
        file, names, [columns], place, numbers=numbers, epoch=epoch, hidden=hidden, refusal=refusal
    )


def unpacked(content: bytes, file: str) -> io.BytesIO:
    """A copy with no compression, in which no part can be larger than it claims."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(copy, "w") as plain:
        size = sum(part.file_size for part in packed.infolist())
        if size > min(max(HARMLESS_BYTES, MAX_RATIO * len(content)), MAX_UNPACKED_BYTES):
            raise DataError(
                f"{file} unpacks to {size >> 20:,} MiB, as a compression bomb does. "
                "If you trust it, save it as CSV."
            )
        for part in packed.infolist():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("a compression that workbooks never use")
            with packed.open(part) as source, plain.open(part.filename, "w") as target:
                shutil.copyfileobj(source, target)
    return copy


def _read_rows(
    archive: io.BytesIO, file: str, options: ReadOptions
) -> tuple[str, list[Row], SheetLayout, int]:
    reader = _WorkbookReader(archive, read_only=True, data_only=True, keep_links=False)
    reader.read()
    sheets = {sheet.title: sheet for sheet in reader.wb.worksheets}

    def has_cells(title: str) -> bool:
        rows = _numbered_rows(sheets[title], file)
        return any(cell.value is not None for _, cells in rows for cell in cells)

    shown = {title: sheet.sheet_state == "visible" for title, sheet in sheets.items()}
    sheet = sheets[_chosen_title(shown, has_cells, options.sheet, file)]
    rows = filled_rows(
        (number, [_text(cell, options.decimal or ".") for cell in cells])
        for number, cells in _numbered_rows(sheet, file)
    )
    part = next(link for one, link in reader.parser.find_sheets() if one.name == sheet.title)
    layout = SheetLayout.of(reader.archive.read(part.target))
    layout.stale = bool(_STALE.search(reader.archive.read(reader.parser.workbook_part_name)))
    return sheet.title, rows, layout, max(reader.wb.epoch.year, 1900)


def filled_rows(numbered: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = (Row(*one) for one in numbered)
    return [Row(row.number, row.cells[:extent]) for row in rows if (extent := row.extent)]


def chosen_sheet(sheets: list[dict[str, Any]], wanted: str | int | None, file: str) -> Any:
    """Among those that `native.parsed` gave."""
    titled = {sheet["title"]: sheet for sheet in sheets}

    def has_cells(title: str) -> bool:
        return any(cell != "" for row in titled[title]["rows"] for cell in row)

    shown = {title: sheet["shown"] for title, sheet in titled.items()}
    return titled[_chosen_title(shown, has_cells, wanted, file)]


def _chosen_title(
    shown: Mapping[str, bool], has_cells: Callable[[str], bool], wanted: str | int | None, file: str
) -> str:
    """`shown` says for each sheet's title whether it is visible."""
    if hidden := [title for title in shown if not shown[title]]:
        notify(f"{file} has hidden sheets, which anyone can open: {listed(hidden)}.")
    if wanted is not None:
        choices = {str(number): title for number, title in enumerate(shown, 1)}
        choices |= {title: title for title in shown if isinstance(wanted, str)}
        if str(wanted) in choices:
            return choices[str(wanted)]
        hint = suggestion(str(wanted), shown)
        raise DataError(f"{file} has no sheet {quoted(str(wanted))}. {hint}")
    filled = [title for title in shown if shown[title] and has_cells(title)]
    if len(filled) > 1:
        raise DataError(f"{file} has the sheets {listed(filled)}. Choose one with --sheet.")
    return next(iter(filled or shown))


def _numbered_rows(sheet: Any, file: str) -> Iterator[tuple[int, Any]]:
    # Some programs record a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    count = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        count += len(cells)
        _check_size(number, count, file)
        yield number, cells


def _check_size(rows: int, cells: int, file: str) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise DataError(
            f"{file} is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Save it as CSV."
        )


def _text(cell: Any, decimal: str) -> str:
    match value := cell.value:
        case str():
            return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        case int() | float() if not isinstance(value, bool):
            return number_text(value, cell.number_format, decimal)
    return text_of(value, decimal)


def number_text(value: float, number_format: str, decimal: str) -> str:
    return (as_code(value, number_format) if value >= 0 else None) or text_of(value, decimal)


def plain_number(value: Any) -> Any:
    """xls and ods give 7 as 7.0, which would be another label."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return int(value) if is_whole else value


def text_of(value: Any, decimal: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _Number(repr(value).replace(".", decimal))
        case datetime.datetime():
            return value.isoformat(" ", "milliseconds").removesuffix(" 00:00:00.000")
    return str(value)
