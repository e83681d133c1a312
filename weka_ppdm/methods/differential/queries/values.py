"""Values as a question types them, and as a table holds them."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.support.errors import UsageError, quoted

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def has_public_labels(attribute: Attribute) -> bool:
    return attribute.kind is Kind.NOMINAL and not attribute.labels_inferred


def number_for(attribute: Attribute, text: str) -> float:
    """A typed number or date, as its column holds it."""
    try:
        if attribute.kind is Kind.DATE and text.strip().lstrip("+-") != "inf":
            moment = datetime.fromisoformat(text.strip())
            since = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
            return since / timedelta(milliseconds=1)
        if not math.isnan(number := float(text)):
            return number
    except ValueError:
        pass
    form = "a date such as 2020-12-31" if attribute.kind is Kind.DATE else "a number"
    raise UsageError(f"{quoted(attribute.name)} needs {form}, not {quoted(text)}.")


def text_for(attribute: Attribute, number: float) -> str:
    if attribute.kind is Kind.DATE and abs(number) < 2**62:
        return str(np.datetime_as_string(np.datetime64(round(number), "ms"), unit="auto"))
    return repr(float(number)).removesuffix(".0")


def is_missing(attribute: Attribute, column: Column) -> Column:
    if attribute.holds_objects:
        return np.array([value is None for value in column], dtype=bool)
    return np.isnan(column)


def places_among(labels: Sequence[str], attribute: Attribute, column: Column) -> Integers:
    """Each row's index in `labels`, or their number for a missing value or any other."""
    places, other = {label: place for place, label in enumerate(labels)}, len(labels)
    if attribute.kind is Kind.STRING:
        return np.array([places.get(text, other) for text in column], dtype=np.int64)
    by_code = np.array([*(places.get(label, other) for label in attribute.labels), other])
    return by_code[np.nan_to_num(column, nan=-1).astype(np.int64)]
