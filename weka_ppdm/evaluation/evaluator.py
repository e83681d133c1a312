"""Judge releases against the table that they were made from."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from weka_ppdm.columns import Column, Floats, Integers
from weka_ppdm.errors import DataError, UsageError, notify, quoted
from weka_ppdm.evaluation import centres, clustering, pairing
from weka_ppdm.evaluation.centres import Clustered
from weka_ppdm.evaluation.linkage import linkage
from weka_ppdm.evaluation.reconstruction import reconstruction
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.header import Kind, Selection
from weka_ppdm.release import Release
from weka_ppdm.table import Table

_LARGEST_VALUE = 1e100  # Sums of squares of such values still fit a double.
_LEAST_WEIGHT = 1e-9  # Of the greatest.


def evaluate(
    original: Table,
    release: Table | Release,
    clusters: int,
    *,
    aligned: bool = False,
    attributes: Selection | None = None,
    restarts: int = 10,
) -> Evaluation:
    """Measure how well WEKA's SimpleKMeans finds the same clusters, and what is still given away.

    `aligned` says that row i of the release came from row i of the original, where no Guarantee
    does. `attributes` replaces the protected attributes as those to compare.
    """
    evaluator = Evaluator(original, clusters, attributes=attributes, restarts=restarts)
    return evaluator.evaluate(release, aligned=aligned)


class Evaluator:
    """Evaluates many releases of one table, whose own clusters it finds only once."""

    def __init__(
        self,
        original: Table,
        clusters: int,
        *,
        attributes: Selection | None = None,
        restarts: int = 10,
    ) -> None:
        self._original = original
        self._clusters = _counting_number("clusters", clusters)
        self._restarts = _counting_number("restarts", restarts)
        self._attributes = attributes
        self._clusterings: dict[tuple[str, ...], Clustered] = {}
        _check_not_empty(original, "original")
        if self._clusters > len(original):
            raise DataError(
                f"There are more clusters ({self._clusters:,}) than rows in the original "
                f"({len(original):,}). Ask for fewer clusters."
            )

    def evaluate(self, release: Table | Release, *, aligned: bool = False) -> Evaluation:
        original = self._original
        released = release.table if isinstance(release, Release) else release
        names = pairing.compared_attributes(original, released, self._attributes)
        _check_not_empty(released, "release")
        sources, why_unpaired = pairing.paired(original, release, aligned=aligned)

        if names not in self._clusterings:
            self._clusterings[names] = self._cluster(original, names, "original")
        before, after = self._clusterings[names], self._cluster(released, names, "release")
        classes, classes_after = self._classes(released, sources)
        compared, fit = set(names), centres.fit(before, after)
        unpaired = Evaluation(
            clusters=self._clusters,
            restarts=self._restarts,
            rows=len(released),
            attributes=names,
            not_compared=tuple(name for name in released.header.names if name not in compared),
            left_out=tuple(
                name for name in original.header.names if name not in released.header.positions
            ),
            centre_agreement=fit.agreement,
            nicv_ratio=fit.nicv_ratio,
            accuracy_before=clustering.class_accuracy(classes, before.members),
            accuracy_after=clustering.class_accuracy(classes_after, after.members),
            why_unpaired=why_unpaired,
        )
        if sources is None:
            return unpaired
        old, new = before.values, after.values
        linked, paired = linkage(old, new, sources), old[sources]
        return replace(
            unpaired,
            agreement=clustering.matched_share(before.members[sources], after.members),
            adjusted_rand=clustering.adjusted_rand(before.members[sources], after.members),
            distortion=dict(zip(names, map(_distortion, paired.T, new.T), strict=True)),
            linkage=linked.share,
            linkage_sample=linked.sample,
            reconstruction=reconstruction(paired, new),
        )

    def _cluster(self, table: Table, names: tuple[str, ...], role: str) -> Clustered:
        values, weights = _values(table, names, role), _weights(table)
        compared = table.keep([table.header.positions[name] for name in names])
        members = clustering.simple_kmeans(
            replace(compared, weights=weights),
            min(self._clusters, len(table)),
            self._restarts,
            f"SimpleKMeans on the {role}",
        )
        if (found := len(np.unique(members))) < self._clusters:
            notify(f"SimpleKMeans found only {found} of {self._clusters} clusters in the {role}.")
        return Clustered(values, weights, members)

    def _classes(
        self, released: Table, sources: Integers | None
    ) -> tuple[Column | None, Column | None]:
        """The class of each original row and of each released row: the true one, if it is known."""
        header = self._original.header
        if header.class_index is None:
            return None, None
        name = header.names[header.class_index]
        classes = _nominal_column(self._original, name)
        if classes is None:
            return None, None
        return classes, _nominal_column(released, name) if sources is None else classes[sources]


def _check_not_empty(table: Table, role: str) -> None:
    if not len(table):
        raise DataError(f"The {role} has no rows, so there is nothing to evaluate.")


def _weights(table: Table) -> Floats:
    """A centre's noisy size can be 0, and a cluster that weighs nothing would have no mean."""
    if table.weights is None or not table.weights.max() > 0:
        return np.ones(len(table))
    return np.asarray(np.maximum(table.weights, _LEAST_WEIGHT * table.weights.max()))


def _counting_number(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _nominal_column(table: Table, name: str) -> Column | None:
    index = table.header.positions.get(name)
    if index is None or table.header.attributes[index].kind is not Kind.NOMINAL:
        return None
    return table.columns[index]


def _values(table: Table, names: tuple[str, ...], role: str) -> Floats:
    columns = table.stack(table.header.positions[name] for name in names)
    for name, column in zip(names, columns, strict=True):
        if len(rows := np.flatnonzero(np.abs(column) > _LARGEST_VALUE)):
            raise DataError(
                f"Row {rows[0] + 1:,} of the {role} has {column[rows[0]]:g} for {quoted(name)}, "
                "which is too large to measure distances with. Make it missing, or rescale it."
            )
    return columns.T


def _distortion(old: Floats, new: Floats) -> float | None:
    """The root mean square change in standard deviations, which a constant does not have."""
    present = ~np.isnan(old + new)
    if not present.any():
        return None
    change = float(np.sqrt(np.mean(np.square(new[present] - old[present]))))
    deviation = float(np.nanstd(old)) if np.nanmax(old) > np.nanmin(old) else 0
    if not deviation:
        return None if change else 0.0
    return change / deviation
