"""Labels that came from the rows, of which only the frequent ones may be shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.table import codes_among
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.public import LABELS_FORM
from weka_ppdm.support.errors import DataError, quoted

# What a selection spends if no delta is given: far below one over any likely number of rows.
USUAL_DELTA = 1e-8
# The chance of a label for the rare ones, where there are none.
_FALSE_POOL = 1e-3


@dataclass(frozen=True)
class SelectedLabels:
    """Sorted, since the order in which they came may follow the rows."""

    frequent: tuple[str, ...]
    # Whether one more label stands for all others. If not, they count as missing.
    pooled: bool

    @property
    def labels(self) -> tuple[str, ...]:
        names = (f"other {number}" if number > 1 else "other" for number in count(1))
        taken = {label.casefold() for label in self.frequent}
        return self.frequent + (next(x for x in names if x not in taken),) * self.pooled

    def attribute(self, like: Attribute) -> Attribute:
        return Attribute(like.name, Kind.NOMINAL, self.labels, weight=like.weight)

    def codes(self, attribute: Attribute, column: Column) -> Floats:
        """Each value's index in `labels`."""
        codes = codes_among(self.frequent, attribute, column)
        rare = np.isnan(codes) & is_known(column) & self.pooled
        return np.where(rare, len(self.frequent), codes)


def selected(
    labels: Sequence[str], counts: Integers, rows: int, budget: Budget
) -> SelectedLabels | None:
    """From the exact count of each label, and of all rows. None if most rows would lose theirs."""
    used = sorted(np.flatnonzero(counts).tolist(), key=labels.__getitem__)
    selecting, checking = budget.split(4, 1, deltas=(1, 0))
    passed = list(compress(used, selecting.frequent("labels", counts[used])))
    rare = int(counts.sum() - counts[passed].sum())
    # A row has a rare label, or it does not.
    lost, kept = checking.noisy("rare labels", [rare, rows - rare]).tolist()
    noise = checking.exceeded(_FALSE_POOL)
    if kept - lost < (0 if passed else 2 * noise):
        return None
    return SelectedLabels(tuple(labels[at] for at in passed), lost > noise or not passed)


def too_rare(name: str) -> DataError:
    return DataError(
        f"The labels of {quoted(name)} come from the rows, and too few rows share them for this "
        f"budget to show them. Give public ones with --labels {LABELS_FORM}, or drop the "
        "attribute. If an ARFF header declares them, and not from its rows, vouch for it with "
        "--labels header."
    )
