"""Groups that meet l and t, by joining each that fails to its nearest."""

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.anonymity.micro.demands import Demands, shortfall
from weka_ppdm.methods.anonymity.micro.neighbours import nearest_other
from weka_ppdm.methods.anonymity.micro.partition import centres_of
from weka_ppdm.methods.compiling import compiled


def merged(points: Floats, values: Integers, demands: Demands, numbers: Integers) -> Integers:
    """It ends, since the groups get fewer and the whole table meets the demands."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    while len(short := np.flatnonzero(_failing(values, demands, numbers))) and numbers.any():
        centres = centres_of(points, numbers)
        pairs = short, nearest_other(centres, short)
        links = coo_array((np.ones(len(short)), pairs), shape=(len(centres), len(centres)))
        numbers = connected_components(links, directed=False)[1][numbers].astype(np.int64)
    return numbers


def _failing(values: Integers, demands: Demands, numbers: Integers) -> Booleans:
    """For each group, whether it fails l or t."""
    ends, span = np.cumsum(np.bincount(numbers)), len(demands.whole)
    fails = np.empty(len(ends), bool)
    _check(np.sort(numbers * span + values) % span, ends, demands, fails)
    return fails


@compiled
def _check(values: Integers, ends: Integers, demands: Demands, fails: Booleans) -> None:
    start = 0
    for group in range(len(ends)):
        fails[group] = shortfall(demands, values[start : ends[group]]) > 0
        start = ends[group]
