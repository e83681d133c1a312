"""What a table can have, and a format may have no place for."""

from collections.abc import Collection
from enum import Enum, auto

import numpy as np

from weka_ppdm.data.header import Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.support.errors import DataError, listed, notify

# A sparse table may be small as it is, and fill the disk once its zeros are written out.
MAX_EXPANDED_VALUES = 200_000_000


class Capability(Enum):
    ROW_WEIGHTS = auto()
    ATTRIBUTE_WEIGHTS = auto()
    RELATIONAL = auto()
    UNUSED_LABELS = auto()
    SPARSITY = auto()
    # A format that lacks these gets them in a file beside it.
    GUARANTEES = auto()


class Losses:
    """Refuses to lose values, and gathers what else is lost as the parts go by."""

    def __init__(self, parts: Parts, lacks: Collection[Capability], format_name: str) -> None:
        self._header = header = parts.header
        self._lacks, self._format = lacks, format_name
        self._values = parts.row_count * len(header.attributes)
        self._weighted = self._expanded = False
        labelled = header.of_kind(Kind.NOMINAL) if Capability.UNUSED_LABELS in lacks else []
        self._used = {i: np.zeros(len(header.attributes[i].labels), bool) for i in labelled}
        if Capability.RELATIONAL in lacks and (nested := header.of_kind(Kind.RELATIONAL)):
            raise DataError(
                f"{format_name} cannot hold the relational values of "
                f"{listed(header.names_at(nested))}. Drop them, or write ARFF."
            )

    def noted(self, part: Table) -> Table:
        self._expanded |= Capability.SPARSITY in self._lacks and part.columns.sparse is not None
        if self._expanded and self._values > MAX_EXPANDED_VALUES:
            raise DataError(
                f"{self._format} has no sparse rows, and the table's {self._values:,} values are "
                f"over the limit of {MAX_EXPANDED_VALUES:,} for writing its zeros out. Write ARFF."
            )
        self._weighted |= part.weights is not None and bool((part.weights != 1).any())
        for index, used in self._used.items():
            column = part.columns[index]
            used[column[(column >= 0) & (column < len(used))].astype(np.intp)] = True
        return part

    def report(self, file: str) -> None:
        lost = []
        if Capability.ROW_WEIGHTS in self._lacks and self._weighted:
            lost.append("the row weights")
        weighted = [one.name for one in self._header.attributes if one.weight != 1]
        if Capability.ATTRIBUTE_WEIGHTS in self._lacks and weighted:
            lost.append(f"the attribute weights of {listed(weighted)}")
        if names := self._header.names_at(i for i, used in self._used.items() if not used.all()):
            lost.append(f"the labels of {listed(names)} that no row has")
        if lost:
            notify(
                f"{file}: {self._format} cannot hold {', or '.join(lost)}. ARFF would keep them."
            )
        if self._expanded:
            notify(f"{file}: {self._format} has no sparse rows, so every zero is written out.")
