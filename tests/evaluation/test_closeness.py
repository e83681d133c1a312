"""The risks that need no paired rows."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp

import weka_ppdm as ppdm
from tests.evaluation.test_statistics import table
from tests.tables import people


def drawn(seed, rows=400):
    random = np.random.default_rng(seed)
    numbers = {name: random.normal(size=rows) for name in "xyz"}
    return table(**numbers, group=random.choice(["a", "b", "c"], rows))


def jittered(original, deviation):
    noise = np.random.default_rng(0).normal(0, deviation, (3, len(original)))
    return original.with_columns(dict(enumerate(original.stack(range(3)) + noise)))


def judged(release):
    return ppdm.evaluate(drawn(1), release, 2, restarts=1, test=drawn(2))


def test_the_distances_are_scipys():
    original, test, release = (x.to_numpy() for x in (drawn(1), drawn(2), jittered(drawn(1), 0.2)))
    weights = 1 / np.ptp(original[:, :3], axis=0)

    def apart(one, other):
        numbers = cdist(one[:, :3], other[:, :3], "cityblock", w=weights)
        return (numbers + cdist(one[:, 3:], other[:, 3:], "hamming")) / 4

    def lead(one, other):
        return pytest.approx(ks_2samp(one, other, alternative="greater").statistic, abs=0.003)

    released, real = apart(release, original).min(axis=1), np.sort(apart(original, original))[:, 1]
    evaluation = judged(jittered(drawn(1), 0.2))
    assert evaluation.closeness.distance == pytest.approx(np.median(released), abs=1e-6)
    assert evaluation.closeness.distance_baseline == pytest.approx(np.median(real), abs=1e-6)
    assert evaluation.closeness.excess == lead(released, real)
    assert evaluation.membership == lead(*(apart(x, release).min(axis=1) for x in (original, test)))


def test_fresh_rows_give_nothing_away():
    evaluation = judged(drawn(3))
    assert evaluation.closeness.copies == 0
    assert evaluation.closeness.excess < 0.15 and evaluation.membership < 0.15


def test_real_rows_among_fresh_ones_are_caught():
    mixed = np.where(np.arange(400) < 100, drawn(1).to_numpy().T, drawn(3).to_numpy().T)
    evaluation = judged(drawn(3).with_columns(dict(enumerate(mixed[:, ::-1]))))
    assert (evaluation.closeness.copies, evaluation.closeness.unique_rows_copied) == (0.25, 100)
    assert 0.25 <= evaluation.closeness.excess < 0.35 and 0.25 <= evaluation.membership < 0.35


def test_near_copies_are_caught():
    evaluation = judged(jittered(drawn(1), 0.001))
    assert evaluation.closeness.copies == 0
    assert evaluation.closeness.excess > 0.99 and evaluation.membership > 0.99


def test_paired_rows_show_membership_without_test_rows_unless_they_were_grouped():
    original = drawn(1)
    assert ppdm.evaluate(original, jittered(original, 0.001), 2, aligned=True).membership > 0.99
    grouped = ppdm.evaluate(original, ppdm.Mondrian(k=2).protect(original), 2)
    assert "shaped its group" in grouped.not_measured["membership"]


def test_common_rows_are_no_sign_of_copying():
    found = ppdm.evaluate(table(x=list("aabbc")), table(x=list("abab")), 2).closeness
    assert (found.copies, found.copies_baseline, found.unique_rows_copied) == (1, 0.8, 0)


def test_missing_values_match_and_strings_are_named_as_not_counted():
    found = ppdm.evaluate(people(), people(), 2).closeness
    assert (found.copies, found.distance, found.not_counted) == (1, 0, ("name",))


def test_reidentification_is_counted_and_shows_a_broken_promise():
    original = people()
    release = ppdm.Mondrian(k=5).protect(original).table
    found = ppdm.evaluate(original, release, 2).reidentification
    sizes = release.to_pandas().groupby(["age", "pay", "debt"], dropna=False, observed=True).size()
    assert (found.k, found.mean_risk) == (sizes.min(), len(sizes) / 90)
    assert (found.promised_k, found.unique_rows, found.unique_rows_before) == (5, 0, 90)
    forged = ppdm.evaluate(original, replace(original, guarantees=release.guarantees), 2)
    assert forged.reidentification.k == 1 and "BREAKS the promised 5" in str(forged)


def test_later_rows_and_an_undone_k_promise_nothing():
    original, method = drawn(1, 40), ppdm.Mondrian(k=5, quasi="x,y")
    later = method.protect(original, state=method.fit(original))
    undone = ppdm.Mondrian(k=2, quasi="x").protect(method.protect(original).table).table
    assert ppdm.evaluate(original, later, 2).reidentification is None
    only_undone = replace(undone, guarantees=undone.guarantees[:1])
    assert ppdm.evaluate(original, only_undone, 2).reidentification is None
