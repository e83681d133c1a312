"""Differentially private k-means."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Columns, Floats
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.auto import auto
from weka_ppdm.methods.differential.base import Box, CentralMethod
from weka_ppdm.methods.differential.cube import Cube, into_cube
from weka_ppdm.methods.differential.papers import from_paper
from weka_ppdm.methods.method import Promise
from weka_ppdm.methods.rowwise import nearest
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.traits import Later, RowRelation, SchemeKind


@dataclass(frozen=True, eq=False)
class Centres(Box):
    # Clusters x attributes, in the data's units.
    centroids: Floats
    sizes: Floats


@dataclass(frozen=True, kw_only=True)
class DPKMeans(CentralMethod[Centres]):
    """Find k-means centres with differential privacy.

    The release has one row for each centre, with its noisy size as the row's weight. By default it
    uses the numeric attributes but the class, each scaled by its bounds.
    """

    name = "dp-kmeans"
    role = SchemeKind.CLUSTERER
    row_relation = RowRelation.NEW
    later_rows = Later.CLUSTER
    _model_type = Centres
    _usable = ORDERED

    clusters: int = option("The number of centres.", default=2, at_least=1, at_most=1000)
    algorithm: Literal["auto", "lloyd", "subsets", "plusplus", "grid", "outliers"] = option(
        "auto is the most accurate. The others are readings of papers.", default="auto"
    )
    schedule: Literal["uniform", "halving"] = option(
        "How the papers' algorithms share epsilon over their rounds.", default="uniform"
    )

    def _default_attributes(self, header: Header) -> list[int]:
        return [index for index in header.of_kind(Kind.NUMERIC) if index != header.class_index]

    def _state_header(self, header: Header) -> Header:
        return super()._state_header(header).with_class(None)

    def _fit(self, source: Source, randomness: Randomness) -> Centres:
        box, budget = self._box(source, randomness)
        return self._centres(source, box, budget)

    def _centres(self, source: Source, box: Box, budget: Budget) -> Centres:
        cube = Cube(source, self._covered(source.header), box.bounds)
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

    def _first_rows(self, model: Centres, source: Source, randomness: Randomness) -> Source:
        header = self._output_header(source.header)
        return LocalSource.of(Table(header, Columns.of(list(model.centroids.T)), model.sizes))

    def _later_header(self, model: Centres, header: Header) -> Header:
        labels = tuple(f"cluster{number + 1}" for number in range(self.clusters))
        cluster = Attribute("cluster", Kind.NOMINAL, labels)
        return replace(self._output_header(header), attributes=(cluster,))

    def _apply(self, model: Centres, chunk: Chunk, randomness: RowRandomness) -> Table:
        centres = into_cube(model.centroids.T.copy(), model.bounds).T
        members = nearest(centres, into_cube(self._values(chunk), model.bounds))
        header = self._later_header(model, chunk.table.header)
        return Table(header, Columns.of([members.astype(float)]))

    def _promise(self, model: Centres, header: Header, *, later: bool) -> Promise:
        promise = super()._promise(model, header, later=later)
        caveat = (
            "It covers the centres and their noisy sizes, which are the rows' weights. The cluster "
            "of a given row, and any score on the raw rows, are not private."
        )
        return replace(promise, caveats=(*promise.caveats, caveat))
