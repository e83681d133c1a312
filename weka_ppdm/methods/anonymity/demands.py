"""What is asked of the sensitive attributes, for one equivalence class or for many."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table
from weka_ppdm.methods.anonymity.constraints import Constraints, judge


@dataclass(frozen=True, eq=False)
class Demands:
    values: Integers
    constraints: Constraints

    @classmethod
    def on(cls, table: Table, claim: KAnonymity) -> "Demands":
        return cls(*Constraints.on(table, claim))

    def met_by(self, classes: Integers) -> Booleans:
        """For each class number, given each row's."""
        sizes = np.bincount(classes)
        allowed, ends = sizes >= self.constraints.k, np.cumsum(sizes)
        for column, own in enumerate(self.values.T):
            bits = int(own.max()).bit_length()
            in_order = np.sort(classes << bits | own) & ((1 << bits) - 1)
            judge(self.constraints, column, in_order, ends, allowed)
        return allowed

    def met_together(self, rows: Booleans | list[int]) -> bool:
        values = self.values[rows]
        allowed, ends = np.ones(1, bool), np.array([len(values)])
        for column, own in enumerate(values.T):
            judge(self.constraints, column, np.sort(own), ends, allowed)
        return bool(allowed[0])
