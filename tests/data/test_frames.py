"""DataFrames at every door of Python, and what a notebook shows."""

import pickle
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest

import weka_ppdm as ppdm
from tests.frames import patients
from tests.support import IRIS
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.table import require_table

LIBRARIES = pytest.mark.parametrize(
    "given", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"]
)
MARKUP = "<script>alert('$x$')</script>"


def cells_of(shown):
    page = ElementTree.fromstring(shown._repr_html_())
    assert not list(page.iter("script"))
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


def test_polars_is_read_as_pandas_is():
    frame = pl.from_pandas(patients(200)).with_columns(
        pl.col("grade").cast(pl.String).cast(pl.Enum(["low", "high", "unused"])),
        day=date(2020, 2, 29),
        zoned=pl.lit(datetime(2020, 1, 1, 5, tzinfo=UTC)).dt.convert_time_zone("Asia/Tokyo"),
        stay=timedelta(hours=1),
        price=Decimal("1.25"),
        long=2**60 + 1,
        stray=pl.Series(["n/a", *["1", "2"] * 99, None]),
        nothing=None,
        clock=pl.Series([time(1, 2, 3, 500_001), time(1, 2, 3)] * 100),
    )
    frame = frame.rename({"town": "^a$"})
    ours, theirs = require_table(frame, ""), ppdm.Table.from_pandas(frame.to_pandas())
    assert ours.header.to_dict() == theirs.header.to_dict()
    assert ours.header.origin == theirs.header.origin
    assert ours.header.origin.guessed_texts == {"name", "long", "stray"}
    pd.testing.assert_frame_equal(ours.to_pandas(), theirs.to_pandas())


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (pl.DataFrame({"a": [[1]]}), "'a' holds List"),
        (pl.DataFrame(), "no columns"),
        (pl.LazyFrame({"a": [1]}), "collect"),
        (pd.Series([1]), "Table or a DataFrame, not Series"),
    ],
)
def test_what_is_no_table_is_refused(frame, words):
    with pytest.raises(ppdm.PPDMError, match=words):
        ppdm.AdditiveNoise().protect(frame)


@LIBRARIES
def test_a_rare_label_of_a_dataframe_stays_out_of_a_private_release(given):
    frame = pd.DataFrame({"town": pd.Categorical(["Ely", "York"] * 300 + ["Rare"])})
    release = ppdm.DPSynthetic(epsilon=2, seed=0).protect(given(frame))
    assert (
        {"Ely", "York"} <= set(release.to_pandas().town.cat.categories) <= {"Ely", "York", "other"}
    )


@LIBRARIES
def test_learners_audits_and_ledgers_take_one(given, tmp_path):
    frame = patients()
    model = ppdm.DPTree(epsilon=20, seed=0).fit(given(frame))
    assert np.mean(model.predict(given(frame.drop(columns="outcome"))) == frame.outcome) > 0.8
    assert len(model.predict(given(frame[:1].assign(town=None)))) == 1
    sizes = frame.groupby(["town", "smoker"], dropna=False).size()
    assert ppdm.audit(given(frame), "town,smoker").k == sizes.min()
    ledger = ppdm.Ledger.create(tmp_path / "ledger", 10)
    assert abs(ledger.query(given(frame), "count", epsilon=5).results[0]["value"] - 600) < 50


@LIBRARIES
def test_later_rows_take_the_first_rows_labels(given):
    frame, method = patients(), ppdm.AdditiveNoise()
    state = method.fit(given(frame))
    with pytest.warns(ppdm.Notice, match="'town' is missing in 1 row"):
        later = method.protect(given(frame[:2].assign(town=["York", "Hull"])), state=state)
    assert later.to_pandas().town.cat.codes.tolist() == [2, -1]


def test_later_rows_may_name_their_people_by_number():
    frame = pd.DataFrame({"key": np.arange(60) // 3, "pay": np.arange(60) // 3 * 1.5})
    method = ppdm.AdditiveNoise(person="key")
    later = method.protect(frame[30:], state=method.fit(frame[:30])).to_pandas()
    assert list(later) == ["pay"] and later.pay.nunique() == 10


@pytest.mark.parametrize("flip", [1, -1], ids=["gap in the first rows", "gap in later rows"])
def test_a_gap_among_coded_categories_does_not_hide_the_others(flip):
    codes = ([1, 2] * 200 + [None], [1, 2] * 200)[::flip]
    first, later = (pd.DataFrame({"code": pd.Series(x).astype("category")}) for x in codes)
    assert list(map(str, first.code.cat.categories)) != list(map(str, later.code.cat.categories))
    first["outcome"] = np.where(first.code == 1, "ill", "well")
    model = ppdm.DPNaiveBayes(epsilon=20, seed=0).fit(first)
    assert model.predict(later[:2]) == ["ill", "well"]


def test_an_integer_beyond_any_double_keeps_its_digits():
    frame = pd.DataFrame({"key": pd.Series([1, -(10**400)], dtype=object)})
    assert ppdm.Table.from_pandas(frame).columns[0].tolist() == ["1", str(-(10**400))]


def test_a_pickled_private_model_does_not_tell_what_the_rows_looked_like():
    model = pickle.loads(pickle.dumps(ppdm.DPNaiveBayes(epsilon=20).fit(patients())))
    assert model.header.origin == Origin() != require_table(patients(), "").header.origin


def test_a_release_keeps_types_and_has_a_new_index():
    frame = patients().rename_axis("patient_id")
    frame["visits"] = frame.age.astype("Int64").mask(frame.smoker)
    frame["zoned"] = frame.seen.dt.tz_localize("Asia/Tokyo")
    release = ppdm.AdditiveNoise(attributes="bmi", seed=0).protect(frame, shuffle=True)
    found, wanted = release.to_pandas(), frame.iloc[release.source_rows].reset_index(drop=True)
    pd.testing.assert_index_equal(found.index, pd.RangeIndex(len(frame)), exact=True)
    assert not {"name", "patient_id"} & set(found) and not found.attrs
    pd.testing.assert_frame_equal(found[["age", "visits"]], wanted[["age", "visits"]])
    assert list(found.grade.cat.categories) == ["low", "high"] and found.bmi.dtype == float
    for name in ("seen", "zoned"):
        assert found[name].dropna().tolist() == wanted[name].dropna().tolist()


def test_a_notebook_shows_released_rows_as_text_and_no_secret():
    frame = patients().assign(town=MARKUP).rename(columns={"age": MARKUP})
    release = ppdm.AdditiveNoise(seed=987654321).protect(frame, shuffle=True)
    heads, *rows = cells_of(release)
    assert heads == list(release.table.header.names) and len(rows) == 10
    assert {row[heads.index("town")] for row in rows} == {MARKUP}
    shown = release._repr_html_()
    assert "do not publish" in shown and "987654321" not in shown and "Smith" not in shown
    assert ppdm.Release(release.table, None, None)._repr_html_() == shown
    audit = ppdm.audit(frame, [MARKUP], "outcome")
    assert cells_of(audit)[1][:2] == ["k", str(audit.k)] and cells_of(audit)[-1][0] == MARKUP


@LIBRARIES
def test_an_evaluation_of_dataframes_is_that_of_their_tables(given):
    iris = ppdm.read(IRIS).to_pandas().rename(columns={"sepal_length": MARKUP})
    train, test = iris[::2], iris[1::2]
    released = ppdm.AdditiveNoise(seed=0).protect(train).to_pandas()

    def evaluated(made):
        return ppdm.evaluate(made(train), made(released), 3, aligned=True, test=made(test))

    found = evaluated(given)
    assert found.agreement == evaluated(ppdm.Table.from_pandas).agreement
    assert cells_of(found)[1][:2] == ["Agreement", f"{found.agreement:.1%}"]
    assert "do not publish" in found._repr_html_()


@pytest.mark.slow
def test_polars_needs_no_pandas():
    script = (
        "import sys, polars, weka_ppdm; sys.modules['pandas'] = sys.modules['pyarrow'] = None;"
        "weka_ppdm.AdditiveNoise().protect(polars.DataFrame({'a': [1.5, 4, 2], 'b': list('xyx')}))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
