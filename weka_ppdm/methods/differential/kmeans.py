"""Differentially private k-means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Columns, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.option_text import text_for
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.auto import auto
from weka_ppdm.methods.differential.base import Box, CentralScheme
from weka_ppdm.methods.differential.cube import Cube, into_cube
from weka_ppdm.methods.differential.papers import from_paper
from weka_ppdm.methods.learner import Learner
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.search import histograms
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Later
from weka_ppdm.support.errors import aligned


@dataclass(frozen=True, eq=False)
class Centres(Box):
    # Clusters x attributes, in the data's units.
    centroids: Floats
    sizes: Floats


@dataclass(frozen=True, kw_only=True)
class DPKMeans(CentralScheme[Centres], Learner[Centres], Method[Centres]):
    """Find k-means centres with differential privacy.

    The release has one row for each centre, with its noisy size as the row's weight. By default it
    uses the numeric attributes but the class, each scaled by its bounds.
    """

    name = "dp-kmeans"
    weka_package = "weka.clusterers"
    pairs_rows = False
    later_rows = Later.CLUSTER
    fit_type = Centres
    usable = ORDERED

    clusters: int = option("The number of centres.", default=2, at_least=1, at_most=1000)
    algorithm: Literal["auto", "lloyd", "subsets", "plusplus", "grid", "outliers"] = option(
        "auto is the most accurate. The others are readings of papers.", default="auto"
    )
    schedule: Literal["uniform", "halving"] = option(
        "How the papers' algorithms share epsilon over their rounds.", default="uniform"
    )

    def default_attributes(self, header: Header) -> list[int]:
        return [index for index in header.of_kind(Kind.NUMERIC) if index != header.class_index]

    def state_header(self, header: Header) -> Header:
        return super().state_header(header).with_class(None)

    def learn(self, source: Source, randomness: Randomness) -> Centres:
        budget = Budget.paying(self.cost, randomness.keyed("budget"))
        bounds = self.given_bounds(source)
        if (unknown := np.isnan(bounds[0])).any():
            count, budget = self.counted(source, budget)
            own, budget = budget.take(self.share_for_bounds(unknown.sum(), budget, count))
            columns = list(compress(self.covered(source.header), unknown))
            found = histograms(source, columns, bounds[:, unknown], own, count)
            bounds[:, unknown] = np.transpose([one.bounds for one in found])
        self.notify_clipped(source, bounds)
        return self._centres(source, Box(bounds, unknown), budget)

    def _centres(self, source: Source, box: Box, budget: Budget) -> Centres:
        cube = Cube(source, self.covered(source.header), box.bounds)
        random = budget.randomness.generator("public choices")
        if self.algorithm == "auto":
            centres, sizes = auto(cube, self.clusters, budget, random)
        else:
            halving = self.schedule == "halving"
            centres, sizes = from_paper(
                self.algorithm, cube, self.clusters, budget, random, halving=halving
            )
        low, high = box.bounds
        centroids = np.clip(low + (centres + 1) / 2 * (high - low), low, high)
        return Centres(**vars(box), centroids=centroids, sizes=np.rint(sizes))

    def target(self, fit: Centres, header: Header) -> Attribute:
        labels = tuple(f"cluster{number + 1}" for number in range(self.clusters))
        return Attribute("cluster", Kind.NOMINAL, labels)

    def likeliest(self, fit: Centres, rows: Table) -> Integers:
        centres = into_cube(fit.centroids.T.copy(), fit.bounds).T
        return nearest(centres, into_cube(self.public_values(rows), fit.bounds))

    def chances(self, fit: Centres, rows: Table) -> Floats:
        return np.eye(self.clusters)[self.likeliest(fit, rows)]

    def described(self, fit: Centres, header: Header) -> str:
        def text(attribute: Attribute, value: float) -> str:
            return text_for(attribute, value) if attribute.kind is Kind.DATE else f"{value:.6g}"

        rows = [
            [*map(text, header.attributes, centre), f"{size:.0f}"]
            for centre, size in zip(fit.centroids, fit.sizes, strict=True)
        ]
        return aligned([[*header.names, "noisy size"], *rows])

    def released(self, fit: Centres, source: Source, randomness: Randomness, later: bool) -> Source:
        if later:
            return super().released(fit, source, randomness, later)
        header = self.output_header(source.header)
        return LocalSource.of(Table(header, Columns.of(list(fit.centroids.T)), fit.sizes))

    def fitted_header(self, fit: Centres, header: Header, later: bool) -> Header:
        return replace(self.output_header(header), attributes=(self.target(fit, header),))

    def apply(self, fit: Centres, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        header = self.fitted_header(fit, chunk.table.header, later)
        return Table(header, Columns.of([self.likeliest(fit, chunk.table).astype(float)]))

    def caveats(self, fit: Centres, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        yield (
            "It covers the centres and their noisy sizes, which are the rows' weights. The cluster "
            "of a given row, and any score on the raw rows, are not private."
        )
