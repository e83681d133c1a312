"""Codes that a workbook stores as numbers, and shows through a format such as 00000-0000."""

import re
from functools import lru_cache

# A text in quotes, an escaped character, padding, a bracket, or any one character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]|(.)', re.DOTALL)
_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])+')
_AT_MOST = re.compile(r"\[<(=?)([0-9]{1,20})\]")
# Such formats only group the digits of an amount.
_THOUSANDS = re.compile("[#0]{1,3}(?:[ '.,\xa0\u202f][#0]{3})*(?<=#0)")


def as_code(value: float, number_format: str) -> str | None:
    """What the cell shows, if the format pads a whole number with zeros or puts text inside it."""
    for limit, pieces in _sections(number_format):
        if value < limit:
            return _filled(pieces, f"{value:.0f}") if pieces and value % 1 == 0 else None
    return None


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[float, list[str | bool]]]:
    """Each applies below its limit, as in a phone number that may lack its area code."""
    sections = []
    for section in _SECTION.findall(number_format):
        limit = _AT_MOST.search(section)
        below = int(limit[2]) + bool(limit[1]) if limit else float("inf")
        sections.append((below, _pieces(section)))
    return sections


def _pieces(section: str) -> list[str | bool]:
    """Texts, and for each digit's place whether a zero fills it. Nothing for an amount."""
    pieces: list[str | bool] = []
    for in_quotes, escaped, plain in _TOKEN.findall(section):
        if plain and plain in ".,%?Ee123456789@":
            return []
        if text := in_quotes or escaped or plain:
            pieces.append(plain == "0" if plain in ("0", "#") else text)
    shape = "".join("#0"[x] if isinstance(x, bool) else re.sub("[#0]", "x", x) for x in pieces)
    digits = re.search("[#0](.*[#0])?", shape)
    if digits is None or ("#" in shape and _THOUSANDS.fullmatch(digits[0])):
        return []
    split = bool(re.search("[^#0]", digits[0]))
    padded = re.fullmatch(r"[^#0$€£¥]*00+\s*", shape)
    return pieces if split or padded else []


def _filled(pieces: list[str | bool], digits: str) -> str:
    """From the right. The first place takes all the digits that are left."""
    first = next(at for at, piece in enumerate(pieces) if isinstance(piece, bool))
    shown = []
    for at, piece in reversed(list(enumerate(pieces))):
        if isinstance(piece, bool):
            taken = digits if at == first else digits[-1:]
            digits, piece = digits.removesuffix(taken), taken or "0" * piece
        shown.append(piece)
    return "".join(reversed(shown)).strip()
