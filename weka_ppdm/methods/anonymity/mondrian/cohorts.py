"""Cohorts and their groups of rows, by Mondrian's cuts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.hierarchy import Hierarchy
from weka_ppdm.methods.anonymity.micro.merging import joined
from weka_ppdm.methods.anonymity.micro.neighbours import nearest_other
from weka_ppdm.methods.anonymity.mondrian.search import Owners, regions
from weka_ppdm.methods.anonymity.people.panel import Panel
from weka_ppdm.methods.blocks import centres_of

# Each row's group, and the nodes and bounds that `descend` follows.
Cuts = tuple[Integers, Integers, Floats]


@dataclass(frozen=True, eq=False)
class Cutter:
    panel: Panel
    # Quasi-identifiers x rows.
    places: Floats
    trees: Mapping[int, Hierarchy]

    def regions(self) -> tuple[Integers, Cuts]:
        """Each row's cohort, and the cuts all the way down to its group."""

        def attempt(size: int) -> tuple[float, tuple[Integers, Cuts]]:
            above = self._cohorts(np.zeros(len(self.panel.table), np.int64), size)
            below = self._groups(above[0])
            return self.panel.loss(above[0], below[0]), (above[0], _grafted(above, below))

        return self.panel.best_of(attempt)

    def around(
        self, points: Floats, group_people: Callable[[int], Integers]
    ) -> tuple[Integers, Integers]:
        """Each row's cohort and group, from a method's own groups of at least so many people."""
        panel = self.panel

        def attempt(size: int) -> tuple[float, tuple[Integers, Integers]]:
            first = np.unique(group_people(size), return_inverse=True)[1]
            merged = _merged(panel, points, first)
            cohorts = merged[panel.people.of_row]
            if merged.max() < first.max():
                # Merging alone can snowball.
                cohorts = self._cohorts(cohorts, size)[0]
            groups = self._groups(cohorts)[0]
            return panel.loss(cohorts, groups), (cohorts, groups)

        return panel.best_of(attempt)

    def _cohorts(self, starts: Integers, size: int) -> Cuts:
        return self._cut(self.panel.steady, size, Owners(self.panel.people.of_row, starts, True))

    def _groups(self, cohorts: Integers) -> Cuts:
        owners = Owners(self.panel.people.of_row, cohorts, False)
        return self._cut(self.panel.varying, self.panel.claim.k, owners)

    def _cut(self, axes: Sequence[int], k: int, owners: Owners) -> Cuts:
        if not axes:
            nodes = np.zeros((owners.starts.max() + 2, 3), np.int64)
            nodes[:, 0], nodes[:, 1] = -1, np.arange(len(nodes))
            return owners.starts, nodes, np.empty(0)
        values, constraints = self.panel.demands
        groups, nodes, bounds = regions(
            [self.panel.quasi.header.attributes[axis] for axis in axes],
            self.places[axes],
            {at: self.trees[axis] for at, axis in enumerate(axes) if axis in self.trees},
            values,
            constraints._replace(k=k),
            owners,
        )
        nodes[:, 0] = np.array([*axes, -1])[nodes[:, 0]]
        return groups, nodes, bounds


def _grafted(above: Cuts, below: Cuts) -> Cuts:
    """One tree. The first nodes `below` are the roots of the groups `above`."""
    upper, lower = above[1][:-1].copy(), below[1].copy()
    lower[lower[:, 0] >= 0, 1] += len(upper)
    lower[:, 2] += len(above[2])
    # A node with no bounds sends everything to its right child.
    leaves = upper[:, 0] < 0
    upper[leaves, 0], upper[leaves, 1] = 0, upper[leaves, 1] + len(upper) - 1
    return below[0], np.vstack([upper, lower]), np.concatenate([above[2], below[2]])


def _merged(panel: Panel, points: Floats, numbers: Integers) -> Integers:
    """Each group of people whose rows fail joins its nearest. All of them together pass."""
    while numbers.any() and not (passing := panel.passing(numbers[panel.people.of_row])).all():
        failing = np.flatnonzero(~passing)
        nearest = nearest_other(centres_of(points, numbers), failing)
        numbers = joined(numbers, np.array([failing, nearest]))
    return numbers
