"""polars DataFrames, by the rules for those of pandas, which need not be installed."""

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange import values
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.support.errors import DataError, quoted


def from_polars(frame: pl.DataFrame, relation: str) -> tuple[Header, Columns]:
    # polars takes a name such as ^a$ for a pattern.
    given = {series.name: series.alias("values") for series in frame}
    mixed = [name for name, series in given.items() if _is_mixed(series)]
    return values.framed(relation, [_typed(name, series) for name, series in given.items()], mixed)


def to_polars(header: Header, columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(list(map(_series, header.attributes, columns)))


def _typed(name: str, series: pl.Series) -> Typed:
    dtype = series.dtype
    if dtype.is_float() or dtype == pl.Null:
        return Attribute(name), _doubles(series)
    if dtype.is_integer() and not (np.abs(_doubles(series)) >= values.LARGEST_EXACT_INTEGER).any():
        return Attribute(name), _doubles(series)
    if dtype.is_numeric():
        return values.from_exact_numbers(name, series.cast(pl.String).to_list())
    match dtype:
        case pl.Boolean():
            return values.from_booleans(name, _doubles(series))
        case pl.Date() | pl.Datetime():
            zoned = getattr(dtype, "time_zone", None) is not None
            return values.from_instants(name, series.to_numpy(), zoned=zoned)
        case pl.Duration():
            return values.from_durations(name, series.to_numpy())
        case pl.Enum():
            return values.from_codes(name, dtype.categories.to_list(), _codes(series))
        case pl.String() | pl.Categorical() | pl.Time():
            # A cast would cut the fractions of a second.
            texts = series.dt.to_string("%T%.f") if dtype == pl.Time else series.cast(pl.String)
            labels = texts.drop_nulls().unique().sort().to_list()
            typed = values.from_codes if dtype == pl.Categorical else values.from_texts
            return typed(name, labels, _codes(texts.cast(pl.Enum(labels))))
    raise DataError(f"Column {quoted(name)} holds {dtype} values. Convert it, or drop it.")


def _is_mixed(series: pl.Series) -> bool:
    if series.dtype != pl.String:
        return False
    present = series.drop_nulls()
    words = present.str.strip_chars().cast(pl.Float64, strict=False).null_count()
    return values.are_stray_words(words, len(present))


def _codes(series: pl.Series) -> Column:
    return series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


def _doubles(series: pl.Series) -> Column:
    return np.array(series.cast(pl.Float64).to_numpy())


def _series(attribute: Attribute, column: Column) -> pl.Series:
    match attribute.kind:
        case Kind.NOMINAL:
            texts = values.texts_of(attribute, column).tolist()
            return pl.Series(attribute.name, texts, pl.Enum(attribute.labels))
        case Kind.STRING:
            return pl.Series(attribute.name, column.tolist(), pl.String)
        case Kind.DATE:
            return pl.Series(attribute.name, values.instants_of(column))
    return pl.Series(attribute.name, column, nan_to_null=True)
