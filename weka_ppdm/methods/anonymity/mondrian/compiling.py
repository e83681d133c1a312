"""Compiling with numba. Unlike microaggregation's loops, these allocate."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def compiled(function: Function) -> Function:
    """For Python to call. numba watches only its own file, and not those of what it uses."""
    function.__qualname__ += f"_{zlib.crc32(_SOURCES):x}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # there is no folder to write to
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """For compiled code to call. It is cached as part of its callers."""
    return register_jitable(no_cpython_wrapper=True, error_model="numpy")(function)
