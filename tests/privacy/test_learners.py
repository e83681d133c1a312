"""The private learners under both audits."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.privacy.audit import epsilon_lower_bound, questions
from tests.privacy.test_audit import BOUNDS, STRANGERS, illnesses, with_row
from tests.tables import people
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential.learners import boosting
from weka_ppdm.privacy.budget import Budget, rho_for
from weka_ppdm.privacy.randomness import Randomness

LEARNERS = [ppdm.DPNaiveBayes, ppdm.DPTree, ppdm.DPBoost]
SETTINGS = {
    "one split": {"epsilon": 0.02, "bounds": BOUNDS},
    "some attributes": {"epsilon": 0.3, "bounds": BOUNDS},
    "ample": {"epsilon": 30, "bounds": BOUNDS},
    "estimated bounds": {"epsilon": 10},
    "with delta": {"epsilon": 3, "delta": 1e-6, "bounds": BOUNDS},
}
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda one: one.name)


def fitted(learner, table):
    return vars(learner.learn(LocalSource.of(table), Randomness.create(7)))


def replay(learner, table, neighbour):
    with questions() as asked:
        first = fitted(learner, table)
    with questions(asked) as asked_again:
        second = fitted(learner, neighbour)
    for one, other in zip(asked, asked_again, strict=True):
        one.check_against(other)
    np.testing.assert_equal(first, second)


@each_learner
@pytest.mark.parametrize("setting", SETTINGS)
def test_rows_are_seen_through_noise_alone(learner, setting):
    table = people(900).drop("name")
    for stranger in STRANGERS:
        replay(learner(**SETTINGS[setting]), table, with_row(table, stranger))


@each_learner
def test_an_empty_table_and_a_new_label_are_neighbours_too(learner):
    empty = people().drop("name").take(slice(0))
    replay(learner(bounds=BOUNDS), empty, with_row(empty, STRANGERS[-1]))
    replay(learner(epsilon=3, delta=1e-6), illnesses(), illnesses("kuru"))


@pytest.mark.parametrize("target", ["pay", "two classes"])
def test_boosting_sees_any_class_through_noise_alone(target):
    table = people(900).drop("name")
    if target == "pay":
        table = table.with_class("pay")
    else:
        *others, group = table.header.attributes
        header = replace(table.header, attributes=(*others, replace(group, labels=("a", "b"))))
        table = table.with_columns({3: table.columns[3] % 2}, header)
    for stranger in [(1e300, -np.inf, 0, 1), (30, 30, 30, 0), (np.nan, 7, np.nan, 1)]:
        replay(ppdm.DPBoost(bounds=BOUNDS), table, with_row(table, stranger))


def test_the_replay_catches_residuals_that_are_not_clipped(monkeypatch):
    sums = boosting._sums
    monkeypatch.setattr(boosting, "_sums", lambda *given: 2 * sums(*given))
    table = people(900).drop("name")
    with pytest.raises(AssertionError, match="residuals"):
        replay(ppdm.DPBoost(bounds=BOUNDS), table, with_row(table, STRANGERS[-1]))


@each_learner
@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("seed", [None, 1], ids=["opendp", "seeded"])
def test_the_shares_add_up_to_the_budget(learner, setting, seed, monkeypatch):
    opened, opening = [], Budget.of
    monkeypatch.setattr(Budget, "of", lambda *given: opened.append(opening(*given)) or opened[-1])
    cost = learner(seed=seed, **SETTINGS[setting]).fit(people(900)).guarantee.privacy_model
    [budget] = opened
    whole = Fraction(rho_for(cost.epsilon, cost.delta)) if cost.delta else budget.exact
    assert (budget.amount, float(budget.delta)) == (SETTINGS[setting]["epsilon"], cost.delta)
    assert sum(amount for _, amount in budget.spent) == whole


def shown_by(learner, rows, runs=250):
    """The epsilon that shows in the prediction for one row that is unlike all others."""
    table = people(rows).drop("name").keep([0, 3])
    neighbour = with_row(table, (29, 0))
    stranger = neighbour.take(slice(-1, None))

    def run(table, seed):
        fit = learner.learn(LocalSource.of(table), Randomness.create(seed))
        return learner.chances(fit, stranger.keep([0]))

    return epsilon_lower_bound(run, table, neighbour, runs)


@pytest.mark.slow
@each_learner
@pytest.mark.parametrize("rows", [6, 300])
def test_a_learner_passes_the_statistical_audit(learner, rows, monkeypatch):
    monkeypatch.setattr(boosting, "ROUNDS", 3)
    assert shown_by(learner(bounds=BOUNDS), rows) <= 1


@pytest.mark.slow
@each_learner
def test_the_statistical_audit_catches_a_learner_with_far_too_much_budget(learner, monkeypatch):
    monkeypatch.setattr(boosting, "ROUNDS", 3)
    assert shown_by(learner(epsilon=1000, bounds=BOUNDS), 6, runs=100) > 1
