"""Two ways to catch a mechanism that tells more of a row or a person than its epsilon allows."""

from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from scipy.stats import beta

from weka_ppdm.privacy.budget import Budget

# The chance that each of the two confidence limits is wrong.
DOUBT = 0.001


def epsilon_lower_bound(run, one, other, runs):
    """An epsilon that `run(table, seed)`, a number or a vector, is shown to spend at the least."""
    outputs = [
        np.array([np.ravel(run(table, 2 * number + side)) for number in range(runs)], dtype=float)
        for side, table in enumerate((one, other))
    ]
    return epsilon_shown_by(*outputs)


def epsilon_shown_by(one, other):
    """The same, from runs x outputs. Half of the runs choose an event, and the rest judge it."""
    one, other = (
        np.nan_to_num(np.reshape(outputs, (len(outputs), -1)), nan=np.finfo(float).min)
        for outputs in (one, other)
    )
    half = len(one) // 2
    events = [
        (column, sign, threshold, likelier)
        for column in range(one.shape[1])
        for threshold in np.unique(
            np.quantile([one[:half, column], other[:half, column]], _QUANTILES, method="nearest")
        )
        for sign in (1, -1)
        for likelier in (0, 1)
    ]

    def bounds(events, rows):
        hits = [
            [np.sum(sign * side[rows, column] >= sign * threshold) for side in sides]
            for column, sign, threshold, likelier in events
            for sides in [(other, one) if likelier else (one, other)]
        ]
        return _log_ratio_at_least(*np.transpose(hits), len(one[rows]))

    best = events[np.argmax(bounds(events, slice(half)))]
    return float(bounds([best], slice(half, None))[0])


_QUANTILES = np.linspace(0, 1, 41)


def _log_ratio_at_least(more, fewer, runs):
    """From the Clopper-Pearson limits of two probabilities."""
    low = np.where(more > 0, beta.ppf(DOUBT, np.maximum(more, 1), runs - more + 1), 0)
    high = np.where(fewer < runs, beta.isf(DOUBT, fewer + 1, np.maximum(runs - fewer, 1)), 1)
    return np.log(np.maximum(low / high, 1))


@dataclass
class Question:
    """One use of a budget."""

    purpose: str
    amount: float
    sensitivity: int
    exact: np.ndarray
    answer: object
    # What the sensitivity bounds: the changes' "sum" or "squares", "each", or each and "monotonic".
    bounds: str

    def check_against(self, other, rows=1):
        """Assert that it was asked alike of a neighbour, within so many rows' sensitivity."""
        assert (self.purpose, self.amount) == (other.purpose, other.amount)
        change = np.atleast_1d(other.exact - self.exact)
        norm = np.linalg.norm(change.ravel(), {"sum": 1, "squares": 2}.get(self.bounds, np.inf))
        # The tree bounds each level, and argues for its path.
        assert norm <= rows * (1 if self.purpose == "tree" else self.sensitivity), self.purpose
        assert self.bounds != "monotonic" or change.min() >= 0 or change.max() <= 0, self.purpose


@contextmanager
def questions(replayed=None, rows=1):
    """Record what budgets are asked. Given an earlier record, they repeat its answers.

    A private method sees rows through these answers alone. So on a neighbouring table it must ask
    the same questions, about statistics within their sensitivities, and release the same. The
    neighbour's added person counts for `rows` rows at most.
    """
    record = []
    series, choose = Budget.noisy_series, Budget.choose

    def noted(budget, purpose, sensitivity, exact, answer, bounds="sum"):
        if replayed is not None:
            answer = replayed[len(record)].answer
        if purpose == "labels" and len(exact) > len(answer):
            # Labels of the added person alone are what delta pays for. These sort last, and fail.
            shared, own = np.split(exact, [len(answer)])
            assert own.sum() <= rows
            record.append(Question(purpose, budget.amount, sensitivity, shared, answer, bounds))
            return np.append(answer, 0 * own)
        record.append(
            Question(purpose, budget.amount, sensitivity, np.array(exact), answer, bounds)
        )
        return np.copy(answer) if isinstance(answer, np.ndarray) else answer

    def noting_series(budget, purpose, sensitivity):
        release = series(budget, purpose, sensitivity)
        bounds = "squares" if budget.power == 2 else "sum"
        return lambda exact: noted(budget, purpose, sensitivity, exact, release(exact), bounds)

    def noting_choice(budget, purpose, scores, sensitivity, monotonic=False):
        answer = choose(budget, purpose, scores, sensitivity, monotonic=monotonic)
        bounds = "monotonic" if monotonic else "each"
        return noted(budget, purpose, sensitivity, scores, answer, bounds)

    with patch.multiple(Budget, noisy_series=noting_series, choose=noting_choice):
        yield record
