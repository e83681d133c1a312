"""Whether an earlier run's output still stands for its input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from weka_ppdm.formats.io import suffix_of
from weka_ppdm.support.errors import FileError
from weka_ppdm.support.files import naming_failures
from weka_ppdm.workflows.batches.inputs import files_under, is_inside


@contextmanager
def dated_as(source: Path, output: Path) -> Iterator[None]:
    """The time is taken first, so that a change while the input is read shows next time."""
    with naming_failures("read", source):
        modified = source.stat().st_mtime_ns
    yield
    with naming_failures("set the time of", output):
        os.utime(output, ns=(output.stat().st_atime_ns, modified))


def is_unchanged(source: Path, output: Path) -> bool:
    """Equal times, since a correction that was copied in may be older than the output."""
    with suppress(OSError):
        return output.is_file() and source.stat().st_mtime_ns == output.stat().st_mtime_ns
    return False


def is_newer(source: Path, output: Path) -> bool:
    with suppress(OSError):
        return source.stat().st_mtime_ns > output.stat().st_mtime_ns
    return False


def orphans(folder: Path, arguments: Iterable[Path], outputs: Iterable[Path]) -> list[Path]:
    """The files of the outputs' formats that no input makes, where whole folders are mirrored."""
    if not all(os.path.isdir(one) and not is_inside(one, folder) for one in arguments):  # noqa: PTH112
        return []
    made = set(outputs)
    suffixes = set(map(suffix_of, made))
    with suppress(FileError):
        return sorted(x for x in files_under(folder) if x not in made and suffix_of(x) in suffixes)
    return []
