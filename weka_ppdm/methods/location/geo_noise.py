"""Geo-indistinguishability: each place of a user is blurred once. `places.py` says what holds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers, is_known
from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.models import GeoIndistinguishability, PrivacyModel
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.methods.location.base import USER_KINDS, LocationMethod
from weka_ppdm.methods.location.places import Gazetteer, Places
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


@dataclass(frozen=True, kw_only=True)
class GeoNoise(LocationMethod[Places]):
    """Move each position at random, so that it could have come from anywhere nearby.

    A user's fixes of one place all become one point, so that they do not average out. It lies
    2 / epsilon from their centre on average, on a grid. Epsilon is spent for each of the user's
    places. Other attributes, such as the time, are left as they were, unless they are identifiers.
    """

    name = "geo-noise"
    citation = Citation(
        authors="Miguel E. Andres and others",
        year=2013,
        title="Geo-indistinguishability: differential privacy for location-based systems",
        venue="ACM Conference on Computer and Communications Security",
    )
    later_rows = Later.SAME_PLACE
    engines = tuple(Engine)
    fit_type = Places
    arrays_by_row = ("users", "anchors", "points")
    roles = ("user", "x", "y")
    needed_roles = ("x", "y")

    epsilon: float = option(
        "The privacy budget of one place, for each metre or map unit. Smaller is more private.",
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
    radius: float | None = option(
        "A user's fixes this near to a place, in metres or map units, are released as one point. "
        "By default it is 2 / epsilon. 0 gives each fix its own noise, which averages out.",
        default=None,
        at_least=0,
        at_most=1e12,
    )
    user: Selection | None = option(
        "The attribute with the user, whose places get noise of their own. By default it is found "
        "by name. Without one, all rows are taken as one user's.",
        default=None,
        selects=USER_KINDS,
        stated=True,
    )

    def completed(self, header: Header) -> Self:
        """A radius stays unset only under a state without one, where each fix has its own noise."""
        radius = float(f"{2 / self.epsilon:.3g}") if self.radius is None else self.radius
        return replace(super().completed(header), radius=radius)

    def state_header(self, header: Header) -> Header:
        """A later file may have new users."""
        user = self.places(header).get("user")
        inferred = user is not None and header.attributes[user].labels_inferred
        return self.nameless(header) if inferred else header

    def output_header(self, header: Header) -> Header:
        return replace(header, relation=super().output_header(header).relation)

    def _gazetteer(self, header: Header) -> Gazetteer | None:
        if not self.radius:
            return None
        user = self.person_index(header)
        return Gazetteer(self._surface(header), self.radius, user, self.covered(header))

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
        if self.radius and self.radius < (least := float(f"{FINEST_GRID / self.epsilon:.3g}")):
            raise UsageError(f"radius must be 0, or at least {least:g}, not {self.radius!r}.")

    def learn(self, source: Source, randomness: Randomness) -> Places:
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
        fit = Places()
        if gazetteer := self._gazetteer(source.header):
            fit = gazetteer.fitted(source, randomness)
            counts = np.unique(fit.users, return_counts=True)[1]
            most = 0 if user is None else int(counts.max(initial=0))
        elif user is not None and most > 1:
            points = source.rework(lambda chunk: chunk.take(of_a_user(chunk)), source.header)
            most = max(Census.of(points, [[user]]).group_sizes(0))
        self._notify(invalid, clipped, most, surface)
        return fit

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
                f"One user has {most:,} {'places' if self.radius else 'points'}, which together "
                f"spend an epsilon of {most * self.epsilon:g} for each {surface.unit}. This count "
                "is not private."
            )

    def apply(self, fit: Places, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        table, covered = chunk.table, self.covered(chunk.table.header)
        if gazetteer := self._gazetteer(table.header):
            positions = gazetteer.released(fit, table)
        else:
            positions = blurred(self._surface(table.header), table.stack(covered), randomness)
        return table.with_columns(dict(zip(covered, positions, strict=True)))

    def released(self, fit: Places, source: Source, randomness: Randomness, later: bool) -> Source:
        if self.radius and not len(fit.key):
            raise UsageError("The state has no places. Leave radius out, or fit it again.")
        return super().released(fit, source, randomness, later)

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        length: Any = self._surface(header).unit
        return GeoIndistinguishability(epsilon=self.epsilon, length=length, radius=self.radius or 0)

    def protected(self, fit: Places, header: Header, later: bool) -> tuple[str, ...]:
        return header.names_at(sorted(self.covered(header)))

    def caveats(self, fit: Places, header: Header, later: bool) -> Iterator[str]:
        surface = self._surface(header)
        units = f"{surface.unit}s"
        yield (
            f"Of two true {'centres of a place' if self.radius else 'positions'} d {units} apart, "
            f"neither makes a released point more than exp({self.epsilon!r} d) times as likely as "
            f"the other does. So places much more than {1 / self.epsilon:g} {units} apart can be "
            "told apart."
        )
        if self.radius:
            yield from self._of_places(self.radius, units, header, later)
        else:
            yield (
                "Epsilon adds up: a user's n points are promised only n times epsilon, and each "
                "further release adds its own. The mean of many points at one place, such as a "
                "home, gives that place away."
            )
        yield (
            "The attributes that were left as they were can tell where a row was. The number of "
            "rows is not hidden, nor which of them have no valid position."
        )
        yield (
            f"Positions are snapped to a grid of {surface.grid:g} {units}. With rounding errors, "
            f"the bound on a point's probability is {SLACK} exp({self.epsilon!r} d) (p + {TAIL}), "
            "where p is that from the other position."
        )

    def _of_places(self, radius: float, units: str, header: Header, later: bool) -> Iterator[str]:
        yield (
            f"A place is a user's fixes within {radius:g} {units} of one of them, and all are "
            "released as one point. Epsilon does not cover which rows share a place: whoever knows "
            f"where one of them was knows the others to within {2 * radius:g} {units}."
        )
        yield (
            "Epsilon adds up over places, however many fixes each has: a user's m places are "
            "promised m times epsilon. A path, or fixes scattered beyond the radius, make several "
            "places. Each further fit adds its own, and so does each user who shares a place."
        )
        if self.person_index(header) is None:
            yield "No attribute tells the user, so all rows were taken as one user's."
        if later:
            yield (
                "These are later rows. One near a fitted place of its user has that place's point. "
                f"For any other, the place is a cell {radius:g} {units} wide in a secret grid, so "
                "a new home that straddles cells counts as a few places."
            )
