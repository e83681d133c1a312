"""CSV, TSV and xlsx: grids of cells, whose types must be inferred.

The modules here import polars and the Excel libraries, so these entry points load them on use.
"""

from collections.abc import Iterator
from typing import BinaryIO

from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.table import Table


def read_csv(stream: BinaryIO, file: str, options: ReadOptions, usual: str) -> Iterator[Table]:
    from weka_ppdm.formats.sheets import csv_reader, inference

    yield inference.table_of(csv_reader.read_grid(stream, file, options, usual), options)


def read_xlsx(stream: BinaryIO, file: str, options: ReadOptions) -> Iterator[Table]:
    from weka_ppdm.formats.sheets import inference, xlsx_reader

    yield inference.table_of(xlsx_reader.read_grid(stream, file, options), options)


def write_csv(table: Table, stream: BinaryIO, file: str, separator: str, guard: bool) -> None:
    from weka_ppdm.formats.sheets import csv_writer

    csv_writer.write_rows(table, stream, file, separator, guard)


def write_xlsx(table: Table, stream: BinaryIO, file: str) -> None:
    from weka_ppdm.formats.sheets import xlsx_writer

    xlsx_writer.write_workbook(table, stream, file)
