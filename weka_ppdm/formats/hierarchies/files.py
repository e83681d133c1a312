"""Which file holds which attribute's hierarchy."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from weka_ppdm.data.option_text import entries
from weka_ppdm.support.errors import UsageError, listed, notify, quoted, suggestion
from weka_ppdm.support.files import PathLike, naming_failures

Hierarchies = str | PathLike | Mapping[str, PathLike]

_SUFFIXES = (".csv", ".tsv", ".txt")
# A path may hold a comma, unless a name and = follow it.
_PATH = r".*?(?=,[^,=/\\]+=|\Z)"
_THE_WORD = re.compile(r"(?:^|_)hierarch(?:y|ies)(?:_|$)")


def hierarchies_text(value: Any) -> str:
    if not isinstance(value, Mapping):
        if not isinstance(text := os.fspath(value), str) or not text.strip():
            raise ValueError(value)
        return text
    pairs = {name: os.fspath(path) for name, path in value.items()}
    text = ",".join(f"{name}={path}" for name, path in pairs.items())
    if not pairs or _pairs(text) != pairs:
        raise ValueError(value)
    return text


def files_for(text: str, names: Sequence[str], others: str = "ranges or sets") -> dict[str, Path]:
    """The files that `text` gives to some of these quasi-identifiers. The rest get `others`."""
    place = _path(text)
    if os.path.exists(place) or "=" not in text:  # noqa: PTH110, as a long text makes Path raise
        return _files_in(place, names, others)
    files = {}
    for given, path in _pairs(text).items():
        name = given if given in names else given.strip()
        if name not in names:
            raise UsageError(
                f"There is a hierarchy for {quoted(name)}, which is not a quasi-identifier. "
                f"{suggestion(name, names)}"
            )
        files[name] = _path(path.strip())
    return files


def _path(text: str) -> Path:
    """No shell expands the ~ of `age=~/age.csv`, or one that is typed into WEKA."""
    return Path(os.path.expanduser(text))  # noqa: PTH111, as Path raises for an unknown user


def _pairs(text: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, path in entries(text, _PATH):
        if not path.strip():
            item = quoted(f"{name}={path}")
            raise UsageError(f"In hierarchies, {item} names no file. Write age=age.csv.")
        if name.strip() in map(str.strip, pairs):
            raise UsageError(f"hierarchies names {quoted(name.strip())} twice. Give it one file.")
        pairs[name] = path
    return pairs


def _files_in(place: Path, names: Sequence[str], others: str) -> dict[str, Path]:
    with naming_failures("read", place):
        paths = [place] if place.is_file() else sorted(filter(_is_sheet, place.iterdir()))
    files: dict[str, Path] = {}
    for path in paths:
        for name in _owners(path.stem, names):
            if files.setdefault(name, path) != path:
                raise UsageError(
                    f"Both {files[name]} and {path} are named for {quoted(name)}. Move one, or "
                    "give hierarchies as name=file pairs."
                )
    if not files:
        raise UsageError(
            f"No file at {place} is named for a quasi-identifier, as {quoted(f'{names[0]}.csv')} "
            "would be. Rename the files, or give hierarchies as name=file pairs."
        )
    if without := [name for name in names if name not in files]:
        notify(f"{place} has no hierarchy for {listed(without)}: {others} are used.")
    return files


def file_names(names: Sequence[str]) -> list[str]:
    """By which a folder gives each of these attributes its own hierarchy."""
    first: dict[str, str] = {}
    for name in names:
        if not _plain(name) or first.setdefault(_plain(name), name) != name:
            raise UsageError(f"{quoted(name)} would get no file of its own. Rename the attribute.")
    return [re.sub(r"[^\w -]", "_", name) + _SUFFIXES[0] for name in names]


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~$"))


def _owners(stem: str, names: Sequence[str]) -> list[str]:
    """age.csv, age_hierarchy.csv and ARX's adult_hierarchy_age.csv are all for age."""
    if exact := [name for name in names if stem == name or stem.endswith(f"hierarchy_{name}")]:
        return exact
    *_, wanted = "", *filter(None, _THE_WORD.split(_plain(stem), maxsplit=1))
    return [name for name in names if wanted and _plain(name) == wanted]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
