"""Naive Bayes from noisy tables of each attribute against the class.

The argument: a row is in one cell of a table, so its counts have sensitivity 1. An attribute's
score is the sum of the largest class count in each of its bins, which an added row raises by 0 or
1 (Friedman and Schuster, 2010). All else is computed from noisy counts.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.features import Features
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.support.errors import aligned


def P(name, x):
    return float(os.environ.get(name, x))


@dataclass(frozen=True, eq=False)
class Likelihoods(Learned):
    priors: Floats
    # For each bin of each attribute, its row of `likelihoods`, or -1 if the attribute is not used.
    table_rows: Integers
    # Those rows x classes: the chance of the bins, given the class.
    likelihoods: Floats


@dataclass(frozen=True, kw_only=True)
class DPNaiveBayes(PrivateLearner[Likelihoods]):
    """Learn naive Bayes with differential privacy.

    Numbers and dates are put in bins. If the budget is too small for all attributes, it picks
    those that tell most about the class.
    """

    name = "dp-bayes"
    weka_package = "weka.classifiers.bayes"
    fit_type = Likelihoods

    def trained(self, training: Training, budget: Budget) -> Likelihoods:
        features, classes = training.features, len(training.target.labels)
        signal = training.count / budget.scale(1)
        wanted = min(
            max(1, round((signal / 10 / classes**1) ** (budget.power / (budget.power + 1)))),
            len(features),
        )
        choosing = None
        if wanted < len(features):
            choosing, budget = budget.take(0.3)
        counting, *shares = budget.split(0.1 * max(wanted, 1) ** 0.5, *[1] * wanted)
        bins = round(1 * math.sqrt(training.count / shares[0].scale(1) / classes)) if shares else 0
        starts = [_starts(features, at, max(bins, 2)) for at in range(len(features))]
        exact = list(map(np.add.reduceat, features.tables(training.rows, classes), starts))
        chosen = list(range(wanted))
        if choosing is not None:
            chosen = sorted(_chosen(exact, wanted, choosing, shares[0].scale(1)))
        totals = counting.noisy("classes", training.class_counts())
        noisy = [share.noisy("table", exact[at]) for at, share in zip(chosen, shares, strict=True)]
        deviation = shares[0].deviation() if shares else 1
        priors = _priors(totals, counting.deviation(), noisy, deviation)

        table_rows, used = np.full(features.starts[-1], -1), 0
        for at in chosen:
            own = np.searchsorted(starts[at], np.arange(features.sizes[at]), side="right") - 1
            table_rows[features.starts[at] : features.starts[at + 1]] = used + own
            used += len(starts[at])
        tables = [_likelihoods(one, priors, deviation) for one in noisy]
        return Likelihoods(
            **vars(training.known),
            priors=priors / priors.sum(),
            table_rows=table_rows,
            likelihoods=np.vstack([np.empty((0, classes)), *tables]),
        )

    def scores(self, fit: Likelihoods, features: Features, rows: Table) -> Floats:
        from scipy.special import softmax

        logs = np.vstack([np.log(fit.likelihoods), np.zeros(len(fit.priors))])
        totals = np.tile(np.log(fit.priors), (len(rows), 1))
        for start, bins in zip(features.starts, features.bins_of(rows), strict=False):
            totals += logs[fit.table_rows[start + bins]]
        return np.asarray(softmax(totals, axis=1))

    def described(self, fit: Likelihoods, header: Header) -> str:
        features = fit.features(header)
        lines = [["", *self.target(fit, header).labels], ["(prior)", *_texts(fit.priors)]]
        for at, rows in enumerate(np.split(fit.table_rows, features.starts[1:])[:-1]):
            if rows[0] >= 0:
                own, starts = np.unique(rows, return_index=True)
                lines.append([features.header.names[at], *[""] * len(fit.priors)])
                each = zip(features.texts(at, starts.tolist()), fit.likelihoods[own], strict=True)
                lines += [[f"  {text}", *_texts(chances)] for text, chances in each]
        return f"Naive Bayes: the chance of each value, given the class\n\n{aligned(lines)}"


def _texts(chances: Floats) -> list[str]:
    return [f"{one:.3f}" for one in chances]


def _starts(features: Features, at: int, bins: int) -> Integers:
    """Where each of a table's rows begins among the attribute's bins."""
    size = features.sizes[at]
    if at not in features.cuts:
        return np.arange(size)
    return np.unique(np.rint(np.linspace(0, size - 1, bins + 1)).astype(np.int64))


def _chosen(tables: list[Integers], count: int, budget: Budget, noise: float) -> Iterator[int]:
    scores = {
        at: one.max(axis=1).sum() - round(0 * noise * len(one)) for at, one in enumerate(tables)
    }
    for share in budget.split(*[1] * count):
        ranked = np.array(list(scores.values()))
        del scores[best := list(scores)[share.choose("attribute", ranked, 1, monotonic=True)]]
        yield best


def _priors(totals: Integers, noise: float, tables: list[Integers], deviation: float) -> Floats:
    """The rows of each class, of which every table gives one more estimate."""
    weights = np.array([noise**-2, *(deviation**-2 / len(one) for one in tables)])
    counts = np.average([totals, *(one.sum(axis=0) for one in tables)], axis=0, weights=weights)
    return np.asarray(counts.clip(0) + 0.5 * weights.sum() ** -0.5 + 0.5)


def _likelihoods(noisy: Integers, totals: Floats, deviation: float) -> Floats:
    """Drawn towards no effect, the more so the less the table stands out of the noise."""
    priors = totals / totals.sum()
    counts = noisy.clip(0) + (1 + 0.7 * deviation) * len(priors) * priors / 2
    chances = counts / counts.sum(axis=0)
    usual = (chances @ priors)[:, None]
    sums = noisy.sum(axis=1, keepdims=True)
    excess = ((noisy - sums * priors) ** 2).sum() / max(noisy.size - len(noisy), 1) / deviation**2
    kept = np.clip(1 - 0 / max(excess, 1e-9), 0.1, 1)
    chances = usual * (chances / usual) ** kept
    return np.asarray(chances / chances.sum(axis=0))
