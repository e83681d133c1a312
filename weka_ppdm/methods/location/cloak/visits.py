"""A table's rows as visits: one for each user and bin of time, with the box of its positions."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers


@dataclass(frozen=True, eq=False)
class Visits:
    """Users and bins are numbered from 0, without gaps."""

    users: Integers
    bins: Integers
    # 4 x visits.
    boxes: Integers
    # The earliest row of each visit, which stands for it in the release.
    rows: Integers
    # How many rows each visit has.
    sizes: Integers
    # How many rows have the user and the very time of another.
    repeats: int

    @classmethod
    def of(cls, users: Integers, bins: Integers, times: Floats, cells: Integers) -> "Visits":
        order = np.lexsort((times, users))
        users, bins, times = users[order], bins[order], times[order]
        starts = _starts(users, bins)
        return cls(
            np.unique(users[starts], return_inverse=True)[1],
            bins[starts],
            _enclosing(cells[:, order], starts),
            order[starts],
            np.diff(starts, append=len(order)),
            len(order) - len(_starts(users, times)),
        )

    def releasable(self, k: int) -> Booleans:
        """Which visits are in a bin with k users or more. No other can be released."""
        return np.asarray(np.bincount(self.bins)[self.bins] >= k)

    def shared(self, groups: Integers) -> tuple[Integers, Integers, Integers]:
        """The visits in bins where their whole group is seen, each one's box, and those boxes."""
        own = groups[self.users]
        order = np.lexsort((own, self.bins))
        order = order[own[order] >= 0]
        if not len(order):
            return order, order, self.boxes[:, order]
        starts = _starts(self.bins[order], own[order])
        seen = np.diff(starts, append=len(order))
        whole = seen == np.bincount(groups[groups >= 0])[own[order[starts]]]
        numbers = np.arange(whole.sum()).repeat(seen[whole])
        return (
            order[whole.repeat(seen)],
            numbers,
            _enclosing(self.boxes[:, order], starts)[:, whole],
        )


def _starts(one: Integers, other: Integers | Floats) -> Integers:
    """Where each run of equal pairs begins."""
    return np.flatnonzero(np.r_[True, (one[1:] != one[:-1]) | (other[1:] != other[:-1])])


def _enclosing(boxes: Integers, starts: Integers) -> Integers:
    ends = (np.minimum, np.maximum) * 2
    return np.array([end.reduceat(side, starts) for end, side in zip(ends, boxes, strict=True)])
