"""Protect a file: read it, run a method, and write the release with its state, or nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weka_ppdm.errors import DataError, UsageError, notify
from weka_ppdm.files import whole_file
from weka_ppdm.formats.io import read, write
from weka_ppdm.methods.method import Method
from weka_ppdm.release import Release
from weka_ppdm.state import State
from weka_ppdm.table import Table


@dataclass(frozen=True, kw_only=True)
class Protection:
    method: Method[Any]
    drop: str | None = None
    shuffle: bool | None = None
    state: State | None = None

    def of(self, table: Table, path: Path) -> Release:
        with naming(path):
            return self.method.protect(
                table, drop=self.drop, shuffle=self.shuffle, state=self.state
            )


def read_with_class(path: Path, class_attribute: str | None) -> Table:
    """`class_attribute` is as typed: an attribute, "none", or None for the usual rule."""
    table = read(path)
    if class_attribute is None:
        return table
    with naming(path):
        return table.with_class(None if class_attribute == "none" else class_attribute)


def save(release: Release, output: Path, state_output: Path | None, *, force: bool) -> None:
    with ExitStack() as together:
        if state_output is not None:
            stream = together.enter_context(whole_file(state_output, force=force, secret=True))
            stream.write(release.state.to_bytes())
            stream.flush()
        write(release, output, force=force)
    if state_output is not None:
        notify(f"{state_output} is as secret as the raw data. Never hand it over with the release.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say which file an error is about, for the steps that only see a table."""
    try:
        yield
    except (DataError, UsageError) as error:
        raise type(error)(f"{path}: {error}") from error
