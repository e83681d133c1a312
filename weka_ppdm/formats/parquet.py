"""Parquet. Our files are ordinary ones, with the header and the Guarantees in their metadata."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from weka_ppdm import progress
from weka_ppdm.errors import DataError, notify
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.panics import hidden_panics
from weka_ppdm.formats.parquet_layout import check_layout
from weka_ppdm.guarantee import Guarantee
from weka_ppdm.header import Header, Kind
from weka_ppdm.interchange.values import check_can_be_dense
from weka_ppdm.table import Table

FORMAT_VERSION = 1
METADATA_KEY = "weka-ppdm"
_UNNAMED_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(stream: BinaryIO, file: str, options: ReadOptions) -> Iterator[Table]:
    from polars.exceptions import PanicException

    content = stream.read()
    try:
        with progress.step(f"Reading {Path(file).name}"):
            table = _table_in(content, file, options)
    except DataError as error:
        raise DataError(f"{file}: {error}") from error
    except MemoryError:
        raise
    except (Exception, PanicException) as error:  # damage shows as almost any error
        raise DataError(f"{file}: The Parquet file is damaged. Copy or write it again.") from error
    yield table


def write_parquet(table: Table, stream: BinaryIO, file: str) -> None:
    from weka_ppdm.formats.parquet_columns import frame_of

    check_can_be_dense(table.columns, "Parquet would store them all, so write ARFF.")
    description = {
        "version": FORMAT_VERSION,
        "header": table.header.to_dict(),
        "guarantees": [guarantee.to_dict() for guarantee in table.guarantees],
    }
    # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
    buffer = io.BytesIO()
    with progress.step(f"Writing {Path(file).name}"):
        try:
            frame_of(table).write_parquet(buffer, metadata={METADATA_KEY: json.dumps(description)})
        except UnicodeEncodeError as error:
            raise DataError("Some of its text is not valid Unicode. Correct it.") from error
        stream.write(buffer.getbuffer())


def _table_in(content: bytes, file: str, options: ReadOptions) -> Table:
    import polars as pl

    from weka_ppdm.formats.parquet_columns import ColumnReader, read_series

    reader = ColumnReader(check_layout(content), options.rows_apart)
    with hidden_panics():
        series = read_series(content)
        stored = pl.read_parquet_metadata(io.BytesIO(content)).get(METADATA_KEY)
    if stored:
        header, guarantees = _parse_description(stored)
        if (table := reader.declared(series, header)) is not None:
            return replace(table, guarantees=guarantees)
        notify(f"{file} was changed elsewhere, so its stored header and Guarantees are ignored.")
    columns = [one for one in series if not _UNNAMED_PANDAS_INDEX.fullmatch(one.name)]
    if len(columns) < len(series):
        notify(f"The unnamed pandas index in {file} is left out. Name it to keep it.")
    return reader.inferred(columns, Path(file).stem)


def _parse_description(text: str) -> tuple[Header, tuple[Guarantee, ...]]:
    stored = json.loads(text)
    if stored["version"] > FORMAT_VERSION:
        raise DataError("It comes from a newer weka-ppdm. Upgrade to read it.")
    header = Header.from_dict(stored["header"])
    if not _is_sound(header):
        raise DataError("Its stored header is damaged. Write the file again.")
    return header, tuple(map(Guarantee.from_dict, stored["guarantees"]))


def _is_sound(header: Header) -> bool:
    texts = [header.relation]
    for one in header.attributes:
        texts += [one.name, one.date_pattern or "", *one.labels]
        if one.nested and not (one.kind is Kind.RELATIONAL and _is_sound(one.nested)):
            return False
    has_class = header.class_index is None or header.class_index in range(len(header.attributes))
    return has_class and all(isinstance(text, str) for text in texts)
