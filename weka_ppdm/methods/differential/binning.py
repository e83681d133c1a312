"""Each attribute as a few bins, chosen from its noisy histogram."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers

NUMERIC_BINS = 64
# Missing values are kept only if their count is this many times the scale of the noise.
CLEAR_OF_NOISE = 12


@dataclass(frozen=True, eq=False)
class Domain:
    """The fine bins of an attribute: its labels, or its lower bound and equal steps above it.

    One more bin, the last, is for missing.
    """

    size: int
    bounds: Floats | None = None

    @classmethod
    def between(cls, bounds: Floats) -> "Domain":
        return cls(NUMERIC_BINS + 1, bounds)

    def fine_bins(self, values: Floats) -> Integers:
        if self.bounds is not None:
            low, high = self.bounds
            values = np.ceil((np.clip(values, low, high) - low) / (high - low) * NUMERIC_BINS)
        return np.nan_to_num(values, nan=self.size).astype(np.int64)

    def values_in(self, bins: Integers, random: np.random.Generator) -> Floats:
        values = bins.astype(float)
        if self.bounds is not None:
            low, high = self.bounds
            steps = bins - random.random(len(bins))
            values = np.clip(low + steps / NUMERIC_BINS * (high - low), low, high)
        return np.where(bins == self.size, np.nan, values)


def projected(noisy: Floats, total: float) -> Floats:
    """The nearest non-negative counts that add up to `total`: all are lowered by one amount."""
    falling = np.sort(noisy, axis=None)[::-1]
    amounts = (np.cumsum(falling) - total) / np.arange(1, falling.size + 1)
    return np.asarray(np.maximum(noisy - amounts[falling > amounts][-1], 0))


def cleaned(noisy: Integers, rows: int, scale: float) -> Floats:
    """The likely counts of the fine bins. Noise alone must not bring in missing values."""
    if len(noisy) == 1 or noisy[-1] > CLEAR_OF_NOISE * scale:
        return projected(noisy.astype(float), rows)
    return np.append(projected(noisy[:-1].astype(float), rows), 0)


def coarse_bins(domain: Domain, counts: Floats, most: int) -> Integers:
    """The coarse bin of each fine one: a label, or one of `most` stretches of numbers."""
    present = counts[:-1]
    if domain.bounds is None:
        bins = np.arange(domain.size)
    else:
        # By the counts' roots, or a value that most rows share would leave its tail one bin.
        mass = np.sqrt(present)
        share_below = (np.cumsum(mass) - mass / 2) / max(mass.sum(), 1e-9)
        stretches = np.minimum((share_below * most).astype(int), most - 1)
        # A fine bin that seems empty joins the stretch before it, or else the first.
        stretches = np.maximum.accumulate(np.where(present > 0, stretches, -1))
        stretches[stretches < 0] = stretches[(stretches >= 0).argmax()]
        bins = np.unique(stretches, return_inverse=True)[1]
    missing = bins.max(initial=-1) + 1 if counts[-1] else bins[present.argmax()]
    return np.append(bins, missing)
