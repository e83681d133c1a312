"""The noise of `noise`, worked out from its Guarantee and its release."""

import math
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.methods.estimation.noise import (
    FineCells,
    NumberNoise,
    extent,
    places_between,
    powers,
)
from weka_ppdm.methods.estimation.transition import Transition, likeliest_shares
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.perturbation.survey import usable_weights
from weka_ppdm.privacy.bins import Key
from weka_ppdm.support.errors import DataError, notify, quoted

_MOST_BLOCKS = 40
# In deviations of the noise. Narrower blocks would blur into each other.
_BLOCK_WIDTH = 1.7
# By default whole numbers get at least this deviation, so that rounding cannot undo it.
_ON_WHOLE_NUMBERS = 0.5005
_SMALL_COUNTS = np.arange(12.0)


@dataclass(frozen=True, eq=False)
class GaussianNoise(NumberNoise):
    deviation: float

    def transition(self, key: Key) -> Transition:
        widest = max(_BLOCK_WIDTH * self.deviation, (self.high - self.low) / _MOST_BLOCKS)
        cells = FineCells.of(self.low, self.high, key, widest)
        beyond = np.arange(1, 7) / 2 * self.deviation
        cuts = np.unique([*(self.low - beyond), *cells.starts, *(self.high + beyond)])
        matrix = np.pad(_chances(cells.starts, cells.ends, cuts, self.deviation), (0, 1))
        matrix[-1, -1] = 1
        return cells.transition(matrix, lambda column: places_between(cuts, column), key)

    def moments(self, column: Floats) -> Floats:
        present, values, squares = powers(column - self.middle)
        return np.array([present, values, squares - present * self.deviation**2])


def additive_noise(guarantee: Guarantee, release: Table, index: int) -> GaussianNoise:
    stated = guarantee.parameters
    method = AdditiveNoise(**{x: stated[x] for x in ("variance", "scale") if x in stated})
    attribute, column = release.header.attributes[index], release.columns[index]
    if attribute.kind is not Kind.NUMERIC:
        raise DataError(f"{quoted(attribute.name)} was released as numeric, not {attribute.kind}.")
    known, deviation = ~np.isnan(column), method.deviation
    if method.is_scaled and known.sum() > 1:
        # The release's variance is the attribute's own, and a known share of that again.
        variance = np.cov(column[known], aweights=usable_weights(release)[known], ddof=0)
        deviation *= math.sqrt(variance / (1 + deviation**2))
    may_be_raised = method.variance is None and deviation < _ON_WHOLE_NUMBERS
    if may_be_raised and _fits_small_counts(column[known]):
        deviation = _ON_WHOLE_NUMBERS
        notify(
            f"{quoted(attribute.name)} looks like a flag or a small count, so its noise is taken "
            "to have the deviation 0.5 that those get. A release with a stated variance is surer."
        )
    return GaussianNoise(attribute, *extent(column), max(deviation, 1e-100))


def _fits_small_counts(values: Floats) -> bool:
    """Whether a G-test lets them be 0, 1, 2 and so on, with the noise that those get."""
    from scipy.special import chdtrc, xlogy

    if len(values) < 50 or values.mean() > 2:
        return False
    cuts = np.quantile(values, [0.01, *np.linspace(0.05, 0.95, 19), 0.99])
    matrix = _chances(_SMALL_COUNTS, _SMALL_COUNTS, cuts, _ON_WHOLE_NUMBERS)
    counts = np.bincount(places_between(cuts, values), minlength=len(cuts) + 1).astype(float)
    expected = likeliest_shares(matrix, counts) @ matrix * len(values) + 1e-12
    return bool(chdtrc(len(cuts) - 1, 2 * xlogy(counts, counts / expected).sum()) > 0.001)


def _chances(starts: Floats, ends: Floats, cuts: Floats, deviation: float) -> Floats:
    """Spans x bins: where a value lands that is spread evenly over a span."""

    from scipy.special import ndtr

    def integral(x: Floats) -> Floats:
        return np.asarray(x * ndtr(x) + np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi))

    far, near = ((cuts - x[:, None]) / deviation for x in (starts, ends))
    widths = ((ends - starts) / deviation)[:, None]
    below = np.where(
        widths < 1e-3, ndtr(far), (integral(far) - integral(near)) / np.maximum(widths, 1e-3)
    )
    return np.maximum(np.diff(below, prepend=0, append=1), 0)
