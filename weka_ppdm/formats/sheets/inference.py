"""A grid of text as a table."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from weka_ppdm.columns import Columns
from weka_ppdm.errors import DataError, listed, notify, quoted
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parallel import map_ahead
from weka_ppdm.formats.sheets.calendar import look_like_dates
from weka_ppdm.formats.sheets.column import SheetColumn
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.formats.sheets.grid import Grid
from weka_ppdm.formats.sheets.numbers import Numbers
from weka_ppdm.formats.sheets.texts import MISSING, as_declared, as_labels, unguarded
from weka_ppdm.header import Header
from weka_ppdm.table import Table

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)


def table_of(grid: Grid, options: ReadOptions) -> Table:
    grid = _without_totals(grid, options)
    names = _names(grid, options)
    declared = declared_types(list(names.values()), options)
    columns = list(map_ahead(lambda at: SheetColumn(grid, at, names[at], options), names))
    if options.header_row is None and options.header is None:
        _check_header(grid, columns)
    marks = (column.numbers.best_marks for column in columns if column.is_numeric)
    shown = {best[0] for best in marks if len(best) == 1}
    attributes, values = zip(
        *(column.typed(declared.get(column.cells.name), shown) for column in columns), strict=True
    )
    relation = Path(re.sub(r"(?i)\.gz$", "", grid.file)).stem
    return Table(Header(relation, attributes), Columns.of(values))


def _names(grid: Grid, options: ReadOptions) -> dict[int, str]:
    """By each column's index. A column with neither a name nor a value is left out."""
    written = pl.Series(grid.names, dtype=pl.String)
    written = as_labels(unguarded(written) if grid.separator else written)
    if options.header and options.header_row == 0 and len(options.header.names) == len(written):
        return dict(enumerate(options.header.names))
    names = {
        index: name or f"column{index + 1}"
        for index, name in enumerate(written)
        if name or grid.columns[index].str.contains(r"\S").any()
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


def _check_header(grid: Grid, columns: Sequence[SheetColumn]) -> None:
    """Refuse to lose the first row of a file that has no header."""
    dated = look_like_dates(pl.Series([one.cells.name for one in columns]))
    for cells in (columns[index].cells for index in dated.arg_true()):
        if look_like_dates(cells.texts).any():
            raise _no_header(grid, cells.name)
    if len(columns) > 1 and not any(one.is_numeric for one in columns):
        recurring = [one.cells.name for one in columns if (one.cells.texts == one.cells.name).any()]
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


def _no_header(grid: Grid, name: str) -> DataError:
    return DataError(
        f"{grid.file}: the header has values for names, such as {quoted(name)}. Give "
        "--header-row 0 if there is no header, or else its row, such as --header-row 1."
    )


def _without_totals(grid: Grid, options: ReadOptions) -> Grid:
    """A last row called Total is left out if it does hold a column's sum."""
    name = next((column[-1] for column in grid.columns if len(column) and column[-1]), "")
    if not _TOTAL.fullmatch(name):
        return grid
    if options.rows_apart:
        raise DataError(
            f"{grid.file}: the last row is called {quoted(name)}. Remove it if it holds sums, "
            "and otherwise move it up."
        )
    readings = (Numbers.of(column.str.strip_chars()).likeliest for column in grid.columns)
    if not any(x[-1] and math.isclose(x[:-1].sum(), x[-1], rel_tol=1e-6) for x in readings):
        notify(f"{grid.file}: the last row, {quoted(name)}, is read as data like the others.")
        return grid
    notify(f"{grid.file}: the last row, {quoted(name)}, holds sums and is left out.")
    numbers = {index: values[:-1] for index, values in grid.numbers.items()}
    return replace(grid, columns=[column[:-1] for column in grid.columns], numbers=numbers)
