"""What a plan made, before any of it is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.risk.audit import Audit
from weka_ppdm.workflows.plans.plan import Plan


@dataclass(frozen=True, eq=False)
class Made:
    """One table's release."""

    plan: Plan
    # As it was read, with the derived attributes.
    raw: Table
    # With its Guarantees.
    released: Table
    # For each released row, its raw row. None means that the rows are new.
    sources: Integers | None
    # For each raw row, its person's number, which is the same in every table.
    people: Integers | None = None


@dataclass(frozen=True)
class Threshold:
    """Something that was counted on the written files. All three texts are for people to read."""

    what: str
    required: str
    found: str
    is_met: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    tables: Sequence[Made]
    # The written file of each, which does not have its name yet.
    drafts: Sequence[Path]
    # What is mined: the one table, or the largest with what its links join to it. `raw` has the
    # attributes that the steps got, before they were coarsened.
    raw: Table
    release: Release
    # It protects some rows of `raw` again, where the plan can do that.
    rerun: Callable[[Table], Release] | None
    audit: Audit | None
    thresholds: Sequence[Threshold]
