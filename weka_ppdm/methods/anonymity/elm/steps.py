"""The paper's steps in order, on a table or on each block of a large one."""

import numpy as np
from threadpoolctl import threadpool_limits

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.elm.kmeans import constrained_kmeans, seeded_centres
from weka_ppdm.methods.anonymity.elm.seeds import commonest, grouped_sample, grown
from weka_ppdm.methods.blocks import blocks_of, grouped_apart

# The assignment's time grows at least as the square of the rows.
BLOCK_ROWS = 2000
# A block is left whole with fewer clusters than this, however many rows they have.
BLOCK_CLUSTERS = 8


def elm_groups(
    points: Floats, labels: Integers | None, k: int, rate: float, random: "np.random.Generator"
) -> Integers:
    """Each row's group."""
    # Separate streams, so that runs at two rates differ in nothing but the grown seeds.
    labelling, learning, filling = random.spawn(3)
    clusters = len(points) // k
    if labels is None:
        labels = grouped_sample(points, k, labelling)
    labels = grown(points, commonest(labels, clusters, labelling), rate, learning)
    return constrained_kmeans(points, seeded_centres(points, labels, clusters, filling), k)


def elm_groups_in_blocks(
    points: Floats, labels: Integers | None, k: int, rate: float, random: "np.random.Generator"
) -> Integers:
    count = 1
    while len(points) > count * BLOCK_ROWS and len(points) // k >= count * BLOCK_CLUSTERS:
        count *= 2
    blocks = blocks_of(points, count, k)
    streams = random.spawn(len(blocks))

    def group(block: int, rows: Integers) -> Integers:
        own = None if labels is None else labels[rows]
        return elm_groups(points[rows], own, k, rate, streams[block])

    with threadpool_limits(1, "blas"):
        return grouped_apart(blocks, group, "Grouping rows")
