"""Compiling with numba. Unlike microaggregation's loops, these allocate."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_CALLED = ("gains.py", "limits.py")


def cached(function: Function) -> Function:
    """For Python to call. numba watches only its own file, and not those of what it calls."""
    sources = b"".join(Path(__file__).with_name(name).read_bytes() for name in _CALLED)
    function.__qualname__ += f"_{zlib.crc32(sources):x}"
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # there is no folder to write to
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def compiled(function: Function) -> Function:
    return cast(Function, register_jitable(no_cpython_wrapper=True, error_model="numpy")(function))
