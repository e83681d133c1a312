"""What a plan's TOML says of each of its tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import UsageError, quoted, suggestion
from weka_ppdm.workflows.plans import coarsening, derivation
from weka_ppdm.workflows.plans.entries import (
    Entries,
    attributes_at,
    check_attribute,
    check_keys,
    entry,
    needed,
    path_at,
    sections,
)
from weka_ppdm.workflows.plans.plan import Link
from weka_ppdm.workflows.reading import naming

# The fields of a Plan that are one table's.
Fields = dict[str, Any]

READING_KEYS = {
    "encoding": str,
    "separator": str,
    "decimal": str,
    "missing": str,
    "header-row": int,
    "sheet": object,
    "century": int,
    "hidden-rows": str,
    "types": dict,
}
TABLE_KEYS = ("input", "output", "shared", "checked", "reading", "roles", "coarsen", "derive")


def tables_in(document: Entries, folder: Path) -> list[Fields]:
    if not (given := sections(document, "tables")):
        return [_table(document, [], folder)]
    if stray := [key for key in TABLE_KEYS if key in document]:
        raise UsageError(
            f"With [[tables]], each table has its own {quoted(stray[0])}. Move it there."
        )
    tables: list[Fields] = []
    for number, entries in enumerate(given, 1):
        with naming(f"table {number}"):
            check_keys(entries, [*TABLE_KEYS, "name", "links"])
            if (name := needed(entries, "name", str)) in [table["name"] for table in tables]:
                raise UsageError(f"Two tables are named {quoted(name)}. Rename one.")
            tables.append(_table(entries, tables, folder) | {"name": name})
    return tables


def _table(entries: Entries, earlier: Sequence[Fields], folder: Path) -> Fields:
    with naming("[roles]"):
        roles = {name: _role(name, word) for name, word in needed(entries, "roles", dict).items()}
    with naming("[reading]"):
        reading = _reading(entry(entries, "reading", dict) or {}, roles)
    with naming("[coarsen]"):
        coarsen = _coarsen(entry(entries, "coarsen", dict) or {}, roles, folder)
    with naming("links"):
        links = _links(entry(entries, "links", dict) or {}, roles, earlier)
    with naming("[derive]"):
        rules, derive = entry(entries, "derive", dict) or {}, {}
        known = {x for x in roles if x not in rules}.union(
            *(earlier[x.table]["roles"] for x in links.values())
        )
        for name in rules:
            check_attribute(name, roles)
            derive[name] = derivation.parsed(name, needed(rules, name, str), known)
    return {
        "input": path_at(entries, "input", folder),
        "output": path_at(entries, "output", folder),
        "reading": reading,
        "roles": roles,
        "coarsen": coarsen,
        "derive": derive,
        "links": links,
        "shared": attributes_at(entries, "shared", roles),
        "checked": attributes_at(entries, "checked", roles),
    }


def _coarsen(rules: Entries, roles: Mapping[str, Role], folder: Path) -> dict[str, coarsening.Rule]:
    parsed = {}
    for name in rules:
        check_attribute(name, roles)
        if roles[name] is Role.WEIGHT:
            raise UsageError(f"{quoted(name)} is the weight, whose totals a rule would change.")
        parsed[name] = coarsening.parsed(name, needed(rules, name, str), folder)
    return {name: rule for name, rule in parsed.items() if roles[name].is_released}


def _links(given: Entries, roles: Mapping[str, Role], earlier: Sequence[Fields]) -> dict[str, Link]:
    if earlier and not given:
        raise UsageError(
            'Each table after the first needs one, such as links = {patient = "patients.id"}.'
        )
    targets = {
        f"{table['name']}.{name}": Link(number, name)
        for number, table in enumerate(earlier)
        for name in table["roles"]
        if name not in table["derive"]
    }
    links = {}
    for name in given:
        check_attribute(name, roles)
        if (target := needed(given, name, str)) not in targets:
            raise UsageError(
                f"{quoted(target)} is no attribute of an earlier table. "
                f"{suggestion(target, targets)}"
            )
        link = links[name] = targets[target]
        if roles[name].is_released or earlier[link.table]["roles"][link.attribute].is_released:
            raise UsageError(
                f"{quoted(name)} is a key. In both tables, give it the role pseudonym."
            )
    return links


def _role(name: str, word: Any) -> Role:
    if not isinstance(word, str) or word not in list(Role):
        raise UsageError(
            f"{quoted(name)} has no role {quoted(str(word))}. {suggestion(str(word), Role)}"
            + " A name with a dot needs quotes." * isinstance(word, dict)
        )
    return Role(word)


def _reading(given: dict[str, Any], roles: Mapping[str, Role]) -> ReadOptions:
    check_keys(given, READING_KEYS)
    values: dict[str, Any] = {
        key.replace("-", "_"): needed(given, key, READING_KEYS[key]) for key in given
    }
    for name in (types := given.get("types", {})):
        check_attribute(name, roles)
        with naming(f"types.{name}"):
            declared_types([name], ReadOptions(types={name: needed(types, name, str)}))
    return ReadOptions(**values)
