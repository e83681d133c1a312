"""Groups that meet the constraints, by joining each that fails to its nearest."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.anonymity.constraints import Constraints, judge
from weka_ppdm.methods.anonymity.micro.halving import halved
from weka_ppdm.methods.anonymity.micro.neighbours import nearest_other
from weka_ppdm.methods.blocks import centres_of


def mended(
    points: Floats, values: Integers, constraints: Constraints, numbers: Integers
) -> Integers:
    if constraints.only_k:
        return numbers
    # Merging alone can snowball until the table is one group.
    return halved(points, values, constraints, _merged(points, values, constraints, numbers))


def _merged(
    points: Floats, values: Integers, constraints: Constraints, numbers: Integers
) -> Integers:
    """It ends, since the groups get fewer and the whole table meets the constraints."""
    while numbers.any():
        centres, pairs = centres_of(points, numbers), []
        for column, own in enumerate(values.T):
            if len(failing := _failing(own, constraints, column, numbers)):
                # A group of blanks mixes nothing, and there may be thousands of them on the way.
                is_mixed = column >= len(constraints.measured)
                useful = np.unique(numbers[own > 0] if is_mixed else numbers)
                nearest = nearest_other(centres[useful], np.searchsorted(useful, failing))
                pairs.append([failing, useful[nearest]])
        if not pairs:
            break
        numbers = joined(numbers, np.hstack(pairs))
    return numbers


def joined(numbers: Integers, ends: Integers) -> Integers:
    """With one number for the groups at both `ends` of each link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(numbers.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][numbers], np.int64)


def _failing(
    values: Integers, constraints: Constraints, column: int, numbers: Integers
) -> Integers:
    ends, span = np.cumsum(np.bincount(numbers)), values.max() + 1
    allowed = np.ones(len(ends), bool)
    judge(constraints, column, np.sort(numbers * span + values) % span, ends, allowed)
    return np.flatnonzero(~allowed)
