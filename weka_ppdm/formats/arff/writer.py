"""A table as ARFF. Small tables are spelled in Python and large ones by polars, to the same bytes."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from weka_ppdm import progress
from weka_ppdm.columns import Column, Floats, Integers
from weka_ppdm.errors import DataError, quoted
from weka_ppdm.formats.arff.declarations import spell_header
from weka_ppdm.formats.arff.guarantees import spell_guarantees
from weka_ppdm.formats.arff.numbers import spell_number
from weka_ppdm.formats.arff.tokens import spell
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table

if TYPE_CHECKING:
    import polars as pl

# Below this, spelling in Python takes less time than importing polars.
FAST_FROM_VALUES = 100_000
CHUNK_VALUES = 1_000_000


def write_arff(table: Table, stream: BinaryIO, file: str) -> None:
    if table.weights is not None and (table.weights != 1).any():
        raise DataError("Row weights are not supported. Remove them.")
    try:
        lines = [*spell_guarantees(table.guarantees), *spell_header(table.header), ""]
        stream.write("\n".join(lines).encode())
        _write_rows(table, stream, file)
    except UnicodeEncodeError as error:
        text = quoted(error.object[max(error.start - 20, 0) : error.end + 20])
        raise DataError(f"The text {text} is not valid Unicode. Correct it.") from error


def _write_rows(table: Table, stream: BinaryIO, file: str) -> None:
    width = len(table.columns)
    fast = len(table) * width >= FAST_FROM_VALUES
    speller = (FastRowSpeller if fast else RowSpeller)(table.header)
    # polars pays for each column of each chunk, so a wide table's chunks must not be too short.
    step = max(CHUNK_VALUES // width, 256)
    with progress.step(f"Writing {Path(file).name}", len(table)) as advance:
        for start in range(0, len(table), step):
            chunk = table.take(slice(start, start + step))
            # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
            stream.write(speller.rows(chunk))
            advance(len(chunk))


class RowSpeller:
    def __init__(self, header: Header) -> None:
        self._labels = [[*map(spell, attribute.labels), "?"] for attribute in header.attributes]

    def rows(self, chunk: Table) -> bytes:
        cells = map(self._cells, chunk.header.attributes, chunk.columns, self._labels)
        return "".join(f"{','.join(row)}\n" for row in zip(*cells, strict=True)).encode()

    @staticmethod
    def _cells(attribute: Attribute, column: Column, labels: Sequence[str]) -> list[str]:
        if attribute.kind is Kind.NUMERIC:
            return [spell_number(value) for value in column.astype(np.float64).tolist()]
        if attribute.kind is Kind.NOMINAL:
            return [labels[index] for index in _label_indices(attribute, column).tolist()]
        return _spell_strings(attribute, column)


class FastRowSpeller:
    def __init__(self, header: Header) -> None:
        import polars as pl

        self._labels = {
            attribute.name: pl.Series([*map(spell, attribute.labels), "?"])
            for attribute in header.attributes
            if attribute.kind is Kind.NOMINAL
        }

    def rows(self, chunk: Table) -> bytes:
        import polars as pl

        cells = map(self._cells, chunk.header.attributes, chunk.columns)
        frame = pl.DataFrame({str(index): series for index, series in enumerate(cells)})
        text = io.BytesIO()
        frame.write_csv(text, include_header=False, quote_style="never", null_value="?")
        return text.getvalue()

    def _cells(self, attribute: Attribute, column: Column) -> "pl.Series":
        import polars as pl

        if attribute.kind is Kind.NUMERIC:
            return _number_series(np.ascontiguousarray(column, np.float64))
        if attribute.kind is Kind.NOMINAL:
            return self._labels[attribute.name].gather(_label_indices(attribute, column))
        return pl.Series(_spell_strings(attribute, column))


def _number_series(column: Floats) -> "pl.Series":
    """A series that polars writes as `spell_number` would. Its own way has 1.0, 1e+16 and inf."""
    import polars as pl

    series = pl.Series(column, nan_to_null=True)
    whole = column == np.trunc(column)
    if not whole.any():
        return series
    # Every double from 1e16 up is whole, and so is infinity.
    unusual = (np.abs(column) >= 1e16) | ((column == 0) & np.signbit(column))
    if not unusual.any() and np.count_nonzero(whole) == series.count():
        return series.cast(pl.Int64)
    texts = series.cast(pl.String).str.strip_suffix(".0")
    if unusual.any():
        texts = texts.str.replace_many(["+", "inf"], ["", "Infinity"])
    return texts


def _label_indices(attribute: Attribute, column: Floats) -> Integers:
    """A missing value gets the index after the last label's."""
    missing = np.isnan(column)
    count = len(attribute.labels)
    wrong = ~missing & ((column < 0) | (column >= count) | (column != np.trunc(column)))
    if wrong.any():
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds {column[wrong][0]}, "
            f"which is not the index of one of its {count} labels."
        )
    return np.where(missing, count, column).astype(np.int64)


def _spell_strings(attribute: Attribute, column: Column) -> list[str]:
    try:
        return ["?" if text is None else spell(text) for text in column.tolist()]
    except TypeError as error:
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds a value that is neither text nor None."
        ) from error
