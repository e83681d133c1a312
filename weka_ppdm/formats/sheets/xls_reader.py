"""A sheet of a workbook of Excel 2003 or older as a grid."""

from pathlib import Path
from typing import Any, BinaryIO

from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from weka_ppdm.formats import native
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import Sheet
from weka_ppdm.formats.sheets.xlsx_layout import SheetLayout
from weka_ppdm.formats.sheets.xlsx_reader import (
    chosen_sheet,
    filled_rows,
    grid_of,
    number_text,
    plain_number,
    text_of,
)
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError

_DAMAGED = (
    "is damaged, has a password or is no xls workbook, though some programs give that ending to "
    "xlsx, CSV or HTML. Open it in Excel, and save it as xlsx."
)


def read_grid(stream: BinaryIO, file: str, options: ReadOptions) -> Sheet:
    try:
        with progress.step(f"Reading {Path(file).name}"):
            sheets = native.parsed("xls", stream.read(), options.encoding)
    except native.UnparsedError as error:
        raise DataError(f"{file} {str(error) or _DAMAGED}") from error
    sheet = chosen_sheet(sheets, options.sheet, file)
    epoch, decimal = sheet["epoch"], options.decimal or "."
    texts = ([_text(cell, epoch, decimal) for cell in row] for row in sheet["rows"])
    layout = SheetLayout(sheet["hidden_rows"], [range(x, x + 1) for x in sheet["hidden_columns"]])
    return grid_of(sheet["title"], filled_rows(enumerate(texts, 1)), layout, epoch, file, options)


def _text(cell: Any, epoch: int, decimal: str) -> str:
    """As openpyxl would give the same cell of an xlsx workbook."""
    if not isinstance(cell, tuple):
        return text_of(cell, decimal)
    number, number_format, is_date = cell
    if not is_date:
        return number_text(plain_number(number), number_format, decimal)
    start = MAC_EPOCH if epoch == 1904 else WINDOWS_EPOCH
    try:
        return text_of(from_excel(number, start, is_timedelta_format(number_format)), decimal)
    except (OverflowError, ValueError):
        return "#VALUE!"
