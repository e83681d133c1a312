"""Files that hold a table."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from scripts.fuzz.samples import GUARANTEE, NESTED, PEOPLE, SPARSE, contents, table
from scripts.fuzz.target import Target, no_refusal, saved
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.formats.arff.declarations import parse_preamble
from weka_ppdm.formats.arff.fast_rows import parse_fast
from weka_ppdm.formats.arff.rows import RowParser
from weka_ppdm.formats.arff.writer import write_arff
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.io import read, read_parts, write
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import DataError

_SHEET = "xl/worksheets/sheet1.xml"
_NUMBERS = b"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2.5\n-3e2,?\n+.5,7\n0,0\n"
_CSV_FILES = (
    b'age,town,born\n31,Paris,1994-02-28\n4.5e1,"Le ""Mans""\nSud",NA\n,Bonn,1980-12-31\n',
    b"\xef\xbb\xbfTitle\r\n\r\nzip;pay;seen\r\n01058;1.234,5;24.07.2006 10:30\r\n99999;7,25;\r\n",
    b"sep=\t\na\tb\tc\n5%\t$1,200.50\t3 Mar 2020\n-7%\t$3\t14 Apr 2021\n",
    b"at,ok\n2020-01-02T03:04:05.678+01:00,TRUE\n2021-11-12T13:14:15Z,false\n",
)


def check_arff_holds(rows: Table) -> None:
    """The writer may refuse a table, but what it writes must read back the same."""
    written = io.BytesIO()
    write_arff(Parts.of(rows), written, "copy.arff")
    with no_refusal():
        assert contents(read(saved("copy.arff", written.getvalue()))) == contents(rows)


def _read_in_any_blocks(path: Path) -> Table:
    small_blocks = Buffering(list, path.stat().st_size // 3 + 1)
    try:
        rows = read(path)
    except DataError:
        with suppress(DataError):
            read_parts(path, ReadOptions(), small_blocks)
            raise AssertionError("small blocks let it pass") from None
        raise
    with no_refusal():
        assert contents(read_parts(path, ReadOptions(), small_blocks).whole()) == contents(rows)
    return rows


def _arff(content: bytes) -> None:
    check_arff_holds(_read_in_any_blocks(saved("input.arff", content)))


def _fast_arff(content: bytes) -> None:
    preamble = parse_preamble(iter([Block(content, FilePosition("input.arff", 1))]), "input.arff")
    parser = RowParser(preamble.header)
    if (fast := parse_fast(preamble.rest, preamble.header, parser.readers)) is None:
        parser.parse(preamble.rest)
        return
    with no_refusal():
        assert contents(parser.parse(preamble.rest)) == contents(fast)


def _written(suffix: str, *sources: bytes) -> list[bytes]:
    files = []
    for source in sources:
        rows = table(source)
        guarantees = (replace(GUARANTEE, rows=len(rows)),)
        write(replace(rows, guarantees=guarantees), f"seed{suffix}", force=True)
        files.append(Path(f"seed{suffix}").read_bytes())
    return files


@cache
def _workbook() -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(*_written(".xlsx", PEOPLE))) as book:
        return {name: book.read(name) for name in book.namelist()}


def _xlsx(sheet: bytes) -> None:
    """The input is the sheet alone, since a changed archive would only fail its checksum."""
    with zipfile.ZipFile("input.xlsx", "w") as book:
        for name, content in (_workbook() | {_SHEET: sheet}).items():
            book.writestr(name, content)
    check_arff_holds(read("input.xlsx"))


def _parquet_files() -> list[bytes]:
    foreign = io.BytesIO()
    frame = pl.DataFrame({"n": [1, None], "s": ["a", "b"], "l": [[0.5], []], "b": [True, False]})
    frame.write_parquet(foreign, compression="uncompressed")
    return [foreign.getvalue(), *_written(".parquet", PEOPLE, NESTED)]


TARGETS = {
    "arff": Target(_arff, lambda: [PEOPLE, SPARSE, NESTED, *_written(".arff", PEOPLE)]),
    "fast-arff": Target(_fast_arff, lambda: [PEOPLE, _NUMBERS, _NUMBERS.replace(b"7", b"7,{2}")]),
    "xrff": Target(
        lambda content: check_arff_holds(read(saved("input.xrff", content))),
        lambda: _written(".xrff", PEOPLE, SPARSE, NESTED),
    ),
    "csv": Target(
        lambda content: check_arff_holds(_read_in_any_blocks(saved("input.csv", content))),
        lambda: _CSV_FILES,
    ),
    "xlsx": Target(_xlsx, lambda: [_workbook()[_SHEET]]),
    "parquet": Target(
        lambda content: check_arff_holds(read(saved("input.parquet", content))), _parquet_files
    ),
}
