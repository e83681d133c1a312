"""A plan from its TOML. Whatever is not understood is refused, by its key."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.options import option_named, options_of
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import METHODS, method_named
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import from_values
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, UsageError, listed, quoted, suggestion
from weka_ppdm.workflows.plans import analyses
from weka_ppdm.workflows.plans.consistency import check_plan
from weka_ppdm.workflows.plans.entries import (
    Entries,
    check_attribute,
    check_keys,
    entry,
    needed,
    optional_path,
    path_at,
    sections,
)
from weka_ppdm.workflows.plans.plan import (
    FORMAT_VERSION,
    USUAL_MAX_WITHHELD,
    Plan,
    merged_roles,
    report_beside,
)
from weka_ppdm.workflows.plans.tables import TABLE_KEYS, tables_in
from weka_ppdm.workflows.reading import naming

MOST_BYTES = 2**22
_KEYS = (
    *("version", "report", "recipient-report", "purpose", "analyses", "class", "clusters"),
    *("person", "key", "state", "ledger", "max-withheld", "tables", "steps"),
)


def read_plan(path: Path) -> Plan:
    with files.naming_failures("read", path), path.open("rb") as stream:
        return plan_from(stream.read(MOST_BYTES + 1), path)


def plan_from(content: bytes, path: Path) -> Plan:
    with naming(path):
        return _plan(_document(content), path)


def _document(content: bytes) -> dict[str, Any]:
    if len(content) > MOST_BYTES:
        raise DataError(f"A plan has at most {MOST_BYTES >> 20} MiB. Is this the data file?")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
        # In hexadecimal, a number can be read that is too long to be shown in any message.
        repr(document)
    except UnicodeDecodeError:
        raise DataError("A plan must be text in UTF-8. Save it again as that.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"It is not valid TOML: {error}. Put text in straight quotes, write / in paths, and "
            f"give each key once.{_unseen(content.decode('utf-8-sig'))}"
        ) from None
    except ValueError:
        raise UsageError("It has a number with thousands of digits. Correct it.") from None
    return document


def _unseen(text: str) -> str:
    """Pasted text can hold spaces and line ends that look like TOML's own."""
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
        if odd := next((one for one in line if one != "\t" and not one.isprintable()), None):
            return f" Line {number} has the invisible character {quoted(odd)}: type it again."
    return ""


def _plan(document: dict[str, Any], path: Path) -> Plan:
    version = entry(document, "version", int)
    if version is not None and version > FORMAT_VERSION:
        raise DataError("The plan comes from a newer weka-ppdm. Upgrade to read it.")
    check_keys(document, [*_KEYS, *TABLE_KEYS])
    if version is None or version < 1:
        raise UsageError(f"A plan starts with version = {FORMAT_VERSION}. See weka-ppdm plan.")
    folder, tables = path.parent, tables_in(document, path.parent)
    roles = merged_roles([table["roles"] for table in tables])
    released = [name for name, role in roles.items() if role.is_released]
    if not released:
        raise UsageError("Its roles drop every attribute, so there is nothing to release.")
    steps = _steps(sections(document, "steps"), roles, folder)
    person, counts_rows = _person(document, tables[0]["roles"], steps)
    common: dict[str, Any] = {
        "path": path,
        "steps": steps,
        "report": optional_path(document, "report", folder) or report_beside(tables[0]["output"]),
        "class_attribute": _class(document, released),
    }
    kept = list(_kept(steps, roles))
    for table in tables:
        table["checked"] += kept
    first, *linked = (Plan(**common, **table) for table in tables)
    if (clusters := entry(document, "clusters", int)) is not None and clusters < 1:
        raise UsageError(f"clusters must be at least 1, not {clusters}.")
    plan = replace(
        first,
        linked=linked,
        person=person,
        counts_rows=counts_rows,
        key=optional_path(document, "key", folder),
        state=optional_path(document, "state", folder),
        ledger=optional_path(document, "ledger", folder),
        max_withheld=_share(document, "max-withheld", USUAL_MAX_WITHHELD),
        clusters=clusters,
        purpose=entry(document, "purpose", str) or "",
        copy=optional_path(document, "recipient-report", folder),
        analyses=[analyses.parsed(one, released) for one in sections(document, "analyses")],
    )
    check_plan(plan)
    return _with_secrets(plan)


def _with_secrets(plan: Plan) -> Plan:
    """Rows that can be joined to a later release's need a state, and lasting codes need a key."""
    state = plan.state or (plan.path.with_suffix(".state") if plan.can_be_joined else None)
    coded = plan.shifted or any(table.having(Role.PSEUDONYM) for table in plan.tables)
    key = plan.key or plan.path.with_suffix(".key")
    return replace(plan, state=state, key=key if coded and state else None)


def _class(document: Entries, released: list[str]) -> str | None:
    if (name := entry(document, "class", str)) not in (None, "none", *released):
        hint = suggestion(str(name), [*released, "none"])
        raise UsageError(f"class: {quoted(str(name))} is not released. {hint}")
    return name


def _share(document: Entries, key: str, usual: float) -> float:
    if isinstance(share := document.get(key, usual), bool) or not (
        isinstance(share, int | float) and 0 <= share <= 1
    ):
        raise UsageError(
            f"{key} must be a share from 0 to 1, such as {usual}, not {quoted(str(share))}."
        )
    return share


def _person(
    document: Entries, roles: Mapping[str, Role], steps: list[Method[Any]]
) -> tuple[str | None, bool]:
    """Whose row it is, and whether rows are counted all the same."""
    given = entry(document, "person", str)
    named = {name for name, role in roles.items() if role is Role.PERSON}
    named |= {one for one in (given, *(step.person for step in steps)) if one not in (None, "none")}
    named = named or {name for name, role in roles.items() if role is Role.PSEUDONYM}
    if len(named) > 1 or (named and given == "none"):
        raise UsageError(
            f"Which of {listed(sorted(named.union(filter(None, [given]))))} tells whose row it "
            "is? Name one with person, at the top of the plan."
        )
    for name in named:
        with naming("person"):
            check_attribute(name, roles)
        if roles[name] not in (Role.PERSON, Role.PSEUDONYM, Role.IDENTIFIER, Role.DROP):
            raise UsageError(
                f"{quoted(name)} is the person, so give it the role person or pseudonym."
            )
        return name, False
    return None, given == "none" or all(step.person == "none" for step in steps)


def _kept(steps: list[Method[Any]], roles: Mapping[str, Role]) -> Iterator[str]:
    """A step's keep is the plan's checked."""
    header = Header("", tuple(map(Attribute, roles)))
    for step in steps:
        yield from header.names_at(header.find(step.keep or ()))


def _steps(
    given: list[dict[str, Any]], roles: Mapping[str, Role], folder: Path
) -> list[Method[Any]]:
    if not given:
        raise UsageError("A plan needs a step or more, each under its own [[steps]].")
    steps: list[Method[Any]] = []
    for number, options in enumerate(given, 1):
        with naming(f"step {number}"):
            step = _step(options, roles, folder)
            if step.cost and steps:
                raise UsageError(
                    f"{step.name} must be the first step. An earlier one lets a person change "
                    "several rows, so epsilon would not hold."
                )
            steps.append(step)
    return steps


def _step(given: dict[str, Any], roles: Mapping[str, Role], folder: Path) -> Method[Any]:
    if "method" not in given:
        flags = {one.flag for method in METHODS for one in options_of(method).values()}
        check_keys(given, ["method", *sorted(flags)])
    declaration = method_named(needed(given, "method", str))
    values = {option_named(declaration, key).name: given[key] for key in given if key != "method"}
    if issubclass(declaration, Anonymity):
        quasi = [name for name, role in roles.items() if role is Role.QUASI]
        if not values.setdefault("quasi", quasi):
            raise UsageError(f"{declaration.name} needs an attribute whose role is {Role.QUASI}.")
    match values.get("hierarchies"):
        case str():
            values["hierarchies"] = path_at(values, "hierarchies", folder)
        case dict(places):
            values["hierarchies"] = {name: path_at(places, name, folder) for name in places}
    step = from_values(declaration, values)
    unnamed = isinstance(step, Anonymity) and step.measures and step.sensitive is None
    if unnamed and Role.SENSITIVE not in roles.values():
        raise UsageError(f"l and t need an attribute whose role is {Role.SENSITIVE}.")
    return step
