"""RD (random distance) perturbation, as its paper has it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.perturbation import gaussian
from weka_ppdm.methods.perturbation.base import Displacing
from weka_ppdm.methods.perturbation.clustered import Clustering, KeepingClusters
from weka_ppdm.methods.perturbation.survey import Survey, values_of
from weka_ppdm.methods.rowwise import squared_lengths
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation


@dataclass(frozen=True, eq=False)
class Rings(Clustering):
    units: Floats
    least_noise: Floats
    # For each cluster, the least and the greatest distance of a member from the centre.
    inner: Floats
    outer: Floats


@dataclass(frozen=True, kw_only=True)
class RDPerturbation(Displacing[Rings], gaussian.Gaussian, KeepingClusters):
    """Add Gaussian noise, then fold each row back into its cluster's ring.

    A cluster's ring runs from its nearest to its farthest member's distance from the centre.
    Rings overlap, so rows still change clusters: guarded-rd keeps them.
    """

    name = "rd"
    citation = Citation(
        authors="Si-bo Wang and Su-ping Bai",
        year=2011,
        title="A new K-mean mining algorithm for privacy protection",
        venue="Journal of Changchun University 21(10)",
    )
    fit_type = Rings

    def learn_from(self, source: Source, survey: Survey, randomness: Randomness) -> Rings:
        # Identical rows have the ring [0, 0], which would publish them.
        partition, _ = self.clustering(survey, survey.varying, merge_identical=True)
        units = self.units(survey)
        least_noise = gaussian.least_noise(survey, units)[partition.moved]
        units = units[partition.moved]
        columns = self.moved_columns(partition.moved, source.header)

        def distance_extremes(chunk: Chunk) -> Floats:
            values = values_of(chunk, columns)
            values = values[:, ~np.isnan(values).all(axis=0)]
            members, _, offsets = _offsets(partition, units, values)
            distances = np.sqrt(squared_lengths(offsets))
            extremes = np.full((2, len(partition.centres)), np.inf)
            np.minimum.at(extremes[0], members, distances)
            np.minimum.at(extremes[1], members, -distances)
            return extremes

        least = source.reduce(distance_extremes, lambda a, b: np.minimum(a, b), "Measuring rings")
        inner, outer = least[0], np.maximum(-least[1], 0)
        # On a ring of no width, a row with one attribute could only stay or swap sides.
        inner = np.where(inner < outer * (1 - 1e-6), inner, 0)
        return Rings(
            **vars(partition), units=units, least_noise=least_noise, inner=inner, outer=outer
        )

    def settled(self, fit: Rings) -> Self:
        return replace(self, clusters=self.clusters or len(fit.centres))

    def move(self, fit: Rings, values: Floats, randomness: RowRandomness) -> Floats:
        members, centres, offsets = _offsets(fit, fit.units, values)
        noise = self.deviation * randomness.normal("noise", len(values))
        offsets += np.where(np.isnan(values), 0, noise)
        distances = np.sqrt(squared_lengths(offsets))
        folded = _folded(distances, fit.inner[members], fit.outer[members])
        stretch = np.divide(folded, distances, out=np.zeros_like(folded), where=distances > 0)
        return centres + offsets * stretch * fit.units[:, None]

    def exposures(self, fit: Rings, names: tuple[str, ...]) -> list[str]:
        caveats = [
            "Each row stays near the truth, and the release shows each cluster's centre and ring.",
            *self.noise_caveats(fit.least_noise, names),
            *self.cluster_caveats(fit),
        ]
        if fit.outer.min() < gaussian.NEGLIGIBLE_SHARE * self.deviation:
            caveats.append(
                "A cluster is so tight that its ring takes back nearly all the noise: its rows "
                "move no farther than they lie apart."
            )
        return caveats


def _offsets(
    partition: Clustering, units: Floats, values: Floats
) -> tuple[Integers, Floats, Floats]:
    """Each row's cluster, its centre, and its offset from it. A missing value has no offset."""
    members = partition.clusters_of(values)
    centres = partition.unscaled(partition.centres.T)[:, members]
    return members, centres, np.nan_to_num(values - centres) / units[:, None]


def _folded(distances: Floats, inner: Floats, outer: Floats) -> Floats:
    """Reflect at the ring's edges until inside. The paper reflects once, which can overshoot."""
    width = outer - inner
    phase = np.mod(distances - inner, 2 * width, out=np.zeros_like(width), where=width > 0)
    return inner + np.minimum(phase, 2 * width - phase)
