"""Find where the values of a number or a date lie, with or without bounds.

The first bins follow a scale that suits any data. Bins that hold many rows are cut finer, round
after round, which finds narrow ranges and spikes. The last round has most of the budget.

The argument: in each round a row is in one bin, so the counts have sensitivity 1. A round's bins
and its share of the budget follow from the noisy counts before it, and from nothing else.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms import denoising
from weka_ppdm.privacy.histograms.histogram import Histogram
from weka_ppdm.privacy.histograms.line import LARGEST, NumberLine
from weka_ppdm.privacy.public import WAYS_TO_BOUND
from weka_ppdm.support.errors import DataError, quoted

Result = TypeVar("Result")
# It asks for a count of a column's values, is sent the total, and so on. Columns share the passes.
Counting = Generator[Callable[[Floats], Integers], Integers, Result]

_STEPS = {
    Kind.NUMERIC: (1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.0),
    Kind.DATE: (float(DAY), 3_600_000.0, 60_000.0, 1000.0, 1.0),
}
# For dates, the years 1 to 9999.
_LIMITS = {Kind.NUMERIC: (-LARGEST, LARGEST), Kind.DATE: (-719_162.0 * DAY, 2_932_896.0 * DAY)}
_FALSE_STEP = 1e-4
# In deviations of the noise, what a bin of the last round is meant to hold.
_AIMED_AT = 6
_MOST_BINS = 256
_MOST_ZOOMS = 10


def histograms(
    source: Source, columns: Sequence[int], limits: Floats, budget: Budget, rows: int
) -> list[Histogram]:
    """`limits` are low and high x columns, with NaN for unknown. `rows` is a noisy count."""
    pool, attributes = _Pool(budget, len(columns)), [source.header.attributes[x] for x in columns]
    searches = map(partial(_searched, pool, rows), attributes, limits.T)
    sketches = _together(source, dict(zip(columns, searches, strict=True)))
    shares = pool.left.split(*(_need(one, rows) ** budget.power for one in sketches))
    lasts = map(partial(_finished, rows), sketches, shares)
    found = _together(source, dict(zip(columns, lasts, strict=True)))
    for attribute, one, own in zip(attributes, found, limits.T, strict=True):
        if np.isnan(own).any() and not _is_clear(one, rows):
            raise DataError(
                f"The budget is too small to estimate the bounds of {quoted(attribute.name)} from "
                f"so few rows. {WAYS_TO_BOUND} Or drop it."
            )
    pairs = zip(found, sketches, strict=True)
    return [
        one if one.counts.any() or one.missing else replace(sketch, deviation=one.deviation)
        for one, sketch in pairs
    ]


def label_histograms(
    source: Source, columns: Sequence[int], budget: Budget, rows: int
) -> list[Histogram]:
    """Of nominal attributes, whose labels are public: each is a bin."""

    def counted(labels: int, share: Budget) -> Counting[Histogram]:
        size = max(labels, 1)
        noisy = yield from _measured(NumberLine(0, size - 1, 1), np.arange(size + 1.0), share)
        found = denoising.of_labels(noisy, share, rows)
        return found if labels else replace(found, counts=np.zeros(1), missing=rows)

    sizes = [len(source.header.attributes[column].labels) for column in columns]
    countings = map(counted, sizes, budget.split(*[1] * len(columns)))
    return _together(source, dict(zip(columns, countings, strict=True)))


class _Pool:
    """The budget of all columns, so that one that is hard to find can have more."""

    def __init__(self, budget: Budget, columns: int) -> None:
        self.left, self.whole, self.columns = budget, budget.amount, columns

    def deviation(self, share: float) -> float:
        """Of the noise that this share of one column's part buys."""
        return float(self.left.deviation() / self._of_left(share) ** (1 / self.left.power))

    def share_for(self, deviation: float, least: float, most: float) -> float:
        return float(np.clip(self.left.share_for(deviation) / self._of_left(1), least, most))

    def take(self, share: float) -> Budget:
        taken, self.left = self.left.take(self._of_left(share))
        return taken

    def has(self, share: float) -> bool:
        """Whether the last round would still get a fifth of the whole."""
        return self.left.amount / self.whole - share / self.columns > 0.2

    def _of_left(self, share: float) -> float:
        return share * self.whole / self.columns / self.left.amount


def _together(source: Source, countings: dict[int, Counting[Histogram]]) -> list[Histogram]:
    found: dict[int, Histogram] = {}
    totals: dict[int, Any] = dict.fromkeys(countings)
    while totals:
        asked = {}
        for column, total in totals.items():
            try:
                asked[column] = countings[column].send(total)
            except StopIteration as end:
                found[column] = end.value
        totals = source.reduce(partial(_counted, asked), _added, "Finding ranges") if asked else {}
    return [found[column] for column in countings]


def _counted(asked: dict[int, Callable[[Floats], Integers]], chunk: Chunk) -> dict[int, Integers]:
    return {column: count(chunk.table.columns[column]) for column, count in asked.items()}


def _added(one: dict[int, Integers], other: dict[int, Integers]) -> dict[int, Integers]:
    return {column: one[column] + other[column] for column in one}


def _searched(pool: _Pool, rows: int, attribute: Attribute, limits: Floats) -> Counting[Histogram]:
    """A sketch of where the rows are."""
    unknown = np.isnan(limits).any()
    low, high = np.where(np.isnan(limits), _LIMITS[attribute.kind], limits).tolist()
    line = NumberLine(low, high, _STEPS[attribute.kind][-1])
    line, telling = yield from _with_step(line, _STEPS[attribute.kind], pool, rows)
    found = Histogram(line, line.ends, np.array([0.0 if unknown else rows]))
    fresh = found.counts > 0
    if unknown:
        locating = pool.take(pool.share_for(telling / 30, 0.1, 0.4 if telling > rows / 2 else 0.3))
        found, fresh = yield from _refined(found, fresh, found.counts, locating)
    for zoom in range(_MOST_ZOOMS):
        lumpy = fresh & _is_lumpy(found, min(rows, found.counts.sum()))
        lumps = found.counts[lumpy & (found.counts > 10 * pool.deviation(0.2))]
        # A spike may be left blurred, but not the place of most rows.
        if not len(lumps) or (zoom > 2 and lumps.max() < found.counts.sum() / 4):
            break
        if not pool.has(share := pool.share_for(lumps.min() / 16, 0.05, 0.2)):
            break
        size = found.counts / pool.deviation(share)
        parts = np.where(lumpy & (size > 9), np.minimum(3 * size, 200 if zoom else 32), size > 0)
        found, fresh = yield from _refined(found, fresh, parts, pool.take(share))
    return found


def _need(sketch: Histogram, rows: int) -> float:
    """Noise at the far end moves a mean, so a long tail needs more budget, and a flag less."""
    used = sketch.counts > 0
    if not used.any() or (used.sum() == 1 and sketch.deviation == 0):
        return 1
    if sketch.single[used].all():
        return 0.4 if used.sum() > 1 else 1.5
    starts, ends, counts = sketch.edges[:-1][used], sketch.edges[1:][used], sketch.counts[used]
    places = (np.array([starts, ends]) - starts[0]) / (ends[-1] - starts[0])
    offsets = np.abs(places - np.average(places.mean(axis=0), weights=counts))
    spread = np.sqrt(np.average(np.mean(offsets**2, axis=0), weights=counts))
    scarce = np.sqrt(rows / counts.sum())
    return float(np.clip(scarce * offsets.max() / spread / 3, 0.7, 2.5))


def _finished(rows: int, sketch: Histogram, budget: Budget) -> Counting[Histogram]:
    aimed_at = max(_AIMED_AT * budget.deviation(), rows / _MOST_BINS)
    parts = np.where(sketch.counts > 0, np.clip(sketch.counts / aimed_at, 1, _MOST_BINS), 0)
    # The scale's bins are too wide for a tail to be fitted to them.
    nearest = np.minimum(np.abs(sketch.edges[:-1]), np.abs(sketch.edges[1:]))
    is_wide = (np.diff(sketch.edges) > 1.5 * nearest) & (sketch.counts > aimed_at / 2)
    parts = np.where(is_wide, parts.clip(2), parts)
    return denoising.finished((yield from _cut(sketch, parts, budget)), sketch, budget)


def _with_step(
    line: NumberLine, steps: Sequence[float], pool: _Pool, rows: float
) -> Counting[tuple[NumberLine, float]]:
    """The finest step that clearly many rows need, and about how many values tell where to look.

    Zero suits every step, so it tells nothing. If few values tell, a second look has more budget.
    """

    def count(values: Floats) -> Integers:
        left, counts = np.clip(values[~np.isnan(values)], line.low, line.high), []
        left = left[left != 0]
        silent = len(values) - len(left)
        for stepped in (replace(line, step=step) for step in steps[:-1]):
            fits = stepped.values(stepped.units(left)) == left
            left = left[~fits]
            counts.append(fits.sum())
        return np.array([*counts, len(left), silent])

    telling = rows
    for _ in range(2):
        if telling < 5 * pool.deviation(0.25) or not pool.has(0.7):
            break
        budget = pool.take(pool.share_for(telling / 25, 0.05, 0.25))
        *counts, silent = budget.noisy("step", (yield count))
        telling = max(rows - silent, budget.deviation())
        if len(needed := np.flatnonzero(np.array(counts) > budget.exceeded(_FALSE_STEP))):
            return replace(line, step=steps[needed[-1]]), telling
    return line, telling


def _measured(line: NumberLine, edges: Floats, budget: Budget) -> Counting[Histogram]:
    empty = Histogram(line, edges, np.zeros(len(edges) - 1), deviation=budget.deviation())
    noisy = budget.noisy("histogram", (yield empty.counted)).astype(float)
    return replace(empty, counts=noisy[:-1], missing=noisy[-1])


def _cut(before: Histogram, parts: Floats, budget: Budget) -> Counting[Histogram]:
    """Noisy counts, with each bin cut into `parts`."""
    edges = before.line.cut(before.edges, parts, spikes=parts > 2 * _AIMED_AT)
    return _measured(before.line, edges, budget)


def _refined(
    before: Histogram, fresh: Booleans, parts: Floats, budget: Budget
) -> Counting[tuple[Histogram, Booleans]]:
    """With the bins that are worth cutting again. Rows too thinly spread to be seen stay put."""
    after = denoising.cleared((yield from _cut(before, parts, budget)), before, budget)
    parents, seen, bins = before.bins_around(after), after.counts > 0, len(before.counts)
    unseen = before.counts - np.bincount(parents, after.counts, bins)
    noise = np.hypot(before.deviation, after.deviation * np.sqrt(np.bincount(parents, seen, bins)))
    unseen *= unseen > 4 * np.maximum(noise, after.deviation * (before.deviation > 0))
    widths = np.diff(after.edges) * ~seen
    shares = widths / np.bincount(parents, widths, bins)[parents].clip(1e-320)
    counts = after.counts + unseen[parents] * shares
    # Bins in which nothing was seen are joined again.
    groups = np.where(counts > 0, parents, -1)
    starts = np.flatnonzero(seen | np.append(True, seen[:-1] | (np.diff(groups) != 0)))
    edges = np.append(after.edges[starts], after.edges[-1])
    fresh = np.where((parts[parents] < 2) & (before.counts[parents] > 0), fresh[parents], seen)
    return replace(after, edges=edges, counts=np.add.reduceat(counts, starts)), fresh[starts]


def _is_lumpy(found: Histogram, rows: float) -> Booleans:
    """The bins that hold a large share of the rows, or far more than their neighbours."""
    wide = ~found.single
    density = np.pad(found.counts / np.where(wide, np.diff(found.edges), np.inf), 1)
    peaked = density[1:-1] > 2.5 * np.maximum(density[:-2], density[2:])
    return wide & (found.counts > np.where(peaked, rows / 30, rows / 5))


def _is_clear(found: Histogram, rows: int) -> bool:
    """Whether most rows were seen, and do not all hide somewhere in one wide bin or two."""
    wide = found.counts[~found.single]
    hidden = np.sort(wide)[-2:].sum() > 0.85 * found.counts.sum()
    return bool(found.counts.sum() + found.missing > rows / 2 and not hidden)
