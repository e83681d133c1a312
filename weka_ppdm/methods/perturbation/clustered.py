"""What both RD methods share: the clusters that they set out to keep."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.errors import DataError, notify
from weka_ppdm.methods.perturbation import simple_kmeans
from weka_ppdm.methods.perturbation.base import Fitted, Perturbation
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.parameters import option

# A smaller cluster would publish its rows nearly as they are.
FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Partition(Fitted):
    """Clusters in SimpleKMeans's space: ranges scaled to [0, 1], and the mean for missing."""

    low: Floats
    high: Floats
    mean: Floats
    centres: Floats

    def scaled(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.mean[:, None], values)
        return (filled - self.low[:, None]) / (self.high - self.low)[:, None]

    def unscaled(self, points: Floats) -> Floats:
        return self.low[:, None] + points * (self.high - self.low)[:, None]

    def clusters_of(self, values: Floats) -> Integers:
        return nearest(self.centres, self.scaled(values))


Model = TypeVar("Model", bound=Partition)


@dataclass(frozen=True, kw_only=True)
class ClusterPerturbation(Perturbation[Model]):
    clusters: int = option(
        "The number of clusters that the analyst will look for.",
        default=2,
        at_least=1,
        at_most=1000,
    )

    def _partition(self, survey: Survey, *, merge_identical: bool) -> Partition:
        """`merge_identical` also dissolves the clusters whose rows are all the same."""
        if self.clusters > survey.row_count:
            raise DataError(
                f"{self.clusters} clusters cannot be found in {survey.row_count} rows. "
                f"Ask for {max(1, survey.row_count // FEWEST_ROWS)} or fewer."
            )
        # Noise on a constant attribute would fill SimpleKMeans's whole range and hide the clusters.
        moved = survey.varying
        if not moved.any():
            raise DataError(f"All rows are the same, so {self.name} cannot move them. Use noise.")
        space = (moved, survey.low[moved], survey.high[moved], survey.mean[moved])
        points = Partition(*space, np.empty(0)).scaled(survey.sample[moved])
        centres = simple_kmeans.best_centres(points, survey.weights, self.clusters)
        while len(centres) > 1:
            members = simple_kmeans.memberships(centres, points)
            sizes = np.bincount(members, minlength=len(centres))
            for cluster in np.flatnonzero(sizes) if merge_identical else ():
                if not np.ptp(points[:, members == cluster], axis=1).any():
                    sizes[cluster] = 1
            if sizes.min() >= FEWEST_ROWS:
                break
            others = np.delete(centres, sizes.argmin(), axis=0)
            centres = simple_kmeans.converged(others, points, survey.weights)
        if len(centres) < self.clusters:
            notify(
                f"Kept {len(centres)} of {self.clusters} clusters. The others had too few distinct "
                "rows to hide one among them, and were merged into their neighbours."
            )
        return Partition(*space, centres)

    def _cluster_caveats(self, model: Partition) -> list[str]:
        caveats = []
        if len(model.centres) < self.clusters:
            caveats.append("Clusters too small to hide a row were merged into their neighbours.")
        if not model.moved.all():
            caveats.append("An attribute that was constant in the fitted rows is left as it was.")
        return caveats
