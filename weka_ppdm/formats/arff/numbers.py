"""Numbers as Java reads them."""

import math
import re

_DECIMAL = re.compile(
    r"([+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[+-]?[0-9]++)?)[df]?|([+-]?(?:inf|infinity|nan))",
    re.IGNORECASE | re.ASCII,
)
_HEXADECIMAL = re.compile(
    r"([+-]?0x(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)p[+-]?[0-9]++)[df]?",
    re.IGNORECASE | re.ASCII,
)
_PADDING = "".join(map(chr, range(33)))


def parse_number(text: str) -> float:
    """Java's forms, and also the `inf` and `nan` that Python and R write. Else a ValueError."""
    text = text.strip(_PADDING)
    if match := _DECIMAL.fullmatch(text):
        return float(match[1] or match[2])
    if match := _HEXADECIMAL.fullmatch(text):
        try:
            return float.fromhex(match[1])
        except OverflowError:
            return -math.inf if text[0] == "-" else math.inf
    raise ValueError(text)


def format_number(value: float) -> str:
    """The fewest digits that read back as `value`, laid out as polars does it."""
    if not math.isfinite(value):
        return "?" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    digits, _, exponent = repr(value).partition("e")
    if not exponent:
        return digits.removesuffix(".0")
    if exponent == "-05":
        return f"{'-' if value < 0 else ''}0.0000{digits.lstrip('-').replace('.', '')}"
    return f"{digits}e{int(exponent)}"
