"""Choose privately how to divide the rows by one attribute.

The argument: a split's score is the number of rows that its branches' classes get right, plus a
constant. An added row raises it by 0 or 1 (Friedman and Schuster, 2010).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.differential.learners.base import Training
from weka_ppdm.methods.differential.learners.predictors import Predictors
from weka_ppdm.privacy.budget import Budget

# Below this many rows x epsilon, the budget pays for one split only.
_SIGNAL_FOR_MORE = 80
_MOST_STUMPS = 100_000
# Added to the score of a split that is pointless.
_BARRED = -(2**50)


def chosen_split(
    predictors: Predictors,
    tables: Mapping[int, Integers],
    multiway: Mapping[int, Integers],
    budget: Budget,
    noise: float,
    reachable: Mapping[int, Booleans],
) -> tuple[int, Integers]:
    """An attribute, and the branch of each of its bins. `tables` are exact: bins x classes.

    A split is in two, or else the attribute's `multiway` one, where each further branch lets in
    `noise`. Where earlier splits leave only some bins `reachable`, each branch must have one.
    """
    scores = {}
    for at, table in tables.items():
        left, right, prior = _in_two(predictors, at, table, budget)
        scores[at] = left.max(axis=1) + right.max(axis=1) + prior
        if at in reachable:
            sides = _in_two(predictors, at, reachable[at][:, None].astype(np.int64), budget)
            scores[at] += _BARRED * (sides[0] * sides[1] == 0).ravel()
        elif at in multiway:
            whole = joined(table, multiway[at])
            cost = noise * math.sqrt(table.shape[1]) * (len(whole) - 2)
            scores[at] = np.append(scores[at], whole.max(axis=1).sum() - round(cost))
    at, place = _best(scores, budget)
    if at in multiway and at not in reachable and place == len(scores[at]) - 1:
        return at, multiway[at]
    return at, _branches(predictors, at, place)


@dataclass(frozen=True, eq=False)
class Stump:
    attribute: int
    branches: Integers
    # The two branches x the classes: likely counts, all above 0.
    counts: Floats


def stump_if_scarce(training: Training, budget: Budget) -> Stump | None:
    """One split, where the budget allows no more. Otherwise the budget is not touched.

    Noisy counts would often give a branch the wrong class, so the classes are chosen with it.
    """
    predictors, classes = training.predictors, len(training.target.labels)
    is_scarce = training.count / budget.scale(1) < _SIGNAL_FOR_MORE
    if not (is_scarce and 0 < classes**2 * predictors.starts[-1] <= _MOST_STUMPS):
        return None
    tables, scores = predictors.tables(training.rows, classes), {}
    choosing, counting = budget.take(0.85)
    for at, table in enumerate(tables):
        left, right, prior = _in_two(predictors, at, table, choosing)
        scores[at] = (left[:, :, None] + right[:, None] + prior[:, None, None]).ravel()
    at, best = _best(scores, choosing)
    place, pair = divmod(best, classes**2)
    branches = _branches(predictors, at, place)
    noisy = counting.noisy("leaves", joined(tables[at], branches, least=2))
    counts = noisy.clip(0, training.count) + counting.deviation()
    for own, answer in zip(counts, divmod(pair, classes), strict=True):
        own[answer] = max(own[answer], 1.2 * np.delete(own, answer).max(initial=0))
    return Stump(at, branches, counts * training.count / counts.sum())


def joined(table: Integers, branches: Integers, least: int = 1) -> Integers:
    """Branches x classes."""
    counts = np.zeros((max(branches.max() + 1, least), table.shape[1]), np.int64)
    np.add.at(counts, branches, table)
    return counts


def _in_two(
    predictors: Predictors, at: int, table: Integers, budget: Budget
) -> tuple[Integers, Integers, Integers]:
    """For each split at a cut, or of one bin from the rest: both sides' counts, and a constant.

    With that, each attribute is as likely as any other until the counts speak, and missing less.
    """
    left = np.vstack([table[:-2].cumsum(axis=0), table[-1:]]) if at in predictors.cuts else table
    logs = -math.log(len(left)) - (np.arange(len(left)) == len(left) - 1)
    prior = np.rint(logs * budget.choice_scale(1, monotonic=True)).astype(np.int64)
    return left, table.sum(axis=0) - left, prior


def _best(scores: Mapping[int, Integers], budget: Budget) -> tuple[int, int]:
    best = budget.choose("split", np.concatenate(list(scores.values())), 1, monotonic=True)
    starts = np.cumsum([0, *map(len, scores.values())])
    which = int(np.searchsorted(starts, best, side="right")) - 1
    return list(scores)[which], int(best - starts[which])


def _branches(predictors: Predictors, at: int, place: int) -> Integers:
    bins = np.arange(predictors.sizes[at])
    if at not in predictors.cuts:
        return np.asarray(bins != place, np.int64)
    return np.asarray(bins > place if place < len(bins) - 2 else bins != bins[-1], np.int64)
