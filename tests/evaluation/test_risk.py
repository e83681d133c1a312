import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import ortho_group

import weka_ppdm as ppdm
from tests.support import IRIS
from weka_ppdm.evaluation.risk.linkage import linkage
from weka_ppdm.evaluation.risk.reconstruction import reconstruction


def linked(original, released):
    original, released = np.array(original, float), np.array(released, float)
    return linkage(original, released, np.arange(len(original)))


def linked_by_brute_force(original, released):
    span = np.ptp(original, axis=0)
    differences = (original[:, None] - released[None])[..., span > 0] / span[span > 0]
    distances = np.square(differences).sum(axis=2)
    nearest = np.isclose(distances, distances.min(axis=1, keepdims=True), rtol=1e-12, atol=0)
    return np.mean(nearest.diagonal() / nearest.sum(axis=1))


@given(st.data(), st.integers(1, 40), st.integers(1, 3))
def test_linkage_equals_brute_force_where_ties_abound(data, rows, width):
    grid = arrays(float, (rows, width), elements=st.integers(0, 3), fill=st.nothing())
    original, released = data.draw(grid), data.draw(grid)
    expected = linked_by_brute_force(original, released)
    assert linked(original, released).share == pytest.approx(expected)


@pytest.mark.parametrize("noise", [0.01, 0.1, 1])
def test_linkage_equals_brute_force_under_noise(noise):
    random = np.random.default_rng(0)
    original = random.random((700, 4)) * [1, 1, 10, 1000]
    released = original + random.normal(0, noise, original.shape)
    expected = linked_by_brute_force(original, released)
    assert linked(original, released) == (pytest.approx(expected), None)


def test_groups_of_k_equal_rows_link_one_row_in_k():
    original = np.arange(20.0)[:, None]
    assert linked(original, original // 5 * 5 + 2).share == pytest.approx(1 / 5)


def test_a_pattern_of_missing_values_links_rows():
    original = [[np.nan, 0.5], [0.5, np.nan], [0, 0], [1, 1]]
    released = [[np.nan, 0.9], [0.1, np.nan], [0, 0], [1, 1]]
    assert linked(original, released).share == 1


def test_a_sample_is_declared_and_errs_towards_more_risk(monkeypatch):
    random = np.random.default_rng(0)
    original = random.random((6000, 3))
    released = original + random.normal(0, 0.03, original.shape)
    exact = linked(original, released).share
    monkeypatch.setattr("weka_ppdm.evaluation.risk.linkage._MOST_COMPARISONS", 0)
    share, sample = linked(original, released)
    assert sample == 2000
    assert exact < share < exact + 0.05
    assert linked(original, original).share == 1
    assert linked(original, original[::-1]).share > 0


@pytest.fixture(scope="module")
def iris():
    return ppdm.read(IRIS).to_numpy("1-4")


def test_eight_known_rows_undo_a_rotation(iris):
    rotated = iris @ ortho_group.rvs(4, random_state=1) + 5
    assert reconstruction(iris, rotated) == pytest.approx(1)


def test_missing_values_do_not_hide_that_a_rotation_is_undone():
    random = np.random.default_rng(0)
    original = random.normal(size=(2000, 4))
    rotated = original @ ortho_group.rvs(4, random_state=1)
    original[:200], rotated[:200] = np.nan, np.nan
    original[200:400, 0] = np.nan
    assert reconstruction(original, rotated) == pytest.approx(1)


def test_unrelated_rows_rebuild_nothing(iris):
    assert 0 <= reconstruction(iris, np.random.default_rng(0).normal(size=iris.shape)) < 0.02


@pytest.mark.parametrize("variance", [0.25, 1, 4])
def test_added_noise_leaves_what_theory_says(variance):
    random = np.random.default_rng(0)
    original = random.normal(size=(10_000, 3))
    released = original + random.normal(0, variance**0.5, original.shape)
    share = reconstruction(original, released)
    assert share == pytest.approx(1 / (1 + variance), abs=0.02)
    assert share == reconstruction(original, released)


def test_a_wide_table_with_few_known_rows_is_not_called_safe():
    original = np.random.default_rng(0).normal(size=(100, 30))
    assert reconstruction(original, original * 3 + 100) == pytest.approx(1)
    assert reconstruction(original[:5], original[:5]) == 1
