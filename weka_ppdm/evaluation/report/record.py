"""What a plan adds to the report of its release, so that a review board can sign it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.evaluation.report.codebook import CodebookEntry
from weka_ppdm.evaluation.sampling import Sample
from weka_ppdm.evaluation.utility.analyses import Result
from weka_ppdm.evaluation.utility.changes import Changes

DROPPED = "dropped"


@dataclass(frozen=True)
class Treatment:
    """What a plan did to one attribute. `done` is a few words, or "dropped"."""

    attribute: str
    role: str
    done: str
    changes: Changes | None = None
    is_shifted: bool = False


class File(NamedTuple):
    name: str
    # None if it cannot be read a second time.
    sha256: str | None


@dataclass(frozen=True, kw_only=True)
class TableRecord:
    input: File
    output: File
    # In the input, and in the output.
    rows: tuple[int, int]
    people: tuple[int, int] | None
    guarantees: Sequence[Guarantee]
    treatments: Sequence[Treatment]
    codebook: Sequence[CodebookEntry]


class Check(NamedTuple):
    what: str
    required: str
    found: str
    is_met: bool


class Trace(NamedTuple):
    """An attribute of the input that holds a kind of identifier."""

    table: str
    attribute: str
    # What became of it, in words.
    fate: str
    remains: bool


class IdentifierKind(NamedTuple):
    letter: str
    title: str
    traces: Sequence[Trace]

    @property
    def remains(self) -> bool:
        return any(one.remains for one in self.traces)


class Analysed(NamedTuple):
    title: str
    # The headings of a line's labels.
    terms: Sequence[str]
    result: Result | None
    why_not: str = ""


@dataclass(frozen=True, kw_only=True)
class Record:
    made: datetime
    purpose: str
    plan: File
    tables: Sequence[TableRecord]
    thresholds: Sequence[Check]
    safe_harbor: Sequence[IdentifierKind]
    analyses: Sequence[Analysed]
    # How the analyses count rows.
    is_weighted: bool
    is_clustered: bool
    sample: Sample | None
    # So many rows are sure to be several people's.
    several_rows: int
