"""A bounded sample of both tables in one frame, with the same scale east and north."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.variables import sampled
from weka_ppdm.evaluation.figures import Map
from weka_ppdm.evaluation.location.geometry import Boxes
from weka_ppdm.evaluation.location.positions import Positions, column_of
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks

MOST_POINTS = 10_000
MOST_BOXES = 2_000
MOST_PATHS = 500
WIDTH = 2_000
_LEAST_HEIGHT = 800
_MARGIN = 0.03


def draw(original: Table, positions: Positions, sources: Integers | None) -> Map:
    true, new, layout = positions.true, positions.released, positions.layout
    if layout.cloaked:
        paths, rows = _paths(original, positions), _distinct(new)
        shown = rows[sampled(len(rows), MOST_BOXES)]
    else:
        rows = np.flatnonzero(new.known())
        shown = rows[sampled(len(rows), MOST_POINTS)]
        old = sampled(len(original), MOST_POINTS) if sources is None else sources[shown]
        paths = list(old[true.known()[old], None])
    west, east, south, north = (
        float(edge[0]) for edge in Boxes(*np.hstack([true.extent(), new.extent()])).extent()
    )
    step_x, step_y = positions.surface.steps_at((south + north) / 2)
    wide, tall = (east - west) * step_x, (north - south) * step_y
    pixel = max(wide, tall) / (WIDTH * (1 - 2 * _MARGIN)) or 1 / WIDTH
    height = max(_LEAST_HEIGHT, round(tall / pixel + 2 * _MARGIN * WIDTH))

    def across(x: Floats) -> list[int]:
        return _whole(WIDTH / 2 + (x - (west + east) / 2) * step_x / pixel)

    def down(y: Floats) -> list[int]:
        return _whole(height / 2 - (y - (south + north) / 2) * step_y / pixel)

    drawn = new.take(shown)
    edges = across(drawn.west), down(drawn.north), across(drawn.east), down(drawn.south)
    left, right = positions.surface.wrapped(np.array([west, east])).tolist()
    return Map(
        width=WIDTH,
        height=height,
        pixel=pixel,
        extent=(left, right, south, north),
        paths=[list(zip(across(true.west[x]), down(true.south[x]), strict=True)) for x in paths],
        boxes=list(zip(*edges, strict=True)),
        sampled=len(shown) < len(rows) or sum(map(len, paths)) < true.known().sum(),
    )


def _whole(places: Floats) -> list[int]:
    return list(map(round, places.tolist()))


def _distinct(boxes: Boxes) -> Integers:
    groups = EquivalenceClasses(np.zeros(len(boxes.west), np.int64))
    for edge in boxes:
        groups = groups.split_by(ranks(edge))
    firsts = np.unique(groups.of_row, return_index=True)[1]
    return firsts[boxes.known()[firsts]]


def _paths(original: Table, positions: Positions) -> list[Integers]:
    """The rows of some users, each in the order of time, and thinned evenly if they are many."""
    layout, rows = positions.layout, np.flatnonzero(positions.true.known())
    if layout.user is None or layout.time is None:
        return list(rows[sampled(len(rows), MOST_POINTS), None])
    users = ranks(column_of(original, layout.user))
    everyone = np.unique(users[rows])
    rows = rows[np.isin(users[rows], everyone[sampled(len(everyone), MOST_PATHS)])]
    rows = rows[np.lexsort([ranks(column_of(original, layout.time)[rows]), users[rows]])]
    paths = np.split(rows, np.flatnonzero(np.diff(users[rows])) + 1)
    if len(rows) <= MOST_POINTS:
        return paths
    most = MOST_POINTS // len(paths)
    return [x[np.linspace(0, len(x) - 1, min(most, len(x))).astype(np.int64)] for x in paths]
