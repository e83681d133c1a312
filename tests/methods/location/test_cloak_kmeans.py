"""The paper's grouping of paths, and its baseline."""

import numpy as np
import pytest

from weka_ppdm.methods.location.cloak import paper
from weka_ppdm.methods.location.cloak.kmeans import ScaledPaths, classic_groups, cut
from weka_ppdm.privacy.randomness import Randomness

both = pytest.mark.parametrize("grouping", [classic_groups, paper.paper_groups])


def towns(each=30):
    corners = np.repeat([[0, 0], [0, 100], [100, 0], [100, 100]], each, axis=0)
    return corners[:, None] + np.random.default_rng(0).normal(size=(4 * each, 6, 2))


@both
@pytest.mark.parametrize("seed", range(20))
def test_a_group_has_k_users_whatever_the_paths(grouping, seed):
    random = np.random.default_rng(seed)
    k, bins = random.integers(2, 9), random.integers(1, 6)
    paths = random.normal(size=(k + seed**2 // 3, bins, 2)) * (seed % 4)
    paths[random.random(paths.shape[:2]) < seed % 3 / 2] = np.nan
    groups = grouping(paths, k, 1.0, Randomness.create(seed))
    sizes = np.bincount(groups[groups >= 0])
    assert groups.dtype == np.int64 and k <= sizes.min() <= sizes.max() < 2 * k
    assert np.array_equal(groups, grouping(paths, k, 1.0, Randomness.create(seed)))


def test_only_the_users_of_a_small_cluster_are_suppressed():
    clusters = np.repeat([0, 2, 3], [4, 5, 111])
    assert np.array_equal(cut(ScaledPaths.of(towns()), clusters, 5) < 0, clusters == 0)


def test_a_centres_noise_is_laplace_of_two_over_epsilon():
    paths = ScaledPaths.of(np.zeros((1000, 2000, 2)))
    centres = paths.noisy_centres(np.zeros(1000, int), 1, 0.5, np.random.default_rng(0))
    assert np.abs(centres * 1000).mean() == pytest.approx(4, rel=0.06)


def test_quartering_finds_four_towns_and_the_weight_prefers_four():
    paths, weights = ScaledPaths.of(towns()), {}
    assert all(len(set(town)) == 1 for town in paper.quartered(paths, 4).reshape(4, 30))
    for count in range(2, 9):
        centres = paths.noisy_centres(
            paper.quartered(paths, count), count, 1e6, np.random.default_rng(0)
        )
        weights[count] = paper.weight(paths, paths.distances(centres).argmin(axis=1), centres)
    assert min(weights, key=weights.get) == 4


def test_a_difference_in_activity_stretches_a_distance():
    paths = ScaledPaths.of(np.array([[[0, 0], [0, 0]], [[0, 0], [0, 1]], [[1, 0], [1, 1]]], float))
    activities = paper.activity(paths)
    weighted = paper.weighted_distances(paths, activities, paths.positions, np.arange(3))
    np.testing.assert_allclose(activities, [0, 1.5, 1.5])
    np.testing.assert_allclose(weighted[1], [2.5 * 0.5**0.5, 0, 1], atol=1e-7)
