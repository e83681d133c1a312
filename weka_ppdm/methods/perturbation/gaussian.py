"""The Gaussian noise that `noise`, `rd` and `geometric` have in common."""

import math
from typing import Any

import numpy as np

from weka_ppdm.columns import Floats
from weka_ppdm.errors import listed
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.parameters import option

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


def negligible_noise(variance: float, spreads: Floats, names: tuple[str, ...]) -> list[str]:
    """The caveat for what the noise barely touches. `spreads` are in the noise's units."""
    weak = math.sqrt(variance) < NEGLIGIBLE_SHARE * spreads
    if not weak.any():
        return []
    exposed = [name for name, is_weak in zip(names, weak, strict=True) if is_weak]
    return [
        f"The noise is negligible for {listed(exposed, len(exposed))}: count those values as "
        "unprotected. Raise the variance, or use scale."
    ]
