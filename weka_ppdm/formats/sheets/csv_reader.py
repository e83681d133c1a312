"""Separated text as a grid. Python's csv module reads any file, and polars the regular ones."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from weka_ppdm import progress
from weka_ppdm.errors import DataError, quoted
from weka_ppdm.formats.arff.blocks import LF, count_byte, count_lone_returns
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import SAMPLE_ROWS, Grid, Row, find_header, text_columns

SEPARATORS = ",;\t|"
MAX_CELL_CHARACTERS = 16 << 20
# Excel may save all of a sheet's 1,048,576 rows, however few are filled.
MAX_EMPTY_ROWS = 1_100_000
# Far above the limit on columns, since those in quotes count too.
MAX_SEPARATORS_IN_LINE = 2_000_000
# Rows may stop short of the header's last cells if those are blank, but each still takes memory.
MAX_OMITTED_CELLS = 10_000_000

_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?(?=[\r\n])')
_NUMBER_WITH_COMMA = re.compile(r"\s*[-+]?[0-9.]+(,[0-9]+)?\s*")
# What `str.strip` would leave.
_NOT_BLANK = r"[^\s\x1c-\x1f]"
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_BATCH_ROWS = 50_000


def read_grid(stream: BinaryIO, file: str, options: ReadOptions, usual: str) -> Grid:
    with progress.step(f"Reading {Path(file).name}"):
        data, separator = _text_and_separator(stream.read(), file, options, usual)
        first = options.header_row or 0
        sample = list(islice(_rows(data, separator, file, first), SAMPLE_ROWS))
        header = find_header(sample, options.header_row, file)

        def body() -> Iterator[Row]:
            rows = _rows(data, separator, file, header.number)
            return (row for row in rows if row.number > header.number)

        def place(index: int) -> str:
            return f"{file}, line {next(islice(body(), index, None)).number}"

        start = next((row.number for row in sample if row.number > header.number), None)
        offset = len(data) if start is None else _offset_of_line(data, start)
        columns = parse_regular(data, separator, len(header.cells), offset)
        columns = columns or _parse_any(body(), header, file)
    return Grid(file, header.cells, columns, place, separator)


def read_rows(data: bytes, file: str, usual: str) -> list[Row]:
    """The rows as they stand, of a file that is no table."""
    data, separator = _text_and_separator(data, file, ReadOptions(), usual)
    return list(_rows(data, separator, file, 0))


def _text_and_separator(
    data: bytes, file: str, options: ReadOptions, usual: str
) -> tuple[bytes, str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    data, separator = _as_utf8(data, file, options.encoding), options.separator
    if hint := _EXCEL_HINT.match(data):
        data, separator = data[hint.end() :], separator or hint[1].decode()
    _check_long_lines(data, separator or SEPARATORS, file)
    return data, separator or _find_separator(data, file, usual, options.header_row or 0)


def _as_utf8(data: bytes, file: str, encoding: str | None) -> bytes:
    if encoding or not data.isascii():
        try:
            data = data.decode(encoding or "utf-8").encode().removeprefix(codecs.BOM_UTF8)
        except UnicodeError as error:
            line = _line_at(data, getattr(error, "start", 0))
            raise DataError(
                f"{file}, line {line}: the text is not {encoding or 'UTF-8'}. Name its encoding, "
                "such as --encoding cp1252 or --encoding utf-16, or save it as CSV UTF-8."
            ) from error
    if (at := data.find(b"\0")) >= 0:
        raise DataError(
            f"{file}, line {_line_at(data, at)} has NUL bytes, which are not text. Remove them, "
            "or give --encoding utf-16 if that is its encoding."
        )
    return data


def _check_long_lines(data: bytes, marks: str, file: str) -> None:
    """The csv module makes all of a row's cells before they can be counted."""
    end = 0
    for at in range(0, len(data), MAX_SEPARATORS_IN_LINE):
        if at >= end and (rest := _REST_OF_LINE.match(data, at)):
            start = max(end, *(data.rfind(ending, end, at) for ending in b"\r\n"))
            end = rest.end()
            if any(data.count(x.encode(), start, end) > MAX_SEPARATORS_IN_LINE for x in marks):
                raise DataError(
                    f"{file}, line {_line_at(data, at)} is over the limit of "
                    f"{MAX_SEPARATORS_IN_LINE:,} separators. Use sparse ARFF."
                )


def _line_at(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + count_lone_returns(data[:offset]) + 1


def _offset_of_line(data: bytes, number: int) -> int:
    lines = io.TextIOWrapper(io.BytesIO(data), "latin-1", newline="")
    return sum(map(len, islice(lines, number - 1)))


def _rows(data: bytes, separator: str, file: str, first: int) -> Iterator[Row]:
    """The rows that are not empty, from line `first` on."""
    skipped = max(first - 1, 0)
    lines = islice(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number, surplus_empty = skipped + 1, 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                surplus_empty -= 1
                yield Row(number, cells)
            elif (surplus_empty := surplus_empty + 1) > MAX_EMPTY_ROWS:
                raise DataError(f"{file} has over {MAX_EMPTY_ROWS:,} empty rows. Remove them.")
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        problem = "a quote is not closed where its cell ends. Write a quote inside quotes twice"
        if "limit" in str(error):
            problem = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
        raise DataError(f"{file}, line {number}: {problem}, or check --separator.") from error


def _find_separator(data: bytes, file: str, usual: str, first: int) -> str:
    """The one that splits the most rows into the same number of cells."""
    samples: dict[str, list[Row]] = {mark: [] for mark in SEPARATORS}
    scores = {}
    for mark, sample in samples.items():
        with suppress(DataError):
            sample.extend(islice(_rows(data, mark, file, first), SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
        # A rarer mark inside the text of a single column does not split it.
        if widths and (len(sample[0].cells) > 1 or 2 * widths.total() > len(sample)):
            scores[mark] = (len(sample[0].cells) > 1) + max(widths.values())
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    best = best or [usual]
    if usual != "," and usual in best:
        return usual
    if "," in best and len(best) < 3:
        other = best[-1] if len(best) == 2 else ";"
        if _has_only_decimal_commas(samples[other], named=len(best) == 2):
            return other
    if len(best) > 1:
        marks = " or ".join(map(quoted, best))
        raise DataError(f"{file}: its cells may be split by {marks}. Choose with --separator.")
    return best[0]


def _has_only_decimal_commas(sample: list[Row], *, named: bool) -> bool:
    """`named` allows commas in the first row, as in 'Weight, kg'."""
    cells = [cell for row in sample[named:] for cell in row.cells if "," in cell]
    plain_start = named or (bool(sample) and "," not in "".join(sample[0].cells))
    return plain_start and bool(cells) and all(map(_NUMBER_WITH_COMMA.fullmatch, cells))


def _parse_any(rows: Iterator[Row], header: Row, file: str) -> list[pl.Series]:
    width = len(header.cells)
    least = header.extent or width
    columns, omitted = text_columns([], width), 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        for row in batch:
            if len(row.cells) < least or (len(row.cells) > width and row.extent > width):
                raise DataError(
                    f"{file}, line {row.number}: the table has {least} columns, but this row has "
                    f"{len(row.cells)}. Correct the row, or check --separator and --header-row."
                )
        omitted += sum(max(width - len(row.cells), 0) for row in batch)
        if omitted > MAX_OMITTED_CELLS:
            raise DataError(
                f"{file}: its rows leave out over {MAX_OMITTED_CELLS:,} cells. "
                "Remove the separators at the end of the header."
            )
        parts = text_columns([row.cells for row in batch], width)
        for column, part in zip(columns, parts, strict=True):
            column.append(part)
    return columns


def parse_regular(
    data: bytes, separator: str, width: int, offset: int = 0
) -> list[pl.Series] | None:
    """The rows from `offset` on, or None unless polars reads them as the csv module would."""
    # Names of our own also keep polars from taking the first bytes for a compressed file's.
    names = separator.join(str(index) for index in range(width))
    body = b"".join([f"{names}\n".encode(), memoryview(data)[offset:]])
    lone_returns = b"\r" in body and count_lone_returns(body)
    if lone_returns or separator not in SEPARATORS or not _quotes_are_regular(body, separator):
        return None
    # polars spends memory on each cell that a row lacks.
    if count_byte(body, LF) * width > 2 * len(body):
        return None
    try:
        frame = pl.read_csv(body, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    if b" " in body:
        frame = frame.select(pl.all().str.strip_chars_start(" "))
    if b" " in body or b'"' in body:
        frame = frame.select(pl.all().replace("", None))
    # polars fills a short row with nulls, so its separators are counted.
    if frame[:, -1].has_nulls():
        inside = pl.all().str.count_matches(separator, literal=True).sum()
        between = body.count(separator.encode()) - sum(frame.select(inside).row(0))
        blank_lines = max(body[len(body.rstrip(b"\r\n")) :].count(b"\n") - 1, 0)
        frame = frame.head(len(frame) - blank_lines)
        if between != (width - 1) * (len(frame) + 1):
            return None
    # Only a row that starts blank can be empty.
    if not frame[:, 0].str.contains(_NOT_BLANK).fill_null(False).all():
        frame = frame.filter(pl.any_horizontal(pl.all().str.contains(_NOT_BLANK)))
    return frame.get_columns()


def _quotes_are_regular(body: bytes, separator: str) -> bool:
    """Whether quotes stand only around whole cells, and none of those starts with a space."""
    if b'"' not in body:
        return True
    codes = np.frombuffer(body + b"\n", np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    edges = list(f'{separator}"\r\n'.encode())
    return bool(
        len(opening) == len(closing)
        and np.isin(codes[opening - 1], edges).all()
        and np.isin(codes[closing + 1], edges).all()
        and (codes[opening + 1] != ord(" ")).all()
    )
