"""The choices of levels that lose least.

With suppression the loss is not monotone in the levels, so choices are ruled out by a bound, as in
Kohlmayer and others (2012): the loss without suppression, plus the `floor` of any choice above.
"""

import heapq
import math
from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from weka_ppdm.methods.anonymity.generalise.lattice import Choice, Lattice
from weka_ppdm.support import progress

# The best choice, and the next best.
KEPT = 4
# A step counts the classes of one choice. The budget is no time, so that a run repeats.
MOST_STEPS, FEWEST_STEPS, MOST_CELLS = 10_000, 200, 8_000_000_000
# A larger lattice is not listed, and only the surroundings of its best choices are searched.
MOST_CHOICES, SURROUNDED, MOST_MOVES = 500_000, 30, 2_000

# Losses that agree to so many places are equal, whatever the order of their sums.
_PLACES = 12
_SLACK = 10.0**-_PLACES


class Found(NamedTuple):
    loss: float
    suppressed: int
    choice: Choice


class LevelSearch:
    def __init__(self, lattice: Lattice, allowed: Sequence[range]) -> None:
        self.lattice, self.allowed = lattice, allowed
        self.size = math.prod(map(len, allowed))
        self.budget = min(max(MOST_CELLS // lattice.cells, FEWEST_STEPS), MOST_STEPS)
        self.steps = 0.0
        # The least loss first.
        self.found: list[Found] = []
        self.proven = False
        self._kept = KEPT if self.size <= MOST_CHOICES else SURROUNDED
        self._losses: dict[Choice, float] = {}
        self._counted = np.zeros((len(allowed), self.budget), np.int16)
        self._floors = np.zeros(self.budget)
        self._untried = math.inf

    def run(self) -> None:
        with progress.step("Searching the levels", self.budget) as self._advance:
            if self.size > MOST_CHOICES:
                self._descend(SURROUNDED)
                return
            self._descend(1)
            best_possible = min(self._exhaust(), self._untried)
            self.proven = best_possible >= self._loss_at(1) - _SLACK

    def _loss_at(self, rank: int) -> float:
        return self.found[rank - 1].loss if len(self.found) >= rank else math.inf

    @property
    def _to_beat(self) -> float:
        return self._loss_at(self._kept) + _SLACK

    def _count(self, choice: Choice) -> float:
        """Take a step, and give the choice's floor."""
        result, at = self.lattice.suppression(choice, self._to_beat), len(self._losses)
        self._counted[:, at], self._floors[at] = choice, result.floor
        self._losses[choice] = loss = round(result.loss, _PLACES)
        self._untried = min(self._untried, result.untried)
        if loss < math.inf:
            insort(self.found, Found(loss, result.suppressed, choice))
        self.steps += (taken := 1 + result.extra_work / self.lattice.cells)
        self._advance(taken)
        return result.floor

    def _is_worth_a_step(self, choice: Choice) -> bool:
        if choice in self._losses:
            return False
        done = len(self._losses)
        above = (self._counted[:, :done] >= np.array(choice)[:, None]).all(axis=0)
        floor = self._floors[:done][above].max(initial=0)
        return bool(floor < math.inf and self.lattice.plain_loss(choice) + floor <= self._to_beat)

    def _descend(self, width: int) -> None:
        """From the top, always on from the best choice, until `width` have no better neighbour."""
        self._count(top := tuple(levels[-1] for levels in self.allowed))
        waiting = [(self._losses[top], top, self._neighbours(top))]
        while waiting and self.steps < self.budget and waiting[0][0] <= self._loss_at(width):
            if (choice := next(waiting[0][2], None)) is None:
                heapq.heappop(waiting)
            elif self._is_worth_a_step(choice) and self._count(choice) < math.inf:
                heapq.heappush(waiting, (self._losses[choice], choice, self._neighbours(choice)))

    def _neighbours(self, choice: Choice) -> Iterator[Choice]:
        """One attribute a level down, another a level up, or both. The most promising first."""

        def changes(step: int) -> list[float]:
            own = zip(self.lattice.parts, choice, self.allowed, strict=True)
            return [x[at + step] - x[at] if at + step in ok else math.inf for x, at, ok in own]

        # The last row and column move no attribute.
        gains = np.add.outer([*changes(-1), 0], [*changes(1), 0])
        np.fill_diagonal(gains, math.inf)
        order = np.argsort(gains, axis=None, kind="stable")[: np.isfinite(gains).sum()]
        moves = order[:MOST_MOVES].copy()
        del gains, order
        for move in moves:
            down, up = divmod(int(move), len(choice) + 1)
            yield tuple(level - (at == down) + (at == up) for at, level in enumerate(choice))

    def _exhaust(self) -> float:
        """Count or rule out every choice. Gives the least loss that those left over could have."""
        choices = np.array(list(product(*self.allowed)), np.int16).T
        plain = sum(part[levels] for part, levels in zip(self.lattice.parts, choices, strict=True))
        # The highest first, since they rule out the most.
        order = np.argsort(-np.asarray(plain), kind="stable")
        choices, plain = choices[:, order], np.asarray(plain)[order]
        bounds, known = plain.copy(), 0
        while True:
            for at in range(known, known := len(self._losses)):
                counted = self._counted[:, at, None]
                below = np.flatnonzero((choices <= counted).all(axis=0))
                bounds[below] = np.maximum(bounds[below], plain[below] + self._floors[at])
                bounds[below[(choices[:, below] == counted).all(axis=0)]] = math.inf
                left = (bounds < math.inf) & (bounds <= self._to_beat)
                choices, plain, bounds = choices.compress(left, axis=1), plain[left], bounds[left]
            if not len(bounds) or self.steps >= self.budget:
                return float(bounds.min(initial=math.inf))
            self._count(tuple(choices[:, 0].tolist()))
