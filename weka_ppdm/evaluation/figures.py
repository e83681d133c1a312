"""The parts of an evaluation, as plain data. docs/evaluation.md defines each figure."""

from collections.abc import Mapping
from dataclasses import dataclass


class NotMeasuredError(Exception):
    """A measure does not apply. The message completes "not measured: ..."."""


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """On the same real rows, after training on the one table or the other."""

    original: float
    release: float


@dataclass(frozen=True, kw_only=True)
class Classification:
    attribute: str
    # By classifier: "J48" and "NaiveBayes".
    accuracies: Mapping[str, Accuracy]
    majority: float
    test_rows: int
    original_rows: int
    release_rows: int
    # Sentences: which rows were held out, and in what form they met the release's models.
    how: str
    # False if the method saw the test rows, though the classifiers did not.
    independent: bool


@dataclass(frozen=True, kw_only=True)
class Summary:
    """One attribute in one table. `shares` has one for each bin, and with `missing` sums to 1."""

    shares: tuple[float, ...]
    missing: float
    mean: float | None = None
    deviation: float | None = None


@dataclass(frozen=True, kw_only=True)
class Distribution:
    # "numeric", "nominal" or "date". Dates are milliseconds since 1970.
    kind: str
    # From 0, for the same distribution, to 1.
    change: float
    # A name for each bin. Numbers and dates also have `edges`, which is one longer.
    bins: tuple[str, ...]
    edges: tuple[float, ...]
    before: Summary
    after: Summary
    # The release has ranges, sets or a hierarchy's names, each spread evenly over its values.
    generalised: bool


@dataclass(frozen=True, kw_only=True)
class Associations:
    attributes: tuple[str, ...]
    # Attributes x attributes.
    before: tuple[tuple[float, ...], ...]
    after: tuple[tuple[float, ...], ...]
    mean_change: float
    largest_change: float
    most_changed: tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class Closeness:
    """Released rows against real ones. A baseline is a real row against the other real rows."""

    attributes: tuple[str, ...]
    not_counted: tuple[str, ...]
    copies: float
    copies_baseline: float
    unique_rows_copied: int
    # Medians of the distance to the closest original row.
    distance: float
    distance_baseline: float
    # From 0, if released rows are no closer than real ones, to 1.
    excess: float
    # How many rows were looked up, or None if all were.
    sample: int | None


@dataclass(frozen=True, kw_only=True)
class Reidentification:
    """Counted on the quasi-identifiers of a Guarantee that promises k."""

    quasi: tuple[str, ...]
    promised_k: int
    k: int
    unique_rows: int
    highest_risk: float
    mean_risk: float
    unique_rows_before: int
    mean_risk_before: float


@dataclass(frozen=True, kw_only=True)
class Points:
    x: tuple[float, ...]
    y: tuple[float, ...]
    cluster: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Scatter:
    """Rows of each table on two principal axes of the original, with clusters numbered alike."""

    before: Points
    after: Points
