"""Differential privacy is for one row, so no row may change how the others are read."""

import warnings
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import weka_ppdm as ppdm
from tests.support import assert_refused, run_cli
from weka_ppdm.workflows.reading import Reading


def read(*cells, reading=None):
    Path("a.csv").write_text("n,x\n" + "".join(f'1,"{cell}"\n' for cell in cells), "utf-8")
    return (reading or Reading().with_rows_apart()).read(Path("a.csv"))


@pytest.mark.parametrize(
    ("cells", "one_more"),
    [
        (["7", "12", "30"], "007"),
        (["7", "12", "30"], "07,5"),
        (["2020-01-02 09:30", "2021-03-04 10:00"], "2021-03-04 12:00:01.5"),
        ([f"word{number}" for number in range(500)], "word0"),
    ],
)
def test_one_more_row_changes_neither_types_nor_other_rows(cells, one_more):
    before, after = read(*cells), read(*cells, one_more)
    assert before.header == after.header and before.header.class_index == after.header.class_index
    np.testing.assert_array_equal(before.columns[1], after.columns[1][:-1])


def test_text_is_nominal_however_varied():
    assert read(*(f"word{number}" for number in range(500))).header.class_index == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "flag"), [(["1.250", "1,5"], "--decimal"), (["01/02/2020", "13/02/2020"], "--types")]
)
def test_one_cell_does_not_settle_another(cells, flag):
    assert len(read(*cells, reading=Reading())) == 2
    protecting = ["protect", "dp-kmeans", "a.csv", "-o", "b.csv", "--bounds", "0:9"]
    assert_refused(run_cli(*protecting), "a.csv", flag)
    ppdm.Ledger.create("ledger", 1)
    assert_refused(run_cli("query", "a.csv", "count", "--epsilon", 1, "--ledger", "ledger"), flag)


def test_one_cell_does_not_overrule_a_header_pattern():
    Path("h.arff").write_text("@relation r\n@attribute n real\n@attribute x date dd/MM/yyyy\n@data")
    reading = Reading().fitted_to(ppdm.read("h.arff").header)
    with pytest.raises(ppdm.DataError, match=r"02/13/2020.*does not fit the pattern"):
        read("01/02/2020", "02/13/2020", reading=reading)


@pytest.mark.parametrize(
    ("cells", "one_more", "dtype"),
    [
        ([Decimal(5)] * 3, Decimal("0.333333333333333333"), pl.Decimal(38, 18)),
        ([5] * 3, 2**53 + 1, pl.Int64),
        ([datetime(2020, 1, 2)], datetime(2020, 1, 2, 12, 0, 1), pl.Datetime),
        ([f"word{number}" for number in range(9)], "word9", pl.String),
    ],
)
def test_parquet_takes_its_types_from_the_schema_alone(cells, one_more, dtype):
    def shapes(**options):
        for values in (cells, [*cells, one_more]):
            pl.DataFrame({"x": pl.Series(values, dtype=dtype)}).write_parquet("a.parquet")
            [attribute] = ppdm.read("a.parquet", **options).header.attributes
            yield attribute.kind, attribute.date_pattern

    with warnings.catch_warnings(action="ignore", category=ppdm.Notice):
        assert len(set(shapes())) == 2
    assert len(set(shapes(rows_apart=True))) == 1


@pytest.mark.parametrize("nothing", ["", "-", "none"])
def test_one_row_cannot_type_an_empty_column(nothing):
    with pytest.raises(ppdm.DataError, match=r"'x' has no value.*--types 'x=numeric'"):
        read(nothing, nothing)
    assert np.isnan(ppdm.read("a.csv", types="x=numeric", rows_apart=True).columns[1]).all()


@pytest.mark.parametrize(
    ("cells", "one_more"),
    [
        (["$5", "$6", "-$7"], "\u20ac8"),
        (["5%", "6 %"], "no $"),
        (["2020-01-02"], "never"),
        (["13.01.20", "14.01.20", "15.1.20"], "16.1.20"),
    ],
)
def test_one_row_cannot_make_text_of_the_others(cells, one_more):
    assert read(*cells).header.attributes[1].kind in ("numeric", "date")
    with pytest.raises(ppdm.DataError, match="one row could decide its type"):
        read(*cells, one_more)


def test_one_row_cannot_swap_the_days_and_months_of_a_pattern():
    reading = Reading().with_rows_apart().typed({"x": "date:yyyy-dd-MM"})
    assert read("1970-02-01", reading=reading).columns[1][0] == 86_400_000
    with pytest.raises(ppdm.DataError, match=r"1970-01-13.*does not fit the pattern"):
        read("1970-02-01", "1970-01-13", reading=reading)


def test_one_row_cannot_add_a_column():
    Path("a.csv").write_text("age,\n30,\n41,x\n")
    with pytest.warns(ppdm.Notice, match="column 2 has no name"):
        assert ppdm.read("a.csv", rows_apart=True).header.names == ("age",)


@pytest.mark.parametrize("total", [20, 21])
def test_the_other_rows_do_not_decide_whether_a_total_is_a_row(total):
    Path("a.csv").write_text(f"who,pay\na,10\nb,10\nTotal,{total}\n")
    with pytest.raises(ppdm.DataError, match=r"line 4 (may hold|is no record)"):
        ppdm.read("a.csv", rows_apart=True)


def test_an_answer_does_not_show_a_first_row_that_was_taken_for_names():
    Path("a.csv").write_text("Ann,London,HIV\nBob,Leeds,flu\n")
    ppdm.Ledger.create("ledger", 1)
    done = run_cli("query", "a.csv", "count", "--epsilon", 1, "--ledger", "ledger")
    assert "Covers" in done.stdout and "HIV" not in done.stdout


@pytest.mark.parametrize(
    ("cells", "mend"),
    [
        (["1.250", "38,5"], "--decimal"),
        (["01/02/2020", "13/02/2020"], "--types"),
        (["7", "12", "007"], "--types"),
        (["2020-01-02", "2020-01-03", "2020-01-04 12:30"], "--types"),
    ],
)
def test_a_script_is_as_strict_without_asking(cells, mend):
    table, ledger = (
        read(*cells, reading=Reading()),
        ppdm.Ledger.create("ledger", 9, neighbours="replace-one"),
    )
    for method in ppdm.DPKMeans, ppdm.DPSynthetic, ppdm.LocalDPNoise:
        with pytest.raises(ppdm.DataError, match=mend):
            ledger.protect(method(bounds=(0, 9)), table)
    with pytest.raises(ppdm.DataError, match=mend):
        ledger.query(table, "count", epsilon=1)
    assert ledger.statement().left == 9
    assert len(ppdm.LocalDPNoise(bounds=(0, 9)).protect(table, drop="x").table) == len(cells)
