"""One party's rows, and the open node that each has reached."""

from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.methods.cooperative.schema import Codes, Schema
from weka_ppdm.support.errors import notify


@dataclass(frozen=True, eq=False)
class PartyRows:
    schema: Schema
    # Features x rows.
    codes: Codes
    classes: Codes
    # A place among the open nodes.
    nodes: Integers

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "PartyRows":
        """Do this before meeting the others: an error here quotes the rows."""
        codes, classes = schema.coded(table), schema.classes_of(table)
        known = classes < schema.classes
        if not known.all():
            notify(f"{(~known).sum():,} rows have no class, and are left out.")
        if table.weights is not None:
            notify("Row weights are ignored: each row counts once.")
        return cls(schema, codes, classes, np.zeros(len(table), np.int64))._kept(known)

    def __len__(self) -> int:
        return len(self.nodes)

    def take(self, rows: slice) -> "PartyRows":
        return PartyRows(self.schema, self.codes[:, rows], self.classes[rows], self.nodes[rows])

    def counts(self, feature: int, nodes: int) -> Integers:
        """Nodes x branches x classes."""
        shape = nodes, self.schema.features[feature].branches, self.schema.classes
        cells = (self.nodes * shape[1] + self.codes[feature]) * shape[2] + self.classes
        return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)

    def descended(self, features: Integers, routes: Integers) -> "PartyRows":
        """`routes` is nodes x branches: a place in the next level, or -1 where the rows stop."""
        nodes = routes[self.nodes, self.codes[features[self.nodes], np.arange(len(self))]]
        return replace(self, nodes=nodes)._kept(nodes >= 0)

    def _kept(self, kept: Booleans) -> "PartyRows":
        if kept.all():
            return self
        codes = np.compress(kept, self.codes, axis=1)
        return PartyRows(self.schema, codes, self.classes[kept], self.nodes[kept])
