"""What a table can have, and a format may have no place for."""

from collections.abc import Collection
from enum import Enum, auto

import numpy as np

from weka_ppdm.errors import DataError, listed, notify
from weka_ppdm.header import Kind
from weka_ppdm.table import Table

# A sparse table may be small as it is, and fill the disk once its zeros are written out.
MAX_EXPANDED_VALUES = 200_000_000


class Feature(Enum):
    ROW_WEIGHTS = auto()
    ATTRIBUTE_WEIGHTS = auto()
    RELATIONAL = auto()
    UNUSED_LABELS = auto()
    SPARSITY = auto()
    # A format that lacks these gets them in a file beside it.
    GUARANTEES = auto()


def refuse_lost_values(table: Table, lacks: Collection[Feature], format_name: str) -> None:
    header = table.header
    if Feature.RELATIONAL in lacks and (nested := header.of_kind(Kind.RELATIONAL)):
        raise DataError(
            f"{format_name} cannot hold the relational values of "
            f"{listed(header.names_at(nested))}. Drop them, or write ARFF."
        )
    values = len(table) * len(table.columns)
    if _is_expanded(table, lacks) and values > MAX_EXPANDED_VALUES:
        raise DataError(
            f"{format_name} has no sparse rows, and the table's {values:,} values are over the "
            f"limit of {MAX_EXPANDED_VALUES:,} for writing its zeros out. Write ARFF."
        )


def report_losses(table: Table, lacks: Collection[Feature], format_name: str, file: str) -> None:
    lost = []
    if Feature.ROW_WEIGHTS in lacks and table.weights is not None and (table.weights != 1).any():
        lost.append("the row weights")
    weighted = [one.name for one in table.header.attributes if one.weight != 1]
    if Feature.ATTRIBUTE_WEIGHTS in lacks and weighted:
        lost.append(f"the attribute weights of {listed(weighted)}")
    if Feature.UNUSED_LABELS in lacks and (names := _with_unused_labels(table)):
        lost.append(f"the labels of {listed(names)} that no row has")
    if lost:
        notify(f"{file}: {format_name} cannot hold {', or '.join(lost)}. ARFF would keep them.")
    if _is_expanded(table, lacks):
        notify(f"{file}: {format_name} has no sparse rows, so every zero is written out.")


def _is_expanded(table: Table, lacks: Collection[Feature]) -> bool:
    return Feature.SPARSITY in lacks and table.columns.sparse is not None


def _with_unused_labels(table: Table) -> list[str]:
    return [
        attribute.name
        for index, attribute in enumerate(table.header.attributes)
        if attribute.labels
        and not np.isin(np.arange(len(attribute.labels)), table.columns[index]).all()
    ]
