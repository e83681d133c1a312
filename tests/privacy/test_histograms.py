"""Histograms find a column's values without being told where to look."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.search import DAY, histograms
from weka_ppdm.privacy.randomness import Randomness

ROWS = 5000
SHAPES = {
    "mostly zero": lambda r: np.where(r.random(ROWS) < 0.9, 0, r.lognormal(8, 1, ROWS).round(2)),
    "log-normal": lambda r: r.lognormal(10, 1, ROWS),
    "uniform": lambda r: r.integers(18, 91, ROWS),
    "far from zero": lambda r: r.normal(1e6, 1, ROWS),
    "below zero": lambda r: r.normal(-37.2, 0.01, ROWS),
    "tiny": lambda r: r.normal(3e-19, 1e-20, ROWS),
    "around zero": lambda r: r.normal(0, 1, ROWS),
    "two modes": lambda r: r.normal(np.where(r.random(ROWS) < 0.3, 5000, 10), 2),
    "a sentinel": lambda r: np.where(r.random(ROWS) < 0.1, -999, r.normal(70, 10, ROWS).round()),
    "dates of a year": lambda r: (19_000 + r.integers(0, 365, ROWS)) * DAY,
    "dates of birth": lambda r: r.integers(-14_000, 12_000, ROWS) * DAY,
}


def found(values, seed, epsilon=0.3, kind=Kind.NUMERIC, limits=(np.nan, np.nan), delta=0):
    table = ppdm.Table(Header("r", (Attribute("x", kind),)), Columns.of([np.array(values, float)]))
    budget = Budget.of(epsilon, Randomness.create(seed), delta)
    budget = budget.concentrated() if delta else budget
    limits = np.array(limits, float)[:, None]
    return histograms(LocalSource.of(table), [0], limits, budget, max(len(values), 1))[0]


def drawn(histogram):
    edges, points = np.cumsum(histogram.counts), (np.arange(ROWS) + 0.5) / ROWS
    within = np.random.default_rng(0).random(ROWS)
    return histogram.values_at(np.searchsorted(edges / edges[-1], points), within)


@pytest.mark.parametrize("delta", [0, 1e-6])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_mean_and_the_spread_are_kept(shape, delta):
    values = SHAPES[shape](np.random.default_rng(1))
    kind = Kind.DATE if "dates" in shape else Kind.NUMERIC
    draws = np.array([drawn(found(values, seed, kind=kind, delta=delta)) for seed in range(10)])
    assert np.abs(draws.mean(axis=1) - values.mean()).max() < 0.25 * values.std()
    assert np.median(draws.std(axis=1)) == pytest.approx(values.std(), rel=0.25)


@pytest.mark.parametrize("step", [1, 0.1, 0.01])
def test_values_keep_their_decimals(step):
    decimals = round(-np.log10(step))
    values = drawn(found(np.random.default_rng(0).normal(50, 9, ROWS).round(decimals), 1))
    assert (values == values.round(decimals)).all() and (values != values.round(decimals - 1)).any()


@pytest.mark.parametrize("values", [(0, 1), (1, 2, 3, 4, 5), (2019, 2020), (7,), (-1, 1)])
def test_a_few_values_gain_no_other(values):
    for seed in range(10):
        assert set(drawn(found(np.resize(values, ROWS), seed))) == set(values)


@pytest.mark.parametrize("spike", [0, 40, 37.5])
def test_a_spike_among_any_numbers_stays_one(spike):
    random = np.random.default_rng(0)
    values = np.where(random.random(ROWS) < 0.3, spike, random.normal(38, 12, ROWS))
    assert np.mean(drawn(found(values, 1)) == spike) == pytest.approx(0.3, abs=0.04)


def test_loose_bounds_do_no_harm():
    values = np.random.default_rng(0).normal(170, 10, ROWS)
    assert drawn(found(values, 1, limits=(0, 1e9))).std() == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize("values", [np.arange(30), np.random.default_rng(0).normal(1.2e13, 1, 500)])
def test_rows_too_few_to_be_found_are_refused(values):
    with pytest.raises(ppdm.DataError, match="bounds of 'x' from so few rows"):
        found(values, 1)


@given(
    st.lists(st.floats() | st.integers(-3, 3), max_size=4),
    st.sampled_from([(0, 1), (-1e100, 1e100), (0.25, 0.3), (1e17, 1e17 + 64), (0, np.nan)]),
    st.sampled_from([0.01, 10, 1e6]),
)
def test_any_values_give_values_within_the_limits(values, limits, epsilon):
    try:
        histogram = found(values * 50, 1, epsilon, limits=limits)
    except ppdm.DataError:
        assert np.isnan(limits[1])
        return
    assert (np.diff(histogram.edges) > 0).all() and (histogram.counts >= 0).all()
    if histogram.counts.any():
        values = drawn(histogram.subdivided(0.1))
        assert limits[0] <= values.min() and values.max() <= np.fmin(limits[1], 1e100)
