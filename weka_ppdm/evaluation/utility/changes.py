"""How many of an attribute's cells a release changed."""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Integers, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.interchange.values import Typed, texts_of
from weka_ppdm.evaluation.alignment.variables import as_labels


class Changes(NamedTuple):
    # The released cells that do not hold their row's raw value.
    changed: int
    # Those of them that are missing or *.
    blanked: int


def changes(raw: Typed, released: Typed, sources: Integers) -> Changes | None:
    """Nested tables are not compared."""
    if Kind.RELATIONAL in (raw[0].kind, released[0].kind):
        return None
    if raw[0].kind in ORDERED and raw[0].kind is released[0].kind:
        before, after = raw[1][sources], released[1]
    else:
        before, after = _texts(*raw)[sources], _texts(*released)
    differs = (before != after) & (is_known(before) | is_known(after))
    return Changes(int(differs.sum()), int(np.sum(differs & _is_blank(after))))


def _texts(attribute: Attribute, column: Column) -> Column:
    if attribute.kind is Kind.STRING:
        return column
    labels, codes = as_labels(attribute, column)
    return texts_of(Attribute(attribute.name, Kind.NOMINAL, labels), codes)


def _is_blank(column: Column) -> Booleans:
    return ~is_known(column) | (column.dtype == object and column == ANYTHING)
