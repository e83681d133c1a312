"""What a fitted estimator keeps of a state, since estimators get pickled and passed on."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.state import State

Kept = TypeVar("Kept", bound=State)

# The arrays that follow the first rows along their last axis. Later rows do without them.
_BY_ROW = {
    "guarded-rd": ("unique_rows", "anchor_values"),
    "swap": ("values",),
    "microaggregate": ("groups",),
    "elm-anonymity": ("groups",),
    "mondrian": ("groups",),
    "suppress": ("groups",),
    "generalise": ("suppressed",),
    "cloak": ("rows", "users", "boxes"),
    "geo-noise": ("users", "anchors", "points"),
}


def without_rows(state: Kept) -> Kept:
    """With no raw row, no map to the raw rows, and no label of an identifier."""
    arrays = dict(state.arrays)
    for name in _BY_ROW.get(state.method, ()):
        arrays[name] = arrays[name][..., :0].copy()
    if "anchor_rows" in arrays:
        arrays["anchor_rows"] = np.full_like(arrays["anchor_rows"], -1)
    attributes = tuple(
        replace(one, labels=()) if one.name in state.withheld else one
        for one in state.header.attributes
    )
    labels = {name: own for name, own in state.labels.items() if name not in state.withheld}
    header = without_origin(replace(state.header, attributes=attributes))
    return replace(state, header=header, arrays=arrays, labels=labels)


def without_origin(header: Header) -> Header:
    """What the reader noticed of the raw rows is covered by no Guarantee."""
    return replace(header, origin=Origin())
