"""Compiling with numba, once for each installation."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ALLOCATING: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Without numba's runtime nothing can be allocated, and no references are counted in the loops.
_OPTIONS: dict[str, Any] = _ALLOCATING | {"_nrt": False}


def compiled(function: Function) -> Function:
    """A function that Python calls. It is cached beside its source, or in the user's cache."""
    return _cached(function, _OPTIONS)


def allocating(function: Function) -> Function:
    """A compiled function that may make arrays."""
    return _cached(function, _ALLOCATING)


def allocating_inner(function: Function) -> Function:
    return _called(function, _ALLOCATING)


def _called(function: Function, options: dict[str, Any]) -> Function:
    register_jitable(no_cpython_wrapper=True, **options)(function)
    return function


def _cached(function: Function, options: dict[str, Any]) -> Function:
    # numba watches only the function's own file, and would miss a change to what it calls.
    family = function.__module__.removeprefix(f"{__package__}.").partition(".")[0]
    function.__qualname__ += f"_{_version(family)}"
    dispatcher = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # neither place can be written
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


@cache
def _version(family: str) -> str:
    """Of the family's sources, and of the modules that all families share."""
    folder = Path(__file__).parent
    sources = sorted([*folder.glob("*.py"), *(folder / family).rglob("*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


def inner(function: Function) -> Function:
    """A function that only compiled code calls. It is cached as part of its callers."""
    return _called(function, _OPTIONS)


def inlined(function: Function) -> Function:
    """An inner function so short that handing it its arguments would take longer than its work."""
    return _called(function, _OPTIONS | {"forceinline": True})


def pasted(function: Function) -> Function:
    """An inner function with one caller. Compiled apart, all it calls would be optimised again."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
