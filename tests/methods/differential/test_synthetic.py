"""Synthetic rows that an analyst can believe. tests/privacy audits them."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import weka_ppdm as ppdm
from tests.support import assert_refused, run_cli
from weka_ppdm.methods.differential.synthetic.inference import Estimate, Measurement
from weka_ppdm.methods.differential.synthetic.network import Elimination

ROWS = 6000


def stays(rows=ROWS):
    random = np.random.default_rng(0)
    sex, days = random.choice(["F", "M"], rows), random.geometric(0.25, rows) - 1
    admitted = np.datetime64("2022-01-01") + random.integers(0, 730, rows)
    return pd.DataFrame(
        {
            "age": random.integers(18, 91, rows),
            "sex": sex,
            "pregnant": np.where((sex == "F") & (random.random(rows) < 0.2), "yes", "no"),
            "admitted": admitted.astype(str),
            "discharged": (admitted + days).astype(str),
            "illness": random.choice(["flu", "cold", "gout"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def command(frame, folder, *options):
    frame.to_csv(folder / "in.csv", index=False)
    return run_cli(
        "protect",
        "dp-synthetic",
        folder / "in.csv",
        "-o",
        folder / "out.csv",
        "--seed",
        1,
        *options,
    )


def released(frame, folder, *options):
    result = command(frame, folder, *options)
    assert result.returncode == 0, result.stderr
    return pd.read_csv(folder / "out.csv"), result


def length_of_stay(frame):
    return (pd.to_datetime(frame.discharged) - pd.to_datetime(frame.admitted)).dt.days


@pytest.mark.slow
def test_a_plain_csv_needs_no_option(tmp_path):
    real = stays()
    real.loc[:2, "illness"] = ["kuru", "leprosy", "kuru"]
    new, result = released(real, tmp_path)
    assert list(new) == list(real) and set(new.illness) == {"flu", "cold", "gout"}
    assert new.age.dtype == int and new.age.mean() == pytest.approx(real.age.mean(), abs=2)
    assert new.admitted.str.fullmatch(r"202\d-\d\d-\d\d").all()
    assert "(delta = 1e-08)" in result.stdout and "kuru" not in result.stdout
    stated = ppdm.read(tmp_path / "out.csv").guarantees[0].parameters["bounds"]
    assert ",admitted=202" in stated
    again = ppdm.DPSynthetic(bounds=stated, seed=1).protect(ppdm.read(tmp_path / "in.csv"))
    assert again.guarantees[0].parameters["bounds"] == stated


@pytest.mark.slow
def test_many_rare_labels_are_pooled(tmp_path):
    real = stays()[["age", "illness"]]
    real.loc[:1199, "illness"] = [f"syndrome {number % 200}" for number in range(1200)]
    new, _ = released(real, tmp_path)
    assert (new.illness == "other").mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    ("name", "texts"),
    [("illness", ["flu"] * 1199 + ["kuru"]), ("sex", [f"kind {number}" for number in range(600)])],
)
def test_a_lost_class_or_most_rows_lost_is_refused(name, texts, tmp_path):
    real = stays().assign(**{name: np.resize(texts, ROWS)})
    assert_refused(command(real, tmp_path), "--labels")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.slow
def test_text_that_identifies_is_left_out_under_any_heading(tmp_path):
    real = stays()[["age", "illness"]]
    real.insert(0, "x", [f"Customer {number} rang twice" for number in range(ROWS)])
    new, result = released(real, tmp_path)
    assert list(new) == ["age", "illness"] and "Left out 'x'" in result.stderr
    assert "Covers:            age, illness" in result.stdout


@pytest.mark.slow
def test_later_rows_get_the_selected_labels(tmp_path):
    real, state = stays()[["age", "illness"]], tmp_path / "state"
    released(real, tmp_path, "--save-state", state)
    later = real[:50].assign(illness=["kuru", *real.illness[1:50]])
    new, _ = released(later, tmp_path, "--state", state, "--later", "pass", "--force")
    assert list(new.illness[1:]) == list(later.illness[1:]) and new.illness[0] != "kuru"


@pytest.mark.slow
def test_every_row_obeys_the_rules_and_differences_are_kept(tmp_path):
    rules = ["0 <= discharged - admitted <= 21", "not (sex = M and pregnant = yes)", "age >= 20"]
    new, _ = released(stays(), tmp_path, *itertools.chain(*(("--rule", x) for x in rules)))
    assert not ((new.sex == "M") & (new.pregnant == "yes")).any() and new.age.min() == 20
    assert (new.pregnant == "yes").mean() == pytest.approx(0.1, abs=0.02)
    before, after = length_of_stay(stays()), length_of_stay(new)
    assert after.between(0, 21).all() and after.mean() == pytest.approx(before.mean(), abs=0.3)
    assert (after == 0).mean() == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    "rule", ["a <= b <= c", "c >= b and b >= a and c >= a", "a - b <= 0 and b < c + 0.01"]
)
def test_a_chain_of_rules_keeps_decimals_and_both_gaps(rule):
    steps = np.random.default_rng(0).uniform([0, 0, 5], [900, 2, 6], (ROWS, 3))
    table = ppdm.Table.from_numpy(steps.cumsum(axis=1).round(1), ["a", "b", "c"])
    new = ppdm.DPSynthetic(rule=rule, bounds=(0, 905), seed=1).protect(table).table.to_numpy()
    assert (new == new.round(1)).all() and new.max() <= 905 and np.diff(new).min() >= 0
    np.testing.assert_allclose(np.diff(new).mean(axis=0), [1, 5.5], atol=0.1)


@pytest.mark.parametrize(
    ("rule", "message"),
    [("age > 500", "Hardly any synthetic row obeys"), ("agee > 5", "Did you mean 'age'?")],
)
def test_a_rule_that_cannot_be_met_is_refused(rule, message, tmp_path):
    result = command(stays()[["age"]], tmp_path, "--rule", rule)
    assert result.returncode and message in result.stderr and not (tmp_path / "out.csv").exists()


def test_a_misspelt_label_in_a_rule_gets_a_notice(tmp_path):
    _, result = released(stays()[["sex", "illness"]], tmp_path, "--rule", "sex != male")
    assert "The rule names 'male'" in result.stderr


def test_an_odds_ratio_between_flags_is_kept():
    random = np.random.default_rng(0)
    smoker = random.random(ROWS) < 0.2
    rows = np.column_stack([smoker, random.random(ROWS) < np.where(smoker, 0.45, 0.2)])

    def odds_ratio(rows):
        (a, b), (c, d) = pd.crosstab(*rows.T).to_numpy()
        return a * d / b / c

    new = ppdm.DPSynthetic(seed=1).protect(ppdm.Table.from_numpy(rows)).table.to_numpy()
    assert odds_ratio(new) == pytest.approx(odds_ratio(rows), rel=0.07)


@pytest.mark.slow
def test_a_rare_class_keeps_its_signal():
    random = np.random.default_rng(0)
    x = random.normal(size=(50_000, 5))
    y = random.random(len(x)) < 1 / (1 + np.exp(5.2 - 0.9 * x[:, 1] + 0.7 * x[:, 3]))
    new = ppdm.DPSynthetic(seed=1).protect(ppdm.Table.from_numpy(np.c_[x, y])).table.to_numpy()
    real, synthetic = (
        roc_auc_score(y, LogisticRegression().fit(rows[:, :-1], rows[:, -1]).decision_function(x))
        for rows in (np.c_[x, y], new)
    )
    assert synthetic > real - 0.03


@given(st.lists(st.sets(st.integers(0, 4), min_size=1, max_size=3), max_size=6), st.integers(0, 99))
def test_elimination_gives_the_marginals_of_the_whole_table(cliques, seed):
    sizes, random = [2, 3, 1, 2, 4], np.random.default_rng(seed)
    cliques = {tuple(sorted(one)) for one in cliques}
    factors = {one: random.random([sizes[at] for at in one]) + 0.01 for one in sorted(cliques)}
    whole = np.ones(sizes)
    for clique, factor in factors.items():
        whole = whole * factor.reshape([n if at in clique else 1 for at, n in enumerate(sizes)])
    order = Elimination(sizes, factors)
    chances, log_total = order.conditionals({x: np.log(one) for x, one in factors.items()})
    assert log_total == pytest.approx(np.log(whole.sum()))
    for clique, table in zip(factors, order.marginals(chances, factors), strict=True):
        others = tuple(at for at in range(5) if at not in clique)
        np.testing.assert_allclose(table, whole.sum(axis=others) / whole.sum())


def test_tables_that_disagree_are_weighed_by_their_noise():
    estimate = Estimate([np.full(2, 0.5)] * 2, 10_000, [])
    estimate.add(Measurement(estimate.whole((0,)), np.array([3000.0, 7000]), 1))
    estimate.add(Measurement(estimate.whole((0, 1)), np.array([[3000.0, 1000], [1000, 5000]]), 1))
    bins = estimate.fitted(steps=500).drawn(10_000, np.random.default_rng(0))
    # The first table has two thirds of the weight, since its counts are not sums of two.
    expected = [2667, 667, 1333, 5333]
    np.testing.assert_allclose(np.bincount(2 * bins[0] + bins[1]), expected, atol=10)


def test_a_rule_leaves_each_attribute_its_own_gaps_step_and_range():
    random = np.random.default_rng(0)
    billed = random.integers(500, 1001, ROWS).astype(float)
    paid = np.where(random.random(ROWS) < 0.3, np.nan, (billed * random.random(ROWS)).round(2))
    table = ppdm.Table.from_numpy(np.c_[paid, billed], ["paid", "billed"])
    paid, billed = ppdm.DPSynthetic(rule="paid <= billed", seed=1).protect(table).table.columns
    assert np.isnan(paid).mean() == pytest.approx(0.3, abs=0.04) and not (paid > billed).any()
    assert (billed % 1 == 0).all() and billed.min() > 450 and billed.max() < 1050


@pytest.mark.slow
@pytest.mark.parametrize("label", ["ann{}@example.org", "Mary Ann Smith-{}"])
def test_frequent_labels_that_identify_are_left_out_too(label, tmp_path):
    real = stays()[["age", "illness"]]
    real.insert(0, "seen by", np.resize([label.format(x) for x in "ABCD"], ROWS))
    new, result = released(real, tmp_path)
    assert list(new) == ["age", "illness"] and "Left out 'seen by'" in result.stderr


def test_a_number_that_few_rows_have_is_found():
    random = np.random.default_rng(0)
    rows = np.c_[random.integers(18, 91, ROWS), random.normal(140, 4, ROWS).round(1)]
    rows[random.random(ROWS) > 0.1, 1] = np.nan
    for seed in range(5):
        new = ppdm.DPSynthetic(seed=seed).protect(ppdm.Table.from_numpy(rows)).table.columns[1]
        assert np.nanmean(new) == pytest.approx(140, abs=1)


def test_no_cell_of_a_frame_decides_between_two_releases():
    def release(values):
        table = ppdm.Table.from_pandas(pd.DataFrame({"x": values, "y": np.arange(len(values)) % 9}))
        return ppdm.DPSynthetic(epsilon=5, seed=1).protect(table).table

    with pytest.raises(ppdm.DataError, match="'x' mixes text with other types"):
        release([1, 2, 3] * 900 + ["x"])
    with pytest.raises(ppdm.DataError, match="'x' mixes text with other types"):
        release(["1", "2", "3"] * 900 + ["x"])
    with pytest.raises(ppdm.UsageError, match="cannot protect 'x', which is string"):
        release([f"{number}@example.org" for number in range(10)] + [None] * 2000)
    days = pd.Series(pd.to_datetime(stays().admitted))
    timed = days.where(days.index > 0, days + pd.Timedelta(hours=1))
    assert release(days).header == release(timed).header


def test_a_huge_budget_does_no_harm():
    random = np.random.default_rng(0)
    y = random.integers(0, 5, 1500)
    x = random.normal(y[:, None] * [4, 4, 0, 0, 0, 0], 1) + random.normal(size=(1500, 1))
    table = ppdm.Table.from_pandas(pd.DataFrame(x).assign(y=list(map("abcde".__getitem__, y))))
    new = ppdm.DPSynthetic(epsilon=1e6, seed=1).protect(table).table.to_numpy()
    assert LogisticRegression(max_iter=2000).fit(new[:, :-1], new[:, -1]).score(x, y) > 0.9
