"""What the location methods share: which attributes hold a position, and in what units."""

import re
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.options import option, options_of
from weka_ppdm.methods.method import Method
from weka_ppdm.runner.scheme import Fit, Shuffling
from weka_ppdm.support.errors import UsageError, listed, notify, quoted

# The mean radius, in metres.
EARTH_RADIUS = 6_371_008.8
USER_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING)

_LONGITUDES = {"longitude", "lon", "long", "lng"}
_LATITUDES = {"latitude", "lat"}
# An option that is left out takes the one attribute with such a name.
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
        "By default it is degrees if x and y are named as a longitude and a latitude.",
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

    def _place(self, role: str, header: Header) -> int | None:
        selection, kinds = getattr(self, role), options_of(type(self))[role].selects
        if selection is None:
            selection = [name for name in header.names if _plain(name) in _USUAL_NAMES[role]]
        found = header.find(selection, kinds)
        if len(found) > 1:
            raise UsageError(f"{role} could be {listed(header.names_at(found))}. Name exactly one.")
        if not found and role in self.needed_roles:
            raise UsageError(
                f"{self.name} needs the attribute that is {role}. Name it with {role}."
            )
        return found[0] if found else None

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
        names = [*found["x"], *found["y"]]
        shown = coordinates == "degrees" or set(map(_plain, names)) == {"easting", "northing"}
        if self.coordinates is None and not shown:
            notify(
                f"{listed(names)} are taken as a plane, in their own units. If they hold degrees, "
                "name them lon and lat, or set coordinates to degrees. Set it to plane if not."
            )
        return replace(self, coordinates=coordinates, **found)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _words(name: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
