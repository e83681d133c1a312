"""Texts that are one value to a reader."""

import unicodedata
from collections.abc import Iterable, Iterator

# Such a label tells no more than a blank does.
_UNINFORMATIVE = frozenset(["?", "*", "-", "na", "n/a", "nan", "null", "unknown"])


def look_of(text: str) -> str:
    """What is left of a text for a reader, who sees no padding and no encoding of accents."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """Without its case, the width of its letters, and a final full stop."""
    plain = look_of(unicodedata.normalize("NFKC", text)).casefold()
    return plain.removesuffix(".").removesuffix("\u3002").rstrip()


def meaning_of(text: str) -> str:
    """What a sensitive value tells: one text for all its spellings, or nothing if unknown."""
    return "" if (meaning := folded(text)) in _UNINFORMATIVE else meaning


def variants(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The pairs of labels that differ only in spelling."""
    first: dict[str, str] = {}
    for label in labels:
        if (earlier := first.setdefault(folded(label), label)) != label:
            yield earlier, label
