"""Run a function on many items in other processes, so that no failure stops the rest.

The standard pools will not do: when one process dies, they hang or fail every waiting item.
"""

import multiprocessing
import os
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from weka_ppdm.support.cores import THREAD_LIMIT, core_count
from weka_ppdm.support.errors import Notice, PPDMError, UsageError
from weka_ppdm.support.interrupts import interruptible

Item = TypeVar("Item")
Value = TypeVar("Value")

SECONDS_TO_TIDY_UP = 2.0
_THREAD_LIMITS = (
    THREAD_LIMIT,
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


@dataclass(frozen=True)
class Attempt(Generic[Value]):
    """A value or an error, and the notices on the way to it."""

    value: Value | None = None
    error: str | None = None
    notices: tuple[str, ...] = ()
    # Whether the error lies in what was asked for.
    misused: bool = False


def attempt_each(
    function: Callable[[Item], Value],
    items: Sequence[Item],
    done: Callable[[Item, Attempt[Value]], None],
    *,
    jobs: int | None = None,
) -> None:
    """Call `done` as each item ends. No process outlives this call, however it ends.

    Sockets go in `function`, which a process inherits. An item must be plain data.
    """
    cores = core_count()
    jobs = min(jobs or cores, len(items))
    waiting = deque(items)
    started: list[_Worker] = []
    idle: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, Item]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                if not idle:
                    started.append(_Worker(function))
                    started[-1].start(threads=max(cores // jobs, 1))
                    idle.append(started[-1])
                worker, item = idle.pop(), waiting.popleft()
                busy[worker.connection] = worker, item
                with suppress(OSError):  # a dead worker shows when its answer is read
                    worker.connection.send(item)
            # Without a timeout, Ctrl-C could not end the wait on Windows.
            for connection in wait(list(busy), timeout=0.2):
                worker, item = busy.pop(connection)
                try:
                    attempt = worker.connection.recv()
                    idle.append(worker)
                except (EOFError, OSError):
                    started.remove(worker)
                    _stop([worker])
                    attempt = Attempt(error="Its process died, perhaps for want of memory.")
                done(item, attempt)
    finally:
        _stop(started)


class _Worker:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        # A forked child would inherit the locks of polars's threads, but not the threads.
        context = multiprocessing.get_context("spawn")
        self.connection, self._far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(function, self._far_end), daemon=True)

    def start(self, *, threads: int) -> None:
        with _inherited_settings(threads):
            self.process.start()
        self._far_end.close()


@contextmanager
def _inherited_settings(threads: int) -> Iterator[None]:
    """Libraries size their thread pools on import, and Ctrl-C is for the parent alone."""
    unset = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, str(threads)))
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
        for name in unset:
            del os.environ[name]


def _stop(workers: Sequence[_Worker]) -> None:
    running = [worker.process for worker in workers if worker.process.is_alive()]
    try:
        for process in running:
            process.terminate()
        deadline = time.monotonic() + SECONDS_TO_TIDY_UP
        for process in running:
            process.join(max(deadline - time.monotonic(), 0))
    finally:
        for process in running:
            process.kill()
            process.join()
        for worker in workers:
            worker.connection.close()


def _serve(function: Callable[[Any], Any], connection: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(KeyboardInterrupt, EOFError, OSError), interruptible():
        while True:
            connection.send(_attempt(function, connection.recv()))
    # Every file is closed by now, and a library's threads must not keep the process alive.
    os._exit(0)


def _attempt(function: Callable[[Item], Value], item: Item) -> Attempt[Value]:
    value, problem, misused = None, None, False
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        try:
            value = function(item)
        except PPDMError as error:
            problem, misused = str(error), isinstance(error, UsageError)
        except MemoryError:
            problem = "There is not enough memory for it. Use fewer --jobs."
        except Exception as error:
            problem = f"weka-ppdm failed on it ({type(error).__name__}: {error})."
    notices = tuple(dict.fromkeys(str(one.message) for one in caught))
    return Attempt(value, problem, notices, misused)
