"""The rules of [coarsen], which make an attribute less exact before any step sees it."""

import math
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import Column, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed, instants_of
from weka_ppdm.data.option_text import number_text
from weka_ppdm.methods.anonymity.levels import Ladder, bands_of
from weka_ppdm.support.errors import DataError, UsageError, quoted, suggestion
from weka_ppdm.workflows.plans.codes import as_nominal, codes_as_text
from weka_ppdm.workflows.plans.key import LONGEST_SHIFT

_PERIODS = {"year": ("Y", None), "month": ("M", "yyyy-MM"), "day": ("D", "yyyy-MM-dd")}
_FIRST = re.compile("first ([1-9][0-9]?)")
_LEVEL = re.compile("level ([1-9][0-9]?)(?: of (.+))?", re.IGNORECASE)
_LIMIT = re.compile(r"(bands|top|bottom)(?: of)? (-?[0-9]{1,15}(?:\.[0-9]{1,15})?)")
# Past this, the edges of bands are lost to rounding.
_MOST_BANDS = 1e12
_EXAMPLES = (*_PERIODS, "shift", "first 3", "bands of 10", "top 90", "bottom 18", "level 1")


class Rule(ABC):
    @abstractmethod
    def __str__(self) -> str:
        """What was done, to follow "It was"."""

    @abstractmethod
    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        """With rows `apart`, no row may change what becomes of another."""


@dataclass(frozen=True)
class Period(Rule):
    unit: str

    def __str__(self) -> str:
        return f"cut to its {self.unit}"

    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        require_kind(attribute, Kind.DATE, self.unit)
        unit, pattern = _PERIODS[self.unit]
        cut = instants_of(column).astype(f"datetime64[{unit}]")
        if pattern is None:
            years = np.where(np.isnan(column), np.nan, cut.astype(np.int64) + 1970)
            return Attribute(attribute.name, weight=attribute.weight), years
        values = np.where(np.isnan(column), np.nan, cut.astype("datetime64[ms]").astype(np.int64))
        return replace(attribute, date_pattern=pattern), values


@dataclass(frozen=True)
class Shift(Rule):
    """The chain moves the dates, since only it knows whose they are."""

    # Whether the time of day is cut off.
    to_day: bool = False

    def __str__(self) -> str:
        cut = "cut to its day and " * self.to_day
        return f"{cut}shifted by a secret offset of up to {LONGEST_SHIFT} days for each person"

    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        require_kind(attribute, Kind.DATE, "dates to shift")
        if self.to_day:
            return Period("day").applied(attribute, column, apart=apart)
        return attribute, column


@dataclass(frozen=True)
class Prefix(Rule):
    length: int

    def __str__(self) -> str:
        return f"cut to its first {self.length} characters"

    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        codes = codes_as_text(attribute, column, apart=apart)
        starts = [text and f"{text[: self.length]}*" for text in codes]
        return as_nominal(attribute, np.array(starts, object))


@dataclass(frozen=True)
class Bands(Rule):
    """Top- and bottom-coding, and bands between the two. Without bands, numbers stay numbers."""

    width: Decimal | None
    bottom: float
    top: float

    def __str__(self) -> str:
        parts = [f"put in bands of {self.width}"] * (self.width is not None)
        ends = {"bottom": self.bottom, "top": self.top}.items()
        parts += [f"{end}-coded at {number_text(at)}" for end, at in ends if math.isfinite(at)]
        return " and ".join(parts)

    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        require_kind(attribute, Kind.NUMERIC, "bands, top or bottom")
        if self.width is None:
            return attribute, np.clip(column, self.bottom, self.top)
        below, above = column < self.bottom, (column >= self.top) & math.isfinite(self.top)
        inside = ~(np.isnan(column) | below | above)
        if (np.abs(column[inside]) > float(self.width) * _MOST_BANDS).any():
            raise DataError(
                f"{quoted(attribute.name)} has a value too large for bands of {self.width}. Give "
                "wider bands, or a top and a bottom."
            )
        codes, labels = np.full(len(column), np.nan), []
        if below.any():
            codes[below], labels = 0, [f"<{number_text(self.bottom)}"]
        if inside.any():
            own, names = self._banded(column[inside], self.width, apart)
            codes[inside], labels = own + len(labels), [*labels, *names]
        if above.any():
            codes[above], labels = len(labels), [*labels, f"{number_text(self.top)}+"]
        return _labelled(attribute, labels), codes

    def _banded(self, values: Floats, width: Decimal, apart: bool) -> tuple[Floats, list[str]]:
        shown = np.append(values, [float(width), self.bottom, self.top])
        whole = not apart and bool((shown == np.floor(shown)).all())
        power = int(width.as_tuple().exponent)
        level = bands_of(values, int(width.scaleb(-power)), power, whole, self.bottom, self.top)
        return level.codes(values).astype(float), list(level.labels)


@dataclass(frozen=True)
class HierarchyLevel(Rule):
    level: int
    # Without one, the hierarchy is the one that generalise would make.
    file: Path | None

    def __str__(self) -> str:
        return f"taken to level {self.level} of its hierarchy"

    def applied(self, attribute: Attribute, column: Column, *, apart: bool) -> Typed:
        if apart:
            raise UsageError(
                f"The levels of {quoted(attribute.name)} depend on all its rows, which epsilon "
                "would not cover. Give it bands, a period or its first characters."
            )
        if attribute.kind is Kind.STRING:
            attribute, column = as_nominal(attribute, column)
        file = self.file
        ladder = (
            Ladder.read(file, attribute, column) if file else Ladder.automatic(attribute, column)
        )
        if self.level > len(ladder.levels):
            raise UsageError(
                f"{quoted(attribute.name)} has the levels 1 to {len(ladder.levels)}, so it has no "
                f"level {self.level}. Ask for a lower one."
            )
        level = ladder.levels[self.level - 1]
        codes = level.codes(column)
        used = np.unique(codes[codes >= 0])
        values = np.where(codes < 0, np.nan, np.searchsorted(used, codes))
        return _labelled(attribute, [level.labels[code] for code in used]), values


def parsed(name: str, text: str, folder: Path) -> Rule:
    """A hierarchy's file is relative to `folder`."""
    if level := _LEVEL.fullmatch(text.strip()):
        # Path would raise for an unknown user.
        file = folder / os.path.expanduser(level[2]) if level[2] else None  # noqa: PTH111
        return HierarchyLevel(int(level[1]), file)
    words = " ".join(text.casefold().split())
    if (shift := set(words.replace(",", " ").split())) in ({"shift"}, {"shift", "day"}):
        return Shift("day" in shift)
    if words in _PERIODS:
        return Period(words)
    if first := _FIRST.fullmatch(words):
        return Prefix(int(first[1]))
    parts = [_LIMIT.fullmatch(part.strip()) for part in words.split(",")]
    limits = {part[1]: Decimal(part[2]) for part in parts if part}
    if len(limits) < len(parts):
        hint = suggestion(words, _EXAMPLES)
        raise UsageError(f"{quoted(name)} cannot be cut to {quoted(text)}. {hint}")
    bottom, top = float(limits.get("bottom", "-inf")), float(limits.get("top", "inf"))
    if limits.get("bands", 1) <= 0 or bottom >= top:
        raise UsageError(f"{quoted(name)} needs bands wider than 0, and a bottom below its top.")
    return Bands(limits.get("bands"), bottom, top)


def require_kind(attribute: Attribute, kind: Kind, asked: str) -> None:
    if attribute.kind is not kind:
        raise DataError(
            f"{quoted(attribute.name)} is {attribute.kind}, so it has no {asked}. Make it "
            f"{'a date' if kind is Kind.DATE else kind} under [reading.types], or take it out of "
            "[coarsen]."
        )


def _labelled(attribute: Attribute, labels: list[str]) -> Attribute:
    return Attribute(attribute.name, Kind.NOMINAL, tuple(labels), True, weight=attribute.weight)
