"""The types that the user gives to columns, by `types` or by a header."""

from collections.abc import Mapping, Sequence

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.option_text import entries
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import UsageError, quoted, suggestion

_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING, Kind.DATE)
# A comma may be part of a list of names, or of a date's pattern.
_TYPE = r"\s*date:[^=]*|[^=,]*"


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
    try:
        return entries(types, _TYPE) if isinstance(types, str) else list(types.items())
    except ValueError:
        example = "zip=nominal,born=date:dd/MM/yyyy"
        raise UsageError(f"--types {quoted(str(types))} is not like {example}.") from None
