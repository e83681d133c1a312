"""Counts in which a blank matches any value, against a comparison of every pair of rows."""

import numpy as np
import pytest

from weka_ppdm.privacy.matches import BLANK, matching_rows, matching_weights


@pytest.mark.parametrize(
    ("attributes", "rows", "values", "blank"),
    [
        (1, 9, 3, 0.3),
        (3, 200, 4, 0.0),
        (4, 1500, 9, 0.1),
        (12, 300, 2, 0.4),
        (3, 20, 2, 1.0),
        (9, 600, 2**40, 0.05),
    ],
)
def test_counts_and_weights_equal_a_brute_force_count(
    attributes: int, rows: int, values: int, blank: float
) -> None:
    random = np.random.default_rng(rows)
    codes = random.choice(random.integers(values, size=min(values, 9)), (attributes, rows))
    codes[:, ::3] = codes[:, :1]
    codes[random.random(codes.shape) < blank] = BLANK
    weights = random.uniform(1, 500, rows)
    left, right = codes[:, :, None], codes[:, None, :]
    matched = ((left == right) | (left == BLANK) | (right == BLANK)).all(axis=0)
    assert matching_rows(codes).tolist() == matched.sum(axis=1).tolist()
    assert matching_weights(codes, weights) == pytest.approx(matched @ weights, rel=1e-12)


def test_matching_is_not_transitive() -> None:
    assert matching_rows(np.array([[0, BLANK, 1], [5, 5, 5]])).tolist() == [2, 3, 2]


def test_no_rows_or_no_attributes() -> None:
    assert matching_rows(np.zeros((2, 0), np.int64)).tolist() == []
    assert matching_rows(np.zeros((0, 3), np.int64)).tolist() == [3, 3, 3]
