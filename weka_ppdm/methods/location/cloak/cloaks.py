"""The boxes that a cloak released, which later rows are put into."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.location.cloak.grid import holding

EDGES = ("x_min", "x_max", "y_min", "y_max")


@dataclass(frozen=True, eq=False)
class Cloaks:
    # The released boxes in the order of their times, with `edges` as 4 x boxes.
    times: Floats
    edges: Floats
    # The released rows in the input's order, each with the number of its user and of its box.
    rows: Integers
    users: Integers
    boxes: Integers

    def smallest_holding(self, starts: Floats, x: Floats, y: Floats) -> Floats:
        """For each position, the edges of the least box of its bin that holds it, or NaN."""
        first, last = (np.searchsorted(self.times, starts, side) for side in ("left", "right"))
        west, east, south, north = self.edges
        areas = (east - west + 360 * (west > east)) * (north - south)
        edges = np.full((4, len(starts)), np.nan)
        for row in np.flatnonzero(first < last):
            boxes = np.arange(first[row], last[row])
            if len(boxes := boxes[holding(self.edges[:, boxes], x[row], y[row])]):
                edges[:, row] = self.edges[:, boxes[areas[boxes].argmin()]]
        return edges
