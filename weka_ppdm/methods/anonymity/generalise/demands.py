"""What is asked of the sensitive attributes, for many equivalence classes at once."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.methods.anonymity.constraints import Constraints, judge


@dataclass(frozen=True, eq=False)
class Demands:
    values: Integers
    constraints: Constraints

    def met_by(self, classes: Integers) -> Booleans:
        """For each class number, given each row's."""
        return self._judged(classes, self.values)

    def met_together(self, rows: Booleans) -> bool:
        values = self.values[rows]
        return bool(self._judged(np.zeros(len(values), np.int64), values)[0])

    def _judged(self, classes: Integers, values: Integers) -> Booleans:
        sizes = np.bincount(classes)
        allowed, ends = sizes >= self.constraints.k, np.cumsum(sizes)
        for column, own in enumerate(values.T):
            bits = int(own.max()).bit_length()
            in_order = np.sort(classes << bits | own) & ((1 << bits) - 1)
            judge(self.constraints, column, in_order, ends, allowed)
        return allowed
