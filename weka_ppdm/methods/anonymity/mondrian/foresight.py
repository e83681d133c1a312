"""What a cut does to the hierarchies that it does not follow.

A row is stranded at a node that fewer than k of its region's rows are under: no later cut can give
it that node's name. These take a region's stretch of `rows` and `places`.
"""

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.mondrian.gains import Forest, meeting_level
from weka_ppdm.methods.compiling import inlined, inner


@inner
def stranding(
    forest: Forest,
    rows: Integers,
    places: Floats,
    part_of: Integers,
    sizes: Integers,
    counts: Integers,
    k: int,
) -> float:
    """The width in one hierarchy that parts of these `sizes` put out of reach.

    `counts` is room for each part, and is all zero between uses.
    """
    size, total = len(rows), 0.0
    for level in range(meeting_level(forest, int(places[0]), int(places[-1]))):
        end = 0
        while end < size:
            start, leaf = end, int(places[end])
            end = _node_end(places, start, forest.ends[level, leaf])
            step = forest.widths[level + 1, leaf] - forest.widths[level, leaf]
            if end - start < k or not step:
                continue
            for at in range(start, end):
                counts[part_of[rows[at]]] += 1
            lost = -_stranded(end - start, size, k)
            for at in range(min(len(sizes), end - start)):
                # The parts with rows here, by the shorter way.
                part = at if len(sizes) <= end - start else part_of[rows[start + at]]
                if counts[part]:
                    lost += _stranded(counts[part], sizes[part], k)
                    counts[part] = 0
            total += step * lost
    return total


@inner
def add_merits(
    forest: Forest, rows: Integers, places: Floats, position: Integers, merits: Floats, k: int
) -> None:
    """How well each row would do, in one hierarchy, as company for the rare rows.

    Those have a `position` past the end of `merits`. A good companion shares their nodes, so that
    their group stays narrow, or would be stranded if it stayed.
    """
    size, common = len(rows), len(merits)
    for level in range(meeting_level(forest, int(places[0]), int(places[-1]))):
        end = 0
        while end < size:
            start, leaf, rare = end, int(places[end]), 0
            end = _node_end(places, start, forest.ends[level, leaf])
            for at in range(start, end):
                rare += position[rows[at]] >= common
            shared = rare == size - common and end - start >= k
            merit = 2 * shared + (end - start - rare < k) + 1 / (end - start)
            merit *= forest.widths[level + 1, leaf] - forest.widths[level, leaf]
            for at in range(start, end):
                if position[rows[at]] < common:
                    merits[position[rows[at]]] += merit


@inlined
def _node_end(places: Floats, at: int, end_leaf: int) -> int:
    end = len(places)
    while end - at > 1:
        middle = (at + end) // 2
        at, end = (middle, end) if places[middle] < end_leaf else (at, middle)
    return end


@inlined
def _stranded(under: int, size: int, k: int) -> int:
    """How many of the rows `under` a node must do without its name, in a region of this size."""
    if under == size:
        return 0
    if under < k or size < 2 * k:
        return under
    # The others borrow what they lack of k.
    return max(k - (size - under), 0)
