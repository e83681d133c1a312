"""A better start for pooling than the greedy one, by simulated annealing. It promises nothing."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.compiling import compiled

_ROUNDS = 100
_MOVES_FOR_A_ROW = 30
# From the first round to the last, in blanks.
# A pool pays the fine for each row that it must gain to reach k, or lose to be empty.
_HEAT = (0.35, 0.08)
_FINE = (0.4, 3.0)


def annealed(pools: Integers, costs: Integers, kinds: Integers, k: int) -> Integers:
    """A pattern of blanks for each row, such that few rows are in pools of under k.

    `pools` and `costs` are kinds of row x patterns, which run from no blank to all.
    """
    counts = np.bincount(kinds)
    reach = np.bincount(pools.ravel(), np.repeat(counts, pools.shape[1]))
    useful = reach[pools] >= k
    patterns = useful.argmax(axis=1)[kinds]
    choices, choice_counts = np.argsort(~useful, axis=1, kind="stable"), useful.sum(axis=1)
    order = np.argsort(kinds, kind="stable")
    # A large class never lends more than a few rows.
    movable = order[np.arange(len(kinds)) - (np.cumsum(counts) - counts)[kinds[order]] < k]
    sizes = np.bincount(pools[kinds, patterns], minlength=len(reach))
    short = np.minimum(np.arange(k + 1), np.arange(k + 1)[::-1])
    # The rows were shuffled with the run's randomness, so these draws need not be secret.
    random = np.random.default_rng(0)
    for heat, fine in zip(np.linspace(*_HEAT, _ROUNDS), np.linspace(*_FINE, _ROUNDS), strict=True):
        rows = np.tile(movable, _MOVES_FOR_A_ROW)
        # Squared, to try the patterns with few blanks more often.
        picks = (random.random(len(rows)) ** 2 * choice_counts[kinds[rows]]).astype(np.int64)
        tried, slack = choices[kinds[rows], picks], random.exponential(heat, len(rows))
        _move(rows, tried, slack, kinds, pools, costs, fine * short, patterns, sizes)
    return np.asarray(patterns)


@compiled
def _move(
    rows: Integers,
    tried: Integers,
    slack: Floats,
    kinds: Integers,
    pools: Integers,
    costs: Integers,
    fines: Floats,
    patterns: Integers,
    sizes: Integers,
) -> None:
    """Give each row its tried pattern, unless blanks and fines would rise by over its slack."""
    k = len(fines) - 1
    for step in range(len(rows)):
        row = rows[step]
        kind, old, new = kinds[row], patterns[row], tried[step]
        left, joined = pools[kind, old], pools[kind, new]
        rise = fines[min(sizes[left] - 1, k)] - fines[min(sizes[left], k)]
        rise += fines[min(sizes[joined] + 1, k)] - fines[min(sizes[joined], k)]
        if rise + costs[kind, new] - costs[kind, old] < slack[step]:
            patterns[row] = new
            sizes[left] -= 1
            sizes[joined] += 1
