"""Ctrl-C, a polite kill or a lost terminal, as a KeyboardInterrupt that clears away drafts."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_STDERR = 2


@contextmanager
def interruptible() -> Iterator[None]:
    """For the whole life of a process of our own.

    When the interrupt lands in Python code that Rust has called, polars panics: it prints a stack
    trace and raises another error. So after an interrupt, only Python can still write to stderr.
    """
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STDERR)
        raise KeyboardInterrupt

    with suppress(OSError):  # no stderr
        own = os.dup(_STDERR)
        sys.stderr = os.fdopen(own, "w", 1, sys.stderr.encoding, "backslashreplace")
    signal.signal(signal.SIGTERM, interrupt)
    for number in (one for one in signal.Signals if one.name in ("SIGINT", "SIGHUP")):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)
    try:
        yield
    except BaseException:
        if interrupted:
            raise KeyboardInterrupt from None
        raise
