"""Boost an additive model, in the manner of DP-EBM (Nori and others, 2021).

Each round fits a few steps at random places to the residuals, for all attributes in one pass.

The argument: a row's residual follows from that row and the model so far. It is clipped and cut to
whole numbers of L2 norm UNIT at most, and goes into one leaf of each of d attributes, and into the
total. So a round's sums have L2 sensitivity UNIT sqrt(d + 1), and the bins' counts sqrt(d). The
leaves, the clipping limit and the steps follow from noisy answers and public draws.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.learners.base import Training
from weka_ppdm.methods.differential.learners.predictors import Predictors
from weka_ppdm.privacy.budget import Budget

UNIT = 2**12
ROUNDS = 30
_MOMENTUM = 0.6
# A step for a leaf of this many deviations of noise is half of what its residuals ask.
_DAMPING = 2.5
# A leaf is meant to hold this many deviations of noise.
_LEAF_SIZE = 25
# A residual of classes is clipped to this. That of a number gets one of these, for bounds 1 apart.
_LIMIT_FOR_CLASSES = 0.6
_LIMITS = 2.0 ** np.arange(-10, 0.5, 0.5)
_ROUNDS_THAT_SET_THE_LIMIT = 1, 3, 7


@dataclass(frozen=True, eq=False)
class Additive:
    """One score for a number or two classes, and else one for each class."""

    # The intercept and then each bin of each attribute x the scores.
    terms: Floats
    # Whether it predicts a number, which is scaled to [0, 1] while it is boosted.
    numeric: bool

    def scores(self, places: Integers) -> Floats:
        """`places` are attributes x rows: the row of `terms` for each value."""
        scores = np.tile(self.terms[0], (places.shape[1], 1))
        for own in places:
            scores += self.terms.take(own, axis=0)
        return scores

    def chances(self, places: Integers) -> Floats:
        from scipy.special import expit, softmax

        if (scores := self.scores(places)).shape[1] > 1:
            return np.asarray(softmax(scores, axis=1))
        return np.asarray(expit(scores))

    def residuals(self, places: Integers, target: Floats) -> Floats:
        if self.numeric:
            return target[:, None] - self.scores(places)
        labels = np.arange(count) if (count := self.terms.shape[1]) > 1 else 1
        return np.asarray((target[:, None] == labels) - self.chances(places))


def places_of(predictors: Predictors, table: Table) -> Integers:
    return predictors.bins_of(table) + predictors.starts[:-1, None] + 1


def boosted(training: Training, bounds: Floats, budget: Budget) -> tuple[Floats, Floats]:
    """The terms, and a noisy count of the rows of each. `bounds` are empty, or the number's."""
    predictors, numeric, classes = (
        training.predictors,
        bool(len(bounds)),
        len(training.target.labels),
    )
    rows, random = _binned(training, bounds), budget.randomness.generator("leaves")
    sizing, budget = budget.take(0.05)
    spread = math.ceil(math.sqrt(max(len(predictors), 1)))
    exact = rows.total(partial(_sizes, predictors.starts[-1]), "Counting bins")
    sizes = np.append(training.count, sizing.noisy("bins", exact, spread).clip(0)).astype(float)

    terms = np.zeros((len(sizes), classes if classes > 2 else 1))
    terms[0] = 0.5 * numeric
    step, mean = np.zeros_like(terms), np.zeros_like(terms)
    curvature = 1 if numeric else 1.5 / classes if classes > 2 else 0.25
    limit, excess = 1.0 if numeric else _LIMIT_FOR_CLASSES, 1.0
    sensitivity = math.ceil(UNIT * math.sqrt(len(predictors) + 1))
    for number in range(ROUNDS):
        model = Additive(terms, numeric)
        if numeric and number in _ROUNDS_THAT_SET_THE_LIMIT:
            own, budget = budget.take(0.02)
            limit, excess = _limit(rows, model, own, training.count)
        own, budget = budget.split(1, ROUNDS - number - 1)
        noise = own.deviation(sensitivity) / UNIT
        most = training.count / noise / _LEAF_SIZE / math.sqrt(terms.shape[1])
        leaves = _leaves(predictors, sizes, most, random)
        exact = rows.total(partial(_sums, model, leaves, limit), "Boosting")
        sums = own.noisy("residuals", exact, sensitivity) * (limit / UNIT)

        overall, weights = sums[0] / (training.count + noise), np.bincount(leaves, sizes)[:, None]
        doubt = weights * sizing.deviation(spread) + (_DAMPING * noise * excess) ** 2
        change = ((sums - weights * overall) * weights / (weights**2 + doubt))[leaves]
        # The first round finds the intercept. Later steps are short, as attributes may agree.
        rate = min(1.3 / max(len(predictors), 1), 0.5) if number else 0
        step = _MOMENTUM * step + rate * _centred(change, predictors, sizes) / curvature
        step[0] = overall / curvature
        terms = terms + step
        # The late rounds' noise averages out.
        mean += (terms - mean) * min(1, 3 / (number + 1))
    return mean, sizes


def _centred(terms: Floats, predictors: Predictors, sizes: Floats) -> Floats:
    for start, end in pairwise(predictors.starts + 1):
        terms[start:end] -= np.average(terms[start:end], 0, sizes[start:end] + 1)
    return terms


def _limit(rows: Source, model: Additive, budget: Budget, count: int) -> tuple[float, float]:
    """The least that clips no more rows than the noise can hide, and that over two typical ones."""

    def by_size(chunk: Chunk) -> Integers:
        sizes = np.abs(model.residuals(*_known(chunk))[:, 0])
        return np.bincount(np.searchsorted(_LIMITS[:-1], sizes), minlength=len(_LIMITS))

    # A row is in one bin.
    noisy = budget.noisy("residual sizes", rows.total(by_size, "Sizing residuals"))
    beyond = np.cumsum(noisy[::-1])[::-1][1:]
    hidden = 2 * budget.deviation() * np.sqrt(np.arange(len(beyond), 0, -1))
    too_many = np.flatnonzero(beyond > np.maximum(hidden, count / 500))
    last = too_many[-1] + 1 if len(too_many) else len(_LIMITS) - 5
    counts = np.append(noisy[:last], noisy[last:].sum()).clip(0) + 1
    typical = 0.85 * math.sqrt(np.average(_LIMITS[: last + 1] ** 2, weights=counts))
    return float(_LIMITS[last]), float(_LIMITS[last] / typical / 2)


def _binned(training: Training, bounds: Floats) -> Source:
    """Each value's place among the terms, and then the class. Every round reads them again."""
    predictors = training.predictors
    header = Header("bins", tuple(Attribute(str(at)) for at in range(len(predictors) + 1)))

    def binned(chunk: Chunk) -> Table:
        target = chunk.table.columns[chunk.table.header.class_index or 0]
        if len(bounds):
            target = (target.clip(bounds[0], bounds[1]) - bounds[0]) / np.ptp(bounds)
        places = places_of(predictors, chunk.table).astype(float)
        return Table(header, Columns.of([*places, target]))

    return training.rows.map(binned, header).stored("Binning rows")


def _known(chunk: Chunk) -> tuple[Integers, Floats]:
    *columns, target = chunk.table.columns
    places, known = (
        np.array(columns, np.int64).reshape(len(columns), len(target)),
        ~np.isnan(target),
    )
    return (places, target) if known.all() else (places[:, known], target[known])


def _sizes(bins: int, chunk: Chunk) -> Integers:
    return np.bincount(_known(chunk)[0].ravel(), minlength=bins + 1)[1:]


def _sums(model: Additive, leaves: Integers, limit: float, chunk: Chunk) -> Integers:
    """Leaves x scores. The first leaf holds every row."""
    places, target = _known(chunk)
    residuals = model.residuals(places, target)
    norms = np.linalg.norm(residuals, axis=1, keepdims=True)
    # Towards zero, from just below the unit, so that no rounding can pass it.
    whole = np.trunc(residuals * ((UNIT - 1) / np.maximum(norms, limit)))
    sums = np.zeros((len(leaves), whole.shape[1]))
    for score, own in enumerate(whole.T):
        sums[0, score] = own.sum()
        for one in places:
            sums[:, score] += np.bincount(one, own, len(leaves))
    return np.add.reduceat(sums.astype(np.int64), np.flatnonzero(np.diff(leaves, prepend=-1)))


def _leaves(
    predictors: Predictors, sizes: Floats, most: float, random: "np.random.Generator"
) -> Integers:
    """The leaf of each term. The intercept, a label and missing have one of their own."""
    is_first = np.ones(len(sizes), bool)
    for at, cuts in predictors.cuts.items():
        if not len(cuts):
            continue
        above = predictors.starts[at] + 2 + np.arange(len(cuts))
        near = np.sqrt(sizes[above] + sizes[above - 1] + 1)
        count = int(np.clip(most - 1, 1, len(cuts)))
        is_first[above] = False
        is_first[random.choice(above, count, replace=False, p=near / near.sum())] = True
    return np.asarray(np.cumsum(is_first) - 1)
