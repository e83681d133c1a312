"""Whether a release keeps the clusters of the original."""

from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import ORDERED
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import pairing
from weka_ppdm.evaluation.alignment.variables import LARGEST_VALUE, Coded, sampled
from weka_ppdm.evaluation.figures import Figures, NotMeasuredError
from weka_ppdm.evaluation.utility import centres, clustering
from weka_ppdm.evaluation.utility.centres import Clustered
from weka_ppdm.support.errors import notify, quoted

MOST_CLUSTERED_ROWS = 20_000


class ClusterComparison:
    def __init__(self, table: Table, original: Coded, clusters: int, restarts: int) -> None:
        self._table, self._original = table, original
        self._clusters, self._restarts = clusters, restarts
        self._class = pairing.nominal_class(table.header)
        self._clusterings: dict[tuple[object, ...], Clustered] = {}

    def values(self, released: Table, new: Coded, names: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Each table as rows x attributes, with its middle for a range."""
        if not names:
            if any(one.ordered for one in new.variables.values()):
                raise NotMeasuredError(
                    "no protected attribute is a number or a date. Name others with --attributes"
                )
            raise NotMeasuredError("the tables share no attribute of numbers or dates")
        _check_size(self._table, names, "original")
        _check_size(released, names, "release")
        before = [self._original.variables[name].values for name in names]
        after = [new.variables[name] for name in names]
        middles = [one.values if one.middles is None else one.middles for one in after]
        return np.array(before).T, np.array(middles).T

    def judge(
        self,
        key: tuple[object, ...],
        old: Floats,
        new: Floats,
        rows: Coded,
        sources: Integers | None,
    ) -> Figures:
        """`key` names what `old` holds, so that each form of it is clustered once."""
        if self._clusters > len(old):
            raise NotMeasuredError(
                f"there are more clusters ({self._clusters:,}) than original rows ({len(old):,})"
            )
        most = max(MOST_CLUSTERED_ROWS, self._clusters)
        old_rows, new_rows = sampled(len(old), most), sampled(len(new), most)
        if sources is not None and len(new) == len(old):
            # The same people in both samples, so that no change is due to the sampling.
            new_rows = np.flatnonzero(np.isin(sources, old_rows))
        if key not in self._clusterings:
            self._clusterings[key] = self._cluster(old, self._original, old_rows, "original")
        before, after = self._clusterings[key], self._cluster(new, rows, new_rows, "release")
        classes, classes_after = self._classes(rows, sources)
        figures: Figures = {
            "cluster_sample": most if max(len(old), len(new)) > most else None,
            **centres.fit(before, after),
            "accuracy_before": clustering.class_accuracy(classes, before.members),
            "accuracy_after": clustering.class_accuracy(classes_after, after.members),
            "scatter": centres.scatter(before, after, sources),
        }
        if sources is not None:
            paired = before.members[sources]
            figures["agreement"] = clustering.matched_share(paired, after.members)
            figures["adjusted_rand"] = clustering.adjusted_rand(paired, after.members)
        return figures

    def _cluster(self, values: Floats, rows: Coded, sample: Integers, role: str) -> Clustered:
        part, weights = values[sample], rows.weights[sample]
        members = clustering.simple_kmeans(
            replace(Table.from_numpy(part), weights=weights),
            min(self._clusters, len(part)),
            self._restarts,
            f"SimpleKMeans on the {role}",
        )
        if (found := len(np.unique(members))) < self._clusters:
            notify(f"SimpleKMeans found only {found} of {self._clusters} clusters in the {role}.")
        clustered = Clustered(part, weights, members)
        return clustered if len(part) == len(values) else clustered.extended(values, rows.weights)

    def _classes(self, new: Coded, sources: Integers | None) -> tuple[Floats | None, Floats | None]:
        """The class of each original row and of each released row: the true one, if it is known."""
        if self._class is None:
            return None, None
        classes, own = self._original.variables[self._class].values, new.variables.get(self._class)
        if sources is not None:
            return classes, classes[sources]
        return classes, None if own is None else own.values


def _check_size(table: Table, names: tuple[str, ...], role: str) -> None:
    for name in names:
        index = table.header.positions.get(name)
        if index is None or table.header.attributes[index].kind not in ORDERED:
            continue
        column = table.columns[index]
        if len(rows := np.flatnonzero(np.abs(column) > LARGEST_VALUE)):
            raise NotMeasuredError(
                f"row {rows[0] + 1:,} of the {role} has {column[rows[0]]:g} for {quoted(name)}, "
                "which is too large to measure distances with"
            )
