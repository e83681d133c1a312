"""Work on several chunks of a file at once. numpy and polars let other threads run meanwhile."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from weka_ppdm.support.cores import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a chunk, so their number bounds the memory in use.
_MOST_THREADS = 8


def map_ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Unlike an executor's own, it takes items only as results are taken."""
    running: deque[Future[Result]] = deque()
    threads = min(thread_count(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def in_background(work: Callable[[], object]) -> Iterator[None]:
    """Wait for `work` at the end of the block. After Ctrl-C or a failure, nothing waits for it."""
    failures: list[Exception] = []

    def run() -> None:
        try:
            work()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield
    thread.join()
    if failures:
        raise failures[0]
