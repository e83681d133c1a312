from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.methods.differential.test_queries import FRAME, NAN, PEOPLE, points, results, values
from tests.privacy.audit import epsilon_lower_bound, questions
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.option_text import milliseconds
from weka_ppdm.methods.differential.queries.candidates import Candidates

RANDOM = np.random.default_rng(0)
DAY = 86_400_000
# These have few candidates, which keeps many runs quick.
NARROW = (1000, 1001.5)


def column(numbers, kind=Kind.NUMERIC):
    return ppdm.Table(Header("", (Attribute("x", kind),)), Columns.of([np.array(numbers, float)]))


def asked(table, q, bounds, seed=0, epsilon=1):
    return results(table, seed, epsilon, statistic="quantile", attributes="x", q=q, bounds=bounds)


def test_with_next_to_no_noise_answers_are_those_of_pandas():
    options = {"attributes": "age,debt", "by": "group", "where": "pay > 3", "bounds": (2, 15)}
    found = values(PEOPLE, statistic="quantile", q=[0.77, 0.23], chunk_rows=7, **options)
    rows = FRAME[FRAME.pay > 3]
    exact = [
        np.quantile(own[name].dropna().clip(2, 15), q, method="inverted_cdf")
        for _, own in rows.groupby("group", observed=True)
        for name in ("age", "debt")
        for q in (0.23, 0.77)
    ]
    np.testing.assert_allclose(found[:12], exact, atol=0.005)


@pytest.mark.parametrize(
    ("numbers", "q", "bounds", "exact"),
    [
        ([0] * 1800 + [*RANDOM.lognormal(8, 1, 200)], [0.05, 0.5, 0.85], (0, 1e9), 0),
        ([40] * 940 + [*RANDOM.integers(1, 99, 1060)], [0.3, 0.5, 0.6], (0, 1e9), 40),
        ([0.25] * 500, 0.5, (-1e9, 1e9), 0.25),
        ([1987] * 500, 0.5, (0, 1e9), 1987),
        ([40.373] * 500, 1 / 3, (0, 100), 40.37),
        ([1e9 + 0.5] * 500, 0.9, (1e9, 1e9 + 1), 1e9 + 0.5),
        ([np.inf] * 500 + [NAN] * 900, 0.5, (0, 7.123456), 7.123456),
    ],
)
def test_a_value_that_many_share_is_found(numbers, q, bounds, exact):
    for seed in range(3):
        assert {one["value"] for one in asked(column(numbers), q, bounds, seed)} == {exact}


def test_loose_bounds_answer_well():
    pay = np.random.default_rng(1).lognormal(10.5, 0.6, 5000)
    found = [one["value"] for one in asked(column(pay), [0.25, 0.9], (0, 1e9))]
    np.testing.assert_allclose(found, np.quantile(pay, [0.25, 0.9]), rtol=0.03)


@pytest.mark.parametrize("numbers", [[], [1, 2, 7], [3] * 500 + [4] * 500])
def test_whole_numbers_give_whole_answers_in_order(numbers):
    found = [one["value"] for one in asked(column(numbers), np.arange(1, 20) / 20, (0, 10))]
    assert found == sorted(found) == np.round(found).tolist()


@pytest.mark.parametrize(
    ("step", "bounds", "exact"),
    [
        (DAY, "1900-01-01:2100-01-01", "2020-02-20"),
        (DAY, "2020-01-01:2020-06-01", "2020-02-20"),
        (60_000, "2020-01-01:2020-01-02", "2020-01-01T00:50"),
    ],
)
def test_dates_give_dates(step, bounds, exact):
    table = column(milliseconds("2020-01-01") + step * np.arange(101).repeat(50), Kind.DATE)
    assert asked(table, 0.5, bounds)[0]["value"] == exact


@pytest.mark.parametrize("kind", [Kind.NUMERIC, Kind.DATE])
@pytest.mark.parametrize(
    "bounds", [(-1e100, 1e100), (0, 5e-324), (1e99, np.nextafter(1e99, 1e100)), (-7.3, -0.0)]
)
def test_any_bounds_give_few_candidates(kind, bounds):
    found = Candidates.within(*map(float, bounds), kind).values
    assert (found[0], found[-1]) == bounds and len(found) <= 100_002


@pytest.mark.parametrize("fractions", [0, 30, 400])
def test_the_error_holds_95_times_in_100(fractions):
    # Most candidates lie just far enough from the rows' middle to count as misses.
    middle = np.linspace(1000.001, 1000.02, fractions).round(3)
    numbers = np.concatenate([[1000] * 25, middle, [1001.5] * 25])
    misses = 0
    for seed in range(60):
        [one] = asked(column(numbers), 0.5, NARROW, seed)
        below, above = (numbers < one["value"]).sum(), (numbers > one["value"]).sum()
        misses += max(below, above) - len(numbers) / 2 > one["rank_error"]
    assert misses <= 3 and one["rank_error"] < 25


@settings(max_examples=40)
@given(
    row=st.tuples(st.floats() | st.floats(*NARROW), st.floats(), st.sampled_from([0, 1, NAN])),
    q=st.lists(st.sampled_from([0.5, 1 / 3, 0.9, 1e-12, np.pi / 4]), min_size=1, max_size=2),
)
def test_any_row_costs_no_more_than_epsilon_over_all_groups(row, q):
    rows = [[1000.5, 1000, 0], [NAN, 1001, 1], [1001, 1001.2, 0]]
    options = {"statistic": "quantile", "attributes": "x,y", "q": q, "epsilon": 1}
    options |= {"by": "g", "where": "not y = 7", "bounds": NARROW}
    with questions() as first:
        answer = results(points(*rows), **options)
    with questions(first) as second:
        heavier = replace(points(*rows, row), weights=np.full(4, 9.0))
        assert results(heavier, chunk_rows=2, **options) == answer
    loss = 0
    for one, other in zip(first, second, strict=True):
        one.check_against(other)
        loss += one.amount * np.abs(one.exact - other.exact).max() / one.sensitivity
    assert loss <= 1 + 1e-12


def audited(q, epsilon, runs):
    def run(table, seed):
        return [one["value"] for one in asked(table, q, NARROW, seed, epsilon)]

    return epsilon_lower_bound(run, column([1001]), column([1001, 1000]), runs)


@pytest.mark.slow
@pytest.mark.parametrize("q", [0.5, [0.1, 0.5]])
def test_the_audit_passes(q):
    assert audited(q, 1, 500) <= 1


def test_the_audit_would_catch_too_little_noise():
    assert audited(0.1, 30, 200) > 1
