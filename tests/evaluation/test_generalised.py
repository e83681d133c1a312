"""Ranges, sets and a hierarchy's names, in the original's terms."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.evaluation.test_statistics import table
from tests.tables import people
from weka_ppdm.evaluation.alignment.generalised import reader_for
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.evaluator import Evaluator
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.methods.registry import METHODS
from weka_ppdm.runner.settings import from_text

ROW = st.tuples(
    st.none() | st.floats(-1e30, 1e30),
    st.none() | st.text('ab,{}"?* \\', max_size=3),
    st.none() | st.integers(-(10**12), 10**12),
)


@given(st.lists(ROW, min_size=4, max_size=12))
def test_each_of_mondrians_labels_is_read_as_true_of_its_row(rows):
    numbers, texts, times = zip(*rows, strict=True)
    original = table(
        number=np.array(numbers, float), kind=texts, time=pd.to_datetime(times, unit="ms")
    )
    release = ppdm.Mondrian(k=2, quasi="1-3").protect(original, shuffle=False).table
    pairs = zip(coded(original).variables.values(), release.header.attributes, strict=True)
    for (like, attribute), column in zip(pairs, release.columns, strict=True):
        for value, code in zip(like.values, column, strict=True):
            meaning = [np.nan] if np.isnan(code) else reader_for(like)(attribute.labels[int(code)])
            if np.isnan(value):
                assert np.isnan(meaning[-1])
            else:
                assert meaning[0] <= value <= meaning[1] if like.ordered else value in meaning


@pytest.mark.parametrize(
    ("old", "label", "expected"),
    [
        ([1, 9], "[2..5]", [2, 3, 4, 5]),
        ([1, 9], "2-3", [2, 2, 3, 3]),
        ([1, 4], "*", [1, 2, 3, 4]),
        ([1, 9], "{[2..3], ?}", [2, 3, np.nan, np.nan]),
        (["a", "b", "c"], "{a, c}", [0, 0, 2, 2]),
        (["120", "131", "132"], "13*", [1, 1, 2, 2]),
        (["1.25", "1.50"], 1.5, [1, 1, 1, 1]),
    ],
)
def test_a_label_is_spread_evenly_over_its_values(old, label, expected):
    spread = recoded(table(x=[label] * 4), coded(table(x=old))).variables["x"]
    np.testing.assert_array_equal(np.sort(spread.values), expected)


def test_a_year_stands_for_its_days():
    original = coded(table(x=pd.to_datetime(["1972-03-04"])))
    days = recoded(table(x=[1972] * 366), original).variables["x"].values / 86_400_000
    np.testing.assert_array_equal(np.sort(days), np.arange(730, 730 + 366))


def test_a_band_of_fractions_is_read_by_its_edges():
    low, high = reader_for(coded(table(x=[0.6, 1.2])).variables["x"])("[0.5..1)")
    assert low == 0.5 and 1 - 1e-9 < high < 1


def test_a_decade_stands_for_its_days():
    original = coded(table(x=pd.to_datetime(["1972-03-04"]))).variables["x"]
    assert reader_for(original)("1970s") == [0, 3651 * 86_400_000]


def test_ranges_are_clustered_by_their_middles_and_copy_no_row():
    original, release = table(x=[0, 1, 10, 11]), table(x=["[0..1]"] * 2 + ["[10..11]"] * 2)
    evaluation = ppdm.evaluate(original, release, 2, aligned=True)
    assert (evaluation.agreement, evaluation.nicv_ratio) == pytest.approx((1, 1))
    assert evaluation.distortion["x"] == pytest.approx(0.5 / np.std([0, 1, 10, 11]))
    assert evaluation.distributions["x"].generalised
    assert evaluation.closeness.copies == 0


def test_a_hierarchys_names_need_paired_rows(tmp_path):
    (tmp_path / "town.csv").write_text("Oslo;Europe\nParis;Europe\nLima;America\n")
    original = table(town=["Oslo", "Paris", "Lima", "Lima"], x=[1, 2, 3, 4])
    release = ppdm.Mondrian(k=2, quasi="town", hierarchies=str(tmp_path)).protect(original)
    town = ppdm.evaluate(original, release, 2).distributions["town"]
    assert town.generalised and town.change == 0
    with pytest.warns(ppdm.Notice, match="leaves out 'town'"):
        assert ppdm.evaluate(original, release.table, 2).closeness.not_counted == ("town",)


def odd_tables():
    random = np.random.default_rng(0)
    labels = {name: random.choice(["a", "b", "c", None], 40) for name in "xyz"}
    born = pd.to_datetime(random.integers(0, 9000, 40), unit="D").where(random.random(40) < 0.9)
    return {
        "strings and missing values": people(40),
        "no class": people(40).with_class(None),
        "no number": table(**labels),
        "dates": table(born=born, pay=random.random(40), group=labels["x"]),
        "constants": table(empty=[np.nan] * 40, one=[7] * 40, group=["a"] * 40),
        "two rows": table(x=[1, 2], group=["a", "b"]),
    }


def odd_positions():
    random = np.random.default_rng(0)
    user, time = np.divmod(np.arange(40), 4)
    gappy = np.where(random.random(40) < 0.9, 80 * random.random(40), np.nan)
    names, days = [f"user {one}" for one in user], pd.to_datetime(time, unit="D")
    return {
        "dates and gaps": table(time=days, lat=gappy, lon=4.0 * user, user=names),
        "one spot": table(user=user, time=time, x=[7] * 40, y=[7] * 40, group=["a"] * 40),
        "two rows": table(user=[1, 2], time=[0, 0], x=[1, 2], y=[0, 0]),
    }


@pytest.mark.parametrize("declaration", METHODS, ids=lambda one: one.name)
def test_every_methods_release_of_an_odd_table_is_evaluated(declaration):
    wanted = {"clusters": "2", "k": "2", "epsilon": "5", "bounds": "0:20", "seed": "0"}
    tables, options = odd_tables(), declaration.__dataclass_fields__
    if issubclass(declaration, LocationMethod):
        tables, wanted = odd_positions(), {"k": "2", "seed": "0"}
    method = from_text(declaration, {key: wanted[key] for key in wanted.keys() & options.keys()})
    judged = 0
    for original in tables.values():
        declared = [replace(one, labels_inferred=False) for one in original.header.attributes]
        original = replace(original, header=replace(original.header, attributes=tuple(declared)))
        try:
            release = method.protect(original)
        except ppdm.PPDMError:
            continue
        for form, rerun in [(release, method.protect), (release.table, None)]:
            evaluation = Evaluator(original, 2, restarts=1).evaluate(form, rerun=rerun)
            stored = json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))
            for part in ("classification", "distributions", "closeness", "membership"):
                assert (stored[part] is None) == (part in stored["not_measured"])
            assert "None" not in str(evaluation)
        judged += 1
    assert judged >= 2
