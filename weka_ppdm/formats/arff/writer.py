"""A table as an ARFF file."""

from pathlib import Path
from typing import BinaryIO

from weka_ppdm import progress
from weka_ppdm.errors import DataError, quoted
from weka_ppdm.formats.arff.cells import chunks_of, writable_header
from weka_ppdm.formats.arff.declarations import spell_header
from weka_ppdm.formats.arff.guarantees import spell_guarantees
from weka_ppdm.formats.arff.row_text import FastRowSpeller, RowSpeller
from weka_ppdm.formats.parallel import map_ahead
from weka_ppdm.header import Header
from weka_ppdm.table import Table

# Below this, spelling in Python takes less time than importing polars.
FAST_FROM_VALUES = 100_000


def write_arff(table: Table, stream: BinaryIO, file: str) -> None:
    header = writable_header(table.header, [table])
    try:
        lines = [*spell_guarantees(table.guarantees), *spell_header(header), ""]
        stream.write("\n".join(lines).encode())
        _write_rows(table, header, stream, file)
    except UnicodeEncodeError as error:
        text = quoted(error.object[max(error.start - 20, 0) : error.end + 20])
        raise DataError(f"The text {text} is not valid Unicode. Correct it.") from error


def _write_rows(table: Table, header: Header, stream: BinaryIO, file: str) -> None:
    fast = table.columns.sparse is None and len(table) * len(table.columns) >= FAST_FROM_VALUES
    speller = (FastRowSpeller if fast else RowSpeller)(header)
    chunks = chunks_of(table)
    with progress.step(f"Writing {Path(file).name}", len(table)) as advance:
        # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
        for text, rows in map_ahead(lambda chunk: (speller.rows(chunk), len(chunk)), chunks):
            stream.write(text)
            advance(rows)
