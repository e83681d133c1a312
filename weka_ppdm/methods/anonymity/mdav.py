"""MDAV: maximum distance to average vector (Domingo-Ferrer and Torra, 2005)."""

from weka_ppdm.columns import Floats, Integers


def mdav(points: Floats, k: int) -> Integers:
    """A group's number for each point. The last group has k to 2k - 1 points, and the others k."""
    from weka_ppdm.methods.anonymity.micro.farthest import peel

    return peel(points, k)
