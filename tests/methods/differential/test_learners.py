"""What the private learners learn. tests/privacy audits them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.tables import people
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.runner.run import Runner

LEARNERS = [ppdm.DPNaiveBayes, ppdm.DPTree, ppdm.DPBoost]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda one: one.name)


def patients(rows, seed=0):
    """Ill if old, or if a smoker who was seen late. One label in twenty is wrong."""
    random = np.random.default_rng(seed)
    age, smoker = random.integers(18, 91, rows), random.choice(["yes", "no"], rows)
    seen = np.datetime64("2021-01-01") + random.integers(0, 700, rows)
    ill = (age > 70) | ((smoker == "yes") & (seen > np.datetime64("2022-06-01")))
    frame = pd.DataFrame({"age": age, "smoker": smoker, "seen": seen, "pulse": random.random(rows)})
    frame = frame.mask(random.random(frame.shape) < 0.02)
    frame["state"] = np.where(ill != (random.random(rows) < 0.05), "ill", "well")
    return frame


@each_learner
def test_a_plain_frame_needs_no_option(learner):
    model, later = learner(seed=1).fit(ppdm.Table.from_pandas(patients(20_000))), patients(2000, 1)
    test = ppdm.Table.from_pandas(later.drop(columns="state"))
    assert np.mean(np.array(model.predict(test)) == later.state) > 0.83
    np.testing.assert_allclose(model.probabilities(test).sum(axis=1), 1)
    assert model.guarantee.privacy_model.delta == 1e-8
    assert re.search(r"[<>(]=? ?(69|70|71)\b", str(model)) and "2022-0" in str(model)


@pytest.mark.parametrize("learner", [ppdm.DPNaiveBayes, ppdm.DPTree])
def test_a_tiny_budget_finds_the_one_attribute_that_tells(learner):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((400, 8)) < 0.5).assign(y=lambda x: x[5])
    table = ppdm.Table.from_pandas(frame)
    models = (learner(epsilon=0.1, seed=seed).fit(table) for seed in range(20))
    assert np.mean([one.likeliest(table) == frame.y for one in models]) > 0.97


def test_naive_bayes_counts_copies_of_an_attribute_less():
    random = np.random.default_rng(0)
    y = random.random(20_000) < 0.5
    weak, strong = y + random.normal(0, 2, len(y)), y + random.normal(0, 0.5, len(y))
    frame = pd.DataFrame({**{f"copy {at}": weak for at in range(6)}, "strong": strong, "y": y})
    table = ppdm.Table.from_pandas(frame)
    model = ppdm.DPNaiveBayes(bounds=(-8, 8), seed=1).fit(table)
    assert np.mean(model.likeliest(table) == y) > np.mean((strong > 0.5) == y) - 0.01
    assert model.weights[1:7].sum() < 3 * model.weights[7]


@pytest.mark.parametrize("seed", range(3))
def test_a_tree_predicts_what_it_prints_and_every_leaf_can_be_reached(seed):
    table = ppdm.Table.from_pandas(patients(20_000)[["age", "state"]])
    model, path, printed = ppdm.DPTree(epsilon=3, seed=seed).fit(table), {}, {}
    ages = pd.DataFrame({"age": [*np.arange(0.0, 120), np.nan]})
    for bars, text, answer in re.findall(r"^([| ]*)(age [^:\n]*)(?:: (\w+))?", str(model), re.M):
        path = {depth: one for depth, one in path.items() if depth < len(bars)}
        text = text.replace("or ?", "or age != age").replace("!= ?", "== age")
        path[len(bars)] = f"({text.replace('= ?', '!= age')})"
        reached = ages.query(" and ".join(path.values())).index
        assert len(reached)
        printed |= dict.fromkeys(reached if answer else (), answer)
    assert [printed[at] for at in ages.index] == model.predict(ppdm.Table.from_pandas(ages))


def test_rows_without_a_class_are_not_counted():
    frame = pd.DataFrame(
        {"x": [True, False] * 3000, "y": pd.array([True, False] * 300 + [None] * 5400)}
    )
    model = ppdm.DPTree(epsilon=0.1, seed=1).fit(ppdm.Table.from_pandas(frame))
    assert model.counts[0].sum() < 2000


def test_boosting_finds_the_shapes_of_a_number():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (20_000, 3))
    truth = 5000 + 100 * np.sin(x[:, 0]) + 20 * x[:, 1] ** 2
    rows = np.c_[x, truth + random.normal(0, 20, len(x))]
    table = ppdm.Table.from_numpy(rows, ["wave", "bowl", "none", "y"]).with_class("y")
    model = ppdm.DPBoost(seed=1).fit(table)
    assert np.std(model.values(table) - truth) < 0.2 * truth.std()
    assert np.mean(model.values(table) - truth) == pytest.approx(0, abs=3)
    assert re.search(r"^bowl\n  <= -2\.\d+ +\+\d+.* \+{6}", str(model), re.M)


@each_learner
def test_chunks_do_not_show_in_a_model(learner):
    table, method = people(900).drop("name"), learner(epsilon=20, seed=1)
    whole, cut = (Runner(method).fit(LocalSource.of(table, chunk_rows=x)) for x in (900, 37))
    assert whole.to_bytes() == cut.to_bytes()


@each_learner
def test_a_model_names_no_filter_of_its_table(learner):
    rows = ppdm.Table.from_pandas(
        patients(50)[["age"]].assign(y=True), relation="a-weka.filters.S42"
    )
    assert b"S42" not in learner(bounds=(0, 99)).fit(rows).to_bytes()


@pytest.mark.parametrize(
    ("target", "message"), [(None, "needs a class"), ("pay", "Use dp-boost")], ids=str
)
def test_a_class_that_it_cannot_predict_is_refused(target, message):
    with pytest.raises(ppdm.UsageError, match=message):
        ppdm.DPTree(bounds=(0, 1)).fit(people().with_class(target))


@given(
    st.lists(st.tuples(st.floats(), st.sampled_from([0, 1, np.nan])), max_size=6),
    st.sampled_from(LEARNERS),
    st.sampled_from([0.001, 1, 1e6]),
)
def test_no_value_is_ever_refused(rows, learner, epsilon):
    values = np.reshape(rows, (-1, 2))
    table = ppdm.Table.from_pandas(
        pd.DataFrame(
            {
                "x": values[:, 0],
                "y": pd.Categorical.from_codes(
                    np.nan_to_num(values[:, 1], nan=-1).astype(int), ["a", "b"]
                ),
            }
        )
    )
    model = learner(epsilon=epsilon, bounds=(0, 1), labels="y=a|b", seed=1).fit(table)
    assert np.isfinite(model.probabilities(table)).all() and "Guarantee" in str(model)
