"""What a noisy histogram most likely says. Nothing here sees a row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.histogram import Histogram
from weka_ppdm.privacy.histograms.tails import with_tail

# The chances that noise may pass for rows: where there seemed to be rows, between such places, and
# beyond them. A slip in the last round cannot be undone, and one far away would spoil a mean.
_WHILE_SEARCHING = 1e-3, 1e-4, 1e-5
_AT_LAST = 1e-3, 1e-5, 1e-7
_FALSE_MISSING = 1e-4
# In deviations of the noise: what a bin must hold, if its neighbours vouch for it.
_WEAK = 1.5


def finished(noisy: Histogram, sketch: Histogram, budget: Budget) -> Histogram:
    """`budget` paid for the noisy counts, and `sketch` is where rows were expected."""
    found = _bridged(cleared(noisy, sketch, budget, _AT_LAST), noisy.counts)
    return _with_tails(found, noisy.counts)


def of_labels(noisy: Histogram, budget: Budget, rows: int) -> Histogram:
    """Not negative, and lowered by one amount if they add up to more than the rows."""
    missing, falling = _missing(noisy, budget), np.sort(noisy.counts)[::-1]
    amounts = (np.cumsum(falling) - max(rows - missing, 1)) / np.arange(1, len(falling) + 1)
    counts = np.maximum(noisy.counts - max(amounts[falling > amounts][-1], 0), 0)
    return replace(noisy, counts=counts + (not counts.any() and not missing), missing=missing)


def cleared(
    noisy: Histogram, before: Histogram, budget: Budget, chances: Sequence[float] = _WHILE_SEARCHING
) -> Histogram:
    """With only the counts that stand out of the noise."""
    counts, edges, weak = noisy.counts, noisy.edges, _WEAK * noisy.deviation
    expected = before.counts[before.bins_around(noisy)] > 0
    between = np.maximum.accumulate(expected) & np.maximum.accumulate(expected[::-1])[::-1]
    if not expected[edges[:-1] != 0].any() and expected.any():
        # So far there are only zeros: it is a flag, or an amount that few rows have.
        expected, between = np.isin(edges[:-1], (0, 1)), (edges[:-1] > 0) & (edges[:-1] < 1e9)
    least = np.select([expected, between, True], [budget.exceeded(one) for one in chances])
    least[(np.abs(edges[1:]) > 1e16) & ~expected] = budget.exceeded(chances[2] / 1000)
    single = noisy.single
    # A single value must stand out by itself, or a flag would gain a third one.
    held = counts > np.where(single, budget.exceeded(chances[0]), weak)
    # Neighbours vouch for each other, but not across zero, and not a spike for what is beside it.
    apart = ~held | (single & (not noisy.line.step)) | (edges[:-1] == 0)
    starts = np.flatnonzero(apart | np.append(True, apart[:-1]))
    clear = np.add.reduceat(counts - weak, starts) + weak > np.minimum.reduceat(least, starts)
    held &= np.repeat(clear, np.diff([*starts, len(counts)]))
    return replace(noisy, counts=counts * held, missing=_missing(noisy, budget))


def _bridged(found: Histogram, noisy: Floats) -> Histogram:
    """With the valleys filled whose bins stand out together, though none does alone."""
    counts, widths = found.counts.copy(), np.diff(found.edges)
    for left, right in pairwise(np.flatnonzero(counts).tolist()):
        valley = slice(left + 1, right)
        total, noise = noisy[valley].sum(), found.deviation * np.sqrt(right - left - 1)
        least = noise * (5 if found.single[valley].all() else 2)
        if total > least and widths[valley].sum() < 30 * max(widths[left], widths[right]):
            counts[valley] = total * widths[valley] / widths[valley].sum()
    return replace(found, counts=counts)


def _with_tails(found: Histogram, noisy: Floats) -> Histogram:
    counts, edges = found.counts.copy(), found.edges
    # Where any value may occur, a single one has no width, and so no part in a shape.
    bins = np.flatnonzero(~found.single | bool(found.line.step))
    edges = np.append(edges[bins], edges[-1])
    for way in (slice(None), slice(None, None, -1)):
        own = bins[way]
        counts[own] = with_tail(edges[way], counts[own], noisy[own], found.deviation)
    return replace(found, counts=counts)


def _missing(noisy: Histogram, budget: Budget) -> float:
    """Noise alone must not bring in missing values."""
    return noisy.missing if noisy.missing > budget.exceeded(_FALSE_MISSING) else 0
