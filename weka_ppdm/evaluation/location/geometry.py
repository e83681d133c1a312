"""Distances and areas, on the globe in metres or on a plane in its own units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.location.base import EARTH_RADIUS
from weka_ppdm.methods.location.cloak.grid import METRES_IN_A_DEGREE


class Boxes(NamedTuple):
    """A point is a box of no size. Across the 180th meridian, `east` goes on beyond 180."""

    west: Floats
    east: Floats
    south: Floats
    north: Floats

    @property
    def x(self) -> Floats:
        return (self.west + self.east) / 2

    @property
    def y(self) -> Floats:
        return (self.south + self.north) / 2

    def known(self) -> Booleans:
        return ~np.isnan(self.x + self.y)

    def take(self, rows: Integers | Booleans) -> "Boxes":
        return Boxes(*(edge[rows] for edge in self))

    def extent(self) -> "Boxes":
        low, high = np.fmin.reduce, np.fmax.reduce
        ends = zip((low, high, low, high), self, strict=True)
        return Boxes(*(end(edge, keepdims=True, initial=np.nan) for end, edge in ends))


@dataclass(frozen=True)
class Surface:
    # The longitude in the middle of the data, or None on a plane.
    meridian: float | None

    @classmethod
    def under(cls, x: Floats, *, degrees: bool) -> "Surface":
        """The globe is cut open in the widest gap between the longitudes."""
        if not degrees:
            return cls(None)
        known = np.unique(x[~np.isnan(x)])
        if not len(known):
            return cls(0)
        gaps = np.diff(known, prepend=known[-1] - 360)
        widest = gaps.argmax()
        return cls(float(known[widest] + (360 - gaps[widest]) / 2))

    def unwrapped(self, x: Floats) -> Floats:
        """Longitudes that run on without a jump, so that neighbours have close numbers."""
        if self.meridian is None:
            return x
        return np.asarray(x + 360 * np.round((self.meridian - x) / 360))

    def wrapped(self, x: Floats) -> Floats:
        return x if self.meridian is None else Surface(0).unwrapped(x)

    def points(self, x: Floats, y: Floats) -> Boxes:
        x = self.unwrapped(x)
        return Boxes(x, x, y, y)

    def boxes(self, west: Floats, east: Floats, south: Floats, north: Floats) -> Boxes:
        if self.meridian is not None:
            east = east + 360 * (east < west)
        middle = (west + east) / 2
        turn = self.unwrapped(middle) - middle
        return Boxes(west + turn, east + turn, south, north)

    def areas(self, boxes: Boxes) -> Floats:
        width = boxes.east - boxes.west
        if self.meridian is None:
            return width * (boxes.north - boxes.south)
        band = np.sin(np.radians(boxes.north)) - np.sin(np.radians(boxes.south))
        return np.asarray(EARTH_RADIUS**2 * np.radians(width) * band)

    def distances(self, one: Boxes, other: Boxes) -> Floats:
        """Between centres, and on the globe along a great circle."""
        if self.meridian is None:
            return np.asarray(np.hypot(one.x - other.x, one.y - other.y))
        east, first, second = map(np.radians, (one.x - other.x, one.y, other.y))
        haversine = np.sin((first - second) / 2) ** 2
        haversine += np.cos(first) * np.cos(second) * np.sin(east / 2) ** 2
        return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.clip(haversine, 0, 1))))

    def steps_at(self, y: float) -> tuple[float, float]:
        """How long a step of 1 in x is, and one in y."""
        if self.meridian is None:
            return 1, 1
        return METRES_IN_A_DEGREE * abs(float(np.cos(np.radians(y)))), METRES_IN_A_DEGREE
