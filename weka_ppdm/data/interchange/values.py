"""Typed values from outside as an attribute and its column, and a column as plain values."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import DAY, Column, Columns, Floats
from weka_ppdm.data.header import TEXTS, Attribute, Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.support.errors import DataError, notify, quoted

Typed = tuple[Attribute, Column]

LARGEST_EXACT_INTEGER = 2**53
MOST_DENSE_VALUES = 2**26
# Text is a string attribute from this many different values, if they are this share of all.
STRING_FROM_VALUES = 10
STRING_FROM_SHARE = 0.9
FULL_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSS"


def framed(relation: str, typed: Sequence[Typed], mixed: Collection[str]) -> tuple[Header, Columns]:
    """A DataFrame's columns, and what its rows decided. A few cells made text of the `mixed`."""
    if not typed:
        raise DataError("The DataFrame has no columns.")
    attributes, columns = zip(*typed, strict=True)
    guessed = (one for one in attributes if one.holds_objects or one.name in mixed)
    origin = Origin(
        guessed_texts=frozenset(one.name for one in guessed if one.kind in TEXTS),
        fitted_dates=frozenset(one.name for one in attributes if one.kind is Kind.DATE),
    )
    return Header(relation, attributes, origin=origin), Columns.of(columns)


def are_stray_words(words: int, present: int) -> bool:
    """Whether so few cells of text are not numbers that they made text of the rest."""
    return 0 < words <= present / 100


def from_booleans(name: str, values: Floats) -> Typed:
    return Attribute(name, Kind.NOMINAL, ("false", "true")), values


def from_codes(name: str, labels: Sequence[str], codes: NDArray[Any]) -> Typed:
    """A negative code is missing."""
    attribute = Attribute(name, Kind.NOMINAL, tuple(labels), labels_inferred=True)
    return attribute, np.where(codes < 0, np.nan, codes).astype(np.float64)


def from_texts(name: str, labels: Sequence[str], codes: NDArray[Any]) -> Typed:
    """Nominal, or string when nearly every row has a text of its own."""
    attribute, column = from_codes(name, labels, codes)
    if is_nearly_unique(len(labels), int((codes >= 0).sum())):
        return Attribute(name, Kind.STRING), texts_of(attribute, column)
    return attribute, column


def is_nearly_unique(distinct: int, present: int) -> bool:
    return distinct >= max(STRING_FROM_VALUES, STRING_FROM_SHARE * present)


def from_exact_numbers(name: str, texts: Sequence[str | None]) -> Typed:
    """Integers or decimals: numeric if a double gives back every digit, and otherwise string."""
    if (text := first_rounded(texts)) is not None:
        notify(f"Attribute {quoted(name)} is kept as string: a number would round {text}.")
        return Attribute(name, Kind.STRING), np.array(texts, dtype=object)
    return Attribute(name), np.array([np.nan if text is None else float(text) for text in texts])


def first_rounded(texts: Iterable[str | None]) -> str | None:
    long = (text for text in texts if text is not None and len(text) > 15)
    return next((text for text in long if not _fits_a_double(Decimal(text))), None)


def _fits_a_double(number: Decimal) -> bool:
    return number.copy_abs() <= LARGEST_EXACT_INTEGER and Decimal(repr(float(number))) == number


def from_instants(
    name: str, instants: NDArray[np.datetime64], *, zoned: bool, whole: bool = False
) -> Typed:
    """A date with the `whole` pattern, or the shortest that shows it all. `zoned` means UTC."""
    if (instants.astype("datetime64[ms]") != instants)[~np.isnat(instants)].any():
        notify(f"The times in {quoted(name)} are cut to milliseconds, as WEKA keeps them.")
    milliseconds = milliseconds_of(instants)
    pattern = FULL_PATTERN if whole else iso_pattern(milliseconds, timed=zoned)
    return Attribute(name, Kind.DATE, date_pattern=pattern + "XXX" * zoned), milliseconds


def iso_pattern(milliseconds: Floats, *, timed: bool = False) -> str:
    """The shortest of the ISO patterns that loses nothing."""
    if not timed and not (milliseconds % DAY > 0).any():
        return "yyyy-MM-dd"
    return FULL_PATTERN if (milliseconds % 1000 > 0).any() else FULL_PATTERN.removesuffix(".SSS")


def milliseconds_of(instants: NDArray[np.datetime64]) -> Floats:
    return np.where(np.isnat(instants), np.nan, instants.astype("datetime64[ms]").astype(np.int64))


def from_durations(name: str, durations: NDArray[np.timedelta64]) -> Typed:
    notify(f"The durations in {quoted(name)} are now numbers of seconds.")
    return Attribute(name), seconds_of(durations)


def seconds_of(durations: NDArray[np.timedelta64]) -> Floats:
    return durations / np.timedelta64(1, "s")


def codes_of(column: Floats) -> NDArray[np.int64]:
    return np.where(np.isnan(column), -1, column).astype(np.int64)


def texts_of(attribute: Attribute, column: Floats) -> Column:
    return np.array([*attribute.labels, None], dtype=object)[codes_of(column)]


def instants_of(column: Floats) -> NDArray[np.datetime64]:
    return column.round().astype("datetime64[ms]")


def check_can_be_dense(columns: Columns, advice: str, rows: int | None = None) -> None:
    """`rows` are the whole table's, if `columns` hold a part of it."""
    count = (rows or columns.row_count) * len(columns)
    if columns.sparse is not None and count > MOST_DENSE_VALUES:
        raise DataError(f"This sparse table has {count:,} values with its zeros. {advice}")
