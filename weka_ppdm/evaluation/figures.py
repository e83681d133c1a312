"""The parts of an evaluation, as plain data. Their comments make docs/figures.md."""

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

    # After training on the original.
    original: float
    # After training on the release.
    release: float


@dataclass(frozen=True, kw_only=True)
class Classification:
    # The class.
    attribute: str
    # For WEKA's "J48" and "NaiveBayes", with their default settings.
    accuracies: Mapping[str, Accuracy]
    # The accuracy of always guessing the commonest class.
    majority: float
    # How many real rows tested both.
    test_rows: int
    # How many original rows were trained on. A large table is sampled down to 50,000 or fewer.
    original_rows: int
    # How many released rows were trained on.
    release_rows: int
    # Sentences: which rows were held out, and in what form they met the release's models.
    how: str
    # False if the method saw the test rows, though the classifiers did not.
    independent: bool


@dataclass(frozen=True, kw_only=True)
class Marginal:
    """One attribute in one table. `shares` has one for each bin, and with `missing` sums to 1."""

    # Of the rows, in each bin.
    shares: tuple[float, ...]
    # The share of rows without a value.
    missing: float
    # Of a number or a date.
    mean: float | None = None
    # Its standard deviation.
    deviation: float | None = None


@dataclass(frozen=True, kw_only=True)
class Distribution:
    # "numeric", "nominal" or "date". Dates are milliseconds since 1970.
    kind: str
    # The Kolmogorov-Smirnov distance for numbers and dates, and the total variation distance for
    # labels. Missing values count in both.
    change: float
    # A name for each of at most 20 bins.
    bins: tuple[str, ...]
    # Of the bins, for numbers and dates.
    edges: tuple[float, ...]
    # In the original.
    before: Marginal
    # In the release.
    after: Marginal
    # The release has ranges, sets or a hierarchy's names, each spread evenly over its values.
    generalised: bool


@dataclass(frozen=True)
class Count:
    """The original's rows that fall under a label, if that is known, and the rows that have it."""

    # As it is released.
    label: str
    # None for a hierarchy's name, unless the rows are paired.
    before: int | None
    # Rows are counted without their weights.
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

    # One for each released label.
    counts: tuple[Count, ...]
    # How many labels share one of the original's values with another. If any do, the column cannot
    # be tabulated.
    overlapping: int
    # By how much the share of rows that are missing or * has grown.
    blanked: float
    # Whether it had values, and no row has one now.
    emptied: bool
    # The count that is furthest from the original's, if any differs.
    example: Count | None

    @property
    def countable(self) -> bool:
        return not (self.overlapping or self.emptied)


@dataclass(frozen=True, kw_only=True)
class Associations:
    # At most 40, the protected ones first.
    attributes: tuple[str, ...]
    # Attributes x attributes: Pearson's r for two numbers, Cramér's V for two nominal attributes,
    # and the correlation ratio for one of each.
    before: tuple[tuple[float, ...], ...]
    # The same in the release.
    after: tuple[tuple[float, ...], ...]
    # Over the pairs.
    mean_change: float
    # Of one pair.
    largest_change: float
    # That pair.
    most_changed: tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class BrokenOrder:
    """No real row has `later` below `earlier`, but this share of the released rows does."""

    # A number or a date.
    later: str
    # Another of its kind.
    earlier: str
    # Equal values keep the order, and so does a missing one.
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

    # In days.
    mean: float
    # The share of rows where the two are on one day.
    zero: float


@dataclass(frozen=True, kw_only=True)
class DateInterval:
    """Over the rows that have both dates. A month, a year or a range counts as its middle."""

    # One of the first 8 dates.
    earlier: str
    # Another.
    later: str
    # In the original.
    before: Gap
    # In the release.
    after: Gap
    # The share of rows whose interval is what it was. It needs paired rows.
    exact: float | None
    # The mean error in days. It needs paired rows.
    error: float | None
    # The error, or else the change of the mean, as a share of the original's mean length.
    loss: float


@dataclass(frozen=True, kw_only=True)
class Closeness:
    """Released rows against real ones. A baseline is a real row against the other real rows."""

    # All that both tables have. Two rows are apart by the mean of their differences: a share of the
    # original's range for a number, and 0 or 1 for a label.
    attributes: tuple[str, ...]
    # The strings.
    not_counted: tuple[str, ...]
    # The share of released rows that equal a real one.
    copies: float
    # The share of real rows that equal another.
    copies_baseline: float
    # How many real rows that have no twin are in the release as they were.
    unique_rows_copied: int
    # The median distance from a released row to the nearest real one.
    distance: float
    # That from a real row to the nearest other.
    distance_baseline: float
    # The most by which, within any one distance, the share of released rows exceeds that of real
    # rows.
    excess: float
    # How many rows were looked up, or None if all were.
    sample: int | None


@dataclass(frozen=True, kw_only=True)
class Guesses:
    """The shares of rows whose value of one attribute is guessed rightly."""

    # For the table's own rows.
    members: float
    # For test rows.
    outsiders: float


@dataclass(frozen=True, kw_only=True)
class Inference:
    # Of the guesses that fail for outsiders, the share that succeed for the table's own rows, as in
    # Anonymeter (Giomi and others, 2023).
    risk: float
    # For each attribute, which is guessed from the released row that is nearest in all the others.
    # A number must be within 0.1 standard deviations.
    guesses: Mapping[str, Guesses]
    # The attribute with the widest gap.
    most_exposed: str


@dataclass(frozen=True, kw_only=True)
class Reidentification:
    """Counted on the quasi-identifiers of a Guarantee that promises k."""

    # What was counted on.
    quasi: tuple[str, ...]
    # The Guarantee's.
    promised_k: int
    # The size of the smallest group.
    k: int
    # Rows that are alone in their group.
    unique_rows: int
    # 1 / k.
    highest_risk: float
    # The mean chance of picking a person's row from their group.
    mean_risk: float
    # In the original.
    unique_rows_before: int
    # In the original.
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

    # In the square of the location's unit.
    mean: float
    # In the same unit.
    median: float
    # None if the box around all positions has no area.
    mean_share: float | None
    # None in the same case.
    median_share: float | None


@dataclass(frozen=True, kw_only=True)
class Trajectories:
    """Counted on the release's rows."""

    # None if no Guarantee promises one for this file.
    promised_k: int | None
    # The fewest users who share a whole trajectory.
    k: int
    # In the original.
    users: int
    # In the release.
    released_users: int
    # The share of the original's users who are released and reach the promised k, or else `k`.
    reaching_k: float
    # The chance of picking a released user from those with the same trajectory.
    mean_risk: float
    # The original's rows that no released row stands for.
    suppressed_rows: int
    # Rows that joined another of their user's in a bin. If None, they count as suppressed.
    merged_rows: int | None
    # Those, as a share of the original's rows.
    suppressed_share: float
    # The share of the original's pairs of a user and a bin that have no row, if the bins are known.
    suppressed_visits: float | None


@dataclass(frozen=True, kw_only=True)
class Displacement:
    """From each true position to the released one, or to the centre of its box."""

    # In the location's unit.
    mean: float
    # In the same unit.
    median: float
    # One position in 20 moved further.
    percentile_95: float


@dataclass(frozen=True, kw_only=True)
class Location:
    # The attribute with the longitude, or x.
    x: str
    # That with the latitude, or y.
    y: str
    # "metre" or "map unit". Areas are in its square.
    unit: str
    # For a release of boxes.
    box_area: BoxAreas | None
    # For a release of boxes.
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
    # SimpleKMeans's k.
    clusters: int
    # How many of its seeds, from 10 on, were tried. The lowest squared error is kept.
    restarts: int
    # Of the original.
    rows: int
    # Those of the clusters and the linkage: the protected ones, unless others are given. Never a
    # string or a nominal class.
    attributes: tuple[str, ...]
    # The release's other attributes, which may identify rows by themselves.
    not_compared: tuple[str, ...]
    # The original's attributes that the release lacks.
    left_out: tuple[str, ...]
    # Why released rows cannot be paired with original ones, or None if they are.
    why_unpaired: str | None
    # How many rows SimpleKMeans was run on, or None if on all.
    cluster_sample: int | None = None
    # Like agreement, with each original row put to the nearest of the release's centres. A rotation
    # scores badly, since its centres lie in another space.
    centre_agreement: float | None = None
    # The original rows' mean squared distance to the nearest of the release's centres (NICV), over
    # that to the original's own. Attributes are scaled to the original's range.
    nicv_ratio: float | None = None
    # The same at k = 2, 5 and 8, on at most 2,000 rows.
    nicv_ratios: Mapping[int, float] = field(default_factory=dict)
    # WEKA's classes-to-clusters accuracy on the original. It needs a nominal class.
    accuracy_before: float | None = None
    # The same on the release.
    accuracy_after: float | None = None
    # The share of rows in the same cluster before and after, under the best one-to-one matching of
    # the clusters.
    agreement: float | None = None
    # The adjusted Rand index: 1 for the same clusters, and near 0 by chance.
    adjusted_rand: float | None = None
    # For each attribute, the root mean square change in the original's standard deviations.
    distortion: Mapping[str, float | None] | None = None
    # The share of original rows whose nearest released row is their own. Ties count as the chance
    # of picking it.
    linkage: float | None = None
    # How many rows were looked up, or None if all were. On a sample, linkage is a one-sided 95%
    # upper bound.
    linkage_sample: int | None = None
    # The share of variance that regression rebuilds in the other rows, for someone who knows 5% of
    # the original rows and which released rows they became.
    reconstruction: float | None = None
    # What classifiers learn from each table.
    classification: Classification | None = None
    # For each attribute.
    distributions: Mapping[str, Distribution] | None = None
    # The strength of each pair of attributes.
    associations: Associations | None = None
    # How near released rows come to real ones.
    closeness: Closeness | None = None
    # For the best rule "whoever is this near to a released row is in the table": the share of
    # members that it finds, less the share of test rows that it accuses.
    membership: float | None = None
    # How much better a hidden value is guessed for the table's people than for outsiders.
    inference: Inference | None = None
    # False if the method saw the rows that membership and inference take for outsiders. Both can
    # then be too low.
    outsiders_independent: bool | None = None
    # Only where a k is promised.
    reidentification: Reidentification | None = None
    # Only for a release of positions.
    location: Location | None = None
    # Why not, for "clusters" and for each figure that applies and is None.
    not_measured: Mapping[str, str] = field(default_factory=dict)
    # For each attribute in which rows were made alike.
    counts: Mapping[str, Tabulation] = field(default_factory=dict)
    # Up to 20. An order that holds trivially, or follows from the others, is left out.
    broken_orders: tuple[BrokenOrder, ...] = ()
    # For each pair of dates, the greatest loss first.
    intervals: tuple[DateInterval, ...] = ()
    # For drawing. They hold rows, so they are not in `to_dict`.
    scatter: Scatter | None = field(default=None, repr=False, compare=False)
    map: Map | None = field(default=None, repr=False, compare=False)
