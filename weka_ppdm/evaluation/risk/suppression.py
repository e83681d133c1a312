"""Rows that show no quasi-identifier: each is missing, or is a * as ARX writes it."""

import operator
from collections import Counter
from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Integers, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source


def suppressed_classes(source: Source, quasi: Sequence[int]) -> Counter[int]:
    """How many equivalence classes of such rows have each size. A * and a blank look different."""

    def patterns(chunk: Chunk) -> Counter[bytes]:
        columns, rows = chunk.table.columns, suppressed_rows(chunk.table, quasi)
        stars = np.array([is_known(columns[index][rows]) for index in quasi])
        return Counter(map(np.ndarray.tobytes, stars.T))

    return Counter(source.reduce(patterns, operator.add, "Counting suppressed rows").values())


def suppressed_rows(table: Table, quasi: Sequence[int]) -> Integers:
    rows = np.arange(len(table))
    for index in quasi:
        values = table.columns[index][rows]
        rows = rows[~is_known(values) | _starred(table.header.attributes[index], values)]
    return rows


def _starred(attribute: Attribute, values: Column) -> Booleans:
    if attribute.kind is Kind.STRING:
        return np.asarray(values == ANYTHING, bool)
    if ANYTHING in attribute.labels:
        return np.asarray(values == attribute.labels.index(ANYTHING), bool)
    return np.zeros(len(values), bool)
