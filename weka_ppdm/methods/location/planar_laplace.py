"""Planar Laplace noise, snapped to a grid, on a plane and on the Earth.

A point moves in a uniform direction by a distance r that is Gamma(2, 1 / epsilon). On a plane the
log of its density is -epsilon r, so a change of the true point by d changes it by at most
epsilon d. On a sphere, at an angle t, it is -epsilon r + log(t / sin t). The second term has an
infinite slope at the antipode, but up to t = 2 it only flattens the first. With epsilon at least
LEAST_PER_METRE, a point goes further than that with a probability under 1e-50.

Doubles: unless a uniform falls under 2**-76, r is under 106 / epsilon, and the computed point is
within 2**-17 min(grid, 1 / epsilon) of the exact one. The limits below see to that. Shrinking or
growing a cell by so little changes its probability by less than 1 part in 4,000. So a set of cells
has at most SLACK exp(epsilon d) (p + TAIL), where p is its probability from the other true point.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.methods.location.base import EARTH_RADIUS
from weka_ppdm.privacy.randomness import RowRandomness
from weka_ppdm.support.errors import UsageError

SLACK = 1.001
TAIL = 1e-20
# The least epsilon x grid, for the error in a long distance to stay far inside a cell.
FINEST_GRID = 1e-6
LEAST_PER_METRE, MOST_PER_METRE = 1e-5, 10.0
FINEST_METRES, COARSEST_METRES = 0.01, 1e6


@dataclass(frozen=True)
class Plane:
    """Positions are 2 x rows: x, then y."""

    epsilon: float
    grid: float
    unit = "map unit"

    @property
    def extent(self) -> float:
        """Further out, doubles are too sparse for the noise."""
        return 2.0**32 * min(self.grid, 1 / self.epsilon)

    def holds(self, positions: Floats) -> Booleans:
        return np.asarray(np.isfinite(positions).all(axis=0))

    def clipped(self, positions: Floats) -> Floats:
        """Clipping never moves two points apart, so it costs no privacy."""
        return np.clip(positions, -self.extent, self.extent)

    def vectors(self, positions: Floats) -> Floats:
        """In a space where distances and means are the usual ones."""
        return self.clipped(positions)

    def positions(self, vectors: Floats) -> Floats:
        return vectors

    def moved(self, positions: Floats, distances: Floats, angles: Floats) -> Floats:
        moves = distances * np.array([np.cos(angles), np.sin(angles)])
        return np.asarray(self.clipped(positions) + moves)

    def snapped(self, positions: Floats) -> Floats:
        # As a fraction, so that three cells of 0.1 are written 0.3.
        step = Fraction(repr(self.grid))
        return _nearest(positions / self.grid) * float(step.numerator) / float(step.denominator)


@dataclass(frozen=True)
class Globe:
    """Positions are 2 x rows: longitude, then latitude. Distances are great circles, in metres."""

    epsilon: float
    grid: float
    unit = "metre"

    def __post_init__(self) -> None:
        for name, value, least, most in [
            ("epsilon", self.epsilon, LEAST_PER_METRE, MOST_PER_METRE),
            ("grid", self.grid, FINEST_METRES, COARSEST_METRES),
        ]:
            if not least <= value <= most:
                raise UsageError(
                    f"{name} must be from {least:g} to {most:g} for degrees, where distances are "
                    f"in metres, not {value!r}."
                )

    def holds(self, positions: Floats) -> Booleans:
        """Longitudes may run from -180 to 180, or from 0 to 360."""
        longitudes, latitudes = positions
        return np.asarray((longitudes >= -180) & (longitudes <= 360) & (np.abs(latitudes) <= 90))

    def clipped(self, positions: Floats) -> Floats:
        return positions

    def vectors(self, positions: Floats) -> Floats:
        """From the Earth's centre, so that neither a pole nor the 180th meridian parts fixes."""
        east, north = np.radians(positions)
        axes = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
        return np.asarray(EARTH_RADIUS * np.array(axes))

    def positions(self, vectors: Floats) -> Floats:
        x, y, z = vectors
        return np.asarray(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))

    def moved(self, positions: Floats, distances: Floats, angles: Floats) -> Floats:
        """By vectors and arctangents, which keep their precision at the poles."""
        latitudes, arcs = np.radians(positions[1]), distances / EARTH_RADIUS
        up, east, north = np.cos(arcs), np.sin(arcs) * np.cos(angles), np.sin(arcs) * np.sin(angles)
        outward = up * np.cos(latitudes) - north * np.sin(latitudes)
        axial = up * np.sin(latitudes) + north * np.cos(latitudes)
        turned = np.degrees(np.arctan2(east, outward))
        return np.array(
            [positions[0] + turned, np.degrees(np.arctan2(axial, np.hypot(outward, east)))]
        )

    def snapped(self, positions: Floats) -> Floats:
        """Rings of latitude, with fewer cells toward a pole so that none is a sliver."""
        rings = math.ceil(EARTH_RADIUS * math.pi / 2 / self.grid)
        latitudes = _nearest(positions[1] * (rings / 90)) * 90 / rings
        cells = np.maximum(np.floor(4 * rings * np.cos(np.radians(latitudes))), 1)
        numbers = (_nearest(positions[0] / 360 * cells) + cells // 2) % cells - cells // 2
        # A degree is about 10**5 metres, so this keeps a cell's centre to about 1% of its width.
        decimals = 7 - math.floor(math.log10(self.grid))
        return np.round([numbers * 360 / cells, latitudes], decimals)


Surface = Plane | Globe


def blurred(surface: Surface, positions: Floats, randomness: RowRandomness) -> Floats:
    """Noisy positions. Where the surface does not hold one, both of its coordinates are missing."""
    held = surface.holds(positions)
    distances = _exponentials(randomness, 2).sum(axis=0) / surface.epsilon
    angles = 2 * np.pi * randomness.uniform("direction", 1)[0]
    moved = surface.moved(np.where(held, positions, 0.0), distances, angles)
    return np.where(held, surface.snapped(moved), np.nan)


def _exponentials(randomness: RowRandomness, count: int) -> Floats:
    """From uniforms of 128 bits, which keep all of a double's precision far into the tail."""
    high, low = randomness.words("distance", 2 * count).astype(float).reshape(2, count, -1)
    return np.asarray(-np.log((high + (low + 0.5) * 2.0**-64) * 2.0**-64))


def _nearest(values: Floats) -> Floats:
    # Through integers, since the sign of a zero would tell on which side of it a point fell.
    return np.rint(values).astype(np.int64).astype(float)
