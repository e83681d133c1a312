from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

import weka_ppdm as ppdm
from scripts.fuzz import handmade
from tests.support import assert_same_table
from weka_ppdm.support.errors import DataError

pytestmark = pytest.mark.usefixtures("in_empty_folder")
BODY = [[f"t{n % 3}", n * n + 0.5, 7 * n, n if n % 2 else "top"] for n in range(1, 13)]
TOTAL = ["Total", sum(row[1] for row in BODY), sum(row[2] for row in BODY)]
ROWS = [["Staff in 2024"], [], ["team", "pay", "days", "grade"], *BODY, TOTAL]


def write_ods(rows, **hidden):
    Path("a.ods").write_bytes(handmade.ods(handmade.ods_content(rows, **hidden)))
    return "a.ods"


def write_xls(rows, **options):
    Path("a.xls").write_bytes(handmade.xls(rows, **options))
    return "a.xls"


@pytest.mark.parametrize("write", [write_ods, write_xls])
def test_a_sheet_is_inferred_as_in_xlsx(write):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
    table = ppdm.read(path := write(ROWS), types="grade=nominal", sheet="S")
    assert_same_table(table, ppdm.read("a.xlsx", types="grade=nominal"))
    judged = pd.read_excel(path, engine="calamine", header=2, skipfooter=1)
    assert table.to_pandas()["pay"].tolist() == judged["pay"].tolist()
    Path(path).write_bytes(Path(path).read_bytes()[:600])
    with pytest.raises(DataError, match="damaged"):
        ppdm.read(path)


@pytest.mark.parametrize("write", [write_ods, write_xls])
def test_what_a_sheet_hides_is_not_released(write):
    path = write([row[:3] for row in ROWS[:-1]], hidden_row=5, hidden_column=3)
    with pytest.raises(DataError, match="row 5"):
        ppdm.AdditiveNoise().protect(ppdm.read(path))
    made = ppdm.AdditiveNoise().protect(ppdm.read(path, hidden_rows="skip")).table
    assert made.header.names == ("team", "pay") and len(made) == len(BODY) - 1


def test_a_number_that_is_shown_as_a_code_is_that_text():
    for path in (
        write_xls([["zip", "n"], [(1234, "00000"), 1234], [(98765, "00000"), 7]]),
        write_ods([["zip", "n"], [(1234, "01234"), (1234, "1,234")], [98765, (7, "07.0")]]),
    ):
        assert ppdm.read(path).to_pandas().values.tolist() == [["01234", 1234], ["98765", 7]]


@pytest.mark.parametrize("epoch", [1900, 1904])
def test_the_dates_of_xls_are_calamines(epoch):
    path = write_xls([["day"], *([(x, "yyyy-mm-dd")] for x in (45000, 61.5))], epoch=epoch)
    judged = pd.read_excel(path, engine="calamine")
    assert ppdm.read(path).to_pandas()["day"].tolist() == judged["day"].tolist()


def test_a_formula_of_ods_that_was_never_calculated_is_refused():
    with pytest.raises(DataError, match="B3 was never calculated"):
        ppdm.read(write_ods([["a", "b"], [1, 2], [3, "=1+1"]]))
