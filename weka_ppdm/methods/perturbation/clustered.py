"""What both RD methods share: the clusters that they set out to keep."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.options import option
from weka_ppdm.methods.cluster_count import chosen_clusters
from weka_ppdm.methods.perturbation.base import Fitted
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.methods.simple_kmeans import Normalised
from weka_ppdm.support.errors import DataError, notify

# A smaller cluster would publish its rows nearly as they are.
FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Clustering(Fitted):
    """Clusters in SimpleKMeans's space: ranges scaled to [0, 1], and the mean for missing."""

    low: Floats
    high: Floats
    mean: Floats
    centres: Floats
    # Whether even the whole table is too small to hide a row.
    too_few: Booleans

    def scaled(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.mean[:, None], values)
        return (filled - self.low[:, None]) / (self.high - self.low)[:, None]

    def unscaled(self, points: Floats) -> Floats:
        return self.low[:, None] + points * (self.high - self.low)[:, None]

    def clusters_of(self, values: Floats) -> Integers:
        return nearest(self.centres, self.scaled(values))


@dataclass(frozen=True, kw_only=True)
class KeepingClusters:
    clusters: int | None = option(
        "The number of clusters that the analyst will look for. By default it is chosen from the "
        "data.",
        default=None,
        at_least=1,
        at_most=1000,
    )

    def clustering(
        self, survey: Survey, moved: Booleans, *, merge_identical: bool
    ) -> tuple[Clustering, Booleans]:
        """The clusters, and which rows of the sample were not merged into them from a tiny one.

        `moved` has no constant attribute: noise on one would fill SimpleKMeans's whole range.
        `merge_identical` also dissolves the clusters whose rows are all the same.
        """
        if self.clusters and self.clusters > survey.row_count:
            raise DataError(
                f"{self.clusters} clusters cannot be found in {survey.row_count} rows. "
                f"Ask for {max(1, survey.row_count // FEWEST_ROWS)} or fewer."
            )
        if not moved.any():
            raise DataError("All rows are the same, so there are no clusters to keep. Use noise.")
        too_few, nominal = np.array(not _hides_a_row(survey.weights)), survey.nominal[moved]
        # A label's index is left as it is.
        low, high = np.where(nominal, 0, survey.low[moved]), survey.high[moved]
        high = np.where(nominal | (high == low), low + np.maximum(1, np.abs(low)), high)
        space = (moved, low, high, survey.mean[moved])
        points = Clustering(*space, np.empty(0), too_few).scaled(survey.sample[moved])
        rows = Normalised(points, nominal, survey.weights)
        wanted = self.clusters or chosen_clusters(rows)
        _, centres, members, _ = rows.best_run(min(wanted, max(1, survey.row_count // FEWEST_ROWS)))
        weights = [survey.weights[members == cluster] for cluster in range(len(centres))]
        hides = np.array([_hides_a_row(cluster) for cluster in weights])
        for cluster in np.flatnonzero(hides) if merge_identical else ():
            hides[cluster] = np.ptp(points[:, members == cluster], axis=1).any()
        if hides.any():
            # The other centres stay put: moved towards an outlier, one would soon hold it alone.
            centres, settled = centres[hides], hides[members]
        else:
            centres, settled = rows.converged(centres[:1])[0], np.full(len(members), True)
        if len(centres) < wanted:
            notify(
                f"Kept {len(centres)} of {wanted} clusters. The others had too few distinct "
                "rows to hide one among them, and were merged into their neighbours."
            )
        return Clustering(*space, centres, too_few), settled

    def cluster_caveats(self, fit: Clustering) -> list[str]:
        caveats = []
        if len(fit.centres) < (self.clusters or 0):
            caveats.append("Clusters too small to hide a row were merged into their neighbours.")
        if fit.too_few:
            caveats.append(
                "There are too few rows of like weight to hide one: count all as exposed."
            )
        return caveats


def _hides_a_row(weights: Floats) -> bool:
    """By the effective number of rows, since one heavy row would be its cluster's centre."""
    return bool(weights.sum() ** 2 > (FEWEST_ROWS - 1e-6) * (weights**2).sum())
