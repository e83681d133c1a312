"""How a failure on an executor reaches the user: as one line."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from weka_ppdm.support.errors import PPDMError, printable

Item = TypeVar("Item")

_PYTHON_ERROR = re.compile(r"^[\w.]+: .*", re.MULTILINE)
_LONGEST_REASON = 400


def with_refusal(work: Callable[[], Iterable[Item]]) -> Iterator[Item | PPDMError]:
    """Our own error as the last item. If it were raised, Spark would retry it and log its text."""
    try:
        yield from work()
    except PPDMError as error:
        yield error


def accepted(item: Item | PPDMError) -> Item:
    if isinstance(item, PPDMError):
        raise item
    return item


@contextmanager
def plain_errors(action: str) -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        raise PPDMError(f"Spark could not {action}: {_reason(error)}.") from error


def _reason(error: Exception) -> str:
    text = str(error)
    if "No module named 'weka_ppdm'" in text:
        return 'its executors lack weka-ppdm. On each, run pip install ".[spark]" in a clone'
    if "Traceback (most recent call last)" in text:
        text = (_PYTHON_ERROR.findall(re.split(r"\n\s+at ", text)[0]) or [text])[-1]
    elif isinstance(error, Py4JJavaError):
        cause = error.java_exception
        while cause.getCause() is not None:
            cause = cause.getCause()
        text = cause.getMessage() or cause.toString()
    return printable(text.strip().partition("\n")[0][:_LONGEST_REASON]).rstrip(".")
