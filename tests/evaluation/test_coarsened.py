"""A coarsened release, set beside the raw values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weka_ppdm as ppdm
from tests.evaluation.report.clinic import stays
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation import sampling
from weka_ppdm.evaluation.alignment.recoding import recoded
from weka_ppdm.evaluation.alignment.terms import Term
from weka_ppdm.evaluation.alignment.variables import coded
from weka_ppdm.evaluation.utility.distributions import distributions
from weka_ppdm.evaluation.utility.intervals import intervals
from weka_ppdm.evaluation.utility.tabulation import tabulations
from weka_ppdm.workflows.plans import coarsening

FRAME = stays(900).assign(bmi=np.arange(900) % 60 / 2 + 15)
RAW = Table.from_pandas(FRAME[["age", "zip", "bmi", "admitted", "discharged", "cost"]])
ROWS = np.arange(len(RAW))


def cut(**rules):
    attributes, columns = list(RAW.header.attributes), {}
    for name, words in rules.items():
        at, rule = RAW.header.positions[name], coarsening.parsed(name, words, None)
        attributes[at], columns[at] = rule.applied(attributes[at], RAW.columns[at], apart=False)
    return RAW.with_columns(columns, replace(RAW.header, attributes=tuple(attributes)))


@pytest.mark.parametrize("sources", [ROWS, None])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("age", "bands of 10, bottom 18, top 90"),
        ("bmi", "bands of 5"),
        ("zip", "first 3"),
        ("admitted", "year"),
        ("admitted", "month"),
    ],
)
def test_each_label_counts_just_the_raw_rows_that_got_it(name, words, sources):
    release, original = cut(**{name: words}), coded(RAW)
    new = recoded(release, original, sources)
    found = tabulations(original, release, new, sources, ())[name]
    assert not found.overlapping and len(found.counts) > 1
    assert all(one.before == one.after for one in found.counts)
    assert distributions(original, new)[name].change < 0.3
    assert np.array_equal(*Term.of(name, RAW, release, sources).groups().codes)


def test_months_lose_the_length_of_a_stay_and_a_shift_keeps_it():
    def found(release):
        [one] = intervals(coded(RAW), recoded(release, coded(RAW), ROWS), ROWS)
        assert (one.earlier, one.later) == ("admitted", "discharged")
        return one

    months = found(cut(admitted="month", discharged="month"))
    first, last = FRAME.admitted, FRAME.discharged
    assert months.before.zero == pytest.approx((first == last).mean())
    assert months.after.zero == pytest.approx((first.dt.month == last.dt.month).mean())
    offsets = pd.to_timedelta(ROWS % 700 - 350, "D")
    shifted = found(
        Table.from_pandas(pd.DataFrame({"discharged": last + offsets, "admitted": first + offsets}))
    )
    assert (shifted.exact, shifted.error, shifted.loss) == (1, 0, 0)


def test_no_edge_of_a_histogram_is_somebodys_value():
    found = distributions(coded(RAW), coded(RAW))["cost"]
    assert found.edges[0] < FRAME.cost.min() and FRAME.cost.max() < found.edges[-1]
    assert all(edge % 10 == 0 for edge in found.edges)


def test_a_large_release_is_counted_whole_and_attacked_in_whole_groups(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_ROWS", 800)
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 700)
    release = ppdm.Mondrian(k=3, quasi="age,bmi").protect(RAW)
    found, sample = sampling.evaluated(
        RAW, release, clusters=2, rerun=None, quasi=["age", "bmi"], people=None
    )
    assert 700 <= sample.rows < 720 and "whole groups" in sample.drawn
    assert found.rows == sum(one.after for one in found.counts["age"].counts) == 900
    assert found.linkage <= 1 / 3
    assert found.intervals[0].before.mean == (FRAME.discharged - FRAME.admitted).dt.days.mean()
