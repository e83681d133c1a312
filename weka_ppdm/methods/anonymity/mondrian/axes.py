"""A quasi-identifier as places on a line to be cut, and its groups as labels."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.hierarchy import Hierarchy
from weka_ppdm.data.table import Table
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.exact import exact_formatter

RANGES, SETS, BRANCHES = range(3)
MISSING = "?"

# The labels in their order, and each group's index among them, or NaN.
Labelling = tuple[Sequence[str] | None, Floats]

_NOT_PLAIN_IN_A_SET = re.compile(r'[,{}"]|^\??$|^\s|\s$')


def places_in(quasi: Table, leaves: Floats) -> Floats:
    """Attributes x rows. `leaves` are rows of an attribute's number, a value and its leaf."""
    places = np.empty((len(quasi.columns), len(quasi)))
    for axis, attribute in enumerate(quasi.header.attributes):
        _, values, own = leaves[leaves[:, 0] == axis].T
        places[axis] = places_of(attribute, quasi.columns[axis], values, own)
    return places


def places_of(attribute: Attribute, column: Floats, values: Floats, leaves: Floats) -> Floats:
    """Missing comes last. `values` and `leaves` are a hierarchy's, or empty."""
    largest = np.finfo(float).max
    # Adding zero makes one number of -0 and 0.
    places = np.nan_to_num(column + 0.0, nan=np.inf, posinf=largest, neginf=-largest)
    if len(values):
        # Only later rows have values between the hierarchy's. They take the nearest.
        above = np.searchsorted(values, places)
        below = np.maximum(above - 1, 0)
        with np.errstate(over="ignore", invalid="ignore"):
            nearest = np.where(values[above] - places < places - values[below], above, below)
        return leaves[np.where(np.isnan(column), -1, nearest)]
    return np.minimum(places, len(attribute.labels)) if attribute.kind is Kind.NOMINAL else places


def range_labels(attribute: Attribute, places: Floats, starts: Integers) -> Labelling:
    """`places` stand group by group, and `starts` says where each group does."""
    known = np.where(places < np.inf, places, np.nan)
    ends = [np.fmin.reduceat(known, starts), np.fmax.reduceat(known, starts)]
    keys, codes = _distinct(np.array([*ends, np.maximum.reduceat(places, starts) == np.inf]))
    text = exact_formatter(attribute, keys[:2])
    ranges = [
        f"[{low}]" if low == high else f"[{low}..{high}]"
        for low, high in zip(text(keys[0]), text(keys[1]), strict=True)
    ]
    return [
        f"{{{x}, {MISSING}}}" if gap else x for x, gap in zip(ranges, keys[2], strict=True)
    ], codes


def set_labels(attribute: Attribute, places: Floats, starts: Integers) -> Labelling:
    width = len(attribute.labels) + 1
    groups = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(places)))
    members: dict[int, list[int]] = defaultdict(list)
    for pair in np.unique(groups * width + places.astype(np.int64)).tolist():
        members[pair // width].append(pair % width)
    sets = list(map(tuple, members.values()))
    codes = {key: code for code, key in enumerate(sorted(set(sets) - {(width - 1,)}))}

    def label(key: tuple[int, ...]) -> str:
        texts = [attribute.labels[index] for index in key if index < width - 1]
        if len(key) == 1 and not texts[0].startswith("{"):
            return texts[0]
        texts = [
            json.dumps(x, ensure_ascii=False) if _NOT_PLAIN_IN_A_SET.search(x) else x for x in texts
        ]
        return f"{{{', '.join(texts + [MISSING] * (len(key) - len(texts)))}}}"

    return list(map(label, codes)), np.array([codes.get(key, np.nan) for key in sets])


def branch_labels(tree: Hierarchy, places: Floats, starts: Integers) -> Labelling:
    """The lowest node above all of a group. A node's label follows those beneath it."""
    leaves = places.astype(np.int64)
    first, last = np.minimum.reduceat(leaves, starts), np.maximum.reduceat(leaves, starts)
    level = (tree.ends[:, first] <= last).sum(axis=0)
    start, end = tree.starts[level, first], tree.ends[level, first]
    all_missing = (first == last) & (first == tree.leaves[-1])
    keys, codes = _distinct(np.array([np.where(all_missing, np.nan, end), end - start]))
    return [tree.names[int(end - size), int(end)] for end, size in keys.T], codes


def midpoints(attribute: Attribute, column: Floats, groups: Integers) -> Floats:
    """For each group the middle of its range, or its commonest label. Missing if most of it is."""
    count, known = groups.max() + 1, ~np.isnan(column)
    middles = np.full(count, np.nan)
    if attribute.kind is Kind.NOMINAL:
        pairs, sizes = np.unique(np.c_[groups[known], column[known]], axis=0, return_counts=True)
        pairs = pairs[np.argsort(sizes, kind="stable")]
        middles[pairs[:, 0].astype(np.int64)] = pairs[:, 1]
    else:
        highest = middles.copy()
        np.fmin.at(middles, groups, column)
        np.fmax.at(highest, groups, column)
        middles = middles / 2 + highest / 2
    if attribute.kind is Kind.DATE:
        step = 1 if (column % DAY > 0).any() else DAY
        middles = DatePattern(attribute.date_pattern).cut(np.floor(middles / step) * step)
    return np.where(2 * np.bincount(groups, known) > np.bincount(groups), middles, np.nan)


def with_labels(header: Header, indices: Sequence[int], stored: bytes) -> tuple[Attribute, ...]:
    """The header's attributes, of which those at `indices` are nominal if they have labels."""
    attributes = list(header.attributes)
    for index, labels in zip(indices, parsed_labels(stored), strict=True):
        name, weight = attributes[index].name, attributes[index].weight
        if labels is not None:
            attributes[index] = Attribute(
                name, Kind.NOMINAL, labels, labels_inferred=True, weight=weight
            )
    return tuple(attributes)


@lru_cache(maxsize=1)
def parsed_labels(stored: bytes) -> list[tuple[str, ...] | None]:
    """WEKA's test rows come one at a time, each with the same state."""
    return [None if one is None else tuple(one) for one in json.loads(stored)]


def _distinct(keys: Floats) -> tuple[Floats, Floats]:
    """The different columns in order, and each column's index among them. NaN stands for none."""
    kept = np.flatnonzero(~np.isnan(keys[0]))
    order = kept[np.lexsort(keys[::-1, kept])]
    is_new = (np.diff(keys[:, order], prepend=np.nan) != 0).any(axis=0)
    codes = np.full(keys.shape[1], np.nan)
    codes[order] = np.cumsum(is_new) - 1
    return keys[:, order[is_new]], codes
