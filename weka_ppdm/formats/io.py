"""Reading and writing a table, in the format that its file's extension names."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from weka_ppdm import files
from weka_ppdm.errors import DataError, UsageError, notify
from weka_ppdm.files import PathLike
from weka_ppdm.formats.arff.reader import read_arff
from weka_ppdm.formats.arff.writer import write_arff
from weka_ppdm.release import Release
from weka_ppdm.table import Table, concatenate


@dataclass(frozen=True)
class _Format:
    # Both take the file's name for their messages. `read` gives one chunk of rows or more.
    read: Callable[[BinaryIO, str], Iterator[Table]]
    write: Callable[[Table, BinaryIO, str], None]


_FORMATS = {".arff": _Format(read_arff, write_arff)}


def read(path: PathLike) -> Table:
    """The table in a file, with the Guarantees that it was released under."""
    with files.naming_failures("read", path), Path(path).open("rb") as stream:
        chunks = list(_format_of(path, "read").read(stream, str(path)))
    table, guarantees = concatenate(chunks), chunks[0].guarantees
    if guarantees and guarantees[-1].rows not in (None, len(table)):
        notify(
            f"{path} has {len(table):,} rows, but its Guarantee was given for "
            f"{guarantees[-1].rows:,}. The Guarantee no longer holds, and is ignored."
        )
        guarantees = ()
    return replace(table, guarantees=guarantees)


def write(data: Table | Release, path: PathLike, *, force: bool = False) -> None:
    """Write a table and its Guarantees, whole or not at all. `force` replaces an existing file."""
    table = data.table if isinstance(data, Release) else data
    if not isinstance(table, Table):
        raise UsageError(f"write takes a Table or a Release first, not {type(data).__name__}.")
    check_output(path, force=force)
    with files.whole_file(path, force=force) as stream:
        try:
            _format_of(path, "write").write(table, stream, str(path))
        except DataError as error:
            raise DataError(f"Cannot write {path}: {error}") from error


def check_output(path: PathLike, *, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output early, before any work is spent on it."""
    files.check_writable(path, force=force, inputs=inputs)
    _format_of(path, "write")


def _format_of(path: PathLike, action: str) -> _Format:
    suffix = Path(path).suffix.lower()
    if suffix in _FORMATS:
        return _FORMATS[suffix]
    reason = "compressed files are not supported" if suffix == ".gz" else "its format is unknown"
    raise UsageError(
        f"Cannot {action} {path}: {reason}. Name a file that ends in {' or '.join(_FORMATS)}."
    )
