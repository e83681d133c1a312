"""Units, sums, means and notes are no people, and people are never taken for them."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import assert_refused, assert_same_table, run_cli

pytestmark = pytest.mark.usefixtures("in_empty_folder")
HEADER = "city,born,income,diagnosis\n"
PEOPLE = (
    "Leeds,1961,41000,flu\nLeeds,1964,38500,asthma\nYork,1959,52000,flu\nLeeds,1970,44500,gout\n"
)


def read(text, **options):
    Path("a.csv").write_text(text, "utf-8")
    return ppdm.read("a.csv", **options)


@pytest.mark.parametrize(
    "footer",
    [
        ",,176000,",
        "Summe,,176000,",
        "Kopā,,176000,",
        'Total,4,"176,000.00",',
        ",7854,176000,",
        "Average,,44000,",
        "Vidēji,1963.5,44000,",
        "Total,,176000,\nMean,1963.5,44000,",
        "Min,1959,38500,\nMax,1970,52000,\nTotal,,176000,\n\nSource: the payroll,,,",
        "Source: the payroll,,,",
        "* Incomes are before tax.,,,",
    ],
)
def test_a_footer_is_skipped_with_a_notice(footer):
    with pytest.warns(ppdm.Notice, match="line 6: left out"):
        table = read(f"{HEADER}{PEOPLE}{footer}\n")
    assert_same_table(table, read(HEADER + PEOPLE))


@pytest.mark.parametrize(
    "top",
    [
        ",year,GBP,",
        ",(yyyy),(1000),",
        "name,year,£ a year,ICD-10",
        ",Jahr,Franken,",
        "Where?,When were you born?,What do you earn?,Why?\n,year,GBP,",
        "All,,176000,",
    ],
)
def test_units_or_sums_under_the_header_are_skipped(top):
    with pytest.warns(ppdm.Notice, match="line 2: left out"):
        table = read(f"{HEADER}{top}\n{PEOPLE}")
    assert_same_table(table, read(HEADER + PEOPLE))


@pytest.mark.parametrize(
    "person",
    [
        "Hull,,,",
        ",,39000,",
        "Hull,,61000,",
        "Leeds,,44000,",
        "Hull,1975,44000,eczema",
        "York,1966,176000,flu",
        "Hull,1966,176000,eczema",
        "Total,1966,43000,flu",
    ],
)
@pytest.mark.parametrize("last", [True, False])
def test_a_person_is_kept_in_silence(person, last):
    with warnings.catch_warnings(action="error"):
        assert (
            len(read(f"{HEADER}{PEOPLE}{person}\n" if last else f"{HEADER}{person}\n{PEOPLE}")) == 5
        )


@pytest.mark.parametrize(
    "text", ["kg\n60\n80\n70\n", "name,kg\nAnn,61\nBob,83\nMax,72\n", "n,m\n1,10\n2,20\n3,30\n"]
)
def test_a_small_table_may_end_in_its_mean_or_sum(text):
    assert len(read(text)) == 3


@pytest.mark.parametrize(
    "rest",
    [
        ",,44000,\n",
        "Total,,170000,\n",
        "Hull,1950,30100,flu\nHull,1951,20700,gout\n,,50800,\n",
        ",,176000,\nHull,1950,30100,flu\nHull,1951,20700,gout\n,,50800,\nTotal,,226800,\n",
    ],
)
def test_a_row_in_doubt_is_refused_by_its_line(rest):
    with pytest.raises(ppdm.DataError, match=r"a\.csv, line \d+ may hold"):
        read(HEADER + PEOPLE + rest)


def test_no_answer_in_the_first_row_is_not_taken_for_units():
    with pytest.raises(ppdm.DataError, match="'unknown' in 'born' is not a number"):
        read(f"{HEADER}Hull,unknown,refused,eczema\n{PEOPLE}")


def test_a_later_error_still_names_its_line():
    with pytest.raises(ppdm.DataError, match="line 7: 'soon' in 'income'"):
        read(f"{HEADER},year,GBP,\n{PEOPLE}York,1960,soon,flu\n")


@pytest.mark.slow
def test_four_people_and_their_sum_are_not_five():
    read(f"{HEADER}{PEOPLE},,176000,\n")
    assert_refused(run_cli("protect", "mondrian", "a.csv", "-o", "b.csv"), "4 rows")


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_keep_their_rows_and_lose_their_summaries(seed):
    random = np.random.default_rng(seed)
    rows, width = int(random.choice([8, 30, 700])), int(random.integers(2, 5))
    values = (random.lognormal(5, 1, (rows, width))).round(int(random.integers(3)))
    labels = random.choice(["north", "south", ""], rows, p=[0.45, 0.45, 0.1])

    def text(*last):
        lines = [("region", *"abcd"[:width]), *zip(labels, *values.T, strict=True), *last]
        return "".join(";".join(map(str, line)).replace(".", ",") + "\n" for line in lines)

    assert len(read(text())) == rows
    assert len(read(text(("", *values.sum(axis=0).round(2))))) == rows
    assert len(read(text(("Snitt", *values.mean(axis=0).round(4))))) == rows


def test_a_record_at_the_means_stays_among_keys_of_which_one_repeats():
    rows = [f"{20 + row % 61},AB-{row},{row % 9}" for row in range(300)]
    rows[280], rows[290] = rows[281], "49,AB-290,4"
    Path("a.csv").write_text("\n".join(["age,key,x", *rows]))
    assert len(ppdm.read("a.csv")) == 300
