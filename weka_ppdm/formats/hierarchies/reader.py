"""A hierarchy in ARX's format: a line for each value, which goes on to ever more general names."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING, Hierarchy, Node
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.exact import exact_formatter
from weka_ppdm.formats.sheets.calendar import look_like_dates, parse_dates
from weka_ppdm.formats.sheets.csv_reader import read_rows
from weka_ppdm.formats.sheets.grid import Cells, NamedCells, Row, Sheet
from weka_ppdm.formats.sheets.numbers import Numbers
from weka_ppdm.formats.sheets.texts import MISSING, as_labels, unguarded
from weka_ppdm.support.errors import DataError, listed, notify, quoted, suggestion
from weka_ppdm.support.files import read_bytes

MAX_LEVELS = 100

_NUMBER = r"\s*(-?[0-9]+(?:\.[0-9]+)?)\s*"
_RANGE = re.compile(rf"[\[\](]?{_NUMBER}(?:-|\u2013|\.\.|, |to){_NUMBER}[\[\])]?")


def read_hierarchy(path: Path, attribute: Attribute, column: Floats) -> Hierarchy:
    paths, lines = read_paths(path, attribute, column)
    paths.setdefault(math.inf, ["", *[ANYTHING] * (len(lines[0]) - 1)])
    # A label that has no line and no row yet will be treated as a missing value.
    for index in range(len(attribute.labels)):
        paths.setdefault(index, paths[math.inf])
    return Hierarchy.of(paths)


def read_paths(
    path: Path, attribute: Attribute, column: Floats
) -> tuple[dict[float, list[str]], list[list[str]]]:
    """The line of each value that has one, with infinity for missing, and all the lines.

    Refuses a file that is no tree, or that lacks a value of `column`.
    """
    lines = _lines(path)
    _check_tree(lines, path)
    present = np.unique(column[~np.isnan(column)])
    by_value: dict[float, Row] = {}
    for value, line in _values(lines, attribute, present):
        if (first := by_value.setdefault(value, line)).cells[1:] != line.cells[1:]:
            raise _two_parents(path, first, line, 0)
    if lacking := [value for value in present.tolist() if value not in by_value]:
        raise _lacks(path, attribute, np.array(lacking), lines)
    if attribute.kind is Kind.NUMERIC:
        _notify_untrue_range(path, {value: by_value[value] for value in present.tolist()})
    return {value: line.cells for value, line in by_value.items()}, [x.cells for x in lines]


def _lines(path: Path) -> list[Row]:
    """Tidied as a table's labels are. A line of one cell is a title or a remark."""
    content = read_bytes(path)
    try:
        content.decode()
    except UnicodeError:
        raise DataError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    rows = [row for row in read_rows(content, str(path), ";") if row.extent > 1]
    if not rows:
        raise DataError(f"{path} is no hierarchy. It needs lines such as Paris;France;Europe;*.")
    ((width, _),) = Counter(row.extent for row in rows).most_common(1)
    if width > MAX_LEVELS:
        raise DataError(f"{path} has {width:,} levels, over the limit of {MAX_LEVELS}.")
    # A spreadsheet's empty columns, before the first.
    margin = min(next(at for at, x in enumerate(row.cells) if x.strip()) for row in rows)
    for row in rows:
        if row.extent != width or not all(map(str.strip, row.cells[margin + 1 : width])):
            raise DataError(
                f"{path}, line {row.number}: a line needs {width - margin} names, as most have, "
                f"but this has {len(row.filled)}. Repeat a name to fill a level."
            )
    cells = iter(_tidied([cell for row in rows for cell in row.cells[margin:width]]))
    return [Row(row.number, list(islice(cells, width - margin))) for row in rows]


def _tidied(texts: Sequence[str]) -> list[str]:
    return as_labels(unguarded(pl.Series(texts, dtype=pl.String))).str.normalize("NFC").to_list()


def _check_tree(lines: Sequence[Row], path: Path) -> None:
    first_with: dict[Node, Row] = {}
    for line in lines:
        for level, (name, parent) in enumerate(pairwise(line.cells)):
            first = first_with.setdefault((level, name), line)
            if first.cells[level + 1] != parent and (name != ANYTHING or not level):
                raise _two_parents(path, first, line, level)


def _two_parents(path: Path, first: Row, second: Row, level: int) -> DataError:
    one, other = (f"{quoted(x.cells[level + 1])} on line {x.number}" for x in (first, second))
    return DataError(
        f"{path} is not a tree: {quoted(second.cells[level])} is under {one}, and under {other}. "
        "Give it one parent, or two names."
    )


def _values(
    lines: Sequence[Row], attribute: Attribute, present: Floats
) -> Iterator[tuple[float, Row]]:
    """The attribute's values that have a line. Other lines, such as a header, are passed over."""
    texts = [line.cells[0] for line in lines]
    if attribute.kind is Kind.NOMINAL:
        labels, by_text = _tidied(attribute.labels), dict(zip(texts, lines, strict=True))
        yield from ((index, by_text[x]) for index, x in enumerate(labels) if x in by_text)
    else:
        # The rows settle whether 1.250 or 01/02/2024 is one value or another.
        readings = _readings(pl.Series(texts), attribute)
        labels, values = [], max(readings, key=lambda one: np.isin(present, one).sum()).tolist()
        yield from (pair for pair in zip(values, lines, strict=True) if math.isfinite(pair[0]))
    gaps = {"", *MISSING} - set(labels)
    yield from ((math.inf, line) for line in lines if line.cells[0] in gaps)


def _readings(texts: pl.Series, attribute: Attribute) -> list[Floats]:
    if attribute.kind is Kind.NUMERIC:
        return [values.to_numpy() for values in Numbers.of(texts).by_mark.values()]
    pattern, readings = DatePattern(attribute.date_pattern), [np.full(len(texts), np.nan)]
    for index, text in enumerate(texts):
        with suppress(DataError):
            readings[0][index] = pattern.parse(text)
    with suppress(DataError):
        dates = texts.set(~look_like_dates(texts), None)
        column = NamedCells(attribute.name, Sheet("", [], [], str), [Cells(dates)].__iter__)
        readings.extend(parse_dates(column, []))
    return readings


def _lacks(path: Path, attribute: Attribute, values: Floats, lines: Sequence[Row]) -> DataError:
    hint = ""
    if attribute.kind is Kind.NOMINAL:
        texts = [attribute.labels[int(index)] for index in values]
        spare = {line.cells[0] for line in lines} - set(attribute.labels)
        if (near := suggestion(texts[0], sorted(spare))).endswith("?"):
            hint = f" The file has {near.removeprefix('Did you mean ')[:-1]}."
    else:
        texts = list(map(str, exact_formatter(attribute, values)(values)))
    example = ";".join([texts[0], *[ANYTHING] * (len(lines[0].cells) - 1)])
    return DataError(
        f"{path} has no line for {listed(texts, 5)} of {quoted(attribute.name)}.{hint} Add a line "
        f"such as {quoted(example)}, or give this attribute no hierarchy."
    )


def _notify_untrue_range(path: Path, lines: dict[float, Row]) -> None:
    """No refusal: a name is free text, and ARX's own file for Adult has 20 under 15-19."""
    for value, line in lines.items():
        for ends in filter(None, map(_RANGE.fullmatch, line.cells[1:])):
            low, high = map(float, ends.groups())
            if low <= high and not low <= value <= high:
                notify(
                    f"{path}, line {line.number}, puts {quoted(line.cells[0])} under "
                    f"{quoted(ends[0])}, which is not true of it. Names are released as they "
                    "stand: check the file's ranges."
                )
                return
