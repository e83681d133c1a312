"""How many users share each trajectory of a finished table. No search may share this code."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.table import Table
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks


def crowd_sizes(table: Table, user: int, shown: Sequence[int]) -> Integers:
    """For each user, how many have the same rows on the attributes `shown`, themselves included."""
    if not len(table):
        return np.empty(0, np.int64)
    users, looks = ranks(table.columns[user]), EquivalenceClasses.on(table, shown).of_row
    order = np.lexsort((looks, users))
    starts = np.flatnonzero(np.diff(users[order])) + 1
    trajectories = [rows.tobytes() for rows in np.split(looks[order], starts)]
    counts = Counter(trajectories)
    return np.array([counts[trajectory] for trajectory in trajectories])
