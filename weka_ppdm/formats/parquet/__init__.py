"""Parquet. Our files are ordinary ones, with the header and the Guarantees in their metadata."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.interchange.values import check_can_be_dense
from weka_ppdm.data.parts import Parts, batched
from weka_ppdm.data.table import Table, concatenate
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parquet.layout import joined
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, FileError, notify
from weka_ppdm.support.files import name_as_text

FORMAT_VERSION = 1
METADATA_KEY = "weka-ppdm"
GROUP_VALUES = 2_000_000
# The footer has an entry for each column of each group.
LEAST_GROUP_ROWS = 4096
_UNNAMED_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering) -> Parts:
    from polars.exceptions import PanicException

    stream = stream if stream.seekable() else io.BytesIO(stream.read())
    before = _version_of(stream)
    try:
        with progress.step(f"Reading {Path(file).name}"):
            parts = _parts_in(stream, file, options, buffering)
    except DataError as error:
        raise DataError(f"{file}: {error}") from error
    except (MemoryError, FileError):
        raise
    except (Exception, PanicException) as error:  # damage shows as almost any error
        raise DataError(f"{file}: The Parquet file is damaged. Copy or write it again.") from error
    # Parquet cannot be read from start to end, so its slices could come from two versions.
    if _version_of(stream) != before:
        raise DataError(f"{file} changed while it was read. Try again.")
    return parts


def write_parquet(parts: Parts, stream: BinaryIO, file: str) -> None:
    from weka_ppdm.formats.parquet.columns import frame_of

    description = {
        "version": FORMAT_VERSION,
        "header": parts.header.to_dict(),
        "guarantees": [guarantee.to_dict() for guarantee in parts.guarantees],
    }
    metadata = {METADATA_KEY: json.dumps(description)}

    def encoded(group: Table) -> io.BytesIO:
        # polars never gets the stream: it would wrap a full disk or Ctrl-C in its own errors.
        buffer = io.BytesIO()
        try:
            frame_of(group).write_parquet(buffer, metadata=metadata)
        except UnicodeEncodeError as error:
            raise DataError("Some of its text is not valid Unicode. Correct it.") from error
        return buffer

    with progress.step(f"Writing {Path(file).name}", parts.row_count) as advance:
        stream.writelines(joined(map(encoded, _groups(parts, advance))))


def _groups(parts: Parts, advance: progress.Advance) -> Iterator[Table]:
    rows = max(GROUP_VALUES // max(len(parts.header.attributes), 1), LEAST_GROUP_ROWS)
    # Weights in any nested table would change the schema of all the groups.
    if parts.header.of_kind(Kind.RELATIONAL):
        rows = parts.row_count + 1
    advice, empty = "Parquet would store them all, so write ARFF.", not parts.row_count

    def checked(part: Table) -> Table:
        check_can_be_dense(part.columns, advice, parts.row_count)
        return part

    for tables in batched((checked(part) for part in parts if len(part) or empty), len, rows):
        yield tables[0] if len(tables) == 1 else concatenate(tables)
        advance(sum(map(len, tables)))


def _version_of(stream: BinaryIO) -> tuple[int, int] | None:
    if isinstance(stream, io.BytesIO):
        return None
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns


def _parts_in(stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering) -> Parts:
    from weka_ppdm.formats.parquet.columns import HeaderMismatchError, declared
    from weka_ppdm.formats.parquet.slices import SliceReader
    from weka_ppdm.formats.parquet.types import TypeInference

    slices = SliceReader(stream, buffering)
    if stored := slices.metadata().get(METADATA_KEY):
        header, guarantees = _parse_description(stored)
        with suppress(HeaderMismatchError):
            parts = Parts.frozen(
                (declared(one, header) for one in slices.each()), buffering.store()
            )
            return replace(parts, guarantees=guarantees)
        notify(f"{file} was changed elsewhere, so its stored header and Guarantees are ignored.")
    found = slices.by_column()
    columns = [one for one in found if not _UNNAMED_PANDAS_INDEX.fullmatch(one.name)]
    if len(columns) < len(found):
        notify(f"The unnamed pandas index in {file} is left out. Name it to keep it.")
    tables = TypeInference(options.rows_apart, buffering, options.as_stored).tables(
        columns, Path(name_as_text(file)).stem
    )
    return Parts.frozen(tables, buffering.store())


def _parse_description(text: str) -> tuple[Header, tuple[Guarantee, ...]]:
    stored = json.loads(text)
    if stored["version"] > FORMAT_VERSION:
        raise DataError("It comes from a newer weka-ppdm. Upgrade to read it.")
    header = Header.from_dict(stored["header"])
    return header, tuple(map(Guarantee.from_dict, stored["guarantees"]))
