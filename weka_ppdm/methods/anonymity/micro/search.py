"""The whole search: a start, then annealing and kicks in blocks of nearby groups."""

from functools import partial

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.methods.anonymity.blocks import blocks_of, grouped_apart, stop_if_abandoned
from weka_ppdm.methods.anonymity.mdav import mdav_in_blocks
from weka_ppdm.methods.anonymity.micro.annealing import anneal
from weka_ppdm.methods.anonymity.micro.demands import Demands
from weka_ppdm.methods.anonymity.micro.halving import halved
from weka_ppdm.methods.anonymity.micro.kicks import kick
from weka_ppdm.methods.anonymity.micro.merging import merged
from weka_ppdm.methods.anonymity.micro.neighbours import neighbours_of
from weka_ppdm.methods.anonymity.micro.partition import Partition, centres_of, loss_of, renumbered
from weka_ppdm.privacy.randomness import Randomness

BLOCK_ROWS = 6000
_FEWEST_GROUPS_IN_A_BLOCK = 16
_MOST_NEIGHBOURS = 64
_RESERVES = (0.2, 0.5, 0.8)
# Normal effort, in distances. A small table can afford far more for each row than a large one.
_WORK, _LEAST_ROW_WORK, _MOST_ROW_WORK = 150e6, 6e3, 200e3
# The work between two looks at whether the user has given up.
_STEP_WORK = 5e6
_FEWEST_STEPS = 20
# Each stage's loop, its share of the work, and its first temperature.
_STAGES = ((anneal, 0.3, 0.3), (kick, 0.7, 0.05))


def searched(
    points: Floats, values: Integers, demands: Demands, effort: float, randomness: Randomness
) -> Integers:
    """A group's number for each row. `effort` is a multiple of the normal work."""
    numbers = _start(points, values, demands)
    row_work = effort * np.clip(_WORK / len(points), _LEAST_ROW_WORK, _MOST_ROW_WORK)

    def improve(block: int, rows: Integers) -> Integers:
        random = randomness.generator(f"block {block}")
        start, work = renumbered(numbers[rows]), row_work * len(rows)
        return _improved(points[rows], values[rows], demands, start, work, random)

    return grouped_apart(_blocks(points, numbers), improve, "Improving the groups")


def _start(points: Floats, values: Integers, demands: Demands) -> Integers:
    numbers = mdav_in_blocks(points, demands.k, BLOCK_ROWS)
    if demands.only_size:
        return numbers
    coarse = merged(points, values, demands, numbers), np.zeros_like(numbers)
    starts = (halved(points, values, demands, one, room) for one in coarse for room in _RESERVES)
    return min(starts, key=partial(loss_of, points))


def _blocks(points: Floats, numbers: Integers) -> list[Integers]:
    """The rows of blocks of whole groups."""
    centres = centres_of(points, numbers)
    count = min(-(-len(points) // BLOCK_ROWS), len(centres) // _FEWEST_GROUPS_IN_A_BLOCK)
    of_group = np.empty(len(centres), np.int64)
    for block, groups in enumerate(blocks_of(centres, count)):
        of_group[groups] = block
    of_row = of_group[numbers]
    return np.split(np.argsort(of_row, kind="stable"), np.cumsum(np.bincount(of_row))[:-1])


def _improved(
    points: Floats,
    values: Integers,
    demands: Demands,
    start: Integers,
    work: float,
    random: np.random.Generator,
) -> Integers:
    if len(points) < 2 * demands.k or not (loss := loss_of(points, start)):
        return start
    size = len(points) // (int(start.max()) + 1)
    count = min(4 * size + 12, _MOST_NEIGHBOURS)
    neighbours, scales = neighbours_of(points, count, size, random)
    part = Partition.of(points, neighbours, values, start, demands, random)
    done = 0.0
    for loop, share, hottest in _STAGES:
        steps = max(int(work * share / _STEP_WORK), _FEWEST_STEPS)
        for heat in np.linspace(hottest, 0, steps):
            stop_if_abandoned()
            done += work * share / steps
            loop(part, heat * scales, int(done))
    numbers = renumbered(part.rows["group"])
    return numbers if loss_of(points, numbers) < loss else start
