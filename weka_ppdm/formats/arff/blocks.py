"""A file as blocks of whole lines, each of which can be parsed alone."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from typing import BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.support.errors import DataError

BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 128 << 20
LF, CR = b"\n\r"

# Counting is fastest in pieces that stay in the processor's cache.
_CACHE_BYTES = 128 << 10
_OTHER_ENCODINGS = {
    b"\x1f\x8b": "The file is compressed with gzip. Rename it to end in .arff.gz.",
    codecs.BOM_UTF16_LE: "The file is UTF-16. Save it as UTF-8.",
    codecs.BOM_UTF16_BE: "The file is UTF-16. Save it as UTF-8.",
}


@dataclass(frozen=True, slots=True)
class FilePosition:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, message: str) -> DataError:
        return DataError(f"{self}: {message}")


@dataclass(frozen=True, slots=True)
class Block:
    data: bytes
    start: FilePosition
    # No fewer than its lines, if they have been counted.
    most_lines: int | None = None


def read_blocks(stream: BinaryIO, file: str, size: int = BLOCK_BYTES) -> Iterator[Block]:
    place = FilePosition(file, 1)
    pending = bytearray(stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8))
    if problem := _OTHER_ENCODINGS.get(bytes(pending[:2])):
        raise place.error(problem)
    for fresh in _buffers(stream, size):
        if cut := _after_last_line(fresh):
            data, pending = b"".join([pending, memoryview(fresh)[:cut]]), fresh[cut:]
            lines = count_line_ends(data)
            yield Block(data, place, lines)
            place = FilePosition(file, place.line + lines)
        else:
            pending += fresh
        if len(pending) > MAX_LINE_BYTES:
            raise place.error(f"The line is over the limit of {MAX_LINE_BYTES >> 20} MiB.")
    if pending:
        yield Block(bytes(pending), place)


def _buffers(stream: BinaryIO, size: int) -> Iterator[bytearray]:
    """Each is overwritten by the next, since fresh memory costs more than the reading does."""
    # The first is short, because what follows the header in it is copied again.
    buffer = bytearray(min(size, _CACHE_BYTES))
    while count := cast(BufferedIOBase, stream).readinto(buffer):
        yield buffer if count == len(buffer) else buffer[:count]
        if count == len(buffer) < size:
            buffer = bytearray(size)


def _after_last_line(data: bytearray) -> int:
    """Where a block may end: neither inside CRLF, nor where a backslash continues a quote."""
    for ending, limit in ((LF, len(data)), (CR, len(data) - 1)):
        while (limit := data.rfind(ending, 1, limit)) > 0:
            if data[limit - 1] != ord("\\") and data[limit : limit + 2] != b"\r\n":
                return limit + 1
    return 0


def count_line_ends(data: bytes) -> int:
    return count_byte(data, LF) + count_lone_returns(data)


def count_byte(data: bytes, byte: int) -> int:
    """Several times faster than `bytes.count`."""
    return sum(int(np.count_nonzero(piece == byte)) for piece in _pieces(data))


def count_lone_returns(data: bytes) -> int:
    """How many lines end in CR without LF."""
    if CR not in data:
        return 0
    return data.endswith(b"\r") + sum(
        int(np.count_nonzero((piece[:-1] == CR) & (piece[1:] != LF)))
        for piece in _pieces(data, overlap=1)
    )


def _pieces(data: bytes, overlap: int = 0) -> Iterator[NDArray[np.uint8]]:
    codes = np.frombuffer(data, np.uint8)
    return (codes[at : at + _CACHE_BYTES + overlap] for at in range(0, len(codes), _CACHE_BYTES))
