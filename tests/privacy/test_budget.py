"""The budget and its two primitives, with OpenDP's noise and with a seed's."""

from fractions import Fraction

import numpy as np
import opendp.prelude as dp
import pytest
from scipy import stats

from tests.privacy.audit import epsilon_shown_by
from weka_ppdm.privacy.budget import Budget, rho_for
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
        lambda share: share.noisy("count", 1, 1),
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
    laplace = share._noise(share.scale(sensitivity))
    noisy_max = share._noisy_max(share.choice_scale(sensitivity))
    for measurement in (laplace, noisy_max):
        assert measurement.map(sensitivity) == pytest.approx(epsilon, rel=1e-12)
    assert sensitivity / Fraction(share.scale(sensitivity)) <= share.exact


@either_noise
def test_laplace_noise_has_its_distribution(seed):
    draws = budget(0.5, seed).noisy("count", np.zeros(20_000, np.int64), 2)
    seen = np.bincount(np.clip(draws, -15, 15) + 15)
    expected = np.diff(stats.dlaplace(0.25).cdf([-np.inf, *range(-15, 15), np.inf])) * len(draws)
    assert stats.chisquare(seen, expected).pvalue > FALSE_ALARM


def test_only_integers_get_noise():
    with pytest.raises(TypeError):
        budget(1, 1).noisy("mean", [0.5], 1)


@pytest.mark.parametrize(("sensitivity", "caught"), [(2, False), (1, True)])
def test_the_audit_sees_half_the_noise_on_a_primitive(sensitivity, caught):
    outputs = [
        budget(1, count).noisy("count", np.full(20_000, count), sensitivity) for count in (0, 2)
    ]
    assert (epsilon_shown_by(*outputs) > 1) == caught


@either_noise
def test_a_choice_errs_as_often_as_it_must(seed):
    shares = budget(1000, seed).split(*[1] * 1000)
    errors = sum(share.choose("best", np.array([4, 0]), 2) for share in shares)
    # The lower score wins if its exponential noise, of scale 4, leads by 4.
    assert stats.binomtest(errors, len(shares), np.exp(-1) / 2).pvalue > FALSE_ALARM


def concentrated(epsilon, seed, delta=1e-6):
    return Budget.of(epsilon, Randomness.create(seed), delta).concentrated()


@pytest.mark.parametrize("epsilon", [1e-3, 0.1, 1, 30])
@pytest.mark.parametrize("delta", [1e-12, 1e-6, 1e-4])
def test_opendp_agrees_on_what_rho_costs(epsilon, delta):
    share = concentrated(epsilon, None, delta)
    gaussian = share._noise(share.scale(3))
    for cost in (gaussian.map(3.0), share._noisy_max(share.choice_scale(3)).map(3)):
        assert cost == pytest.approx(rho_for(epsilon, delta), rel=1e-12)
    spent = dp.c.make_zCDP_to_approxDP(gaussian).map(3.0).epsilon(delta)
    assert 0.999 * epsilon < spent <= epsilon


@pytest.mark.parametrize("share", [budget(0.3, None), concentrated(1, None)], ids=["pure", "zCDP"])
def test_opendp_agrees_on_a_monotonic_choice(share):
    pure, scale = type(share) is Budget, share.choice_scale(2, monotonic=True)
    choice = dp.m.make_noisy_max(
        dp.vector_domain(dp.atom_domain(T="i64")),
        dp.linf_distance(T="i64", monotonic=True),
        dp.max_divergence() if pure else dp.zero_concentrated_divergence(),
        scale,
    )
    assert choice.map(2) == pytest.approx(share.amount, rel=1e-12)


@either_noise
def test_gaussian_noise_has_its_distribution(seed):
    share = concentrated(1, seed)
    weights = np.exp(-0.5 * (np.arange(-99, 100) / share.scale(1)) ** 2)
    expected = np.bincount(np.clip(np.arange(-99, 100), -12, 12) + 12, weights / weights.sum())
    draws = share.noisy("count", np.zeros(10_000, np.int64))
    seen = np.bincount(np.clip(draws, -12, 12) + 12)
    assert stats.chisquare(seen, expected * len(draws)).pvalue > FALSE_ALARM


@either_noise
def test_a_concentrated_choice_is_the_exponential_mechanism(seed):
    shares = concentrated(100, seed).split(*[1] * 1000)
    chance = 1 / (1 + np.exp(4 / shares[0].choice_scale(1)))
    errors = sum(share.choose("best", np.array([4, 0]), 1) for share in shares)
    assert stats.binomtest(errors, len(shares), chance).pvalue > FALSE_ALARM


@pytest.mark.parametrize("epsilon", [0.1, 1, 1000])
@pytest.mark.parametrize("gaussian", [False, True])
def test_a_key_of_one_row_passes_no_more_often_than_delta(epsilon, gaussian):
    share = Budget.of(epsilon, Randomness.create(1), 0.02 if gaussian else 0.01)
    share = share.concentrated(0.5) if gaussian else share
    passed = share.frequent("keys", np.repeat([1, 0, 500], 20_000)).reshape(3, -1).mean(axis=1)
    assert passed[0] <= 0.01 and passed[1] == 0 and passed[2] == 1


def test_groups_cost_the_budget_once():
    whole = budget(1, 1)
    draws = [share.noisy("count", np.zeros(9, np.int64)) for share in whole.parallel(2)]
    assert whole.spent == [("groups", 1)] and not np.array_equal(*draws)
