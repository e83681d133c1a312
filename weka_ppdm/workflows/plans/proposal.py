"""A first plan for a file, as TOML with its reasons in comments."""

import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
import tomlkit

from weka_ppdm.data.codes import COMPACT_DATE
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.io import infers_types, stem_of
from weka_ppdm.formats.sheets.calendar import order_shown
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.privacy.roles.profile import EMAIL, SHAPES, Profile
from weka_ppdm.privacy.roles.proposal import Holders, Proposal, Role, is_read_as_text, proposed
from weka_ppdm.privacy.roles.topics import Topic, topics_of
from weka_ppdm.support import files
from weka_ppdm.support.errors import DataError, notify, quoted
from weka_ppdm.workflows.plans.hierarchies import hierarchy_files
from weka_ppdm.workflows.plans.parsing import READING_KEYS, plan_from
from weka_ppdm.workflows.plans.plan import FORMAT_VERSION, report_beside
from weka_ppdm.workflows.plans.treatments import proposed_methods, proposed_rule, with_survey_roles
from weka_ppdm.workflows.reading import Reading

USUAL_K = 5
# More than generalise alone would spare, since these rows lose a cell or two and not all.
_LEFT_TO_SUPPRESS = 0.25

_INTRODUCTION = """A plan for weka-ppdm release. Its paths are relative to this file.

The roles are guesses from names and values. Read each one: only you know what others know."""
_ROLES = """identifier: leads to a person. It is dropped, and a repeat of it stops the release.
drop: left out for any other reason.
quasi-identifier: others could know it of a person. The steps must cover it.
sensitive, other: released as it is, unless a step changes it.
weight: a survey's weight, released as its mean in each group.
household: dropped, and used for the report's household risk."""
_LIMITS = f"""Each row will look like at least {USUAL_K - 1} others on the quasi-identifiers, \
and no group will have just one value of a sensitive attribute, unless over half the table has it. \
That does NOT cover:
- sensitive and other attributes. They are released as they are, and whoever knows one of a \
person's values can find the row.
- a group in which most rows share a sensitive value, which is then likely of each. l and t ask \
for more variety: in the attributes that sensitive names, or else in every sensitive one.
- a second release of the same people, which can undo the first."""
_METHODS = {
    "generalise": "generalise gives each quasi-identifier bands, periods or pooled labels that can "
    "be counted.",
    "suppress": "suppress blanks cells of the rows that still stand out.",
    "microaggregate": "microaggregate gives a group's rows its means and its most typical labels. "
    "For ranges and sets that are true of each row, write mondrian.",
}
_RULES = """Before the steps. For a date: "year", "month" or "day". For a code: "first 3". For a \
number: "bands of 10", "top 90", "bottom 18", or several with commas. For any: "level 1 of FILE"."""


@dataclass(frozen=True)
class Draft:
    text: str
    proposals: Mapping[str, Proposal]
    inputs: Sequence[Path]


def draft(
    source: Path, reading: Reading, destination: Path, hierarchies: Path | None = None
) -> Draft:
    """With `hierarchies`, the step reads them from that folder."""
    table, given_types, orders = _read(source, reading)
    if not len(table):
        raise DataError(f"{source} has no rows, so there is nothing to plan from.")
    profiles = _profiles(table)
    proposals = {name: proposed(profile) for name, profile in profiles.items()}
    for name in table.header.origin.hidden:
        if proposals[name].role.is_released:
            proposals[name] = Proposal(Role.DROP, "a hidden column")
    if reading.class_attribute is None:
        class_attribute = _likely_class(table, profiles, proposals)
    else:  # it may have been given by its position
        index = table.header.class_index
        class_attribute = "none" if index is None else table.header.names[index]
    proposals = _with_quasi_identifiers(with_survey_roles(profiles, proposals), class_attribute)
    shared = _shared(profiles, proposals)
    for name, one in proposals.items():
        if one.role is Role.IDENTIFIER and name not in shared and profiles[name].variety < 1:
            notify(f"{quoted(name)} repeats, so release will stop. k needs one row a person.")
            proposals[name] = replace(one, reason=f"{one.reason}. It REPEATS: see shared, above")
    types = {
        name: _type(given_types.get(name) or _inferred(profiles[name]), orders.get(name))
        for name, one in proposals.items()
        if infers_types(source) and (one.role.is_released or name in given_types)
    }
    lines = [
        *_head(source, destination, class_attribute, shared),
        *_body(profiles, proposals),
        *_steps(profiles, proposals, _relative(hierarchies, destination) if hierarchies else None),
        *_reading(reading, types),
    ]
    return Draft("\n".join(lines) + "\n", proposals, [source])


def write_draft(made: Draft, path: Path, hierarchies: Path | None, *, force: bool) -> None:
    """The plan and its hierarchies, or nothing."""
    contents = {path: made.text.encode()}
    if hierarchies is not None:
        found = hierarchy_files(plan_from(contents[path], path))
        contents |= {hierarchies / name: content for name, content in found}
        with files.naming_failures("write", hierarchies):
            hierarchies.mkdir(exist_ok=True)
    with ExitStack() as together:
        for target, content in contents.items():
            files.check_writable(target, force=force, inputs=made.inputs)
            output = files.whole_file(target, force=force, readers=files.readers_of(*made.inputs))
            together.enter_context(output).write(content)


def proposals_for(table: Table) -> dict[str, Proposal]:
    """Of a table that has its types and its class."""
    index = table.header.class_index
    proposals = {name: proposed(profile) for name, profile in _profiles(table).items()}
    return _with_quasi_identifiers(proposals, "" if index is None else table.header.names[index])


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
    names, looks = cells.header.names, _profiles(cells)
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


def _profiles(table: Table) -> dict[str, Profile]:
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


def _likely_class(
    table: Table, profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal]
) -> str:
    for name in reversed(table.header.names):
        fits = profiles[name].attribute.kind is Kind.NOMINAL and len(profiles[name].counts) > 1
        if fits and proposals[name].role in (Role.SENSITIVE, Role.OTHER):
            return name
    return "none"


def _with_quasi_identifiers(proposals: dict[str, Proposal], spared: str) -> dict[str, Proposal]:
    """Without one, the plan would release the rows as they are."""
    if any(one.role is Role.QUASI for one in proposals.values()):
        return proposals
    assumed = Proposal(Role.QUASI, "no attribute stood out, so any could be known to others")
    return {
        name: assumed if one.role.is_released and name != spared else one
        for name, one in proposals.items()
    }


def _shared(profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal]) -> list[str]:
    """An identifier may repeat only if a surer one shows that each row is another person."""
    unique = {one.holders for name, one in proposals.items() if profiles[name].is_unique}
    allowed = {Holders.NAMESAKES, Holders.ANYONE, Holders.A_HOUSEHOLD}
    if Holders.ONE_PERSON in unique:
        allowed |= {Holders.ONE_CUSTOMER, Holders.ONE_RECORD, Holders.A_CONTACT}
    elif Holders.ONE_CUSTOMER in unique:
        allowed |= {Holders.A_CONTACT}
    phones = [name for name in proposals if Topic.PHONE in topics_of(name)]
    identifiers = {name: one.holders for name, one in proposals.items() if one.holders}
    return [name for name, own in identifiers.items() if own in allowed or name in phones]


def _relative(path: Path, plan: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), plan.parent.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return path.resolve().as_posix()


def _head(source: Path, plan: Path, class_attribute: str, shared: list[str]) -> Iterator[str]:
    output = Path(f"{stem_of(source)}-release.arff")
    yield from _comment(_INTRODUCTION)
    yield _entry("version", FORMAT_VERSION)
    yield _entry("input", _relative(source, plan))
    yield _entry("output", output.name)
    yield _entry("report", report_beside(output).name, "for you alone: never hand it over")
    yield _entry("class", class_attribute, "what the report's classifiers predict")
    yield _entry("shared", shared, "identifiers that different people can have in common")


def _body(profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal]) -> Iterator[str]:
    yield from ["", *_comment(_ROLES), "[roles]"]
    entries = {name: _entry(name, one.role.value) for name, one in proposals.items()}
    width = min(max(map(len, entries.values())), 48)
    yield from (f"{entries[name]:<{width}}  # {one.reason}" for name, one in proposals.items())
    yield from ["", *_comment(_RULES)]
    yield "[coarsen]"
    rules = {name: proposed_rule(profiles[name], one) for name, one in proposals.items()}
    yield from (_entry(name, rule) for name, rule in rules.items() if rule)


def _steps(
    profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal], hierarchies: str | None
) -> Iterator[str]:
    quasi = [profiles[name] for name, one in proposals.items() if one.role is Role.QUASI]
    sensitive = [name for name, one in proposals.items() if one.role is Role.SENSITIVE]
    yield from ["", *_comment(_LIMITS)]
    for method in ["generalise", "suppress"] if hierarchies else proposed_methods(quasi):
        yield from ["", *_comment(_METHODS[method]), "[[steps]]"]
        yield from [_entry("method", method), _entry("k", USUAL_K)]
        if method == "generalise":
            yield _entry("max-suppressed", _LEFT_TO_SUPPRESS, "the share that is left to suppress")
        if hierarchies and method == "generalise":
            yield _entry("hierarchies", hierarchies)
        if sensitive and method != "suppress":
            yield from [f"# {_entry('sensitive', sensitive[-1])}", "# l = 2"]


def _reading(reading: Reading, types: Mapping[str, str]) -> Iterator[str]:
    yield from ["", *_comment("As the flags of the same names: --encoding, --sheet and so on.")]
    yield "[reading]"
    for key in READING_KEYS:
        value = getattr(reading.options, key.replace("-", "_"))
        if key != "types" and value is not None:
            yield _entry(key, value)
    if types:
        yield from ["", "[reading.types]", *(_entry(*pair) for pair in types.items())]


def _entry(key: str, value: object, comment: str | None = None) -> str:
    return tomlkit.dumps({key: value}).rstrip("\n") + (f"  # {comment}" if comment else "")


def _comment(text: str) -> list[str]:
    return [
        f"# {line}".rstrip()
        for paragraph in text.split("\n")
        for line in textwrap.wrap(paragraph, 96, subsequent_indent="  " * paragraph.startswith("-"))
        or [""]
    ]
