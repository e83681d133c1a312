"""Whole columns at once, for patterns such as yyyy-MM-dd whose every digit has its place."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.formats.dates.fields import Field

_WIDTHS = {"y": 4, "M": 2, "d": 2, "H": 2, "m": 2, "s": 2, "S": 3}
# numpy's calendar is Java's from 1583, and a year has four digits until 10000.
_FIRST, _END = np.array(["1583", "10000"], "datetime64[ms]").astype(np.int64)
_ZERO = ord("0")


class FixedLayout:
    def __init__(self, parts: Sequence[Field | str]) -> None:
        self._spans: dict[str, range] = {}
        template = ""
        for part in parts:
            if isinstance(part, Field):
                self._spans[part.letter] = range(len(template), len(template) + part.width)
            template += "\0" * part.width if isinstance(part, Field) else part
        self._template = np.array([ord(character) for character in template], np.uint32)

    @staticmethod
    def fits(parts: Sequence[Field | str]) -> bool:
        fields = [part for part in parts if isinstance(part, Field)]
        literal = "".join(part for part in parts if isinstance(part, str))
        return (
            0 < len(fields) == len(set(fields))
            and all(_WIDTHS.get(field.letter) == field.width for field in fields)
            and not any(character in "\0" or character.isdigit() for character in literal)
        )

    def parse(self, texts: Sequence[str]) -> Floats:
        """NaN for a text that needs a closer look."""
        width = len(self._template)
        codes = np.array(texts, f"U{width}").view(np.uint32).reshape(-1, width)
        good = np.fromiter(map(len, texts), np.int64, len(texts)) == width
        good &= np.where(self._template, codes == self._template, codes - _ZERO < 10).all(axis=1)
        fields = {
            letter: (codes[:, span] - _ZERO) @ 10 ** np.arange(len(span))[::-1] * good
            for letter, span in self._spans.items()
        }
        get = fields.get
        months = np.zeros(len(texts), np.int64) + (get("y", 1970) - 1970) * 12 + get("M", 1) - 1
        days = _cast(months, "M", "D") + get("d", 1) - 1
        seconds = (get("H", 0) * 60 + get("m", 0)) * 60 + get("s", 0)
        ms = days * DAY + seconds * 1000 + get("S", 0)
        actual = _fields_at(ms)
        for letter, values in fields.items():
            good &= actual[letter] == values
        return np.where(good & self.covers(ms), ms, np.nan)

    @staticmethod
    def covers(ms: Floats | Integers) -> Booleans:
        return np.asarray((ms >= _FIRST) & (ms < _END))

    def format(self, ms: Integers) -> list[str | None]:
        codes, fields = np.tile(self._template, (len(ms), 1)), _fields_at(ms)
        for letter, span in self._spans.items():
            for power, place in enumerate(reversed(span)):
                codes[:, place] = fields[letter] // 10**power % 10 + _ZERO
        return list(codes.view(f"U{len(self._template)}").ravel().tolist())


def _cast(counts: Integers, unit: str, to: str) -> Integers:
    return counts.astype(f"datetime64[{unit}]").astype(f"datetime64[{to}]").astype(np.int64)


def _fields_at(ms: Integers) -> dict[str, Integers]:
    days, time = np.divmod(ms, DAY)
    months = _cast(days, "D", "M")
    return {
        "y": months // 12 + 1970,
        "M": months % 12 + 1,
        "d": days - _cast(months, "M", "D") + 1,
        "H": time // 3_600_000,
        "m": time // 60_000 % 60,
        "s": time // 1000 % 60,
        "S": time % 1000,
    }
