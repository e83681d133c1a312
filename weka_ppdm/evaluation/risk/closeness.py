"""How near released rows come to real ones. None of this needs paired rows."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.evaluation.alignment.neighbours import Cloud, counted_in, sample_size
from weka_ppdm.evaluation.alignment.variables import Coded, sampled
from weka_ppdm.evaluation.figures import Closeness, NotMeasuredError
from weka_ppdm.evaluation.utility.distributions import lead
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks


def closeness(original: Coded, release: Coded, released_names: Sequence[str]) -> Closeness:
    real = counted_in(original, release)
    if len(real) < 2:
        raise NotMeasuredError("it needs two original rows")
    # A range or a set copies no value, whichever of its values it is spread to.
    exact = np.ones(len(release), bool)
    for one in release.variables.values():
        exact &= True if one.vague is None else ~one.vague
    real_counts, released_counts = _counts_of_equal_rows(real, release.take(exact))
    size = sample_size(real)
    released, some = release.sample(size), sampled(len(real), size)
    points = Cloud.of(real, real)
    distances = points.nearest(Cloud.of(released, real))
    baseline = points.nearest(Cloud.of(real.take(some), real), other_than=some)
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


def _counts_of_equal_rows(one: Coded, other: Coded) -> tuple[Integers, Integers]:
    """For each different row, how often either table has it."""
    groups = EquivalenceClasses(np.zeros(len(one) + len(other), np.int64))
    for name, variable in one.variables.items():
        groups = groups.split_by(ranks(np.append(variable.values, other.variables[name].values)))
    in_one = np.bincount(groups.of_row[: len(one)], minlength=len(groups.sizes))
    return in_one, groups.sizes - in_one
