"""What a choice of levels suppresses, and what it loses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.anonymity.keys import row_keys
from weka_ppdm.methods.anonymity.levels import Ladder

if TYPE_CHECKING:
    from weka_ppdm.methods.anonymity.demands import Demands

Choice = tuple[int, ...]
# The classes that are tried, the cheapest first, to make the suppressed rows meet t.
MOST_DONORS = 50


class Rung(NamedTuple):
    """An attribute at one level."""

    # For each distinct row, a label's index plus 1, or 0 for missing.
    codes: NDArray[Any]
    # For each code.
    losses: Floats


@dataclass(frozen=True, eq=False)
class Suppression:
    # Infinity if the choice will not do.
    loss: float
    # What suppression adds at least, here and at all lower levels.
    floor: float
    suppressed: int = 0
    # Whether each distinct row is suppressed, or with people, each quasi-identifier of it.
    hidden: Booleans | None = None
    # The least loss that a class which was not tried as a donor could give.
    untried: float = math.inf
    # The rows that were read while donors were tried.
    extra_work: int = 0


class Lattice:
    """The table's distinct rows at each level of each quasi-identifier."""

    def __init__(
        self,
        columns: Sequence[Floats],
        ladders: Sequence[Ladder],
        weights: Sequence[float],
        k: int,
        limit: int,
        demands: "Demands | None",
    ) -> None:
        self.k, self.limit, self.demands = k, limit, demands
        self.weights = np.array(weights) / sum(weights) / len(columns[0])
        ranked = [np.unique(column, return_inverse=True) for column in columns]
        keys, _ = row_keys([(places, len(values)) for values, places in ranked])
        _, firsts, self.of_row, self.rows = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.rungs = [
            _rungs(values, places[firsts], ladder)
            for (values, places), ladder in zip(ranked, ladders, strict=True)
        ]
        # For each attribute and level, its part of the loss if no row is suppressed.
        self.parts = [
            np.array([weight * (rung.losses[rung.codes] @ self.rows) for rung in rungs])
            for weight, rungs in zip(self.weights, self.rungs, strict=True)
        ]
        self.told = np.any([rungs[0].codes > 0 for rungs in self.rungs], axis=0)
        self._blank = np.flatnonzero(~self.told)
        self._blank_rows = int(self.rows[self._blank].sum())

    @property
    def cells(self) -> int:
        """About as many as a `suppression` reads."""
        sorting = 10 * self.demands.values.size if self.demands else 0
        return len(self.rows) * len(self.rungs) + sorting

    def plain_loss(self, choice: Choice) -> float:
        return float(sum(part[level] for part, level in zip(self.parts, choice, strict=True)))

    def rungs_of(self, choice: Choice) -> list[Rung]:
        return [own[level] for own, level in zip(self.rungs, choice, strict=True)]

    def classes_on(self, rungs: Sequence[Rung]) -> Integers:
        """A number for each distinct row."""
        if not rungs:
            return np.zeros(len(self.rows), np.int64)
        classes, count = row_keys([(rung.codes, len(rung.losses)) for rung in rungs])
        return np.unique(classes, return_inverse=True)[1] if count > 4 * len(classes) else classes

    def suppressed_cells(self, choice: Choice) -> Booleans:
        """For each row of the table, or for quasi-identifiers x rows."""
        return np.asarray(self.suppression(choice).hidden)[..., self.of_row]

    def suppression(self, choice: Choice, to_beat: float = math.inf) -> Suppression:
        """Failing classes are suppressed, and form one class, which must not fail either."""
        classes = self.classes_on(rungs := self.rungs_of(choice))
        sizes = np.bincount(classes, self.rows)
        small = sizes < self.k
        # Most choices end here, before any row is looked at.
        if sizes @ small - self._blank_rows > self.limit:
            return Suppression(math.inf, math.inf)
        failing = small[classes]
        # A class that is too small is so at all lower levels, where its rows have more to lose.
        doomed = np.flatnonzero(failing & self.told)
        if self.rows[doomed].sum() > self.limit:
            return Suppression(math.inf, math.inf)
        floor, plain = float(self._costs(rungs, doomed).sum()), self.plain_loss(choice)
        if plain + floor > to_beat:
            return Suppression(math.inf, floor)
        if self.demands:
            failing = ~self.demands.met_by(classes[self.of_row])[classes]
        # Rows that show nothing anyway are in the suppressed rows' class, at no cost.
        blank = np.zeros(len(classes), bool)
        blank[self._blank] = not any(rung.codes[self._blank].any() for rung in rungs)
        hidden = failing & ~blank
        suppressed = int(self.rows[hidden].sum())
        if suppressed > self.limit:
            return Suppression(math.inf, floor)
        loss = plain + float(self._costs(rungs, np.flatnonzero(hidden)).sum())
        found, pool = Suppression(loss, floor, suppressed, hidden), hidden | blank
        if not pool.any() or self._passes(pool):
            return found
        return self._with_donor(found, rungs, classes, pool, to_beat)

    def _with_donor(
        self,
        found: Suppression,
        rungs: list[Rung],
        classes: Integers,
        pool: Booleans,
        to_beat: float,
    ) -> Suppression:
        """With the cheapest class that makes the `pool` pass. For k and l, any one does."""
        sizes = np.bincount(classes, self.rows * ~pool)
        donors = np.flatnonzero((sizes > 0) & (sizes <= self.limit - found.suppressed))
        member = np.zeros(len(sizes), np.int64)
        member[classes] = np.arange(len(classes))
        losses = found.loss + self._costs(rungs, member[donors], sizes[donors])
        order = np.argsort(losses, kind="stable")
        order, work = order[losses[order] <= to_beat], 0
        for at in order[:MOST_DONORS]:
            given, work = classes == donors[at], work + len(self.of_row)
            if self._passes(pool | given):
                suppressed = found.suppressed + int(sizes[donors[at]])
                hidden = given | found.hidden
                return Suppression(
                    float(losses[at]), found.floor, suppressed, hidden, extra_work=work
                )
        untried = float(losses[order[MOST_DONORS:]].min(initial=math.inf))
        return Suppression(math.inf, found.floor, untried=untried, extra_work=work)

    def _passes(self, pool: Booleans) -> bool:
        if self.demands:
            return self.demands.met_together(pool[self.of_row])
        return bool(self.rows[pool].sum() >= self.k)

    def _costs(
        self, rungs: list[Rung], distinct: Integers, rows: NDArray[Any] | None = None
    ) -> Floats:
        """What suppressing each of these adds to the loss."""
        costs = np.zeros(len(distinct))
        for weight, rung in zip(self.weights, rungs, strict=True):
            costs += weight * (1 - rung.losses[rung.codes[distinct]])
        return np.asarray(costs * (self.rows[distinct] if rows is None else rows))


def _rungs(values: Floats, places: Integers, ladder: Ladder) -> list[Rung]:
    """`places` are the distinct rows' among the attribute's distinct `values`."""
    own = np.where(np.isnan(values), -1, np.arange(len(values)))
    codings = [own, *(level.codes(values) for level in ladder.levels)]
    return [
        Rung((codes + 1).astype(np.min_scalar_type(len(losses)))[places], np.append(0.0, losses))
        for codes, losses in zip(codings, [np.zeros(len(values)), *ladder.losses], strict=True)
    ]
