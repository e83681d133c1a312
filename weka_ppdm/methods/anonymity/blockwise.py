"""Microaggregation of a table that no machine holds: the same search, inside each block.

All blocks share one space, and sensitive values are judged against the whole table's.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Floats, Integers
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.anonymity.aggregation import Aggregation
from weka_ppdm.methods.anonymity.constraints import Constraints, Mixing
from weka_ppdm.methods.anonymity.micro.layout import BlockDemands, in_blocks
from weka_ppdm.methods.anonymity.typical import Typical
from weka_ppdm.methods.space import Space
from weka_ppdm.privacy.census import MOST_SENSITIVE_VALUES, Census
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.sampling import sampled

SAMPLE_ROWS, _SAMPLE_COORDINATES = 200_000, 8_000_000


def aggregated_in_blocks(
    method: Aggregation,
    source: Source,
    most_rows: int,
    grouped: Callable[[Floats, Integers, Constraints, Randomness], Integers],
    randomness: Randomness,
) -> Source:
    header, output = source.header, method.output_header(source.header)
    covered, quasi = method.covered(header), method.quasi_attributes(header)
    has_missing = _has_missing(method, source)
    demands = _demands(method, source)
    unscaled = Space(np.zeros(len(quasi)), np.ones(len(quasi)), has_missing)
    width = unscaled.points(quasi, np.empty((len(quasi), 0))).shape[1]
    sample_rows = min(SAMPLE_ROWS, _SAMPLE_COORDINATES // width)
    sample = sampled(source, covered, sample_rows, randomness).table.stack(range(len(covered)))
    space = replace(Space.fitted(quasi, sample), has_missing=has_missing)

    rule = Typical.of(quasi, sample, header.origin.typed)

    def locate(chunk: Chunk) -> Floats:
        return space.points(quasi, chunk.table.stack(covered))

    def aggregated(block: Chunk) -> Table:
        own = randomness.keyed(f"block with row {block.row_numbers[0]}")
        values = demands.values(block.table, demands.sensitive)
        numbers = grouped(locate(block), values, demands.constraints, own)
        typical, groups = rule.values(block.table.stack(covered), numbers)
        return block.table.with_columns(dict(zip(covered, typical[:, groups], strict=True)), output)

    points = space.points(quasi, sample)
    blocks = in_blocks(source, points, locate, demands, most_rows, randomness)
    return blocks.map(aggregated, output)


def _has_missing(method: Aggregation, source: Source) -> Booleans:
    """For each quasi-identifier."""
    covered = method.covered(source.header)

    def count(chunk: Chunk) -> Integers:
        method.check_sizes(chunk.table)
        return np.asarray(np.isnan(chunk.table.stack(covered)).sum(axis=1))

    return source.total(count, "Checking values") > 0


def _demands(method: Aggregation, source: Source) -> BlockDemands:
    header, claim = source.header, method.claim(source.header)
    sensitive = [header.positions[name] for name in (*claim.sensitive, *claim.mixed)]
    if not sensitive:
        return BlockDemands(Constraints.of(claim, []), [], [])
    census, tallies = Census.of(source, [], sensitive), []
    numberings: list[Callable[[Column], Integers]] = []
    for index in sensitive[: len(claim.sensitive)]:
        whole = census.distribution(index, MOST_SENSITIVE_VALUES)
        method.check_diversity(whole.attribute, whole.values)
        tallies.append((whole.counts, whole.ordered))
        numberings.append(whole.places)
    for index in sensitive[len(claim.sensitive) :]:
        attribute, (values, rows) = header.attributes[index], census.commonest(index)
        numberings.append(Mixing.of(attribute, values, rows, source.row_count).numbered)
    return BlockDemands(Constraints.of(claim, tallies), sensitive, numberings)
