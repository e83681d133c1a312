"""Rows as text: in Python for small tables and by polars for large ones, to the same bytes."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from weka_ppdm.columns import Column, Floats, Integers
from weka_ppdm.errors import DataError, quoted
from weka_ppdm.formats.arff.numbers import spell_number
from weka_ppdm.formats.arff.tokens import spell
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table

if TYPE_CHECKING:
    import polars as pl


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
        self._labels = {
            attribute.name: _text_series([*map(spell, attribute.labels), "?"])
            for attribute in header.attributes
            if attribute.kind is Kind.NOMINAL
        }

    def rows(self, chunk: Table) -> bytes:
        import polars as pl

        cells = map(self._cells, chunk.header.attributes, chunk.columns)
        frame = pl.DataFrame({str(index): series for index, series in enumerate(cells)})
        text = io.BytesIO()
        frame.write_csv(text, include_header=False, quote_style="never", null_value="?")
        return _without_point_zeros(text)

    def _cells(self, attribute: Attribute, column: Column) -> "pl.Series":
        if attribute.kind is Kind.NUMERIC:
            return _number_series(np.ascontiguousarray(column, np.float64))
        if attribute.kind is Kind.NOMINAL:
            return self._labels[attribute.name].gather(_label_indices(attribute, column))
        return _text_series(_spell_strings(attribute, column))


def _number_series(column: Floats) -> "pl.Series":
    """A series that polars writes as `spell_number` would, but for a final .0."""
    import polars as pl

    series = pl.Series(column, nan_to_null=True)
    if np.fmax.reduce(column) >= 1e16 or np.fmin.reduce(column) <= -1e16:
        return series.cast(pl.String).str.replace_many(["+", "inf"], ["", "Infinity"])
    # Integers are written faster, but have no -0.
    whole = all(_are_whole(part) for part in (column[:16], column))
    return series.cast(pl.Int64) if whole and not np.signbit(column[column == 0]).any() else series


def _are_whole(column: Floats) -> bool:
    return np.array_equal(column, np.trunc(column), equal_nan=True)


def _text_series(spellings: list[str]) -> "pl.Series":
    """No spelling has a NUL, so one can shield a label like 1.0 from `_without_point_zeros`."""
    import polars as pl

    return pl.Series([spelling.replace(".0", ".\x000") for spelling in spellings])


def _without_point_zeros(text: io.BytesIO) -> bytes:
    """polars writes 5 as 5.0. Mending its bytes is faster than any of its other ways to write."""
    codes = np.frombuffer(text.getbuffer(), np.uint8)
    found = codes[:-2] == ord(".")
    found &= codes[1:-1] == ord("0")
    found &= codes[2:] <= ord(",")
    points = np.flatnonzero(found)
    codes[points] = codes[points + 1] = 0
    return codes.tobytes().replace(b"\0", b"")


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
