"""Attribute inference counts only what a release tells of its own people."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import IRIS
from weka_ppdm.evaluation.alignment.neighbours import Cloud
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.risk.linkage import linkage


def rows(seed, count=400):
    values = np.random.default_rng(seed).random((count, 4))
    return ppdm.Table.from_numpy(np.c_[values, values[:, 0].round()])


def test_a_copy_gives_everything_away_and_fresh_rows_only_what_holds_for_all():
    copy = ppdm.evaluate(rows(0), rows(0), 2, test=rows(1)).inference
    fresh = ppdm.evaluate(rows(0), rows(2), 2, test=rows(1)).inference
    assert copy.risk == 1 and fresh.risk < 0.03
    assert min(fresh.guesses["x5"].members, fresh.guesses["x5"].outsiders) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_pruned_search_finds_the_nearest_row(seed):
    searched, asked = rows(seed, 300), rows(seed + 9, 40)
    real = coded(searched)
    found = Cloud.of(real, real).nearest_without_each(Cloud.of(coded(asked), real))
    gaps = np.abs(asked.to_numpy()[:, None] - searched.to_numpy()) / np.ptp(
        searched.to_numpy(), axis=0
    )
    for hidden, neighbours in enumerate(found):
        distances = np.delete(gaps, hidden, axis=2).sum(axis=2)
        np.testing.assert_allclose(
            distances[np.arange(40), neighbours], distances.min(1), atol=1e-4
        )


@pytest.mark.parametrize("seed", range(3))
def test_linkage_counts_labels_and_ties(seed):
    random = np.random.default_rng(seed)
    old = random.integers(0, [5, 4, 3, 9], (700, 4)).astype(float)
    new = np.where(random.random(old.shape) < 0.3, random.permutation(old), old)
    nominal = np.array([False, True, True, True])
    squared = ((old[:, None, 0] - new[:, 0]) / 4) ** 2 + (old[:, None, 1:] != new[:, 1:]).sum(2)
    nearest = squared == squared.min(axis=1, keepdims=True)
    expected = np.mean(nearest.diagonal() / nearest.sum(axis=1))
    assert linkage(old, new, np.arange(700), nominal).share == pytest.approx(expected)


def test_the_first_lines_say_what_was_kept_and_what_is_at_risk():
    table = ppdm.read(IRIS)
    lines = str(
        ppdm.evaluate(table, ppdm.GuardedRD(clusters=3, seed=0).protect(table))
    ).splitlines()
    assert "100.0% of rows keep their cluster at k = 3" in lines[2] and "at k = 8" in lines[3]
    assert "J48" in lines[4] and all(x in lines[5] for x in ("linkage", "membership", "inference"))
