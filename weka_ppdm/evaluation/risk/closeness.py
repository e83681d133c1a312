"""How near released rows come to real ones. None of this needs paired rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.holdout import TrainTest
from weka_ppdm.evaluation.alignment.variables import Coded, sampled
from weka_ppdm.evaluation.figures import Closeness, NotMeasuredError
from weka_ppdm.evaluation.utility.distributions import lead
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.support import progress

MOST_SAMPLE = 2_000
LEAST_SAMPLE = 300
LEAST_OUTSIDERS = 10

_MOST_COMPARISONS = 2 * 10**9  # Rows looked up x rows searched x attributes.
_BLOCK = 1 << 16  # Distances at a time, which stay in the processor's cache.
_FARTHEST = 1e6  # In ranges of the original.
_DIGITS = 6  # Single precision has no more, and equal distances must tie.


def closeness(original: Coded, release: Coded, released_names: Sequence[str]) -> Closeness:
    real = _counted(original, release)
    if len(real) < 2:
        raise NotMeasuredError("it needs two original rows")
    # A range or a set copies no value, whichever of its values it is spread to.
    exact = np.ones(len(release), bool)
    for one in release.variables.values():
        exact &= True if one.vague is None else ~one.vague
    real_counts, released_counts = _counts_of_equal_rows(real, release.take(exact))
    size = _sample_size(real)
    released, some = release.sample(size), sampled(len(real), size)
    with progress.step("Looking for the closest real rows"):
        points = _Cloud.of(real, real)
        distances = points.nearest(_Cloud.of(released, real))
        baseline = points.nearest(_Cloud.of(real.take(some), real), other_than=some)
    return Closeness(
        attributes=tuple(release.variables),
        not_counted=tuple(name for name in released_names if name not in release.variables),
        copies=float(released_counts[real_counts > 0].sum() / len(release)),
        copies_baseline=float(real_counts[real_counts > 1].sum() / len(real)),
        unique_rows_copied=int(np.sum((real_counts == 1) & (released_counts > 0))),
        distance=float(np.median(distances)),
        distance_baseline=float(np.median(baseline)),
        excess=lead(distances, baseline),
        sample=size if max(len(real), len(release)) > size else None,
    )


def membership(split: TrainTest) -> float:
    """The advantage of the best rule "whoever is this near to a released row is in the table"."""
    if split.why_no_outsiders:
        raise NotMeasuredError(split.why_no_outsiders)
    real = _counted(split.original, split.release)
    if min(len(real), len(split.test)) < LEAST_OUTSIDERS:
        raise NotMeasuredError(f"it needs {LEAST_OUTSIDERS} held-out rows, and as many others")
    size = _sample_size(split.release)
    with progress.step("Telling members from outsiders"):
        points = _Cloud.of(split.release, real)
        members, outsiders = (
            points.nearest(_Cloud.of(rows.sample(size), real)) for rows in (real, split.test)
        )
    return lead(members, outsiders)


def _counted(original: Coded, release: Coded) -> Coded:
    if not release.variables:
        raise NotMeasuredError("the tables share no attribute of numbers, dates or labels")
    return original.keep(release.variables)


def _sample_size(searched: Coded) -> int:
    affordable = _MOST_COMPARISONS // (len(searched) * len(searched.variables))
    return min(MOST_SAMPLE, max(LEAST_SAMPLE, affordable))


def _counts_of_equal_rows(one: Coded, other: Coded) -> tuple[Integers, Integers]:
    """For each different row, how often either table has it."""
    groups = EquivalenceClasses(np.zeros(len(one) + len(other), np.int64))
    for name, variable in one.variables.items():
        groups = groups.split_by(ranks(np.append(variable.values, other.variables[name].values)))
    in_one = np.bincount(groups.of_row[: len(one)], minlength=len(groups.sizes))
    return in_one, groups.sizes - in_one


class _Cloud(NamedTuple):
    """Attributes x rows. Two rows are apart by the mean of their attributes' differences.

    A number differs in ranges of the original, and a label by 0 or 1. As for linkage, a missing
    number stands mid-range, and differs by 1 more from any that is known.
    """

    numbers: list[NDArray[np.float32]]
    labels: list[NDArray[np.int32]]
    attributes: int
    rows: int

    @classmethod
    def of(cls, table: Coded, real: Coded) -> "_Cloud":
        numbers, labels = [], []
        for name, like in real.variables.items():
            one = table.variables[name]
            if not like.ordered:
                labels.append(one.codes().astype(np.int32))
                continue
            low, high = np.fmin.reduce(like.values), np.fmax.reduce(like.values)
            if high > low:
                with np.errstate(over="ignore"):
                    scaled = np.clip((one.values - low) / (high - low), -_FARTHEST, _FARTHEST)
                numbers.append(np.nan_to_num(scaled, nan=0.5).astype(np.float32))
            if np.isnan(like.values).any():
                labels.append(np.isnan(one.values).astype(np.int32))
        return cls(numbers, labels, len(real.variables), len(table))

    def nearest(self, others: "_Cloud", other_than: Integers | None = None) -> Floats:
        """Each of the others' distance to the nearest of these, but for its row in `other_than`."""
        nearest = np.empty(others.rows)
        step = max(1, _BLOCK // self.rows)
        for start in range(0, others.rows, step):
            block = slice(start, min(start + step, others.rows))
            shape = (block.stop - start, self.rows)
            unlike = np.zeros(shape, np.min_scalar_type(len(self.labels)))
            for own_labels, their_labels in zip(self.labels, others.labels, strict=True):
                unlike += (own_labels != their_labels[block, None]).view(np.uint8)
            sums, gaps = unlike.astype(np.float32), np.empty(shape, np.float32)
            for own, theirs in zip(self.numbers, others.numbers, strict=True):
                sums += np.abs(np.subtract(own, theirs[block, None], out=gaps), out=gaps)
            if other_than is not None:
                sums[np.arange(len(sums)), other_than[block]] = np.inf
            nearest[block] = sums.min(axis=1)
        return np.round(nearest, _DIGITS) / self.attributes
