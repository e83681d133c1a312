"""What a choice of levels suppresses and loses, when classes count people."""

import math
from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.methods.anonymity.generalise.lattice import Choice, Lattice, Rung, Suppression
from weka_ppdm.methods.anonymity.levels import Ladder
from weka_ppdm.methods.anonymity.people.panel import Panel


class PeopleLattice(Lattice):
    """The people of a failing cohort lose every quasi-identifier. In any other cohort, the rows of
    a failing class lose only those that vary, so that a person's rows still agree on the rest."""

    def __init__(
        self, panel: Panel, ladders: Sequence[Ladder], weights: Sequence[float], limit: int
    ) -> None:
        super().__init__(list(panel.quasi.columns), ladders, weights, panel.claim.k, limit, None)
        self.panel = panel

    @property
    def cells(self) -> int:
        return super().cells + 10 * (len(self.of_row) + self.panel.demands[0].size)

    def suppression(self, choice: Choice, to_beat: float = math.inf) -> Suppression:
        rungs, steady = self.rungs_of(choice), self.panel.steady
        classes = self.classes_on(rungs)
        # Too few rows are too few people, here and at all lower levels.
        doomed = (np.bincount(classes, self.rows) < self.k)[classes] & self.told
        if self.rows[doomed].sum() > self.limit:
            return Suppression(math.inf, math.inf)
        floor = self._added(rungs, self.panel.varying or steady, doomed)
        if (plain := self.plain_loss(choice)) + floor > to_beat:
            return Suppression(math.inf, floor)
        cohorts = self.classes_on([rungs[axis] for axis in steady])
        hidden = np.zeros((len(rungs), len(classes)), bool)
        hidden[:] = whole = self._pooled(cohorts, np.zeros_like(cohorts), np.ones_like(doomed))
        if self.panel.varying and self.rows[whole & self.told].sum() <= self.limit:
            hidden[self.panel.varying] |= self._pooled(classes, cohorts, ~whole)
        suppressed = int(self.rows[hidden.any(axis=0) & self.told].sum())
        if suppressed > self.limit:
            return Suppression(math.inf, floor)
        added = sum(self._added(rungs, [axis], own) for axis, own in enumerate(hidden))
        return Suppression(plain + added, floor, suppressed, hidden)

    def _pooled(self, classes: Integers, parents: Integers, among: Booleans) -> Booleans:
        """The failing classes, and the smallest others that it takes for those of each parent to
        pass together. A whole parent passes."""
        hidden = among & ~self._passing(classes, among)
        sizes, donors = np.bincount(classes, self.rows), 1.0
        while hidden.any() and self.rows[hidden & self.told].sum() <= self.limit:
            failing = parents[hidden & ~self._passing(parents, hidden)]
            near = np.flatnonzero(among & ~hidden & np.isin(parents, failing))
            if not len(near):
                break
            offered, firsts = np.unique(classes[near], return_index=True)
            own = parents[near[firsts]]
            order = np.lexsort([sizes[offered], own])
            turns = np.arange(len(order)) - np.searchsorted(own[order], own[order])
            hidden |= among & np.isin(classes, offered[order[turns < int(donors)]])
            donors *= 1.5
        return hidden

    def _passing(self, classes: Integers, among: Booleans) -> Booleans:
        """For each distinct row, whether its class passes with just the rows `among` them."""
        rows = np.flatnonzero(among[self.of_row])
        verdicts = self.panel.passing(classes[self.of_row[rows]], rows)
        return np.append(verdicts, False)[np.minimum(classes, len(verdicts))]

    def _added(self, rungs: Sequence[Rung], axes: Sequence[int], hidden: Booleans) -> float:
        kept = (self.weights[x] * (1 - rungs[x].losses[rungs[x].codes[hidden]]) for x in axes)
        return float(sum(one @ self.rows[hidden] for one in kept))
