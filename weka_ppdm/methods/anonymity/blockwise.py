"""Microaggregation of a table that no machine holds: the same search, inside each block.

All blocks share one space, and t is measured against the whole table's sensitive values.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.aggregation import (
    DiverseAggregation,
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
    header, output = source.header, method.output_header(source.header)
    covered, quasi = method.covered(header), method.quasi_attributes(header)
    has_missing = _has_missing(method, source)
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
        return block.table.with_columns(dict(zip(covered, typical[:, groups], strict=True)), output)

    points = space.points(quasi, sample)
    blocks = in_blocks(source, points, locate, constraints, most_rows, randomness)
    return blocks.map(aggregated, output)


def _has_missing(method: DiverseAggregation, source: Source) -> Booleans:
    """For each quasi-identifier."""
    covered = method.covered(source.header)

    def count(chunk: Chunk) -> Integers:
        method.check_sizes(chunk.table)
        return np.asarray(np.isnan(chunk.table.stack(covered)).sum(axis=1))

    return source.total(count, "Checking values") > 0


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
