"""Each attribute as fine bins, which give it its look, and coarse ones, which the model relates."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.differential.synthetic import network
from weka_ppdm.privacy.histograms.histogram import Histogram, stretches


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
