"""Shares, means and regressions with 95% intervals, for weighted rows that may repeat people.

Variances are by linearisation, with each person's rows as one cluster (Binder, 1983).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from weka_ppdm.data.columns import Booleans, Floats, Integers

# An estimate from fewer would come close to a person's own value.
FEWEST_PEOPLE = 5
_UPPER = 0.975
_MOST_STEPS = 25
_SETTLED = 1e-6
_ALIASED = 1e-9


@dataclass(frozen=True)
class Statistic:
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Cases:
    weights: Floats
    # For each row, a number from 0 up.
    people: Integers

    def take(self, rows: Booleans) -> "Cases":
        return Cases(self.weights[rows], self.people[rows])

    def totals(self, values: Floats, groups: Integers, count: int) -> Any:
        """People x groups."""
        shape = self.people.max(initial=0) + 1, count
        return sparse.csr_array((values, (self.people, groups)), shape=shape)


def shares(cells: Integers, count: int, cases: Cases) -> list[Statistic | None]:
    """Wilson's interval, at the number of independent rows that would be as precise."""
    totals = cases.totals(cases.weights, cells, count)
    own, whole = totals.sum(axis=1), cases.weights.sum()
    share = np.clip(totals.sum(axis=0) / whole, 0, 1)
    squares = totals.power(2).sum(axis=0) - 2 * share * (own @ totals) + share**2 * (own @ own)
    spread = share * (1 - share)
    size = np.full(count, whole**2 / (own @ own))
    np.divide(spread * whole**2, squares, out=size, where=(spread > 1e-12) & (squares > 0))
    pull = special.ndtri(_UPPER) ** 2 / size
    middle, half = (share + pull / 2) / (1 + pull), np.sqrt(pull * (spread + pull / 4)) / (1 + pull)
    ends = np.where(share > 0, middle - half, 0), np.where(share < 1, middle + half, 1)
    return list(map(Statistic, share.tolist(), *(end.tolist() for end in ends)))


def means(values: Floats, groups: Integers, count: int, cases: Cases) -> list[Statistic | None]:
    """For independent rows of one weight, the interval is Student's."""
    weights = cases.weights
    sizes = np.maximum(np.bincount(groups, weights, count), np.finfo(float).tiny)
    mean = np.bincount(groups, weights * values, count) / sizes
    errors = cases.totals(weights * (values - mean[groups]) / sizes[groups], groups, count)
    people = np.bincount(cases.totals(np.ones(len(values)), groups, count).indices, None, count)
    return list(map(_estimate, mean, errors.power(2).sum(axis=0), people))


def regression(
    design: Any, outcome: Floats, cases: Cases, *, logistic: bool
) -> list[Statistic | None]:
    """One for each column of a sparse design whose columns are of about one size.

    A column has none if those before it explain it, or if it tells the outcome without fail.
    """
    found: list[Statistic | None] = [None] * design.shape[1]
    weights, people = cases.weights / cases.weights.mean(), len(np.unique(cases.people))
    kept = _independent(_information(design, weights))
    if people <= len(kept):
        return found
    design, slopes = design[:, kept], np.zeros(len(kept))
    for _ in range(_MOST_STEPS):
        fitted = special.expit(design @ slopes) if logistic else design @ slopes
        curvature = weights * fitted * (1 - fitted) if logistic else weights
        inverse = np.linalg.pinv(_information(design, curvature), 1e-15, hermitian=True)
        residuals = weights * (outcome - fitted)
        step = inverse @ (design.T @ residuals)
        slopes += step
        if (settled := np.abs(step) <= _SETTLED * (1 + np.abs(slopes))).all():
            break
    scores = cases.totals(residuals, np.arange(len(outcome)), len(outcome)) @ design
    variances = np.diag(inverse @ (scores.T @ scores).toarray() @ inverse)
    for at in np.flatnonzero(settled):
        found[kept[at]] = _estimate(slopes[at], variances[at], people)
    return found


def _information(design: Any, weights: Floats) -> Floats:
    return np.asarray((design.T @ (sparse.diags_array(weights) @ design)).toarray())


def _independent(products: Floats) -> list[int]:
    """The columns that earlier ones do not explain, by Gaussian elimination."""
    left, kept = products.copy(), []
    for at in range(len(left)):
        if left[at, at] > _ALIASED * products[at, at]:
            kept.append(at)
            left -= np.outer(left[at], left[at] / left[at, at])
    return kept


def _estimate(value: float, squares: float, people: int) -> Statistic | None:
    if people < FEWEST_PEOPLE:
        return None
    half = special.stdtrit(people - 1, _UPPER) * np.sqrt(max(squares, 0) * people / (people - 1))
    return Statistic(float(value), float(value - half), float(value + half))
