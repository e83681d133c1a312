"""Whether a release keeps the clusters of the original."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment import pairing
from weka_ppdm.evaluation.alignment.variables import LARGEST_VALUE, Coded, coded, sampled
from weka_ppdm.evaluation.figures import Figures, NotMeasuredError
from weka_ppdm.evaluation.utility import centres, clustering
from weka_ppdm.evaluation.utility.centres import Clustered
from weka_ppdm.methods.cluster_count import chosen_clusters
from weka_ppdm.methods.perturbation.survey import MOST_WHOLE_ROWS
from weka_ppdm.methods.simple_kmeans import Normalised
from weka_ppdm.support.errors import Notice, notify, quoted

MOST_CLUSTERED_ROWS = 20_000
OTHER_CLUSTERS = 2, 5, 8
_ROWS_FOR_OTHERS = 2_000
_FEWEST_ROWS = 5


class TablePair(NamedTuple):
    names: tuple[str, ...]
    # What positions were unwrapped on, if any were.
    surface: object
    # Rows x attributes.
    old: Floats
    new: Floats
    rows: Coded
    sources: Integers | None


def clusters_for(table: Table) -> int:
    """The k that an evaluation chooses where a release covers every attribute."""
    rows = coded(table)
    names = pairing.clustered_attributes(table.header, rows, None, None)
    if not (names and len(table)):
        return 1
    values = np.array([rows.variables[name].values for name in names])
    return ClusterComparison(table, rows, restarts=1).chosen(names, values.T)


class ClusterComparison:
    def __init__(self, table: Table, original: Coded, restarts: int) -> None:
        self._table, self._original = table, original
        self._restarts = restarts
        self._class = pairing.nominal_class(table.header)
        self._clusterings: dict[tuple[object, ...], Clustered] = {}

    def values(self, released: Table, new: Coded, names: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Each table as rows x attributes, with its middle for a range."""
        if not names:
            if new.variables.keys() - {self._class}:
                raise NotMeasuredError("no protected attribute can be clustered. See --attributes")
            raise NotMeasuredError("the tables share no attribute to cluster")
        _check_size(self._table, names, "original")
        _check_size(released, names, "release")
        before = [self._original.variables[name].values for name in names]
        after = [new.variables[name] for name in names]
        middles = [one.values if one.middles is None else one.middles for one in after]
        return np.array(before).T, np.array(middles).T

    def nominal(self, names: tuple[str, ...]) -> Booleans:
        return np.array([not self._original.variables[name].ordered for name in names], bool)

    def chosen(self, names: tuple[str, ...], old: Floats) -> int:
        return chosen_clusters(Normalised.of(old.T, self.nominal(names), self._original.weights))

    def at_others(self, clusters: int, pair: TablePair) -> dict[int, float]:
        """The NICV ratio of an analyst who looks for another number of clusters."""
        ratios = {}
        for count in OTHER_CLUSTERS:
            if count != clusters and _FEWEST_ROWS * count <= min(len(pair.old), len(pair.new)):
                with warnings.catch_warnings(action="ignore", category=Notice):
                    both = self._both(count, pair, _ROWS_FOR_OTHERS, extended=False)
                ratios[count] = centres.fit(*both, agreement=False).get("nicv_ratio")
        return {count: ratio for count, ratio in ratios.items() if ratio is not None}

    def judge(self, clusters: int, pair: TablePair) -> Figures:
        old, new, rows, sources = pair.old, pair.new, pair.rows, pair.sources
        if clusters > len(old):
            raise NotMeasuredError(
                f"there are more clusters ({clusters:,}) than original rows ({len(old):,})"
            )
        # As far as the RD methods take all the rows, since a sample has other optima.
        whole = max(len(old), len(new)) <= MOST_WHOLE_ROWS
        most = max(MOST_WHOLE_ROWS if whole else MOST_CLUSTERED_ROWS, clusters)
        before, after = self._both(clusters, pair, most, extended=True)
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

    def _both(
        self, clusters: int, pair: TablePair, most: int, *, extended: bool
    ) -> tuple[Clustered, Clustered]:
        old_rows, new_rows = sampled(len(pair.old), most), sampled(len(pair.new), most)
        if pair.sources is not None and len(pair.new) == len(pair.old):
            # The same people in both samples, so that no change is due to the sampling.
            new_rows = np.flatnonzero(np.isin(pair.sources, old_rows))

        def cluster(values: Floats, weights: Floats, sample: Integers, role: str) -> Clustered:
            part, nominal = values[sample], self.nominal(pair.names)
            table = replace(_as_table(part, nominal), weights=weights[sample])
            doing = f"SimpleKMeans on the {role}"
            members = clustering.simple_kmeans(
                table, min(clusters, len(part)), self._restarts, doing
            )
            if (found := len(np.unique(members))) < clusters:
                notify(f"SimpleKMeans found only {found} of {clusters} clusters in the {role}.")
            clustered = Clustered(part, weights[sample], members, nominal)
            return (
                clustered.extended(values, weights)
                if extended and len(part) < len(values)
                else clustered
            )

        if (key := (clusters, most, pair.names, pair.surface)) not in self._clusterings:
            self._clusterings[key] = cluster(pair.old, self._original.weights, old_rows, "original")
        return self._clusterings[key], cluster(pair.new, pair.rows.weights, new_rows, "release")

    def _classes(self, new: Coded, sources: Integers | None) -> tuple[Floats | None, Floats | None]:
        """The class of each original row and of each released row: the true one, if it is known."""
        if self._class is None:
            return None, None
        classes, own = self._original.variables[self._class].values, new.variables.get(self._class)
        if sources is not None:
            return classes, classes[sources]
        return classes, None if own is None else own.values


def _as_table(values: Floats, nominal: Booleans) -> Table:
    """Dates are numbers here."""
    counts = np.fmax.reduce(values, initial=0) + 1
    attributes = tuple(
        Attribute(f"x{at}", Kind.NOMINAL, tuple(map(str, range(int(count)))))
        if is_label
        else Attribute(f"x{at}")
        for at, (is_label, count) in enumerate(zip(nominal, counts, strict=True))
    )
    return Table(Header("rows", attributes), Columns.of(list(np.ascontiguousarray(values.T))))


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
