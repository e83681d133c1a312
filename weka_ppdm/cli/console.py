"""Results go to standard output. Notices, errors and progress go to standard error, from here."""

import json
import shutil
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from weka_ppdm.support import progress
from weka_ppdm.support.errors import Notice, aligned, printable

SECONDS_BETWEEN_LOG_LINES = 2.0


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def error(message: str) -> None:
    say(f"Error: {message}")


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2))


def print_result(result: Any, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        print(result)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print(aligned(rows))


def print_wide_table(rows: Sequence[Sequence[str]], *, keys: int) -> None:
    """In blocks that fit a terminal, each with the first `keys` columns. A pipe gets it whole."""
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize

    def block(start: int, end: int) -> str:
        return aligned([[*row[:keys], *row[start:end]] for row in rows])

    start, count = keys, len(rows[0])
    for end in range(keys + 1, count):
        if max(map(len, block(start, end + 1).splitlines())) > room:
            print(block(start, end), end="\n\n")
            start = end
    print(block(start, count))


@contextmanager
def attached() -> Iterator[None]:
    """Show notices and progress while a command runs."""
    show_other, said = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if not issubclass(category, Notice):
            show_other(message, category, *where, **more)
        elif str(message) not in said:
            said.add(str(message))
            say(f"Notice: {message}")

    display = _Bars() if sys.stderr.isatty() else _LogLines()
    with warnings.catch_warnings(), progress.reported_to(display.step):
        warnings.simplefilter("always", Notice)
        warnings.showwarning = show
        yield


class _Bars:
    """Bars on a terminal, which go away when the outermost step ends."""

    def __init__(self) -> None:
        self._bars: Any = None

    @contextmanager
    def step(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        with ExitStack() as stack:
            if self._bars is None:
                text = TextColumn("{task.description}", markup=False)
                bars = Progress(
                    *(text, BarColumn(), TimeElapsedColumn()),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                )
                self._bars = stack.enter_context(bars)
                stack.callback(setattr, self, "_bars", None)
            shown = self._bars
            task = shown.add_task(printable(description), total=total)
            stack.callback(shown.remove_task, task)
            yield lambda amount: shown.advance(task, amount)


class _LogLines:
    """A line now and then, for a log file. Quick commands print none."""

    def __init__(self) -> None:
        self._last_line = time.monotonic()

    @contextmanager
    def step(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if time.monotonic() - self._last_line >= SECONDS_BETWEEN_LOG_LINES:
                self._last_line = time.monotonic()
                say(f"Progress: {description}" + (f", {done / total:.0%}" if total else ""))

        yield advance
