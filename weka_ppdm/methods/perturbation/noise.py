"""Plain additive noise."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.perturbation import gaussian
from weka_ppdm.methods.perturbation.base import Displacing, Fitted
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation


@dataclass(frozen=True, eq=False)
class Scales(Fitted):
    units: Floats
    least_noise: Floats


@dataclass(frozen=True, kw_only=True)
class AdditiveNoise(Displacing[Scales], gaussian.Gaussian):
    """Add independent Gaussian noise to every numeric value.

    This is the baseline that the other perturbations are measured against.
    """

    name = "noise"
    citation = Citation(
        authors="Rakesh Agrawal and Ramakrishnan Srikant",
        year=2000,
        title="Privacy-preserving data mining",
        venue="ACM SIGMOD International Conference on Management of Data",
    )
    fit_type = Scales

    def learn_from(self, source: Source, survey: Survey, randomness: Randomness) -> Scales:
        units = self.units(survey)
        return Scales(np.full(len(units), True), units, gaussian.least_noise(survey, units))

    def move(self, fit: Scales, values: Floats, randomness: RowRandomness) -> Floats:
        noise = self.deviation * randomness.normal("noise", len(values))
        return values + fit.units[:, None] * noise

    def exposures(self, fit: Scales, names: tuple[str, ...]) -> list[str]:
        return [
            "Each value stays near the truth, and correlated attributes help to filter the noise.",
            *self.noise_caveats(fit.least_noise, names),
        ]
