"""What each attribute of a table holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weka_ppdm.columns import Column, Columns, Floats
from weka_ppdm.header import Attribute
from weka_ppdm.table import Table


@dataclass(frozen=True)
class Contents:
    attribute: Attribute
    missing: int
    # Of the values, or of the lengths of strings and nested tables. NaN if there are none.
    least: float
    greatest: float


def contents_of(table: Table) -> Iterator[Contents]:
    figures = _sparse_figures(table.columns)
    for index, column in table.columns.dense.items():
        figures[index] = _dense_figures(column)
    for attribute, (missing, *ends) in zip(table.header.attributes, figures.tolist(), strict=True):
        yield Contents(attribute, int(missing), *ends)


def _dense_figures(column: Column) -> tuple[float, float, float]:
    if column.dtype == object:
        column = np.array([np.nan if value is None else len(value) for value in column], float)
    least, greatest = (end.reduce(column, initial=np.nan) for end in (np.fmin, np.fmax))
    return np.isnan(column).sum(), least, greatest


def _sparse_figures(columns: Columns) -> Floats:
    """The same figures for every column at once, from the stored values alone."""
    width = len(columns)
    if columns.sparse is None:
        return np.empty((width, 3))
    where, stored = columns.sparse.indices, columns.sparse.data
    least = np.where(np.bincount(where, minlength=width) < columns.row_count, 0.0, np.nan)
    greatest = least.copy()
    np.fmin.at(least, where, stored)
    np.fmax.at(greatest, where, stored)
    return np.column_stack([np.bincount(where[np.isnan(stored)], minlength=width), least, greatest])
