"""A table as separated text."""

import io
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import iso_pattern
from weka_ppdm.data.parts import Parts, cut
from weka_ppdm.data.table import Table
from weka_ppdm.formats.sheets.texts import MisleadingText, guarded, text_series
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, listed, notify, quoted

CHUNK_VALUES = 1_000_000
# Inside quotes, WEKA's CSVLoader knows only Java's escapes, and spreadsheets know none.
_BEYOND_WEKA = r'(?s)^".*["\\\r\n].*"$'
_FIRST_DATE, _LAST_DATE = -62_135_596_800_000, 253_402_300_799_999


def write_rows(parts: Parts, stream: BinaryIO, file: str, separator: str, guard: bool) -> None:
    header, formatter = parts.header, _CsvFormatter(parts, guard)
    stream.write(f"{separator.join(formatter.names())}\n".encode())
    misleading = MisleadingText(header)
    with progress.step(f"Writing {Path(file).name}", parts.row_count) as advance:
        for part in filter(len, parts):
            for chunk in cut([part], max(CHUNK_VALUES // len(header.attributes), 256)):
                stream.write(_lines(formatter.columns(chunk), separator))
                advance(len(chunk))
            misleading.note(part)
    misleading.report(file)
    if beyond := [name for name in header.names if name in formatter.beyond_weka]:
        notify(
            f"{file}: text in {listed(beyond)} has a double quote, a line break or a backslash, "
            "which WEKA's CSVLoader misreads. For WEKA, write ARFF."
        )
    if changed := [name for name in header.names if name in formatter.guarded_names]:
        notify(
            f"{file}: a ' is put before text in {listed(changed)} that a spreadsheet would "
            "run as a formula. Turn that off with --no-formula-guard (formula_guard=False)."
        )


class _CsvFormatter:
    def __init__(self, parts: Parts, guard: bool) -> None:
        self._header, self._guard = parts.header, guard
        self._patterns = dict.fromkeys(parts.header.of_kind(Kind.DATE), "")
        for part in parts if self._patterns else ():
            for index, pattern in self._patterns.items():
                self._patterns[index] = max(pattern, iso_pattern(part.columns[index]), key=len)
        self.guarded_names: set[str] = set()
        self.beyond_weka: set[str] = set()

    def names(self) -> pl.Series:
        names = pl.Series(self._header.names)
        safe = guarded(names) if self._guard else names
        self.guarded_names.update(names.filter(safe != names))
        return _with_quotes(safe)

    def columns(self, chunk: Table) -> list[pl.Series]:
        # All numbers are formatted in one call, or a wide table would pay for each column.
        numeric = self._header.of_kind(Kind.NUMERIC)
        numbers = _number_cells(chunk.stack(numeric).ravel())
        cells = {i: numbers.slice(at * len(chunk), len(chunk)) for at, i in enumerate(numeric)}
        for index, attribute in enumerate(self._header.attributes):
            if attribute.kind is Kind.DATE:
                cells[index] = date_cells(attribute, chunk.columns[index], self._patterns[index])
            elif attribute.kind is not Kind.NUMERIC:
                texts = text_series(attribute, chunk.columns[index])
                safe = guarded(texts) if self._guard else texts
                if not safe.equals(texts):
                    self.guarded_names.add(attribute.name)
                cells[index] = _with_quotes(safe)
                if cells[index].str.contains(_BEYOND_WEKA).any():
                    self.beyond_weka.add(attribute.name)
        return [cells[index] for index in range(len(cells))]


def _with_quotes(texts: pl.Series) -> pl.Series:
    # Excel splits on ; in much of the world, and a formula could start after one.
    # WEKA's CSVLoader takes a bare ' for a quote, and a bare % for the start of a comment.
    needed = texts.str.contains(r'[,;\t|"\r\n\x27%]|^[\s\ufeff]|\s$|^$')
    return ('"' + texts.str.replace_all('"', '""') + '"').zip_with(needed, texts)


def date_cells(attribute: Attribute, column: Floats, pattern: str) -> pl.Series:
    """ISO 8601, which no reader can mistake."""
    if ((column < _FIRST_DATE) | (column > _LAST_DATE)).any():
        raise DataError(f"{quoted(attribute.name)} has a date outside the years 1 to 9999.")
    moments = pl.Series(column, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("ms"))
    length = len(pattern.replace("'", ""))
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.3f").str.head(length)


def _number_cells(column: Floats) -> pl.Series:
    texts = pl.Series(column, nan_to_null=True).cast(pl.String)
    # From 16 digits on, the .0 tells a number from an identifier.
    texts = texts.str.strip_suffix(".0").zip_with(pl.Series(np.abs(column) < 1e15), texts)
    return texts.str.replace("inf", "Infinity") if np.isinf(column).any() else texts


def _lines(columns: list[pl.Series], separator: str) -> bytes:
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    # A row with nothing in it would be skipped when it is read.
    if columns[0].has_nulls() or columns[0].str.starts_with('"').any():
        empty = ~pl.any_horizontal(pl.all().str.contains(r'[^\s"]|(?s)".*".*"').fill_null(False))
        frame = frame.with_columns(pl.when(empty).then(pl.lit("?")).otherwise("0").alias("0"))
    # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
    text = io.BytesIO()
    frame.write_csv(text, include_header=False, separator=separator, quote_style="never")
    if b"\0" in (lines := text.getvalue()):
        raise DataError("Some text has a NUL character, which CSV cannot hold. Write ARFF.")
    return lines
