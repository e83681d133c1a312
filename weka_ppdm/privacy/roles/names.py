"""Whether a text holds a common name of a person, in any case and under any heading."""

from functools import cache
from pathlib import Path

from weka_ppdm.privacy.roles.topics import words_of

_MOST_WORDS = 5


def has_common_name(text: str) -> bool:
    words = words_of(text).split()
    if not 0 < len(words) <= _MOST_WORDS:
        return False
    first = words[0]
    is_east_asian = 2 <= len(first) <= 4 and first[0] >= "\u4e00"
    return not _common_names().isdisjoint([*words, *([first[0], first[:2]] * is_east_asian)])


@cache
def _common_names() -> frozenset[str]:
    lines = Path(__file__).with_name("common_names.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
