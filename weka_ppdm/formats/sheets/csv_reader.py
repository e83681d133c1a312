"""Separated text as a grid. Python's csv module reads any file, and polars the regular ones."""

import csv
import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import polars as pl

from weka_ppdm.formats.arff.blocks import LF, Block, count_byte, count_lone_returns
from weka_ppdm.formats.buffering import IN_MEMORY, Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.grid import SAMPLE_ROWS, Row, Sheet, find_header, text_columns
from weka_ppdm.formats.sheets.text_blocks import SEPARATORS, from_line, joined, read_text
from weka_ppdm.support.errors import DataError, quoted

MAX_CELL_CHARACTERS = 16 << 20
# Excel may save all of a sheet's 1,048,576 rows, however few are filled.
MAX_EMPTY_ROWS = 1_100_000
# Rows may stop short of the header's last cells if those are blank, but each still takes memory.
MAX_OMITTED_CELLS = 10_000_000

_NUMBER_WITH_COMMA = re.compile(r"\s*[-+]?[0-9.]+(,[0-9]+)?\s*")
# What `str.strip` would leave.
_NOT_BLANK = r"[^\s\x1c-\x1f]"
_BATCH_ROWS = 50_000


@dataclass
class _LimitCounts:
    """What the limits count, over the whole file."""

    surplus_empty_rows: int = 0
    omitted_cells: int = 0


def read_grid(
    stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering, usual: str
) -> Sheet:
    text, separator = _text_and_separator(stream, file, options, buffering, usual)

    def rows_from(line: int) -> Iterator[Row]:
        return _rows(from_line(text, line), separator, _LimitCounts())

    sample = list(islice(rows_from(options.header_row or 0), SAMPLE_ROWS))
    header = find_header(sample, options.header_row, file)
    start = next((row for row in rows_from(header.number) if row.number > header.number), None)
    # The first row and line of each block, from which a row's own line is sought.
    block_starts: list[tuple[int, int]] = []

    def blocks() -> Iterator[list[pl.Series]]:
        body = from_line(text, start.number) if start else []
        rows, together = 0, buffering.block_bytes_for(len(header.cells)) // buffering.block_bytes
        for line, columns in _parse(joined(body, together), separator, header):
            block_starts.append((rows, line))
            rows += len(columns[0])
            yield columns
        if not block_starts:
            yield text_columns([], len(header.cells))

    def place(index: int) -> str:
        row, line = block_starts[bisect_right(block_starts, index, key=lambda one: one[0]) - 1]
        return f"{file}, line {next(islice(rows_from(line), index - row, None)).number}"

    return Sheet(file, header.cells, blocks(), place, separator)


def read_rows(data: bytes, file: str, usual: str) -> list[Row]:
    """The rows as they stand, of a file that is no table."""
    text, separator = _text_and_separator(io.BytesIO(data), file, ReadOptions(), IN_MEMORY, usual)
    return list(_rows(text, separator, _LimitCounts()))


def _text_and_separator(
    stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering, usual: str
) -> tuple[Iterable[Block], str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    text, separator = read_text(stream, file, options, buffering)
    return text, separator or _find_separator(text, file, usual, options.header_row or 0)


def _parse(
    blocks: Iterator[Block], separator: str, header: Row
) -> Iterator[tuple[int, list[pl.Series]]]:
    """Runs of rows by column, each with the line that it starts at."""
    counts = _LimitCounts()
    for block in blocks:
        if columns := parse_regular(block.data, separator, len(header.cells)):
            empty = _count_empty_rows(block.data, columns)
            if counts.surplus_empty_rows + empty <= MAX_EMPTY_ROWS:
                counts.surplus_empty_rows += empty - len(columns[0])
                yield block.start.line, columns
                continue
        rows = _rows(chain([block], blocks), separator, counts, stop_between_blocks=True)
        rows = _checked(rows, header, counts, block.start.file)
        while batch := list(islice(rows, _BATCH_ROWS)):
            yield batch[0].number, text_columns([row.cells for row in batch], len(header.cells))


def _count_empty_rows(data: bytes, columns: list[pl.Series]) -> int:
    spare_lines = count_byte(data, LF) + (not data.endswith(b"\n")) - len(columns[0])
    if spare_lines and b'"' in data:
        return spare_lines - sum(int(one.str.count_matches("\n").sum()) for one in columns)
    return spare_lines


def _rows(
    blocks: Iterable[Block],
    separator: str,
    counts: _LimitCounts,
    *,
    stop_between_blocks: bool = False,
) -> Iterator[Row]:
    """The rows that are not empty. It may stop at the first block that ends where a row does."""
    blocks = iter(blocks)
    if (first := next(blocks, None)) is None:
        return
    file, number = first.start.file, first.start.line

    def lines() -> Iterator[str]:
        for block in chain([first], blocks):
            yield from io.TextIOWrapper(io.BytesIO(block.data), "utf-8", newline="")
            if stop_between_blocks and number == first.start.line + reader.line_num:
                return

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            filled = any(map(str.strip, cells))
            counts.surplus_empty_rows += -1 if filled else 1
            if filled:
                yield Row(number, cells)
            elif counts.surplus_empty_rows > MAX_EMPTY_ROWS:
                raise DataError(f"{file} has over {MAX_EMPTY_ROWS:,} empty rows. Remove them.")
            number = first.start.line + reader.line_num
    except csv.Error as error:
        problem = "a quote is not closed where its cell ends. Write a quote inside quotes twice"
        if "limit" in str(error):
            problem = f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters"
        raise DataError(f"{file}, line {number}: {problem}, or check --separator.") from error


def _find_separator(text: Iterable[Block], file: str, usual: str, first: int) -> str:
    """The one that splits the most rows into the same number of cells."""
    samples: dict[str, list[Row]] = {mark: [] for mark in SEPARATORS}
    scores = {}
    for mark, sample in samples.items():
        with suppress(DataError):
            sample.extend(islice(_rows(from_line(text, first), mark, _LimitCounts()), SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
        # A rarer mark inside the text of a single column does not split it.
        if widths and (len(sample[0].cells) > 1 or 2 * widths.total() > len(sample)):
            scores[mark] = (len(sample[0].cells) > 1) + max(widths.values())
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    # A mark that splits a quoted cell leaves its quotes behind.
    whole = [mark for mark in best if not any('"' in "".join(row.cells) for row in samples[mark])]
    best = whole or best or [usual]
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


def _checked(rows: Iterable[Row], header: Row, counts: _LimitCounts, file: str) -> Iterator[Row]:
    width = len(header.cells)
    least = header.extent or width
    for row in rows:
        if (count := len(row.cells)) < least or (count > width and row.extent > width):
            raise DataError(
                f"{file}, line {row.number}: the table has {least} columns, but this row has "
                f"{count}. Correct the row, or check --separator and --header-row."
            )
        counts.omitted_cells += max(width - count, 0)
        if counts.omitted_cells > MAX_OMITTED_CELLS:
            raise DataError(
                f"{file}: its rows leave out over {MAX_OMITTED_CELLS:,} cells. "
                "Remove the separators at the end of the header."
            )
        yield row


def parse_regular(data: bytes, separator: str, width: int) -> list[pl.Series] | None:
    """The rows, or None unless polars reads them as the csv module would."""
    # Names of our own also keep polars from taking the first bytes for a compressed file's.
    names = separator.join(str(index) for index in range(width))
    body = f"{names}\n".encode() + data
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
    longest = pl.max_horizontal(pl.all().str.len_bytes().max()).fill_null(0)
    if len(data) > MAX_CELL_CHARACTERS and frame.select(longest).item() > MAX_CELL_CHARACTERS:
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
