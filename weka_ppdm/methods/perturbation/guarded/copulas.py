"""Each cell's distribution: a smoothed histogram of every variable, joined by a Gaussian copula.

The variables are the attributes, and then a flag for each one that has missing values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.codes import from_compact, to_compact
from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.methods.perturbation.guarded.looks import Look, real_dates
from weka_ppdm.privacy.randomness import RowRandomness

_MOST_FACTORS = 24
# Of the shrinkage that estimates correlations best. More costs classifiers more than it hides.
_SHRINKAGE = 1 / 3
_LARGE_CLASS = 100
# Fewer values in a cell are each blurred over this far, in the column's normal scores.
_FEWEST_BLURRED, _SCARCE_REACH, _SCARCE = 3, 0.4, -2
# How far a cell's bins may reach past its values, as a share of their range.
_OVERHANG = 0.2
# Each averages a value's offset from a bell curve with its neighbours'. Without them, released
# values would lie nearer to the fitted rows than to others, and so tell who is in the table.
_SMOOTHINGS = 8
_FLAG = Look(1, 1, False, np.array([0.0, 1.0]), 0, 1)


@dataclass(frozen=True, eq=False)
class Copulas:
    # Where each cell's bins start, and where the last one's end. A cell has a bin for each row.
    starts: Integers
    # Variables x bins, all equally likely. A label or a spike has a bin of no width.
    bin_lows: Floats
    bin_widths: Floats
    # Factors x cells x variables: the normal scores' loadings, and then what is each one's own.
    loadings: Floats
    uniqueness: Floats
    # The attributes whose flags follow them.
    gappy: Integers

    def scores(self, cells: Integers, randomness: RowRandomness, purpose: str) -> Floats:
        """Variables x rows of standard normals, with each cell's correlations."""
        factors = len(self.loadings)
        normals = randomness.coarse_normal(purpose, factors + len(self.bin_lows))
        scores = self.uniqueness.take(cells, axis=0) * normals[:, factors:]
        for factor, loadings in enumerate(self.loadings):
            scores += loadings.take(cells, axis=0) * normals[:, factor, None]
        return np.ascontiguousarray(scores.T)

    def matched(self, scores: Floats, cells: Integers) -> Floats:
        """The scores with exactly their cells' correlations, as in Iman and Conover (1982)."""
        scores, order, sizes = (
            scores.astype(float),
            np.argsort(cells, kind="stable"),
            np.bincount(cells),
        )
        for size in np.unique(sizes[sizes > len(scores) + 2]):
            chosen = np.flatnonzero(sizes == size)
            rows = order[(np.cumsum(sizes) - sizes)[chosen, None] + np.arange(size)]
            drawn = scores.T[rows] - scores.T[rows].mean(axis=1, keepdims=True)
            loadings = self.loadings[:, chosen].transpose(1, 2, 0).astype(float)
            own = np.eye(len(scores)) * (self.uniqueness[chosen, None] ** 2 + 1e-6)
            wanted = np.linalg.cholesky(loadings @ loadings.swapaxes(1, 2) + own)
            left, _, right = np.linalg.svd(drawn, full_matrices=False)
            scores.T[rows] = np.sqrt(size) * left @ right @ wanted.swapaxes(1, 2)
        return scores

    def values_at(
        self, cells: Integers, shares: Floats, compact_dates: Booleans
    ) -> tuple[Floats, Booleans]:
        """Attributes x rows at these quantiles of the variables, and which values are exact."""
        starts, sizes = self.starts[cells], np.diff(self.starts)[cells]
        places = shares * (sizes * (1 - 1e-9))
        bins = places.astype(np.int64)
        places -= bins
        bins += starts + self.bin_lows.shape[1] * np.arange(len(shares))[:, None]
        widths = self.bin_widths.take(bins)
        values, count = self.bin_lows.take(bins) + places * widths, len(shares) - len(self.gappy)
        for at in np.flatnonzero(compact_dates):
            lows = self.bin_lows.take(bins[at])
            first, last = (from_compact(real_dates(x)) for x in (lows, lows + widths[at]))
            values[at] = np.where(
                widths[at], to_compact(first + places[at] * (last - first + DAY)), lows
            )
        values[self.gappy] = np.where(values[count:] == 1, np.nan, values[self.gappy])
        return values[:count], widths[:count] == 0

    def shares_of(self, cells: Integers, values: Floats) -> Floats:
        """The quantiles at which rows lie in their cells."""
        starts, sizes = self.starts[cells], np.diff(self.starts)[cells]
        variables = np.vstack([values, np.isnan(values[self.gappy])])
        middles, below = self.bin_lows + self.bin_widths / 2, np.zeros(variables.shape)
        for place in range(sizes.max(initial=0)):
            middle = middles[:, starts + np.minimum(place, sizes - 1)]
            below += np.sign(np.nan_to_num(variables - middle)) * (place < sizes)
        return np.asarray(0.5 + below / (2 * sizes + 2))


def fit_copulas(
    values: Floats, cells: Integers, classes: Integers, looks: Sequence[Look]
) -> Copulas:
    """`values` is attributes x rows, with NaN for missing."""
    kin = _kin(cells, classes)
    gappy = np.flatnonzero(np.isnan(values).any(axis=1))
    order = np.argsort(cells, kind="stable")
    variables, cells = np.vstack([values, np.isnan(values[gappy])])[:, order], cells[order]
    starts = np.r_[0, np.cumsum(np.bincount(cells))]
    bins, scores = np.empty((2, *variables.shape)), np.empty(variables.shape)
    for at, look in enumerate([*looks, *[_FLAG] * len(gappy)]):
        ranked = ranked_in(cells, variables[at])
        ascending = variables[at, ranked]
        known = np.bincount(cells, ~np.isnan(ascending)).astype(np.int64)
        scores[at, ranked] = _normal_scores(ascending, cells, starts, known)
        # The known values are stretched over all of their cell's bins.
        shares = (np.arange(len(cells)) - starts[cells] + 0.5) / np.diff(starts)[cells]
        filled = ascending[starts[cells] + (shares * known[cells]).astype(np.int64)]
        bins[:, at] = _bins(filled, cells, kin[cells], look)
    loadings, uniqueness = _factors(scores, starts)
    return Copulas(starts, bins[0], bins[1], loadings, uniqueness, gappy)


def ranked_in(cells: Integers, values: Floats) -> Integers:
    """The order by cell, and then by value. It is several times as quick as `np.lexsort`."""
    order = np.argsort(values)
    return order[np.argsort(cells.astype(np.uint16)[order], kind="stable")]


def _kin(cells: Integers, classes: Integers) -> Integers:
    """For each cell its main class, or -1 if that is too small to give a scale of its own."""
    pairs, counts = np.unique(np.c_[cells, classes], axis=0, return_counts=True)
    main = np.zeros(cells.max() + 1, np.int64)
    pairs = pairs[counts.argsort(kind="stable")]
    main[pairs[:, 0]] = pairs[:, 1]
    return np.where(np.bincount(main[cells])[main] >= _LARGE_CLASS, main, -1)


def _are_firsts(ascending: Floats, cells: Integers) -> Booleans:
    """Whether each value starts a run of equal ones in its cell."""
    return np.asarray(np.r_[True, (np.diff(ascending) != 0) | (np.diff(cells) != 0)])


def _normal_scores(ascending: Floats, cells: Integers, starts: Integers, known: Integers) -> Floats:
    """By each value's middle rank in its cell, and 0 for a missing one."""
    from scipy.special import ndtri

    firsts = np.flatnonzero(_are_firsts(ascending, cells))
    lengths = np.diff(np.r_[firsts, len(cells)])
    ranks = np.repeat(firsts + (lengths + 1) / 2, lengths) - starts[cells]
    return np.asarray(ndtri(np.where(np.isnan(ascending), 0.5, ranks / (known[cells] + 1))))


def _bins(ascending: Floats, cells: Integers, kin: Integers, look: Look) -> tuple[Floats, Floats]:
    """Where each bin starts, and its width."""
    from scipy.special import ndtri

    lows, widths = ascending.copy(), np.zeros(len(cells))
    blurred = ~np.isnan(ascending) & ~np.isin(ascending, look.exact)
    if look.is_scarce:
        # They become the nearest common value, or missing.
        common = np.r_[look.exact, np.inf]
        nearest = common[np.abs(ascending[blurred, None] - common).argmin(axis=1)]
        lows[blurred] = np.where(np.isinf(nearest), np.nan, nearest)
        return lows, widths
    # A cell with few such values, as in a column of mostly zeros, draws them from the column.
    kin = np.where(_distinct_in(cells, ascending, blurred) < _FEWEST_BLURRED, _SCARCE, kin)
    for group in np.unique(kin[blurred]):
        # On the scale of its class's normal scores, no cell is far from a bell's shape, and none
        # reaches past a threshold that sets the class apart.
        own = blurred & (kin == group)
        values, counts = np.unique(ascending[blurred if group < 0 else own], return_counts=True)
        scale = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
        scores = scale[np.searchsorted(values, ascending[own])]
        places = np.unique(cells[own], return_inverse=True)[1]
        coded = partial(np.clip, a_min=look.least, a_max=look.greatest)
        if group == _SCARCE:
            low, high = np.interp(
                [scores - _SCARCE_REACH, scores + _SCARCE_REACH], scale, coded(values)
            )
        else:
            edges = np.interp(_smoothed(scores, places), scale, coded(values))
            low, high = _held_to(edges, coded(ascending[own]), places)
        lows[own], widths[own] = low, np.maximum(high - low, np.finfo(float).tiny)
    ranked = ranked_in(cells, lows + widths / 2)
    return lows[ranked], widths[ranked]


def _distinct_in(cells: Integers, ascending: Floats, counted: Booleans) -> Floats:
    """For each bin, how many different values of those counted its cell has."""
    return np.asarray(np.bincount(cells, _are_firsts(ascending, cells) & counted)[cells])


def _smoothed(ascending: Floats, cells: Integers) -> Floats:
    """Both edges of each value's bin, in a smooth distribution with its cell's mean."""
    from scipy.special import ndtri

    def total(values: Floats) -> Floats:
        return np.maximum(np.bincount(cells, values)[cells], 1e-300)

    places, sizes, joined = np.arange(len(cells)), np.bincount(cells), np.diff(cells) == 0
    before, after = places - np.r_[False, joined], places + np.r_[joined, False]
    offsets = ascending - (means := (np.bincount(cells, ascending) / sizes)[cells])
    bell = ndtri((places - (np.cumsum(sizes) - sizes)[cells] + 0.5) / sizes[cells])
    trend = bell * total(bell * offsets) / total(bell**2)
    rest = offsets - trend
    for _ in range(_SMOOTHINGS):
        rest = (rest[before] + rest + rest[after]) / 3
    variance = total(offsets**2) * sizes[cells] / np.maximum(sizes[cells] - 1, 1)
    smooth = (trend + rest) * np.sqrt(variance / total((trend + rest) ** 2))
    # A bin reaches halfway to its neighbours, and an end's as far outwards as inwards.
    down, up = np.abs(smooth - smooth[before]) / 2, np.abs(smooth[after] - smooth) / 2
    reach = [-np.where(before < places, down, up), np.where(after > places, up, down)]
    return np.asarray(means + smooth + reach)


def _held_to(edges: Floats, values: Floats, cells: Integers) -> Floats:
    """Bins that keep near their cell's values, and have their mean.

    Smoothing can reach across a gap in the column, and moves a skewed cell's mean.
    """
    sizes = np.bincount(cells)
    starts = np.cumsum(sizes) - sizes
    least, greatest = (x.reduceat(values, starts)[cells] for x in (np.minimum, np.maximum))
    overhang = _OVERHANG * (greatest - least)
    edges = np.clip(edges, least - overhang, greatest + overhang)
    wanted, reached = (np.bincount(cells, x) / sizes for x in (values, edges.mean(axis=0)))
    ends = np.minimum.reduceat(edges[0], starts), np.maximum.reduceat(edges[1], starts)
    end = np.where(wanted < reached, *ends)
    shrink = np.divide(wanted - end, reached - end, out=np.ones(len(end)), where=reached != end)
    return np.asarray(end[cells] + np.clip(shrink, 0.5, 1)[cells] * (edges - end[cells]))


def _factors(scores: Floats, starts: Integers) -> tuple[Floats, Floats]:
    """Each cell's correlations, as a factor model."""
    sizes = np.diff(starts)
    count = min(len(scores), _MOST_FACTORS)
    loadings: NDArray[Any] = np.zeros((count, len(sizes), len(scores)), np.float32)
    for size in np.unique(sizes):
        cells = np.flatnonzero(sizes == size)
        blocks = scores[:, starts[cells, None] + np.arange(size)].transpose(1, 0, 2)
        blocks = blocks - blocks.mean(axis=2, keepdims=True)
        lengths = np.linalg.norm(blocks, axis=2, keepdims=True)
        varying = lengths > 1e-9
        axes, spreads, _ = np.linalg.svd(
            blocks / np.where(varying, lengths, 1), full_matrices=False
        )
        width = varying.sum(axis=1, keepdims=True)
        # Correlations shrink as far as chance explains them (Schafer and Strimmer, 2005), since
        # those of chance tell only of the cell's own rows. They always shrink a little: few rows
        # span a flat, from which some of a row's values would give the rest away.
        pairs = np.maximum(width * (width - 1), 1)
        mean_square = np.maximum(((spreads**4).sum(axis=1)[:, None, None] - width) / pairs, 1e-9)
        by_chance = (1 - mean_square) ** 2 / max(size - 1, 1)
        kept = np.clip(1 - _SHRINKAGE * by_chance / mean_square, 0, 4 * size / (4 * size + width))
        found = (axes * spreads[:, None] * np.sqrt(kept))[:, :, :count]
        loadings[: found.shape[2], cells] = found.transpose(2, 0, 1)
    return loadings, np.sqrt(np.maximum(1 - np.square(loadings).sum(axis=0), 0))
