"""Orders that all real rows keep, and that a release breaks."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.reports import report, text
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.utility.orders import MOST_ORDERS, broken_orders
from weka_ppdm.methods.differential.conditions import Difference, conditions

ROWS = 1000


def draws(low, high, seed=0, rows=ROWS):
    return np.random.default_rng(seed).integers(low, high, rows).astype(float)


def dates(days):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")


def table(columns):
    return ppdm.Table.from_pandas(pd.DataFrame(columns))


def shuffled(columns):
    random = np.random.default_rng(9)
    return {name: random.permutation(column) for name, column in columns.items()}


def orders(real, released=None):
    original = coded(table(real))
    return broken_orders(original, recoded(table(released or shuffled(real)), original))


def rules(real, released=None):
    return {one.rule for one in orders(real, released)}


START = draws(0, 365)
END = START + draws(0, 10, seed=1)


def test_an_order_shows_in_the_figures_the_text_and_the_report():
    real = table({"admitted": dates(START), "discharged": dates(END)})
    early = np.where(np.arange(ROWS) < 420, START - 1, END)
    release = table({"admitted": dates(START), "discharged": dates(early)})
    evaluation = ppdm.evaluate(real, release, 2, restarts=1)
    assert json.loads(json.dumps(evaluation.to_dict()))["broken_orders"] == [
        {
            "later": "discharged",
            "earlier": "admitted",
            "share": 0.42,
            "rule": "discharged >= admitted",
        }
    ]
    assert "42.0%  of released rows have 'discharged' below 'admitted'" in str(evaluation)
    assert 'give dp-synthetic --rule "discharged >= admitted"' in str(evaluation)
    assert (
        "Warning: No real row has discharged below admitted, but 42.0% of the released rows do. To "
        'keep this order, give dp-synthetic the option --rule "discharged >= admitted".'
    ) in text(report(real, release), "verdict")
    kept = ppdm.evaluate(real, real, 2, restarts=1)
    assert kept.broken_orders == () and "Broken order" not in str(kept)


def test_a_missing_value_breaks_nothing():
    real = {"a": START, "b": np.where(np.arange(ROWS) % 2, END, np.nan)}
    [found] = orders(real, {"a": [1, 1, np.nan, 1], "b": [0, 1, 0, np.nan]})
    assert (found.rule, found.share) == ("b >= a", 0.25)


def test_one_real_exception_in_a_long_table_ends_the_order():
    start = draws(0, 365, rows=100_000)
    end = start + 1
    assert rules({"a": start, "b": end}) == {"b >= a"}
    end[77] -= 2
    assert rules({"a": start, "b": end}) == set()


@pytest.mark.parametrize(
    "real",
    [
        {"a": START, "b": END + 300},
        {"a": START[:40], "b": END[:40]},
        {"a": np.where(np.arange(ROWS) < 50, START, 0), "b": END},
        {"a": START, "b": np.where(np.arange(ROWS) < 40, END, np.nan)},
        {"a": START, "b": np.full(ROWS, np.nan)},
        {"a": START, "b": np.full(ROWS, 365.0)},
        {"a": START, "b": dates(END)},
    ],
    ids=["little overlap", "few rows", "zeros", "few known", "none known", "constant", "two kinds"],
)
def test_an_order_that_holds_trivially_or_by_luck_is_left_out(real):
    assert rules(real, {"a": real["a"] + 1e15, "b": real["b"]}) == set()


def test_dates_need_less_overlap_than_numbers():
    born = draws(0, 365, rows=5000)
    assert rules({"a": born, "b": born + 250}) == set()
    assert rules({"a": dates(born), "b": dates(born + 250)}) == {"b >= a"}


def test_iris_has_no_order_worth_naming():
    iris = ppdm.read(Path(__file__).parents[2] / "arff" / "iris.arff")
    assert rules(dict(iris.to_pandas().iloc[:, :4])) == set()


def test_an_order_that_follows_from_two_others_is_left_out():
    assert rules({"a": START, "c": END + 20, "b": END}) == {"b >= a", "c >= b"}
    assert rules({"a": START, "b": START}) == {"b >= a", "a >= b"}


def test_a_released_range_breaks_nothing():
    real = {"a": START, "b": END}
    assert rules(real, dict.fromkeys("ab", pd.Categorical(["[0..400]"] * ROWS))) == set()


def test_many_orders_are_cut_short_and_all_reported():
    real = {f"x{step}": START + step for step in range(30)}
    found = orders(real)
    assert len(found) == MOST_ORDERS
    assert [one.share for one in found] == sorted((one.share for one in found), reverse=True)
    said = text(report(table(real), table(shuffled(real))), "verdict")
    assert "also breaks 17 other orders" in said and all(one.flag in said for one in found)


NAMES = ["date in", "capital-gain", "it's", 'a "b"', "$x", "2020", "inf", "not", "?", "-a", "<b>"]


@pytest.mark.parametrize("other", ["plain", "2021"])
@pytest.mark.parametrize("name", NAMES)
def test_the_rule_passes_through_a_shell_and_the_grammar(name, other):
    for earlier, later in [(name, other), (other, name)]:
        real = {earlier: START, later: END}
        [found] = orders(real)
        flag, rule = shlex.split(found.flag)
        [condition] = conditions(rule, table(real).header, "rule")
        assert (flag, condition.difference) == ("--rule", Difference(1, 0, 0, np.inf))


def test_a_shell_expands_nothing_in_the_flag():
    [found] = orders({"a": START, "b": END})
    assert replace(found, rule="b >= '$a'").flag == "--rule " + shlex.quote("b >= '$a'")
