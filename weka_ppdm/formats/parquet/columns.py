"""A table's columns as polars columns, and back.

polars reads a name such as `*` or `^a$` as a pattern, so a column has its name only at rest.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Column, Columns, Floats
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table, concatenate
from weka_ppdm.formats.dates import DatePattern


class HeaderMismatchError(Exception):
    """The columns no longer fit the header that was stored with them."""


def weight_name(header: Header) -> str:
    name = "row_weight"
    while name in header.positions:
        name = f"_{name}"
    return name


def frame_of(table: Table) -> pl.DataFrame:
    pairs = zip(table.header.attributes, table.columns, strict=True)
    series = [_series(attribute, column).alias(attribute.name) for attribute, column in pairs]
    if table.weights is not None:
        series.append(pl.Series(weight_name(table.header), table.weights))
    return pl.DataFrame({one.name: one for one in series})


def _series(attribute: Attribute, column: Column) -> pl.Series:
    if attribute.nested is not None:
        bags = [bag for bag in column if bag is not None]
        rows = frame_of(concatenate(bags or [Table.empty(attribute.nested)])).to_struct()
        ends = np.cumsum([0, *(0 if bag is None else len(bag) for bag in column)]).tolist()
        spans = zip(column, pairwise(ends), strict=True)
        lists = [None if bag is None else rows[start:end] for bag, (start, end) in spans]
        return pl.Series(lists, dtype=pl.List(rows.dtype))
    if attribute.kind is Kind.STRING:
        return pl.Series(column.tolist(), dtype=pl.String)
    numbers = pl.Series(column, dtype=pl.Float64, nan_to_null=True)
    if attribute.kind is Kind.NOMINAL:
        labels = pl.Series([*attribute.labels, None], dtype=pl.Enum(attribute.labels))
        return labels.gather(numbers.fill_null(len(attribute.labels)).cast(pl.UInt32))
    if attribute.kind is Kind.DATE:
        zone = "UTC" if DatePattern(attribute.date_pattern).has_zone else None
        return numbers.round().cast(pl.Int64).cast(pl.Datetime("ms", zone))
    return numbers


def declared(series: Sequence[pl.Series], header: Header) -> Table:
    """The table that `frame_of` was given."""
    weights = None
    if series[-1].name == weight_name(header) and series[-1].dtype == pl.Float64:
        series, weights = series[:-1], doubles(series[-1])
    if tuple(one.name for one in series) != header.names:
        raise HeaderMismatchError
    columns = map(_declared_column, header.attributes, (one.alias("values") for one in series))
    return Table(header, Columns.of(list(columns)), weights)


def _declared_column(attribute: Attribute, series: pl.Series) -> Column:
    match attribute.kind, series.dtype:
        case Kind.NUMERIC, pl.Float64():
            return doubles(series)
        case Kind.DATE, pl.Datetime(time_unit="ms"):
            return doubles(series.to_physical())
        case Kind.STRING, pl.String():
            return strings(series)
        case Kind.NOMINAL, pl.Enum() | pl.Categorical() | pl.String():
            codes = series.cast(pl.String).cast(pl.Enum(attribute.labels), strict=False)
            if codes.null_count() == series.null_count():
                return doubles(codes.to_physical())
        case Kind.RELATIONAL, pl.List(inner=pl.Struct()) if attribute.nested:
            fields = items(series).struct.unnest().get_columns()
            return bags(series, declared(fields, attribute.nested))
    raise HeaderMismatchError


def strings(texts: pl.Series) -> Column:
    """Equal texts are one object."""
    distinct = texts.drop_nulls().unique()
    codes = texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1)
    return np.array([*distinct.to_list(), None], dtype=object).take(codes.to_numpy())


def doubles(series: pl.Series) -> Floats:
    return series.alias("values").cast(pl.Float64).to_numpy(writable=True)


def items(lists: pl.Series) -> pl.Series:
    return lists.filter(lists.list.len() > 0).explode()


def bags(lists: pl.Series, rows: Table) -> Column:
    ends = np.cumsum([0, *lists.list.len().fill_null(0)])
    spans = zip(lists.is_null(), pairwise(ends), strict=True)
    tables = (None if missing else rows.take(slice(*span)) for missing, span in spans)
    return np.fromiter(tables, object, len(lists))
