"""gzip around a text format."""

import gzip
import io
import zlib
from typing import Any, BinaryIO, cast

from weka_ppdm.support.errors import DataError

# Tables shrink 3 to 50 times, and bombs 1,000 times. Each piece is judged before it is parsed.
MAX_RATIO = 200
PIECE_BYTES = 32 << 20


def packing(stream: BinaryIO) -> BinaryIO:
    # With no name or time in it, equal tables give equal bytes.
    return cast(BinaryIO, gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0))


def unpacking(stream: BinaryIO, file: str) -> BinaryIO:
    return io.BufferedReader(_Unpacker(stream, file))


class _Unpacker(io.RawIOBase):
    def __init__(self, packed: BinaryIO, file: str) -> None:
        self._packed, self._file = packed, file
        self._unpacked = gzip.GzipFile(fileobj=packed, mode="rb")
        self._piece = io.BytesIO()

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._packed.fileno()

    def readinto(self, buffer: Any) -> int:
        if count := self._piece.readinto(buffer):
            return count
        self._piece = io.BytesIO(self._next_piece())
        return self._piece.readinto(buffer)

    def _next_piece(self) -> bytes:
        start = self._packed.tell()
        try:
            piece = self._unpacked.read(PIECE_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(
                f"{self._file} is cut short, damaged or not gzip. Get the file again."
            ) from error
        if len(piece) == PIECE_BYTES > MAX_RATIO * (self._packed.tell() - start):
            raise DataError(
                f"{self._file} unpacks to over {MAX_RATIO} times its size, as a compression "
                "bomb does. If you trust it, unpack it first."
            )
        return piece
