"""Rows as text: in Python for small tables and by polars for large ones, to the same bytes."""

import io
from typing import TYPE_CHECKING

import numpy as np

from weka_ppdm.data.columns import Column, Floats
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.cells import label_indices, sparse_rows, texts_of, weight_texts
from weka_ppdm.formats.arff.tokens import as_token

if TYPE_CHECKING:
    import polars as pl


def format_rows(header: Header, chunk: Table) -> bytes:
    return "".join(f"{line}\n" for line in _lines(chunk, header)).encode()


def _lines(table: Table, header: Header) -> list[str]:
    if table.columns.sparse is None:
        cells = map(_tokens, header.attributes, table.columns)
        rows = [",".join(row) for row in zip(*cells, strict=True)]
    else:
        rows = [_sparse_line(pairs) for pairs in sparse_rows(table, header, _tokens)]
    weighted = zip(rows, weight_texts(table), strict=True)
    return [row if weight is None else f"{row},{{{weight}}}" for row, weight in weighted]


def _sparse_line(pairs: list[tuple[int, str]]) -> str:
    return "{" + ",".join(f"{index} {text}" for index, text in pairs) + "}"


def _tokens(attribute: Attribute, column: Column) -> list[str]:
    if nested := attribute.nested:
        texts = [None if bag is None else "\n".join(_lines(bag, nested)) for bag in column]
    else:
        texts = texts_of(attribute, column)
    quote = str if attribute.kind is Kind.NUMERIC else as_token
    return ["?" if text is None else quote(text) for text in texts]


class FastRowFormatter:
    """For dense tables."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._labels = {
            attribute.name: _text_series([*map(as_token, attribute.labels), "?"])
            for attribute in header.attributes
            if attribute.kind is Kind.NOMINAL
        }

    def rows(self, chunk: Table) -> bytes:
        import polars as pl

        cells = map(self._cells, self._header.attributes, chunk.columns)
        frame = pl.DataFrame({str(index): series for index, series in enumerate(cells)})
        if chunk.weights is not None:
            # An empty cell would leave a comma, so the last cell carries the weight.
            ends = [f",{{{weight}}}" if weight else "" for weight in weight_texts(chunk)]
            last = frame[:, -1].cast(pl.String).fill_null("?")
            frame.replace_column(frame.width - 1, last + _text_series(ends))
        text = io.BytesIO()
        frame.write_csv(text, include_header=False, quote_style="never", null_value="?")
        return _without_point_zeros(text)

    def _cells(self, attribute: Attribute, column: Column) -> "pl.Series":
        if attribute.kind is Kind.NUMERIC:
            return _number_series(np.ascontiguousarray(column, np.float64))
        if attribute.kind is Kind.NOMINAL:
            return self._labels[attribute.name].gather(label_indices(attribute, column))
        return _text_series(_tokens(attribute, column))


def _number_series(column: Floats) -> "pl.Series":
    """A series that polars writes as `format_number` would, but for a final .0."""
    import polars as pl

    series = pl.Series(column, nan_to_null=True)
    if np.fmax.reduce(column) >= 1e16 or np.fmin.reduce(column) <= -1e16:
        return series.cast(pl.String).str.replace_many(["+", "inf"], ["", "Infinity"])
    # Integers are written faster, but have no -0.
    whole = all(_are_whole(part) for part in (column[:16], column))
    return series.cast(pl.Int64) if whole and not np.signbit(column[column == 0]).any() else series


def _are_whole(column: Floats) -> bool:
    return np.array_equal(column, np.trunc(column), equal_nan=True)


def _text_series(tokens: list[str]) -> "pl.Series":
    """No token has a NUL, so one can shield a label like 1.0 from `_without_point_zeros`."""
    import polars as pl

    return pl.Series([token.replace(".0", ".\x000") for token in tokens])


def _without_point_zeros(text: io.BytesIO) -> bytes:
    """polars writes 5 as 5.0. Mending its bytes is faster than any of its other ways to write."""
    codes = np.frombuffer(text.getbuffer(), np.uint8)
    found = codes[:-2] == ord(".")
    found &= codes[1:-1] == ord("0")
    found &= codes[2:] <= ord(",")
    points = np.flatnonzero(found)
    codes[points] = codes[points + 1] = 0
    return codes.tobytes().replace(b"\0", b"")
