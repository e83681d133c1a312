"""Rows through polars' CSV engine, with exactly the general parser's result or none.

A CSV engine misreads ARFF's quotes and escapes, so it is never asked to read them. A scan of the
bytes decides whether a block must first be rewritten with one comma between values. polars then
parses the numbers, and hands over other cells as they are written, for the tokeniser to read once
per token. A row whose every cell is one whole value can mean nothing else, so a wrong guess by
the scan can cost time but never change a value.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Column, Columns, Floats
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.blocks import BLOCK_BYTES, LF, Block, count_byte, count_lone_returns
from weka_ppdm.formats.arff.tokens import as_token, single_value
from weka_ppdm.formats.arff.values import ValueReader

Codes = NDArray[np.uint8]

_COMMA, _SPACE, _QUESTION_MARK = b", ?"
# Stands in for a comma inside quotes.
_HIDDEN_COMMA = b"\x1f"
# Stands in for the line end after a weight.
_END_AFTER_WEIGHT = b"\x1e"
_SAMPLE_BYTES = 4096
_FEW_LABELS = 100
# Comparing a column with this many labels is quicker than hashing it.
_COMPARED_LABELS = 6
_SPARSE_ROW = re.compile(rb"^[\0-\t\v- ,]*+\{", re.MULTILINE)
_WEIGHT_END = re.compile(rb"\}[\0-\t\v- ,]*+$", re.MULTILINE)
_NUMBER_START = re.compile(rb"[-0-9]")
# A whole line, or the end of one where no later quote could make the % part of a value.
_COMMENT = re.compile(rb"""%(?:(?<![^\n]%).*|(?<=[\0- ,]%)[^\n'"%]*+$)""", re.MULTILINE)


def parse_fast(block: Block, header: Header, readers: Sequence[ValueReader]) -> Table | None:
    """None means that the block needs the general parser, if only to word an error."""
    data = block.data
    if _HIDDEN_COMMA in data or len(data) > 2 * BLOCK_BYTES or header.of_kind(Kind.RELATIONAL):
        return None
    if count_lone_returns(data):
        data = data.replace(b"\r", b"\n")
    if b"%" in data:
        data = _COMMENT.sub(b"", data)
    # Stripping copies the block, so a single line end is left in place.
    data = data.strip() if data[-3:].count(b"\n") > 1 else data.lstrip()
    if not data:
        return Table.empty(header)
    if b"}" in data and _WEIGHT_END.search(data):
        if _END_AFTER_WEIGHT in data or _SPARSE_ROW.search(data):
            return None
        cells = _as_cells(data).replace(b"}\n", b"}" + _END_AFTER_WEIGHT).replace(b"\n", b",{1}\n")
        return _read_cells(cells.replace(_END_AFTER_WEIGHT, b"\n"), header, readers, weighted=True)
    sample = data[: data.find(b"\n", _SAMPLE_BYTES) + 1 or None].replace(b"\r\n", b"\n")
    if _as_cells(sample).strip() == sample.strip():
        table = _read_cells(data, header, readers, rows=block.most_lines)
        if table is not None:
            return table
    return _read_cells(_as_cells(data), header, readers)


def _read_cells(
    cells: bytes,
    header: Header,
    readers: Sequence[ValueReader],
    *,
    weighted: bool = False,
    rows: int | None = None,
) -> Table | None:
    numeric = [attribute.kind is Kind.NUMERIC for attribute in header.attributes]
    schema = {str(i): pl.Float64 if is_number else pl.String for i, is_number in enumerate(numeric)}
    if weighted:
        schema["weight"] = pl.String
    # polars spends memory on each surplus cell of the first row, and on each cell a row lacks.
    rows = rows or count_byte(cells, LF) + (not cells.endswith(b"\n"))
    first_row = cells[: cells.find(b"\n") + 1 or None]
    if first_row.count(b",") >= len(schema) or rows * len(schema) > len(cells):
        return None
    # Without a line of names, polars could take a first cell for a BOM or a zlib stream.
    names = b"" if _NUMBER_START.match(cells) else f"{','.join(schema)}\n".encode()
    try:
        frame = pl.read_csv(
            names + cells,
            has_header=bool(names),
            schema=schema,
            quote_char=None,
            # Looking for them slows polars down.
            null_values="?" if _QUESTION_MARK in cells else None,
        )
        if not _nulls_are_question_marks(frame, cells):
            return None
        weights = _read_weights(frame.drop_in_place("weight")) if weighted else None
        columns = [
            series.to_numpy() if is_number else _read_tokens(series, reader)
            for series, is_number, reader in zip(frame, numeric, readers, strict=True)
        ]
    except (pl.exceptions.PolarsError, ValueError):
        return None
    return Table(header, Columns.of(columns), weights)


def _read_weights(series: pl.Series) -> Floats:
    if series.has_nulls() or not series.str.contains(r"^\{[-+.0-9eE]+\}$").all():
        raise ValueError("not weights")
    return series.str.strip_chars("{}").cast(float).to_numpy()


def _as_cells(data: bytes) -> bytes:
    """The same rows, without blank lines, and with commas only between values."""
    codes = np.frombuffer(data + b"\n", np.uint8)
    gaps = (codes <= _SPACE) | (codes == _COMMA)
    if (inside := _inside_quotes(data + b"\n")) is not None:
        gaps &= ~inside
        codes = np.where(inside & (codes == _COMMA), np.uint8(ord(_HIDDEN_COMMA)), codes)
    return _collapse(codes, gaps).tobytes()


def _inside_quotes(data: bytes) -> Booleans | None:
    """Which bytes lie between quotes of the kind that comes first. None if there is no quote."""
    starts = [start for quote in b"'\"" if (start := data.find(quote)) >= 0]
    if not starts:
        return None
    quote = data[min(starts) : min(starts) + 1]
    if b"\\" in data:
        data = data.replace(b"\\\\", b"__").replace(b"\\" + quote, b"__")
    return np.logical_xor.accumulate(np.frombuffer(data, np.uint8) == ord(quote))


def _collapse(codes: Codes, gaps: Booleans) -> Codes:
    """Each run of gaps becomes a line end if it has one, and otherwise a comma."""
    later = gaps.copy()
    later[1:] &= gaps[:-1]
    result = np.where(gaps & (codes != LF), np.uint8(_COMMA), codes)[~later]
    dropped = np.flatnonzero(later)
    feeds = np.flatnonzero(codes[dropped] == LF)
    # The nth dropped byte belongs to the run whose first byte has moved n + 1 places up.
    run_starts = dropped[feeds] - feeds - 1
    result[run_starts[run_starts >= 0]] = LF
    return result


def _nulls_are_question_marks(frame: pl.DataFrame, cells: bytes) -> bool:
    """polars also gives null for the cells that a short row lacks."""
    nulls = sum(series.null_count() for series in frame)
    if not nulls:
        return True
    texts = (series for series in frame if series.dtype == pl.String)
    in_texts = sum(int(series.str.count_matches("?", literal=True).sum()) for series in texts)
    return nulls == count_byte(cells, _QUESTION_MARK) - in_texts


def _read_tokens(series: pl.Series, reader: ValueReader) -> Column:
    if 0 < len(labels := reader.attribute.labels) <= _FEW_LABELS:
        # Most files quote labels as we do, which saves the search for their tokens.
        known = _indices_among(series, [*map(as_token, labels)])
        if np.count_nonzero(np.isnan(known)) == series.null_count():
            return known
    tokens = series.unique().drop_nulls()
    raw = (token.encode().replace(_HIDDEN_COMMA, b",") for token in tokens.to_list())
    values = reader.column([*map(single_value, raw), None])
    indices = series.cast(pl.Enum(tokens)).to_physical()
    if series.has_nulls():
        indices = indices.cast(pl.Int64).fill_null(-1)
    return values.take(indices.to_numpy())


def _indices_among(series: pl.Series, tokens: Sequence[str]) -> Floats:
    """NaN for a cell that is none of them."""
    if len(tokens) > _COMPARED_LABELS or series.has_nulls():
        indices = series.cast(pl.Enum(tokens), strict=False).to_physical()
        return indices.to_numpy().astype(np.float64)
    numbers = np.zeros(len(series), np.uint8)
    for number, token in enumerate(tokens, 1):
        numbers += (series == token).to_numpy() * np.uint8(number)
    return np.where(numbers, numbers - 1.0, np.nan)
