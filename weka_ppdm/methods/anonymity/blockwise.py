"""Microaggregation of a table that no machine holds: the same search, inside each block.

All blocks share one space, and t is measured against the whole table's sensitive values.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.aggregation import (
    DiverseAggregation,
    label_counts,
    recoded,
    typical_values,
)
from weka_ppdm.methods.anonymity.constraints import Constraints
from weka_ppdm.methods.anonymity.micro.layout import in_blocks
from weka_ppdm.methods.anonymity.space import Space
from weka_ppdm.privacy.census import MOST_SENSITIVE_VALUES, Census
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.sampling import sampled

SAMPLE_ROWS, _SAMPLE_COORDINATES = 200_000, 8_000_000


def aggregated_in_blocks(
    method: DiverseAggregation,
    source: Source,
    most_rows: int,
    grouped: Callable[[Floats, Integers, Constraints, Randomness], Integers],
    randomness: Randomness,
) -> Source:
    header = source.header
    covered, quasi = method.covered(header), method.quasi_attributes(header)
    has_missing, counts = _surveyed(method, source)
    for attribute, used in zip(quasi, counts, strict=True):
        method.notify_rare_labels(attribute, used)
    constraints, values_of = _constraints(method, source)
    unscaled = Space(np.zeros(len(quasi)), np.ones(len(quasi)), has_missing)
    width = unscaled.points(quasi, np.empty((len(quasi), 0))).shape[1]
    sample_rows = min(SAMPLE_ROWS, _SAMPLE_COORDINATES // width)
    sample = sampled(source, covered, sample_rows, randomness).table.stack(range(len(covered)))
    space = replace(Space.fitted(quasi, sample), has_missing=has_missing)

    def locate(chunk: Chunk) -> tuple[Floats, Integers]:
        return space.points(quasi, chunk.table.stack(covered)), values_of(chunk.table)

    def aggregated(block: Chunk) -> Table:
        own = randomness.keyed(f"block with row {block.row_numbers[0]}")
        numbers = grouped(*locate(block), constraints, own)
        typical, groups = typical_values(quasi, block.table.stack(covered), numbers)
        return block.table.with_columns(dict(zip(covered, typical[:, groups], strict=True)))

    points = space.points(quasi, sample)
    blocks = in_blocks(source, points, locate, constraints, most_rows, randomness)
    return _without_unused_labels(method, blocks.map(aggregated, header).stored("Grouping rows"))


def _surveyed(method: DiverseAggregation, source: Source) -> tuple[Booleans, Sequence[Integers]]:
    """For each quasi-identifier, whether a value is missing, and the rows with each label."""
    covered, quasi = method.covered(source.header), method.quasi_attributes(source.header)

    def count(chunk: Chunk) -> Integers:
        method.check_sizes(chunk.table)
        values = chunk.table.stack(covered)
        return np.concatenate([np.isnan(values).sum(axis=1), *map(label_counts, quasi, values)])

    ends = np.cumsum([len(quasi), *(len(attribute.labels) for attribute in quasi)])
    missing, *counts = np.split(source.total(count, "Counting labels"), ends[:-1])
    return missing > 0, counts


def _constraints(
    method: DiverseAggregation, source: Source
) -> tuple[Constraints, Callable[[Table], Integers]]:
    """The whole table's, and what numbers the sensitive values of any of its rows."""
    sensitive = method.sensitive_index(source.header)
    if sensitive is None or (method.l is None and method.t is None):
        constraints = Constraints.of(method.k, None, None, np.array([source.row_count]), False)
        return constraints, lambda table: np.zeros(len(table), np.int64)
    whole = Census.of(source, [], [sensitive]).distribution(sensitive, MOST_SENSITIVE_VALUES)
    method.check_diversity(whole.attribute, whole.values)
    constraints = Constraints.of(method.k, method.l, method.t, whole.counts, whole.ordered)
    return constraints, lambda table: whole.places(table.columns[sensitive])


def _without_unused_labels(method: DiverseAggregation, rows: Source) -> Source:
    covered, quasi = method.covered(rows.header), method.quasi_attributes(rows.header)
    _, counts = _surveyed(method, rows)
    header = method.header_with(counts, rows.header)

    def relabelled(chunk: Chunk) -> Table:
        columns = map(recoded, quasi, counts, chunk.table.stack(covered))
        return chunk.table.with_columns(dict(zip(covered, columns, strict=True)), header)

    return rows.map(relabelled, header)
