import struct
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

import weka_ppdm as ppdm
from tests.support import assert_same_table
from weka_ppdm.support.errors import DataError, Notice

pytestmark = pytest.mark.usefixtures("in_empty_folder")
BODY = [[f"t{n % 3}", n * n + 0.5, 7 * n, n if n % 2 else "top"] for n in range(1, 13)]
TOTAL = ["Total", sum(row[1] for row in BODY), sum(row[2] for row in BODY)]
ROWS = [["Staff in 2024"], [], ["team", "pay", "days", "grade"], *BODY, TOTAL]
OASIS = "urn:oasis:names:tc:opendocument:xmlns"


def write_ods(rows, columns="", hidden_row=None):
    def cell(x):
        if isinstance(x, str):
            content = f'office:value-type="string"><text:p>{x}</text:p>'
        else:
            content = f'office:value-type="float" office:value="{x}">'
        return f"<table:table-cell {content}</table:table-cell>"

    body = "".join(
        "<table:table-row" + ' table:visibility="filter"' * (number == hidden_row) + ">"
        f"{''.join(map(cell, row)) or '<table:table-cell/>'}</table:table-row>"
        for number, row in enumerate(rows, 1)
    )
    spaces = " ".join(f'xmlns:{x}="{OASIS}:{x}:1.0"' for x in ("office", "table", "text"))
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{columns}{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return "a.ods"


def write_xls(rows):
    """BIFF8 records, as the one stream of a compound file."""

    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def cell(row, column, x):
        if isinstance(x, str):
            return record(0x204, struct.pack("<4HB", row, column, 0, len(x), 0) + x.encode())
        return record(0x203, struct.pack("<3Hd", row, column, 0, x))

    def entry(name, kind, child, start, size):
        text = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", text, len(text), kind, 1, -1, -1, child, start, size)

    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    book += record(0x85, struct.pack("<IHBB", len(book) + 17, 0, 1, 0) + b"S") + record(10)
    cells = (cell(r, c, x) for r, row in enumerate(rows) for c, x in enumerate(row))
    stream = b"".join([book, sheet, *cells, record(10)]).ljust(4096, b"\0")
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i109i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0, *[-1] * 108
    )
    chain = struct.pack("<128i", -3, -2, *range(3, 10), -2, *[-1] * 118)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    Path("a.xls").write_bytes(head + chain + folder.ljust(512, b"\0") + stream)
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


def test_what_an_ods_sheet_hides_is_known():
    columns = (
        '<table:table-column table:number-columns-repeated="2"/>'
        '<table:table-column table:visibility="collapse"/>'
    )
    path = write_ods([row[:3] for row in ROWS[:-1]], columns, hidden_row=5)
    origin = ppdm.read(path).header.origin
    assert origin.hidden == {"days"} and "row 5" in origin.refusal
    assert len(ppdm.read(path, hidden_rows="skip")) == len(BODY) - 1


def test_xls_says_that_it_cannot_tell_what_is_hidden():
    with pytest.warns(Notice, match="hidden rows and columns"):
        ppdm.read(write_xls(ROWS), types="grade=nominal")
