"""The bounds that nobody gave, estimated with a part of the budget."""

import math
from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.public import WAYS_TO_BOUND
from weka_ppdm.support.errors import DataError, quoted

# Powers of two on both sides of zero, which has a narrow bin of its own.
_POWERS: Floats = np.exp2(np.arange(-30, 65), dtype=float)
_COARSE_EDGES = np.concatenate([-_POWERS[::-1], _POWERS])
_FINE_BINS = 32
# The chance that an empty bin passes for a full one, in each histogram.
_FALSE_ALARM = 1e-3


def completed(
    bounds: Floats, source: Source, columns: Sequence[int], budget: Budget, share: float
) -> tuple[Floats, Budget]:
    """`bounds` with its gaps estimated from `share` of the budget, and the budget that is left."""
    unknown = np.flatnonzero(np.isnan(bounds[0]))
    if not len(unknown):
        return bounds, budget
    coarse, fine, rest = budget.split(0.7 * share, 0.3 * share, 1 - share)
    wanted = [columns[position] for position in unknown.tolist()]
    spans = _occupied(source, wanted, [_COARSE_EDGES] * len(wanted), coarse)
    edges = []
    for column, span in zip(wanted, spans, strict=True):
        if span is None:
            raise DataError(
                f"The budget is too small to estimate the bounds of "
                f"{quoted(source.header.names[column])} from so few rows. {WAYS_TO_BOUND}"
            )
        low, high = _COARSE_EDGES[span[0]], _COARSE_EDGES[span[1] + 1]
        low, high = (0 if abs(end) == _POWERS[0] else end for end in (low, high))
        edges.append(np.linspace(low, high if high > low else 1, _FINE_BINS + 1))
    bounds = bounds.copy()
    spans = _occupied(source, wanted, edges, fine)
    for position, span, own in zip(unknown, spans, edges, strict=True):
        first, last = span or (0, _FINE_BINS)
        # Thin tails fall below the threshold, so the full bins are widened by half on each side.
        margin = 1 + (last - first) // 2
        bounds[:, position] = own[np.clip([first - margin, last + 1 + margin], 0, _FINE_BINS)]
    return bounds, rest


def _occupied(
    source: Source, columns: Sequence[int], edges: Sequence[Floats], budget: Budget
) -> list[tuple[int, int] | None]:
    """For each column, the first and last bin whose noisy count stands clear of the noise."""
    bins = len(edges[0]) - 1

    def count(chunk: Chunk) -> Integers:
        counts = []
        for values, own in zip(chunk.table.stack(columns), edges, strict=True):
            places = np.searchsorted(own[1:-1], values[~np.isnan(values)], side="right")
            counts.append(np.bincount(places, minlength=bins))
        return np.array(counts)

    threshold = max(1, budget.scale(len(columns)) * math.log(bins / (2 * _FALSE_ALARM)))
    # A row is in at most one bin of each column's histogram.
    noisy = budget.noisy("bounds", source.total(count, "Estimating bounds"), len(columns))
    full = [np.flatnonzero(counts >= threshold) for counts in noisy]
    return [(int(places[0]), int(places[-1])) if len(places) else None for places in full]
