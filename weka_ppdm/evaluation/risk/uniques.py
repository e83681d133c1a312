"""How many people are unique in the population, judged from a simple random sample of it.

The sizes of the sample's equivalence classes are fitted by maximum likelihood to Pitman's sampling
formula (Hoshino, 2001), which has a discount from 0 to 1 and a strength above minus the discount.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

_DISCOUNTS = 1e-6, 1 - 1e-6
# Of the strength plus the discount.
_LOG_STRENGTHS = -15.0, 35.0


@dataclass(frozen=True, kw_only=True)
class PopulationUniques:
    # As it was given.
    sampling_fraction: float
    # How many of the unique people are in the file.
    in_sample: float
    # How many people are unique in the population.
    in_population: float


def population_uniques(sizes: Counter[int], fraction: float) -> PopulationUniques:
    """`sizes` says how many classes have each size."""
    rows = sum(size * count for size, count in sizes.items())
    found, unseen = float(sizes[1]), rows / fraction - rows
    if 0 < found < rows and unseen:
        discount, strength = _fitted(sizes, rows)
        # Each further person joins a class of one with a chance of (1 - discount) / crowd, and
        # makes the crowd one larger.
        crowd, pull = strength + rows, 1 - discount
        found *= math.exp(
            _log_rising(crowd - pull, pull) - _log_rising(crowd + unseen - pull, pull)
        )
    return PopulationUniques(
        sampling_fraction=fraction, in_sample=found, in_population=found / fraction
    )


def _fitted(sizes: Counter[int], rows: int) -> tuple[float, float]:
    later_classes = sizes.total() - 1

    def best_for(discount: float) -> tuple[float, float]:
        def misfit(log_strength: float) -> float:
            shifted = math.exp(log_strength)
            opened = later_classes * math.log(discount)
            opened += _log_rising(shifted / discount, later_classes)
            return _log_rising(shifted - discount + 1, rows - 1) - opened

        log_strength = _least(misfit, _LOG_STRENGTHS)
        joined = sum(count * _log_rising(1 - discount, size - 1) for size, count in sizes.items())
        return misfit(log_strength) - joined, math.exp(log_strength) - discount

    discount = _least(lambda one: best_for(one)[0], _DISCOUNTS)
    return discount, best_for(discount)[1]


def _least(function: Callable[[float], float], bounds: tuple[float, float]) -> float:
    from scipy.optimize import minimize_scalar

    return float(minimize_scalar(function, bounds=bounds, method="bounded").x)


def _log_rising(start: float, steps: float) -> float:
    """log(gamma(start + steps) / gamma(start)), which keeps its digits where `start` is huge."""
    from scipy.special import betaln

    return math.lgamma(steps) - float(betaln(start, steps)) if steps else 0.0
