"""Groups that meet l and t, by joining each that fails to its nearest."""

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.anonymity.constraints import Constraints, judge
from weka_ppdm.methods.anonymity.micro.neighbours import nearest_other
from weka_ppdm.methods.blocks import centres_of


def merged(
    points: Floats, values: Integers, constraints: Constraints, numbers: Integers
) -> Integers:
    """It ends, since the groups get fewer and the whole table meets the constraints."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    while len(failing := np.flatnonzero(_failing(values, constraints, numbers))) and numbers.any():
        centres = centres_of(points, numbers)
        pairs = failing, nearest_other(centres, failing)
        links = coo_array((np.ones(len(failing)), pairs), shape=(len(centres), len(centres)))
        numbers = connected_components(links, directed=False)[1][numbers].astype(np.int64)
    return numbers


def _failing(values: Integers, constraints: Constraints, numbers: Integers) -> Booleans:
    ends, span = np.cumsum(np.bincount(numbers)), len(constraints.whole)
    allowed = np.empty(len(ends), bool)
    judge(constraints, np.sort(numbers * span + values) % span, ends, allowed)
    return ~allowed
