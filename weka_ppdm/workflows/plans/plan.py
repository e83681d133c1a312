"""What a plan says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weka_ppdm.data.header import Header
from weka_ppdm.formats.io import stem_of
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.methods.location.base import LocationMethod
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.runner.settings import by_name
from weka_ppdm.workflows.plans.analyses import Analysis
from weka_ppdm.workflows.plans.coarsening import Rule

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Plan:
    path: Path
    input: Path
    output: Path
    report: Path
    reading: ReadOptions
    roles: Mapping[str, Role]
    steps: Sequence[Method[Any]]
    coarsen: Mapping[str, Rule] = field(default_factory=dict)
    # Identifiers that different people can have in common.
    shared: Sequence[str] = ()
    # Attributes that are released although some value looks like an identifier.
    checked: Sequence[str] = ()
    # Whether people may have several rows, by person = "none".
    counts_rows: bool = False
    class_attribute: str | None = None
    clusters: int | None = None
    derive: Mapping[str, object] = field(default_factory=dict)
    purpose: str = ""
    # The report for the recipient.
    copy: Path | None = None
    analyses: Sequence[Analysis] = ()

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


def report_beside(output: Path) -> Path:
    return output.parent / f"{stem_of(output)}-report.html"
