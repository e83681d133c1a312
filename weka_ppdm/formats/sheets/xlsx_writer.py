"""A table as an Excel workbook of one sheet."""

import datetime
import io
import math
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter

from weka_ppdm.data.columns import DAY, Column
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import iso_pattern
from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.sheets.calendar import EXCEL_DAYS_TO_1970
from weka_ppdm.formats.sheets.csv_writer import date_cells
from weka_ppdm.formats.sheets.texts import MisleadingText, text_series
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, quoted

# Excel's own limits.
MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel counts days from 1900, and wrongly until March of that year.
_FIRST_TRUE_DAY = 61


class _FullPrecision(float):
    """XlsxWriter asks for 16 digits, and a double may need 17."""

    def __format__(self, _spec: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


def write_workbook(parts: Parts, stream: BinaryIO, file: str) -> None:
    if parts.row_count >= MAX_ROWS or len(parts.header.attributes) > MAX_COLUMNS:
        raise DataError(
            f"A sheet holds {MAX_ROWS - 1:,} rows of {MAX_COLUMNS:,} columns, and the table has "
            f"{parts.row_count:,} of {len(parts.header.attributes):,}. Write CSV or Parquet."
        )
    table = parts.whole()
    # In memory, so that no row is ever in a temporary folder.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})
    sheet = book.add_worksheet("data")
    sheet.freeze_panes(1, 0)
    empty_rows = set(range(1, len(table) + 1))
    with progress.step(f"Writing {Path(file).name}", len(table.columns)) as advance:
        for index, attribute in enumerate(table.header.attributes):
            column, style = table.columns[index], None
            if attribute.kind is Kind.DATE:
                shown = iso_pattern(column).replace("'T'", " ").replace("SSS", "000").lower()
                style = book.add_format({"num_format": shown})
                sheet.set_column(index, index, len(shown) + 2)
            for row, value in enumerate([attribute.name, *_values(attribute, column)]):
                if isinstance(value, str):
                    _write_text(sheet, row, index, value, attribute)
                elif value is not None:
                    sheet.write_number(row, index, _FullPrecision(value), style)
                if value is not None and str(value).strip():
                    empty_rows.discard(row)
            advance(1)
        # A row with nothing in it would be skipped when it is read.
        for row in sorted(empty_rows):
            sheet.write_string(row, 0, "?")
        book.close()
    stream.write(content.getbuffer())
    misleading = MisleadingText(table.header)
    misleading.note(table)
    misleading.report(file)


def _values(attribute: Attribute, column: Column) -> list[Any]:
    if attribute.kind is Kind.NUMERIC:
        infinities = {math.inf: "Infinity", -math.inf: "-Infinity"}
        return [None if math.isnan(x) else infinities.get(x, x) for x in column.tolist()]
    if attribute.kind is Kind.DATE:
        texts = date_cells(attribute, column, iso_pattern(column))
        days = (column / DAY + EXCEL_DAYS_TO_1970).tolist()
        return [d if d >= _FIRST_TRUE_DAY else text for d, text in zip(days, texts, strict=True)]
    return text_series(attribute, column).to_list()


def _write_text(sheet: Any, row: int, column: int, text: str, attribute: Attribute) -> None:
    # Excel counts an emoji as two, and XlsxWriter would cut the text in silence.
    if len(text.encode("utf-16-le", "surrogatepass")) > 2 * MAX_CHARACTERS:
        raise DataError(
            f"{quoted(text)} in {quoted(attribute.name)} is longer than the "
            f"{MAX_CHARACTERS:,} characters that a cell holds. Write CSV or ARFF."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such text into the file as XML.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
