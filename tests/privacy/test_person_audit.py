"""Both audits, on neighbours that differ by one person of many rows."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.privacy.audit import epsilon_lower_bound, questions
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential.queries.query import Query
from weka_ppdm.privacy import units
from weka_ppdm.privacy.budget import Budget, rho_for
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner import run

CAP, MANY = 3, 40
FOR_PEOPLE = {"person": "who", "max_rows": CAP, "seed": 1}
GIVEN = {"bounds": (0, 1), "labels": "ill=cold|flu", **FOR_PEOPLE}
CASES = {
    "k-means": ppdm.DPKMeans(epsilon=3, bounds=(0, 1), **FOR_PEOPLE),
    "k-means, estimated bounds": ppdm.DPKMeans(epsilon=30, **FOR_PEOPLE),
    "synthetic": ppdm.DPSynthetic(epsilon=3, **GIVEN),
    "synthetic, all from the rows": ppdm.DPSynthetic(epsilon=20, delta=1e-6, **FOR_PEOPLE),
    "bayes": ppdm.DPNaiveBayes(epsilon=3, **GIVEN),
    "tree": ppdm.DPTree(epsilon=30, **GIVEN),
    "boost": ppdm.DPBoost(epsilon=3, delta=1e-6, **GIVEN),
}


def neighbours(people=400):
    """The added person has extreme values, and labels that nobody else has."""
    random, rows = np.random.default_rng(0), 4 * people
    others = pd.DataFrame(
        {
            "who": random.permutation(np.arange(rows) // 4),
            "x": random.uniform(0.1, 0.3, rows),
            "y": random.uniform(0.1, 0.3, rows),
            "ill": random.choice(["cold", "flu"], rows),
        }
    )
    ills = ["flu", "kuru", "yaws", "flu"] * (MANY // 4)
    added = pd.DataFrame({"who": -1, "x": 0.97, "y": 1.0, "ill": ills})
    frames = others, pd.concat([others, added], ignore_index=True)
    return [ppdm.Table.from_pandas(frame).with_class("ill") for frame in frames]


@pytest.fixture
def no_cap(monkeypatch):
    monkeypatch.setattr(units, "capped", lambda source, *_: source)


def replay(learn, epsilon, delta, monkeypatch):
    """Assert that the person moves each statistic by `CAP` rows at most, and that this is paid."""
    opened, opening = [], Budget.of
    monkeypatch.setattr(Budget, "of", lambda *given: opened.append(opening(*given)) or opened[-1])
    table, neighbour = neighbours()
    with questions() as asked:
        first = learn(table)
    with questions(asked, CAP) as asked_again:
        second = learn(neighbour)
    for one, other in zip(asked, asked_again, strict=True):
        one.check_against(other, CAP)
    assert first == second
    spent = sum(amount for _, amount in opened[0].spent)
    if asked[0].bounds == "squares":
        selects = any(one.purpose == "labels" for one in asked)
        assert spent * CAP**2 == Fraction(rho_for(epsilon, delta / (1 + selects)))
    else:
        assert spent * CAP == epsilon


def replay_method(method, monkeypatch):
    # A seed's stream follows from the rows.
    monkeypatch.setattr(run, "randomness_for", lambda *_: Randomness.create(7))
    cost = method.cost
    replay(lambda table: method.fit(table).to_bytes(), cost.epsilon, cost.delta, monkeypatch)


@pytest.mark.parametrize("case", CASES)
def test_a_person_is_seen_through_noise_alone(case, monkeypatch):
    replay_method(CASES[case], monkeypatch)


@pytest.mark.parametrize("case", ["k-means", "synthetic, all from the rows", "bayes"])
def test_the_replay_catches_a_missing_cap(case, no_cap, monkeypatch):
    with pytest.raises(AssertionError):
        replay_method(CASES[case], monkeypatch)


def answers(table, seed, **asked):
    query = Query(person="who", max_rows=CAP, bounds=(0, 1), **asked)
    rows = query.screened(LocalSource.of(table))
    plan = query.planned(rows.header)
    return plan.results(rows, Budget.paying(plan.cost, Randomness.create(seed)))


@pytest.mark.parametrize("statistic", ["sum", "mean", "median"])
def test_a_query_sees_a_person_through_noise_alone(statistic, monkeypatch):
    asked = {"statistic": statistic, "attributes": "x", "by": "ill", "epsilon": 3}
    replay(lambda table: answers(table, 7, **asked), 3, 1e-8, monkeypatch)


def shown_by_counts():
    def counted(table, seed):
        return answers(table, seed, statistic="count", epsilon=1)[0]["value"]

    return epsilon_lower_bound(counted, *neighbours(5), 400)


def shown_by_centres():
    def fitted(table, seed):
        method = replace(CASES["k-means"], epsilon=1, algorithm="lloyd", clusters=1, seed=seed)
        return method.fit(table).sizes

    return epsilon_lower_bound(fitted, *neighbours(5), 200)


@pytest.fixture
def one_round(monkeypatch):
    monkeypatch.setattr("weka_ppdm.methods.differential.papers.ROUNDS", 1)


@pytest.mark.slow
@pytest.mark.parametrize("shown", [shown_by_counts, shown_by_centres])
def test_a_person_passes_the_statistical_audit(shown, one_round):
    assert shown() <= 1


@pytest.mark.parametrize("shown", [shown_by_counts, shown_by_centres])
def test_the_statistical_audit_catches_a_missing_cap(shown, one_round, no_cap):
    assert shown() > 1


def test_the_statistical_audit_catches_noise_for_one_row(monkeypatch):
    monkeypatch.setattr(Budget, "paying", lambda cost, x: replace(Budget.of(1, x), max_rows=CAP))
    assert shown_by_counts() > 1


@pytest.mark.parametrize("gaussian", [False, True])
@pytest.mark.parametrize("own", [[8], [1] * 8], ids=["one label", "eight labels"])
def test_a_persons_own_labels_pass_within_delta(own, gaussian):
    def passed(seed):
        budget = Budget.of(40, Randomness.create(seed), 0.1 * (1 + gaussian), max_rows=8)
        budget = budget.concentrated(0.5) if gaussian else budget
        return budget.frequent("labels", np.array(own)).any()

    assert np.mean([passed(seed) for seed in range(300)]) <= 0.1


def test_the_cap_chooses_evenly_and_whatever_other_people_have():
    table, neighbour = neighbours(50)

    def kept(rows, seed):
        lots = Randomness.create(seed)
        return units.capped(LocalSource.of(rows), "who", CAP, lots).collect("").row_numbers

    assert list(kept(neighbour, 0)[:-CAP]) == list(kept(table, 0))
    shares = np.bincount(np.concatenate([kept(table, seed) for seed in range(200)])) / 200
    assert np.abs(shares - CAP / 4).max() < 0.15
