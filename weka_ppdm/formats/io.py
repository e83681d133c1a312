"""Reading and writing a table, in the format that its file's extension names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.header import Header
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.release import Release
from weka_ppdm.data.spellings import variants
from weka_ppdm.data.table import Table
from weka_ppdm.formats import compression, sheets, sidecar
from weka_ppdm.formats.arff.reader import read_arff
from weka_ppdm.formats.arff.writer import write_arff
from weka_ppdm.formats.binding import bound, still_valid
from weka_ppdm.formats.buffering import (
    BOUNDED,
    FOR_SMALL_TEXT,
    IN_MEMORY,
    SMALL_TEXT_BYTES,
    Buffering,
)
from weka_ppdm.formats.headers import conformed
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parquet import read_parquet, write_parquet
from weka_ppdm.formats.sheets.losses import SheetLosses
from weka_ppdm.formats.statistical import programs
from weka_ppdm.formats.statistical.reader import read_variables
from weka_ppdm.formats.statistical.writer import write_variables
from weka_ppdm.formats.xrff.reader import read_xrff
from weka_ppdm.formats.xrff.writer import write_xrff
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted
from weka_ppdm.support.files import PathLike

_GZIP = ".gz"
_MOST_LABELS_COMPARED = 5_000
_VALUES_IN_MEMORY = 12_000_000
# Each takes the file's name for its messages. A reader's parts no longer need the file.
_Reader = Callable[[BinaryIO, str, ReadOptions, Buffering], Parts]
_Writer = Callable[[Parts, BinaryIO, str], None]


@dataclass(frozen=True)
class _Format:
    name: str
    read: _Reader
    write: _Writer | None = None
    # A format with no place for Guarantees gets them in a file beside it.
    holds_guarantees: bool = False
    # A text format may be packed with gzip.
    text: bool = False
    # A sheet is a grid of plain values, whose types are inferred.
    sheet: bool = False
    # It has a place for the attributes' descriptions.
    described: bool = False
    # It has no place for weights, sparse rows, nested rows or unused labels. Nor has any sheet.
    flat: bool = False
    # Takes the place of `write` where a spreadsheet would run text as a formula.
    write_guarded: _Writer | None = None


class _RowsFailed(BaseException):
    """Carries an error past the handlers that would take it for a failure to write."""


def _separated(name: str, separator: str) -> _Format:
    return _Format(
        name,
        partial(sheets.read_csv, usual=separator),
        partial(sheets.write_csv, separator=separator, guard=False),
        text=True,
        sheet=True,
        write_guarded=partial(sheets.write_csv, separator=separator, guard=True),
    )


def _statistical(program: programs.Program) -> _Format:
    writer = None
    if isinstance(program, programs.WrittenProgram):
        writer = partial(write_variables, program=program)
    reader = partial(read_variables, program=program)
    return _Format(program.name, reader, writer, described=True, flat=True)


_FORMATS = {
    ".arff": _Format("ARFF", read_arff, write_arff, holds_guarantees=True, text=True),
    ".xrff": _Format("XRFF", read_xrff, write_xrff, text=True),
    ".csv": _separated("CSV", ","),
    ".tsv": _separated("TSV", "\t"),
    ".xlsx": _Format("xlsx", sheets.read_xlsx, sheets.write_xlsx, sheet=True),
    ".parquet": _Format(
        "Parquet", read_parquet, write_parquet, holds_guarantees=True, described=True
    ),
    ".sav": _statistical(programs.SPSS),
    ".dta": _statistical(programs.STATA),
    ".sas7bdat": _statistical(programs.SAS),
    ".xpt": _statistical(programs.SAS_TRANSPORT),
    ".xls": _Format("xls", sheets.read_xls, sheet=True),
    ".ods": _Format("ods", sheets.read_ods, sheet=True),
}
_WRITTEN = [suffix for suffix, one in _FORMATS.items() if one.write]
# Those that can be written.
SUFFIXES = (*_WRITTEN, *(suffix + _GZIP for suffix, one in _FORMATS.items() if one.text))


def read(
    path: PathLike,
    *,
    types: str | Mapping[str, str] | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    header: Header | None = None,
    century: int | None = None,
    hidden_rows: str | None = None,
    rows_apart: bool = False,
) -> Table:
    """The table in a file, with the Guarantees that it was released under.

    `header` fits the file to another table's header. With `rows_apart`, a file that differential
    privacy would refuse is refused now. The other options settle what a CSV, TSV or xlsx
    file leaves open, as in `types="zip=nominal,born=date:dd/MM/yyyy"`.
    """
    options = ReadOptions(
        types=types,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        missing=missing,
        header_row=header_row,
        sheet=sheet,
        header=header,
        century=century,
        hidden_rows=hidden_rows,
        rows_apart=rows_apart,
    )
    return read_with(path, options)


def infers_types(path: PathLike) -> bool:
    return _format_of(path, "read").sheet


def read_with(path: PathLike, options: ReadOptions) -> Table:
    return read_parts(path, options, IN_MEMORY).whole()


def read_parts(path: PathLike, options: ReadOptions, buffering: Buffering | None = None) -> Parts:
    """The rows as they are now, set aside. Every error and notice comes from this call."""
    with files.naming_failures("read", path), Path(path).open("rb") as raw:
        format_ = _format_of(path, "read")
        if options.types and not format_.sheet:
            notify(f"{path}: --types is ignored, since {format_.name} declares its own.")
        stream = compression.unpacking(raw, str(path)) if _is_packed(path) else raw
        buffering = buffering or _buffering_for(path, format_)
        parts = format_.read(stream, str(path), options, buffering)
        stored, same_bytes = (
            (parts.guarantees, None) if format_.holds_guarantees else sidecar.read_guarantees(path)
        )
    guarantees = still_valid(stored, parts, str(path), same_bytes)
    origin = replace(parts.header.origin, readers=files.readers_of(path))
    if options.header is not None:
        # Its labels may come from another file's rows.
        origin = replace(origin, readers=origin.readers & options.header.origin.readers)
        try:
            parts = Parts.frozen(conformed(parts, options.header), buffering.store())
        except DataError as error:
            raise DataError(f"{path}: {error}") from error
    _note_spellings(parts.header, path)
    return replace(parts.with_origin(origin), guarantees=guarantees)


def _note_spellings(header: Header, path: PathLike) -> None:
    for attribute in header.attributes:
        if pairs := list(variants(attribute.labels[:_MOST_LABELS_COMPARED])):
            named = ", ".join(f"{quoted(one)} and {quoted(other)}" for one, other in pairs[:3])
            more = f", and {len(pairs) - 3:,} more such pairs" * (len(pairs) > 3)
            notify(
                f"{path}: {quoted(attribute.name)} has both {named}{more}. They stay different "
                "labels, but are one sensitive value. If they mean the same, correct the file."
            )


def write(
    data: Table | Release, path: PathLike, *, force: bool = False, formula_guard: bool = True
) -> None:
    """Write a table and its Guarantees, whole or not at all. `force` replaces an existing file.

    In CSV and TSV, `formula_guard` puts a ' before text that a spreadsheet would run.
    """
    table = data.table if isinstance(data, Release) else data
    if not isinstance(table, Table):
        raise UsageError(f"write takes a Table or a Release first, not {type(data).__name__}.")
    check_output(path, force=force)
    _write(Parts.of(table), path, force, formula_guard)


def write_parts(parts: Parts, path: PathLike, *, force: bool, formula_guard: bool) -> None:
    check_output(path, force=force)
    if parts.guarantees:
        # The digest comes before the rows, which would otherwise be worked out twice.
        small = parts.row_count * len(parts.header.names) <= _VALUES_IN_MEMORY
        store = (IN_MEMORY if small else BOUNDED).store()
        parts = replace(parts, tables=Parts.frozen(parts, store).tables)
    _write(parts, path, force, formula_guard)


def _write(parts: Parts, path: PathLike, force: bool, formula_guard: bool) -> None:
    format_, parts = _format_of(path, "write"), bound(parts)
    writer = format_.write_guarded if formula_guard and format_.write_guarded else format_.write
    assert writer is not None
    readers = parts.header.origin.readers
    if not format_.holds_guarantees:
        output = sidecar.whole_file(path, parts.guarantees, force=force, readers=readers)
    else:
        output = files.whole_file(path, force=force, readers=readers)
    try:
        losses = SheetLosses(parts, format_.name) if format_.sheet or format_.flat else None
        noted = losses.noted if losses else lambda table: table
        watched = replace(parts, tables=lambda: map(noted, _carrying_failures(parts)))
        with output as raw, (compression.packing if _is_packed(path) else nullcontext)(raw) as out:
            writer(watched, out, str(path))
    except DataError as error:
        raise DataError(f"Cannot write {path}: {error}") from error
    except _RowsFailed as failed:
        (cause,) = failed.args
        raise cause from cause.__cause__
    if losses:
        losses.report(str(path))
    described = [one.name for one in parts.header.attributes if one.description]
    if described and not format_.described:
        notify(
            f"{path}: {format_.name} cannot hold the variable labels of {listed(described, 3)}. "
            "SPSS, Stata or Parquet would keep them."
        )


def _carrying_failures(parts: Parts) -> Iterator[Table]:
    try:
        yield from parts
    except Exception as error:
        raise _RowsFailed(error) from None


def check_output(path: PathLike, *, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output early, before any work is spent on it."""
    inputs = list(inputs)
    files.check_writable(path, force=force, inputs=inputs)
    if not _format_of(path, "write").holds_guarantees:
        files.check_writable(sidecar.path_beside(path), force=force, inputs=inputs)


def suffix_of(path: PathLike) -> str | None:
    """What the name ends in, if its format is known."""
    name = Path(path).name.lower()
    return next((suffix for suffix in (*SUFFIXES, *_FORMATS) if name.endswith(suffix)), None)


def stem_of(path: PathLike) -> str:
    """The name without its format's suffixes: 'iris' for iris.arff.gz."""
    suffix = suffix_of(path)
    return Path(path).name[: -len(suffix)] if suffix else Path(path).stem


def _buffering_for(path: PathLike, format_: _Format) -> Buffering:
    plain = format_.text and not _is_packed(path) and Path(path).is_file()
    return FOR_SMALL_TEXT if plain and Path(path).stat().st_size <= SMALL_TEXT_BYTES else BOUNDED


def _is_packed(path: PathLike) -> bool:
    return Path(path).name.lower().endswith(_GZIP)


def _format_of(path: PathLike, action: str) -> _Format:
    usable = _WRITTEN if action == "write" else list(_FORMATS)
    if (suffix := (suffix_of(path) or "").removesuffix(_GZIP)) in usable:
        return _FORMATS[suffix]
    if suffix:
        raise UsageError(
            f"Cannot write {path}: {suffix} files are only read. Name a file that ends in "
            f"{', '.join(usable)}, or give a batch --to."
        )
    reason = "only text formats can be compressed" if _is_packed(path) else "its format is unknown"
    raise UsageError(
        f"Cannot {action} {path}: {reason}. Name a file that ends in {', '.join(usable)}."
    )
