"""Estimates and their intervals, against scipy, scikit-learn and resampling."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.linear_model import LinearRegression, LogisticRegression

from weka_ppdm.evaluation.utility.estimates import Cases, means, regression, shares

ROWS = 2_000


def independent(rows=ROWS, weights=None):
    return Cases(np.ones(rows) if weights is None else weights, np.arange(rows))


def fit(columns, outcome, cases, logistic=False):
    design = sparse.csr_array(np.column_stack([np.ones(len(outcome)), columns]))
    return regression(design, outcome, cases, logistic=logistic)[1:]


@pytest.fixture
def random():
    return np.random.default_rng(5)


def test_a_share_has_wilsons_interval(random):
    cells = random.choice(3, ROWS, p=[0.9, 0.099, 0.001])
    for cell, found in enumerate(shares(cells, 4, independent())):
        judge = stats.binomtest(int(np.sum(cells == cell)), ROWS)
        expected = judge.statistic, *judge.proportion_ci(method="wilson")
        assert (found.value, found.low, found.high) == pytest.approx(expected)


def test_a_mean_has_students_interval_and_none_for_a_few_people(random):
    values, groups = random.gamma(2, 9, ROWS), np.append(random.integers(2, size=ROWS - 4), [2] * 4)
    *found, rare = means(values, groups, 3, independent())
    assert rare is None
    for group, one in enumerate(found):
        judge = stats.ttest_1samp(values[groups == group], 0).confidence_interval()
        assert (one.low, one.high) == pytest.approx(tuple(judge))


@pytest.mark.parametrize("logistic", [False, True])
def test_weighted_slopes_are_those_of_scikit_learn(random, logistic):
    columns, weights = random.normal(size=(ROWS, 3)), random.uniform(1, 50, ROWS)
    outcome = columns @ [1, -0.5, 0] + random.logistic(size=ROWS)
    outcome = (outcome > 0).astype(float) if logistic else outcome
    judge = LogisticRegression(C=1e12, tol=1e-10) if logistic else LinearRegression()
    expected = judge.fit(columns, outcome, sample_weight=weights).coef_.ravel()
    found = fit(columns, outcome, independent(weights=weights), logistic)
    assert [one.value for one in found] == pytest.approx(expected, abs=1e-5)


def test_a_slope_has_about_the_classical_interval_where_errors_are_even(random):
    x = random.normal(size=ROWS)
    judge = stats.linregress(x, y := 2 * x + random.normal(size=ROWS))
    [found] = fit(x, y, independent())
    assert found.high - found.value == pytest.approx(1.96 * judge.stderr, rel=0.08)


def test_a_log_odds_ratio_has_woolfs_interval(random):
    x = random.integers(2, size=ROWS)
    y = (random.random(ROWS) < 0.2 + 0.2 * x).astype(float)
    table = stats.contingency.crosstab(x, y).count
    judge = stats.contingency.odds_ratio(table, kind="sample").confidence_interval()
    [found] = fit(x, y, independent(), logistic=True)
    assert np.exp([found.low, found.high]) == pytest.approx(tuple(judge), rel=1e-3)


def test_repeating_each_persons_row_makes_nothing_more_precise(random):
    x, y = random.normal(size=(2, 200))
    groups = (x > 0).astype(int)

    def figures(rows):
        cases = Cases(np.ones(len(rows)), rows)
        found = [*shares(groups[rows], 2, cases), *means(y[rows], groups[rows], 2, cases)]
        found += [*fit(x[rows], y[rows], cases), *fit(y[rows], groups[rows], cases, True)]
        return [end for one in found for end in (one.low, one.high)]

    assert figures(np.arange(200).repeat(7)) == pytest.approx(figures(np.arange(200)), rel=1e-5)


def test_weighted_and_clustered_intervals_cover_the_truth(random):
    people, covered = np.arange(150).repeat(4), []
    for _ in range(150):
        x = random.normal(size=150)[people]
        y = x + random.normal(size=150)[people] + random.normal(size=600) / 3
        cases = Cases(random.uniform(1, 5, 150)[people], people)
        found = *fit(x, y, cases), *means(y, 0 * people, 1, cases), shares(1 * (x > 0), 2, cases)[0]
        covered.append([a.low < b < a.high for a, b in zip(found, (1, 0, 0.5), strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.05)


def test_a_repeated_or_separating_column_has_no_estimate(random):
    x = random.normal(size=ROWS)
    y = (x + random.logistic(size=ROWS) > 0).astype(float)
    telling = y * (np.arange(ROWS) < 40)
    slope, repeated, separating = fit(np.column_stack([x, 2 * x, telling]), y, independent(), True)
    assert slope.low < 1 < slope.high
    assert repeated is None and separating is None
