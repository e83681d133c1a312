"""Text to milliseconds since 1970 and back, as a strict SimpleDateFormat in UTC and English."""

import math
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.formats.dates.calendar import fields_at, instant_of
from weka_ppdm.formats.dates.fields import Field, split_pattern
from weka_ppdm.formats.dates.fixed import FixedLayout
from weka_ppdm.support.errors import DataError, quoted

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
MAX_PATTERN_LENGTH = 200


class DatePattern:
    """Unlike Java, it refuses text after a date. None is ARFF's default pattern."""

    def __init__(self, pattern: str | None, century: int | None = None) -> None:
        self._century = century
        self.pattern = DEFAULT_PATTERN if pattern is None else pattern
        if len(self.pattern) > MAX_PATTERN_LENGTH:
            raise DataError(f"A date pattern is over the limit of {MAX_PATTERN_LENGTH} characters.")
        self._parts = split_pattern(self.pattern)
        self._fields = [part for part in self._parts if isinstance(part, Field)]
        keys = {field.key for field in self._fields}
        if "Y" in keys and "w" not in keys:
            raise DataError(
                f"In the date pattern {quoted(self.pattern)}, Y is the year of a week, so WEKA "
                "would ignore the month and day. Write y for the year."
            )
        self.has_zone = "z" in keys
        self._expression = re.compile(_expression(self._parts), re.ASCII)
        self._layout = FixedLayout(self._parts) if FixedLayout.fits(self._parts) else None

    def parse(self, text: str) -> float:
        try:
            if match := self._expression.fullmatch(text):
                return float(self._instant(match.groups()))
        except ValueError:
            pass
        raise DataError(f"{quoted(text)} is not a date of the pattern {quoted(self.pattern)}.")

    def fits(self, text: str) -> bool:
        try:
            self.parse(text)
        except DataError:
            return False
        return True

    def _instant(self, texts: Sequence[str]) -> int:
        fields, short_year = {}, None
        for field, text in zip(self._fields, texts, strict=True):
            fields[field.key] = field.value(text)
            if field.letter in "yY" and field.width <= 2 and len(text) == 2:
                short_year = field.key
        offset = fields.pop("z", 0) * 60_000
        if not -13 <= offset / 3_600_000 <= 14:
            raise ValueError("There is no such zone.")
        if short_year and self._century:
            fields[short_year] = self._century + (fields[short_year] - self._century) % 100
        elif short_year:
            # A year of two digits lies in the century that began 80 years ago.
            start = fields_at(int(time.time() * 1000))
            start["y"] -= 80
            fields[short_year] = start["y"] + (fields[short_year] - start["y"]) % 100
            order = [(fields[short_year], start["y"])]
            order += [(fields.get(key, int(key in "Md")), start[key]) for key in "MdHms"]
            if [own for own, _ in order] < [first for _, first in order]:
                fields[short_year] += 100
        return instant_of(fields) - offset

    def format(self, ms: float) -> str:
        if not abs(ms) < 2**63:
            raise DataError(f"{ms} milliseconds since 1970 is not a date.")
        fields = fields_at(int(ms))
        return "".join(part if isinstance(part, str) else part.text(fields) for part in self._parts)

    def cut(self, ms: Floats) -> Floats:
        """Without what the pattern does not show, so that a writer need not widen it."""
        with suppress(DataError):
            return self.parse_all(self.format_all(ms))
        return ms

    def parse_all(self, texts: Sequence[str | None]) -> Floats:
        """None gives NaN."""
        ms = np.full(len(texts), math.nan)
        if self._layout:
            ms = self._layout.parse([text or "" for text in texts])
        parse = cache(self.parse)
        for row in np.flatnonzero(np.isnan(ms)).tolist():
            if (text := texts[row]) is not None:
                ms[row] = parse(text)
        return ms

    def format_all(self, ms: Floats) -> list[str | None]:
        """NaN gives None."""
        ms = np.asarray(ms, np.float64)
        texts: list[str | None] = [None] * len(ms)
        done = np.zeros(len(ms), bool)
        if self._layout:
            done = self._layout.covers(ms)
            texts = self._layout.format(np.where(done, ms, 0).astype(np.int64))
        format_one = cache(self.format)
        for row, value in zip(np.flatnonzero(~done).tolist(), ms[~done].tolist(), strict=True):
            texts[row] = None if math.isnan(value) else format_one(value)
        return texts


def _expression(parts: Sequence[Field | str]) -> str:
    return "".join(
        re.escape(part)
        if isinstance(part, str)
        else part.expression(isinstance(following, Field) and following.is_number)
        for part, following in zip(parts, [*parts[1:], ""], strict=False)
    )
