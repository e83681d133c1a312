"""Compiling with numba: once for each installation, and only when a table is large enough."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from inspect import getcallargs
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# A loop stays in Python for about as long as numba would take to load it from its cache.
INTERPRETED_MICROSECONDS = 700_000

_ALLOCATING: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Without numba's runtime nothing can be allocated, and no references are counted in the loops.
_OPTIONS: dict[str, Any] = _ALLOCATING | {"_nrt": False}

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_registering = Lock()


class _Loop:
    """Stands for numba's dispatcher, so that numba loads only when it is needed."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self.targetoptions = function, options
        self.microseconds: Callable[..., float] | None = None
        self._spent = 0.0

    def __call__(self, *arguments: Any) -> Any:
        if self.microseconds and self._spent < INTERPRETED_MICROSECONDS:
            self._spent += self.microseconds(**getcallargs(self.py_func, *arguments))
            if self._spent < INTERPRETED_MICROSECONDS:
                with np.errstate(all="ignore"):
                    return self.py_func(*arguments)
        return self._dispatcher(*arguments)

    def __reduce__(self) -> str:
        return self.py_func.__name__

    @property
    def _numba_type_(self) -> Any:
        """For a compiled caller."""
        return self._dispatcher._numba_type_

    @cached_property
    def _dispatcher(self) -> Any:
        import numba
        from numba.extending import register_jitable

        with _registering:
            _announce_compiling()
            while _unregistered:
                function, options = _unregistered.pop()
                register_jitable(no_cpython_wrapper=True, **options)(function)
        # numba watches only the function's own file, and would miss a change to what it calls.
        family = self.py_func.__module__.removeprefix(f"{__package__}.").partition(".")[0]
        self.py_func.__qualname__ = f"{self.py_func.__name__}_{_version(family)}"
        dispatcher = numba.njit(nogil=True, **self.targetoptions)(self.py_func)
        with suppress(RuntimeError):  # neither place can be written
            dispatcher.enable_caching()
        return dispatcher


def compiled(function: Function) -> Function:
    """A function that Python calls. It is cached beside its source, or in the user's cache."""
    return cast(Function, _Loop(function, _OPTIONS))


def allocating(function: Function) -> Function:
    """A compiled function that may make arrays."""
    return cast(Function, _Loop(function, _ALLOCATING))


def interpreted_at_first(microseconds: Callable[..., float]) -> Callable[[Function], Function]:
    """For a compiled function that gives the same bits in Python, where small tables then run.

    `microseconds` takes its arguments by name, and tells roughly how long Python would take.
    """

    def mark(function: Function) -> Function:
        cast(_Loop, function).microseconds = microseconds
        return function

    return mark


def inner(function: Function) -> Function:
    """A function that only compiled code calls. It is cached as part of its callers."""
    return _called(function, _OPTIONS)


def allocating_inner(function: Function) -> Function:
    return _called(function, _ALLOCATING)


def inlined(function: Function) -> Function:
    """An inner function so short that handing it its arguments would take longer than its work."""
    return _called(function, _OPTIONS | {"forceinline": True})


def pasted(function: Function) -> Function:
    """An inner function with one caller. Compiled apart, all it calls would be optimised again."""
    return cast(Function, _Loop(function, _OPTIONS | {"inline": "always"}))


def _called(function: Function, options: dict[str, Any]) -> Function:
    _unregistered.append((function, options))
    return function


@cache
def _version(family: str) -> str:
    """Of the family's sources, and of the modules that all families share."""
    folder = Path(__file__).parent
    sources = sorted([*folder.glob("*.py"), *(folder / family).rglob("*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


@cache
def _announce_compiling() -> None:
    """Once, as the first loop that is not in the cache starts. A Notice would end up in reports."""
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, started: Any) -> None:
            if not self.said and started.data["dispatcher"].py_func.__module__.startswith(ours):
                self.said = True
                logging.getLogger(__name__).warning(
                    "Progress: Compiling, which can take half a minute. Later runs skip this."
                )

        def on_end(self, ended: Any) -> None:
            pass

    ours = f"{__package__}."
    event.register("numba:compile", Announcer())  # type: ignore[no-untyped-call]
