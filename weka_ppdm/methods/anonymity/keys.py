"""One number for each row of codes, as the searches group rows. The final count has its own."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Integers

_LARGEST_KEY = 2**62


def row_keys(columns: Sequence[tuple[NDArray[Any], int]]) -> tuple[Integers, int]:
    """Numbers that sort as the rows do, and their bound. Each column's codes lie below its own."""
    narrow = math.prod(bound for _, bound in columns) < 2**31
    keys: NDArray[Any] = np.zeros(len(columns[0][0]), np.int32 if narrow else np.int64)
    count = 1
    for codes, bound in columns:
        # Most attributes of a wide table are at their top level, where they tell no rows apart.
        if bound <= 2 and codes.all():
            continue
        if count * bound > _LARGEST_KEY:
            distinct, keys = np.unique(keys, return_inverse=True)
            count = len(distinct)
        keys *= bound
        keys += codes
        count *= bound
    return keys.astype(np.int64, copy=False), count
