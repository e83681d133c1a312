"""Text to tokens and back, by the rules that WEKA gives to Java's StreamTokenizer."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.support.errors import quoted


class Brace(Enum):
    OPEN = "{"
    CLOSE = "}"


# None is a bare question mark: the missing value.
Token = str | Brace | None


class BadToken(NamedTuple):
    """A token that WEKA would misread in silence. It matters only where the token is used."""

    position: int
    problem: str


class Line(NamedTuple):
    number: int
    offset: int
    tokens: list[Token]
    comment: bytes = b""
    bad_token: BadToken | None = None


MAX_LINE_TOKENS = 2_000_000
GAP = rb"[\0-\t\v\f\x0e- ,]*+"
_WORD = rb"""[^\0- ,%'"{}]++"""
_QUOTED = rb"""'(?:[^'\\\r\n]++|\\.)*+'|"(?:[^"\\\r\n]++|\\.)*+\""""
_END = rb"(?:\r\n?|\n|\Z)"

_VALUE = re.compile(_WORD + b"|" + _QUOTED, re.DOTALL)
_PLAIN_LINE = re.compile(rb"""([^\r\n%'"\x80-\xff]*+)""" + _END)
_TOKEN = re.compile(
    GAP + rb"""(?:(?P<value>%b)|(?P<brace>[{}])|(?P<unclosed>['"][^\r\n]*+)|"""
    rb"(?P<comment>%%[^\r\n]*+)?%b)" % (_VALUE.pattern, _END),
    re.DOTALL,
)
_SIGNS: dict[str, Token] = {"?": None, "{": Brace.OPEN, "}": Brace.CLOSE}
_GAPS_TO_SPACES = bytes.maketrans(bytes(range(32)) + b",", b" " * 33)

_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NEEDS_QUOTES = re.compile(r"""[\0- \s,%'"{}\\]|\A\??\Z""")
_ESCAPED = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


def scan_lines(block: Block) -> Iterator[Line]:
    data, offset, number = block.data, 0, block.start.line
    while offset < len(data):
        if plain := _PLAIN_LINE.match(data, offset):
            text = plain[1].translate(_GAPS_TO_SPACES).decode()
            words = text.replace("{", " { ").replace("}", " } ").split(maxsplit=MAX_LINE_TOKENS)
            line, end = Line(number, offset, [*map(_SIGNS.get, words, words)]), plain.end()
            number += 1
        else:
            line, end = _scan_line(data, offset, number)
            number += len(data[offset:end].splitlines())
        if len(line.tokens) > MAX_LINE_TOKENS:
            limit = f"The line is over the limit of {MAX_LINE_TOKENS:,} values."
            raise place_of(line, block).error(limit)
        yield line
        offset = end


def _scan_line(data: bytes, offset: int, number: int) -> tuple[Line, int]:
    tokens: list[Token] = []
    bad_token = None
    for match in islice(_TOKEN.finditer(data, offset), MAX_LINE_TOKENS + 1):
        problem = None
        if value := match["value"]:
            try:
                tokens.append(_unquoted(value))
                problem = None if bad_token else _cut_short(value, data, match.end())
            except UnicodeDecodeError:
                tokens.append(value.decode(errors="replace"))
                problem = f"{_shown(value)} is not UTF-8. Save the file as UTF-8."
        elif brace := match["brace"]:
            tokens.append(Brace(brace.decode()))
        elif rest := match["unclosed"]:
            tokens.append(rest[1:].decode(errors="replace"))
            problem = f"The quote before {_shown(rest[1:])} is never closed. Close it."
        else:
            break
        if problem and not bad_token:
            bad_token = BadToken(len(tokens) - 1, problem)
    return Line(number, offset, tokens, match["comment"] or b"", bad_token), match.end()


def _cut_short(value: bytes, data: bytes, end: int) -> str | None:
    """The problem with `50%off`, `O'Brien` or `'it''s'`, each of which is meant as one value."""
    following = data[end : end + 1]
    if following <= b" " or following in b",{}" or (following == b"%" and value[0] in b"'\""):
        return None
    text = _shown(value + re.split(rb"[\0- ,]", data[end : end + 60])[0])
    if following == b"%":
        return f"The % in {text} starts a comment. Quote the value, or put a space before the %."
    return f"A quote splits {text}. Quote the whole value, with a \\ before each quote inside it."


def _shown(raw: bytes) -> str:
    return quoted(raw[:400].decode(errors="replace"))


def single_value(raw: bytes) -> str | None:
    """What `raw` means. It is a ValueError unless that is exactly one value."""
    if not _VALUE.fullmatch(raw):
        raise ValueError(raw)
    return _unquoted(raw)


def _unquoted(value: bytes) -> str | None:
    text = value.decode()
    if text[0] not in "'\"":
        return None if text == "?" else text
    return _ESCAPE.sub(_unescape, text[1:-1]) if "\\" in text else text[1:-1]


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def text_of(token: Token) -> str:
    """A token where it can only be text, such as in a name or a message."""
    return "?" if token is None else token.value if isinstance(token, Brace) else token


def place_of(line: Line, block: Block) -> FilePosition:
    return FilePosition(block.start.file, line.number)


def as_token(text: str) -> str:
    """The token that reads back as `text`."""
    return f"'{text.translate(_ESCAPED)}'" if _NEEDS_QUOTES.search(text) else text
