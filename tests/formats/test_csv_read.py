import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weka_ppdm as ppdm
from tests.formats.oracle import assert_weka_reads
from tests.support import assert_same_table
from weka_ppdm.data.header import Kind
from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.formats.sheets import csv_reader
from weka_ppdm.formats.sheets.grid import Row, text_columns
from weka_ppdm.support.errors import DataError, Notice, UsageError

CLEAN = """name,pay,born,zip
D'Souza,1234.5,1990-03-25,01234
Zoë,,1985-12-01,99501
Al,-7,,10001
"""
SEMICOLONS = """name;pay;born;zip
D'Souza;1.234,5;25.03.1990;01234
Zoë;-;01.12.1985;99501
Al;-7;;10001
"""
SAVED_OTHERWISE = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's hint": f"sep=;\n{SEMICOLONS}",
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": f"Staff, 2024\n\n{CLEAN}",
    "padded title": f"Staff;;;\nExported:;today;;\n;;;\n{SEMICOLONS}",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "row of sums": f"{CLEAN}Total,1227.5,,\n",
    "trailing minus": CLEAN.replace("-7", "7-"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "missing values": CLEAN.replace("ë,,", "ë,N/A,").replace("7,,", "7,NULL,"),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"').replace("-7", "($7.00)"),
    "American dates": CLEAN.replace("1990-03-25", "3/25/1990").replace("1985-12-01", "12/1/1985"),
    "months": CLEAN.replace("1990-03-25", '"March 25, 1990"').replace("1985-12-01", "1-Dec-85"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "in.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ppdm.read(path, **options)

    return read


def milliseconds(text):
    return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC).timestamp() * 1000


def test_a_clean_file(read):
    table = read(CLEAN)
    name, pay, born, code = table.header.attributes
    assert (name.labels, name.labels_inferred) == (("Al", "D'Souza", "Zoë"), True)
    assert (pay.kind, born.date_pattern, code.labels[0]) == (Kind.NUMERIC, "yyyy-MM-dd", "01234")
    dates = [milliseconds("1990-03-25"), milliseconds("1985-12-01"), np.nan]
    np.testing.assert_array_equal(
        table.to_numpy().T, [[1, 2, 0], [1234.5, np.nan, -7], dates, [0, 2, 1]]
    )


@pytest.mark.parametrize("form", SAVED_OTHERWISE)
def test_a_file_as_people_save_it_is_the_same_table(read, form):
    assert_same_table(read(SAVED_OTHERWISE[form]), read(CLEAN))


def test_weka_reads_the_arff_made_from_a_messy_file(read, tmp_path):
    table = read('Report\n\nit\'s;n %;t\n"a ""b""\r\n{c}";1,5;25.3.2024 14:30\n50% \\;;\n')
    assert table.header.attributes[0].labels == ("50% \\", 'a "b"\r\n{c}')
    ppdm.write(table, tmp_path / "out.arff")
    assert_weka_reads(tmp_path / "out.arff", table)


@pytest.mark.parametrize(
    ("content", "message", "options", "first_value"),
    [
        (
            "a\n01/02/2024\n",
            "line 2.*a=date:day-first",
            {"types": "a=date:MM/dd/yyyy"},
            1704153600e3,
        ),
        ("a;b\n1.234;x\n", "line 2.*--decimal", {"decimal": ","}, 1234),
        ('a,b\n"1,234",x\n', "line 2.*--decimal", {"decimal": ","}, 1.234),
        ('a,b\n1.234,"1,5"\n', "line 2.*--decimal", {"decimal": "."}, None),
        ("a\n1\n2\n\nten\n", "line 5: 'ten' in 'a'.*--types", {"missing": "ten"}, 1),
        ("a\n" + "5\n" * 999 + "ten\n", "line 1001", {"types": {"a": "nominal"}}, 0),
        ("a,b\n7,é\n".encode("cp1252"), "line 2.*--encoding", {"encoding": "cp1252"}, 7),
        ("a\tb\n7\té\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, 7),
        ("a;b|c\n1;x|y\n", "--separator", {"separator": ";"}, 1),
        ("1970-01-01,x\n1970-01-02,y\n", "--header-row 0", {"header_row": 0}, 0),
        ("5.1,x\n4.9,y\n", "--header-row 0", {"header_row": 0}, 5.1),
        ("a\n2024-02-01\nsoon\n2024-02-02\n", "line 3", {"missing": "soon"}, 1706745600e3),
        ("a,b\n1,2\n3\n4,5\n", "line 3.*2 columns.*has 1", None, None),
        ("a,b\n1,2\n3,4,5\n4,5\n", "line 3.*2 columns.*has 3", None, None),
        ('a,b\n1,2\n3,"x\n4,5\n', "line 3: a quote", None, None),
        ("a\n2024-02-29\n2023-02-29\n", "line 3.*not a date", None, None),
        ("a\n13/01/2024\n01/13/2024\n", "line 3.*not a date", None, None),
        ("a;b\n1,5;x\n2.5;y\n3,5;z\n", "line 3.*not a number", None, None),
        ("a,a\n1,2\n", "both named 'a'", None, None),
        ("\n \n", "empty", None, None),
        (b"PK\3\4\0\0", "not text", None, None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_ambiguous_file_names_its_cause(read, content, message, options, first_value):
    with pytest.raises(DataError, match=message):
        read(content)
    if first_value is not None:
        assert read(content, **options).columns[0][0] == first_value


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("a\n1,5\n2\n", 1.5),
        ("Weight, kg;Height, m\n70,5;1,8\n", 70.5),
        ("a;b\n1,234;0,5\n", 1.234),
        ("a;b\n1.234;0,5\n", 1234),
        ("a,b\n1.234,x\n", 1.234),
        ("a;b\n1\u202f234,5;x\n", 1234.5),
        ("a,b\n12.5%,x\n", 12.5),
        ("a\n3/25/2024 12:30 AM\n", milliseconds("2024-03-25 00:30")),
        ("a\n2024-03-25T14:30:01.5+02:00\n", milliseconds("2024-03-25 12:30:01.500")),
    ],
)
def test_values_are_read_as_they_are_meant(read, content, value):
    assert read(content).columns[0][0] == value


@pytest.mark.parametrize(
    "text", ["007", "038.9", "1234567890123456789", "+4915112345678", "1.2.3", "-", "None"]
)
def test_text_stays_text(read, text):
    assert read(f"a,b\n{text},1\n").header.attributes[0].labels == (text,)


def test_labels_that_look_the_same_are_one(read):
    assert read("a\nx y\nx\xa0y \n").header.attributes[0].labels == ("x y",)
    assert read("a\ncaf\xe9\ncafe\u0301\n").header.attributes[0].labels == ("caf\xe9",)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("45323\n45324", "date"),
        ("20240201\n20240202", "date:yyyyMMdd"),
        ("2024-02-01\n2/2/24", "date:d/M/yy"),
        ("1/2/24\n2 Feb 2024", "date:day-first"),
        ("02.01.2024\n2024-02-02", "date:month-first"),
        ("24/02/01\n24 Feb 02", "date:year-first"),
    ],
)
def test_a_declared_date(read, cells, kind):
    dates = read(f"a\n{cells}\n", types=f"a={kind}").columns[0]
    assert dates.tolist() == [milliseconds("2024-02-01"), milliseconds("2024-02-02")]


@pytest.mark.parametrize(
    ("cell", "order"), [("3/25/24", "day"), ("25.03.2024", "month"), ("01/02/2024", "year")]
)
def test_a_date_against_the_given_order_is_refused(read, cell, order):
    with pytest.raises(DataError, match=f"line 2.*not a {order}-first date"):
        read(f"a\n{cell}\n", types=f"a=date:{order}-first")


def test_a_flood_of_empty_rows_is_refused(read):
    with pytest.raises(DataError, match="empty rows"):
        read("a\n" + "\n" * 5_000_000, separator=",")


def test_nearly_unique_text_is_a_string(read):
    table = read("a,b\n" + "".join(f"p{i},g{i % 12}\n" for i in range(50)))
    assert [one.kind for one in table.header.attributes] == [Kind.STRING, Kind.NOMINAL]


def test_na_among_labels_is_missing_with_a_notice(read):
    with pytest.warns(Notice, match="'NA' is read as missing"):
        assert read("country\nNA\nZA\n").header.attributes[0].labels == ("ZA",)
    assert read("country\nNA\nZA\n", missing="").header.attributes[0].labels == ("NA", "ZA")


def test_a_header_decides_the_types(read):
    header = read("grade,day\n1,13/01/2024\n2,\nNA,\n", types="grade=nominal", missing="").header
    table = read("day,grade\n2024-02-01,2\n,NA\n", header=header)
    assert table.header == header
    np.testing.assert_array_equal(table.to_numpy(), [[1, milliseconds("2024-02-01")], [2, np.nan]])


def test_a_short_year_never_becomes_the_first_century(read):
    day = ppdm.Attribute("day", Kind.DATE, date_pattern="dd/MM/yyyy")
    header = ppdm.Header("r", (day,))
    with pytest.raises(DataError, match=r"line 2: .*short year.*--types 'day=date:dd/MM/yy'"):
        read("day\n25/03/24\n", header=header)
    table = read("day\n25/03/24\n", header=header, types="day=date:dd/MM/yy")
    assert table.header.attributes == (day,)
    assert table.columns[0][0] == milliseconds("2024-03-25")
    for year in ("01", "99"):
        with pytest.raises(DataError, match=r"line 3: .*short year"):
            read(f"day\n01/01/2024\n31/12/{year}\n", types="day=date:dd/MM/yyyy")
    assert read("day\n25/03/0024\n", types="day=date:dd/MM/yyyy").columns[0][0] < 0


def test_a_long_cell_may_be_full_of_separators(read):
    table = read(f'a,b\n1,"{"word, " * 900_000}"\n2,x\n', types="b=string")
    assert [len(text) for text in table.columns[1]] == [5_400_000, 1]


def test_a_nul_byte_is_found(read):
    with pytest.raises(DataError, match="line 3 has NUL"):
        read("a\rx\ry\0\r")


@pytest.mark.parametrize(
    "options",
    [{"types": "pay"}, {"types": "pay=text"}, {"types": "py=string"}, {"encoding": "hex"}],
)
def test_wrong_options_are_usage_errors(read, options):
    with pytest.raises(UsageError):
        read(CLEAN, **options)


CELLS = ["", "a", " a", "a ", '"a,b"', '"a\r\n"', '""', '"a""b"', '" a"', "x^", "\ufeff", "\x1c"]
ROWS = st.lists(st.sampled_from(CELLS), min_size=2, max_size=2).map(",".join)
ENDS = st.sampled_from(["\n"] * 9 + ["\r\n", "\r", "", ",\n", '"\n', "\n\n", "\n \n", "\na\n"])


@pytest.mark.slow
@settings(max_examples=400)
@given(st.lists(st.tuples(ROWS, ENDS).map("".join), min_size=1, max_size=4))
def test_polars_and_the_csv_module_agree(lines):
    body = "".join(lines).encode()
    if (fast := csv_reader.parse_regular(body, ",", 2)) is not None:
        tally = csv_reader._LimitCounts()
        rows = csv_reader._rows([Block(body, FilePosition("file", 1))], ",", tally)
        checked = csv_reader._checked(rows, Row(0, ["a", "b"]), tally, "file")
        general = text_columns([row.cells for row in checked], 2)
        assert [one.to_list() for one in fast] == [one.to_list() for one in general]


def test_regular_rows_go_to_polars():
    columns = csv_reader.parse_regular(b'1,"a,\n""b"\r\n2,\r\n\r\n', ",", 2)
    assert [one.to_list() for one in columns] == [["1", "2"], ['a,\n"b', None]]
