"""Groups whose labels come from the rows."""

from fractions import Fraction

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.methods.differential.test_queries import results
from tests.privacy.audit import epsilon_lower_bound, questions
from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness

COMMON = ["nurse"] * 300 + ["cook"] * 200
UNIQUE = [f"job {number}" for number in range(150)]


def jobs(texts, kind=Kind.NOMINAL, inferred=True):
    """With the labels in the order of the rows, and each row's number as x."""
    if kind is Kind.STRING:
        job, column = Attribute("job", kind), np.array(texts, object)
    else:
        labels = tuple(filter(None, dict.fromkeys(texts)))
        job = Attribute("job", kind, labels, inferred)
        column = np.array([labels.index(text) if text else np.nan for text in texts], float)
    numbers = np.arange(len(texts), dtype=float)
    return ppdm.Table(Header("", (Attribute("x"), job)), Columns.of([numbers, column]))


def counted(table, **options):
    found = results(table, **{"statistic": "count", "by": "job", **options})
    return [(*one["group"].values(), one["value"]) for one in found]


@pytest.fixture
def ledger(tmp_path):
    return ppdm.Ledger.create(tmp_path / "ledger", 100, delta=1e-6)


@pytest.mark.parametrize("kind", [Kind.NOMINAL, Kind.STRING])
def test_frequent_labels_are_sorted_and_rare_ones_pooled(kind):
    table = jobs(COMMON + UNIQUE + [None] * 7, kind)
    assert counted(table, chunk_rows=99) == [
        ("cook", 200),
        ("nurse", 300),
        ("other", 150),
        (None, 7),
    ]


def test_only_the_rows_that_the_filter_keeps_have_a_say():
    table = jobs(COMMON + UNIQUE * 2)
    assert counted(table, where="x < 301") == [("nurse", 300), ("other", 1), (None, 0)]
    for where in ("x < 0", "job = absent", "job = 'job 3'"):
        with pytest.raises(ppdm.DataError, match="too few rows"):
            counted(table, where=where, epsilon=1)


def test_public_and_selected_keys_keep_their_order():
    found = counted(jobs(COMMON), statistic="histogram", attributes="x", bins="0:400:500")
    assert found[:2] == [("cook", "[0, 400)", 100), ("cook", "[400, 500]", 100)]


def test_shares_add_up(monkeypatch):
    table, deltas, frequent = jobs(COMMON), [], Budget.frequent
    header = Header("", (*table.header.attributes, Attribute("again", Kind.STRING)))
    twice = ppdm.Table(header, Columns.of([*table.columns, np.array(COMMON, object)]))
    monkeypatch.setattr(
        Budget, "frequent", lambda own, *given: deltas.append(own.delta) or frequent(own, *given)
    )
    budget = Budget.of(3, Randomness.create(0), 1e-6)
    counted(twice, by="job,again", budget=budget)
    assert sum(share for _, share in budget.spent) == 3 and sum(deltas) == Fraction(1, 10**6)


def test_delta_is_stated_and_spent_only_on_a_selection(ledger):
    table = jobs(COMMON)
    answer = ledger.query(table, "histogram", "job", epsilon=1)
    assert answer.guarantee.privacy_model.delta == 1e-8 and answer.delta == Fraction(1, 10**8)
    given = ledger.query(table, "histogram", "job", epsilon=1, delta=1e-7, labels="job=cook")
    assert given.delta == 0 and "delta" not in str(given.guarantee)
    with pytest.raises(ppdm.DataError, match=r"Nothing was charged.*--labels.*--delta"):
        ledger.query(table, "histogram", "job", epsilon=1, delta=1e-6)
    assert ledger.statement().left == 98


def test_to_lose_most_rows_is_refused_and_charged(ledger):
    with pytest.raises(ppdm.DataError, match=r"--labels.*charged 5 and a delta of 0\.00000001 all"):
        ledger.query(jobs(UNIQUE), "count", by="job", epsilon=5)
    assert ledger.statement().left == 95


@pytest.mark.parametrize("inferred", [True, False], ids=["a CSV", "a header made from the rows"])
def test_nothing_tells_which_rare_labels_there_are_or_how_many(ledger, inferred):
    options = {"by": "job", "bounds": (0, 999), "epsilon": 5, "clusters": 1}
    shown = [
        ledger.query(table, "kmeans", where="job != 'job 9'", **options)
        for table in (jobs(COMMON + rare, inferred=inferred) for rare in (UNIQUE, ["king"]))
    ]
    assert shown[0].guarantee == shown[1].guarantee and "job 1" not in str(shown[0].to_dict())
    assert len({one.purpose for one in ledger.statement().history}) == 1
    ledger.query(jobs([*COMMON, "king"], inferred=inferred), "count", where="job = x", epsilon=1)


def test_too_many_selected_labels_are_refused_after_the_charge(ledger):
    with pytest.raises(ppdm.UsageError, match=r"100 groups.*all the same"):
        ledger.query(jobs(UNIQUE * 9), "kmeans", by="job", clusters=1, bounds=(0, 9), epsilon=90)


def test_a_name_that_was_not_typed_is_not_shown(ledger):
    answer = ledger.query(jobs(COMMON), "histogram", "2", epsilon=5)
    assert answer.results[0]["group"] == {"attribute 2": "cook"}
    assert "job" not in str(answer.to_dict())


@pytest.mark.parametrize("where", [None, "job != cook"])
@pytest.mark.parametrize("added", ["cook", "nurse", "judge", "king", None])
def test_a_neighbour_is_asked_the_same(added, where):
    texts, options = [*COMMON, "judge"], {"epsilon": 1, "where": where}
    with questions() as first:
        answer = counted(jobs(texts), **options)
    if added == "king":
        # Only the neighbour has this label. It stays below the threshold, but for delta.
        selection = first[0]
        selection.exact = np.insert(selection.exact, -1, 0)
        selection.answer = np.insert(selection.answer, -1, 1)
    with questions(first) as second:
        assert counted(jobs([added, *texts]), chunk_rows=99, **options) == answer
    for one, other in zip(first, second, strict=True):
        one.check_against(other)
    assert sum(one.amount for one in first) == pytest.approx(1)


def audited(added, epsilon, runs):
    # At epsilon 1 and this delta, the judges are as many as the threshold.
    texts = ["nurse"] * 150 + ["judge"] * 19

    def run(table, seed):
        found = dict(counted(table, seed=seed, epsilon=epsilon, delta=1e-3))
        return [found.get(label, np.nan) for label in ("nurse", "judge", "king", "other", None)]

    return epsilon_lower_bound(run, jobs(texts), jobs([added, *texts]), runs)


@pytest.mark.parametrize("added", ["judge", "king"])
def test_the_audit_passes(added):
    assert audited(added, 1, 600) <= 1


def test_the_audit_would_catch_too_little_noise():
    assert audited("king", 20, 200) > 1


def test_a_label_of_one_row_shows_with_a_chance_of_delta_at_most():
    table = jobs(COMMON + UNIQUE)
    shown = [
        label for seed in range(20) for label, _ in counted(table, seed=seed, epsilon=1, delta=0.05)
    ]
    assert 0 < sum(label in UNIQUE for label in shown) <= 0.05 * 20 * len(UNIQUE)
