"""Sets the compiled search up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import Hierarchy
from weka_ppdm.methods.anonymity.constraints import Constraints
from weka_ppdm.methods.anonymity.mondrian.axes import BRANCHES, RANGES, SETS
from weka_ppdm.methods.anonymity.mondrian.cuts import CutSearch, partition
from weka_ppdm.methods.anonymity.mondrian.gains import Forest


class Owners(NamedTuple):
    """For each row: its person, and the region that it starts in, from 0 up."""

    people: Integers
    starts: Integers
    # Whether a person's rows must stay together.
    whole: bool


def regions(
    attributes: Sequence[Attribute],
    places: Floats,
    trees: Mapping[int, Hierarchy],
    values: Integers,
    constraints: Constraints,
    owners: Owners | None = None,
) -> tuple[Integers, Integers, Floats]:
    """What `partition` gives, for attributes x rows."""
    kinds = np.array([SETS if one.kind is Kind.NOMINAL else RANGES for one in attributes])
    kinds[list(trees)] = BRANCHES
    spans = np.array([_span(*axis) for axis in zip(places, kinds, strict=True)])
    forest, offsets = _forest(trees, places, spans)

    # Equal values stand in a fixed, mixed order. The table's own could be by the sensitive value.
    mixed = np.random.RandomState(0).permutation(places.shape[1])
    people: Integers = np.empty(0, np.int64)
    edges = np.array([0, len(mixed)])
    if owners:
        people, edges = owners.people, np.append(0, np.cumsum(np.bincount(owners.starts)))
        if owners.whole:
            mixed = np.argsort(mixed[people], kind="stable")
    lines = np.vstack([places + offsets[:, None], values.T[: len(constraints.measured)]])
    rows = np.empty(lines.shape, np.int64)
    for line, order in zip(lines, rows, strict=True):
        order[:] = mixed[np.argsort(line[mixed], kind="stable")]
        if owners:
            order[:] = order[np.argsort(owners.starts[order], kind="stable")]
        line[:] = line[order]
    seen, part_of = np.zeros(len(constraints.whole), bool), np.zeros(len(mixed), np.int64)
    marks, whole = np.zeros_like(people), bool(owners and owners.whole)
    search = CutSearch(
        rows, lines, kinds, spans, forest, constraints, values, seen, part_of, people, marks, whole
    )
    groups, nodes, bounds = partition(search, edges)
    bounds -= np.repeat(offsets[nodes[:-1, 0]], np.diff(nodes[:, 2]))
    return groups, nodes, bounds


def _span(places: Floats, kind: int) -> float:
    known = places[places < np.inf]
    if kind != RANGES:
        return float(len(np.unique(known)) - 1 or 1)
    return float(len(known) and np.ptp(known)) or 1.0


def _forest(
    trees: Mapping[int, Hierarchy], places: Floats, spans: Floats
) -> tuple[Forest, Integers]:
    """The trees side by side, and the number of each attribute's first leaf."""
    shape = (
        max((len(tree.ends) for tree in trees.values()), default=0),
        sum(tree.ends.shape[1] for tree in trees.values()),
    )
    forest = Forest(np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape))
    offsets, offset = np.zeros(len(places), np.int64), 0
    for axis, tree in trees.items():
        levels, leaves = tree.ends.shape
        own = np.s_[:levels, offset : offset + leaves]
        forest.starts[own], forest.ends[own] = tree.starts + offset, tree.ends + offset
        # Only the values that rows have count, so that a hierarchy's spare lines change nothing.
        before = np.searchsorted(np.unique(places[axis]), np.arange(leaves + 1))
        forest.widths[own] = (before[tree.ends] - before[tree.starts] - 1) / spans[axis]
        offsets[axis], offset = offset, offset + leaves
    return forest, offsets
