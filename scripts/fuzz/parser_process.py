"""One process that parses file after file, until a file ends it.

The product starts one for each file, which takes far longer than parsing a small one.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager
from functools import cache
from threading import Thread
from typing import Any
from unittest.mock import patch

from weka_ppdm.formats import native


def kept() -> AbstractContextManager[object]:
    return patch.object(native, "parsed", _parsed)


def _parsed(kind: str, content: bytes, encoding: str | None = None) -> Any:
    try:
        result = _pool().submit(_answer, kind, content, encoding).result()
    except BrokenProcessPool:
        _pool.cache_clear()
        result = ""
    if isinstance(result, str):
        raise native.UnparsedError(result)
    return result


@cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)


def _prepare() -> None:
    native.limit(0)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The fuzzer leaves without telling its pool."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _answer(kind: str, content: bytes, encoding: str | None) -> Any:
    try:
        return native.answer(kind, content, encoding)
    except BaseException:  # a panic of Rust is no Exception
        return ""
