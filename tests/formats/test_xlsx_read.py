import datetime
import zipfile

import numpy as np
import openpyxl
import pytest

import weka_ppdm as ppdm
from weka_ppdm.support.errors import DataError, Notice

SHEET = "xl/worksheets/sheet1.xml"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def edit_sheet(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old, new, 1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_a_workbook_as_people_keep_it(tmp_path):
    rows = [
        ["Staff"],
        [],
        [None, "zip", "pay", "since", "on leave"],
        [None, 1234, 1.234, datetime.date(1970, 1, 2), True],
        [],
        [None, 99501, "#DIV/0!", "13/01/1970", False],
        [None, "10001", "7", None, False],
    ]
    book = openpyxl.load_workbook(workbook(tmp_path / "in.xlsx", staff=rows, empty=[]))
    book["staff"]["B4"].number_format = "00000"
    book.save(tmp_path / "in.xlsx")
    with pytest.warns(Notice, match="#DIV/0!"):
        table = ppdm.read(tmp_path / "in.xlsx")
    assert table.header.names == ("zip", "pay", "since", "on leave")
    assert table.header.attributes[0].labels == ("01234", "10001", "99501")
    np.testing.assert_array_equal(
        table.to_numpy().T, [[0, 2, 1], [1.234, np.nan, 7], [864e5, 12 * 864e5, np.nan], [1, 0, 0]]
    )


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "in.xlsx", train=[["a"], [1]], test=[["a"], [2]])
    with pytest.raises(DataError, match=r"'train', 'test'.*--sheet"):
        ppdm.read(path)
    with pytest.raises(DataError, match="Did you mean 'test'"):
        ppdm.read(path, sheet="Test")
    assert [ppdm.read(path, sheet=one).columns[0][0] for one in ("test", 1, "2")] == [2, 1, 2]


def test_a_wrong_recorded_size_loses_no_row(tmp_path):
    path = workbook(tmp_path / "in.xlsx", data=[["a"], [1], [2]])
    edit_sheet(path, b"A1:A3", b"A1:A1")
    assert len(ppdm.read(path)) == 2


@pytest.mark.parametrize(
    ("value", "message"), [("=1+1", "A4 was never calculated"), ("ten", "'data', row 4: 'ten'")]
)
def test_a_bad_cell_is_named(tmp_path, value, message):
    with pytest.raises(DataError, match=message):
        ppdm.read(workbook(tmp_path / "in.xlsx", data=[["a"], [1], [2], [value]]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "b">]><worksheet', "XML entities"),
        (b"<sheetData>", b"<sheetData>" + b"<row/>" * 2_000_000, "compression bomb"),
        (b'<row r="2"', b'<row r="2000000000"', "over the limit"),
        (b"</sheetData>", b"", "damaged"),
    ],
    ids=["entities", "bomb", "far row", "broken XML"],
)
def test_a_hostile_or_broken_workbook_is_refused(tmp_path, old, new, message):
    path = workbook(tmp_path / "in.xlsx", data=[["a"], [1]])
    edit_sheet(path, old, new)
    with pytest.raises(DataError, match=message):
        ppdm.read(path)
