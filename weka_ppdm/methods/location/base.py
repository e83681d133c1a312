"""What the location methods share: which attributes hold a position, and in what units."""

import re
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Attribute, Header, Kind, Selection
from weka_ppdm.data.options import option, options_of
from weka_ppdm.data.table import Table
from weka_ppdm.methods.method import Method
from weka_ppdm.runner.scheme import Fit, Shuffling
from weka_ppdm.support.errors import UsageError, listed, quoted

# The mean radius, in metres.
EARTH_RADIUS = 6_371_008.8
USER_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING)

_LONGITUDES = {"longitude", "lon", "long", "lng"}
_LATITUDES = {"latitude", "lat"}
# An option that is left out takes the one attribute with such a name.
_MEANINGS = {
    "x": "a longitude or a distance east",
    "y": "a latitude or a distance north",
    "user": "whose row it is",
    "time": "when they were there",
}
_USUAL_NAMES = {
    "x": {"x", "easting", *_LONGITUDES},
    "y": {"y", "northing", *_LATITUDES},
    "user": {"user", "userid", "username", "uid", "person", "personid"},
    "time": {"time", "timestamp", "datetime", "date", "t"},
}


@dataclass(frozen=True, kw_only=True)
class LocationMethod(Method[Fit], Shuffling[Fit]):
    is_formal = True
    # The options that name one attribute each, and those of them that cannot be done without.
    roles: ClassVar[tuple[str, ...]]
    needed_roles: ClassVar[tuple[str, ...]]

    x: Selection | None = option(
        "The attribute with the longitude, or the distance east. By default it is found by name.",
        default=None,
        selects=(Kind.NUMERIC,),
        stated=True,
    )
    y: Selection | None = option(
        "The attribute with the latitude, or the distance north. By default it is found by name.",
        default=None,
        selects=(Kind.NUMERIC,),
        stated=True,
    )
    coordinates: Literal["degrees", "plane"] | None = option(
        "degrees: longitude and latitude, with distances in metres. plane: any map's own units. "
        "By default it is degrees if x and y are named as a longitude and a latitude. Under other "
        "names, values that look like degrees are refused until it is given.",
        default=None,
    )

    def places(self, header: Header) -> dict[str, int]:
        """Each role's attribute. A role that is not needed may have none."""
        places = {
            role: place for role in self.roles if (place := self._place(role, header)) is not None
        }
        if len(set(places.values())) < len(places):
            raise UsageError(f"{listed(list(places))} must each name another attribute.")
        return places

    def needed(self, header: Header) -> list[int]:
        return list(self.places(header).values())

    def person_index(self, header: Header) -> int | None:
        return self.places(header).get("user")

    def with_person(self, name: str, header: Header) -> Self:
        """Here the person is the user."""
        users = getattr(self, "user", None) or (name,)
        if (named := header.names_at(header.find(users))) != (name,):
            raise UsageError(
                f"person is {quoted(name)} and user is {listed(named)}, but both say whose row it "
                "is. Give one of them."
            )
        changed: dict[str, Any] = {"person": None, "user": (name,)}
        return replace(self, **changed)

    def _place(self, role: str, header: Header) -> int | None:
        selection, kinds = getattr(self, role), options_of(type(self))[role].selects
        if selection is None:
            selection = [name for name in header.names if _plain(name) in _USUAL_NAMES[role]]
        found = header.find(selection, kinds)
        if len(found) > 1:
            raise UsageError(f"{role} could be {listed(header.names_at(found))}. Name exactly one.")
        if not found and role in self.needed_roles:
            needs = ", ".join(f"{one} ({_MEANINGS[one]})" for one in self.needed_roles)
            raise UsageError(
                f"{self.name} protects positions, and needs these attributes: {needs}. None here "
                f"is called {role}, so name it with --{role}."
            )
        return found[0] if found else None

    def nameless(self, header: Header) -> Header:
        """With the users' names as a string attribute, which lists none of them."""
        attributes, user = list(header.attributes), self.places(header)["user"]
        name, weight = header.names[user], attributes[user].weight
        attributes[user] = Attribute(name, Kind.STRING, weight=weight)
        return replace(header, attributes=tuple(attributes))

    def in_degrees(self, header: Header) -> bool:
        places = self.places(header)
        x, y = header.names_at([places["x"], places["y"]])
        if self.coordinates != "plane" and (_words(x) & _LATITUDES or _words(y) & _LONGITUDES):
            raise UsageError(
                f"x is the longitude and y the latitude, but x is {quoted(x)} and y is "
                f"{quoted(y)}. Swap them."
            )
        if self.coordinates is None:
            return bool(_words(x) & _LONGITUDES or _words(y) & _LATITUDES)
        return self.coordinates == "degrees"

    def completed(self, header: Header) -> Self:
        found: dict[str, Any] = {
            role: (header.names[place],) for role, place in self.places(header).items()
        }
        coordinates: Any = "degrees" if self.in_degrees(header) else "plane"
        return replace(self, coordinates=coordinates, **found)

    def check_sample(self, sample: Table) -> None:
        if self.coordinates is not None or self.in_degrees(sample.header):
            return
        places = [self.places(sample.header)[role] for role in "xy"]
        names = sample.header.names_at(places)
        planar = set(map(_plain, names)) == {"easting", "northing"}
        if not planar and _look_like_degrees(sample.stack(places)):
            raise UsageError(
                f"{listed(names)} look like degrees. Set coordinates to degrees if x is the "
                "longitude and y the latitude, or to plane if they are in a map's own units."
            )


def _look_like_degrees(positions: Floats) -> bool:
    """In range, with the decimals that degrees need, and not laid out from an origin."""
    # 0, 0 and a few values such as 999 stand for no fix.
    positions = positions[:, np.isfinite(positions).all(axis=0) & positions.any(axis=0)]
    in_range = (np.sort(np.abs(positions), axis=0) <= [[90], [360]]).all(axis=0)
    if in_range.sum() <= 0.8 * in_range.size:
        return False
    tenths = 10 * positions[:, in_range]
    if np.mean(np.abs(tenths - np.rint(tenths)) > 1e-3) < 0.5:
        return False
    low, high = np.quantile(positions[:, in_range], [0.02, 0.98], axis=1)
    span = (high - low).max()
    # A small map has its origin near a corner or in the middle. So has only the whole world.
    from_origin = ((low >= -0.75 * span) & (low <= 0.5 * span)).all()
    return bool(not from_origin or (span > 180 and low.min() < -30))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _words(name: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
