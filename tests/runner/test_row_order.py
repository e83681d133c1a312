"""A release of new rows follows from the seed and the set of rows, whatever their order."""

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.support import assert_same_table

ALGORITHMS = ["auto", "lloyd", "subsets", "plusplus", "grid", "outliers"]
TABLE = ppdm.Table.from_numpy(np.random.default_rng(0).normal(size=(2000, 3)))


@pytest.mark.parametrize(
    "method",
    [
        *(ppdm.DPKMeans(algorithm=name, bounds=(-4, 4), seed=1) for name in ALGORITHMS),
        ppdm.DPSynthetic(seed=1, epsilon=5),
    ],
)
def test_the_order_does_not_matter_but_each_row_does(method):
    release = method.protect(TABLE).table
    assert_same_table(method.protect(TABLE.take(slice(None, None, -1))).table, release)
    other = method.protect(TABLE.take(slice(1, None))).table
    assert not np.array_equal(other.to_numpy()[0], release.to_numpy()[0])
