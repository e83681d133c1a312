"""How much of the machine this process may use."""

import os

# polars reads it too, so one setting limits its threads and ours.
THREAD_LIMIT = "POLARS_MAX_THREADS"


def core_count() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # Windows can wait for no more processes


def thread_count() -> int:
    """One for each core, unless a batch or the user has set a limit."""
    limit = os.environ.get(THREAD_LIMIT, "")
    return int(limit) if limit.isdecimal() and int(limit) else core_count()
