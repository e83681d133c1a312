"""Drawing rows from their cells until each lies well inside its own cluster."""

import math
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.perturbation.guarded.copulas import ranked_in
from weka_ppdm.methods.perturbation.guarded.fit import Condensation
from weka_ppdm.methods.rowwise import squared_distances
from weka_ppdm.privacy.randomness import RowRandomness

# After the plain draws, each one is pulled a step further towards its centre.
PLAIN_DRAWS, PULLED_DRAWS = 10, 20


@dataclass(frozen=True, eq=False)
class Guard:
    fit: Condensation
    strength: float
    margin: float

    def redrawn(
        self,
        values: Floats,
        clusters: Integers,
        classes: Integers,
        cells: Integers,
        fixed: Floats,
        randomness: RowRandomness,
        *,
        stratified: bool,
    ) -> Floats:
        """New values for attributes x rows, or those that are `fixed`.

        `stratified` draws fill a cell's bins evenly, so they need all of its rows at once.
        """
        from scipy.special import ndtr, ndtri

        fit, kept = self.fit, math.sqrt(1 - self.strength**2)
        own = kept * ndtri(fit.shares_of(cells, values)) if kept else None
        result, pending = np.empty(values.shape), np.arange(len(cells))
        gaps = np.empty(0)
        for attempt in range(PLAIN_DRAWS + PULLED_DRAWS + 1):
            draws, name = randomness.take(pending), f"draw {attempt}"
            scores = fit.scores(cells[pending], draws, name)
            evenly = stratified and not attempt
            scores = fit.matched(scores, cells) if evenly else scores
            scores = scores if own is None else self.strength * scores + own[:, pending]
            if evenly:
                shares = _evened(scores, cells, draws.uniform("jitter", len(scores)))
            else:
                shares = ndtr(scores)
            # Gaps are drawn once. They count as the mean, so the guard would thin them out.
            gaps = gaps if attempt else shares[len(values) :].copy()
            shares[len(values) :] = gaps[:, pending]
            drawn, exact = fit.values_at(cells[pending], shares, fit.compact_dates)
            drawn = np.where(exact, drawn, fit.rounded(drawn))
            if (pull := (attempt - PLAIN_DRAWS) / PULLED_DRAWS) > 0:
                luck = draws.uniform(f"pull {attempt}", len(drawn))
                drawn = self._pulled(drawn, exact, clusters[pending], pull, luck)
            if pull < 1 and not np.isnan(anchors := fixed[:, pending]).all():
                drawn = np.where(np.isnan(anchors), drawn, anchors)
            result[:, pending] = drawn
            # Where nearly every combination is somebody's, in the end only a row's own is avoided.
            plain = attempt < PLAIN_DRAWS
            copied = fit.copies_a_unique_row(drawn) & plain
            same = np.flatnonzero(
                ((drawn == (old := values[:, pending])) | (np.isnan(drawn) & np.isnan(old))).all(
                    axis=0
                )
            )
            labelled = np.vstack([old[:, same], classes[pending[same]]])
            copied[same] |= ~fit.are_shared(labelled if plain else old[:, same])
            pending = pending[copied | ~self._is_clear(drawn, clusters[pending])]
            if not len(pending):
                break
        return result

    def _is_clear(self, values: Floats, clusters: Integers) -> Booleans:
        """Whether each row is less than 0.5 - margin of the way to every other centre."""
        fit, distances = self.fit, self.fit.distances(values)
        apart = squared_distances(fit.centres, fit.centres.T, fit.nominal)
        leads = distances - distances[clusters, np.arange(len(clusters))]
        least = 2 * self.margin * apart + 1e-12 * (apart > 0)
        return np.asarray((leads >= least[:, clusters]).all(axis=0))

    def _pulled(
        self, values: Floats, exact: Booleans, clusters: Integers, pull: float, luck: Floats
    ) -> Floats:
        """Quantities go a share of the way. Labels, spikes and gaps give way with that chance."""
        fit = self.fit
        centres = fit.unscaled(fit.centres.T)[:, clusters]
        jumps = np.isnan(values) | fit.nominal[:, None]
        moved = fit.rounded(np.where(jumps, centres, values + pull * (centres - values)))
        stays = (exact | jumps) & (luck >= np.where(np.isnan(values), pull**3, pull))
        return np.where(stays | fit.compact_dates[:, None], values, moved)


def _evened(scores: Floats, cells: Integers, jitter: Floats) -> Floats:
    """Quantiles in the order of the scores, one in each equal part: a Latin hypercube."""
    sizes = np.bincount(cells)
    places = np.arange(len(cells)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    ranks = np.empty(scores.shape)
    for at, row in enumerate(scores):
        ranks[at, ranked_in(cells, row)] = places
    return np.asarray((ranks + jitter) / sizes[cells])
