"""The original's min-max space, in which distances are measured."""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats

FARTHEST = 1e100  # In ranges of the original. Squares of such distances still fit a double.


class Ranges(NamedTuple):
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> "Ranges":
        """Of rows x attributes, which may have gaps."""
        return cls(np.fmin.reduce(values), np.fmax.reduce(values))

    @property
    def varying(self) -> Booleans:
        return self.high > self.low

    def scaled(self, values: Floats) -> Floats:
        """Without the attributes that do not vary, which count for nothing."""
        with np.errstate(over="ignore"):
            spans = (self.high - self.low)[self.varying]
            return np.asarray((values - self.low)[:, self.varying] / spans)
