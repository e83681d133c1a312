"""pandas DataFrames."""

from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange import values
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted


def from_pandas(frame: pd.DataFrame, relation: str) -> tuple[Header, Columns]:
    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"from_pandas needs a DataFrame, not {type(frame).__name__}.")
    named = [
        (name, frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    given = [*named, *frame.items()]
    typed = [_typed(str(name), series) for name, series in given]
    return values.framed(relation, typed, [str(name) for name, one in given if _is_mixed(one)])


def to_pandas(header: Header, columns: Columns) -> pd.DataFrame:
    values.check_can_be_dense(columns, "Use to_scipy.")
    pairs = zip(header.attributes, columns, strict=True)
    return pd.DataFrame({attribute.name: _series(attribute, column) for attribute, column in pairs})


def with_zones(frame: pd.DataFrame, header: Header) -> pd.DataFrame:
    """In UTC, where times had a zone."""
    for attribute in header.attributes:
        if str(attribute.date_pattern).endswith("XXX"):
            frame[attribute.name] = frame[attribute.name].dt.tz_localize("UTC")
    return frame


def with_integers(frame: pd.DataFrame) -> pd.DataFrame:
    """Where all of a column's numbers are whole."""
    for name, series in frame.select_dtypes(float).items():
        known = series.dropna()
        whole = (known == known.round()) & (known.abs() <= values.LARGEST_EXACT_INTEGER)
        if len(known) and whole.all():
            frame[name] = series.astype("Int64" if series.hasnans else "int64")
    return frame


def _typed(name: str, series: pd.Series) -> Typed:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return values.from_codes(name, list(map(str, series.cat.categories)), _codes(series))
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    present = series.dropna()
    if present.empty and series.dtype == object:
        return Attribute(name), np.full(len(series), np.nan)
    match pd.api.types.infer_dtype(present):
        case "boolean":
            return values.from_booleans(name, _doubles(series))
        case "floating":
            return Attribute(name), _doubles(series)
        case "integer" if present.empty or _largest(present) < values.LARGEST_EXACT_INTEGER:
            return Attribute(name), _doubles(series)
        case "integer" | "decimal" | "mixed-integer-float":
            return values.from_exact_numbers(name, _texts(series))
        case "datetime64" | "datetime" | "date":
            return _dates(name, series)
        case "timedelta64" | "timedelta":
            return values.from_durations(name, pd.to_timedelta(series).to_numpy())
    if not isinstance(series.dtype, pd.StringDtype):
        _check_plain(name, present)
        series = pd.Series(_texts(series), dtype=object)
    codes, labels = pd.factorize(series, sort=True)
    return values.from_texts(name, list(labels), codes)


def _is_mixed(series: pd.Series) -> bool:
    """Whether a few cells make text of the rest, as one word among numbers does in `read_csv`."""
    kind = pd.api.types.infer_dtype(present := series.dropna())
    if kind != "string":
        return bool(kind.startswith("mixed"))
    counts = present.value_counts()
    words = counts[pd.to_numeric(counts.index, errors="coerce").isna()].sum()
    return values.are_stray_words(int(words), len(present))


def _largest(integers: pd.Series) -> int:
    return max(int(integers.max()), -int(integers.min()))


def _codes(series: pd.Series) -> Column:
    return np.asarray(series.cat.codes, dtype=np.int64)


def _doubles(series: pd.Series) -> Column:
    return np.array(series.to_numpy(dtype=np.float64, na_value=np.nan))


def _texts(series: pd.Series) -> list[str | None]:
    pairs = zip(series.astype(object), series.isna(), strict=True)
    return [None if missing else str(value) for value, missing in pairs]


def _dates(name: str, series: pd.Series) -> Typed:
    zoned = {isinstance(one, datetime) and one.tzinfo is not None for one in _examples(series)}
    if len(zoned) > 1:
        raise DataError(f"Only some times in {quoted(name)} have a time zone. Give all one.")
    instants = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
    return values.from_instants(name, instants, zoned=True in zoned)


def _examples(series: pd.Series) -> pd.Series:
    """Values that between them show every type in the column."""
    return series.dropna() if series.dtype == object else series.dropna().head(1)


def _check_plain(name: str, present: pd.Series) -> None:
    examples = {type(value): value for value in _examples(present)}
    for kind, value in examples.items():
        if isinstance(value, bytes | complex) or pd.api.types.is_list_like(value):
            raise DataError(
                f"Column {quoted(name)} holds {kind.__name__} values. Convert it, or drop it."
            )
    if len(examples) > 1:
        notify(f"Column {quoted(name)} mixes types of value, so all are taken as text.")


def _series(attribute: Attribute, column: Column) -> Any:
    match attribute.kind:
        case Kind.NOMINAL:
            return pd.Categorical.from_codes(values.codes_of(column), list(attribute.labels))
        case Kind.DATE:
            return values.instants_of(column)
        case Kind.RELATIONAL:
            bags = (None if bag is None else bag.to_pandas() for bag in column)
            return np.fromiter(bags, object, len(column))
    return column
