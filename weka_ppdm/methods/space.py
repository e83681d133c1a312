"""Rows of mixed attributes as points, where each attribute has the same say in a distance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.table import Table

# With more labels than this, they share this many coordinates and are only nearly equidistant.
MOST_AXES_FOR_LABELS = 24
# How far a missing number is from the mean, in standard deviations.
MISSING_DISTANCE = 2.0


@dataclass(frozen=True, eq=False)
class Space:
    """One entry for each attribute. Divided by its spread, an attribute has a variance of 1."""

    means: Floats
    spreads: Floats
    has_missing: Booleans

    @classmethod
    def fitted(cls, attributes: Sequence[Attribute], values: Floats) -> "Space":
        """`values` is attributes x rows."""
        means, spreads = np.zeros(len(values)), np.zeros(len(values))
        for index, (attribute, column) in enumerate(zip(attributes, values, strict=True)):
            if attribute.kind is Kind.NOMINAL:
                shares = np.unique(column, return_counts=True)[1] / len(column)
                spreads[index] = np.sqrt(1 - shares @ shares)
            elif len(known := column[~np.isnan(column)]):
                means[index], spreads[index] = known.mean(), known.std()
        has_missing = np.asarray(np.isnan(values).any(axis=1))
        return cls(means, np.where(spreads > 0, spreads, 1), has_missing)

    def points(self, attributes: Sequence[Attribute], values: Floats) -> Floats:
        """Rows x coordinates. For numbers without gaps, these are their z-scores."""
        axes = []
        for index, (attribute, column) in enumerate(zip(attributes, values, strict=True)):
            if attribute.kind is Kind.NOMINAL:
                corners = _corners(len(attribute.labels) + int(self.has_missing[index]))
                codes = np.nan_to_num(column, nan=-1).astype(np.int64)
                axes.append(corners[codes] / self.spreads[index])
                continue
            scores = (column - self.means[index]) / self.spreads[index]
            axes.append(np.clip(np.nan_to_num(scores), -1e100, 1e100)[:, None])
            if self.has_missing[index]:
                axes.append(MISSING_DISTANCE * np.isnan(column)[:, None])
        return np.hstack(axes)

    def with_class_guessed(self, rows: Table, centres: Floats) -> Table:
        """A row without a class takes that of the nearest centre, by their other attributes.

        A test row's class is unknown. Taken for a gap, it would lead to a group unlike the row.
        """
        from scipy.spatial import KDTree

        at = rows.header.class_index or 0

        def points(values: Floats) -> Floats:
            values = values.copy()
            values[at] = np.nan
            return self.points(rows.header.attributes, values)

        values = rows.stack(range(len(rows.columns)))
        unknown = np.isnan(values[at])
        nearest = KDTree(points(centres), balanced_tree=False).query(points(values[:, unknown]))[1]
        values[at, unknown] = centres[at, nearest]
        return rows.with_columns({at: values[at]})


def lacks_a_class(rows: Table) -> bool:
    """Whether the class is missing in some row, and there is something to guess it by."""
    at = rows.header.class_index
    return at is not None and len(rows.columns) > 1 and bool(np.isnan(rows.columns[at]).any())


def _corners(labels: int) -> Floats:
    """A point for each label, about sqrt(2) from each other."""
    if labels == 2:
        return np.array([[0], [np.sqrt(2)]])
    if labels <= MOST_AXES_FOR_LABELS:
        return np.eye(labels)
    # The legacy generator's stream is frozen, so a stored state keeps its meaning.
    signs = np.random.RandomState(0).choice([-1.0, 1.0], (labels, MOST_AXES_FOR_LABELS))
    return np.asarray(signs / np.sqrt(MOST_AXES_FOR_LABELS))
