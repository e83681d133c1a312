"""The lines that boxes and times are snapped to. They follow from the options alone.

A box is four line numbers: west, east, south and north.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.location.base import EARTH_RADIUS

METRES_IN_A_DEGREE = EARTH_RADIUS * math.pi / 180
# Further from 0, doubles could not keep neighbouring lines apart.
MOST_LINES = 2**48


@dataclass(frozen=True)
class Ruler:
    """Lines at the multiples of a step. It is a fraction, so that three steps of 0.1 are 0.3."""

    step: Fraction

    @property
    def reach(self) -> float:
        return float(self.step) * MOST_LINES

    def at(self, lines: Integers) -> Floats:
        return lines * float(self.step.numerator) / float(self.step.denominator)

    def floor(self, values: Floats) -> Integers:
        nearest = np.rint(values / float(self.step)).astype(np.int64)
        return nearest - (self.at(nearest) > values)

    def around(self, values: Floats) -> tuple[Integers, Integers]:
        """The nearest lines strictly below and above."""
        floor = self.floor(values)
        return floor - (self.at(floor) == values), floor + 1


@dataclass(frozen=True)
class Grid:
    ruler: Ruler
    # The least side of a box, in steps from south to north.
    least: int
    # The steps from the equator to a pole, or None on a plane.
    pole: int | None

    @classmethod
    def of(cls, step: float, least: float, *, degrees: bool) -> "Grid":
        if not degrees:
            exact = Fraction(str(step))
            return cls(Ruler(exact), max(math.ceil(Fraction(str(least)) / exact), 1), None)
        # As if a degree had 100 km, which makes the edges short decimals.
        pole = max(round(9e6 / step), 1)
        steps = math.ceil(least / (90 / pole * METRES_IN_A_DEGREE))
        return cls(Ruler(Fraction(90, pole)), max(steps, 1), pole)

    def cells(self, x: Floats, y: Floats) -> Integers:
        """The box around each position, as 4 x positions.

        The globe is cut open at the widest gap in longitude, so east may pass the 180th meridian.
        """
        cells = np.array([*self.ruler.around(x), *self.ruler.around(y)])
        if self.pole is not None:
            seen = np.unique(x)
            gaps = np.diff(seen, prepend=seen[-1] - 360)
            cells[:2, x < seen[gaps.argmax()]] += 4 * self.pole
        return cells

    def measured(self, boxes: Integers) -> Floats:
        """Boxes in metres or map units from their common corner, as on a map of their region."""
        sides = (boxes - boxes[[0, 2]].min(axis=1).repeat(2)[:, None]) * self.unit
        if self.pole is not None:
            sides[:2] *= max(math.cos(math.radians(self.ruler.at(boxes[2:]).mean())), 0.01)
        return np.asarray(sides)

    @property
    def unit(self) -> float:
        """A step from south to north, in metres or map units."""
        return float(self.ruler.step) * (1 if self.pole is None else METRES_IN_A_DEGREE)

    def edges(self, boxes: Integers) -> Floats:
        """The coordinates of boxes as they are released, each side at least the least."""
        south, north = _widened(boxes[2], boxes[3], self.least)
        if self.pole is None:
            return self.ruler.at(
                np.array([*_widened(boxes[0], boxes[1], self.least), south, north])
            )
        pole, half, turn = self.pole, 2 * self.pole, 4 * self.pole
        south = np.maximum(np.minimum(south, pole - self.least), -pole)
        north = np.minimum(np.maximum(north, self.least - pole), pole)
        # Meridians draw together. Whole degrees keep the coarse lines the same all over a town.
        latitude = np.ceil(self.ruler.at(np.maximum(-south, north)))
        least = np.minimum(np.ceil(self.least / np.cos(np.radians(latitude))), turn)
        start = (boxes[0] + half) % turn - half
        west, east = _widened(start, start + boxes[1] - boxes[0], least.astype(np.int64))
        whole = east - west >= turn
        west = np.where(whole, -half, (west + half) % turn - half)
        east = np.where(whole, half, half - (half - east) % turn)
        return self.ruler.at(np.array([west, east, south, north]))


def _widened(low: Integers, high: Integers, least: Integers | int) -> tuple[Integers, Integers]:
    """Snap a short side to coarser lines. Padded evenly, its middle would show where users are."""
    step = np.where(high - low < least, least, 1)
    return low // step * step, -(-high // step) * step


def holding(edges: Floats, x: Floats, y: Floats) -> Booleans:
    """Whether released boxes hold positions. West is above east across the 180th meridian."""
    west, east, south, north = edges
    across = np.where(west > east, (west < x) | (x < east), (west < x) & (x < east))
    return np.asarray(across & (south < y) & (y < north))
