"""A table as separated text."""

import io
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from weka_ppdm import progress
from weka_ppdm.columns import Column, Floats
from weka_ppdm.errors import DataError, listed, notify, quoted
from weka_ppdm.formats.sheets.calendar import iso_pattern
from weka_ppdm.formats.sheets.texts import guarded, report_misleading_text, text_series
from weka_ppdm.header import Attribute, Kind
from weka_ppdm.table import Table

CHUNK_VALUES = 1_000_000
_FIRST_DATE, _LAST_DATE = -62_135_596_800_000, 253_402_300_799_999


def write_rows(table: Table, stream: BinaryIO, file: str, separator: str, guard: bool) -> None:
    attributes = table.header.attributes
    changed: dict[str, None] = {}

    def spell(texts: pl.Series, name: str) -> pl.Series:
        if guard and (safe := guarded(texts)).ne(texts).any():
            changed[name], texts = None, safe
        # Excel splits on ; in much of the world, and a formula could start after one.
        needs_quotes = texts.str.contains(r'[,;\t|"\r\n]|^[\s\ufeff]|\s$|^$')
        return ('"' + texts.str.replace_all('"', '""') + '"').zip_with(needs_quotes, texts)

    def cells(attribute: Attribute, column: Column) -> pl.Series:
        if attribute.kind is Kind.NUMERIC:
            return _number_cells(column)
        if attribute.kind is Kind.DATE:
            return date_cells(attribute, column, patterns[attribute.name])
        return spell(text_series(attribute, column), attribute.name)

    dates = table.header.of_kind(Kind.DATE)
    patterns = {attributes[i].name: iso_pattern(table.columns[i]) for i in dates}
    names = (spell(pl.Series([name]), name)[0] for name in table.header.names)
    stream.write(f"{separator.join(names)}\n".encode())
    step = max(CHUNK_VALUES // len(attributes), 256)
    with progress.step(f"Writing {Path(file).name}", len(table)) as advance:
        for start in range(0, len(table), step):
            chunk = table.take(slice(start, start + step))
            stream.write(_lines(list(map(cells, attributes, chunk.columns)), separator))
            advance(len(chunk))
    report_misleading_text(table, file)
    if changed:
        notify(
            f"{file}: a ' is put before text in {listed(list(changed))} that a spreadsheet would "
            "run as a formula. Turn that off with --no-formula-guard (formula_guard=False)."
        )


def date_cells(attribute: Attribute, column: Floats, pattern: str) -> pl.Series:
    """ISO 8601, which no reader can mistake."""
    if ((column < _FIRST_DATE) | (column > _LAST_DATE)).any():
        raise DataError(f"{quoted(attribute.name)} has a date outside the years 1 to 9999.")
    moments = pl.Series(column, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("ms"))
    length = len(pattern.replace("'", ""))
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.3f").str.head(length)


def _number_cells(column: Floats) -> pl.Series:
    column = np.ascontiguousarray(column, np.float64)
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
