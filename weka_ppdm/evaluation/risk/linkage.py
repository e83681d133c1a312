"""How often the released row that is nearest to an original row is that row's own."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.evaluation.alignment.variables import FARTHEST, Ranges
from weka_ppdm.methods.rowwise import squared_distances
from weka_ppdm.support import progress

CONFIDENCE = 0.95

# Rows looked up x released rows x attributes, if no search is pruned.
_MOST_COMPARISONS = 2 * 10**10
_MOST_SCANNED = 2 * 10**9
_LEAST_SAMPLE = 2_000
_BATCH = 256
_TIE = 1e-9  # Distances that differ by less than this share are equal but for rounding.


class Linkage(NamedTuple):
    share: float
    sample: int | None = None


def linkage(
    original: Floats, released: Floats, source_rows: Integers, nominal: Booleans | None = None
) -> Linkage:
    """Released row i came from `original[source_rows[i]]`. Both are rows x attributes.

    A row that ties with others counts as the chance of picking it among them. A large table is
    searched whole for a sample of its rows, and the share is then an upper confidence bound.
    """
    nominal = np.full(original.shape[1], False) if nominal is None else nominal
    with progress.step("Indexing the released rows"):
        known, published = (
            np.hstack([points, np.nan_to_num(values[:, nominal], nan=-1)])
            for points, values in zip(
                _coordinates(original[:, ~nominal], released[:, ~nominal]),
                (original, released),
                strict=True,
            )
        )
        # Equal rows are indexed once, or a search would visit every one of them.
        distinct, copies = _distinct(published)
        if nominal.any():
            labelled = np.arange(published.shape[1]) >= published.shape[1] - nominal.sum()
            links, most = partial(_scanned_links, distinct.T.copy(), labelled), _MOST_SCANNED
        else:
            from scipy.spatial import KDTree

            links = partial(_expected_links, KDTree(distinct, balanced_tree=False))
            most = _MOST_COMPARISONS
    rows = np.arange(len(released))
    affordable = max(_LEAST_SAMPLE, most // published.size)
    if len(rows) > affordable:
        rows = np.random.default_rng(0).choice(rows, affordable, replace=False)
    linked = 0.0
    with progress.step("Linking rows", len(rows)) as advance:
        for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
            linked += links(copies, known[source_rows[batch]], published[batch])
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


def _scanned_links(
    points: Floats, nominal: Booleans, copies: Integers, known: Floats, own: Floats
) -> float:
    """No tree can index labels. So the rows are scanned, each only until a nearer one is found."""
    offsets = np.where(nominal, known != own, known - own)
    reach, ties = np.square(offsets).sum(axis=1), np.zeros(len(known))
    for block in np.array_split(
        np.random.default_rng(0).permutation(len(copies)), 1 + len(copies) // _BATCH
    ):
        distances = squared_distances(known, points[:, block], nominal)
        unbeaten = distances.min(axis=1, initial=np.inf) >= reach * (1 - _TIE)
        ties += (distances <= reach[:, None] * (1 + _TIE)) @ copies[block]
        known, reach, ties = known[unbeaten], reach[unbeaten], ties[unbeaten]
    return float((1 / ties).sum())


def _upper_bound(linked: float, looked_up: int) -> float:
    """Clopper and Pearson's one-sided bound."""
    from scipy.special import betaincinv

    if linked >= looked_up:
        return 1.0
    return float(betaincinv(linked + 1, looked_up - linked, CONFIDENCE))
