"""Simulated annealing over moves and swaps. The number of groups stays as it is."""

import math

from weka_ppdm.data.columns import Floats
from weka_ppdm.methods.anonymity.micro.partition import (
    NO_ROW,
    Partition,
    allowed,
    as_row,
    joining_cost,
    leaving_gain,
    move,
    pick,
    swapping_cost,
    uniform,
)
from weka_ppdm.methods.compiling import compiled


@compiled
def anneal(part: Partition, temperatures: Floats) -> None:
    """Each row has its own temperature, since rows are far denser in some places."""
    rows, groups, run = part.rows, part.groups, part.run[0]
    while run.work < run.until:
        for row in range(len(rows)):
            run.work += 1
            other = as_row(part.neighbours[row, pick(part, part.neighbours.shape[1])])
            source, target = rows[row].group, rows[other].group
            if source == target:
                continue
            if groups[source].count > part.constraints.k and (run.work >> 1) & 1:
                other = NO_ROW
                cost = joining_cost(part, row, target) - leaving_gain(part, row)
            else:
                if run.work & 1:
                    other = groups[target].first
                    groups[target].first = rows[other].next
                cost = swapping_cost(part, row, other)
            temperature = min(temperatures[row], temperatures[row if other < 0 else other])
            if cost >= 10 * temperature:
                continue
            if cost > 0 and cost > -temperature * math.log(uniform(part)):
                continue
            if allowed(part, row, target, other):
                move(part, row, target)
                if other != NO_ROW:
                    move(part, other, source)
