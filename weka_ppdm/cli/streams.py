"""Standard output and error that a job can outlive: closed, full, or piped to `head`."""

import errno
import io
import os
import sys
from typing import Any

from weka_ppdm.support.errors import FileError

_ON_WINDOWS = sys.platform == "win32"
_READER_LEFT = {errno.EPIPE, errno.EINVAL} if _ON_WINDOWS else {errno.EPIPE}


class _Forgiving(io.RawIOBase):
    """Writes until one write fails, and then discards the rest."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.failure: OSError | None = None

    def write(self, content: Any) -> int:
        if self.failure is None:
            try:
                return os.write(self._descriptor, content)
            except OSError as error:
                self.failure = error
        return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor


class Streams:
    """So that a batch does not stop half-way because nobody reads what it prints."""

    def __init__(self) -> None:
        self._results = self._guard("stdout")
        self._guard("stderr")

    def check(self) -> None:
        """A reader may leave early, but results that were lost to a full disk are a failure."""
        sys.stdout.flush()
        failure = self._results and self._results.failure
        if failure and failure.errno not in _READER_LEFT:
            raise FileError(f"Cannot write to standard output: {failure.strerror}.")

    @staticmethod
    def _guard(name: str) -> _Forgiving | None:
        stream = getattr(sys, name)
        if stream.isatty():  # Windows's console needs Python's own writer
            stream.reconfigure(errors="backslashreplace")
            return None
        raw = _Forgiving(os.dup(stream.fileno()))
        # Windows would choose a code page that lacks most of the world's letters.
        unchosen = _ON_WINDOWS and not os.environ.get("PYTHONIOENCODING")
        encoding = "utf-8" if unchosen else stream.encoding
        text = io.TextIOWrapper(
            io.BufferedWriter(raw), encoding, "backslashreplace", line_buffering=True
        )
        setattr(sys, name, text)
        return raw


def open_closed_streams() -> None:
    """Or the next file to be opened would take one's number, and be printed into."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(nowhere, True)
            setattr(sys, name, os.fdopen(nowhere, mode, closefd=False))
