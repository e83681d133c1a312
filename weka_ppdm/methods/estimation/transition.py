"""What the noise did to one attribute, as a matrix, and the two ways to undo a matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers

_MOST_ITERATIONS = 3_000
# EM stops when a step adds less to the log-likelihood. Later steps would fit the noise.
_LEAST_GAIN = 3e-3
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Transition:
    """The chance that a value in each true bin is released in each bin."""

    # True x released bins. Each row adds up to 1.
    matrix: Floats
    # The released bin of each released value.
    released: Callable[[Column], Integers]
    # Each true bin's place among the labels or bins that were asked for, which may be wider.
    places: Integers
    # The number of places, the last of which is for what is missing or fits none.
    size: int
    # The released bins' shares, roughly. They matter only where there are more of those.
    expected: Floats | None = None

    @classmethod
    def of_labels(cls, matrix: Floats, released: Callable[[Column], Integers]) -> "Transition":
        """`matrix` may lack the row for missing, if the release cannot tell of that."""
        return cls(matrix, released, np.arange(len(matrix)), matrix.shape[1])

    @cached_property
    def is_exact(self) -> bool:
        return np.array_equal(self.matrix, np.eye(self.size))

    def fitted(self, counts: Floats) -> "Transition":
        """For the rows that gave these counts, if the matrix depends on their values."""
        return self

    def reconstructed(self, counts: Floats) -> Floats:
        """The places' true shares, by EM. None is negative."""
        shares = likeliest_shares(self.matrix, counts)
        return np.bincount(self.places, shares, self.size).astype(float)

    @cached_property
    def weights(self) -> Floats:
        """Released bins x places: what a row adds to each count, for that to be unbiased."""
        if self.is_exact:
            return self.matrix
        # Of all the inverses, this has the least variance.
        spread = np.sqrt(np.ones(self.matrix.shape[1]) if self.expected is None else self.expected)
        inverse = np.linalg.pinv(self.matrix / spread, 1e-9) / spread[:, None]
        return np.asarray(inverse @ np.eye(self.size)[self.places])


def likeliest_shares(matrix: Floats, counts: Floats) -> Floats:
    """Of the matrix's rows, by EM from even shares (Agrawal and Srikant, 2000)."""
    shares, fit = np.full(len(matrix), 1 / len(matrix)), -np.inf
    for _ in range(_MOST_ITERATIONS if counts.any() else 0):
        expected = shares @ matrix + TINY
        before, fit = fit, counts @ np.log(expected)
        if fit - before < _LEAST_GAIN:
            break
        shares = shares * (matrix @ (counts / expected)) + TINY
        shares /= shares.sum()
    return shares
