"""What goes wrong, or is worth knowing, in words for the user."""

import difflib
import warnings
from collections.abc import Iterable, Sequence


class PPDMError(Exception):
    """A failure that the user can mend. Its message is one line and says how."""


class DataError(PPDMError, ValueError):
    """The data is broken, or cannot meet what was asked of it."""


class UsageError(PPDMError, ValueError):
    """An option or argument is wrong."""


class FileError(PPDMError, OSError):
    """A file cannot be read or written."""


class Notice(UserWarning):
    """Something that the data owner should know. It may quote the data: never publish it."""


def notify(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=2)


def printable(text: str) -> str:
    """Escape what could end a line or steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str, limit: int = 60) -> str:
    """A user's text as it stands in a message."""
    return f"'{printable(text[:limit])}{'...' if len(text) > limit else ''}'"


def listed(names: Sequence[str], limit: int = 12) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(quoted, names[:limit])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Plain aligned columns, never wrapped or cut, so that they can be pasted."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence that follows a mistyped word: its nearest match, or else the choices."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {quoted(by_folded[close[0]])}?"
    return f"Choose from {listed(choices)}."
