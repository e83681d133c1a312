import sqlite3
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.privacy.audit import epsilon_lower_bound, questions
from tests.tables import blobs, people
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential.conditions import row_filter
from weka_ppdm.methods.differential.queries.query import Query
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness

PEOPLE = people()
FRAME = PEOPLE.to_pandas()
NAN, INF = np.nan, np.inf
KINDS = {
    "count": {"statistic": "count"},
    "histogram": {"statistic": "histogram", "attributes": "x", "bins": 2},
    "sum": {"statistic": "sum", "attributes": "x"},
    "mean": {"statistic": "mean", "attributes": "x"},
    "two means": {"statistic": "mean", "attributes": "x,y"},
    "kmeans": {"statistic": "kmeans", "clusters": 1},
}


def points(*rows):
    header = Header("", (Attribute("x"), Attribute("y"), Attribute("g", Kind.NOMINAL, ("a", "b"))))
    return ppdm.Table(header, Columns.of(list(np.array(rows, float).reshape(-1, 3).T)))


def results(table, seed=0, epsilon=1e6, chunk_rows=1000, budget=None, **options):
    plan = Query(epsilon=epsilon, **options).planned(table.header)
    budget = budget or Budget.of(epsilon, Randomness.create(seed), plan.cost.delta)
    return plan.results(LocalSource.of(table, chunk_rows=chunk_rows), budget)


def values(table, **options):
    return [one["value"] for one in results(table, **options)]


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_with_next_to_no_noise_answers_are_those_of_pandas(statistic):
    options = {"attributes": "age,debt", "by": "group", "where": "pay > 3", "bounds": (2, 15)}
    found = values(PEOPLE, statistic=statistic, chunk_rows=7, **options)
    rows = FRAME[FRAME.pay > 3]
    exact = rows[["age", "debt"]].clip(2, 15).groupby(rows.group, observed=True).agg(statistic)
    assert exact.shape == (3, 2)
    np.testing.assert_allclose(found[:6], exact.to_numpy().ravel(), atol=1e-3)


def test_every_group_is_answered_and_each_row_is_in_one():
    table = points([0.3, 0, 0], [1, 0, 0], [1.1, 0, 0], [NAN, 0, 0], [0, 0, NAN], [-INF, 0, 0])
    found = results(table, statistic="histogram", attributes="x", by="g", bounds=(0, 1))
    assert len(found) == 3 * 11
    assert {tuple(one["group"].values()): one["value"] for one in found if one["value"]} == {
        ("a", "[0.3, 0.4)"): 1,
        ("a", "[0.9, 1]"): 1,
        ("a", None): 3,
        (None, "[0, 0.1)"): 1,
    }


def test_given_labels_and_bins_of_text_and_dates(tmp_path):
    (tmp_path / "a.csv").write_text("job,born\nx,2001-05-01\ny,1999-01-02\nx,2000-01-01\n?,?\n")
    for kind in ("nominal", "string"):
        table = ppdm.read(tmp_path / "a.csv", types=f"job={kind}")
        assert values(table, statistic="count", by="job", labels="job=z|x") == [0, 2, 2]
        assert values(table, statistic="count", where="job != absent") == [3]
    found = results(table, statistic="count", by="born", bins="-inf:2000-01-01:inf")
    assert [(one["group"]["born"], one["value"]) for one in found] == [
        ("[-inf, 2000-01-01)", 1),
        ("[2000-01-01, inf]", 2),
        (None, 1),
    ]
    assert values(table, statistic="count", where="born <= 2000-01-01") == [2]


def test_kmeans_finds_the_centres_of_each_group():
    xy = blobs(4000, 2, clusters=4)
    table = points(*np.column_stack([xy, np.arange(4000) % 2]))
    found = results(table, statistic="kmeans", clusters=2, by="g", bounds=(-5, 25), epsilon=20)
    for blob in range(4):
        own = [one for one in found if one["group"] == {"g": "ab"[blob % 2]}]
        centres = np.array([list(one["centre"].values()) for one in own])
        assert np.abs(centres - xy[blob::4].mean(axis=0)).max(axis=1).min() < 0.3


def test_kmeans_counts_only_the_rows_of_a_group_that_the_filter_keeps():
    table = points(*[[0, 0, 0]] * 70, *[[0, 0, 1]] * 20, *[[0, 7, 1]] * 10)
    with questions() as asked:
        results(table, statistic="kmeans", clusters=1, by="g", where="y = 0", bounds=(0, 9))
    assert [one.exact for one in asked if one.purpose == "rows"] == [70, 20, 0]


CONDITIONS = st.recursive(
    st.sampled_from(
        [
            *((text, text) for text in ["age > 10", "pay<=5.5", "name != 'person 3'"]),
            ("debt = ?", "debt is null"),
            ("debt != ?", "debt is not null"),
            ("group NOT IN (a, 'c')", "\"group\" not in ('a', 'c')"),
            ("'group' == b", "\"group\" = 'b'"),
            ("age not in (1, 2)", "age not in (1, 2)"),
            ("age in (1, ?)", "(age = 1 or age is null)"),
        ]
    ),
    lambda inner: st.builds(
        lambda form, one, other: tuple(map(form.format, one, other)),
        st.sampled_from(["{} and {}", "{} or {}", "not {}", "({} or {})", "not ({} and {})"]),
        inner,
        inner,
    ),
)


@given(CONDITIONS)
def test_a_filter_keeps_the_rows_that_sql_does(condition):
    ours, sql = condition
    with closing(sqlite3.connect(":memory:")) as database:
        FRAME.to_sql("people", database, index_label="number")
        kept = [row for [row] in database.execute(f"select number from people where {sql}")]
    assert np.flatnonzero(row_filter(ours, PEOPLE.header)(PEOPLE)).tolist() == sorted(kept)


@given(st.lists(st.sampled_from([*"()=<>!,'\"?1a ", "age", "group", " in ", " not ", " or "])))
def test_any_filter_works_or_is_refused_by_the_header(pieces):
    try:
        keep = row_filter("".join(pieces), PEOPLE.header)
    except ppdm.UsageError:
        return
    assert len(keep(PEOPLE)) == len(PEOPLE)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (["mode", "age"], {}, "one of count"),
        (["median", "age"], {}, "needs bounds"),
        (["median", "group"], {}, "is nominal"),
        (["median", "age"], {"q": 0.5}, "no other query"),
        (["quantile", "age"], {}, "needs q"),
        *(
            (["quantile", "age"], {"q": q}, "q must be")
            for q in (0, 90, NAN, [], "x", True, [None])
        ),
        (["median", "age,pay"], {"by": "debt", "bins": 125, "bounds": (0, 1)}, "250 values"),
        (["count"], {"delta": 1}, "delta must be"),
        (["count", "age"], {}, "takes no attribute"),
        (["sum"], {}, "needs an attribute"),
        (["sum", "agee"], {}, "Did you mean 'age'"),
        (["sum", "group"], {}, "is nominal"),
        (["mean", "age,pay"], {"bounds": "age=0:1"}, "bounds for 'pay'"),
        (["kmeans"], {"bounds": (0, 1)}, "needs clusters"),
        (["kmeans"], {"clusters": 2}, "needs bounds"),
        (["kmeans"], {"clusters": 2, "by": "age", "bins": 100, "bounds": (0, 1)}, "100 groups"),
        (["histogram", "age"], {}, "needs public bins"),
        (["histogram", "age"], {"bins": [3, 2]}, "must rise"),
        (["histogram", "age"], {"bins": "0:x"}, "needs a number"),
        (["histogram", "age"], {"bins": "age=10,20"}, "no name"),
        (["histogram", "age"], {"bins": {"agee": [0, 1]}}, "Did you mean"),
        (["histogram", "age"], {"bins": 10**9}, "bins must be"),
        (["histogram", "2-4"], {"bins": 99, "bounds": (0, 1)}, "100,000 groups"),
        (["histogram", "name"], {"labels": "name=a|a"}, "twice"),
        (["count"], {"epsilon": 0}, "epsilon"),
        (["count"], {"where": ""}, "needs an attribute"),
        (["count"], {"where": "group = d"}, "no label 'd'"),
        (["count"], {"where": "group > a"}, "no order"),
        (["count"], {"where": "age > nan"}, "needs a number"),
        (["count"], {"where": "name = person 3"}, "quotes"),
        (["count"], {"where": "(" * 9999}, "nested"),
        (["count"], {"where": "len(age) > 1"}, "no attribute 'len'"),
    ],
)
def test_a_mistake_is_free(tmp_path, arguments, options, words):
    ledger = ppdm.Ledger.create(tmp_path / "ledger", 1)
    with pytest.raises(ppdm.UsageError, match=words):
        ledger.query(PEOPLE, *arguments, **{"epsilon": 1, **options})
    assert ledger.statement().left == 1


@pytest.mark.parametrize("kind", KINDS)
def test_shares_add_up(kind):
    budget = Budget.of(0.7, Randomness.create(None))
    results(points([0, 0, 0]), budget=budget, by="g", bounds=(0, 1), **KINDS[kind])
    assert sum(share for _, share in budget.spent) == Fraction(7, 10)


@pytest.mark.parametrize("kind", KINDS)
@given(
    row=st.tuples(st.floats(), st.floats(), st.sampled_from([0, 1, NAN])),
    bounds=st.sampled_from([(0, 1), (-7.3, 0.1), (1e9, 1e9 + 1), (-1e100, 1e100), (0, 1e-310)]),
)
def test_any_row_costs_no_more_than_epsilon_over_all_groups(kind, row, bounds):
    rows = [[0.5, 0.2, 0], [NAN, 1, 1]]
    options = {"epsilon": 1, "by": "g", "where": "not y = 7", "bounds": bounds, **KINDS[kind]}
    with questions() as first:
        answer = results(points(*rows), **options)
    # A weight must not make a row count for more.
    heavier = replace(points(*rows, row), weights=np.full(3, 9.0))
    with questions(first) as second:
        assert results(heavier, chunk_rows=2, **options) == answer
    loss = sum(
        one.amount * np.abs(one.exact - other.exact).sum() / one.sensitivity
        for one, other in zip(first, second, strict=True)
    )
    assert loss <= 1 + 1e-12


def audited(kind, epsilon, runs):
    def run(table, seed):
        found = results(table, seed, epsilon, bounds=(-1, 1), **KINDS[kind])
        return [
            x for one in found for x in (one.get("size"), one.get("value")) if x is not None
        ] + [x for one in found for x in one.get("centre", {}).values()]

    return epsilon_lower_bound(run, points([-1, -1, 0]), points([-1, -1, 0], [50, 50, 0]), runs)


@pytest.mark.parametrize("kind", KINDS)
def test_the_audit_passes(kind):
    assert audited(kind, 1, 100 if kind == "kmeans" else 1000) <= 1


@pytest.mark.parametrize("kind", ["count", "sum", "mean"])
def test_the_audit_would_catch_too_little_noise(kind):
    assert audited(kind, 10, 200) > 1


@pytest.mark.parametrize(
    ("kind", "exact", "most"), [("count", 2, 0.985), ("sum", 1.5, 0.985), ("mean", 0.75, 1)]
)
def test_the_error_holds_95_times_in_100(kind, exact, most):
    # Each of 1,000 groups has the same two rows, so one query draws OpenDP's noise 1,000 times.
    table = points(*([x, y + 0.5, 0] for y in range(1000) for x in (0.5, 1)))
    epsilon = 20 if kind == "mean" else 0.2
    options = {"by": "y", "bins": 1000, "bounds": "x=0:1,y=0:1000", **KINDS[kind]}
    found = results(table, None, epsilon, **options)[:-1]
    within = np.mean([abs(one["value"] - exact) <= one["error"] for one in found])
    assert 0.91 <= within <= most
