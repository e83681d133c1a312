"""Single values, from their text. XRFF writes them as ARFF does, once the quotes are gone."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.formats.arff.numbers import parse_number
from weka_ppdm.formats.dates import DEFAULT_PATTERN, DatePattern
from weka_ppdm.support.errors import quoted, suggestion


class RowError(ValueError):
    """A problem in a row, to which the caller adds the file and the line."""


class ValueReader:
    """Turns one attribute's values from text into what its column holds."""

    def __init__(self, attribute: Attribute, missing_form: str = "a bare ?") -> None:
        self._missing_form = missing_form
        self.attribute = attribute
        self.missing = None if attribute.holds_objects else math.nan
        self._dates = DatePattern(attribute.date_pattern) if attribute.kind is Kind.DATE else None
        self._parse: Callable[[str], Any] = str if attribute.holds_objects else parse_number
        if attribute.kind is Kind.NOMINAL:
            self._parse = {label: float(i) for i, label in enumerate(attribute.labels)}.__getitem__
        elif self._dates:
            self._parse = self._dates.parse

    def __call__(self, text: Any) -> Any:
        try:
            return self.missing if text is None else self._parse(text)
        except (KeyError, ValueError):
            raise RowError(self._problem(text)) from None

    def column(self, texts: Sequence[str | None]) -> Column:
        if self._dates:
            return self._dates.parse_all(texts)
        return np.array([*map(self, texts)], object if self.attribute.holds_objects else float)

    def _problem(self, text: str) -> str:
        attribute = self.attribute
        start = f"Attribute {quoted(attribute.name)} has the value {quoted(text)}, which is not"
        if attribute.kind is Kind.NUMERIC:
            return f"{start} a number. Correct it, or write {self._missing_form} if it is missing."
        if attribute.kind is Kind.DATE:
            pattern = quoted(attribute.date_pattern or DEFAULT_PATTERN)
            return f"{start} a date of the pattern {pattern}. Correct the value or the pattern."
        advice = suggestion(text, attribute.labels) if attribute.labels else "Declare it."
        return f"{start} among its labels. {advice}"


def parse_weight(text: str) -> float:
    try:
        weight = parse_number(text)
    except ValueError:
        raise RowError(f"The weight {quoted(text)} is not a number. Correct it.") from None
    return 1.0 if math.isnan(weight) else weight


def parse_indices(texts: Sequence[str], count: int, first: int = 0) -> list[int]:
    """A sparse row's indices, which count from `first`, as positions."""
    indices = []
    for text in texts:
        digits = text.removeprefix("+")
        index = int(digits) - first if digits.isdecimal() and len(digits) < 20 else -1
        if not 0 <= index < count:
            raise RowError(
                f"The sparse index {quoted(text)} is not a whole number "
                f"from {first} to {count - 1 + first}. Correct it."
            )
        indices.append(index)
    return indices
