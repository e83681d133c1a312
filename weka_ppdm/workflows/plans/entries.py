"""The entries of a plan's TOML. One that is not as expected is refused, by its key."""

import os
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from weka_ppdm.support.errors import UsageError, quoted, suggestion
from weka_ppdm.workflows.reading import naming

Value = TypeVar("Value")
Entries = Mapping[str, Any]

_IN_WORDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table"}


def path_at(table: Entries, key: str, folder: Path) -> Path:
    text = needed(table, key, str)
    if not text.isprintable():
        raise UsageError(f"{key}: {quoted(text)} is no path. Write / in place of a backslash.")
    return folder / os.path.expanduser(text)  # noqa: PTH111, as Path raises for an unknown user


def attributes_at(table: Entries, key: str, roles: Collection[str]) -> list[str]:
    names = [str(name) for name in entry(table, key, list) or ()]
    with naming(key):
        for name in names:
            check_attribute(name, roles)
    return names


def check_attribute(name: str, roles: Collection[str]) -> None:
    if name not in roles:
        close = get_close_matches(name.casefold(), map(str.casefold, roles), n=1, cutoff=0.75)
        hint = f" {suggestion(name, roles)}" * bool(close)
        raise UsageError(f"{quoted(name)} is not under [roles]. Give it a role there.{hint}")


def check_keys(table: Entries, known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise UsageError(f"There is no key {quoted(key)}. {suggestion(key, known)}")


def entry(table: Entries, key: str, kind: type[Value]) -> Value | None:
    value = table.get(key)
    if value is not None and (not isinstance(value, kind) or isinstance(value, bool)):
        expected = _IN_WORDS.get(kind, "a name or a number")
        if kind is int and isinstance(value, str) and value.strip().isdecimal():
            raise UsageError(f"{quoted(key)} must be {expected}: remove the quotes around it.")
        raise UsageError(f"{quoted(key)} must be {expected}, not {quoted(str(value))}.")
    return value


def needed(table: Entries, key: str, kind: type[Value]) -> Value:
    if (value := entry(table, key, kind)) is None:
        raise UsageError(f"The key {quoted(key)} is missing.")
    return value


def sections(table: Entries, key: str) -> list[dict[str, Any]]:
    given = table.get(key, [])
    if not (isinstance(given, list) and all(isinstance(one, dict) for one in given)):
        raise UsageError(f"Put each of the {key} under its own [[{key}]].")
    return given


def optional_path(table: Entries, key: str, folder: Path) -> Path | None:
    return path_at(table, key, folder) if key in table else None
