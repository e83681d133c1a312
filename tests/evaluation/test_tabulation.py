"""Counts before and after, as a reader of the release would make them."""

import json

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.reports import arguments, text
from tests.evaluation.test_statistics import table
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.report import release_report
from weka_ppdm.evaluation.utility.tabulation import tabulations


def tabulated(old, new, *, paired=False):
    original, released = coded(table(x=old)), table(x=new)
    sources = np.arange(len(old)) if paired else None
    after = recoded(released, original, sources, ["x"])
    found = tabulations(original, released, after, sources, ["x"])["x"]
    return found, {one.label: (one.before, one.after) for one in found.counts}


def test_sets_that_overlap():
    found, counts = tabulated(list("aaabbc"), ["a", *["{a, b}"] * 3, "{b, c}", "{b, c}"])
    assert counts == {"a": (3, 1), "b": (2, 0), "c": (1, 0), "{a, b}": (5, 3), "{b, c}": (3, 2)}
    assert (found.overlapping, found.countable, found.example.label) == (3, False, "b")


def test_ranges_overlap_only_on_a_value_that_occurs():
    apart, counts = tabulated([1, 2, 8, 12], ["[1..5]", "[1..5]", "[5..12]", "[5..12]"])
    assert counts == {"[1..5]": (2, 2), "[5..12]": (2, 2)}
    assert (apart.countable, apart.example) == (True, None)
    shared, counts = tabulated([1, 5, 5, 12], ["[1..5]", "[1..5]", "[5..12]", "[5..12]"])
    assert (shared.overlapping, counts["[1..5]"]) == (2, (3, 2))


@pytest.mark.parametrize(("blank", "label"), [("*", "(missing or *)"), (None, "(missing)")])
def test_suppressed_values_lower_counts_and_overlap_nothing(blank, label):
    found, counts = tabulated(["a", "a", "b", None], ["a", "a", blank, None])
    assert counts == {"a": (2, 2), "b": (1, 0), label: (1, 2)}
    assert (found.countable, found.blanked) == (True, 0.25)


def test_a_column_of_stars_cannot_be_counted():
    assert not tabulated([1, 2], ["*", "*"])[0].countable
    assert not tabulated(["a", "b", None], ["*", "*", "*"])[0].countable


def test_a_hierarchys_names_need_paired_rows():
    old, new = ["Oslo", "Oslo", "Rome", "Lima"], ["Oslo", "Europe", "Europe", "Lima"]
    found, counts = tabulated(old, new, paired=True)
    assert (found.overlapping, counts["Europe"]) == (2, (3, 2))
    assert tabulated(old, new)[1] == {"Oslo": (2, 1), "Lima": (1, 1), "Europe": (None, 2)}


def test_a_month_covers_its_last_evening():
    times = pd.to_datetime(["2020-01-31 22:00", "2020-02-01 08:00"])
    assert tabulated(times, ["2020-01", "2020-02"])[1] == {"2020-01": (1, 1), "2020-02": (1, 1)}


def test_means_are_counted_in_bins():
    found, counts = tabulated([1, 3, 4, np.nan], [2, 2, 4, np.nan])
    assert counts == {"1": (1, 0), "2": (0, 2), "3": (1, 0), "4": (1, 1), "(missing)": (1, 1)}
    assert (found.countable, found.example.label) == (True, "2")


def test_the_report_says_that_mondrians_labels_cannot_be_counted():
    random = np.random.default_rng(0)
    degrees = random.choice(["school", "master", "<b>doctor"], 300, p=[0.7, 0.25, 0.05])
    original = table(age=random.integers(18, 80, 300), degree=degrees, pay=random.random(300))
    release = ppdm.Mondrian(k=10, quasi="age,degree").protect(original)
    given = arguments(original, release)
    evaluation, page = given["evaluation"], release_report(**given)
    assert list(evaluation.counts) == ["age", "degree"]
    written = release.table.to_pandas()["degree"]
    before, after = np.sum(degrees == "<b>doctor"), np.sum(written == "<b>doctor")
    assert before > after and f"<b>doctor {before} {after}" in text(page, "counts")
    assert "<b>doctor" not in page
    assert "age and degree can no longer be tabulated" in text(page, "verdict")
    assert "cannot be tabulated" in str(evaluation)
    stored = json.loads(json.dumps(evaluation.to_dict()))["counts"]["age"]
    assert sum(one["after"] for one in stored["counts"]) == 300
