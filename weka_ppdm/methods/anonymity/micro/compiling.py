"""Compiling with numba, once for each installation."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime nothing can be allocated, and no references are counted in the loops.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:8]


def compiled(function: Function) -> Function:
    """A function that Python calls. It is cached beside its source, or in the user's cache."""
    # numba watches only the function's own file, and would miss a change to what it calls.
    function.__qualname__ += f"_{_VERSION}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # neither place can be written
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """A function that only compiled code calls. It is cached as part of its callers."""
    return cast(Function, register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """An inner function so short that handing it its arguments would take longer than its work."""
    jitable = register_jitable(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Function, jitable(function))


def pasted(function: Function) -> Function:
    """An inner function with one caller. Compiled apart, all it calls would be optimised again."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
