"""Whether the parts of a cut would meet k, l and t."""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Floats, Integers, is_known
from weka_ppdm.methods.compiling import allocating_inner

# For rounding. It stays well inside what the final count allows.
SLACK = 1e-10


class Limits(NamedTuple):
    k: int
    # 0 and 1 ask for nothing.
    l: int  # noqa: E741
    t: float
    # Each row's sensitive value, as its rank. Missing is the last, and `distinct` is its rank.
    ranks: Integers
    distinct: int
    # Whether the values are apart by their ranks, and not all equally.
    ordered: bool
    # Each rank's share of the table.
    shares: Floats
    # The known ranks in order, and the sum of those before each.
    quantiles: Integers
    sums: Integers
    # For each rank, how many known values are below it.
    below: Integers
    # Room to mark ranks in. It is all false between uses.
    seen: Booleans


def limits_of(k: int, l: int | None, t: float | None, values: Column, ordered: bool) -> Limits:  # noqa: E741
    known = is_known(values)
    distinct, inverse = np.unique(values[known], return_inverse=True)
    ranks = np.full(len(values), len(distinct))
    ranks[known] = inverse
    counts = np.bincount(ranks, minlength=len(distinct) + 1)
    quantiles = np.sort(inverse)
    return Limits(
        k=k,
        l=l or 0,
        t=1.0 if t is None else t,
        ranks=ranks,
        distinct=len(distinct),
        ordered=ordered,
        shares=counts / len(values),
        quantiles=np.append(quantiles, 0),
        sums=np.append(0, np.cumsum(quantiles)),
        below=np.cumsum(counts) - counts,
        seen=np.zeros(len(counts), bool),
    )


@allocating_inner
def least_part(limits: Limits, rows: Integers, line: Integers, backwards: bool) -> int:
    """How many rows from one end of the line it takes to meet k and l. All, if they never do."""
    taken = found = 0
    while found < limits.l and taken < len(line):
        rank = limits.ranks[rows[line[-1 - taken if backwards else taken]]]
        found += rank < limits.distinct and not limits.seen[rank]
        limits.seen[rank] = True
        taken += 1
    for step in range(taken):
        limits.seen[limits.ranks[rows[line[-1 - step if backwards else step]]]] = False
    return max(taken, limits.k)


@allocating_inner
def allowed(limits: Limits, by_rank: Integers, part_of: Integers, count: int) -> Booleans:
    """For each of `count` parts. `by_rank` has their rows in the order of the sensitive values."""
    sizes, known = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for row in by_rank:
        sizes[part_of[row]] += 1
        known[part_of[row]] += limits.ranks[row] < limits.distinct
    passed, repeats = np.zeros(count, np.int64), np.zeros(count, np.int64)
    latest, diversities = np.zeros(count, np.int64), np.zeros(count, np.int64)
    distances = np.zeros(count)
    for row in by_rank:
        part, rank = part_of[row], limits.ranks[row]
        repeats[part] = repeats[part] + 1 if latest[part] == rank else 1
        latest[part] = rank
        diversities[part] += repeats[part] == 1 and rank < limits.distinct
        if not limits.ordered:
            excess = repeats[part] / sizes[part] - limits.shares[rank]
            distances[part] += min(max(excess, 0.0), 1 / sizes[part])
        elif rank < limits.distinct > 1:
            distances[part] += _work(limits, rank, passed[part], known[part])
            passed[part] += 1
    verdicts = np.zeros(count, np.bool_)
    for part in range(count):
        gaps = abs(1 - known[part] / sizes[part] - limits.shares[-1])
        close = max(distances[part], gaps) <= limits.t + SLACK
        verdicts[part] = close and sizes[part] >= limits.k and diversities[part] >= limits.l
    return verdicts


@allocating_inner
def _work(limits: Limits, rank: int, place: int, size: int) -> float:
    """To spread one of a part's `size` values over its own slice of the table's, in order."""
    total = len(limits.sums) - 1
    start, end = place * total / size, (place + 1) * total / size
    turn = min(max(float(limits.below[rank]), start), end)
    upward = _area(limits, end) - _area(limits, turn) - rank * (end - turn)
    downward = rank * (turn - start) - (_area(limits, turn) - _area(limits, start))
    return (upward + downward) / total / (limits.distinct - 1)


@allocating_inner
def _area(limits: Limits, end: float) -> float:
    whole = int(end)
    return float(limits.sums[whole] + (end - whole) * limits.quantiles[whole])
