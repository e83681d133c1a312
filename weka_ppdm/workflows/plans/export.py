"""One file as plan sees it, with what it proposes for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from weka_ppdm.data.codes import COMPACT_DATE
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.io import infers_types, stem_of
from weka_ppdm.formats.sheets.calendar import order_shown
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.privacy.roles.profile import EMAIL, SHAPES, Profile
from weka_ppdm.privacy.roles.proposal import Proposal, Role, is_read_as_text, proposed
from weka_ppdm.support.errors import DataError, quoted
from weka_ppdm.workflows.reading import Reading


@dataclass(eq=False)
class Export:
    source: Path
    name: str
    profiles: Mapping[str, Profile]
    proposals: dict[str, Proposal]
    # Of every attribute of a sheet, and of those that must be read so even if they are dropped.
    types: Mapping[str, str]
    typed: set[str]
    rules: dict[str, str] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    shared: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, source: Path, reading: Reading) -> "Export":
        table, given, orders = _read(source, reading)
        if not len(table):
            raise DataError(f"{source} has no rows, so there is nothing to plan from.")
        profiles = profiles_of(table)
        proposals = {name: proposed(profile) for name, profile in profiles.items()}
        for name in table.header.origin.hidden:
            if proposals[name].role.is_released:
                proposals[name] = Proposal(Role.DROP, "a hidden column")
        types = {
            name: _type(given.get(name) or _inferred(profile), orders.get(name))
            for name, profile in profiles.items()
            if infers_types(source) and len(profile.counts)
        }
        return cls(source, stem_of(source), profiles, proposals, types, set(given))

    def having(self, role: Role) -> list[str]:
        return [name for name, one in self.proposals.items() if one.role is role]


def _inferred(profile: Profile) -> str:
    if profile.is_codes:
        return Kind.NOMINAL.value
    return profile.attribute.kind.value.replace("string", "nominal")


def _type(kind: str, order: str | None) -> str:
    """With the order of a date's fields, which a later export may be too short to show."""
    return f"{kind}:{order}" if kind == Kind.DATE and order else kind


def _read(source: Path, reading: Reading) -> tuple[Table, dict[str, str], dict[str, str | None]]:
    """The table and, by name, the types that the user gave and the orders that its dates show."""
    if not infers_types(source):
        return reading.read(source), {}, {}
    cells = reading.as_text(source)
    names, looks = cells.header.names, profiles_of(cells)
    if reading.options.header_row is None:
        _check_header(source, looks)
    given = {
        name: ":".join(filter(None, [one.kind, one.date_pattern]))
        for name, one in declared_types(names, reading.options).items()
        if name in names
    }
    texts = {name: "string" for name, profile in looks.items() if is_read_as_text(profile)}
    dates = {name: f"date:{COMPACT_DATE}" for name, one in looks.items() if one.is_compact_dates}
    given = {name: kind for name, kind in dates.items() if name not in texts} | given
    table = reading.typed(texts | given).read(source)
    orders = {
        name: order_shown(pl.Series(looks[name].texts, dtype=pl.String).str.strip_chars())
        for name in table.header.names_at(table.header.of_kind(Kind.DATE))
        if name in looks
    }
    return table, given, orders


def profiles_of(table: Table) -> dict[str, Profile]:
    pairs = zip(table.header.attributes, table.columns, strict=True)
    return {attribute.name: Profile(attribute, column) for attribute, column in pairs}


def _check_header(source: Path, profiles: Mapping[str, Profile]) -> None:
    """A person's row that was taken for names would be released in the header."""
    for name, profile in profiles.items():
        if name in profile.texts or re.search(SHAPES[EMAIL], name):
            raise DataError(
                f"{source}: the name {quoted(name)} looks like a value. Give --header-row 0 if "
                "there is no header, or else its row, such as --header-row 1."
            )
