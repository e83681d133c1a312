"""The thin ends of a noisy histogram. To cut them off would bias a mean, and noise would swamp it.

So a generalised Pareto distribution is fitted to each end. It has sharp ends, exponential tails
and power laws among its shapes (Pickands, 1975). Only noisy counts are used.
"""

import numpy as np

from weka_ppdm.data.columns import Floats

# From a uniform end to a tail whose variance is infinite. None is 0, where the formula divides.
_SHAPES = np.linspace(-1, 0.5, 15)[:, None, None]
_SCALES = np.geomspace(0.05, 20, 100)[:, None]
# In deviations of the noise: what a clear bin holds, and what the clear bins of a fit hold in all.
_CLEAR, _FITTED_ON = 4.5, 15
# By how much of itself a real count may differ from any smooth shape.
_MISFIT = 0.05
# The prior odds that the values just stop with the last clear bin, as a rating does.
_ODDS_OF_A_STOP = 0.3


def with_tail(edges: Floats, counts: Floats, noisy: Floats, deviation: float) -> Floats:
    """`counts`, with the likely ones after its last clear bin. `edges` may rise or fall.

    No tail starts from zero or passes it, since so many quantities end there.
    """
    clear = np.flatnonzero(counts > _CLEAR * deviation)
    if not len(clear):
        return counts
    end, zero = clear[-1] + 1, edges[:-1] * np.sign(edges[1:]) <= 0
    breaks = np.flatnonzero((counts == 0) | zero)
    beyond = np.cumsum(counts[:end][::-1])
    wanted = max(2, 1 + np.searchsorted(beyond, _FITTED_ON * deviation))
    start = max(end - wanted, breaks[breaks < end - 1].max(initial=-1) + 1)
    stop = end + np.append(zero[end:], True).argmax()
    if end - start < 2 or stop == end:
        return counts
    places = (edges[start : stop + 1] - edges[start]) / (edges[end] - edges[start])
    likely = _fitted(places, noisy[start:stop], end - start, deviation)
    # In a bin that reaches far beyond the one before, a few rows could lie anywhere.
    likely *= np.cumprod(places[end - start + 1 :] < 10 * places[end - start : -1])
    return np.concatenate([counts[:end], likely, counts[stop:]])


def _fitted(places: Floats, noisy: Floats, clear: int, deviation: float) -> Floats:
    """The posterior's medians, which unlike its means are 0 beyond a likely end."""
    surviving = np.maximum(1 + _SHAPES * places.clip(max=1e6) / _SCALES, 0) ** (-1 / _SHAPES)
    shares, is_clear = -np.diff(surviving).reshape(-1, len(noisy)), np.arange(len(noisy)) < clear
    odds = np.repeat([1, _ODDS_OF_A_STOP], len(shares))
    shares = np.vstack([shares, shares * is_clear])
    real = noisy.clip(0) * is_clear
    weights = 1 / (deviation**2 + real + (_MISFIT * real) ** 2)
    totals = shares @ (weights * noisy) / (shares**2 @ weights)
    fitted = shares * totals.clip(0)[:, None]
    misfits = (fitted - noisy) ** 2 @ weights
    odds *= np.exp((misfits.min() - misfits) / 2)
    order = np.argsort(fitted[:, clear:], axis=0)
    middle = (np.cumsum(odds[order], axis=0) < odds.sum() / 2).sum(axis=0, keepdims=True)
    [likely] = np.take_along_axis(fitted[:, clear:], np.take_along_axis(order, middle, 0), 0)
    return np.asarray(likely * (np.cumsum(likely[::-1])[::-1] > max(0.5, deviation / 8)))
