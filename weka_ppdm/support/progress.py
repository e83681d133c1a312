"""Long work reports its progress here. Nothing is shown unless a front end is listening."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Listener = Callable[[str, float | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


def step(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A stretch of work. Call the context's value with each amount of `total` that is done."""
    listener = _listener.get()
    return listener(description, total) if listener else nullcontext(lambda _amount: None)


@contextmanager
def reported_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
