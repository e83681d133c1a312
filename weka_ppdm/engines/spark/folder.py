"""Sealed chunks, in a folder that the driver and the executors share."""

import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag

from weka_ppdm.engines.spark.chunk import SparkChunk
from weka_ppdm.support.errors import FileError
from weka_ppdm.support.files import naming_failures
from weka_ppdm.support.spool import Seal


class StoredChunk(NamedTuple):
    """Where a chunk lies. The driver keeps one of these for each chunk, and none of its rows."""

    file: str
    start: int
    size: int
    rows: int
    # Added to the chunk's row numbers, since a task cannot know how many rows come before its own.
    first_row: int = 0


def numbered(blocks: Iterable[StoredChunk]) -> Iterator[StoredChunk]:
    first_row = 0
    for block in blocks:
        yield block._replace(first_row=first_row)
        first_row += block.rows


def _place(file: str, start: int) -> bytes:
    """A chunk opens only where it was written: elsewhere its rows would get a second noise."""
    return f"{file} {start}".encode()


@dataclass(frozen=True)
class Folder:
    path: Path
    seal: Seal = field(default_factory=Seal)

    @classmethod
    def inside(cls, parent: Path, mode: int) -> "Folder":
        path = parent.resolve() / f"weka-ppdm-{secrets.token_hex(8)}"
        with naming_failures("use the work folder", parent):
            path.mkdir(mode)
        return cls(path)

    def write(self, chunks: Iterable[Sized]) -> Sequence[StoredChunk]:
        """Each attempt at a task has its own file. Only the attempt that Spark accepts is read."""
        name, blocks = secrets.token_hex(12), []
        with self._reaching(), (self.path / name).open("xb") as file:
            for chunk in chunks:
                start = file.tell()
                size = file.write(self.seal.sealed(chunk, _place(name, start)))
                blocks.append(StoredChunk(name, start, size, len(chunk)))
        return blocks

    def read(self, block: StoredChunk) -> Any:
        with self._reaching(), (self.path / block.file).open("rb") as file:
            file.seek(block.start)
            content = file.read(block.size)
        if len(content) == block.size:
            with suppress(InvalidTag):
                return self.seal.opened(content, _place(block.file, block.start))
        raise FileError(f"A file in the work folder {self.path.parent} was changed. Try again.")

    def load(self, block: StoredChunk) -> SparkChunk:
        load: SparkChunk = self.read(block)
        chunk = replace(load.chunk, row_numbers=load.chunk.row_numbers + block.first_row)
        return replace(load, chunk=chunk)

    def remove(self) -> None:
        # Under another name, a task that is still running can add no file to it.
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path.rename(self.path.with_suffix(".ended")), ignore_errors=True)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except FileError:
            raise
        except OSError as error:
            raise FileError(
                f"Cannot use the work folder {self.path.parent}: {error.strerror}. It needs room "
                "for the rows, and every executor must reach it by that path."
            ) from error
