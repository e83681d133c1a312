"""Which attributes hold a release's positions, and both tables' positions on one surface."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.models import GeoIndistinguishability, TrajectoryAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded, Variable, measurable
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.evaluation.location.geometry import Boxes, Surface
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.methods.location.cloak.cloaks import EDGES
from weka_ppdm.methods.location.cloak.method import TrajectoryCloak
from weka_ppdm.methods.location.geo_noise import GeoNoise
from weka_ppdm.runner.settings import parameters
from weka_ppdm.support.errors import UsageError, listed


@dataclass(frozen=True, kw_only=True)
class Layout:
    x: str
    y: str
    user: str | None
    time: str | None
    degrees: bool
    # The release has boxes, and not x and y.
    cloaked: bool
    guarantee: Guarantee | None


def layout_of(original: Header, released: Header, guarantees: Sequence[Guarantee]) -> Layout | None:
    """None if the release is not one of positions."""
    models = TrajectoryAnonymity, GeoIndistinguishability
    located = [one for one in guarantees if isinstance(one.privacy_model.claimed, models)]
    if guarantee := located[-1] if located else None:
        cloaked, roles = guarantee.privacy_model.claimed.counted, guarantee.parameters
    elif cloaked := _has_numbers(released, EDGES) and not _has_numbers(original, EDGES):
        roles = _roles_by_name(TrajectoryCloak(), original)
        if not roles:
            raise NotMeasuredError(
                "the release has boxes, but no Guarantee that says which attributes they came "
                "from. Call them user, time, x and y (or longitude and latitude) in both files, "
                "or make the release with weka-ppdm protect cloak"
            )
    else:
        # An x and a y are too common to be taken for a position without a Guarantee.
        roles = {} if guarantees else _roles_by_name(GeoNoise(), original)
        if roles.get("coordinates") != "degrees":
            return None
    x, y, user, time = (str(roles.get(role, "")) for role in ("x", "y", "user", "time"))
    needs = ("original", original, (x, y)), ("release", released, EDGES if cloaked else (x, y))
    for table, header, names in needs:
        if not _has_numbers(header, names):
            raise NotMeasuredError(f"the {table} must have {listed(names)} as numbers")
    return Layout(
        x=x,
        y=y,
        user=user if user in original.positions else None,
        time=time if time in original.positions else None,
        degrees=roles.get("coordinates") == "degrees",
        cloaked=cloaked,
        guarantee=guarantee,
    )


def _roles_by_name(method: LocationMethod[Any], header: Header) -> Mapping[str, Any]:
    """The attributes that the method would find by itself."""
    with suppress(UsageError):
        return parameters(method.completed(header))
    return {}


def _has_numbers(header: Header, names: Sequence[str]) -> bool:
    return set(names) <= set(header.names_at(header.of_kind(Kind.NUMERIC)))


@dataclass(frozen=True)
class Positions:
    layout: Layout
    surface: Surface
    true: Boxes
    released: Boxes

    @classmethod
    def of(cls, original: Table, released: Table, layout: Layout) -> "Positions":
        def numbers(table: Table, *names: str) -> list[Floats]:
            return [measurable(column_of(table, name)) for name in names]

        x, y = numbers(original, layout.x, layout.y)
        if layout.degrees:
            # A code such as 999 for "no fix" is no place. Some files count east up to 360.
            x, y = np.where((np.abs(x) > 360) | (np.abs(y) > 90), np.nan, [x, y])
        surface = Surface.under(x, degrees=layout.degrees)
        if layout.cloaked:
            new = surface.boxes(*numbers(released, *EDGES))
        else:
            new = surface.points(*numbers(released, layout.x, layout.y))
        true = surface.points(x, y)
        if not (true.known().any() and new.known().any()):
            raise NotMeasuredError("one of the tables has no row with a whole position")
        return cls(layout, surface, true, new)

    def recoded(
        self, released: Table, original: Coded, sources: Integers | None, coarse: Collection[str]
    ) -> tuple[Coded, tuple[str, ...]]:
        """A release of boxes in the original's terms, and its names with x and y for the edges."""
        # Pseudonyms have nothing in common with the names that they replace.
        others = original.keep(name for name in original.variables if name != self.layout.user)
        new, ranges = recoded(released, others, sources, coarse), self._ranges()
        names = [name for name in released.header.names if name not in EDGES]
        return replace(new, variables={**new.variables, **ranges}), (*names, *ranges)

    def _ranges(self) -> dict[str, Variable]:
        """x and y as any generalised attribute: spread evenly, and clustered by their middles."""
        boxes, random = self.released, np.random.default_rng(0)

        def spread(low: Floats, high: Floats) -> Variable:
            values = low + random.random(len(low)) * (high - low)
            return Variable(Kind.NUMERIC, (), values, vague=high > low, middles=(low + high) / 2)

        x, y = spread(boxes.west, boxes.east), spread(boxes.south, boxes.north)
        return {self.layout.x: replace(x, values=self.surface.wrapped(x.values)), self.layout.y: y}

    def unwrapped(self, values: Floats, names: tuple[str, ...]) -> Floats:
        """Rows x attributes, with no jump at the 180th meridian."""
        is_x = np.array([name == self.layout.x for name in names])
        return np.where(is_x, self.surface.unwrapped(values), values)


def column_of(table: Table, name: str) -> Column:
    return table.columns[table.header.positions[name]]
