"""A grid of text as a table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import polars as pl

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.calendar import look_like_dates
from weka_ppdm.formats.sheets.column import SheetColumn
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.formats.sheets.grid import Sheet
from weka_ppdm.formats.sheets.non_records import non_records
from weka_ppdm.formats.sheets.numbers import Numbers
from weka_ppdm.formats.sheets.runs import CellRun, CellRuns
from weka_ppdm.formats.sheets.texts import MISSING, as_declared, as_labels, unguarded
from weka_ppdm.support.errors import DataError, counted, listed, notify, quoted
from weka_ppdm.support.files import name_as_text
from weka_ppdm.support.parallel import map_ahead


def parts_of(grid: Sheet, options: ReadOptions, buffering: Buffering) -> Parts:
    gathered, about_rows = _records(grid, _gathered(grid, options, buffering), options)
    names = _names(grid, gathered, options)
    declared = declared_types(list(names.values()), options)
    columns = [SheetColumn(grid, at, names[at], gathered[at], options, buffering) for at in names]
    if options.header_row is None and options.header is None:
        _check_header(grid, columns)
    marks = (column.runs.best_marks for column in columns if column.is_numeric)
    shown = {best[0] for best in marks if len(best) == 1}
    attributes, values = zip(
        *(column.typed(declared.get(column.cells.name), shown) for column in columns), strict=True
    )
    doubts = {one.cells.name: str(one.cells.doubts[0]) for one in columns if one.cells.doubts}
    for at, name in names.items():
        if about_rows or (options.header_row != 0 and not grid.names[at].strip()):
            doubts[name] = about_rows or f"{grid.file}: column {at + 1} has no name. Drop it."
    origin = Origin(
        hidden=frozenset(name for at, name in names.items() if at in grid.hidden),
        refusal=grid.refusal,
        doubts=doubts,
        guessed_texts=frozenset(one.name for one in attributes if one.holds_objects),
        typed=frozenset(declared_types(list(names.values()), replace(options, header=None))),
        fitted_dates=frozenset(one.cells.name for one in columns if one.has_times),
    )
    relation = Path(re.sub(r"(?i)\.gz$", "", name_as_text(grid.file))).stem
    header = Header(relation, attributes, origin=origin)
    tables = (Table(header, Columns.of(run)) for run in zip(*values, strict=True))
    return Parts.frozen(tables, buffering.store())


def _gathered(grid: Sheet, options: ReadOptions, buffering: Buffering) -> list[CellRuns]:
    store = buffering.store()
    columns = [CellRuns(store) for _ in grid.names]
    for block in grid.blocks:
        read = partial(CellRun.of, first_row=columns[0].row_count, missing=options.missing)
        for runs, run in zip(columns, map_ahead(read, block), strict=True):
            runs.add(run)
    return columns


def _records(
    grid: Sheet, columns: list[CellRuns], options: ReadOptions
) -> tuple[list[CellRuns], str | None]:
    """Only the rows that are records, and what differential privacy has against skipping others."""
    (leading, trailing, doubts), rows = non_records(columns), columns[0].row_count
    for row, content in doubts:
        raise DataError(
            f"{grid.place(row)} may hold {content}. If it does, remove every such row. If it is a "
            "record, move it in among the others."
        )
    if not leading and not trailing:
        return columns, None
    first = grid.place(0 if leading else rows - trailing)
    refusal = f"{first} is no record, and only the other rows show that. Remove such rows."
    if options.rows_apart:
        raise DataError(refusal)
    if leading:
        notify(f"{first}: left out {counted(leading, 'row')} of units or sums under the header.")
    if trailing:
        notify(
            f"{grid.place(rows - trailing)}: left out {counted(trailing, 'row')} of sums, means or "
            "notes at the end."
        )
    return [one.between(leading, rows - trailing, options.missing) for one in columns], refusal


def _names(grid: Sheet, columns: Sequence[CellRuns], options: ReadOptions) -> dict[int, str]:
    """By each column's index. A column with neither a name nor a value is left out."""
    written = pl.Series(grid.names, dtype=pl.String)
    written = as_labels(unguarded(written) if grid.separator else written)
    if options.header and options.header_row == 0 and len(options.header.names) == len(written):
        return dict(enumerate(options.header.names))
    names = {
        index: name or f"column{index + 1}"
        for index, name in enumerate(written)
        if name or columns[index].written
    }
    if options.rows_apart and options.header_row != 0:
        if unnamed := [index + 1 for index in names if not written[index]]:
            notify(f"{grid.file}: column {unnamed[0]} has no name, so it is left out.")
        names = {index: name for index, name in names.items() if written[index]}
    if not names:
        raise DataError(f"{grid.file} is empty. It needs a row that names the columns.")
    first_with: dict[str, int] = {}
    for index, name in names.items():
        if first_with.setdefault(name, index) != index:
            raise DataError(
                f"{grid.file}: columns {first_with[name] + 1} and {index + 1} are both named "
                f"{quoted(name)}. Rename one, or give --header-row 0 if the file has no header."
            )
    declared = options.header.names if options.header else ()
    return dict(zip(names, as_declared(list(names.values()), declared), strict=True))


def _check_header(grid: Sheet, columns: Sequence[SheetColumn]) -> None:
    """Refuse to lose the first row of a file that has no header."""
    dated = look_like_dates(pl.Series([one.cells.name for one in columns]))
    for cells in (columns[index].cells for index in dated.arg_true()):
        if cells.any(look_like_dates):
            raise _no_header(grid, cells.name)
    if len(columns) > 1 and not any(one.is_numeric for one in columns):
        recurring = [one.cells.name for one in columns if one.repeats_its_name()]
        if 2 * len(recurring) >= len(columns):
            raise _no_header(grid, recurring[0])
    numeric = pl.Series([one.cells.name for one in columns if one.is_numeric], dtype=pl.String)
    numeric = numeric.filter(~numeric.is_in(MISSING) & numeric.is_in(list(grid.names)))
    values = Numbers.of(numeric).likeliest
    if not len(values) or values.has_nulls():
        return
    rising = len(values) > 1 and all(a < b for a, b in pairwise(values))
    years = rising and numeric.str.contains("^(19|20)[0-9]{2}$").all()
    counted = len(values) > 3 and any(
        numeric.to_list() == [str(start + i) for i in range(len(values))] for start in (0, 1)
    )
    if not (years or counted):
        raise _no_header(grid, numeric[0])
    notify(f"{grid.file}: took {listed(numeric.to_list(), 3)} as names. See --header-row.")


def _no_header(grid: Sheet, name: str) -> DataError:
    return DataError(
        f"{grid.file}: the header has values for names, such as {quoted(name)}. Give "
        "--header-row 0 if there is no header, or else its row, such as --header-row 1."
    )
