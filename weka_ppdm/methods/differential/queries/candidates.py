"""The values that a quantile may take. They follow from its bounds alone."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.data.header import Kind

_MOST_STEPS = 10_000
# Near zero, each finer step is taken this many times: enough to tell years apart.
_STEPS_FROM_ZERO = 2_500
_FINEST_POWER = -3
_FEWEST_FINER, _MOST_FINER = 2, 15

_PARTS_OF_A_DAY = (1, 1000, 60_000, 3_600_000)
# Enough for each day from 1900 to 2100.
_MOST_DATES = 100_000


@dataclass(frozen=True, eq=False)
class Candidates:
    # Rising, from one bound to the other.
    values: Floats
    # Which are not whole numbers, or whole days. The bounds count as whole.
    fractional: Booleans

    @classmethod
    def within(cls, low: float, high: float, kind: Kind) -> "Candidates":
        inner, unit = (_dates(low, high), DAY) if kind is Kind.DATE else (_numbers(low, high), 1)
        # Adding zero leaves no -0.
        values = np.unique([low, *inner, high]) + 0.0
        fractional = values % unit != 0
        fractional[[0, -1]] = False
        return cls(values, fractional)

    def nearest(self, values: Floats) -> Integers:
        """The index of each value's candidate, which clips it too."""
        return np.searchsorted((self.values[:-1] + self.values[1:]) / 2, values)


def _numbers(low: float, high: float) -> Iterator[float]:
    """Multiples of a power of ten, and of finer ones near zero, in case the bounds are loose."""
    # In decimals, so that 0.3 is a candidate, and not three times the double nearest to 0.1.
    start, end = Fraction(repr(low)), Fraction(repr(high))
    power = math.floor(math.log10(high - low) - math.log10(_MOST_STEPS)) - 1
    while end - start > _MOST_STEPS * Fraction(10) ** power:
        power += 1
    finer = min(max(power - _FINEST_POWER, _FEWEST_FINER), _MOST_FINER)
    for exponent in range(power - finer, power + 1):
        step = Fraction(10) ** exponent
        first, last = math.ceil(start / step), math.floor(end / step)
        if exponent < power:
            first, last = max(first, -_STEPS_FROM_ZERO), min(last, _STEPS_FROM_ZERO)
        yield from (float(f"{multiple}e{exponent}") for multiple in range(first, last + 1))


def _dates(low: float, high: float) -> Iterator[float]:
    """Multiples of the shortest round period that gives few enough."""
    start, end = math.ceil(low), math.floor(high)
    periods = itertools.chain(_PARTS_OF_A_DAY, (DAY * 10**power for power in itertools.count()))
    period = next(one for one in periods if end - start <= _MOST_DATES * one)
    return map(float, range(start + -start % period, end + 1, period))
