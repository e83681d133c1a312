"""The option `levels`: which levels an attribute may take, and how much its loss counts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from weka_ppdm.data.option_text import by_attribute
from weka_ppdm.support.errors import UsageError, quoted, suggestion

_WISH = re.compile(r"([0-9]{1,3})?(:([0-9]{1,3})?)?\s*(?:x([0-9]{1,6}(?:\.[0-9]{1,6})?))?")


@dataclass(frozen=True)
class Wish:
    lowest: int = 0
    highest: int | None = None
    weight: float = 1.0

    @classmethod
    def parse(cls, text: str) -> "Wish":
        if not text or not (match := _WISH.fullmatch(text)):
            raise ValueError(text)
        lowest, highest = int(match[1] or 0), match[3] if match[2] else match[1]
        wish = cls(lowest, int(highest) if highest else None, float(match[4] or 1))
        if not wish.weight or (highest and int(highest) < lowest):
            raise ValueError(text)
        return wish

    def among(self, top: int, name: str) -> range:
        if self.lowest > top:
            raise UsageError(
                f"levels asks for level {self.lowest} of {quoted(name)}, whose levels are 0 to "
                f"{top}. Ask for a lower one."
            )
        return range(self.lowest, min(top, top if self.highest is None else self.highest) + 1)


def levels_text(value: Any) -> str:
    if isinstance(value, Mapping):
        value = ",".join(f"{name}={wish}" for name, wish in value.items())
    if not isinstance(value, str) or "" in _parsed(value):
        raise ValueError(value)
    return value


def wishes_for(text: str | None, names: Sequence[str]) -> list[Wish]:
    given = _parsed(text) if text else {}
    for name in given:
        if name not in names:
            raise UsageError(
                f"levels names {quoted(name)}, which is not a quasi-identifier. "
                f"{suggestion(name, names)}"
            )
    return [given.get(name, Wish()) for name in names]


def _parsed(text: str) -> dict[str, Wish]:
    return {name: Wish.parse(x.strip()) for name, x in by_attribute(text, "[^,=]+").items()}
