"""When Rust panics, it prints to the process's stderr before Python gets an exception."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_STDERR = 2
# A process has one stderr, so only one thread at a time may divert it.
_diverting = threading.Lock()


@contextmanager
def hidden_panics() -> Iterator[None]:
    """Hold back what goes to stderr, and pass it on unless the block fails."""
    with _diverting, ExitStack() as stack:
        try:
            stderr = stack.enter_context(os.fdopen(os.dup(_STDERR), "wb", buffering=0))
            held = stack.enter_context(tempfile.TemporaryFile(buffering=0))
        except OSError:  # no stderr, or no folder to hold it in
            held = None
        if held is None:
            yield
            return
        os.dup2(held.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), _STDERR)
        held.seek(0)
        with suppress(OSError):
            shutil.copyfileobj(held, stderr)
