"""A folder of data sets for k-means, and the scores of centres on them.

As in the literature, each attribute's range is taken to be public. With real people it is not.
"""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans

import weka_ppdm as ppdm
from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.evaluation.utility.centres import assigned


@dataclass(frozen=True, eq=False)
class DataSet:
    name: str
    table: ppdm.Table
    clusters: int
    # Of the numeric attributes that vary.
    bounds: dict[str, tuple[float, float]]

    @classmethod
    def read(cls, path: Path, clusters: int | None = None) -> "DataSet":
        """k is `clusters`, else the folder's anchors' own, else the number of classes, else 2."""
        try:
            table = ppdm.read(path)
        except ppdm.PPDMError as error:
            sys.exit(str(error))
        header, bounds = table.header, {}
        for index in header.of_kind(Kind.NUMERIC) if len(table) else ():
            low, high = np.fmin.reduce(table.columns[index]), np.fmax.reduce(table.columns[index])
            if low < high:
                bounds[header.names[index]] = float(low), float(high)
        if not bounds:
            sys.exit(f"{path} has no numeric attribute that varies.")
        listed = {row["dataset"]: int(row["k"]) for row in anchors(path.parent)}
        labels = () if header.class_index is None else header.attributes[header.class_index].labels
        name = path.name.partition(".")[0]
        return cls(name, table, clusters or listed.get(name) or max(2, len(labels)), bounds)

    def points(self, table: ppdm.Table | None = None) -> Floats:
        """The rows, or a release's, in [-1, 1]^d. A missing value stands in the middle."""
        values = (self.table if table is None else table).to_numpy(list(self.bounds))
        low, high = np.transpose(list(self.bounds.values()))
        return np.asarray(np.nan_to_num(2 * (values - low) / (high - low) - 1))

    def private_centres(self, **options: Any) -> Floats:
        method = ppdm.DPKMeans(
            clusters=self.clusters, bounds=self.bounds, attributes=list(self.bounds), **options
        )
        return self.points(method.protect(self.table).table)

    def plain_centres(self, table: ppdm.Table | None = None) -> Floats:
        """The best of ten runs of k-means++ on the rows, or on a release."""
        model = KMeans(self.clusters, n_init=10, random_state=0).fit(self.points(table))
        return np.asarray(model.cluster_centers_)

    def nicv(self, centres: Floats) -> float:
        return assigned(self.points(), centres)[1]


def anchors(folder: Path) -> list[dict[str, str]]:
    """The rows of anchors.tsv: other implementations' NICV, by dataset, k, epsilon and method."""
    if not (path := folder / "anchors.tsv").exists():
        return []
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def f_measure(plain: Integers, private: Integers) -> float:
    """Each plain cluster's best F1 against a private cluster, weighted by its size."""
    counts = np.zeros((plain.max() + 1, private.max() + 1))
    np.add.at(counts, (plain, private), 1)
    sizes = counts.sum(axis=1)
    scores = 2 * counts / np.maximum(sizes[:, None] + counts.sum(axis=0), 1)
    return float(np.average(scores.max(axis=1), weights=sizes))
