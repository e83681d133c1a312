"""What users type in options: lists of NAME=VALUE, numbers and dates."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import numpy as np

from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.support.errors import UsageError, quoted

_RANGE = re.compile(r"(?:[-, 0-9]|first|last)+")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def entries(text: str, value: str, *, unnamed: bool = False) -> list[tuple[str, str]]:
    """The pairs of NAME=VALUE,NAME=VALUE, with their spaces. Any other text is a ValueError.

    Names and values may both hold commas, so the pattern `value` says where a value ends. An
    `unnamed` value has the name "", and is tried first: 0:1,age=0:120 is two entries.
    """
    name = "(?:([^=]+)=)??" if unnamed else "([^=]*)="
    entry = re.compile(rf"{name}({value})(?:,|\Z)", re.DOTALL)
    pairs, end = [], 0
    # A search would try again from each letter of a text that does not fit.
    while match := entry.match(text, end):
        pairs.append((match[1] or "", match[2]))
        end = match.end()
    if text[end:].strip():
        raise ValueError(text)
    return pairs


def by_attribute(text: str, value: str) -> dict[str, str]:
    """One entry or more, each for another attribute, with "" for all that are not named."""
    pairs = entries(text, value, unnamed=True)
    values = {name.strip(): one for name, one in pairs if not name.isspace()}
    if not 0 < len(values) == len(pairs):
        raise ValueError(text)
    return values


def with_names(text: str, value: str, header: Header, kept: Header) -> str:
    """With each position or range, as in 1-4=0:8, spelt out as the numbers and dates in it."""
    parts = []
    for key, one in by_attribute(text, value).items():
        if key in header.positions or not _RANGE.fullmatch(key):
            parts.append(f"{key}={one}" if key else one)
        else:
            names = header.names_at(header.find(key, ORDERED))
            parts += [f"{name}={one}" for name in names if name in kept.positions]
    return ",".join(parts) or text


def milliseconds(iso: str | date) -> float:
    """Since 1970. A time without a zone is in UTC."""
    moment = datetime.fromisoformat(str(iso).strip())
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(milliseconds=1)


def number_for(attribute: Attribute, text: str) -> float:
    """A typed number or date, as its column holds it."""
    with suppress(ValueError):
        if attribute.kind is Kind.DATE and text.strip().lstrip("+-") != "inf":
            return milliseconds(text)
        if not math.isnan(number := float(text)):
            return number
    form = "a date such as 2020-12-31" if attribute.kind is Kind.DATE else "a number"
    raise UsageError(f"{quoted(attribute.name)} needs {form}, not {quoted(text)}.")


def text_for(attribute: Attribute, number: float) -> str:
    if attribute.kind is Kind.DATE and abs(number) < 2**62:
        return str(np.datetime_as_string(np.datetime64(round(number), "ms"), unit="auto"))
    return number_text(number)


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
