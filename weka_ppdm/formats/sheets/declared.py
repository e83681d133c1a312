"""The types that the user gives to columns, by `types` or by a header."""

import re
from collections.abc import Mapping, Sequence

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import UsageError, quoted, suggestion

_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING, Kind.DATE)
# A comma may be part of a list of names, or of a date's pattern.
_ENTRY = re.compile(r"([^=]+)=(\s*date:[^=]*|[^=,]*)(?:,|$)")


def declared_types(names: Sequence[str], options: ReadOptions) -> dict[str, Attribute]:
    declared = {one.name: one for one in options.header.attributes} if options.header else {}
    columns = Header("", tuple(map(Attribute, names)))
    for selection, text in type_entries(options.types or {}):
        word, _, pattern = text.strip().partition(":")
        if word.lower() not in _KINDS or (pattern and word.lower() != Kind.DATE):
            raise UsageError(f"--types has no type {quoted(text)}. {suggestion(word, _KINDS)}")
        for name in columns.names_at(columns.find(selection)):
            declared[name] = Attribute(name, Kind(word.lower()), date_pattern=pattern or None)
    return declared


def type_entries(types: str | Mapping[str, str]) -> list[tuple[str, str]]:
    if not isinstance(types, str):
        return list(types.items())
    entries, end = [], 0
    # A search would try again from each letter of a text that does not fit.
    while entry := _ENTRY.match(types, end):
        entries.append((entry[1], entry[2]))
        end = entry.end()
    if types[end:].strip():
        raise UsageError(f"--types {quoted(types)} is not like zip=nominal,born=date:dd/MM/yyyy.")
    return entries
