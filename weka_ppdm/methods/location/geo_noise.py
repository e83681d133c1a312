"""Geo-indistinguishability: each position is blurred on its own."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers, is_known
from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.models import GeoIndistinguishability, PrivacyModel
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.methods.location.base import USER_KINDS, LocationMethod
from weka_ppdm.methods.location.planar_laplace import (
    FINEST_GRID,
    SLACK,
    TAIL,
    Globe,
    Plane,
    Surface,
    blurred,
)
from weka_ppdm.privacy.census import Census
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation, Later
from weka_ppdm.support.errors import UsageError, notify


@dataclass(frozen=True, eq=False)
class Unfitted:
    pass


@dataclass(frozen=True, kw_only=True)
class GeoNoise(LocationMethod[Unfitted]):
    """Move each position at random, so that it could have come from anywhere nearby.

    A position moves by 2 / epsilon on average, and is snapped to a grid. Epsilon is spent for each
    point, so many points of one user at one place give that place away. All other attributes, the
    user and the time among them, are left as they were.
    """

    name = "geo-noise"
    citation = Citation(
        authors="Miguel E. Andres and others",
        year=2013,
        title="Geo-indistinguishability: differential privacy for location-based systems",
        venue="ACM Conference on Computer and Communications Security",
    )
    later_rows = Later.SAME
    engines = tuple(Engine)
    fit_type = Unfitted
    roles = ("user", "x", "y")
    needed_roles = ("x", "y")

    epsilon: float = option(
        "The privacy budget of one point, for each metre or map unit. Smaller is more private.",
        default=0.01,
        at_least=1e-9,
        at_most=1e9,
    )
    grid: float | None = option(
        "The width of the grid's cells, in metres or map units. By default it is the greatest "
        "power of ten that is at most 0.1 / epsilon.",
        default=None,
        above=0,
        at_most=1e12,
    )
    user: Selection | None = option(
        "The attribute with the user. It is left as it was, and only serves to tell you how far "
        "epsilon adds up. By default it is found by name.",
        default=None,
        selects=USER_KINDS,
        stated=True,
    )

    def _surface(self, header: Header) -> Surface:
        grid = self.grid or float(f"1e{math.floor(-math.log10(self.epsilon)) - 1}")
        if grid < (finest := float(f"{FINEST_GRID / self.epsilon:.3g}")):
            raise UsageError(
                f"grid must be at least {finest:g} at epsilon = {self.epsilon!r}, not {grid!r}: "
                "rounding errors would show through a finer one."
            )
        return (Globe if self.in_degrees(header) else Plane)(self.epsilon, grid)

    def covered(self, header: Header) -> list[int]:
        places = self.places(header)
        return [places["x"], places["y"]]

    def check(self, header: Header) -> None:
        self._surface(header)

    def learn(self, source: Source, randomness: Randomness) -> Unfitted:
        surface, covered = self._surface(source.header), self.covered(source.header)
        user = self.places(source.header).get("user")

        def of_a_user(chunk: Chunk) -> Booleans:
            if user is None:
                return np.full(len(chunk.table), False)
            return surface.holds(chunk.table.stack(covered)) & is_known(chunk.table.columns[user])

        def count(chunk: Chunk) -> Integers:
            positions = chunk.table.stack(covered)
            held = surface.holds(positions)
            invalid = ~held & ~np.isnan(positions).all(axis=0)
            clipped = held & (surface.clipped(positions) != positions).any(axis=0)
            return np.array([invalid.sum(), clipped.sum(), of_a_user(chunk).sum()])

        invalid, clipped, most = source.total(count, "Checking positions").tolist()
        if user is not None and most > 1:
            points = source.rework(lambda chunk: chunk.take(of_a_user(chunk)), source.header)
            most = max(Census.of(points, [[user]]).group_sizes(0))
        self._notify(invalid, clipped, most, surface)
        return Unfitted()

    def _notify(self, invalid: int, clipped: int, most: int, surface: Surface) -> None:
        """What the owner is told. None of it is private, so none of it is kept."""
        if invalid:
            notify(
                f"{invalid:,} rows have half a position, or one that is out of range. Both "
                "of their coordinates are released as missing."
            )
        if clipped:
            notify(
                f"{clipped:,} positions are too far from the origin for so fine a grid or "
                "so little noise, and were clipped. This count is not private."
            )
        if most > 1:
            notify(
                f"One user has {most:,} points, which together spend an epsilon of "
                f"{most * self.epsilon:g} for each {surface.unit}. This count is not private."
            )

    def apply(self, fit: Unfitted, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        table, covered = chunk.table, self.covered(chunk.table.header)
        positions = blurred(self._surface(table.header), table.stack(covered), randomness)
        return table.with_columns(dict(zip(covered, positions, strict=True)))

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        length: Any = self._surface(header).unit
        return GeoIndistinguishability(epsilon=self.epsilon, length=length)

    def protected(self, fit: Unfitted, header: Header, later: bool) -> tuple[str, ...]:
        return header.names_at(sorted(self.covered(header)))

    def caveats(self, fit: Unfitted, header: Header, later: bool) -> tuple[str, ...]:
        surface = self._surface(header)
        return (
            f"Of two true positions d {surface.unit}s apart, neither makes a released point more "
            f"than exp({self.epsilon!r} d) times as likely as the other does. So places much more "
            f"than {1 / self.epsilon:g} {surface.unit}s apart can be told apart.",
            "Epsilon adds up: a user's n points are promised only n times epsilon, and each "
            "further release adds its own. The mean of many points at one place, such as a home, "
            "gives that place away.",
            "Every other attribute is left as it was, even a user, a time or an address. The "
            "number of rows is not hidden, nor which of them have no valid position, nor their "
            "order if it was kept.",
            f"Positions are snapped to a grid of {surface.grid:g} {surface.unit}s. With rounding "
            f"errors, the bound on a probability is {SLACK} exp({self.epsilon!r} d) (p + {TAIL}), "
            "where p is that from the other position.",
        )
