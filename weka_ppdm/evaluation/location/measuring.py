"""The size of boxes, the users who share a trajectory, and how far positions moved."""

from contextlib import suppress

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import ORDERED
from weka_ppdm.data.models import TrajectoryAnonymity
from weka_ppdm.data.spellings import look_of
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.evaluation.figures import BoxAreas, Displacement, Location, Trajectories
from weka_ppdm.evaluation.location.positions import Positions, column_of
from weka_ppdm.methods.location.cloak.cloaks import EDGES
from weka_ppdm.methods.location.cloak.interval import canonical_interval, time_ruler
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks, ranks_by
from weka_ppdm.privacy.trajectories import crowd_sizes
from weka_ppdm.support.errors import UsageError


def location(
    original: Table, released: Table, positions: Positions, sources: Integers | None
) -> Location:
    layout = positions.layout
    return Location(
        x=layout.x,
        y=layout.y,
        unit="metre" if layout.degrees else "map unit",
        box_area=_box_areas(positions) if layout.cloaked else None,
        trajectories=(
            _trajectories(original, released, positions, sources) if layout.cloaked else None
        ),
        displacement=None if sources is None else _displacement(positions, sources),
    )


def _box_areas(positions: Positions) -> BoxAreas:
    surface, boxes = positions.surface, positions.released
    areas = surface.areas(boxes.take(boxes.known()))
    mean, median = float(areas.mean()), float(np.median(areas))
    whole = float(surface.areas(positions.true.extent())[0])
    return BoxAreas(
        mean=mean,
        median=median,
        mean_share=mean / whole if whole else None,
        median_share=median / whole if whole else None,
    )


def _displacement(positions: Positions, sources: Integers) -> Displacement | None:
    moves = positions.surface.distances(positions.true.take(sources), positions.released)
    if not len(moves := moves[~np.isnan(moves)]):
        return None
    median, most = np.percentile(moves, [50, 95]).tolist()
    return Displacement(mean=float(moves.mean()), median=median, percentile_95=most)


def _trajectories(
    original: Table, released: Table, positions: Positions, sources: Integers | None
) -> Trajectories | None:
    """None without users, as in later rows, which make no trajectory."""
    layout, places = positions.layout, released.header.positions
    if layout.user is None or layout.time is None or not {layout.user, layout.time} <= set(places):
        return None
    users = ranks_by(look_of, *typed_in(original, layout.user))
    if users.max() < 0 or ranks(column_of(released, layout.user)).max() < 0:
        return None
    shown = [places[name] for name in (layout.time, *EDGES)]
    crowds = crowd_sizes(released, places[layout.user], shown)
    model = layout.guarantee and layout.guarantee.privacy_model
    promised = model.k if isinstance(model, TrajectoryAnonymity) else None
    visits = _visits(original, positions, users, layout.time)
    lost = max(0, len(original) - len(released))
    merged = _merged_rows(visits, len(released), sources) if lost else 0
    suppressed = max(0, lost - (merged or 0))
    known = 0 if visits is None else int(visits.max()) + 1
    return Trajectories(
        promised_k=promised,
        k=int(crowds.min()),
        users=int(users.max()) + 1,
        released_users=len(crowds),
        reaching_k=min(1, float(np.sum(crowds >= (promised or 0)) / (users.max() + 1))),
        mean_risk=float(np.mean(1 / crowds)),
        suppressed_rows=suppressed,
        merged_rows=merged,
        suppressed_share=suppressed / len(original),
        suppressed_visits=max(0, 1 - len(released) / known) if known else None,
    )


def _visits(original: Table, positions: Positions, users: Integers, time: str) -> Integers | None:
    """For each row a number for its user and bin, or -1 if it lacks a part. None without bins."""
    if (bins := _bins(original, positions, time)) is None:
        return None
    whole = (users >= 0) & ~np.isnan(bins) & positions.true.known()
    visits = np.full(len(original), -1)
    visits[whole] = EquivalenceClasses(users[whole]).split_by(ranks(bins[whole])).of_row
    return visits


def _bins(original: Table, positions: Positions, time: str) -> Floats | None:
    attribute, times = typed_in(original, time)
    if (guarantee := positions.layout.guarantee) is None or attribute.kind not in ORDERED:
        return None
    if (interval := guarantee.parameters.get("interval")) is None:
        return times
    with suppress(UsageError, ValueError):
        ruler = time_ruler(canonical_interval(interval), attribute)
        return np.where(np.isnan(times), np.nan, ruler.floor(np.nan_to_num(times)))
    return None


def _merged_rows(visits: Integers | None, released: int, sources: Integers | None) -> int | None:
    """None if that depends on which visits were released, and the rows do not say."""
    if visits is None:
        return None
    further = np.bincount(visits[visits >= 0]) - 1
    if sources is not None:
        kept = np.unique(visits[sources])
        return int(further[kept[kept >= 0]].sum())
    return int(further.sum()) if released == len(further) or not further.any() else None
