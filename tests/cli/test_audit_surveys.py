"""Risk from survey weights, population uniques, and other tools' blanks and stars."""

import json
import math
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import nbinom

import weka_ppdm as ppdm
from tests.cli.test_audit import audited
from tests.support import assert_refused, run_cli
from weka_ppdm.evaluation.risk.survey import individual_risks
from weka_ppdm.evaluation.risk.uniques import population_uniques

SURVEY = "town,sex,home,w\na,f,1,100\na,m,1,30\na,m,2,50.5\nb,f,3,1\n"


def table(**columns):
    return ppdm.Table.from_pandas(pd.DataFrame(columns))


def exact_risk(rows, weight):
    """The mean of 1 / F, summed over the people of the class who were not sampled."""
    unseen = np.arange(60 * int(weight))
    return float(np.sum(nbinom.pmf(unseen, rows, rows / weight) / (rows + unseen)))


def test_unequal_weights_against_the_negative_binomial_sum():
    random = np.random.default_rng(0)
    groups = random.permutation(np.repeat(np.arange(60), random.choice([1, 2, 3, 4, 9], 60)))
    weights = 1 + random.random(len(groups)) * 10.0 ** (groups % 4 - 1)
    found = ppdm.audit(table(group=groups, w=weights), "group", weight="w")
    rows, population = np.bincount(groups)[groups], np.bincount(groups, weights)[groups]
    exact = np.array(list(map(exact_risk, rows, population)))
    risks = found.row_risks.to_pandas()
    assert risks["sample_count"].tolist() == rows.tolist()
    assert risks["population_count"].to_numpy() == pytest.approx(population)
    ratios = risks["risk"].to_numpy() / exact
    assert ratios[rows <= 2] == pytest.approx(1, abs=1e-9)
    assert 1 < ratios[rows > 2].min() < ratios[rows > 2].max() < 1.07
    assert found.survey.expected_reidentifications == pytest.approx(risks["risk"].sum())


@pytest.mark.parametrize("excess", [0, 1e-15, 1e-9, 0.99e-4, 1.01e-4])
def test_weights_near_one_keep_their_digits(excess):
    rows = np.array([1, 2])
    exact = [exact_risk(count, count * (1 + excess)) for count in rows]
    assert individual_risks(rows, rows * (1.0 + excess)) == pytest.approx(exact, abs=1e-10)


@pytest.mark.slow
def test_a_survey_from_the_command_line():
    Path("a.csv").write_text(SURVEY)
    Path("a.csv").chmod(0o600)
    options = ["--quasi", "town,sex", "--weight", "w", "--household", "home"]
    figures = audited("a.csv", *options, "--risks", "risks.csv")
    alone, pair = math.log(100) / 99, exact_risk(2, 80.5)
    first = 1 - (1 - alone) * (1 - pair)
    written = pd.read_csv("risks.csv")
    assert written["row"].tolist() == [1, 2, 3, 4]
    assert written["risk"].tolist() == pytest.approx([alone, pair, pair, 1])
    assert written["household_risk"].tolist() == pytest.approx([first, first, pair, 1])
    assert os.name == "nt" or not Path("risks.csv").stat().st_mode & 0o077
    survey = figures["survey"]
    assert (figures["k"], figures["unchecked"], survey["population"]) == (1, ["home", "w"], 181.5)
    assert survey["global_risk"] == pytest.approx((alone + 2 * pair + 1) / 4)
    assert survey["expected_household_reidentifications"] == pytest.approx(2 * first + pair + 1)
    same = ppdm.audit(ppdm.read("a.csv"), "town,sex", weight="w", household="3")
    assert json.loads(json.dumps(same.to_dict())) == figures
    assert "182 people, by w" in str(same)
    assert_refused(run_cli("audit", "a.csv", *options, "--risks", "risks.csv"), "--force")
    over_input = run_cli("audit", "a.csv", *options, "--risks", "a.csv", "--force")
    assert_refused(over_input, "already used", code=2)


def test_households_without_weights_are_a_census():
    found = ppdm.audit(table(x=[1, 1, 2, 2], home=[1, 1, 2, 3]), "x", household="home")
    assert found.row_risks.to_pandas()["household_risk"].tolist() == [0.75, 0.75, 0.5, 0.5]


@pytest.mark.parametrize("weight", [np.nan, 0, -3, 0.999, np.inf])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(ppdm.DataError, match=r"'w' is \S+ in row 2,.* from 1 to"):
        ppdm.audit(table(x=[1, 1], w=[5, weight]), "x", weight="w")


@pytest.mark.parametrize(
    ("row", "arguments", "words", "code"),
    [
        ("b,f,4,many\nb,f,5,7", ["--weight", "w"], "not a number", 1),
        ("b,f,,2", ["--household", "home"], "missing in row 5", 1),
        ("", ["--weight", "w", "--household", "w"], "both the weight and", 2),
        ("", ["--risks", "r.csv"], "needs --weight", 2),
        ("", ["--blanks", "all"], "any or own", 2),
        ("", ["--sampling-fraction", "5"], "to 1", 2),
        ("", ["--sampling-fraction", "nan"], "to 1", 2),
        ("", ["--weight", "w", "--spark", "local"], "Leave out --spark", 2),
    ],
)
def test_bad_surveys(row, arguments, words, code):
    Path("a.csv").write_text(SURVEY + row)
    assert_refused(run_cli("audit", "a.csv", "--quasi", "town", *arguments), words, code=code)


@pytest.mark.slow
def test_blanks_that_match_any_value():
    Path("a.csv").write_text("x,y,w\n1,a,10\n1,NA,20\n,b,30\n2,b,40\n")
    options = ["--quasi", "x,y", "--weight", "w", "--blanks", "any"]
    loose = audited("a.csv", *options, "--risks", "r.csv")
    assert (loose["blanks"], loose["k"], loose["strict_k"]) == ("any", 2, 1)
    assert loose["rows_by_group_size"] == {"2": 2, "3": 2}
    assert loose["mean_risk"] == pytest.approx((1 + 2 / 3) / 4)
    assert pd.read_csv("r.csv")["population_count"].tolist() == [30, 60, 90, 70]
    assert audited("a.csv", *options, "--missing", "?")["k"] == 1
    assert audited("a.csv", "--quasi", "x,y")["unique_rows"] == 4


def test_wholly_blank_rows_are_named_where_they_raise_k():
    with pytest.warns(ppdm.Notice, match="blank in 2 rows"):
        found = ppdm.audit(table(x=[1, 2, np.nan, np.nan]), "x", blanks="any")
    assert (found.k, found.strict_k, found.suppressed_rows) == (3, 1, 2)
    assert "if a blank matches any value" in str(found)


@pytest.mark.parametrize("name", ["a.csv", "a.arff"])
@pytest.mark.parametrize("blanks", ["own", "any"])
def test_starred_rows_are_suppressed_and_match_no_other(name, blanks):
    Path("in.csv").write_text("x,y\n" + "a,*\n" * 3 + "b,c\n" * 4 + "*,*\n")
    ppdm.write(ppdm.read("in.csv"), name)
    found = audited(name, "--quasi", "x,y", "--blanks", blanks)
    assert (found["suppressed_rows"], found["k"], found["unsuppressed_k"]) == (1, 1, 3)


def test_a_table_with_every_row_suppressed():
    found = ppdm.audit(table(x=["*", "*", None], y=[np.nan] * 3), "x,y")
    assert (found.suppressed_rows, found.k, found.unsuppressed_k) == (3, 1, None)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("fraction", "error"), [(0.05, 0.5), (0.2, 0.2), (0.5, 0.1), (1, 0)])
def test_population_uniques_are_near_the_truth(seed, fraction, error):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 13) ** 2
    people = random.choice(12, (100_000, 6), p=shares / shares.sum()) @ 12 ** np.arange(6)
    unique = np.bincount(people)[people] == 1
    sample = random.permutation(len(people))[: int(fraction * len(people))]
    found = ppdm.audit(table(x=people[sample]), "x", sampling_fraction=fraction).population_uniques
    assert found.in_population == pytest.approx(unique.sum(), rel=error)
    assert found.in_sample == pytest.approx(unique[sample].sum(), rel=error)


def test_population_uniques_where_the_model_is_true():
    random, discount, strength, people = np.random.default_rng(0), 0.6, 200, 200_000
    cuts = random.beta(1 - discount, strength + discount * np.arange(1, 3_000_001))
    classes = np.searchsorted(1 - np.cumprod(1 - cuts), random.random(people))
    found = population_uniques(Counter(Counter(classes[:10_000].tolist()).values()), 0.05)
    assert found.in_population == pytest.approx(np.sum(np.bincount(classes) == 1), rel=0.1)


def test_population_uniques_at_the_extremes():
    assert population_uniques(Counter({1: 50}), 0.1).in_population == 500
    assert population_uniques(Counter({5: 10}), 0.1).in_population == 0
    assert 0 < population_uniques(Counter({1: 1, 10**9: 1}), 1e-12).in_sample < 1
