"""Which attributes of a release hold its positions, and in what form."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.models import GeoIndistinguishability, TrajectoryAnonymity
from weka_ppdm.evaluation.figures import NotMeasuredError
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
