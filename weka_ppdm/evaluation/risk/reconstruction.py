"""What an outsider who knows a few original rows, and their released rows, can rebuild."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.evaluation.alignment.variables import Ranges
from weka_ppdm.support import progress

KNOWN_SHARE = 0.05

# No penalty undoes a linear map exactly. The others keep a few noisy rows from being overfitted.
_PENALTIES = (0, 0.01, 0.1, 1, 10)
_MOST_DRAWS = 20
_ROWS_OVER_ALL_DRAWS = 200_000


def known_rows(rows: int) -> int:
    return math.ceil(rows * KNOWN_SHARE)


def reconstruction(original: Floats, released: Floats) -> float | None:
    """The share of the other rows' variance that is rebuilt (R squared), averaged over attributes.

    The rows are paired. The known ones are drawn several times, always alike. Each attribute counts
    with the attack that does best on it over the draws, so a poor attack cannot hide the risk.
    """
    varying = Ranges.of(original).varying
    if not varying.any():
        return None
    truth, as_released = _standardised(original[:, varying], released[:, varying])
    (clues,) = _standardised(released)
    complete = np.asarray(~np.isnan(clues).any(axis=1))
    clues, as_released = np.nan_to_num(clues), np.nan_to_num(as_released)

    draws = min(_MOST_DRAWS, math.ceil(_ROWS_OVER_ALL_DRAWS / len(truth)))
    random = np.random.default_rng(0)
    # Squared errors of each attack on each attribute. The first attack guesses the mean.
    errors = np.zeros((3 + len(_PENALTIES), truth.shape[1]))
    with progress.step("Rebuilding rows by regression", draws) as advance:
        for _ in range(draws):
            known = random.choice(len(truth), known_rows(len(truth)), replace=False)
            hidden = truth.copy()
            hidden[known] = np.nan
            errors[0] += _squared_error(hidden, 0.0)
            errors[1] += _squared_error(hidden, as_released)
            errors[2] += _squared_error(hidden, _own_column_fit(as_released, truth, known))
            for rows, targets in _training_sets(truth, known, complete, clues.shape[1]):
                fits = _ridge_fits(clues, rows, truth[rows][:, targets])
                errors[3:, targets] += [_squared_error(hidden[:, targets], fit) for fit in fits]
            advance(1)
    spread = errors[:, errors[0] > 0]
    return float(np.mean(1 - spread.min(axis=0) / spread[0])) if spread.size else None


def _standardised(reference: Floats, *others: Floats) -> list[Floats]:
    """All of them in standard deviations from the reference's means."""
    present = np.maximum(1, (~np.isnan(reference)).sum(axis=0))
    mean = np.nansum(reference, axis=0) / present
    deviation = np.sqrt(_squared_error(reference, mean) / present)
    scale = np.where(deviation > 0, deviation, 1)
    return [(values - mean) / scale for values in (reference, *others)]


def _squared_error(truth: Floats, guess: Floats | float) -> Floats:
    return np.asarray(np.nansum(np.square(truth - guess), axis=0))


def _own_column_fit(released: Floats, truth: Floats, known: Integers) -> Floats:
    """Each attribute from its own released column, which takes few rows however wide the table."""
    fitted = np.zeros_like(truth)
    for index in range(truth.shape[1]):
        rows = known[~np.isnan(truth[known, index])]
        fitted[:, [index]] = next(_ridge_fits(released[:, [index]], rows, truth[rows, index, None]))
    return fitted


def _training_sets(
    truth: Floats, known: Integers, complete: Booleans, width: int
) -> Iterator[tuple[Integers, list[int]]]:
    """The known rows to learn from, each with the attributes that have values in just those."""
    if complete[known].sum() > width:
        known = known[complete[known]]
    present = ~np.isnan(truth[known])
    alike = defaultdict(list)
    for index, column in enumerate(present.T):
        alike[column.tobytes()].append(index)
    return ((known[present[:, targets[0]]], targets) for targets in alike.values())


def _ridge_fits(clues: Floats, rows: Integers, targets: Floats) -> Iterator[Floats]:
    """Every row's estimate under each penalty. One decomposition serves them all."""
    if not len(rows):
        yield from (np.zeros((len(clues), targets.shape[1])) for _ in _PENALTIES)
        return
    centre, level = clues[rows].mean(axis=0), targets.mean(axis=0)
    left, singular, right = np.linalg.svd(clues[rows] - centre, full_matrices=False)
    kept = singular > 1e-9
    projected = left[:, kept].T @ (targets - level)
    for penalty in _PENALTIES:
        slopes = right[kept].T * (singular[kept] / (singular[kept] ** 2 + penalty)) @ projected
        yield clues @ slopes + (level - centre @ slopes)
