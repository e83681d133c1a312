"""Each attribute as fine bins, which give it its look, and coarse ones, which the model relates."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.differential.synthetic import network
from weka_ppdm.privacy.histograms.histogram import Histogram


@dataclass(frozen=True, eq=False)
class Binned:
    fine: Histogram
    # For each fine bin, and last for missing.
    coarse_bins: Integers

    @classmethod
    def of(cls, fine: Histogram, most: int, least: float, *, ordered: bool) -> "Binned":
        """With at most that many coarse bins, of `least` rows or so. Rare labels share one."""
        order = np.arange(len(fine.counts)) if ordered else np.argsort(-fine.counts, kind="stable")
        bins = np.empty(len(order), np.int64)
        bins[order] = stretches(fine.counts[order], most, least)
        if not fine.counts.any():
            return cls(fine, np.append(bins, 0))
        missing = bins.max() + 1 if fine.missing else bins[fine.counts.argmax()]
        return cls(fine, np.append(bins, missing))

    @property
    def counts(self) -> Floats:
        return np.bincount(self.coarse_bins, self.fine_counts).astype(float)

    @property
    def deviation(self) -> float:
        """Of a coarse count's error: noise, and a little for how fine bins were smoothed."""
        joined = max(np.count_nonzero(self.fine_counts) / len(self.counts), 1)
        return float(np.sqrt(self.fine.deviation**2 * joined + self.counts.mean() / 10))

    @property
    def fine_counts(self) -> Floats:
        return np.append(self.fine.counts, self.fine.missing)

    def bins_of(self, values: Floats) -> Integers:
        return self.coarse_bins[self.fine.bins_of(values)]

    def drawn(self, bins: Integers, random: "np.random.Generator") -> Floats:
        within = (self.coarse_bins == np.arange(len(self.counts))[:, None]) * self.fine_counts
        fine = network.drawn(within, bins, random)
        return self.fine.values_at(fine, network.evenly(fine, random))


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
