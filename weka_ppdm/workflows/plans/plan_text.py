"""A proposed plan as TOML, with its reasons in comments."""

import os
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.workflows.plans.export import Export
from weka_ppdm.workflows.plans.plan import FORMAT_VERSION, report_beside
from weka_ppdm.workflows.plans.tables import READING_KEYS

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
person: tells whose row it is, and is dropped. k then counts people.
pseudonym: released as a code that only the key leads back from. Rows can be joined by it.
household: dropped. What its members share stays the same for them all, and k counts households."""
_LIMITS = f"""Each row will look like at least {USUAL_K - 1} others on the quasi-identifiers, \
and no group will have just one value of a sensitive attribute, unless over half the table has it. \
That does NOT cover:
- sensitive and other attributes. They are released as they are, and whoever knows one of a \
person's values can find the row.
- a group in which most rows share a sensitive value, which is then likely of each. l and t ask \
for more variety: in the attributes that sensitive names, or else in every sensitive one.
- a release of the same people without this plan's state, which can undo this one."""
_METHODS = {
    "generalise": "generalise gives each quasi-identifier bands, periods or pooled labels that can "
    "be counted.",
    "suppress": "suppress blanks cells of the rows that still stand out.",
    "microaggregate": "microaggregate gives a group's rows its means and its most typical labels. "
    "For ranges and sets that are true of each row, write mondrian.",
}
_RULES = """Before the steps. For a date: "year", "month", "day", or "shift" by a secret offset \
for each person. For a code: "first 3". For a number: "bands of 10", "top 90", "bottom 18", or \
several with commas. For any: "level 1 of FILE"."""


@dataclass(frozen=True, kw_only=True)
class PlanText:
    path: Path
    exports: Sequence[Export]
    reading: ReadOptions
    person: str | None
    class_attribute: str
    methods: Sequence[str]
    hierarchies: Path | None

    def __str__(self) -> str:
        if len(self.exports) == 1:
            [one] = self.exports
            lines = [*self._head(), *self._files(one), *self._table(one, ""), *self._steps()]
            lines += self._reading(one, "")
        else:
            lines = [*self._head(), *self._steps(), "", *_comment(f"{_ROLES}\n\n{_RULES}")]
            for one in self.exports:
                lines += ["", "[[tables]]", _entry("name", one.name), *self._files(one)]
                lines += [*self._table(one, "tables."), *self._reading(one, "tables.")]
        return "\n".join(lines) + "\n"

    def _head(self) -> Iterator[str]:
        first = _output(self.exports[0])
        yield from _comment(_INTRODUCTION)
        yield _entry("version", FORMAT_VERSION)
        yield _entry("purpose", "", "who gets the release, and what for")
        yield _entry("report", report_beside(first).name, "for you alone: never hand it over")
        yield _entry("class", self.class_attribute, "what the report's classifiers predict")
        if self.person is not None:
            yield _entry("person", self.person, "tells whose row it is")
            state = self.path.with_suffix(".state").name
            yield _entry("state", state, "secret: people look in the next release as they did")
        if any(one.links or "shift" in one.rules.values() for one in self.exports) and self.person:
            key = self.path.with_suffix(".key").name
            yield _entry("key", key, "secret: pseudonyms and shifts follow from it")

    def _files(self, export: Export) -> Iterator[str]:
        yield _entry("input", self._relative(export.source))
        yield _entry("output", _output(export).name)
        if export.links:
            links = ", ".join(_entry(*link) for link in export.links.items())
            yield f"links = {{{links}}}"
        else:
            yield _entry(
                "shared", export.shared, "identifiers that different people can have in common"
            )

    def _table(self, export: Export, prefix: str) -> Iterator[str]:
        proposals = export.proposals
        yield from ["", *([] if prefix else _comment(_ROLES)), f"[{prefix}roles]"]
        entries = {name: _entry(name, one.role.value) for name, one in proposals.items()}
        width = min(max(map(len, entries.values())), 48)
        yield from (f"{entries[name]:<{width}}  # {one.reason}" for name, one in proposals.items())
        if export.derived:
            yield from ["", "# From the true dates.", f"[{prefix}derive]"]
            yield from (_entry(*rule) for rule in export.derived.items())
        yield from ["", *([] if prefix else _comment(_RULES)), f"[{prefix}coarsen]"]
        yield from (_entry(*rule) for rule in export.rules.items())

    def _steps(self) -> Iterator[str]:
        sensitive = [name for one in self.exports for name in one.having(Role.SENSITIVE)]
        yield from ["", *_comment(_LIMITS)]
        for method in self.methods:
            yield from ["", *_comment(_METHODS[method]), "[[steps]]"]
            yield from [_entry("method", method), _entry("k", USUAL_K)]
            if method == "generalise":
                yield _entry(
                    "max-suppressed", _LEFT_TO_SUPPRESS, "the share that is left to suppress"
                )
            if self.hierarchies and method == "generalise":
                yield _entry("hierarchies", self._relative(self.hierarchies))
            if sensitive and method != "suppress":
                yield from [f"# {_entry('sensitive', sensitive[-1])}", "# l = 2"]

    def _reading(self, export: Export, prefix: str) -> Iterator[str]:
        yield from ["", *_comment("As the flags of the same names: --encoding, --sheet and so on.")]
        yield f"[{prefix}reading]"
        for key in READING_KEYS:
            if (
                key != "types"
                and (value := getattr(self.reading, key.replace("-", "_"))) is not None
            ):
                yield _entry(key, value)
        needed = {x for x, one in export.proposals.items() if one.role.is_released} | export.typed
        if types := [pair for pair in export.types.items() if pair[0] in needed]:
            yield from ["", f"[{prefix}reading.types]", *(_entry(*pair) for pair in types)]

    def _relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path.resolve(), self.path.parent.resolve())).as_posix()
        except ValueError:  # it is on another drive
            return path.resolve().as_posix()


def _output(export: Export) -> Path:
    """SPSS and Stata get their own format back, since ARFF would lose the variable labels."""
    suffix = export.source.suffix.lower()
    return Path(f"{export.name}-release{suffix if suffix in ('.sav', '.dta') else '.arff'}")


def _entry(key: str, value: object, comment: str | None = None) -> str:
    return tomlkit.dumps({key: value}).rstrip("\n") + (f"  # {comment}" if comment else "")


def _comment(text: str) -> list[str]:
    return [
        f"# {line}".rstrip()
        for paragraph in text.split("\n")
        for line in textwrap.wrap(paragraph, 96, subsequent_indent="  " * paragraph.startswith("-"))
        or [""]
    ]
