"""A boosted additive model, in the manner of DP-EBM (Nori and others, 2021).

Each round fits a few steps at random places to each attribute's residuals, all in one pass.

The argument: a row's residual follows from that row and the model so far. It is clipped and cut to
whole numbers of L2 norm UNIT at most, and goes into one leaf of each of d attributes, and into the
total. So a round's sums have L2 sensitivity UNIT sqrt(d + 1). The leaves, the clipping limit and
the steps follow from noisy answers and public draws.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.features import Features
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.selection import USUAL_DELTA
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import aligned

UNIT = 2**12
ROUNDS = 40
_MOMENTUM = 0.7
# The limits that a number's residual may be clipped to, as shares of the range of its bounds.
_LIMITS = 2.0 ** np.arange(-10, 0.5, 0.5)


@dataclass(frozen=True, eq=False)
class Shapes(Learned):
    # For each class, or the one score of two classes or a number: its start, and each bin's part.
    intercept: Floats
    shapes: Floats
    # Noisy, for each bin.
    sizes: Floats
    # Of a number to predict. It is empty for classes.
    target_bounds: Floats


@dataclass(frozen=True, kw_only=True)
class DPBoost(PrivateLearner[Shapes]):
    """Learn a boosted additive model with differential privacy, for classes or for a number.

    A prediction adds up one term for each attribute, and the model prints each term's shape. It is
    the most accurate of the private learners on thousands of rows.
    """

    name = "dp-boost"
    citation = Citation(
        authors="Harsha Nori and Rich Caruana and Zhiqi Bu and Judy Hanwen Shen and Janardhan "
        "Kulkarni",
        year=2021,
        title="Accuracy, interpretability, and differential privacy via explainable boosting",
        venue="International Conference on Machine Learning",
    )
    weka_package = "weka.classifiers.functions"
    takes_numeric_class = True
    fit_type = Shapes

    delta: float = option(
        "The chance that epsilon fails, which should be far below one over the number of rows.",
        default=USUAL_DELTA,
        above=0,
        at_most=1e-3,
    )

    def trained(self, training: Training, budget: Budget) -> Shapes:
        header, bounds = training.rows.header, np.empty(0)
        if training.target.kind in ORDERED:
            bounds = training.known.bounds[
                :, header.of_kind(*ORDERED).index(header.class_index or 0)
            ]
        boosting = _Boosting(training, bounds)
        intercept, shapes, sizes = boosting.run(budget)
        if len(bounds):
            intercept, shapes = bounds[0] + intercept * np.ptp(bounds), shapes * np.ptp(bounds)
        return Shapes(
            **vars(training.known),
            intercept=intercept,
            shapes=shapes,
            sizes=sizes,
            target_bounds=bounds,
        )

    def scores(self, fit: Shapes, features: Features, rows: Table) -> Floats:
        bins = features.bins_of(rows) + features.starts[:-1, None]
        scores = _scores(fit.intercept, fit.shapes, bins)
        return (
            scores.clip(*fit.target_bounds)
            if len(fit.target_bounds)
            else _chances(scores, every=True)
        )

    def described(self, fit: Shapes, header: Header) -> str:
        features, target = fit.features(header), self.target(fit, header)
        if target.kind is Kind.NOMINAL:
            names = target.labels[1:] if len(target.labels) == 2 else target.labels
            meaning, unit = "the log odds of the class", 1.0
        else:
            names, is_date = (target.name,), target.kind is Kind.DATE
            meaning, unit = (
                "the prediction" + ", in days since 1970" * is_date,
                86_400_000.0 if is_date else 1.0,
            )
        lines = [["", *names, ""], ["(start)", *(f"{x / unit:.4g}" for x in fit.intercept), ""]]
        largest = np.abs(fit.shapes).max(initial=0)
        for at, name in enumerate(features.header.names):
            lines.append([name, *[""] * (len(names) + 1)])
            own = slice(*features.starts[at : at + 2])
            for text, terms in _shape(features, at, fit.shapes[own], fit.sizes[own]):
                bar = ("+" if terms[0] > 0 else "-") * round(12 * abs(terms[0]) / (largest or 1))
                lines.append(
                    [f"  {text}", *(f"{x / unit:+.3g}" for x in terms), bar * (len(names) == 1)]
                )
        return f"Additive model: the terms add up to {meaning}\n\n{aligned(lines)}"


def _shape(
    features: Features, at: int, terms: Floats, sizes: Floats
) -> Iterator[tuple[str, Floats]]:
    """A number's bins are shown in runs that differ little."""
    starts = list(range(len(terms)))
    if at in features.cuts:
        starts, tolerance = [0], np.ptp(terms[:-1], axis=0).max() / 10
        for place in range(1, len(terms) - 1):
            starts += [place] * bool(np.abs(terms[place] - terms[starts[-1]]).max() > tolerance)
        starts.append(len(terms) - 1)
    weights = sizes[:, None] + 1
    means = np.add.reduceat(terms * weights, starts) / np.add.reduceat(weights, starts)
    return zip(features.texts(at, starts), means, strict=True)


class _Boosting:
    """A number is scaled to [0, 1] here."""

    def __init__(self, training: Training, bounds: Floats) -> None:
        self.features, self.count, self.numeric = (
            training.features,
            training.count,
            bool(len(bounds)),
        )
        classes = len(training.target.labels)
        self.scores = classes if classes > 2 else 1
        self.rows = _binned(training, bounds)

    def run(self, budget: Budget) -> tuple[Floats, Floats, Floats]:
        features, attributes = self.features, max(len(self.features), 1)
        random = budget.randomness.generator("leaves")
        sizing, budget = budget.take(0.05)
        exact = self.rows.total(partial(_sizes, features.starts[-1]), "Counting bins")
        spread = math.ceil(math.sqrt(attributes))
        sizes = sizing.noisy("bins", exact, spread).clip(0) + 0.0
        doubt = sizing.deviation(spread)
        # The intercept is the first row. The model and its step have that shape.
        model = np.zeros((1 + len(sizes), self.scores))
        model[0] = 0.5 * self.numeric
        step, mean, limit = np.zeros_like(model), np.zeros_like(model), 1.0 if self.numeric else 1
        curvature = 1 if self.numeric else 0.25 if self.scores == 1 else 1.5 / self.scores
        sensitivity = math.ceil(UNIT * math.sqrt(attributes + 1))
        for number in range(ROUNDS):
            if self.numeric and number in (1, 3, ROUNDS // 4):
                own, budget = budget.take(0.02)
                limit = self._limit(model, own)
            own, budget = budget.split(1, ROUNDS - number - 1)
            noise = own.deviation(sensitivity) / UNIT
            leaves = _leaves(features, sizes, self.count / noise / 12 / self.scores**0.5, random)
            sums = self.rows.total(partial(_sums, model, leaves, limit, self.numeric), "Boosting")
            sums = own.noisy("residuals", sums, sensitivity) * (limit / UNIT)
            weights = np.bincount(leaves, np.append(self.count, sizes))[:, None]
            damping = 3 * noise + doubt
            overall = sums[0] / (self.count + noise)
            change = ((sums - weights * overall) / (weights + damping))[leaves] / curvature
            change *= min(2.5 / attributes, 0.5)
            for start, end in zip(features.starts + 1, features.starts[1:] + 1, strict=False):
                change[start:end] -= np.average(
                    change[start:end], 0, sizes[start - 1 : end - 1] + 1
                )
            step = _MOMENTUM * step + change
            step[0] = overall / curvature
            model += step
            mean += (model - mean) * min(1, 3 / (number + 1))
        return mean[0], mean[1:], sizes

    def _limit(self, model: Floats, budget: Budget) -> float:
        """The least that clips no more rows than the noise can hide. A row is in one bin."""
        noisy = budget.noisy(
            "residual sizes", self.rows.total(partial(_by_size, model), "Sizing residuals")
        )
        beyond = np.cumsum(noisy[::-1])[::-1][1:]
        allowed = np.maximum(
            2 * budget.deviation() * np.sqrt(np.arange(len(beyond), 0, -1)), self.count / 500
        )
        too_many = np.flatnonzero(beyond > allowed)
        return float(_LIMITS[too_many[-1] + 1] if len(too_many) else 0.25)


def _binned(training: Training, bounds: Floats) -> Source:
    """Each attribute's place among all bins, and then the class. Every round reads them again."""
    features = training.features
    header = Header("bins", tuple(Attribute(str(at)) for at in range(len(features) + 1)))

    def binned(chunk: Chunk) -> Table:
        target = chunk.table.columns[chunk.table.header.class_index or 0]
        if len(bounds):
            target = (target.clip(*bounds) - bounds[0]) / np.ptp(bounds)
        bins = features.bins_of(chunk.table) + features.starts[:-1, None]
        return Table(header, Columns.of([*bins.astype(float), target]))

    return training.rows.map(binned, header).stored("Binning rows")


def _known(chunk: Chunk) -> tuple[Integers, Floats]:
    *bins, target = chunk.table.columns
    known = ~np.isnan(target)
    places = np.array(bins, np.int64).reshape(len(bins), len(target))
    return (places, target) if known.all() else (places[:, known], target[known])


def _sizes(bins: int, chunk: Chunk) -> Integers:
    return np.bincount(_known(chunk)[0].ravel(), minlength=bins)


def _scores(intercept: Floats, shapes: Floats, bins: Integers) -> Floats:
    scores = np.tile(intercept, (bins.shape[1], 1))
    for own in bins:
        scores += shapes.take(own, axis=0)
    return scores


def _chances(scores: Floats, *, every: bool = False) -> Floats:
    from scipy.special import expit, softmax

    if scores.shape[1] > 1:
        return np.asarray(softmax(scores, axis=1))
    return np.asarray(expit(np.hstack([-scores, scores]) if every else scores))


def _residuals(model: Floats, numeric: bool, bins: Integers, target: Floats) -> Floats:
    scores = _scores(model[0], model[1:], bins)
    if numeric:
        return target[:, None] - scores
    labels = np.arange(scores.shape[1]) if scores.shape[1] > 1 else 1
    return np.asarray((target[:, None] == labels) - _chances(scores))


def _by_size(model: Floats, chunk: Chunk) -> Integers:
    sizes = np.abs(_residuals(model, True, *_known(chunk))[:, 0])
    return np.bincount(np.searchsorted(_LIMITS[:-1], sizes), minlength=len(_LIMITS))


def _sums(model: Floats, leaves: Integers, limit: float, numeric: bool, chunk: Chunk) -> Integers:
    """Leaves x scores. The first leaf holds every row."""
    bins, target = _known(chunk)
    residuals = _residuals(model, numeric, bins, target)
    norms = np.linalg.norm(residuals, axis=1, keepdims=True)
    # Towards zero, from just below the unit, so that no rounding can pass it.
    whole = np.trunc(residuals * ((UNIT - 1) / np.maximum(norms, limit)))
    sums = np.zeros((leaves.max() + 1, whole.shape[1]), np.int64)
    for score, own in enumerate(whole.T):
        by_bin = sum(np.bincount(one, own, len(leaves) - 1) for one in bins) + np.zeros(
            len(leaves) - 1
        )
        sums[:, score] = np.bincount(leaves, np.append(own.sum(), by_bin))
    return sums


def _leaves(
    features: Features, sizes: Floats, most: float, random: "np.random.Generator"
) -> Integers:
    """The leaf of the total, and then of each bin. A label, and missing, has a leaf of its own."""
    starts = [np.ones(1, bool)]
    for at, own in enumerate(np.split(sizes, features.starts[1:])[:-1]):
        new = np.ones(len(own), bool)
        if at in features.cuts and len(own) > 2:
            new[1:-1] = False
            cuts = int(np.clip(most - 1, 1, len(own) - 2))
            near = np.sqrt(own[1:-1] + own[:-2] + 1)
            new[1 + random.choice(len(own) - 2, cuts, replace=False, p=near / near.sum())] = True
        starts.append(new)
    return np.cumsum(np.concatenate(starts)) - 1
