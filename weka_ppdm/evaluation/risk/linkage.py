"""How often the released row that is nearest to an original row is that row's own."""

from typing import Any, NamedTuple

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.variables import FARTHEST, Ranges
from weka_ppdm.support import progress

CONFIDENCE = 0.95

_MOST_COMPARISONS = 10**11  # Rows looked up x released rows x attributes, if no search is pruned.
_LEAST_SAMPLE = 2_000
_BATCH = 256
_TIE = 1e-9  # Distances that differ by less than this share are equal but for rounding.


class Linkage(NamedTuple):
    share: float
    sample: int | None = None


def linkage(original: Floats, released: Floats, source_rows: Integers) -> Linkage:
    """Released row i came from `original[source_rows[i]]`. Both are rows x attributes.

    A row that ties with others counts as the chance of picking it among them. A large table is
    searched whole for a sample of its rows, and the share is then an upper confidence bound.
    """
    from scipy.spatial import KDTree

    with progress.step("Indexing the released rows"):
        known, published = _coordinates(original, released)
        # Equal rows are indexed once, or a search would visit every one of them.
        distinct, copies = _distinct(published)
        tree = KDTree(distinct, balanced_tree=False)
    rows = np.arange(len(released))
    affordable = max(_LEAST_SAMPLE, _MOST_COMPARISONS // published.size)
    if len(rows) > affordable:
        rows = np.random.default_rng(0).choice(rows, affordable, replace=False)
    linked = 0.0
    with progress.step("Linking rows", len(rows)) as advance:
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            linked += _expected_links(tree, copies, known[source_rows[batch]], published[batch])
            advance(len(batch))
    if len(rows) == len(released):
        return Linkage(linked / len(rows))
    return Linkage(_upper_bound(linked, len(rows)), len(rows))


def _coordinates(original: Floats, released: Floats) -> tuple[Floats, Floats]:
    """Both tables in the original's min-max space, where a constant attribute counts for nothing.

    Which values are missing tells rows apart too. So a missing value stands mid-range, and one
    whole range away along an axis of its own.
    """
    ranges = Ranges.of(original)
    gappy = np.isnan(original).any(axis=0)

    def place(values: Floats) -> Floats:
        points = np.hstack([ranges.placed(values, FARTHEST), np.isnan(values[:, gappy])])
        return points if points.size else np.zeros((len(values), 1))

    return place(original), place(released)


def _distinct(points: Floats) -> tuple[Floats, Integers]:
    """Comparing rows as bytes is several times faster than `np.unique(axis=0)`."""
    as_bytes = np.ascontiguousarray(points).view(f"V{points.itemsize * points.shape[1]}")
    distinct, copies = np.unique(as_bytes.ravel(), return_counts=True)
    return distinct.view(np.float64).reshape(len(distinct), -1), copies


def _expected_links(tree: Any, copies: Integers, known: Floats, own: Floats) -> float:
    reach = np.linalg.norm(known - own, axis=1)
    # Any nearer row rules a link out, and a rough search finds one for most rows at little cost.
    for roughness in (10, 0):
        nearest, _ = tree.query(known, eps=roughness, workers=-1)
        unbeaten = nearest >= reach * (1 - _TIE)
        known, reach = known[unbeaten], reach[unbeaten]
    ties = tree.query_ball_point(known, reach * (1 + _TIE), workers=-1)
    return float(sum(1 / copies[tied].sum() for tied in ties))


def _upper_bound(linked: float, looked_up: int) -> float:
    """Clopper and Pearson's one-sided bound."""
    from scipy.special import betaincinv

    if linked >= looked_up:
        return 1.0
    return float(betaincinv(linked + 1, looked_up - linked, CONFIDENCE))
