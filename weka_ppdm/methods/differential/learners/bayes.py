"""Naive Bayes from noisy tables of each attribute against the class.

The argument: a row is in one cell of a table, so its counts have sensitivity 1. A weight is chosen
by the rows that a model of noisy tables gets right, which an added row raises by 0 or 1.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.predictors import Predictors
from weka_ppdm.methods.differential.learners.splits import chosen_split, joined, stump_if_scarce
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.support.errors import aligned

_MOST_STEPS = 10
# What a step may multiply one weight by.
_CHANGES = (0, 0.5, 2)


@dataclass(frozen=True, eq=False)
class Likelihoods(Learned):
    priors: Floats
    # For each bin of each attribute, its row of `likelihoods`, or -1 if the attribute is not used.
    table_rows: Integers
    # Those rows x classes: the chance of the bins, given the class.
    likelihoods: Floats
    # The power of the prior, and then of each attribute's likelihood.
    weights: Floats

    @classmethod
    def of(
        cls, training: Training, totals: Floats, tables: Mapping[int, tuple[Integers, Floats]]
    ) -> "Likelihoods":
        """`tables` has, by attribute, each bin's row, and those rows' counts of each class."""
        starts, parts = training.predictors.starts, [np.empty((0, len(totals)))]
        table_rows = np.full(starts[-1], -1)
        for at, (rows, counts) in tables.items():
            table_rows[starts[at] : starts[at + 1]] = sum(map(len, parts)) + rows
            parts.append(counts / counts.sum(axis=0))
        return cls(
            **vars(training.known),
            priors=totals / totals.sum(),
            table_rows=table_rows,
            likelihoods=np.vstack(parts),
            weights=np.ones(len(starts)),
        )

    def terms(self, predictors: Predictors, bins: Integers) -> Iterator[tuple[int, Floats]]:
        """The place of each weight that is used, and the logs that it weighs: rows x classes."""
        yield 0, np.tile(np.log(self.priors), (bins.shape[1], 1))
        logs = np.log(self.likelihoods)
        for at in np.flatnonzero(self.table_rows[predictors.starts[:-1]] >= 0).tolist():
            yield at + 1, logs.take(self.table_rows[predictors.starts[at] + bins[at]], axis=0)

    def log_odds(self, predictors: Predictors, bins: Integers) -> Floats:
        return np.asarray(sum(self.weights[at] * logs for at, logs in self.terms(predictors, bins)))


@dataclass(frozen=True, kw_only=True)
class DPNaiveBayes(PrivateLearner[Likelihoods]):
    """Learn naive Bayes with differential privacy.

    Numbers and dates are put in bins. If the budget is too small for all attributes, it picks
    those that tell most about the class. If it is ample, those that repeat others count less.
    """

    name = "dp-bayes"
    weka_package = "weka.classifiers.bayes"
    fit_type = Likelihoods

    def trained(self, training: Training, budget: Budget) -> Likelihoods:
        if stump := stump_if_scarce(training, budget):
            table = {stump.attribute: (stump.branches, stump.counts)}
            return Likelihoods.of(training, stump.counts.sum(axis=0), table)
        # A step must be able to see a gain of about one row in a hundred.
        each = budget.share_for(training.count / 150)
        if not (steps := min(int(0.2 / each), len(training.predictors), _MOST_STEPS)):
            return _tabulated(training, budget)
        weighing, rest = budget.take(max(steps * each, 0.05))
        fit = _tabulated(training, rest)
        for share in weighing.split(*[1] * steps):
            fit = _reweighted(fit, training, share)
        return fit

    def scores(self, fit: Likelihoods, predictors: Predictors, rows: Table) -> Floats:
        from scipy.special import softmax

        return np.asarray(softmax(fit.log_odds(predictors, predictors.bins_of(rows)), axis=1))

    def described(self, fit: Likelihoods, header: Header) -> str:
        def texts(chances: Floats) -> Iterator[str]:
            return (f"{one:.3f}" for one in chances)

        predictors = fit.predictors(header)
        lines = [["", *self.target(fit, header).labels, "weight"]]
        lines.append(["(prior)", *texts(fit.priors), f"{fit.weights[0]:g}"])
        for at, rows in enumerate(np.split(fit.table_rows, predictors.starts[1:])[:-1]):
            if rows[0] < 0 or not (weight := fit.weights[at + 1]):
                continue
            lines.append([predictors.header.names[at], *[""] * len(fit.priors), f"{weight:g}"])
            for row in np.unique(rows):
                condition = predictors.condition(at, rows == row)
                lines.append([f"  {condition}", *texts(fit.likelihoods[row]), ""])
        return f"Naive Bayes: the chance of each value, given the class\n\n{aligned(lines)}"


def _tabulated(training: Training, budget: Budget) -> Likelihoods:
    predictors, classes = training.predictors, len(training.target.labels)
    signal = training.count / budget.scale(1) / 18 / classes**0.75
    wanted = min(max(1, round(signal ** (budget.power / (budget.power + 1)))), len(predictors))
    choices = []
    if wanted < len(predictors):
        choosing, budget = budget.take(0.3)
        choices = choosing.split(*[1] * wanted)
    counting, *shares = budget.split(math.sqrt(max(wanted, 1)) / 10, *[1] * wanted)
    noise = shares[0] if shares else counting
    most = max(3, round(math.sqrt(training.count / noise.scale(1) / classes)))
    exact = predictors.tables(training.rows, classes)
    whole = {at: _rows_of_bins(predictors, at, most) for at in range(len(predictors))}
    chosen = {} if choices else whole
    for choice in choices:
        left = {at: exact[at] for at in whole if at not in chosen}
        at, chosen[at] = chosen_split(predictors, left, whole, choice, 0.15 * noise.scale(1), {})
    pairs = zip(chosen, shares, strict=True)
    noisy = {at: share.noisy("table", joined(exact[at], chosen[at])) for at, share in pairs}

    # Every table gives one more estimate of each class's rows.
    estimates = [counting.noisy("classes", training.class_counts())]
    estimates += [one.sum(axis=0) for one in noisy.values()]
    weights = [
        counting.deviation() ** -2,
        *(noise.deviation() ** -2 / len(x) for x in noisy.values()),
    ]
    totals = np.average(estimates, axis=0, weights=weights).clip(0) + (sum(weights) ** -0.5 + 1) / 2
    # Each value leans on the prior as far as its counts are noise.
    leaning = (1 + noise.scale(1)) * classes * totals / totals.sum() / 2
    tables = {at: (chosen[at], one.clip(0) + leaning) for at, one in noisy.items()}
    return Likelihoods.of(training, totals, tables)


def _rows_of_bins(predictors: Predictors, at: int, most: int) -> Integers:
    """A table has a row for each label, or at most that many for numbers, and one for missing."""
    known = predictors.sizes[at] - 1
    rows = min(most, known) if at in predictors.cuts else known
    return np.append(np.arange(known) * rows // max(known, 1), rows)


def _reweighted(fit: Likelihoods, training: Training, budget: Budget) -> Likelihoods:
    """With the one change of a weight, or none, that gets most rows right.

    Attributes that say the same would otherwise count twice (Langley and Sage, 1994).
    """
    predictors = training.predictors
    used = [at for at, _ in fit.terms(predictors, np.empty((len(predictors), 0), np.int64))]

    def right(chunk: Chunk) -> Integers:
        bins, labels = predictors.labelled(chunk.table)
        now = fit.log_odds(predictors, bins)
        changed = (
            now + (change - 1) * fit.weights[at] * logs
            for at, logs in fit.terms(predictors, bins)
            for change in _CHANGES
        )
        return np.array([(one.argmax(axis=1) == labels).sum() for one in chain([now], changed)])

    scores = training.rows.total(right, "Weighing attributes")
    # No change is as likely as all the others together, until the counts speak.
    scores[0] += round(budget.choice_scale(1, monotonic=True) * math.log(len(scores)))
    weights = fit.weights.copy()
    if best := budget.choose("weights", scores, 1, monotonic=True):
        place, change = divmod(best - 1, len(_CHANGES))
        weights[used[place]] *= _CHANGES[change]
    return replace(fit, weights=weights)
