"""Mondrian: anonymity by ranges, sets of labels, or the names of a hierarchy."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.hierarchy import Hierarchy
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.formats.hierarchies.files import (
    Hierarchies,
    files_for,
    hierarchies_text,
)
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.mondrian import axes
from weka_ppdm.methods.anonymity.mondrian.descent import descend
from weka_ppdm.methods.space import Space, lacks_a_class
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support import progress
from weka_ppdm.support.errors import UsageError, listed


@dataclass(frozen=True, eq=False)
class Regions:
    # Each quasi-identifier's labels, as JSON, with null for one that has midpoints.
    labels: NDArray[np.uint8]
    # Quasi-identifiers x groups: a label's index or a midpoint, or NaN.
    codes: NDArray[np.floating[Any]]
    # For each of the first rows.
    groups: NDArray[np.int32]
    # The cuts, as `descend` reads them.
    nodes: NDArray[np.int32]
    bounds: Floats
    # Rows of a quasi-identifier's number, a value in its hierarchy, and that value's leaf.
    leaves: Floats


@dataclass(frozen=True, kw_only=True)
class Mondrian(Anonymity[Regions]):
    """k-anonymity by ranges, sets of labels, or the names of a hierarchy.

    The table is cut in two, again and again, while both sides meet k, l and t. Each
    quasi-identifier becomes a nominal attribute, whose label is true of every row in the group.
    No row is suppressed.
    """

    name = "mondrian"
    citation = Citation(
        authors="Kristen LeFevre and David J. DeWitt and Raghu Ramakrishnan",
        year=2006,
        title="Mondrian Multidimensional K-Anonymity",
        venue="International Conference on Data Engineering",
    )
    fit_type = Regions
    arrays_by_row = ("groups",)
    makes_labels = True
    exposures = (
        "A label is as narrow as its group allows: both ends of a range and every member of a set "
        "are some row's real value, and the table's extremes show.",
        "Whoever knows the method can learn from where it cut and where it stopped: a wide label "
        "shows that a rare value is in the group, or that a cut would have left too "
        "little variety in a sensitive attribute.",
    )

    # Per run, so that no path enters a Guarantee or a state. The state holds what the files said.
    hierarchies: Hierarchies | None = option(
        "Hierarchies in ARX's CSV format: a folder of files that are named for their attributes, "
        "or pairs such as age=age.csv,zip=zip.csv. Other attributes get ranges or sets. Later "
        "rows follow the fitted ones.",
        default=None,
        canonical=hierarchies_text,
        takes="a folder, or name=file pairs",
        path="folder",
        per_run=True,
    )
    values: Literal["labels", "midpoints"] | None = option(
        "labels are true of each row. midpoints keep the types, so that a learner can use them: "
        "the middle of a range, and the commonest label of a set. By default it is labels, and in "
        "WEKA midpoints unless there are hierarchies. A numeric class always gets midpoints.",
        default=None,
    )

    def for_mining(self) -> Self:
        """No learner can use overlapping labels."""
        unset = self.values is None and self.hierarchies is None
        return replace(self, values="midpoints") if unset else self

    def check(self, header: Header) -> None:
        super().check(header)
        if self.train_only and self.values != "midpoints":
            raise UsageError("Raw test rows do not fit labels. Set values to midpoints.")

    def _as_midpoint(self, header: Header, index: int) -> bool:
        is_target = index == header.class_index and header.attributes[index].kind is Kind.NUMERIC
        return self.values == "midpoints" or is_target

    def learn(self, source: Source, randomness: Randomness) -> Regions:
        table, panel = self.gathered(source)
        quasi = table.keep(self.covered(table.header))
        trees = self._trees(quasi)
        entries = [
            np.column_stack([np.full(len(tree.values), axis), tree.values, tree.leaves])
            for axis, tree in trees.items()
        ]
        leaves = np.vstack([np.empty((0, 3)), *entries])
        places = axes.places_in(quasi, leaves)
        with progress.step("Cutting the table"):
            from weka_ppdm.methods.anonymity.constraints import Constraints
            from weka_ppdm.methods.anonymity.mondrian.cohorts import Cutter
            from weka_ppdm.methods.anonymity.mondrian.search import regions

            if panel:
                cohorts, (groups, nodes, bounds) = Cutter(panel, places, trees).regions()
            else:
                values, constraints = Constraints.on(table, self.claim(table.header))
                groups, nodes, bounds = regions(
                    quasi.header.attributes, places, trees, values, constraints
                )
        labellings = self._labelled(table, places, trees, groups)
        if panel and panel.steady:
            firsts = panel.people.first_rows()
            once = self._labelled(table.take(firsts), places[:, firsts], trees, cohorts[firsts])
            cohort_of = cohorts[np.unique(groups, return_index=True)[1]]
            for axis in panel.steady:
                labellings[axis] = once[axis][0], once[axis][1][cohort_of]
        labels, codes = zip(*labellings, strict=True)
        return Regions(
            labels=np.frombuffer(json.dumps(labels).encode(), np.uint8),
            codes=np.array(codes, float if None in labels else np.float32),
            groups=groups.astype(np.int32),
            nodes=nodes.astype(np.int32),
            bounds=bounds,
            leaves=leaves,
        )

    def _labelled(
        self, table: Table, places: Floats, trees: dict[int, Hierarchy], groups: Integers
    ) -> list[axes.Labelling]:
        order = np.argsort(groups)
        starts = np.flatnonzero(np.diff(groups[order], prepend=-1))

        def labelling(axis: int, index: int) -> axes.Labelling:
            attribute = table.header.attributes[index]
            if self._as_midpoint(table.header, index):
                return None, axes.midpoints(attribute, table.columns[index], groups)
            if axis in trees:
                return axes.branch_labels(trees[axis], places[axis, order], starts)
            label = axes.set_labels if attribute.kind is Kind.NOMINAL else axes.range_labels
            return label(attribute, places[axis, order], starts)

        return [labelling(*one) for one in enumerate(self.covered(table.header))]

    def _trees(self, quasi: Table) -> dict[int, Hierarchy]:
        if self.hierarchies is None:
            return {}
        from weka_ppdm.formats.hierarchies.reader import read_hierarchy

        files = files_for(str(self.hierarchies), quasi.header.names)
        return {
            axis: read_hierarchy(files[attribute.name], attribute, quasi.columns[axis])
            for axis, attribute in enumerate(quasi.header.attributes)
            if attribute.name in files
        }

    def fitted_header(self, fit: Regions, header: Header, later: bool) -> Header:
        attributes = axes.with_labels(header, self.covered(header), fit.labels.tobytes())
        return replace(self.output_header(header), attributes=attributes)

    def apply(self, fit: Regions, chunk: Chunk, randomness: RowRandomness, later: bool) -> Table:
        table, covered = chunk.table, self.covered(chunk.table.header)
        if later:
            quasi = table.keep(covered)
            if self.values == "midpoints" and lacks_a_class(quasi):
                middles = np.asarray(fit.codes, float)
                space = Space.fitted(quasi.header.attributes, middles)
                quasi = space.with_class_guessed(quasi, middles)
            groups = descend(fit.nodes, fit.bounds, axes.places_in(quasi, fit.leaves))
        else:
            groups = fit.groups[chunk.row_numbers].astype(int)
        columns = fit.codes[:, groups].astype(float)
        return table.with_columns(dict(zip(covered, columns, strict=True)))

    def caveats(self, fit: Regions, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if later:
            yield "A later row takes one group's labels, which need not be true of it."
        quasi = header.names_at(self.covered(header))
        if any(self._as_midpoint(header, index) for index in self.covered(header)):
            yield "A midpoint stands for its group, and need not be true of its row."
        named = [quasi[int(axis)] for axis in np.unique(fit.leaves[:, 0])]
        if named and self.values != "midpoints":
            yield f"The labels of {listed(named)} are names from a hierarchy."
