"""The parts of an evaluation, as plain data. docs/evaluation.md defines each figure."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Fields of an Evaluation, by name.
Figures = dict[str, Any]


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
class Marginal:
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
    before: Marginal
    after: Marginal
    # The release has ranges, sets or a hierarchy's names, each spread evenly over its values.
    generalised: bool


@dataclass(frozen=True)
class Count:
    """The original's rows that fall under a label, if that is known, and the rows that have it."""

    label: str
    before: int | None
    after: int
    # Whether the label stands for just one of the original's values, or is a bin of numbers.
    single: bool = True

    @property
    def gap(self) -> float:
        """Chi-squared, which favours neither the commonest labels nor the rarest."""
        if self.before is None:
            return 0
        return (self.before - self.after) ** 2 / (self.before + self.after)


@dataclass(frozen=True, kw_only=True)
class Tabulation:
    """A released column, counted as it is written."""

    counts: tuple[Count, ...]
    # How many labels share one of the original's values with another.
    overlapping: int
    # By how much the share of rows that are missing or * has grown.
    blanked: float
    # The count that is furthest from the original's, if any differs.
    example: Count | None

    @property
    def countable(self) -> bool:
        return not self.overlapping and self.blanked < 1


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
class BrokenOrder:
    """No real row has `later` below `earlier`, but this share of the released rows does."""

    later: str
    earlier: str
    share: float
    # As dp-synthetic's `rule` takes it.
    rule: str

    @property
    def flag(self) -> str:
        """The rule as it is typed in a shell. Double quotes work on Windows too."""
        is_plain = not re.search(r'["$`!\\]', self.rule)
        return f'--rule "{self.rule}"' if is_plain else f"--rule {shlex.quote(self.rule)}"


@dataclass(frozen=True, kw_only=True)
class Gap:
    """The whole days from one date of a row to another, in one table."""

    mean: float
    # The share of rows where the two are on one day.
    zero: float


@dataclass(frozen=True, kw_only=True)
class DateInterval:
    """Over the rows that have both dates. A month, a year or a range counts as its middle."""

    earlier: str
    later: str
    before: Gap
    after: Gap
    # The share of rows whose interval is what it was, and the mean error in days. They need
    # paired rows.
    exact: float | None
    error: float | None
    # The error, or else the change of the mean, as a share of the original's mean length.
    loss: float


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
class Guesses:
    """The shares of rows whose value of one attribute is guessed rightly."""

    members: float
    outsiders: float


@dataclass(frozen=True, kw_only=True)
class Inference:
    # Of the guesses that fail for outsiders, the share that succeed for the table's own rows.
    risk: float
    guesses: Mapping[str, Guesses]
    most_exposed: str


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


@dataclass(frozen=True, kw_only=True)
class BoxAreas:
    """Over the released rows. A share is of the least box around all true positions."""

    mean: float
    median: float
    mean_share: float | None
    median_share: float | None


@dataclass(frozen=True, kw_only=True)
class Trajectories:
    """Counted on the release's rows."""

    # None if no Guarantee promises one for this file.
    promised_k: int | None
    # The fewest users who share a whole trajectory.
    k: int
    users: int
    released_users: int
    # The share of the original's users who are released and reach the promised k, or else `k`.
    reaching_k: float
    # The chance of picking a released user from those with the same trajectory.
    mean_risk: float
    suppressed_rows: int
    # Rows that joined another of their user's in a bin. If None, they count as suppressed.
    merged_rows: int | None
    suppressed_share: float
    # The share of the original's pairs of a user and a bin that have no row, if the bins are known.
    suppressed_visits: float | None


@dataclass(frozen=True, kw_only=True)
class Displacement:
    """From each true position to the released one, or to the centre of its box."""

    mean: float
    median: float
    percentile_95: float


@dataclass(frozen=True, kw_only=True)
class Location:
    x: str
    y: str
    # "metre" or "map unit". Areas are in its square.
    unit: str
    # These two are for a release of boxes.
    box_area: BoxAreas | None
    trajectories: Trajectories | None
    # It needs paired rows.
    displacement: Displacement | None


@dataclass(frozen=True, kw_only=True)
class Map:
    """Both tables in one frame of pixels, from its top left."""

    width: int
    height: int
    # In the Location's unit.
    pixel: float
    # West, east, south and north of what there is to draw.
    extent: tuple[float, float, float, float]
    # The true positions. A path may be a single one.
    paths: list[list[tuple[int, int]]]
    # Left, top, right and bottom. A released point is a box of no size.
    boxes: list[tuple[int, int, int, int]]
    sampled: bool


@dataclass(frozen=True, kw_only=True)
class Measurements:
    clusters: int
    restarts: int
    rows: int
    attributes: tuple[str, ...]
    not_compared: tuple[str, ...]
    left_out: tuple[str, ...]
    why_unpaired: str | None
    # How many rows SimpleKMeans was run on, or None if on all.
    cluster_sample: int | None = None
    centre_agreement: float | None = None
    nicv_ratio: float | None = None
    # The same for other numbers of clusters.
    nicv_ratios: Mapping[int, float] = field(default_factory=dict)
    accuracy_before: float | None = None
    accuracy_after: float | None = None
    agreement: float | None = None
    adjusted_rand: float | None = None
    distortion: Mapping[str, float | None] | None = None
    linkage: float | None = None
    linkage_sample: int | None = None
    reconstruction: float | None = None
    classification: Classification | None = None
    distributions: Mapping[str, Distribution] | None = None
    associations: Associations | None = None
    closeness: Closeness | None = None
    # From 0, if the release does not show which real rows went into it, to 1.
    membership: float | None = None
    inference: Inference | None = None
    # False if the method saw the rows that these two take for outsiders.
    outsiders_independent: bool | None = None
    reidentification: Reidentification | None = None
    # Only for a release of positions.
    location: Location | None = None
    # Why not, for "clusters" and for each of the eight fields above that applies and is None.
    not_measured: Mapping[str, str] = field(default_factory=dict)
    counts: Mapping[str, Tabulation] = field(default_factory=dict)
    broken_orders: tuple[BrokenOrder, ...] = ()
    intervals: tuple[DateInterval, ...] = ()
    # For drawing. They hold rows, so they are not in `to_dict`.
    scatter: Scatter | None = field(default=None, repr=False, compare=False)
    map: Map | None = field(default=None, repr=False, compare=False)
