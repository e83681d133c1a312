"""The budget and its two primitives, with OpenDP's noise and with a seed's."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from tests.privacy.audit import epsilon_shown_by
from weka_ppdm.privacy import budget as budgets
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness

either_noise = pytest.mark.parametrize("seed", [None, 1], ids=["opendp", "seeded"])
# OpenDP cannot be seeded, so a sound sampler may fail a test this often.
FALSE_ALARM = 1e-7


def budget(epsilon, seed):
    return Budget.of(epsilon, Randomness.create(seed))


def test_shares_add_up_exactly():
    shares = budget(0.1, 1).split(0.3, 0.3, 1 / 7)
    assert sum(share.exact for share in shares) == Fraction(1, 10)


def test_delta_goes_only_to_the_shares_that_ask_for_it():
    def whole():
        return Budget.of(1, Randomness.create(1), delta=1e-6)

    assert [share.delta for share in whole().split(1, 1)] == [0, 0]
    shares = (parent := whole()).split(1, 1, 2, deltas=(1, 0, 2))
    assert [share.delta * 3_000_000 for share in shares] == [1, 0, 2]
    assert [share.exact * 4 for share in shares] == [1, 1, 2]
    with pytest.raises(RuntimeError, match="used twice"):
        parent.split(1, deltas=[1])


@pytest.mark.parametrize(
    "use",
    [
        lambda share: share.split(1, 1),
        lambda share: share.laplace("count", 1, 1),
        lambda share: share.choose("best", np.arange(2), 1),
    ],
)
def test_a_share_is_used_once(use):
    share = budget(1, 1)
    use(share)
    with pytest.raises(RuntimeError, match="used twice"):
        use(share)


@pytest.mark.parametrize(("epsilon", "sensitivity"), [(1, 1), (0.1, 3), (1 / 3, 2**16)])
def test_opendp_agrees_on_what_a_scale_costs(epsilon, sensitivity):
    share = budget(epsilon, None)
    laplace = budgets._laplace(share.scale(sensitivity))
    noisy_max = budgets._noisy_max(share.scale(2 * sensitivity))
    for measurement in (laplace, noisy_max):
        assert measurement.map(sensitivity) == pytest.approx(epsilon, rel=1e-12)
    assert sensitivity / Fraction(share.scale(sensitivity)) <= share.exact


@either_noise
def test_laplace_noise_has_its_distribution(seed):
    draws = budget(0.5, seed).laplace("count", np.zeros(20_000, np.int64), 2)
    seen = np.bincount(np.clip(draws, -15, 15) + 15)
    expected = np.diff(stats.dlaplace(0.25).cdf([-np.inf, *range(-15, 15), np.inf])) * len(draws)
    assert stats.chisquare(seen, expected).pvalue > FALSE_ALARM


def test_only_integers_get_noise():
    with pytest.raises(TypeError):
        budget(1, 1).laplace("mean", [0.5], 1)


@pytest.mark.parametrize(("sensitivity", "caught"), [(2, False), (1, True)])
def test_the_audit_sees_half_the_noise_on_a_primitive(sensitivity, caught):
    outputs = [
        budget(1, count).laplace("count", np.full(20_000, count), sensitivity) for count in (0, 2)
    ]
    assert (epsilon_shown_by(*outputs) > 1) == caught


@either_noise
def test_a_choice_errs_as_often_as_it_must(seed):
    shares = budget(1000, seed).split(*[1] * 1000)
    errors = sum(share.choose("best", np.array([4, 0]), 2) for share in shares)
    # The lower score wins if its exponential noise, of scale 4, leads by 4.
    assert stats.binomtest(errors, len(shares), np.exp(-1) / 2).pvalue > FALSE_ALARM
