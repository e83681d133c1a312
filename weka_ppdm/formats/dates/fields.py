"""The parts of a date pattern, and how each is read and written."""

import re
from typing import NamedTuple

from weka_ppdm.support.errors import DataError, quoted

ZONE_LETTERS = "zZX"

_LETTERS = "GyYMLwWDdFEuaHkKhmsS" + ZONE_LETTERS
_PART = re.compile(r"''|'((?:[^']|'')++)'|([A-Za-z])\2*+|[^']", re.DOTALL)
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_NAMES = {
    "G": {0: "BC", 1: "AD"},
    "a": {0: "AM", 1: "PM"},
    "M": dict(enumerate(_MONTHS.split(), 1)),
    "E": dict(enumerate(_WEEKDAYS.split(), 1)),
}
_VALUES = {
    letter: {text.lower(): value for value, name in names.items() for text in (name, name[:3])}
    for letter, names in _NAMES.items()
}
_UTC_IN_FULL = "Coordinated Universal Time"
# Hours from UTC. Other abbreviations, such as IST and BST, stand for several zones.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, _UTC_IN_FULL.upper(): 0, "GREENWICH MEAN TIME": 0}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_HOURS, _MINUTES = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
_ISO_ZONES = {1: _HOURS, 2: _HOURS + _MINUTES, 3: f"{_HOURS}:{_MINUTES}"}
_ANY_ZONE = "|".join(
    [f"GMT[+-](?:{_HOURS}|[0-9]):{_MINUTES}", f"[+-]{_HOURS}{_MINUTES}", *_ZONES.keys() - {"Z"}]
)


class Field(NamedTuple):
    letter: str
    width: int

    @property
    def is_number(self) -> bool:
        return self.width < 3 if self.letter == "M" else self.letter not in "GaE" + ZONE_LETTERS

    def expression(self, abuts_number: bool) -> str:
        """What it matches, as one group. Its width counts only where no text marks its end."""
        if self.is_number:
            body = f"[0-9]{{{self.width}}}" if abuts_number else "[0-9]{1,18}+"
        elif self.letter == "X":
            body = f"Z|[+-]{_ISO_ZONES[self.width]}"
        elif self.letter in ZONE_LETTERS:
            body = f"(?i:{_ANY_ZONE})"
        else:
            body = f"(?i:{'|'.join(sorted(_VALUES[self.letter], key=len, reverse=True))})"
        skips_blanks = self.letter in ZONE_LETTERS or (self.is_number and not abuts_number)
        return "[ \t]*+" * skips_blanks + f"((?>{body}))"

    def value(self, text: str) -> int:
        """A zone's value is its minutes from UTC."""
        if self.is_number:
            return int(text)
        if self.letter not in ZONE_LETTERS:
            return _VALUES[self.letter][text.lower()]
        if text.upper() in _ZONES:
            return 60 * _ZONES[text.upper()]
        digits = re.sub("[^0-9]", "", text)
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        return (60 * hours + minutes) * (-1 if "-" in text else 1)

    def text(self, fields: dict[str, int]) -> str:
        if self.letter in ZONE_LETTERS:
            name = "UTC" if self.width < 4 else _UTC_IN_FULL
            return {"z": name, "Z": "+0000", "X": "Z"}[self.letter]
        value = fields[self.key]
        if not self.is_number:
            return _NAMES[self.letter][value][: 3 if self.width < 4 else None]
        return f"{value % 100 if self.letter in 'yY' and self.width == 2 else value:0{self.width}}"

    @property
    def key(self) -> str:
        """The calendar's name for it, or z for any zone."""
        return "z" if self.letter in ZONE_LETTERS else self.letter.replace("E", "u")


def split_pattern(pattern: str) -> list[Field | str]:
    """Its fields, and the literal text between them."""
    parts: list[Field | str] = []
    if pattern.count("'") % 2:
        raise DataError(f"The date pattern {quoted(pattern)} has an unclosed quote. Close it.")
    for match in _PART.finditer(pattern):
        if not match[2]:
            parts.append((match[1] or match[0]).replace("''", "'"))
        elif match[2] in _LETTERS and not match[0].startswith("XXXX"):
            parts.append(Field(match[2].replace("L", "M"), len(match[0])))
        else:
            raise DataError(
                f"The date pattern {quoted(pattern)} has the unknown field {quoted(match[0])}. "
                "Put literal letters in single quotes, as in yyyy-MM-dd'T'HH:mm:ss."
            )
    return parts
