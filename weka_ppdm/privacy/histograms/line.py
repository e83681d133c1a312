"""Where a histogram's bins begin and end. Nothing here sees a row."""

import math
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats

LARGEST = 1e100
# Two bins for each power of ten where most data lies, and wider ones beyond.
_SIZES = [float(f"{first}e{power}") for power in range(-6, 15) for first in (1, 3)]
_SIZES += [10.0**power for power in (*range(-30, -6, 3), *range(15, 100, 5))]
_SCALE = np.sort([*_SIZES, *np.negative(_SIZES)])
# A bin that is narrower than this, for its distance from zero, holds one value.
_RESOLUTION = 1e-13
# A bin is cut finer towards a neighbour that is this many times narrower.
_ABRUPT = 8


@dataclass(frozen=True)
class NumberLine:
    """The values that an attribute can take: multiples of `step`, or with 0 any, within limits.

    Edges count in steps. A bin holds its lower edge, and not its upper.
    """

    low: float
    high: float
    step: float = 0

    def units(self, values: Floats) -> Floats:
        values = np.clip(values, self.low, self.high)
        return np.rint(values / self.step) if self.step else values

    def values(self, units: Floats) -> Floats:
        # 3 / 10 is the double that prints as 0.3, and 3 * 0.1 is not.
        fraction = 0 < self.step < 1
        values = units / round(1 / self.step) if fraction else units * (self.step or 1)
        return np.asarray(np.clip(values, self.low, self.high) + 0.0)

    @property
    def ends(self) -> Floats:
        first, last = self.units(np.array([self.low, self.high]))
        return np.array([first, self.after(last)])

    def after(self, units: Floats) -> Floats:
        return np.maximum(units + bool(self.step), np.nextafter(units, np.inf))

    def holds_one_value(self, edges: Floats) -> Booleans:
        starts, ends = edges[:-1], edges[1:]
        return (ends <= self.after(starts)) | (ends - starts <= _RESOLUTION * np.abs(starts))

    def cut(self, edges: Floats, parts: Floats, spikes: Booleans) -> Floats:
        """Each bin in about that many parts, where 0 marks one that seems to be empty.

        Empty stretches get bins that double in width, so that a tail shows wherever it ends. In a
        bin that may hold a spike, the roundest value gets a bin of its own.
        """
        first, last = self.ends
        alone = [0.0, 1.0, first, *self.units(np.array([self.high]))]
        points, single = [edges], self.holds_one_value(edges)
        widths = np.where(single & (not self.step), 0, np.diff(edges) / np.maximum(parts, 1))
        beside = np.pad(np.where(parts > 0, widths, np.nan), 1, constant_values=np.nan)
        for at in np.flatnonzero(~single).tolist():
            start, end = edges[at : at + 2]
            if parts[at]:
                points.append(self._round_points(start, end, parts[at]))
                alone += [_roundest(start, end)] * int(spikes[at])
            width = widths[at] / _ABRUPT if parts[at] else math.inf
            left, right = (x if x < width else None for x in beside[[at, at + 2]])
            reach = widths[at] if parts[at] else end - start
            points.append(_graded(start, end, left, right, reach, outer=not parts[at]))
        cuts = _tidy(np.concatenate([*points[1:], []]))
        cuts = np.ceil(cuts) if self.step else cuts
        cuts = np.concatenate([edges, cuts, alone, self.after(np.array(alone))])
        return np.unique(np.clip(cuts, first, last))

    def _round_points(self, start: float, end: float, parts: float) -> Floats:
        if parts < 2:
            return np.empty(0)
        width = _round_width(max((end - start) / parts, bool(self.step)))
        # No sliver is left at either end.
        first, last = math.ceil(start / width + 0.4), math.floor(end / width - 0.4)
        return np.asarray(np.arange(first, last + 1) * width, float)


def _graded(
    start: float, end: float, left: float | None, right: float | None, reach: float, outer: bool
) -> Floats:
    """Edges that spread out from the neighbours of these widths, and the scale where none does."""
    both = left is not None and right is not None
    points, free = [], [start, end]
    for side, (edge, sign, width) in enumerate([(start, 1, left), (end, -1, right)]):
        if width == 0:
            width = min(reach, abs(edge)) / 64 if abs(edge) > _SIZES[0] else reach / 64 * both
        if width:
            limit = min(reach / (2 if both else 1), 4 * max(abs(edge), 64 * width))
            offsets = _round_width(width) * (2.0 ** np.arange(1, 64) - 1)
            points.append(edge + sign * offsets[offsets < 0.8 * limit])
            free[side] = edge + sign * limit
    if outer and not both:
        points.append(_SCALE[(free[0] < _SCALE) & (free[1] > _SCALE)])
    return np.concatenate([*points, []])


def _round_width(wanted: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(wanted := max(wanted, 1e-300)))
    return power * min((1, 2, 5, 10), key=lambda size: abs(math.log(size * power / wanted)))


def _roundest(start: float, end: float) -> float:
    """The value with the fewest digits, from `start` to below `end`."""
    top = math.floor(math.log10(max(abs(start), abs(end))))
    for power in range(top, max(top - 15, -300), -1):
        value = float(f"{math.ceil(start / 10.0**power - 1e-9)}e{power}")
        if start <= value < end:
            return value
    return start


def _tidy(points: Floats) -> Floats:
    """Without the last digits that sums and products of decimals pick up."""
    return np.array([float(f"{point:.15g}") for point in points.tolist()])
