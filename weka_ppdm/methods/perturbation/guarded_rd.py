"""Guarded RD: redraw each row inside its cluster, clear of every other cluster."""

import math
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.columns import Booleans, Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.perturbation import simple_kmeans
from weka_ppdm.methods.perturbation.clustered import ClusterPerturbation, Partition
from weka_ppdm.methods.perturbation.survey import SAMPLE_ROWS, Survey
from weka_ppdm.methods.rowwise import nearest, squared_lengths, transformed
from weka_ppdm.parameters import option
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.table import Table

MOST_DRAWS = 30
MOST_REHEARSALS = 8
GOOD_AGREEMENT = 0.995
# These are shares of an attribute's range.
LEAST_SPREAD = 0.01
ROUNDING = 1e-12
# An anchor falls short of its range's end by up to this share of the way from its centre.
ANCHOR_BLUR = 0.1


@dataclass(frozen=True, eq=False)
class Shapes(Partition):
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
    _model_type = Shapes
    _mixes_attributes = True
    _remedy = "Raise the strength."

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

    def _learn(self, source: Source, survey: Survey, randomness: Randomness) -> Shapes:
        partition = self._partition(survey, merge_identical=False)
        points = partition.scaled(survey.sample[partition.moved])
        members = nearest(partition.centres, points)
        factors = [
            _covariance_factor(points[:, members == cluster], survey.weights[members == cluster])
            for cluster in range(len(partition.centres))
        ]
        rows, values = _anchors(partition, survey, points, members, randomness.keyed("anchors"))
        shapes = Shapes(
            **vars(partition),
            factors=np.array(factors),
            anchor_rows=rows,
            anchor_values=values,
            rehearsal=np.array(0),
        )
        if survey.row_count > SAMPLE_ROWS or len(partition.centres) == 1:
            return shapes
        # Now and then SimpleKMeans's starts all miss the clusters of a draw. The owner can tell.
        rehearsed = []
        for rehearsal in range(MOST_REHEARSALS):
            candidate = replace(shapes, rehearsal=np.array(rehearsal))
            release = self._applied(candidate, source, randomness).collect("Rehearsing").table
            drawn = release.stack(self._moved_columns(shapes.moved, source.header))
            rehearsed.append((simple_kmeans.agreement(members, drawn, survey.weights), candidate))
            if rehearsed[-1][0] >= GOOD_AGREEMENT:
                break
        return max(rehearsed, key=lambda pair: pair[0])[1]

    def _apply_later(self, model: Shapes, chunk: Chunk, randomness: RowRandomness) -> Table:
        without_anchors = replace(model, anchor_rows=np.full_like(model.anchor_rows, -1))
        return super()._apply_later(without_anchors, chunk, randomness)

    def _move(self, model: Shapes, values: Floats, randomness: RowRandomness) -> Floats:
        points, missing = model.scaled(values), np.isnan(values)
        members = nearest(model.centres, points)
        # The analyst sees the mean where a value is missing, so rows are judged with it in place.
        fixed = np.where(missing, points, np.nan)
        for rows, anchors in zip(model.anchor_rows, model.anchor_values, strict=True):
            at = rows[:, None] == randomness.numbers.view(np.int64)
            np.copyto(fixed, anchors[:, None], where=at & ~missing)
        for cluster in np.unique(members):
            rows = np.flatnonzero(members == cluster)
            points[:, rows] = self._redrawn(
                model, cluster, points[:, rows], fixed[:, rows], randomness.take(rows)
            )
        return np.clip(model.unscaled(points), model.low[:, None], model.high[:, None])

    def _redrawn(
        self, model: Shapes, cluster: int, points: Floats, fixed: Floats, randomness: RowRandomness
    ) -> Floats:
        """New places for members of one cluster. Only where `fixed` is NaN is a value drawn."""
        centre = model.centres[cluster][:, None]
        # `towards @ offset` is the share of the way to each other centre that an offset goes.
        lines = np.delete(model.centres, cluster, axis=0).T - centre
        towards, limit = (lines / squared_lengths(lines)).T, 0.5 - self.margin

        def reach(offsets: Floats) -> Floats:
            return np.asarray(transformed(towards, offsets).max(axis=0, initial=0))

        kept = centre + math.sqrt(1 - self.strength**2) * (points - centre)
        free: Booleans = np.isnan(fixed)
        result, pending = fixed.copy(), np.arange(points.shape[1])
        for attempt in range(MOST_DRAWS):
            normal = randomness.take(pending).normal(
                f"draw {model.rehearsal}.{attempt}", len(points)
            )
            drawn = kept[:, pending] + transformed(self.strength * model.factors[cluster], normal)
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

    def _caveats(self, model: Shapes, names: tuple[str, ...]) -> list[str]:
        return [
            f"It keeps the clustering for k = {self.clusters} only, and makes it look crisper than "
            "it was.",
            "It reveals each row's cluster, and each cluster's centre and spread.",
            "It keeps each attribute's range, and clipping reveals its ends: an extreme value, "
            "such as the highest salary, is not hidden.",
            "An attribute that is constant within a cluster stays all but as it was there.",
            *self._cluster_caveats(model),
        ]


def _covariance_factor(points: Floats, weights: Floats) -> Floats:
    covariance = np.atleast_2d(np.cov(points, aweights=weights, ddof=0))
    # Without some spread, a cluster of identical rows would come out as it went in.
    flat = np.flatnonzero(np.diag(covariance) < ROUNDING**2)
    covariance[flat, flat] = LEAST_SPREAD**2
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0)))


def _anchors(
    partition: Partition, survey: Survey, points: Floats, members: Integers, randomness: Randomness
) -> tuple[Integers, Floats]:
    """Hand each end of each range, blurred, to a random row of the cluster that had it.

    Gaussian noise never reaches the end of a long tail. SimpleKMeans scales by the ranges, so it
    would weigh the attributes anew and find other clusters.
    """
    seen = survey.seen[partition.moved]
    rows, values = np.full((2, len(points)), -1), np.zeros((2, len(points)))
    for end, extremes in enumerate([points.argmin(axis=1), points.argmax(axis=1)]):
        picks, blurs = randomness.series(len(points)).uniform(f"end {end}", 2)
        for attribute, cluster in enumerate(members[extremes]):
            if len(candidates := np.flatnonzero((members == cluster) & seen[attribute])):
                picked = candidates[int(picks[attribute] * len(candidates))]
                rows[end, attribute] = survey.row_numbers[picked]
                way_back = partition.centres[cluster, attribute] - end
                values[end, attribute] = end + ANCHOR_BLUR * blurs[attribute] * way_back
    return rows, values
