"""Spark's columns as a table's, and back. A type follows from the schema, never from a row."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import types

from weka_ppdm.data.columns import DAY, Column, Floats
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange.values import FULL_PATTERN, LARGEST_EXACT_INTEGER
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.support.errors import DataError, quoted, suggestion

_BOOLEAN = ("false", "true")
_WRITTEN_TYPES: dict[type, pa.DataType] = {
    types.DoubleType: pa.float64(),
    types.BooleanType: pa.bool_(),
    types.StringType: pa.string(),
    types.DateType: pa.date32(),
    types.TimestampNTZType: pa.timestamp("us"),
    types.TimestampType: pa.timestamp("us", "UTC"),
}


def attribute_of(field: types.StructField) -> Attribute:
    match field.dataType:
        case types.NumericType() | types.NullType():
            return Attribute(field.name)
        case types.BooleanType():
            return Attribute(field.name, Kind.NOMINAL, _BOOLEAN)
        case types.StringType():
            return Attribute(field.name, Kind.STRING)
        case types.DateType():
            return Attribute(field.name, Kind.DATE, date_pattern="yyyy-MM-dd")
        case types.TimestampNTZType():
            return Attribute(field.name, Kind.DATE, date_pattern=FULL_PATTERN)
        case types.TimestampType():
            return Attribute(field.name, Kind.DATE, date_pattern=f"{FULL_PATTERN}XXX")
    # No method looks inside a relational attribute, so arrays and the like can only ride along.
    return Attribute(field.name, Kind.RELATIONAL, nested=Header(field.name, ()))


def type_of(attribute: Attribute, before: Mapping[str, types.StructField]) -> types.DataType:
    """Of a column that a method wrote. Dates and booleans keep the type that they had `before`."""
    field = before.get(attribute.name)
    if field and attribute.kind is not Kind.NUMERIC and attribute_of(field) == attribute:
        return field.dataType
    match attribute.kind:
        case Kind.NUMERIC:
            return types.DoubleType()
        case Kind.NOMINAL | Kind.STRING:
            return types.StringType()
        case Kind.DATE:
            zoned = DatePattern(attribute.date_pattern).has_zone
            return types.TimestampType() if zoned else types.TimestampNTZType()
    raise DataError(
        f"{quoted(attribute.name)} is relational, which Spark cannot take from a file. Write a "
        "file, and not a folder."
    )


def column_of(attribute: Attribute, array: pa.ChunkedArray) -> Column:
    match attribute.kind:
        case Kind.RELATIONAL:
            return missing(attribute, len(array))
        case Kind.STRING:
            return np.asarray(array.to_numpy(), object)
        case Kind.NOMINAL if not pa.types.is_boolean(array.type):
            return label_indices(attribute, array)
        case Kind.DATE if pa.types.is_date(array.type):
            return _doubles(array.cast(pa.int32())) * DAY
        case Kind.DATE:
            return _doubles(_floored(array).cast(pa.timestamp("ms")))
    # Arrow's own cast of a decimal can miss the nearest double.
    return _doubles(array.cast(pa.string()) if pa.types.is_decimal(array.type) else array)


def missing(attribute: Attribute, rows: int) -> Column:
    return np.full(rows, None if attribute.holds_objects else np.nan)


def label_indices(attribute: Attribute, texts: pa.ChunkedArray | Sequence[str | None]) -> Floats:
    texts = texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts], pa.string())
    indices = pc.index_in(texts, pa.array(attribute.labels, texts.type))
    if indices.null_count > texts.null_count:
        label = texts.filter(indices.is_null()).drop_null()[0].as_py()
        raise DataError(
            f"{quoted(attribute.name)} holds {quoted(label)}, a label that the header does not "
            f"have. {suggestion(label, attribute.labels)}"
        )
    return _doubles(indices)


def array_of(attribute: Attribute, column: Column, kind: types.DataType) -> pa.Array:
    wanted = _WRITTEN_TYPES[type(kind)]
    if attribute.kind is Kind.STRING:
        return pa.array(column, wanted)
    numbers = pa.array(column, from_pandas=True)
    if attribute.kind is Kind.NUMERIC or pa.types.is_boolean(wanted):
        return numbers.cast(wanted)
    if attribute.kind is Kind.NOMINAL:
        return pa.array(attribute.labels, wanted).take(numbers.cast(pa.int32()))
    if pa.types.is_date(wanted):
        return pa.array(column // DAY, from_pandas=True).cast(pa.int32()).cast(wanted)
    milliseconds = pc.round(numbers).cast(pa.int64())
    return milliseconds.cast(pa.timestamp("ms", wanted.tz)).cast(wanted)


def fits_a_table(attribute: Attribute, column: Column, original: pa.ChunkedArray) -> bool:
    """Whether `column` says all that `original` does, with NaN taken as missing."""
    if attribute.kind is Kind.RELATIONAL:
        return False
    if pa.types.is_timestamp(original.type):
        return bool(_floored(original).cast(original.type).equals(original))
    if pa.types.is_int64(original.type):
        return not (np.abs(column) >= LARGEST_EXACT_INTEGER).any()
    if pa.types.is_decimal(original.type) and original.type.precision > 15:
        pairs = zip(column.tolist(), original.to_pylist(), strict=True)
        return all(exact is None or type(exact)(repr(near)) == exact for near, exact in pairs)
    return True


def _floored(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """To the millisecond, in UTC. In a zone, Arrow refuses the hour that comes twice in autumn."""
    return pc.floor_temporal(times.cast(pa.timestamp(times.type.unit)), unit="millisecond")


def _doubles(array: pa.ChunkedArray) -> Floats:
    if pa.types.is_timestamp(array.type):
        array = array.cast(pa.int64())
    return np.array(array.cast(pa.float64(), safe=False).to_numpy(), np.float64)
