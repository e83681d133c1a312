"""Every central mechanism under both audits, which must also catch the leaks that are planted."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.privacy.audit import epsilon_lower_bound, questions
from tests.support import assert_same_table
from tests.tables import people
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.table import concatenate
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential import base, papers, synopsis
from weka_ppdm.methods.differential.cube import Cube
from weka_ppdm.privacy import public
from weka_ppdm.privacy.budget import Budget, rho_for
from weka_ppdm.privacy.histograms.search import histograms
from weka_ppdm.privacy.labels import label_uses
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.selection import selected
from weka_ppdm.runner.run import Runner

PAPERS = ["lloyd", "subsets", "plusplus", "grid", "outliers"]
BOUNDS = (-5, 30)
CASES = {
    "auto, one cell": ppdm.DPKMeans(epsilon=0.01, bounds=BOUNDS),
    "auto, grid": ppdm.DPKMeans(clusters=3, bounds=BOUNDS, attributes="age,pay"),
    "auto, tree": ppdm.DPKMeans(clusters=5, epsilon=3, bounds=BOUNDS),
    "auto, estimated bounds": ppdm.DPKMeans(epsilon=10, bounds={"age": BOUNDS}),
    **{name: ppdm.DPKMeans(clusters=3, bounds=BOUNDS, algorithm=name) for name in PAPERS},
    "halving": ppdm.DPKMeans(bounds=BOUNDS, algorithm="grid", schedule="halving"),
    "synthetic": ppdm.DPSynthetic(epsilon=3, bounds=BOUNDS),
    "synthetic, no class": ppdm.DPSynthetic(epsilon=3, bounds=BOUNDS, attributes="1-3"),
    "synthetic, one attribute": ppdm.DPSynthetic(attributes="group"),
    "synthetic, estimated bounds": ppdm.DPSynthetic(epsilon=10),
    "synthetic, Gaussian": ppdm.DPSynthetic(epsilon=3, delta=1e-6, bounds=BOUNDS),
    "synthetic, Gaussian, estimated": ppdm.DPSynthetic(epsilon=10, delta=1e-6),
    "synthetic, rules, estimated": ppdm.DPSynthetic(epsilon=10, rule="pay - age <= 3"),
}
STRANGERS = [(1e300, -np.inf, 0, 2), (np.nan,) * 4, (30, 30, 30, 0), (7.5, 3, 11, 1)]


def with_row(table, values):
    columns = Columns.of([np.array([value], dtype=float) for value in values])
    return concatenate([table, replace(table, columns=columns, weights=np.array([1e6]))])


def replay(method, table, neighbour):
    """Assert that the method learns nothing of one row but through noise of the right size."""

    def release(rows):
        randomness = Randomness.create(7)
        return Runner(method).release(LocalSource.of(rows), randomness=randomness).whole()

    with questions() as asked:
        first = release(table)
    with questions(asked) as asked_again:
        second = release(neighbour)
    for one, other in zip(asked, asked_again, strict=True):
        one.check_against(other)
    assert_same_table(first.table, second.table)
    assert first.guarantees == second.guarantees
    assert first.state.to_bytes() == second.state.to_bytes()


@pytest.mark.parametrize("case", CASES)
def test_rows_are_seen_through_noise_alone(case):
    table = people(900).drop("name")
    for stranger in STRANGERS:
        replay(CASES[case], table, with_row(table, stranger))


@pytest.mark.parametrize("case", [case for case in CASES if "estimated" not in case])
def test_an_empty_table_is_a_neighbour_too(case):
    empty = people().drop("name").take(slice(0))
    replay(CASES[case], empty, with_row(empty, STRANGERS[-1]))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("seed", [None, 1], ids=["opendp", "seeded"])
def test_the_shares_add_up_to_epsilon(case, seed, monkeypatch):
    opened, opening = [], Budget.of
    monkeypatch.setattr(Budget, "of", lambda *given: opened.append(opening(*given)) or opened[-1])
    replace(CASES[case], seed=seed).protect(people(900), drop="name")
    (budget,) = opened
    epsilon, delta = (cost := CASES[case].cost).epsilon, cost.delta
    assert (budget.amount, float(budget.delta)) == (epsilon, delta)
    whole = Fraction(rho_for(epsilon, delta)) if delta else budget.exact
    assert sum(amount for _, amount in budget.spent) == whole


def test_a_rare_class_is_seen_through_noise_alone():
    table = people(3000).drop("name")
    table = table.with_columns({3: (np.arange(3000) % 25 == 0).astype(float)})
    replay(ppdm.DPSynthetic(epsilon=5, bounds=BOUNDS), table, with_row(table, STRANGERS[-1]))


def illnesses(*rare):
    """As a CSV is read: the header lists what the rows have."""
    texts = ["flu"] * 400 + ["cold"] * 300 + ["gout"] * 3 + list(rare)
    return ppdm.Table.from_pandas(pd.DataFrame({"ward": "A", "illness": texts}))


@pytest.mark.parametrize("label", ["flu", "gout", "kuru"])
def test_selected_labels_are_seen_through_noise_alone(label):
    replay(ppdm.DPSynthetic(epsilon=3), illnesses(), illnesses(label))


def test_selection_spends_no_more_than_its_half_of_delta(monkeypatch):
    spent, frequent = [], Budget.frequent
    monkeypatch.setattr(Budget, "frequent", lambda *x: spent.append(x[0]) or frequent(*x))
    ppdm.DPSynthetic(epsilon=3, delta=1e-6, seed=1).protect(illnesses())
    assert sum(share.delta for share in spent) == Fraction(1, 2_000_000)
    assert sum(amount for _, amount in spent[0].spent) == Fraction(rho_for(3, 5e-7))


@pytest.mark.slow
def test_selected_labels_pass_the_statistical_audit():
    def run(table, seed):
        use = label_uses(LocalSource.of(table), [1])[0]
        budget = Budget.of(1, Randomness.create(seed), 2e-3).concentrated(0.5)
        found = selected(use.attribute.labels, use.counts, len(table), budget)
        return ["gout" in found.labels, "kuru" in found.labels, found.pooled]

    # With these, gout is at the threshold.
    near = ["gout"] * 10
    assert epsilon_lower_bound(run, illnesses(*near), illnesses(*near, "gout"), 600) <= 1
    assert epsilon_lower_bound(run, illnesses(), illnesses("kuru"), 600) <= 1


def line(*values):
    return ppdm.Table.from_numpy(np.array(values, dtype=float)[:, None])


STRANGER = 0.77
FEW = line(0.1, 0.15, 0.2), line(0.1, 0.15, 0.2, STRANGER)


@pytest.fixture
def one_round(monkeypatch):
    """The last round hides what the others did, so the audit is keenest with one."""
    monkeypatch.setattr(papers, "ROUNDS", 1)


def shown_by(method, tables=FEW, runs=600):
    def run(table, seed):
        state = replace(method, seed=seed).fit(table)
        if isinstance(method, ppdm.DPSynthetic):
            return [
                state.row_count,
                state.fine_counts[state.edges > 0.5].sum(),
                *state.bounds.ravel(),
            ]
        nearest = np.abs(state.centroids - STRANGER).min()
        return [nearest, state.centroids.mean(), state.sizes.sum(), *state.bounds.ravel()]

    return epsilon_lower_bound(run, *tables, runs)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["auto", *PAPERS])
def test_k_means_passes_the_statistical_audit(algorithm, one_round):
    method = ppdm.DPKMeans(epsilon=0.5, bounds=(0, 1), algorithm=algorithm)
    assert shown_by(method, runs=300 if algorithm == "auto" else 600) <= 0.5


@pytest.mark.slow
@pytest.mark.parametrize("delta", [0, 1e-6])
def test_synthetic_rows_pass_the_statistical_audit(delta):
    assert shown_by(ppdm.DPSynthetic(bounds=(0, 1), delta=delta), runs=300) <= 1


@pytest.mark.slow
def test_estimated_bounds_pass_the_statistical_audit():
    # The rows at 100 are just too few for their bin to count, unless the noise helps.
    tables = [line(*[0.3] * 300, *[100] * count) for count in (24, 25)]

    def run(table, seed):
        budget = Budget.of(1, Randomness.create(seed))
        [found] = histograms(LocalSource.of(table), [0], np.full((2, 1), np.nan), budget, 300)
        return [*found.bounds, found.counts[found.edges[1:] > 50].sum()]

    assert epsilon_lower_bound(run, *tables, 300) <= 1


def test_the_tree_passes_the_statistical_audit(monkeypatch):
    monkeypatch.setattr(synopsis, "CELLS_IN_A_PASS", 2**8)

    def run(table, seed):
        cube = Cube(LocalSource.of(table), [0], np.array([[0.0], [1.0]]))
        shape, counts = Budget.of(2, Randomness.create(seed)).split(1, 1)
        return synopsis.privtree(cube, shape, counts, np.arange(1)).widths.min()

    assert epsilon_lower_bound(run, line(*[0.3] * 12), line(*[0.3] * 13), 600) <= 1


def bounds_from_the_data(monkeypatch):
    def of_the_rows(self, source):
        return public.bounds_of_rows(source, self.bounded(source.header))

    monkeypatch.setattr(base.PrivateScheme, "given_bounds", of_the_rows)


def starts_from_the_data(monkeypatch):
    def start(cube, clusters, budget, random):
        return papers.Start(cube.points(cube.source.collect("")).T[-clusters:])

    monkeypatch.setitem(papers._STARTS, "grid", start)


def too_little_noise(monkeypatch):
    monkeypatch.setattr(Budget, "scale", lambda self, size: size / self.amount / 10)


@pytest.mark.slow
@pytest.mark.parametrize("plant", [bounds_from_the_data, starts_from_the_data, too_little_noise])
def test_the_statistical_audit_catches_a_planted_leak(plant, monkeypatch, one_round):
    plant(monkeypatch)
    assert shown_by(ppdm.DPKMeans(epsilon=0.5, bounds=(0, 1), algorithm="grid")) > 0.5


def half_the_sensitivity(monkeypatch):
    def noisy(budget, purpose, statistics, sensitivity=1):
        return budget.noisy_series(purpose, sensitivity // 2 or 1)(statistics)

    monkeypatch.setattr(Budget, "noisy", noisy)


@pytest.mark.parametrize(
    "plant", [bounds_from_the_data, starts_from_the_data, half_the_sensitivity]
)
def test_the_replay_catches_a_planted_leak(plant, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(AssertionError):
        replay(ppdm.DPKMeans(bounds=(0, 1), algorithm="grid"), *FEW)
