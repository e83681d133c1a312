"""MDAV: maximum distance to average vector (Domingo-Ferrer and Torra, 2005)."""

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.blocks import blocks_of, grouped_apart

# MDAV's time grows with the square of the rows.
MOST_ROWS = 50_000


def mdav(points: Floats, k: int) -> Integers:
    """A group's number for each point. The last group has k to 2k - 1 points, and the others k."""
    from weka_ppdm.methods.anonymity.micro.farthest import peel

    return peel(points, k)


def mdav_in_blocks(points: Floats, k: int, most_rows: int = MOST_ROWS) -> Integers:
    blocks = blocks_of(points, -(-len(points) // most_rows), multiple=k)
    return grouped_apart(blocks, lambda _, rows: mdav(points[rows], k), "Grouping rows")
