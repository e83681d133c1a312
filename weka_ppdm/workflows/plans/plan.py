"""What a plan says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.formats.io import stem_of
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import by_name
from weka_ppdm.workflows.plans.analyses import Analysis
from weka_ppdm.workflows.plans.coarsening import Rule, Shift
from weka_ppdm.workflows.plans.derivation import Interval

FORMAT_VERSION = 2
USUAL_MAX_WITHHELD = 0.1


class Link(NamedTuple):
    """The attribute of an earlier table to which a key points."""

    table: int
    attribute: str


@dataclass(frozen=True, kw_only=True)
class Plan:
    """One table, and what it has in common with those that are linked to it."""

    path: Path
    name: str = ""
    input: Path
    output: Path
    reading: ReadOptions
    roles: Mapping[str, Role]
    coarsen: Mapping[str, Rule] = field(default_factory=dict)
    derive: Mapping[str, Interval] = field(default_factory=dict)
    links: Mapping[str, Link] = field(default_factory=dict)
    # Identifiers that different people can have in common.
    shared: Sequence[str] = ()
    # Attributes that are released although some value looks like an identifier.
    checked: Sequence[str] = ()

    report: Path
    steps: Sequence[Method[Any]]
    linked: Sequence["Plan"] = ()
    # The first table's attribute that tells whose row it is.
    person: str | None = None
    # Whether people may have several rows, by person = "none".
    counts_rows: bool = False
    key: Path | None = None
    state: Path | None = None
    ledger: Path | None = None
    max_withheld: float = USUAL_MAX_WITHHELD
    class_attribute: str | None = None
    clusters: int | None = None
    purpose: str = ""
    # The report for the recipient.
    copy: Path | None = None
    analyses: Sequence[Analysis] = ()

    @property
    def tables(self) -> list["Plan"]:
        return [self, *self.linked]

    @property
    def all_roles(self) -> dict[str, Role]:
        return merged_roles([table.roles for table in self.tables])

    @property
    def released_header(self) -> Header:
        """The names that the steps can use, before their types are known."""
        released = (name for name, role in self.all_roles.items() if role.is_released)
        return Header("", tuple(map(Attribute, released)))

    @property
    def quasi(self) -> list[str]:
        """Of all the tables."""
        return [name for name, role in self.all_roles.items() if role is Role.QUASI]

    @property
    def rows_apart(self) -> bool:
        """Before a differentially private step, no row may change what becomes of another."""
        return self.steps[0].cost is not None

    @property
    def weight(self) -> str | None:
        return next(iter(self.having(Role.WEIGHT)), None)

    @property
    def household(self) -> str | None:
        return next(iter(self.having(Role.HOUSEHOLD)), None)

    @property
    def people_repeat(self) -> bool:
        """Whether a person may have several rows. A mere identifier is checked not to repeat."""
        if self.person is None:
            return False
        is_unique = self.roles[self.person] is Role.IDENTIFIER and self.person not in self.shared
        return bool(self.linked) or not is_unique

    @property
    def unit(self) -> str | None:
        """The attribute whose rows the steps treat as one."""
        if any(isinstance(step, LocationMethod) for step in self.steps):
            return None
        person = self.person if self.people_repeat else None
        if self.rows_apart:
            return person
        return self.household or person if self.places_people else person or self.household

    @property
    def can_be_joined(self) -> bool:
        return bool(self.linked or self.having(Role.PSEUDONYM))

    @property
    def shifted(self) -> set[str]:
        """Of all the tables."""
        return {
            x for one in self.tables for x, rule in one.coarsen.items() if isinstance(rule, Shift)
        }

    @property
    def ends_in_classes(self) -> bool:
        """Whether its steps only make rows alike, and the last does so on all quasi-identifiers."""
        header, covered = self.released_header, []
        for step in self.steps:
            if not isinstance(step, Anonymity) or getattr(step, "blanks", "own") != "own":
                return False
            covered.append(set() if step.keep_order else set(header.find(step.quasi or ())))
        return covered[-1] == set().union(*covered) == set(header.find(self.quasi))

    @property
    def places_people(self) -> bool:
        """Whether each person gets one class, for all their rows, tables and releases."""
        wanted = self.can_be_joined or self.state or (self.person and self.household)
        return bool(wanted) and self.ends_in_classes

    def users(self, header: Header) -> list[str]:
        """The attributes by which steps know whose row it is. Their people may have many rows."""
        indices = (
            by_name(step, header, header).person_index(header)
            for step in self.steps
            if isinstance(step, LocationMethod)
        )
        return [header.names[index] for index in indices if index is not None]

    def having(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own is role]

    def reading_from(self, source: Path) -> "Plan":
        """For several tables, `source` is a folder with files of the same names."""
        if not self.linked:
            return replace(self, input=source)
        first, *rest = (replace(one, input=source / one.input.name) for one in self.tables)
        return replace(first, linked=rest)

    def writing_to(self, target: Path) -> "Plan":
        """For several tables, `target` is a folder. The owner's report never lies in it."""
        copy = self.copy and target.parent / f"{stem_of(target)}-for-recipient.html"
        if not self.linked:
            return replace(self, output=target, report=report_beside(target), copy=copy)
        first, *rest = (replace(one, output=target / one.output.name) for one in self.tables)
        report = report_beside(target if target.name not in ("", "..") else target.resolve())
        return replace(
            first, linked=rest, report=report, copy=self.copy and target / self.copy.name
        )


def merged_roles(tables: Sequence[Mapping[str, Role]]) -> dict[str, Role]:
    """One name is one fact, so the role that asks most of the steps stands for all."""
    merged = {name: role for roles in reversed(tables) for name, role in roles.items()}
    for strongest in (Role.OTHER, Role.SENSITIVE, Role.QUASI):
        merged |= {name: x for roles in tables for name, x in roles.items() if x is strongest}
    return {name: merged[name] for roles in tables for name in roles}


def report_beside(output: Path) -> Path:
    return output.parent / f"{stem_of(output)}-report.html"
