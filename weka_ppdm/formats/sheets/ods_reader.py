"""A sheet of an OpenDocument workbook as a grid."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from openpyxl.xml.functions import iterparse, localname

from weka_ppdm.formats import native
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import Sheet
from weka_ppdm.formats.sheets.xlsx_layout import SheetLayout
from weka_ppdm.formats.sheets.xlsx_reader import (
    MAX_ROWS,
    chosen_sheet,
    filled_rows,
    grid_of,
    plain_number,
    text_of,
    unpacked,
)
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, PPDMError

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_CODE = re.compile(r"0[0-9]{1,30}|[0-9( )]{0,30}[0-9](-[0-9]{1,30}){1,9}")


@dataclass
class _OdsLayout(SheetLayout):
    """What calamine does not tell."""

    # The rows, the columns and the text of cells that show a code or an error.
    shown: list[tuple[slice, slice, str]] = field(default_factory=list)

    def add_cells(self, row: Any, first: int, end: int) -> None:
        column = 0
        for cell in row:
            start, column = column, column + _repeats(cell, "columns")
            if (paragraph := cell.find(f"{_TEXT}p")) is not None:
                if _is_code_or_error(cell, text := "".join(paragraph.itertext())):
                    self.shown.append((slice(first - 1, end - 1), slice(start, column), text))
            elif cell.get(f"{_TABLE}formula") and not cell.get(f"{_OFFICE}value-type"):
                self.results.setdefault(start, {})[first] = None


def read_grid(stream: BinaryIO, file: str, options: ReadOptions) -> Sheet:
    content = stream.read()
    damaged = "is damaged, has a password or is no ods workbook. Save it again, or as xlsx."
    try:
        with progress.step(f"Reading {Path(file).name}"):
            layouts = _layouts(content, file)
            sheet = chosen_sheet(native.parsed("ods", content), options.sheet, file)
            layout, rows = layouts[sheet["title"]], sheet["rows"]
    except (PPDMError, MemoryError):
        raise
    except native.UnparsedError as error:
        raise DataError(f"{file} {str(error) or damaged}") from error
    except Exception as error:  # damage shows as almost any error of zipfile or XML
        raise DataError(f"{file} {damaged}") from error
    for down, across, text in layout.shown:
        for row in rows[down]:
            row[across] = [text] * len(row[across])
    texts = ([text_of(plain_number(x), options.decimal or ".") for x in row] for row in rows)
    return grid_of(sheet["title"], filled_rows(enumerate(texts, 1)), layout, 1900, file, options)


def _layouts(content: bytes, file: str) -> dict[str, _OdsLayout]:
    with zipfile.ZipFile(unpacked(content, file)) as archive:
        xml = archive.read("content.xml")
    layouts, layout, row, column = {}, _OdsLayout(), 1, 0
    for _, node in iterparse(io.BytesIO(xml)):
        tag, hidden = localname(node), node.get(f"{_TABLE}visibility", "visible") != "visible"
        if tag == "table-column":
            span = range(column, column := column + _repeats(node, "columns"))
            layout.hidden_columns += [span] * hidden
        elif tag == "table-row":
            first, row = row, row + _repeats(node, "rows")
            layout.hidden_rows.update(range(first, min(row, MAX_ROWS + 1)) if hidden else ())
            layout.add_cells(node, first, row)
            node.clear()
        elif tag == "table":
            layouts[node.get(f"{_TABLE}name")] = layout
            layout, row, column = _OdsLayout(), 1, 0
    return layouts


def _is_code_or_error(cell: Any, text: str) -> bool:
    if cell.get(f"{_OFFICE}value-type") != "float":
        return text.startswith("#") and "error" in cell.attrib.values()
    if not _CODE.fullmatch(text):
        return False
    return float(re.sub("[^0-9]", "", text)) == float(cell.get(f"{_OFFICE}value"))


def _repeats(node: Any, what: str) -> int:
    return max(int(node.get(f"{_TABLE}number-{what}-repeated", 1)), 1)
