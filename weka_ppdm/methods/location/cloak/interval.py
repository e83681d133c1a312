"""The length of a bin of time: a number, or a duration such as 5m."""

import re
from fractions import Fraction

from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.methods.location.cloak.grid import Ruler
from weka_ppdm.support.errors import UsageError, quoted

_MILLISECONDS = {"s": 1000, "m": 60_000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}
_FORM = re.compile(r"([0-9.]{1,20}(?:e[+-]?[0-9]{1,2})?) *(s|m|min|h|d|)")


def canonical_interval(value: object) -> str:
    length, unit = _parsed(str(value))
    return f"{float(length):.15g}{unit}"


def _parsed(text: str) -> tuple[Fraction, str]:
    if not (match := _FORM.fullmatch(text.strip())) or not 1e-12 <= float(match[1]) <= 1e18:
        raise ValueError(text)
    return Fraction(match[1]), match[2]


def time_ruler(interval: str, time: Attribute) -> Ruler:
    """The lines at which bins start, in the units of the attribute's column."""
    length, unit = _parsed(interval)
    if time.kind is not Kind.DATE:
        if unit:
            raise UsageError(
                f"{quoted(time.name)} is numeric, so interval must be a plain number in its "
                f"units, not {quoted(interval)}."
            )
        return Ruler(length)
    if not unit or (length * _MILLISECONDS[unit]).denominator > 1:
        raise UsageError(
            f"{quoted(time.name)} is a date, so interval must be a duration in whole "
            f"milliseconds, such as 30s, 5m, 1h or 1d, not {quoted(interval)}."
        )
    return Ruler(length * _MILLISECONDS[unit])
