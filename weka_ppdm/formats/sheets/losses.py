"""What a table can have, and a sheet has no place for."""

import numpy as np

from weka_ppdm.data.header import Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.support.errors import DataError, listed, notify

# A sparse table may be small as it is, and fill the disk once its zeros are written out.
MAX_EXPANDED_VALUES = 200_000_000


class SheetLosses:
    """Refuses to lose values, and gathers what else is lost as the parts go by."""

    def __init__(self, parts: Parts, format_name: str) -> None:
        self._header = header = parts.header
        self._format = format_name
        self._values = parts.row_count * len(header.attributes)
        self._weighted = self._expanded = False
        labelled = header.of_kind(Kind.NOMINAL)
        self._used = {i: np.zeros(len(header.attributes[i].labels), bool) for i in labelled}
        if nested := header.of_kind(Kind.RELATIONAL):
            raise DataError(
                f"{format_name} cannot hold the relational values of "
                f"{listed(header.names_at(nested))}. Drop them, or write ARFF."
            )

    def noted(self, part: Table) -> Table:
        self._expanded |= part.columns.sparse is not None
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
        lost = ["the row weights"] if self._weighted else []
        if weighted := [one.name for one in self._header.attributes if one.weight != 1]:
            lost.append(f"the attribute weights of {listed(weighted)}")
        if names := self._header.names_at(i for i, used in self._used.items() if not used.all()):
            lost.append(f"the labels of {listed(names)} that no row has")
        if lost:
            notify(
                f"{file}: {self._format} cannot hold {', or '.join(lost)}. ARFF would keep them."
            )
        if self._expanded:
            notify(f"{file}: {self._format} has no sparse rows, so every zero is written out.")
