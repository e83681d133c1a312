"""A table's columns as polars columns, and back.

polars reads a name such as `*` or `^a$` as a pattern, so a column has its name only at rest.
"""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from weka_ppdm.columns import Column, Columns, Floats, Integers
from weka_ppdm.errors import DataError, quoted
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.parquet_layout import Allowance
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.interchange import values
from weka_ppdm.interchange.values import Typed
from weka_ppdm.table import Table, concatenate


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


def read_series(content: bytes) -> list[pl.Series]:
    frame = pl.read_parquet(io.BytesIO(content))
    if far := {one.name: pl.Datetime("us") for one in frame if _overflowed(one)}:
        with suppress(pl.exceptions.PolarsError):  # the column is refused when it is typed
            frame = pl.read_parquet(io.BytesIO(content), schema={**frame.schema, **far})
    return frame.get_columns()


def _overflowed(series: pl.Series) -> bool:
    """polars takes Spark's timestamps as nanoseconds, and puts 2262 for a year such as 9999."""
    return series.dtype == pl.Datetime("ns") and series.to_physical().max() == 2**63 - 1


@dataclass(frozen=True)
class ColumnReader:
    allowance: Allowance
    # Take types from the schema alone: see ReadOptions.
    rows_apart: bool

    def declared(self, series: Sequence[pl.Series], header: Header) -> Table | None:
        """The table that `frame_of` was given, or None if the columns no longer fit its header."""
        weights = None
        if series[-1].name == weight_name(header) and series[-1].dtype == pl.Float64:
            series, weights = series[:-1], _doubles(series[-1])
        if tuple(one.name for one in series) != header.names:
            return None
        columns = []
        for attribute, one in zip(header.attributes, series, strict=True):
            if (column := self._declared_column(attribute, one.alias("values"))) is None:
                return None
            columns.append(column)
        return Table(header, Columns.of(columns), weights)

    def inferred(self, series: Sequence[pl.Series], relation: str) -> Table:
        typed = [self._typed(*named) for one in series for named in _flattened(one.name, one)]
        if not typed:
            raise DataError("It has no columns.")
        attributes, columns = zip(*typed, strict=True)
        return Table(Header(relation, attributes), Columns.of(columns))

    def _declared_column(self, attribute: Attribute, series: pl.Series) -> Column | None:
        match attribute.kind, series.dtype:
            case Kind.NUMERIC, pl.Float64():
                return _doubles(series)
            case Kind.DATE, pl.Datetime(time_unit="ms"):
                return _doubles(series.to_physical())
            case Kind.STRING, pl.String():
                return values.texts_of(*values.from_codes("", *self._coded(series)))
            case Kind.NOMINAL, pl.Enum() | pl.Categorical() | pl.String():
                labels, codes = self._coded(series)
                indices = {label: index for index, label in enumerate(attribute.labels)}
                if indices.keys() >= set(labels):
                    return np.array([*(indices[label] for label in labels), np.nan])[codes]
            case Kind.RELATIONAL, pl.List(inner=pl.Struct()) if attribute.nested:
                rows = self.declared(_items(series).struct.unnest().get_columns(), attribute.nested)
                return None if rows is None else _bags(series, rows)
        return None

    def _typed(self, name: str, series: pl.Series) -> Typed:
        dtype = series.dtype
        from_texts = values.from_codes if self.rows_apart else values.from_texts
        if dtype.is_float() or dtype == pl.Null or (self.rows_apart and dtype.is_numeric()):
            return Attribute(name), _doubles(series)
        if dtype.is_integer() or dtype.is_decimal():
            doubles = _doubles(series)
            if dtype.is_integer() and not (np.abs(doubles) >= values.LARGEST_EXACT_INTEGER).any():
                return Attribute(name), doubles
            return values.from_exact_numbers(name, series.cast(pl.String).to_list())
        match dtype:
            case pl.Boolean():
                return values.from_booleans(name, _doubles(series))
            case pl.Datetime() if _overflowed(series):
                raise DataError(
                    f"Column {quoted(name)} has times outside the years 1678 to 2261. "
                    "Store it in microseconds."
                )
            case pl.Date() | pl.Datetime():
                zoned = getattr(dtype, "time_zone", None) is not None
                whole = self.rows_apart and dtype == pl.Datetime
                return values.from_instants(name, series.to_numpy(), zoned=zoned, whole=whole)
            case pl.Duration():
                return values.from_durations(name, series.to_numpy())
            case pl.Time():
                return from_texts(name, *self._coded(series.dt.to_string("%T%.f")))
            case pl.Categorical() | pl.Enum():
                return values.from_codes(name, *self._coded(series))
            case pl.List() | pl.Array():
                return self._relational(name, series.cast(pl.List(dtype.inner)))
        if dtype.is_nested():  # a map, which is a list of keys with their values
            return self._relational(name, series.map.entries())
        try:
            return from_texts(name, *self._coded(series))
        except pl.exceptions.PolarsError:
            raise DataError(
                f"Column {quoted(name)} holds {dtype} values that are not text. Remove it."
            ) from None

    def _relational(self, name: str, lists: pl.Series) -> Typed:
        items = _items(lists)
        if items.dtype == pl.Struct:
            rows = self.inferred(items.struct.unnest().get_columns(), name)
        else:
            rows = self.inferred([items.alias("value")], name)
        rows = replace(rows, header=rows.header.with_class(None))
        return Attribute(name, Kind.RELATIONAL, nested=rows.header), _bags(lists, rows)

    def _coded(self, series: pl.Series) -> tuple[list[str], Integers]:
        """The sorted labels, and each row's index among them or -1."""
        if series.dtype == pl.Binary:
            self.allowance.spend(int(series.bin.size().cast(pl.Int64).sum()))
        texts = series.cast(pl.String)
        # One long text in a dictionary can stand in every row.
        self.allowance.spend(int(texts.str.len_bytes().cast(pl.Int64).sum()))
        ordered = series if series.dtype == pl.Enum else texts
        labels = ordered.drop_nulls().unique().sort().cast(pl.String)
        codes = texts.cast(pl.Enum(labels)).to_physical().cast(pl.Int64).fill_null(-1)
        return labels.to_list(), codes.to_numpy()


def _flattened(name: str, series: pl.Series) -> Iterator[tuple[str, pl.Series]]:
    if series.dtype != pl.Struct:
        yield name, series.alias("values")
        return
    for field in series.struct.unnest().get_columns():
        yield from _flattened(f"{name}.{field.name}", field)


def _doubles(series: pl.Series) -> Floats:
    return series.alias("values").cast(pl.Float64).to_numpy(writable=True)


def _items(lists: pl.Series) -> pl.Series:
    return lists.filter(lists.list.len() > 0).explode()


def _bags(lists: pl.Series, rows: Table) -> Column:
    ends = np.cumsum([0, *lists.list.len().fill_null(0)])
    spans = zip(lists.is_null(), pairwise(ends), strict=True)
    bags = (None if missing else rows.take(slice(*span)) for missing, span in spans)
    return np.fromiter(bags, object, len(lists))
