"""The Gaussian noise that `noise`, `rd` and `geometric` have in common."""

import math
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.options import option
from weka_ppdm.methods.perturbation.base import exposed
from weka_ppdm.methods.perturbation.survey import Survey

# Noise below this share of an attribute's standard deviation hides next to nothing.
NEGLIGIBLE_SHARE = 0.1


def variance_option(**limit: float) -> Any:
    text = "The variance (not the standard deviation) of the Gaussian noise."
    return option(text, default=0.2, at_most=1e100, **limit)


def scale_option() -> Any:
    text = "Measure each attribute in its own standard deviations, not in the data's units."
    return option(text, default=False)


def units_of(survey: Survey, *, scale: bool) -> Floats:
    if not scale:
        return np.ones(len(survey.mean))
    # An attribute may vary though its sample does not.
    fallback = np.where(survey.varying, survey.high - survey.low, 1.0)
    return np.where(survey.deviation > 0, survey.deviation, fallback)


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


def negligible_noise(variance: float, least: Floats, names: tuple[str, ...]) -> list[str]:
    weak = math.sqrt(variance) < least
    return exposed(
        "The noise is negligible for {}: count those values as unprotected. Raise the variance, "
        "or use scale.",
        names,
        weak,
    )
