"""scikit-learn's y as a table's class, so that it stays with its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import Attribute
from weka_ppdm.data.interchange import values
from weka_ppdm.data.table import Table, library_of
from weka_ppdm.support.errors import DataError


@dataclass(frozen=True)
class Target:
    """It holds no label: which ones exist is for the method to tell."""

    name: str
    # Of the classes, or None for numbers to predict.
    dtype: np.dtype[Any] | None

    @classmethod
    def joined(cls, table: Table, y: Any, *, classes: bool) -> "tuple[Target, Table]":
        if y is None:
            raise DataError("This estimator requires y to be passed, but the target y is None.")
        own = next(iter(y.columns), None) if library_of(y) else getattr(y, "name", None)
        # Not y, which the location methods would take for a coordinate.
        name = own if isinstance(own, str) and own else "target"
        while name in table.header.positions:
            name += "_"
        y = column_or_1d(y, dtype=None if classes else float, warn=True)
        if len(y) != len(table):
            raise DataError(f"X has {len(table):,} rows, but y has {len(y):,}.")
        if y.dtype == object and not all(isinstance(one, str) for one in y):
            raise DataError("Unknown label type in y. Give it one type, and leave out its gaps.")
        assert_all_finite(y, input_name="y")
        if not classes:
            return cls(name, None), _with_class(table, Attribute(name), y)
        check_classification_targets(y)
        # The width of a text type would tell the longest label.
        dtype = y.dtype if y.dtype.kind in "biuf" else np.dtype(object)
        return cls(name, dtype), _with_class(table, *_nominal(name, y))

    def blank_in(self, table: Table) -> Table:
        return _with_class(table, Attribute(self.name), np.full(len(table), np.nan))

    def classes(self, labels: Sequence[str]) -> tuple[NDArray[Any], Integers]:
        """Sorted, with their places in `labels`. Among numbers, a pooled label is no class."""
        assert self.dtype is not None
        parsers: dict[str, Any] = {"b": ("false", "true").index, "O": str}
        parse, found = parsers.get(self.dtype.kind, int), {}
        for place, label in enumerate(labels):
            with suppress(ValueError):
                found[parse(label)] = place
        if not found:
            raise DataError("The method left none of the classes of y. Do not let it generalise y.")
        ordered = sorted(found)
        return np.array(ordered, self.dtype), np.array([found[one] for one in ordered])

    def split(self, released: Table) -> tuple[Table, NDArray[Any]]:
        """X and y of the released rows that still have a y."""
        if (at := released.header.positions.get(self.name)) is None:
            raise DataError(f"The method left out y. Name {self.name!r} in its attributes or keep.")
        attribute, y = released.header.attributes[at], released.columns[at]
        if self.dtype is None:
            if attribute.labels:
                raise DataError(f"The method made labels of y. Name {self.name!r} as sensitive.")
            known = ~np.isnan(y)
            return released.take(known).drop([self.name]), y[known]
        classes, places = self.classes(attribute.labels)
        ranks = np.full(len(attribute.labels) + 1, -1)
        ranks[places] = np.arange(len(places))
        ranks = ranks[values.codes_of(y)]
        return released.take(ranks >= 0).drop([self.name]), classes[ranks[ranks >= 0]]


def _nominal(name: str, y: NDArray[Any]) -> values.Typed:
    if y.dtype == bool:
        return values.from_booleans(name, y.astype(float))
    classes, codes = np.unique(y, return_inverse=True)
    labels = [str(int(one) if y.dtype.kind == "f" else one) for one in classes]
    return values.from_codes(name, labels, codes)


def _with_class(table: Table, attribute: Attribute, column: Column) -> Table:
    return table.with_attribute(attribute, column).with_class(attribute.name)
