"""A plan from its TOML. Whatever is not understood is refused, by its key."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.options import option_named, options_of
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import METHODS, method_named
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import from_values
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, UsageError, listed, quoted, suggestion
from weka_ppdm.workflows.plans import analyses, coarsening
from weka_ppdm.workflows.plans.plan import FORMAT_VERSION, Plan, report_beside
from weka_ppdm.workflows.reading import naming

Value = TypeVar("Value")

MOST_BYTES = 2**22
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
_KEYS = (
    *("version", "input", "output", "report", "class", "clusters", "shared", "checked"),
    *("person", "reading", "roles", "coarsen", "steps", "purpose", "recipient-report", "analyses"),
)
_IN_WORDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table"}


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
    version = _get(document, "version", int)
    if version is not None and version > FORMAT_VERSION:
        raise DataError("The plan comes from a newer weka-ppdm. Upgrade to read it.")
    _check_keys(document, _KEYS)
    if version != FORMAT_VERSION:
        raise UsageError(f"A plan starts with version = {FORMAT_VERSION}. See weka-ppdm plan.")
    with naming("[roles]"):
        roles = {name: _role(name, word) for name, word in _need(document, "roles", dict).items()}
    released = [name for name, role in roles.items() if role.is_released]
    if not released:
        raise UsageError("Its roles drop every attribute, so there is nothing to release.")
    with naming("[reading]"):
        reading = _reading(_get(document, "reading", dict) or {}, roles)
    with naming("[coarsen]"):
        coarsen, rules = {}, _get(document, "coarsen", dict) or {}
        for name in rules:
            _check_attribute(name, roles)
            if roles[name] is Role.WEIGHT:
                raise UsageError(f"{quoted(name)} is the weight, whose totals a rule would change.")
            coarsen[name] = coarsening.parsed(name, _need(rules, name, str), path.parent)
    steps = _steps(document.get("steps"), roles, path.parent)
    with naming("[roles]"):
        _check_survey(roles, steps)
    class_attribute = _get(document, "class", str)
    if class_attribute not in (None, "none", *released):
        raise UsageError(
            f"class: {quoted(class_attribute or '')} is not released. "
            f"{suggestion(class_attribute or '', [*released, 'none'])}"
        )
    if (clusters := _get(document, "clusters", int)) is not None and clusters < 1:
        raise UsageError(f"clusters must be at least 1, not {clusters}.")
    if (person := _get(document, "person", str)) not in (None, "none"):
        raise UsageError(f'person must be "none", not {quoted(person or "")}.')
    output = _path(document, "output", path.parent)
    has_report = "report" in document
    return Plan(
        path=path,
        input=_path(document, "input", path.parent),
        output=output,
        report=_path(document, "report", path.parent) if has_report else report_beside(output),
        reading=reading,
        roles=roles,
        steps=steps,
        coarsen={name: rule for name, rule in coarsen.items() if name in released},
        shared=_attributes(document, "shared", roles),
        checked=[*_attributes(document, "checked", roles), *_kept(steps, roles)],
        counts_rows=person == "none" or all(step.person == "none" for step in steps),
        class_attribute=class_attribute,
        clusters=clusters,
        purpose=_get(document, "purpose", str) or "",
        copy=_path(document, "recipient-report", path.parent)
        if "recipient-report" in document
        else None,
        analyses=[analyses.parsed(one, released) for one in document.get("analyses", ())],
    )


def _kept(steps: list[Method[Any]], roles: Mapping[str, Role]) -> Iterator[str]:
    """A step's keep is the plan's checked."""
    header = Header("", tuple(map(Attribute, roles)))
    for step in steps:
        yield from header.names_at(header.find(step.keep or ()))


def _role(name: str, word: Any) -> Role:
    if not isinstance(word, str) or word not in list(Role):
        raise UsageError(
            f"{quoted(name)} has no role {quoted(str(word))}. {suggestion(str(word), Role)}"
            + " A name with a dot needs quotes." * isinstance(word, dict)
        )
    return Role(word)


def _check_survey(roles: Mapping[str, Role], steps: list[Method[Any]]) -> None:
    for role in (Role.WEIGHT, Role.HOUSEHOLD):
        if len(named := [name for name, own in roles.items() if own is role]) > 1:
            raise UsageError(f"{listed(named)} have the role {role}. Keep one, and drop the rest.")
    noisy = [step.name for step in steps if step.cost or isinstance(step, LocationMethod)]
    if noisy and Role.WEIGHT in roles.values():
        raise UsageError(f"The promise of {noisy[0]} would not cover a weight. Change it to drop.")


def _reading(given: dict[str, Any], roles: Mapping[str, Role]) -> ReadOptions:
    _check_keys(given, READING_KEYS)
    values: dict[str, Any] = {
        key.replace("-", "_"): _need(given, key, READING_KEYS[key]) for key in given
    }
    for name in (types := given.get("types", {})):
        _check_attribute(name, roles)
        with naming(f"types.{name}"):
            declared_types([name], ReadOptions(types={name: _need(types, name, str)}))
    return ReadOptions(**values)


def _steps(given: Any, roles: Mapping[str, Role], folder: Path) -> list[Method[Any]]:
    if not (given and isinstance(given, list) and all(isinstance(one, dict) for one in given)):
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
        _check_keys(given, ["method", *sorted(flags)])
    declaration = method_named(_need(given, "method", str))
    values = {option_named(declaration, key).name: given[key] for key in given if key != "method"}
    if issubclass(declaration, Anonymity):
        quasi = [name for name, role in roles.items() if role is Role.QUASI]
        if not values.setdefault("quasi", quasi):
            raise UsageError(f"{declaration.name} needs an attribute whose role is {Role.QUASI}.")
    match values.get("hierarchies"):
        case str():
            values["hierarchies"] = _path(values, "hierarchies", folder)
        case dict(places):
            values["hierarchies"] = {name: _path(places, name, folder) for name in places}
    step = from_values(declaration, values)
    unnamed = isinstance(step, Anonymity) and step.measures and step.sensitive is None
    if unnamed and Role.SENSITIVE not in roles.values():
        raise UsageError(f"l and t need an attribute whose role is {Role.SENSITIVE}.")
    return step


def _path(table: Mapping[str, Any], key: str, folder: Path) -> Path:
    text = _need(table, key, str)
    if not text.isprintable():
        raise UsageError(f"{key}: {quoted(text)} is no path. Write / in place of a backslash.")
    return folder / os.path.expanduser(text)  # noqa: PTH111, as Path raises for an unknown user


def _attributes(table: Mapping[str, Any], key: str, roles: Mapping[str, Role]) -> list[str]:
    names = [str(name) for name in _get(table, key, list) or ()]
    with naming(key):
        for name in names:
            _check_attribute(name, roles)
    return names


def _check_attribute(name: str, roles: Mapping[str, Role]) -> None:
    if name not in roles:
        close = get_close_matches(name.casefold(), map(str.casefold, roles), n=1, cutoff=0.75)
        hint = f" {suggestion(name, roles)}" * bool(close)
        raise UsageError(f"{quoted(name)} is not under [roles]. Give it a role there.{hint}")


def _check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            raise UsageError(f"There is no key {quoted(key)}. {suggestion(key, known)}")


def _get(table: Mapping[str, Any], key: str, kind: type[Value]) -> Value | None:
    value = table.get(key)
    if value is not None and (not isinstance(value, kind) or isinstance(value, bool)):
        expected = _IN_WORDS.get(kind, "a name or a number")
        if kind is int and isinstance(value, str) and value.strip().isdecimal():
            raise UsageError(f"{quoted(key)} must be {expected}: remove the quotes around it.")
        raise UsageError(f"{quoted(key)} must be {expected}, not {quoted(str(value))}.")
    return value


def _need(table: Mapping[str, Any], key: str, kind: type[Value]) -> Value:
    if (value := _get(table, key, kind)) is None:
        raise UsageError(f"The key {quoted(key)} is missing.")
    return value
