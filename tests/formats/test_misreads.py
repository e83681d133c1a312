"""Ordinary sheets give the right values, or a message that names the cause."""

import datetime
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

import weka_ppdm as ppdm
from tests.formats.oracle import table_of
from tests.support import assert_refused, run_cli
from weka_ppdm.jvm import runtime

pytestmark = pytest.mark.usefixtures("in_empty_folder")
NEXT = f"{datetime.date.today().year % 100 + 2:02}"


def read(text, **options):
    Path("a.csv").write_text(text, "utf-8")
    return ppdm.read("a.csv", **options)


def workbook(fill, **settings):
    with xlsxwriter.Workbook("a.xlsx", settings) as book:
        fill(book.add_worksheet(), book)
    return "a.xlsx"


def first_column(table):
    return list(table.to_pandas().iloc[:, 0].astype(str))


@pytest.mark.parametrize("types", [None, "born=date:day-first", "born=date:dd/MM/yy"])
def test_a_short_year_in_the_future_needs_its_century(types):
    text = f"born\n25/03/{NEXT}\n17/06/03\n"
    with pytest.raises(ppdm.DataError, match=rf"line 2: '25/03/{NEXT}'.*--century"):
        read(text, types=types)
    assert first_column(read(text, types=types, century=1910)) == [f"19{NEXT}-03-25", "2003-06-17"]
    assert first_column(read(text, types=types, century=2000))[0] == f"20{NEXT}-03-25"
    assert first_column(read("born\n25/03/87\n25/03/2099\n", types=types))[0] == "1987-03-25"


def test_shares_among_percentages_are_refused():
    with pytest.raises(ppdm.DataError, match=r"line 3: '0\.24' in 'share'.*'12%' at line 2"):
        read("share\n12%\n0.24\n31%\n")
    assert list(read("share\n12%\n0\n31%\n").columns[0]) == [12, 0, 31]


@pytest.mark.parametrize(
    ("first", "other"), [("Flu", "flu"), (">50K", ">50K."), ("A1", "\uff21\uff11")]
)
def test_spellings_of_one_label_are_named(first, other):
    with pytest.warns(ppdm.Notice, match=f"'x' has both '{first}' and '{other}'"):
        assert len(read(f"n,x\n1,{first}\n5,{other}\n").header.attributes[1].labels) == 2


@pytest.mark.parametrize(
    ("number_format", "value", "shown"),
    [
        ("00000-0000", 21391234, "02139-1234"),
        ("00000", 2139, "02139"),
        (r"000\-00\-0000", 78051120, "078-05-1120"),
        (r"[<=9999999]###\-####;\(###\)\ ###\-####", 5550199, "555-0199"),
        (r"[<=9999999]###\-####;\(###\)\ ###\-####", 2025550199, "(202) 555-0199"),
        ('0#" "##" "##" "##" "##', 199001234, "01 99 00 12 34"),
        ('"P-"0000', 42, "P-0042"),
        ("[$-409]000", 12345, "12345.0"),
        ("#,##0", 21391234, "21391234.0"),
        (r"#\ ##0", 21391234, "21391234.0"),
        ('0 "kg"', 71, "71.0"),
        ("00.0", 7, "7.0"),
        ("0%", 1, "1.0"),
    ],
)
def test_a_code_is_the_text_that_its_cell_shows(number_format, value, shown):
    def fill(sheet, book):
        sheet.write(0, 0, "x")
        sheet.write(1, 0, value, book.add_format({"num_format": number_format}))

    assert first_column(ppdm.read(workbook(fill))) == [shown]


@pytest.mark.parametrize(
    ("settings", "day"), [({}, "2019-12-31"), ({"date_1904": True}, "2024-01-01")]
)
def test_days_count_from_the_workbooks_epoch(settings, day):
    name = workbook(lambda sheet, _: sheet.write_column(0, 0, ["seen", 43830]), **settings)
    assert first_column(ppdm.read(name, types="seen=date")) == [day]


def test_formulas_need_their_results():
    def fill(results):
        def write(sheet, _):
            sheet.write_row(0, 0, ["gross", "net"])
            for row, result in enumerate(results, 1):
                sheet.write(row, 1, 50 * row - 50)
                sheet.write_formula(row, 0, f"=B{row + 1}*1.2", None, result)

        return write

    with pytest.raises(ppdm.DataError, match=r"A2 was never calculated\. Open"):
        ppdm.read(workbook(fill([0, 0])))
    assert list(ppdm.read(workbook(fill([0, 60]))).columns[0]) == [0, 60]


@pytest.fixture
def hiding():
    def fill(sheet, _):
        sheet.write_row(0, 0, ["age", "hiv", "kg"])
        for row in range(1, 41):
            sheet.write_row(row, 0, [20 + row * 7 % 17, row % 2, 60 + row * 11 % 19])
        sheet.set_column(1, 1, None, None, {"hidden": True})
        sheet.set_row(2, None, None, {"hidden": True})

    return workbook(fill)


@pytest.mark.slow
def test_hidden_rows_need_a_choice_before_a_release(hiding):
    assert_refused(run_cli("protect", "noise", hiding, "-o", "b.csv"), "row 3", "--hidden-rows")
    table = ppdm.read(hiding)
    assert len(table) == 40
    with pytest.raises(ppdm.DataError, match="hides 1 row"):
        ppdm.Mondrian().protect(table.drop("kg"))
    with pytest.raises(ppdm.DataError, match="hides 1 row"):
        ppdm.Ledger.create("ledger", 1).query(table, "count", epsilon=1)
    assert len(ppdm.read(hiding, hidden_rows="skip")) == 39


@pytest.mark.parametrize("method", [ppdm.AdditiveNoise, ppdm.Mondrian, ppdm.LocalDPNoise])
def test_a_hidden_column_is_left_out_unless_it_is_kept(hiding, method):
    table = ppdm.read(hiding, hidden_rows="keep")
    options = {"bounds": (0, 100)} if method is ppdm.LocalDPNoise else {}
    assert method(**options).protect(table).table.header.names == ("age", "kg")
    assert "hiv" in method(keep="hiv", **options).protect(table).table.header.names


@pytest.mark.slow
def test_a_plan_drops_a_hidden_column_and_asks_about_hidden_rows(hiding):
    assert run_cli("plan", hiding).returncode == 0
    assert 'hiv = "drop"' in Path("plan.toml").read_text()
    assert_refused(run_cli("release", "plan.toml"), "hidden-rows", "[reading]")


def test_wekas_csvloader_loads_our_csv_whole():
    texts = ["O'Brien", "'quoted'", "5% off", "% first", "a, b", "it's, too", "a;b", "plain"]
    frame = pd.DataFrame({"owner's": pd.Categorical(texts), "share %": range(len(texts))})
    ppdm.write(ppdm.Table.from_pandas(frame), "a.csv")
    loader = runtime.java_class("weka.core.converters.CSVLoader")()
    loader.setSource(runtime.java_class("java.io.File")(str(Path("a.csv").resolve())))
    loaded = table_of(loader.getDataSet())
    assert loaded.header.names == ("owner's", "share %")
    assert first_column(loaded) == texts and list(loaded.columns[1]) == list(range(len(texts)))


@pytest.mark.parametrize(
    "text",
    ["n,seen\n0,2020-01-01\n1,2020-01-02\n0,2020-01-03\n", "n,m\n0,0\n0,1\n1e100,0\n"],
    ids=["a date", "a huge number"],
)
def test_what_belongs_in_its_column_does_not_mark_a_summary(text):
    assert len(read(text)) == 3


def test_a_row_of_dashes_under_the_header_is_units():
    with pytest.warns(ppdm.Notice, match="1 row of units"):
        assert first_column(read("town,n,m\n,-,-\nLima,1,5\nOslo,7,2\n")) == ["Lima", "Oslo"]
