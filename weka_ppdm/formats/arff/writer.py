"""A table as an ARFF file."""

from functools import cache
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.header import Header
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.cells import CHUNK_VALUES, writable_header
from weka_ppdm.formats.arff.declarations import format_header
from weka_ppdm.formats.arff.guarantees import format_guarantees
from weka_ppdm.formats.arff.row_text import FastRowFormatter, format_rows
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, quoted
from weka_ppdm.support.parallel import map_ahead

# Below this, formatting in Python takes less time than importing polars.
FAST_FROM_VALUES = 100_000


def write_arff(parts: Parts, stream: BinaryIO, file: str) -> None:
    header = writable_header(parts.header, parts)
    try:
        lines = [*format_guarantees(parts.guarantees), *format_header(header), ""]
        stream.write("\n".join(lines).encode())
        _write_rows(parts, header, stream, file)
    except UnicodeEncodeError as error:
        text = quoted(error.object[max(error.start - 20, 0) : error.end + 20])
        raise DataError(f"The text {text} is not valid Unicode. Correct it.") from error


def _write_rows(parts: Parts, header: Header, stream: BinaryIO, file: str) -> None:
    large = parts.row_count * len(header.attributes) >= FAST_FROM_VALUES
    fast = cache(lambda: FastRowFormatter(header))

    def formatted(chunk: Table) -> tuple[bytes, int]:
        dense = chunk.columns.sparse is None
        return fast().rows(chunk) if large and dense else format_rows(header, chunk), len(chunk)

    with progress.step(f"Writing {Path(file).name}", parts.row_count) as advance:
        # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
        for text, rows in map_ahead(formatted, parts.slices(CHUNK_VALUES)):
            stream.write(text)
            advance(rows)
