"""A distribution as counts in bins."""

from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.privacy.histograms.line import NumberLine


@dataclass(frozen=True, eq=False)
class Histogram:
    """Its bins cover the whole line, and one that seems empty counts 0."""

    line: NumberLine
    edges: Floats
    counts: Floats
    missing: float = 0
    # Of the noise on each count.
    deviation: float = 0

    @property
    def extent(self) -> Floats:
        """The least and greatest value of the bins that hold rows."""
        used = np.flatnonzero(self.counts)
        if not len(used):
            return self.line.values(np.zeros(2))
        low, end = self.edges[[used[0], used[-1] + 1]]
        single = self.single[used[-1]]
        high = self.edges[used[-1]] if single else end - bool(self.line.step)
        return self.line.values(np.array([low if abs(low) > 1e-300 else 0, high]))

    @property
    def bounds(self) -> Floats:
        """The extent, with a width even for a constant."""
        low, high = self.extent
        return np.array([low, high if high > low else low + (self.line.step or abs(low) or 1)])

    def subdivided(self, most: float) -> "Histogram":
        """The same distribution, in bins that hold that share of the rows at most, if they can."""
        parts = np.ceil(self.counts / max(most * self.counts.sum(), 1e-9)).astype(np.int64)
        parts = np.where(self.single, 1, parts.clip(1))
        bins = np.repeat(np.arange(len(parts)), parts)
        quantiles = np.concatenate([np.arange(count) / count for count in parts])
        starts = self.line.units(self.values_at(bins, quantiles))
        starts, places = np.unique(
            np.where(quantiles, starts, self.edges[bins]), return_inverse=True
        )
        counts = np.bincount(places, (self.counts / parts)[bins]).astype(float)
        return replace(self, edges=np.append(starts, self.edges[-1]), counts=counts)

    @property
    def single(self) -> Booleans:
        """The bins that hold one value."""
        return self.line.holds_one_value(self.edges)

    def bins_of(self, values: Floats) -> Integers:
        """One more bin, the last, is for missing."""
        bins = np.searchsorted(self.edges[1:-1], self.line.units(values), side="right")
        return np.where(np.isnan(values), len(self.counts), bins)

    def counted(self, values: Floats) -> Integers:
        return np.bincount(self.bins_of(values), minlength=len(self.edges))

    def bins_around(self, finer: "Histogram") -> Integers:
        """For each bin of one that has all its edges and more, the bin that holds it."""
        return np.searchsorted(self.edges[1:-1], finer.edges[:-1], side="right")

    def values_at(self, bins: Integers, quantiles: Floats) -> Floats:
        """Within each bin. Its rows lean towards the fuller neighbour, as a tail's do."""
        known = np.minimum(bins, len(self.counts) - 1)
        start, end, tilt = self.edges[known], self.edges[known + 1], self._tilts()[known]
        within = np.log1p(quantiles * np.expm1(tilt)) / tilt
        units = start + within * (end - start) * ~self.single[known]
        units = np.maximum(np.minimum(np.floor(units), end - 1), start) if self.line.step else units
        return np.where(bins == known, self.line.values(units), np.nan)

    def _tilts(self) -> Floats:
        """How much the logarithm of the density rises across each bin: its gentler side's slope."""
        smooth = (self.counts > 0) & ~self.single
        widths = np.where(smooth, np.diff(self.edges), np.nan)
        levels = np.log(self.counts.clip(1) / widths)
        rises = np.diff(levels) / (widths[1:] + widths[:-1]) * 2
        before, after = np.append(np.nan, rises) * widths, np.append(rises, np.nan) * widths
        gentler = np.where(before * after < 0, 0, np.fmin(np.abs(before), np.abs(after)))
        tilts = np.nan_to_num(np.copysign(gentler, np.fmax(before, after))).clip(-4, 4)
        return np.where(np.abs(tilts) < 1e-6, 1e-6, tilts)


def stretches(counts: Floats, most: int, least: float = 0) -> Integers:
    """For each bin, its place among at most that many runs of neighbours, none of them empty.

    Light and short runs are joined first, so a spike stays alone, and a thin tail is not lumped
    with the bulk.
    """
    starts = np.flatnonzero(counts > 0)
    mass, sizes = counts[starts].astype(float), np.ones(len(starts))
    while len(starts) > 1:
        joined = mass[1:] + mass[:-1]
        at = int(np.argmin(joined * np.sqrt(sizes[1:] + sizes[:-1])))
        if len(starts) <= most and joined[at := int(joined.argmin())] >= least:
            break
        mass[at], sizes[at] = joined[at], sizes[at] + sizes[at + 1]
        starts, mass, sizes = (np.delete(one, at + 1) for one in (starts, mass, sizes))
    return np.searchsorted(starts[1:], np.arange(len(counts)), side="right")
