"""The attributes of another program's Parquet file. Each is decided over all of its slices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange import values
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.table import Table
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.labels import are_nearly_unique, indices_among, sorted_labels
from weka_ppdm.formats.parquet.columns import bags, doubles, items, strings
from weka_ppdm.formats.parquet.slices import SlicedColumn, as_list, overflowed
from weka_ppdm.support.errors import DataError, quoted

_Typed = tuple[Attribute, Iterator[Column]]


@dataclass(frozen=True)
class TypeInference:
    # Take types from the schema alone: see ReadOptions.
    rows_apart: bool
    buffering: Buffering
    as_stored: frozenset[str] = frozenset()

    def tables(self, columns: Sequence[SlicedColumn], relation: str) -> Iterator[Table]:
        """One for each slice."""
        header, slices = self._inferred(columns, relation)
        leaves = [leaf for one in columns for leaf in _flattened(one)]
        dtypes = {leaf.name: leaf.dtype for leaf in leaves}
        mend = "is text, since one of its numbers is too long. Read the file with rows_apart=True."
        origin = Origin(
            doubts={
                name: f"{quoted(name)} {mend}"
                for name in header.names_at(header.of_kind(Kind.STRING))
                if dtypes[name].is_numeric()
            },
            guessed_texts=frozenset(header.names_at(header.of_kind(Kind.STRING))),
            fitted_dates=frozenset(name for name in dtypes if dtypes[name] == pl.Datetime),
            merged=frozenset(leaf.name for leaf in leaves if _may_merge(leaf)),
        )
        return _tables(replace(header, origin=origin), slices)

    def _inferred(
        self, columns: Sequence[SlicedColumn], relation: str
    ) -> tuple[Header, Sequence[Iterator[Column]]]:
        typed = [self._typed(leaf) for one in columns for leaf in _flattened(one)]
        if not typed:
            raise DataError("It has no columns.")
        attributes, slices = zip(*typed, strict=True)
        return Header(relation, attributes), slices

    def _typed(self, column: SlicedColumn) -> _Typed:
        name, dtype = column.name, column.dtype
        if name in self.as_stored:
            return Attribute(name, Kind.STRING), map(strings, column.map(_as_text))
        if dtype.is_float() or dtype == pl.Null or (self.rows_apart and dtype.is_numeric()):
            return Attribute(name), map(doubles, column)
        if dtype.is_integer() or dtype.is_decimal():
            return _exact_numbers(column)
        match dtype:
            case pl.Boolean():
                return values.from_booleans(name, np.empty(0))[0], map(doubles, column)
            case pl.Datetime() if overflowed(column):
                raise DataError(
                    f"Column {quoted(name)} has times outside the years 1678 to 2261. "
                    "Store it in microseconds."
                )
            case pl.Date() | pl.Datetime():
                zoned = getattr(dtype, "time_zone", None) is not None
                whole = self.rows_apart and dtype == pl.Datetime
                finest = np.concatenate([_finest(one.to_numpy()) for one in column])
                attribute, _ = values.from_instants(name, finest, zoned=zoned, whole=whole)
                return attribute, (values.milliseconds_of(one.to_numpy()) for one in column)
            case pl.Duration():
                attribute, _ = values.from_durations(name, np.empty(0, "m8[s]"))
                return attribute, (values.seconds_of(one.to_numpy()) for one in column)
            case pl.Time():
                return self._texts(column.map(lambda one: one.dt.to_string("%T%.f")))
            case pl.Enum():
                labels = sorted_labels(column).cast(pl.String)
                codes = (one.cast(pl.String).cast(pl.Enum(labels)).to_physical() for one in column)
                return _nominal(name, labels), map(doubles, codes)
            case pl.Categorical():
                return _labelled(column.map(_as_text))
        if dtype.is_nested():
            return self._relational(column.map(as_list))
        try:
            return self._texts(column.map(_as_text))
        except pl.exceptions.PolarsError:
            raise DataError(
                f"Column {quoted(name)} holds {dtype} values that are not text. Remove it."
            ) from None

    def _texts(self, column: SlicedColumn) -> _Typed:
        present = sum(texts.count() for texts in column)
        if not self.rows_apart and are_nearly_unique(column, present, self.buffering):
            return Attribute(column.name, Kind.STRING), map(strings, column)
        return _labelled(column)

    def _relational(self, lists: SlicedColumn) -> _Typed:
        inside = replace(lists.map(items), name="value")
        fields = list(_fields(inside)) if inside.dtype == pl.Struct else [inside]
        header, slices = self._inferred(fields, lists.name)
        header = header.with_class(None)
        attribute = Attribute(lists.name, Kind.RELATIONAL, nested=header)
        return attribute, map(bags, lists, _tables(header, slices))


def _tables(header: Header, slices: Sequence[Iterator[Column]]) -> Iterator[Table]:
    return (Table(header, Columns.of(columns)) for columns in zip(*slices, strict=True))


def _flattened(column: SlicedColumn) -> Iterator[SlicedColumn]:
    if column.dtype != pl.Struct:
        yield column
        return
    for field in _fields(column):
        yield from _flattened(replace(field, name=f"{column.name}.{field.name}"))


def _fields(column: SlicedColumn) -> Iterator[SlicedColumn]:
    def field_at(index: int, structs: pl.Series) -> pl.Series:
        return structs.struct.unnest().to_series(index).alias("values")

    assert isinstance(column.dtype, pl.Struct)
    for index, field in enumerate(column.dtype.fields):
        yield replace(column.map(partial(field_at, index)), name=field.name)


def _may_merge(column: SlicedColumn) -> bool:
    """NaN and null are both missing, and times are cut to milliseconds."""
    if column.dtype.is_float():
        return any(one.is_nan().any() for one in column) and any(x.has_nulls() for x in column)
    return column.dtype == pl.Datetime and any(
        (one.dt.nanosecond() % 1_000_000 > 0).any() for one in column
    )


def _exact_numbers(column: SlicedColumn) -> _Typed:
    large = (np.abs(doubles(one)) >= values.LARGEST_EXACT_INTEGER for one in column)
    if column.dtype.is_integer() and not any(map(np.any, large)):
        return Attribute(column.name), map(doubles, column)
    texts = column.map(_as_text)
    rounded = values.first_rounded(text for one in texts for text in one.to_list())
    attribute, _ = values.from_exact_numbers(column.name, [rounded])
    return attribute, map(strings if attribute.holds_objects else doubles, texts)


def _finest(instants: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """A few that need as long a pattern as all do."""
    present = instants[~np.isnat(instants)]
    kept = present.astype("M8[ms]")
    finer = [kept != present, *(kept.astype(f"M8[{unit}]") != kept for unit in ("s", "D"))]
    return np.concatenate([present[chosen][:1] for chosen in finer])


def _labelled(texts: SlicedColumn) -> _Typed:
    labels = sorted_labels(texts)
    return _nominal(texts.name, labels), (doubles(indices_among(labels, one)) for one in texts)


def _nominal(name: str, labels: pl.Series) -> Attribute:
    return Attribute(name, Kind.NOMINAL, tuple(labels.to_list()), labels_inferred=True)


def _as_text(series: pl.Series) -> pl.Series:
    return series.cast(pl.String)
