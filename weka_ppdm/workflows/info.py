"""What each attribute of a table holds."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Floats
from weka_ppdm.data.header import Attribute
from weka_ppdm.data.parts import Parts


@dataclass(frozen=True)
class Contents:
    attribute: Attribute
    missing: int
    # Of the values, or of the lengths of strings and nested tables. NaN if there are none.
    least: float
    greatest: float


@dataclass(frozen=True)
class TableSummary:
    contents: list[Contents]
    sparse: bool
    # None if the rows have no weights.
    total_weight: float | None


def summary_of(parts: Parts) -> TableSummary:
    width = len(parts.header.attributes)
    missing, least, greatest = np.zeros(width), np.full(width, np.nan), np.full(width, np.nan)
    weights, sparse = [], False
    for part in parts:
        figures = _sparse_figures(part.columns)
        for index, column in part.columns.dense.items():
            figures[index] = _dense_figures(column)
        missing += figures[:, 0]
        least, greatest = np.fmin(least, figures[:, 1]), np.fmax(greatest, figures[:, 2])
        sparse |= part.columns.sparse is not None
        if part.weights is not None:
            weights.append(float(part.weights.sum()))
    counts = missing.astype(int).tolist()
    contents = map(Contents, parts.header.attributes, counts, least.tolist(), greatest.tolist())
    return TableSummary(list(contents), sparse, sum(weights) if weights else None)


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
