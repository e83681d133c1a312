"""All that guarded RD learns of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.digest import Words, scrambled, words_of
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.perturbation.clustered import Clustering
from weka_ppdm.methods.perturbation.guarded.anchors import Anchors, choose_anchors
from weka_ppdm.methods.perturbation.guarded.cells import CellTrees, cut_into_cells
from weka_ppdm.methods.perturbation.guarded.copulas import Copulas, fit_copulas
from weka_ppdm.methods.perturbation.guarded.looks import Rounding, look_of_column
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.methods.rowwise import squared_distances
from weka_ppdm.methods.simple_kmeans import Normalised
from weka_ppdm.methods.space import Space
from weka_ppdm.privacy.randomness import Randomness

_BINS_OF_A_GAUSSIAN = 200


@dataclass(frozen=True, eq=False)
class Condensation(Clustering, CellTrees, Copulas, Rounding, Anchors):
    nominal: Booleans
    # The attribute that gave the strata their classes, or -1.
    class_index: Integers
    # The sorted hashes of the rows that were like no other.
    unique_rows: Words
    # And of those that several had: of their values, and of their values with their class.
    shared_rows: Words

    @property
    def medians(self) -> Floats:
        """Attributes x cells."""
        return self.bin_lows[: len(self.mean), (self.starts[:-1] + self.starts[1:]) // 2]

    @property
    def space(self) -> Space:
        """SimpleKMeans's, in which a range or two labels differ by 1."""
        spreads = np.where(self.nominal, np.sqrt(2), self.high - self.low)
        return Space(self.mean, spreads, has_missing=self.nominal)

    def distances(self, values: Floats) -> Floats:
        """Centres x rows, squared."""
        return squared_distances(self.centres, self.scaled(values), self.nominal)

    def cells_of(
        self, values: Floats, clusters: Integers, classes: Integers, coins: Floats
    ) -> Integers:
        """A class of -1 is unknown, as a test row's is. Its row takes the nearest of its cells."""
        points = np.where(np.isnan(values), np.nan, self.scaled(values))
        cells = self.descended(self.roots[clusters, classes], points, coins)
        if len(unknown := np.flatnonzero(classes < 0)) and self.roots.shape[1] > 1:
            points, least = points[:, unknown], np.full(len(unknown), np.inf)
            for roots in np.unique(self.roots, axis=1).T:
                found = self.descended(roots[clusters[unknown]], points, coins[unknown])
                offsets = np.nan_to_num(points - self.scaled(self.medians[:, found]))
                distances = sum(np.where(self.nominal[:, None], offsets != 0, offsets**2))
                cells[unknown] = np.where(distances < least, found, cells[unknown])
                least = np.minimum(least, distances)
        return cells

    def copies_a_unique_row(self, values: Floats) -> Booleans:
        return _are_among(self.unique_rows, row_hashes(values))

    def are_shared(self, rows: Floats) -> Booleans:
        return _are_among(self.shared_rows, row_hashes(rows))


def _are_among(ascending: Words, hashes: Words) -> Booleans:
    if not len(ascending):
        return np.full(len(hashes), False)
    return np.asarray(ascending.take(np.searchsorted(ascending, hashes), mode="clip") == hashes)


def row_hashes(values: Floats) -> Words:
    hashes = np.zeros(values.shape[1], np.uint64)
    for column in values:
        hashes = scrambled(hashes + words_of(column))
    return hashes


def condense(
    survey: Survey,
    space: Clustering,
    settled: Booleans,
    classes: Integers,
    class_index: int,
    class_count: int,
    size: int,
    randomness: Randomness,
) -> Condensation:
    """Only the `settled` rows of the sample shape the cells: the others are outliers."""
    kinds = [kind for kind, moved in zip(survey.kinds, space.moved, strict=True) if moved]
    nominal = survey.nominal[space.moved]
    every = np.where(survey.seen, survey.sample, np.nan)[space.moved]
    hashes, counts = np.unique(row_hashes(every), return_counts=True)
    labelled, labelled_counts = np.unique(
        row_hashes(np.vstack([every, classes])), return_counts=True
    )
    # An attribute that only outliers have gets the mean in their stead.
    values = np.where(
        np.isnan(every[:, settled]).all(axis=1, keepdims=True),
        space.mean[:, None],
        every[:, settled],
    )
    clusters = squared_distances(space.centres, space.scaled(values), nominal).argmin(axis=0)
    strata = clusters * class_count + classes[settled]
    filled = _hot_deck(values, strata, randomness.generator("hot deck"))
    rows = Normalised(space.scaled(filled), nominal, survey.weights[settled])
    trees, cells = cut_into_cells(rows, strata, (len(space.centres), class_count), size)
    looks = list(map(look_of_column, values, kinds))
    rounding = Rounding.of(looks)
    outlying = [reach(every, axis=1) != reach(values, axis=1) for reach in (np.nanmin, np.nanmax)]
    anchors = choose_anchors(
        space,
        rounding,
        looks,
        values,
        cells * len(space.centres) + clusters,
        survey.row_numbers[settled],
        np.array(outlying) | nominal | rounding.compact_dates | [look.is_scarce for look in looks],
        randomness.keyed("anchors"),
    )
    parts = space, trees, fit_copulas(values, cells, classes[settled], looks), rounding, anchors
    return Condensation(
        **{name: array for part in parts for name, array in vars(part).items()},
        nominal=nominal,
        class_index=np.array(class_index),
        unique_rows=hashes[counts == 1],
        shared_rows=np.union1d(hashes[counts > 1], labelled[labelled_counts > 1]),
    )


def _hot_deck(values: Floats, strata: Integers, random: "np.random.Generator") -> Floats:
    """With a random known value of its stratum for each missing one.

    With the mean, the rows that lack a value would gather in a cell, and lack it again.
    """
    filled = values.copy()
    for column in filled:
        missing = np.isnan(column)
        for stratum in np.unique(strata[missing]):
            donors, takers = column[~missing & (strata == stratum)], missing & (strata == stratum)
            column[takers] = random.choice(donors, takers.sum()) if len(donors) else np.nan
    return filled


def from_gaussians(arrays: Mapping[str, NDArray[Any]], kinds: list[Kind]) -> Condensation:
    """A state of version 1, which has one Gaussian for each cluster. Each becomes a cell.

    `kinds` are those of the covered attributes, of which it knew only the numeric ones.
    """
    from scipy.special import ndtri

    moved = np.full(len(kinds), False)
    moved[[kind is Kind.NUMERIC for kind in kinds]] = arrays["moved"]
    space = Clustering(moved, *(arrays[x] for x in ("low", "high", "mean", "centres", "too_few")))
    factors, (count, width) = arrays["factors"], space.centres.shape
    spreads = np.linalg.norm(factors, axis=2, keepdims=True)
    edges = ndtri(np.linspace(0.001, 0.999, _BINS_OF_A_GAUSSIAN + 1))
    edges = np.clip(space.centres[:, :, None] + spreads * edges, 0.001, 0.999)
    lows, highs = (space.unscaled(np.hstack(list(x))) for x in (edges[..., :-1], edges[..., 1:]))
    none = np.empty(0, np.int64)
    return Condensation(
        **vars(space),
        **vars(CellTrees(~np.arange(count)[:, None], none, np.empty((0, 2)), none.reshape(0, 2))),
        **vars(Rounding(np.zeros(width), np.ones(width), np.full(width, False))),
        **vars(Anchors(np.full((2, width), -1), np.zeros((2, width)))),
        starts=np.arange(count + 1) * _BINS_OF_A_GAUSSIAN,
        bin_lows=lows,
        bin_widths=highs - lows,
        loadings=(factors / spreads).transpose(2, 0, 1),
        uniqueness=np.zeros((count, width)),
        gappy=none,
        nominal=np.full(width, False),
        class_index=np.array(-1),
        unique_rows=np.empty(0, np.uint64),
        shared_rows=np.empty(0, np.uint64),
    )
