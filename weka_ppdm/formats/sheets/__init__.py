"""CSV, TSV and workbooks: grids of cells, whose types must be inferred.

The modules here import polars and the Excel libraries, so these entry points load them on use.
"""

from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.parts import Parts
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support import progress


def read_csv(
    stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering, usual: str
) -> Parts:
    from weka_ppdm.formats.sheets import csv_reader, inference

    with progress.step(f"Reading {Path(file).name}"):
        grid = csv_reader.read_grid(stream, file, options, buffering, usual)
        return inference.parts_of(grid, options, buffering)


def read_xlsx(stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering) -> Parts:
    from weka_ppdm.formats.sheets import inference, xlsx_reader

    return inference.parts_of(xlsx_reader.read_grid(stream, file, options), options, buffering)


def read_xls(stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering) -> Parts:
    from weka_ppdm.formats.sheets import inference, xls_reader

    return inference.parts_of(xls_reader.read_grid(stream, file, options), options, buffering)


def read_ods(stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering) -> Parts:
    from weka_ppdm.formats.sheets import inference, ods_reader

    return inference.parts_of(ods_reader.read_grid(stream, file, options), options, buffering)


def write_csv(parts: Parts, stream: BinaryIO, file: str, separator: str, guard: bool) -> None:
    from weka_ppdm.formats.sheets import csv_writer

    csv_writer.write_rows(parts, stream, file, separator, guard)


def write_xlsx(parts: Parts, stream: BinaryIO, file: str) -> None:
    from weka_ppdm.formats.sheets import xlsx_writer

    xlsx_writer.write_workbook(parts, stream, file)
