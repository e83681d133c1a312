"""What the user declares to be public: the bounds of numbers, and the labels of nominal values."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from numbers import Real
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.support.errors import UsageError, quoted, suggestion

Bounds = str | tuple[float, float] | Mapping[str, tuple[float, float]]
Labels = str | Mapping[str, Sequence[str]]

BOUNDS_FORM = "LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31"
LABELS_FORM = "NAME=LABEL|LABEL...,NAME=..."

_LARGEST_BOUND = 1e100
_ONE_BOUND = re.compile(r"(?:([^=]*[^=\s])\s*=)?([^=:,]+):([^=:,]+)(?:,\s*|$)")
_NEXT_NAME = re.compile(r",(?=[^,|=]+=)")


def bounds_option(help: str) -> Any:
    return option(help, default=None, canonical=bounds_text, takes=BOUNDS_FORM)


def labels_option(help: str) -> Any:
    return option(help, default=None, canonical=labels_text, takes=LABELS_FORM)


def bounds_text(bounds: Any) -> str:
    """The one text for bounds in any of their forms."""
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
        span = ":".join(repr(end).removesuffix(".0") for end in (low, high))
        parts.append(f"{name}={span}" if name else span)
    if not parts:
        raise ValueError(bounds)
    return ",".join(parts)


def bounds_for(bounds: Bounds | None, header: Header, columns: Sequence[int]) -> Floats:
    """Low and high x columns, with NaN where none was given."""
    given = {} if bounds is None else _parsed_bounds(bounds_text(bounds))
    for name in filter(None, given):
        _check_named(name, header, "bounds", Kind.NUMERIC, Kind.DATE)
    unknown = given.get("", (np.nan, np.nan))
    return (
        np.array([given.get(name, unknown) for name in header.names_at(columns)]).reshape(-1, 2).T
    )


def labels_text(labels: Any) -> str:
    named = parsed_labels(labels) if isinstance(labels, str) else dict(labels)
    text = ",".join(f"{name}={'|'.join(values)}" for name, values in named.items())
    if parsed_labels(text) != {name: tuple(values) for name, values in named.items()}:
        raise ValueError(labels)
    return text


def labels_for(labels: Labels | None, header: Header) -> dict[str, tuple[str, ...]]:
    given = {} if labels is None else parsed_labels(labels_text(labels))
    for name in given:
        _check_named(name, header, "labels", Kind.NOMINAL, Kind.STRING)
    return given


def parsed_labels(text: str) -> dict[str, tuple[str, ...]]:
    entries = [entry.split("=", 1) for entry in _NEXT_NAME.split(text)]
    return {name.strip(): tuple(values.split("|")) for name, values in entries}


def _parsed_bounds(text: str) -> dict[str, tuple[float, float]]:
    """By name, with "" for the attributes that are not named."""
    pairs, position = {}, 0
    while position < len(text):
        # Bounds for all come first in "0:1,age=0:120", and must not be read as part of a name.
        unnamed = _ONE_BOUND.fullmatch(text[position:].partition(",")[0] + ",")
        match = unnamed or _ONE_BOUND.match(text[position:])
        if not match or (name := (match[1] or "").strip()) in pairs:
            raise ValueError(text)
        pairs[name] = _bound(match[2]), _bound(match[3])
        position += match.end()
    return pairs


def _bound(value: Any) -> float:
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, date) or re.fullmatch(r"\s*\d{4}-\d\d-\d\d\s*", value):
        moment = datetime.fromisoformat(str(value).strip())
        return 1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return float(value)


def _check_named(name: str, header: Header, what: str, *kinds: Kind) -> None:
    if name not in header.positions:
        hint = suggestion(name, header.names)
        raise UsageError(f"There is no attribute {quoted(name)} to give {what} for. {hint}")
    header.find([name], kinds)
