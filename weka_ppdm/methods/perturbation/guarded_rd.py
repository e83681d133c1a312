"""Guarded RD: redraw each row inside its cluster, clear of every other cluster."""

import math
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.perturbation import simple_kmeans
from weka_ppdm.methods.perturbation.anchors import anchors
from weka_ppdm.methods.perturbation.base import exposed
from weka_ppdm.methods.perturbation.clustered import Clustering, ClusterPerturbation
from weka_ppdm.methods.perturbation.survey import Survey
from weka_ppdm.methods.rowwise import nearest, squared_lengths, transformed
from weka_ppdm.privacy.randomness import Randomness, RowRandomness

MOST_DRAWS = 30
MOST_REHEARSALS = 8
GOOD_AGREEMENT = 0.995
WEAK_STRENGTH = 0.5
# These are shares of an attribute's range.
LEAST_SPREAD = 0.01
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Shapes(Clustering):
    # For each cluster, a matrix L such that L L' is its covariance.
    factors: Floats
    # Two x attributes: the rows that hold each range's low and high end in place, and their values.
    anchor_rows: Integers
    anchor_values: Floats
    # Which of the rehearsed draws of the whole table is released.
    rehearsal: Integers


@dataclass(frozen=True, kw_only=True)
class GuardedRD(ClusterPerturbation[Shapes]):
    """Redraw each row inside its own cluster, so that SimpleKMeans finds the same clusters.

    A row's offset from its cluster's centre is replaced by noise of that cluster's shape, and is
    drawn again until it lies well clear of every other cluster.
    """

    name = "guarded-rd"
    fit_type = Shapes
    mixes_attributes = True
    remedy = "Raise the strength."

    strength: float = option(
        "How much of a row's offset from its centre is replaced by noise. At 1, all of it is.",
        default=1.0,
        above=0,
        at_most=1,
    )
    margin: float = option(
        "How far rows keep from the border between two clusters, as a share of the distance "
        "between their centres.",
        default=0.15,
        at_least=0,
        below=0.5,
    )

    def learn_from(self, source: Source, survey: Survey, randomness: Randomness) -> Shapes:
        partition, settled = self.clustering(survey, merge_identical=False)
        points = partition.scaled(survey.sample[partition.moved])
        # Merged outliers belong to no cluster here, so that they shape nothing that is released.
        members = np.where(settled, nearest(partition.centres, points), -1)
        factors = [
            _covariance_factor(points[:, members == cluster], survey.weights[members == cluster])
            for cluster in range(len(partition.centres))
        ]
        rows, values = anchors(partition, survey, members, randomness.keyed("anchors"))
        shapes = Shapes(
            **vars(partition),
            factors=np.array(factors),
            anchor_rows=rows,
            anchor_values=values,
            rehearsal=np.array(0),
        )
        if len(members) < survey.row_count or not 1 < len(partition.centres) == self.clusters:
            return shapes
        return self._rehearsed(shapes, source, members, survey.weights, randomness)

    def _rehearsed(
        self,
        shapes: Shapes,
        source: Source,
        members: Integers,
        weights: Floats,
        randomness: Randomness,
    ) -> Shapes:
        """Now and then all of SimpleKMeans's starts miss a draw's clusters. Then take another."""
        columns, tried = self.moved_columns(shapes.moved, source.header), []
        for rehearsal in range(MOST_REHEARSALS):
            candidate = replace(shapes, rehearsal=np.array(rehearsal))
            release = self.released(candidate, source, randomness, later=False)
            values = release.collect("Rehearsing").table.stack(columns)
            agreement = simple_kmeans.agreement(members, values, weights)
            if agreement >= GOOD_AGREEMENT:
                return candidate
            tried.append((agreement, candidate))
        return max(tried, key=lambda pair: pair[0])[1]

    def apply(self, fit: Shapes, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        if later:
            fit = replace(fit, anchor_rows=np.full_like(fit.anchor_rows, -1))
        return super().apply(fit, chunk, randomness, later)

    def move(self, fit: Shapes, values: Floats, randomness: RowRandomness) -> Floats:
        points, missing = fit.scaled(values), np.isnan(values)
        members = nearest(fit.centres, points)
        # The analyst sees the mean where a value is missing, so rows are judged with it in place.
        fixed = np.where(missing, points, np.nan)
        for rows, ends in zip(fit.anchor_rows, fit.anchor_values, strict=True):
            at = rows[:, None] == randomness.numbers.view(np.int64)
            np.copyto(fixed, ends[:, None], where=at & ~missing)
        for cluster in np.unique(members):
            rows = np.flatnonzero(members == cluster)
            points[:, rows] = self._redrawn(
                fit, cluster, points[:, rows], fixed[:, rows], randomness.take(rows)
            )
        return np.clip(fit.unscaled(points), fit.low[:, None], fit.high[:, None])

    def _redrawn(
        self, fit: Shapes, cluster: int, points: Floats, fixed: Floats, randomness: RowRandomness
    ) -> Floats:
        """New places for members of one cluster. Only where `fixed` is NaN is a value drawn."""
        centre = fit.centres[cluster][:, None]
        # `towards @ offset` is the share of the way to each other centre that an offset goes.
        lines = np.delete(fit.centres, cluster, axis=0).T - centre
        towards, limit = (lines / squared_lengths(lines)).T, 0.5 - self.margin

        def reach(offsets: Floats) -> Floats:
            return np.asarray(transformed(towards, offsets).max(axis=0, initial=0))

        kept = centre + math.sqrt(1 - self.strength**2) * (points - centre)
        free: Booleans = np.isnan(fixed)
        result, pending = fixed.copy(), np.arange(points.shape[1])
        for attempt in range(MOST_DRAWS):
            normal = randomness.take(pending).normal(f"draw {fit.rehearsal}.{attempt}", len(points))
            drawn = kept[:, pending] + transformed(self.strength * fit.factors[cluster], normal)
            drawn = np.where(free[:, pending], np.clip(drawn, 0, 1), fixed[:, pending])
            result[:, pending] = drawn
            clipped_back = (np.abs(drawn - points[:, pending]) < ROUNDING).all(axis=0)
            pending = pending[clipped_back | (reach(drawn - centre) >= limit)]
            if not len(pending):
                return result
        offsets = result[:, pending] - centre
        # A random share, or these rows would pile up on the margin.
        share = 1 - 0.2 * randomness.take(pending).uniform("shrink", 1)[0]
        result[:, pending] = centre + offsets * share * limit / np.maximum(reach(offsets), limit)
        return result

    def exposures(self, fit: Shapes, names: tuple[str, ...]) -> list[str]:
        spreads = np.linalg.norm(fit.factors, axis=2)
        caveats = [
            f"It keeps the clustering for k = {self.clusters} only, and makes it look crisper than "
            "it was.",
            "It reveals each row's cluster, and each cluster's centre, spread and correlations.",
            "It keeps each attribute's range, and clipping reveals its ends: an extreme value, "
            "such as the highest salary, is not hidden.",
            "An attribute that is constant within a cluster stays all but as it was there.",
            *exposed(
                "Within a cluster, little varies in {}: count those values as unprotected.",
                names,
                (spreads < 2 * LEAST_SPREAD).any(axis=0),
            ),
            *self.cluster_caveats(fit),
        ]
        if self.strength < 1:
            verdict = ": count the rows as unprotected" if self.strength < WEAK_STRENGTH else ""
            kept = math.sqrt(1 - self.strength**2)
            caveats.append(f"Each row keeps {kept:.0%} of its offset from its centre{verdict}.")
        return caveats


def _covariance_factor(points: Floats, weights: Floats) -> Floats:
    covariance = np.atleast_2d(np.cov(points, aweights=weights, ddof=0))
    # Without some spread, a cluster of identical rows would come out as it went in.
    flat = np.flatnonzero(np.diag(covariance) < ROUNDING**2)
    covariance[flat, flat] = LEAST_SPREAD**2
    # Few rows span a flat, from which some of a row's values would give the rest away.
    shrinkage = len(points) / sum(points.shape)
    covariance = (1 - shrinkage) * covariance + shrinkage * np.diag(np.diag(covariance))
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0)))
