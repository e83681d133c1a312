"""The files that a command's arguments stand for. Windows shells leave patterns to us."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from weka_ppdm.formats.io import suffix_of
from weka_ppdm.support.errors import FileError
from weka_ppdm.support.files import naming_failures

_WILDCARD = re.compile(r"[*?[]")
# Hidden files, and the locks that Excel puts beside an open workbook.
_PASSED_OVER = (".", "~$")


@dataclass(frozen=True)
class Input:
    path: Path
    # Its subfolder, within the folder that was named or the fixed start of the pattern.
    within: Path = Path()


def find_inputs(arguments: Iterable[Path], *, outputs: Path | None = None) -> list[Input]:
    """Each file once, in order. A search does not go down into the folder of `outputs`."""
    found: dict[str, Input] = {}
    for argument in arguments:
        # os.path, since Windows refuses even to look for a name with a wildcard.
        if os.path.isdir(argument):  # noqa: PTH112
            root, paths = argument, sorted(files_under(argument))
        elif os.path.lexists(argument) or not _WILDCARD.search(str(argument)):
            found.setdefault(os.path.realpath(argument), Input(argument))
            continue
        else:
            root = Path(*takewhile(lambda part: not _WILDCARD.search(part), argument.parts))
            paths = sorted(set(_matches(argument)))
        if outputs is not None and not is_inside(root, outputs):
            paths = [path for path in paths if not is_inside(path, outputs)]
        if not paths:
            raise FileError(f"{argument} holds or matches no file of a known format.")
        for path in paths:
            parts = [part for part in path.parent.relative_to(root).parts if part != os.pardir]
            found.setdefault(os.path.realpath(path), Input(path, Path(*parts)))
    return list(found.values())


def _matches(pattern: Path) -> Iterator[Path]:
    for match in map(Path, glob.iglob(str(pattern), recursive=True)):  # noqa: PTH207
        if match.is_dir():
            yield from files_under(match)
        elif _is_data(match):
            yield match


def files_under(folder: Path) -> Iterator[Path]:
    with naming_failures("read", folder):
        entries = list(folder.iterdir())
    for path in entries:
        if not path.is_dir():
            yield from filter(_is_data, [path])
        elif not path.is_symlink() and not path.name.startswith(_PASSED_OVER):
            yield from files_under(path)


def _is_data(path: Path) -> bool:
    if suffix_of(path) is None or path.name.startswith(_PASSED_OVER):
        return False
    # A pipe that nobody writes to would stall the whole batch.
    with suppress(OSError):
        return stat.S_ISREG(path.stat().st_mode)
    return True  # so that it fails by name


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
