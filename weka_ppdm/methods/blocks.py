"""Cutting a large table into blocks of nearby rows, which can be grouped apart."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextvars import ContextVar
from threading import Event

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.support import progress
from weka_ppdm.support.cores import thread_count

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def blocks_of(points: Floats, count: int, k: int = 1, share: float = 0.5) -> list[Integers]:
    """The rows of `count` blocks of about one size, by cuts across the axis of most variance.

    No group of k is lost to a cut, and the spare rows are shared out evenly. A cut leaves `share`
    of the blocks on its low side, so another share puts the borders elsewhere.
    """

    def cut(rows: Integers, count: int) -> list[Integers]:
        if count <= 1:
            return [np.sort(rows)]
        widest = np.argsort([axis[rows].var() for axis in points.T], kind="stable")
        # Ties go by the next widest axes, or a plane of them would be thinned out and not cut.
        rows = rows[np.lexsort([points[rows, axis] for axis in widest[-3:]])]
        low, groups = max(int(count * share), 1), len(rows) // k
        border = len(rows) * (groups * low // count) // groups
        return cut(rows[:border], low) + cut(rows[border:], count - low)

    return cut(np.arange(len(points)), min(count, len(points) // k))


def centres_of(points: Floats, numbers: Integers) -> Floats:
    sums = np.column_stack([np.bincount(numbers, axis) for axis in points.T])
    return np.asarray(sums / np.bincount(numbers)[:, None])


def grouped_apart(
    blocks: Sequence[Integers], group: Callable[[int, Integers], Integers], doing: str
) -> Integers:
    """A group's number for each row, from `group(a block's number, its rows)` on every core."""
    numbers, used = np.empty(sum(map(len, blocks)), np.int64), 0
    abandoned = Event()
    pool = ThreadPoolExecutor(thread_count(), initializer=_abandoned.set, initargs=(abandoned,))
    try:
        with progress.step(doing, len(blocks)) as advance:
            jobs = [pool.submit(group, block, rows) for block, rows in enumerate(blocks)]
            for rows, job in zip(blocks, jobs, strict=True):
                while not job.done():  # on Windows, Ctrl-C does not end a wait
                    wait([job], timeout=0.1)
                found = job.result()
                numbers[rows] = used + found
                used += int(found.max()) + 1
                advance(1)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
    return numbers


def stop_if_abandoned() -> None:
    """For long work on a block to call now and then. Ctrl-C reaches only the main thread."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError
