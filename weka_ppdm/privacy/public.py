"""What the user declares to be public: the bounds of numbers, and the labels of nominal values."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header, Kind
from weka_ppdm.data.option_text import by_attribute, entries, milliseconds, number_text, text_for
from weka_ppdm.data.options import option
from weka_ppdm.data.table import codes_among
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.support.errors import UsageError, listed, notify, quoted, suggestion

Bounds = str | tuple[float, float] | Mapping[str, tuple[float, float]]
Labels = str | Mapping[str, Sequence[str]]

BOUNDS_FORM = "LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31"
LABELS_FORM = "NAME=LABEL|LABEL...,NAME=..."
# In place of labels: the user vouches that those in the header are public.
HEADER = "header"
# In place of bounds: they are read from the rows, and nothing is promised.
DATA = "data"
WAYS_TO_BOUND = (
    "Give bounds that you know without looking at the data, as in --bounds 0:100, or use --bounds "
    "data for an experiment that promises nothing."
)

_LARGEST_BOUND = 1e100
_SPAN = "[^=:,]+:[^=:,]+"
# A label may hold a comma, unless a name and = follow it.
_LABELS = r".*?(?=,[^,|=]+=|\Z)"


def bounds_option(help: str) -> Any:
    return option(help, default=None, canonical=bounds_text, takes=BOUNDS_FORM, entry=_SPAN)


def bounds_of_rows(source: Source, columns: Sequence[int]) -> Floats:
    """Low and high x columns. They are not private, so they are for experiments."""

    def extent(chunk: Chunk) -> Floats:
        values = chunk.table.stack(columns)
        values = np.where(np.abs(values) <= _LARGEST_BOUND, values, np.nan)
        return np.fmin.reduce([values, -values], axis=2, initial=np.nan)  # type: ignore[no-any-return]

    low, high = np.nan_to_num(
        source.reduce(extent, lambda a, b: np.fmin(a, b), "Finding ranges") * [[1], [-1]]
    )
    return np.array([low, np.where(high > low, high, low + np.maximum(1, np.abs(low)))])


def with_declared(bounds: Bounds | None, header: Header, columns: Sequence[int]) -> Bounds | None:
    """With the ranges that an ARFF header declares, for the attributes that have no bounds."""
    given = {} if bounds in (None, DATA) else _parsed_bounds(bounds_text(bounds))
    ranges = header.origin.ranges
    names = [x for x in header.names_at(columns) if x in ranges and x not in given and "=" not in x]
    if bounds == DATA or "" in given or not names:
        return bounds
    notify(
        f"The header's ranges of {listed(names)} are taken as public bounds, and will show. If "
        "they were read from the rows, give others."
    )
    return bounds_text(given | {name: list(ranges[name]) for name in names})


def labels_option(help: str) -> Any:
    return option(help, default=None, canonical=labels_text, takes=f"{LABELS_FORM}, or {HEADER}")


def bounds_text(bounds: Any) -> str:
    """The one text for bounds in any of their forms."""
    if isinstance(bounds, str) and bounds == DATA:
        return DATA
    if isinstance(bounds, str):
        pairs: Mapping[str, Any] = _parsed_bounds(bounds)
    else:
        pairs = bounds if isinstance(bounds, Mapping) else {"": bounds}
    parts = []
    for name, pair in pairs.items():
        if isinstance(pair, str) or np.shape(pair) != (2,) or "=" in name:
            raise ValueError(pair)
        low, high = map(_bound, pair)
        if not -_LARGEST_BOUND <= low < high <= _LARGEST_BOUND:
            raise UsageError(f"The low bound must be below the high, and finite, not {low}:{high}.")
        span = f"{number_text(low)}:{number_text(high)}"
        parts.append(f"{name}={span}" if name else span)
    if not parts:
        raise ValueError(bounds)
    return ",".join(parts)


def bounds_in_words(header: Header, bounds: Floats) -> str:
    """Of each attribute, as they would be typed, with dates as dates."""

    def text(attribute: Attribute, bound: float) -> str:
        # A colon parts the two bounds, so a time is written without.
        return text_for(attribute, bound).replace(":", "")

    each = zip(header.attributes, *bounds.tolist(), strict=True)
    return ",".join(f"{x.name}={text(x, low)}:{text(x, high)}" for x, low, high in each)


def bounds_for(bounds: Bounds | None, header: Header, columns: Sequence[int]) -> Floats:
    """Low and high x columns, with NaN where none was given."""
    given = {} if bounds in (None, DATA) else _parsed_bounds(bounds_text(bounds))
    for name in filter(None, given):
        find_named(name, header, "give bounds for", ORDERED)
    unknown = given.get("", (np.nan, np.nan))
    pairs = [given.get(name, unknown) for name in header.names_at(columns)]
    return np.array(pairs).reshape(-1, 2).T


def bounds_named(bounds: Bounds | None, name: str) -> list[float] | None:
    """One attribute's low and high, whatever other attributes the bounds name."""
    given = {} if bounds in (None, DATA) else _parsed_bounds(bounds_text(bounds))
    return given.get(name, given.get(""))


def labels_text(labels: Any) -> str:
    if labels == HEADER:
        return HEADER
    named = parsed_labels(labels) if isinstance(labels, str) else dict(labels)
    text = ",".join(f"{name}={'|'.join(values)}" for name, values in named.items())
    if not text or parsed_labels(text) != {name: tuple(values) for name, values in named.items()}:
        raise ValueError(labels)
    return text


def labels_for(labels: Labels | None, header: Header) -> dict[str, tuple[str, ...]]:
    given = {} if labels is None else parsed_labels(labels_text(labels))
    for name in given:
        find_named(name, header, "give labels for", TEXTS)
    return given


def parsed_labels(text: str) -> dict[str, tuple[str, ...]]:
    given = [] if text == HEADER else entries(text, _LABELS)
    return {name.strip(): tuple(labels.split("|")) for name, labels in given}


def unvouched(labels: Labels | None, header: Header, used: Sequence[int]) -> list[int]:
    """Those of the attributes whose labels are only declared, which they may be from the rows."""
    if labels == HEADER:
        return []
    given = labels_for(labels, header)
    declared = [at for at in used if has_public_labels(header.attributes[at])]
    return [at for at in declared if header.names[at] not in given]


def not_public(attribute: Attribute) -> UsageError:
    return UsageError(
        f"The labels of {quoted(attribute.name)} come from the rows, or look as if they do, so "
        f"they are not public. Give them with --labels {LABELS_FORM}, or drop the attribute. If "
        "an ARFF header declares them, and not from its rows, vouch for it with --labels header."
    )


def has_public_labels(attribute: Attribute) -> bool:
    return attribute.kind is Kind.NOMINAL and not attribute.labels_inferred


def places_among(labels: Sequence[str], attribute: Attribute, column: Column) -> Integers:
    """Each row's index in `labels`, or their number for a missing value or any other."""
    return np.nan_to_num(codes_among(labels, attribute, column), nan=len(labels)).astype(np.int64)


def find_named(name: str, header: Header, purpose: str, kinds: Sequence[Kind]) -> int:
    """By its name alone: a position or a range will not do."""
    if name not in header.positions:
        hint = suggestion(name, header.names)
        raise UsageError(f"There is no attribute {quoted(name)} to {purpose}. {hint}")
    return header.find_one(name, kinds)


def _parsed_bounds(text: str) -> dict[str, list[float]]:
    return {name: [*map(_bound, x.split(":"))] for name, x in by_attribute(text, _SPAN).items()}


def _bound(value: Any) -> float:
    if isinstance(value, Real):
        return float(value)
    is_date = isinstance(value, date) or re.match(r"\s*\d{4}-\d\d-\d\d", value)
    return milliseconds(value) if is_date else float(value)
