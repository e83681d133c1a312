"""The whole search: a start, then annealing and kicks in blocks of nearby groups."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.constraints import Constraints
from weka_ppdm.methods.anonymity.micro import ensemble
from weka_ppdm.methods.anonymity.micro.annealing import anneal
from weka_ppdm.methods.anonymity.micro.halving import halved
from weka_ppdm.methods.anonymity.micro.kicks import kick
from weka_ppdm.methods.anonymity.micro.merging import mended
from weka_ppdm.methods.anonymity.micro.neighbours import WIDEST_FOR_A_TREE, neighbours_of
from weka_ppdm.methods.anonymity.micro.partition import Partition, information_loss, renumbered
from weka_ppdm.methods.blocks import blocks_of, centres_of, grouped_apart, stop_if_abandoned
from weka_ppdm.methods.mdav import mdav_in_blocks
from weka_ppdm.privacy.randomness import Randomness

# A wide block has every pair of its rows measured.
BLOCK_ROWS, _WIDE_BLOCK_ROWS = 12_000, 4500
# A table of several blocks is searched once for each, so that no border stays where it was.
_BORDERS = (0.5, 0.4)
_FEWEST_GROUPS_IN_A_BLOCK = 16
_MOST_NEIGHBOURS = 64
# Normal effort, in distances. A small table can afford far more for each row than a large one.
_WORK, _LEAST_ROW_WORK, _MOST_ROW_WORK = 25e6, 1.8e3, 40e3
# Past this much work for each row, a fresh attempt gains more than a longer one.
_ATTEMPT_ROW_WORK = 85e3
# With more coordinates than this, a distance counts as more than one.
_COORDINATES = 40
# Each stage's loop, its share of the work, and the temperature that it cools from.
_STAGES = ((anneal, 0.2, 0.4), (kick, 0.8, 0.1))
# A stage cools in steps, and can be abandoned between them.
_STEP_WORK, _FEWEST_STEPS = 2e6, 20


def searched(
    points: Floats,
    values: Integers,
    constraints: Constraints,
    effort: float,
    randomness: Randomness,
) -> Integers:
    """A group's number for each row. `effort` is a multiple of the normal work."""
    count, width = points.shape
    block_rows = BLOCK_ROWS if width <= WIDEST_FOR_A_TREE else _WIDE_BLOCK_ROWS
    borders = _BORDERS if count > block_rows else _BORDERS[:1]
    row_work = effort * np.clip(_WORK / count, _LEAST_ROW_WORK, _MOST_ROW_WORK)
    row_work /= len(borders) * max(width / _COORDINATES, 1)

    def improve(numbers: Integers, border: float, block: int, rows: Integers) -> Integers:
        random = randomness.generator(f"border {border}, block {block}")
        start, work = renumbered(numbers[rows]), row_work * len(rows)
        return _improved(points[rows], values[rows], constraints, start, work, random)

    if measured := len(constraints.measured):
        leading, demands = np.ascontiguousarray(values[:, :measured]), constraints._replace(mixed=0)
        numbers = halved(points, leading, demands, np.zeros(count, np.int64))
    else:
        numbers = mdav_in_blocks(points, constraints.k, block_rows)
    is_small = count <= ensemble.MOST_ROWS and width <= ensemble.MOST_COORDINATES
    if is_small and constraints.only_k and constraints.k <= ensemble.LARGEST_K and effort <= 1:
        random = randomness.generator("side by side")
        return ensemble.searched_side_by_side(points, constraints.k, numbers, effort, random)
    if constraints.mixed:
        # Halving the whole table would stop at once, if a column had only a few known values.
        numbers = mended(points, values, constraints, numbers)
    with threadpool_limits(1, "blas"):  # the blocks already fill the cores
        for border in borders:
            blocks = _blocks(points, numbers, block_rows, border)
            numbers = grouped_apart(blocks, partial(improve, numbers, border), "Improving groups")
    return numbers


def _blocks(points: Floats, numbers: Integers, most_rows: int, border: float) -> list[Integers]:
    """The rows of blocks of whole groups."""
    centres = centres_of(points, numbers)
    count = min(-(-len(points) // most_rows), len(centres) // _FEWEST_GROUPS_IN_A_BLOCK)
    of_group = np.empty(len(centres), np.int64)
    for block, groups in enumerate(blocks_of(centres, count, share=border)):
        of_group[groups] = block
    of_row = of_group[numbers]
    return np.split(np.argsort(of_row, kind="stable"), np.cumsum(np.bincount(of_row))[:-1])


def _improved(
    points: Floats,
    values: Integers,
    constraints: Constraints,
    start: Integers,
    work: float,
    random: np.random.Generator,
) -> Integers:
    if len(points) < 2 * constraints.k or not information_loss(points, start):
        return start
    size = len(points) // (int(start.max()) + 1)
    count = min(2 * size + 12, _MOST_NEIGHBOURS)
    neighbours, scales = neighbours_of(points, count, size, random)
    attempts = max(int(work / len(points) / _ATTEMPT_ROW_WORK), 1)
    found = [start]
    for _ in range(attempts):
        part = Partition.of(points, neighbours, values, start, constraints, random)
        _cool(part, scales, work / attempts)
        found.append(renumbered(part.rows["group"]))
    return min(found, key=partial(information_loss, points))


def _cool(part: Partition, scales: Floats, work: float) -> None:
    for loop, share, hottest in _STAGES:
        steps = max(int(work * share / _STEP_WORK), _FEWEST_STEPS)
        for heat in np.linspace(hottest, 0, steps):
            stop_if_abandoned()
            part.run["until"] += int(work * share / steps)
            loop(part, heat * scales)
