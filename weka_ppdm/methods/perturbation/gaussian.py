"""The Gaussian noise that `noise`, `rd` and `geometric` have in common."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.options import option
from weka_ppdm.methods.perturbation.base import exposed
from weka_ppdm.methods.perturbation.survey import Survey

USUAL_VARIANCE = 0.2
# Noise below this share of an attribute's standard deviation hides next to nothing.
NEGLIGIBLE_SHARE = 0.1


def variance_option(**limit: float) -> Any:
    text = (
        "The variance (not the standard deviation) of the Gaussian noise, in the data's units "
        f"unless scale is on. Unset, it is {USUAL_VARIANCE} of each attribute's own variance."
    )
    return option(text, default=None, at_most=1e100, **limit)


@dataclass(frozen=True, kw_only=True)
class Gaussian:
    variance: float | None = variance_option(above=0)
    scale: bool = option(
        "Measure each attribute in its own standard deviations, even if a variance is given.",
        default=False,
    )

    @property
    def deviation(self) -> float:
        """The noise's standard deviation, in the attributes' `units`."""
        return math.sqrt(USUAL_VARIANCE if self.variance is None else self.variance)

    @property
    def is_scaled(self) -> bool:
        return self.scale or self.variance is None

    def units(self, survey: Survey) -> Floats:
        if not self.is_scaled:
            return np.ones(len(survey.mean))
        # An attribute may vary though its sample does not.
        fallback = np.where(survey.varying, survey.high - survey.low, 1.0)
        units = np.where(survey.deviation > 0, survey.deviation, fallback)
        if self.variance is not None:
            return units
        # Rounding would take so little noise off a flag or a small count.
        least = least_noise(survey, np.ones(len(units))) / self.deviation
        return np.where(np.isfinite(least), np.maximum(units, 1.001 * least), units)

    def noise_caveats(self, least: Floats, names: tuple[str, ...]) -> list[str]:
        usual = f"The noise's variance is {USUAL_VARIANCE} of each attribute's own, or more."
        return [usual] * (self.variance is None) + exposed(
            "The noise is negligible for {}: count those values as unprotected. Raise the "
            "variance, or use scale.",
            names,
            self.deviation < least,
        )


def least_noise(survey: Survey, units: Floats) -> Floats:
    """For each attribute, the standard deviation below which noise hides next to nothing.

    That is a small share of its spread, or so little that rounding to its usual steps undoes it.
    Where the fit saw one value at most, no noise is known to be enough.
    """
    steps = np.where(survey.varying, survey.high - survey.low, np.inf)
    for attribute, (values, seen) in enumerate(zip(survey.sample, survey.seen, strict=True)):
        if len(gaps := np.diff(np.unique(values[seen]))):
            steps[attribute] = np.median(gaps)
    return np.maximum(NEGLIGIBLE_SHARE * survey.deviation, steps / 2) / units
