"""Both tables' positions on one surface, and boxes in the terms of the other measures."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import Coded, Variable, measurable
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.evaluation.location.geometry import Boxes, Surface
from weka_ppdm.evaluation.location.layout import Layout
from weka_ppdm.methods.location.cloak.cloaks import EDGES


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
