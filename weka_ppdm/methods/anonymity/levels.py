"""The levels of an attribute's hierarchy: from a file, or made from its values.

Each level merges whole labels of the one below. Level 0, the values as they are, is not listed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.option_text import number_text
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of

OTHER = "other"
RARE_SHARES = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2)
# Over the middle nine tenths of the distinct values.
MOST_BANDS = 500
LONGEST_PREFIX = 12

# A digit and a power of ten, which a double holds exactly. Each width divides the next.
_WIDTHS = [(digit, power) for power in range(-22, 23) for digit in (1, 2 if power == 1 else 5)]
# Of the largest value. The edges of narrower bands would be lost to rounding.
_FINEST = 1e-12
# numpy's unit, and how many of it.
_PERIODS = {"days": ("D", 1), "months": ("M", 1), "years": ("Y", 1), "decades": ("Y", 10)}
_CODE = re.compile(r"[A-Z]{0,3}[0-9][0-9A-Z. ]+")


@dataclass(frozen=True, eq=False)
class Level:
    description: str
    labels: Sequence[str]
    # Rising rows of a least value, a greatest value and their label's index. Missing is infinity.
    spans: Floats

    @classmethod
    def naming(cls, description: str, values: Iterable[float], names: Sequence[str]) -> "Level":
        codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
        spans = [(value, value, codes[name]) for value, name in zip(values, names, strict=True)]
        return cls(description, list(codes), np.array(spans, float).reshape(-1, 3))

    @classmethod
    def spanning(cls, description: str, lows: Floats, highs: Floats, names: list[str]) -> "Level":
        return cls(description, names, np.column_stack([lows, highs, np.arange(len(names))]))

    def codes(self, column: Floats) -> Integers:
        """Each value's index among the labels, or -1 if it has none and is shown as missing."""
        if not len(self.spans):
            return np.full(len(column), -1)
        lows, highs, codes = self.spans.T
        places = np.nan_to_num(column, nan=np.inf)
        at = np.searchsorted(lows, places, side="right") - 1
        return np.where((at >= 0) & (places <= highs[at]), codes[at], -1).astype(np.int64)


TOP = Level(ANYTHING, [ANYTHING], np.array([[-np.inf, np.inf, 0]]))


@dataclass(frozen=True, eq=False)
class Ladder:
    """Levels 1 and up, of which the last is `TOP`."""

    levels: Sequence[Level]
    # For each level and label: (the leaves under it - 1) / (all leaves - 1).
    losses: Sequence[Floats]

    @classmethod
    def automatic(cls, attribute: Attribute, column: Floats) -> "Ladder":
        """Its leaves are the distinct values. A level that merges none, or all, is left out."""
        values, rows = np.unique(column[~np.isnan(column)], return_counts=True)
        levels, losses, below = [], [], len(values)
        for level in _candidates(attribute, values, rows) if below > 1 else ():
            leaves = np.bincount(level.codes(values), minlength=len(level.labels))
            if 1 < (used := int(np.count_nonzero(leaves))) < below:
                levels.append(level)
                losses.append(_losses(leaves, len(values)))
                below = used
        return cls([*levels, TOP], [*losses, np.ones(1)])

    @classmethod
    def read(cls, path: Path, attribute: Attribute, column: Floats) -> "Ladder":
        """Its leaves are the file's lines."""
        from weka_ppdm.formats.hierarchies.reader import read_paths

        paths, lines = read_paths(path, attribute, column)
        values, distinct = sorted(paths), {line[0]: line for line in lines}.values()
        levels, losses = [], []
        for depth in range(1, len(lines[0])):
            names = [_name_at(paths[value], depth) for value in values]
            if depth == len(lines[0]) - 1 and set(names) <= {ANYTHING}:
                break
            under = Counter(_name_at(line, depth) for line in distinct)
            under[ANYTHING] = len(distinct)
            levels.append(level := Level.naming("", values, names))
            losses.append(_losses(np.array([under[x] for x in level.labels]), len(distinct)))
        return cls([*levels, TOP], [*losses, np.ones(1)])


def _name_at(line: Sequence[str], depth: int) -> str:
    """Nothing is more general than *, so it stays."""
    return ANYTHING if ANYTHING in line[1:depth] else line[depth]


def _losses(leaves: Integers, total: int) -> Floats:
    return np.asarray(np.maximum(leaves - 1, 0) / max(total - 1, 1))


def _candidates(attribute: Attribute, values: Floats, rows: Integers) -> Iterator[Level]:
    is_post_code = Topic.POST_CODE in topics_of(heading_of(attribute))
    if attribute.kind is Kind.DATE:
        return periods(values)
    if attribute.kind is Kind.NUMERIC:
        if is_post_code and _are_whole(values) and 0 <= values[0] <= values[-1] < 1e12:
            width = len(f"{values[-1]:.0f}")
            return prefixes(values, [f"{value:0{width}.0f}" for value in values])
        return bands(values)
    if is_post_code or all(_CODE.fullmatch(attribute.labels[int(x)]) for x in values):
        return prefixes(range(len(attribute.labels)), attribute.labels)
    shares = np.bincount(values.astype(np.int64), rows, len(attribute.labels)) / rows.sum()
    return pools(attribute.labels, shares)


def _are_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def bands(values: Floats) -> Iterator[Level]:
    """Ever wider round bands, for two or more distinct numbers in order."""
    margin, whole = len(values) // 20, _are_whole(values)
    middle, largest = values[-1 - margin] - values[margin], np.abs(values).max()
    narrowest = max(middle / MOST_BANDS, largest * _FINEST, 2 * whole)
    for digit, power in _WIDTHS:
        if narrowest <= digit * 10.0**power <= 2 * (values[-1] - values[0]):
            yield bands_of(values, digit, power, whole)


def bands_of(
    values: Floats, digit: int, power: int, whole: bool, start: float = -np.inf, end: float = np.inf
) -> Level:
    """Of the width `digit` times ten to the `power`. None reaches past `start` or `end`."""

    def edge(index: Floats) -> Floats:
        # One rounding, so that 3 tenths is the 0.3 that a file holds.
        return index * digit * float(10 ** max(power, 0)) / float(10 ** max(-power, 0)) + 0.0

    width = float(edge(np.ones(1))[0])
    index = np.floor(values / width)
    index = np.unique(index + (values >= edge(index + 1)) - (values < edge(index)))
    lows, ends = np.maximum(edge(index), start), np.minimum(edge(index + 1), end)
    closed = whole and np.abs(ends).max() < 2**53
    highs = ends - 1 if closed else np.nextafter(ends, -np.inf)
    names = [
        f"[{number_text(low)}..{number_text(high)}{']' if closed else ')'}"
        for low, high in zip(lows, highs if closed else ends, strict=True)
    ]
    return Level.spanning(f"bands of {number_text(width)}", lows, highs, names)


def periods(values: Floats) -> Iterator[Level]:
    """Days, months, years and decades, for milliseconds since 1970."""
    instants = np.floor(values).astype(np.int64).astype("M8[ms]")
    for description, (unit, length) in _PERIODS.items():
        kind = f"M8[{unit}]"
        starts = np.unique(instants.astype(kind).astype(np.int64) // length) * length
        lows, ends = (
            x.astype(kind).astype("M8[ms]").astype(np.int64).astype(float)
            for x in (starts, starts + length)
        )
        names = [f"{start}{'s' * (length > 1)}" for start in starts.astype(kind)]
        yield Level.spanning(description, lows, np.nextafter(ends, -np.inf), names)


def prefixes(values: Sequence[float] | Floats, codes: Sequence[str]) -> Iterator[Level]:
    """Ever fewer first characters of each value's code."""
    for length in range(min(max(map(len, codes)) - 1, LONGEST_PREFIX), 0, -1):
        names = [code[:length] + ANYTHING * (len(code) >= length) for code in codes]
        yield Level.naming(f"first {length}", values, names)


def pools(labels: Sequence[str], shares: Floats) -> Iterator[Level]:
    """Ever more of the rare labels as one, which takes in a label that is called so already."""
    for least in RARE_SHARES:
        names = [
            OTHER if share < least or label.casefold() == OTHER else label
            for label, share in zip(labels, shares, strict=True)
        ]
        yield Level.naming(f"under {100 * least:g}% as {OTHER}", range(len(labels)), names)
