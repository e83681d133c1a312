"""A sheet of an .xls or .ods workbook as a grid."""

import io
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl.xml.functions import iterparse, localname

from weka_ppdm.formats.native import UnparsedError, parsed
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import Sheet
from weka_ppdm.formats.sheets.xlsx_layout import SheetLayout
from weka_ppdm.formats.sheets.xlsx_reader import (
    MAX_ROWS,
    chosen_title,
    filled_rows,
    grid_of,
    text_of,
    unpacked,
)
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, PPDMError, notify

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_grid(stream: BinaryIO, file: str, options: ReadOptions) -> Sheet:
    content = stream.read()
    damaged = "is damaged, has a password or is no workbook. Save it again, or as xlsx."
    try:
        with progress.step(f"Reading {Path(file).name}"):
            layouts = _ods_layouts(content, file)
            sheets = parsed("workbook", content)
    except (PPDMError, MemoryError):
        raise
    except UnparsedError as error:
        raise DataError(f"{file} {str(error) or damaged}") from error
    except Exception as error:  # damage shows as almost any error of zipfile or XML
        raise DataError(f"{file} {damaged}") from error
    cells = {title: rows for title, _, rows in sheets}
    title = chosen_title(
        {title: shown for title, shown, _ in sheets},
        lambda title: any(cell != "" for row in cells[title] for cell in row),
        options.sheet,
        file,
    )
    if title not in layouts:
        notify(f"{file}: hidden rows and columns are read like any other. xlsx would show them.")
    texts = ([text_of(_plain(x), options.decimal or ".") for x in row] for row in cells[title])
    rows = filled_rows(enumerate(texts, 1))
    return grid_of(title, rows, layouts.get(title, SheetLayout()), 1900, file, options)


def _plain(value: Any) -> Any:
    """calamine gives 7 as 7.0, which would be another label."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return int(value) if is_whole else value


def _ods_layouts(content: bytes, file: str) -> dict[str, SheetLayout]:
    """What each sheet hides, which calamine does not tell. Any other workbook has none."""
    if not content.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(unpacked(content, file)) as archive:
        xml = archive.read("content.xml") if "content.xml" in archive.namelist() else b"<none/>"
    layouts, layout, row, column = {}, SheetLayout(), 1, 0
    for _, node in iterparse(io.BytesIO(xml)):
        tag, hidden = localname(node), node.get(f"{_TABLE}visibility", "visible") != "visible"
        if tag == "table-column":
            span = range(column, column := column + _repeats(node, "columns"))
            layout.hidden_columns += [span] * hidden
        elif tag == "table-row":
            first, row = row, row + _repeats(node, "rows")
            layout.hidden_rows.update(range(first, min(row, MAX_ROWS + 1)) if hidden else ())
            node.clear()
        elif tag == "table":
            layouts[node.get(f"{_TABLE}name")] = layout
            layout, row, column = SheetLayout(), 1, 0
    return layouts


def _repeats(node: Any, what: str) -> int:
    return max(int(node.get(f"{_TABLE}number-{what}-repeated", 1)), 1)
