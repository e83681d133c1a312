"""Geometric perturbation: Y = R X + t + noise."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.perturbation import gaussian
from weka_ppdm.methods.perturbation.base import Displacing, Fitted, exposed
from weka_ppdm.methods.perturbation.survey import Survey, values_of
from weka_ppdm.methods.rowwise import transformed
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Alike, Citation

# An attribute with this share of the total variance shows through every mixture.
DOMINANT_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Motion(Fitted):
    mean: Floats
    units: Floats
    rotation: Floats
    translation: Floats
    least_noise: Floats
    dominant: Booleans


@dataclass(frozen=True, kw_only=True)
class GeometricPerturbation(Displacing[Motion], gaussian.Gaussian):
    """Rotate and shift all rows by one secret motion, then add Gaussian noise.

    The motion keeps the distances between rows, but each attribute becomes a mixture of all.
    """

    name = "geometric"
    citation = Citation(
        authors="Keke Chen and Gordon Sun and Ling Liu",
        year=2007,
        title="Towards attack-resilient geometric data perturbation",
        venue="SIAM International Conference on Data Mining",
    )
    fit_type = Motion
    mixes_attributes = True
    changes_passed_rows = True

    variance: float | None = gaussian.variance_option(at_least=0)

    def learn_from(self, source: Source, survey: Survey, randomness: Randomness) -> Motion:
        count = len(survey.mean)
        draws = randomness.keyed("motion").series(count)
        # With the signs of R's diagonal, Q is uniform over the orthogonal matrices.
        q, r = np.linalg.qr(draws.normal("rotation", count))
        units = self.units(survey)
        # The shift is as large as the values, or it would not hide where they lie.
        size = float(np.linalg.norm(np.hypot(survey.mean, survey.deviation) / units)) or 1.0
        translation = size * draws.normal("translation", 1)[0]
        rotation = q * np.sign(np.diag(r))
        if (target := source.header.class_index) in (covered := self.covered(source.header)):
            # A class that was mixed with the rest could not be predicted, so it gets only noise.
            at, others = covered.index(target), np.array(covered) != target
            q, r = np.linalg.qr(draws.normal("rotation", count)[np.ix_(others, others)])
            rotation = np.diag(units)
            rotation[np.ix_(others, others)], translation[at] = q * np.sign(np.diag(r)), 0
        variances = np.where(translation, survey.deviation / units, 0) ** 2
        return Motion(
            moved=np.full(count, True),
            mean=survey.mean,
            units=units,
            rotation=rotation,
            translation=translation,
            least_noise=gaussian.least_noise(survey, units),
            dominant=variances > DOMINANT_SHARE * variances.sum(),
        )

    def passed(self, fit: Motion, source: Source) -> Source:
        """A model that was trained on turned rows must be tested on turned rows."""
        columns, header = self.covered(source.header), self.output_header(source.header)

        def turn(chunk: Chunk) -> Table:
            before = values_of(chunk, columns)
            after = np.where(np.isnan(before), np.nan, self._turned(fit, before))
            return chunk.table.with_columns(dict(zip(columns, after, strict=True)), header)

        return source.map(turn, header)

    def released_alike(
        self, fit: Motion, source: Source, randomness: Randomness, later: bool, alike: Alike
    ) -> Source:
        """Once turned, no attribute is constant. Round noise may as well come before the turn."""
        if not self.deviation:
            return self.released(fit, source, randomness, later)
        columns = self.covered(source.header)

        def noisy(chunk: Chunk) -> Table:
            draws = randomness.keyed("apply").for_rows(chunk, columns).normal("noise", len(columns))
            values = values_of(chunk, columns) + self.deviation * draws * fit.units[:, None]
            return chunk.table.with_columns(dict(zip(columns, values, strict=True)))

        return self.passed(fit, alike(noisy, source.header))

    def _turned(self, fit: Motion, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), fit.mean[:, None], values)
        rotated = transformed(fit.rotation, filled / fit.units[:, None])
        return rotated + fit.translation[:, None]

    def move(self, fit: Motion, values: Floats, randomness: RowRandomness) -> Floats:
        noise = self.deviation * randomness.normal("noise", len(values))
        # Only a class is not shifted, and it stays in its own units.
        return self._turned(fit, values) + noise * np.where(fit.translation, 1, fit.units)[:, None]

    def exposures(self, fit: Motion, names: tuple[str, ...]) -> list[str]:
        return [
            "Whoever knows a few original rows (one more than there are attributes), or only the "
            "data's distribution, can undo the motion. Then only the noise is left, if any.",
            *self.noise_caveats(fit.least_noise, names),
            *exposed(
                "Nearly all of the variance is in {}, so the release shows it but for a factor and "
                "a shift: count it as unprotected.",
                names,
                fit.dominant,
            ),
            f"Distances between complete rows{', in standard deviations,' * self.is_scaled} are "
            "kept up to the noise, so an outlier stays an outlier.",
            "The attributes keep their names but not their meaning: each is a mixture of all.",
            *exposed(
                "The class, {}, is not mixed in: it gets only the noise.",
                names,
                fit.translation == 0,
            ),
        ]
