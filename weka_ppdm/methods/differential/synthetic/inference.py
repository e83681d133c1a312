"""The distribution of greatest entropy that agrees with noisy marginals. It sees no row.

As in Private-PGM (McKenna and others, 2019), it is a graphical model with a factor for each
marginal, so tables that overlap become consistent. The factors are found from the dual, where a
small ridge keeps a cell that is mostly noise near what the other tables imply.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.differential.synthetic.network import BayesianNetwork, Clique, Elimination

# In deviations of the noise: about the count below which a cell leans on the other tables.
_RIDGE = 0.3
# The log of the weight of a cell that a rule forbids.
_BARRED = -1e3

Counts = TypeVar("Counts", Floats, Integers)


@dataclass(frozen=True)
class MarginalTable:
    """A table of counts over some attributes, whose neighbouring bins may be taken together."""

    clique: Clique
    # For each attribute, how many of its bins each of the table's has.
    groups: tuple[tuple[int, ...], ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.groups))

    @cached_property
    def _merged(self) -> list[tuple[int, tuple[int, ...], Integers]]:
        each = enumerate(self.groups)
        return [(axis, x, np.cumsum((0, *x[:-1]))) for axis, x in each if max(x) > 1]

    def of(self, table: Counts) -> Counts:
        for axis, _, starts in self._merged:
            table = np.add.reduceat(table, starts, axis)
        return table

    def spread(self, table: Floats) -> Floats:
        for axis, sizes, _ in self._merged:
            table = np.repeat(table, sizes, axis)
        return table


@dataclass(frozen=True, eq=False)
class Measurement:
    marginal: MarginalTable
    counts: Floats
    deviation: float

    @property
    def cleared(self) -> Floats:
        """Where most cells are empty, their noise would add up to many rows that cannot occur."""
        faint = self.counts < 2.5 * self.deviation
        empty = 2 * np.mean(self.counts < 0) + np.mean(self.counts == 0)
        is_sparse = empty > 0.6 and self.counts[~faint].sum() > 0.6 * self.counts.sum()
        return np.where(faint & is_sparse, -_RIDGE * 4 * self.deviation, self.counts)


class Estimate:
    """The model of `rows` rows. It starts from independent `shares` of each attribute's bins."""

    def __init__(
        self, shares: Sequence[Floats], rows: int, masks: Iterable[tuple[Clique, Booleans]]
    ) -> None:
        self.shares, self.sizes, self.rows = shares, list(map(len, shares)), rows
        self._fixed: dict[Clique, Floats] = {(at,): np.log(x) for at, x in enumerate(shares)}
        for clique, mask in masks:
            self._fixed[clique] = np.where(mask, 0, _BARRED) + self._fixed.get(clique, 0)
        self.measurements: dict[MarginalTable, Measurement] = {}
        self._logs: dict[MarginalTable, Floats] = {}

    def whole(self, clique: Clique) -> MarginalTable:
        return MarginalTable(clique, tuple((1,) * self.sizes[at] for at in clique))

    @property
    def cliques(self) -> list[Clique]:
        return [*self._fixed, *(marginal.clique for marginal in self.measurements)]

    def add(self, new: Measurement) -> None:
        if (old := self.measurements.get(new.marginal)) is not None:
            weights = [old.deviation**-2, new.deviation**-2]
            counts = np.average([old.counts, new.counts], axis=0, weights=weights)
            new = Measurement(new.marginal, counts, sum(weights) ** -0.5)
        self.measurements[new.marginal] = new
        self._logs.setdefault(new.marginal, np.zeros(new.marginal.shape))

    def fitted(self, steps: int) -> BayesianNetwork:
        """After at most that many more steps of L-BFGS."""
        from scipy.optimize import minimize

        order, measured = Elimination(self.sizes, self.cliques), list(self.measurements.values())
        marginals = [one.marginal for one in measured]
        counts = np.concatenate([one.cleared for one in measured], axis=None)
        variances = np.concatenate([np.full(x.counts.size, x.deviation**2) for x in measured])
        ridge = _RIDGE * variances / np.sqrt(np.median(variances)) + 1e-6 * self.rows / len(counts)
        # In these units every cell's curvature is about 1.
        units = (counts.clip(0) + np.sqrt(variances) + 1) ** -0.5
        ends = np.cumsum([one.counts.size for one in measured])[:-1]

        def unpacked(point: Floats) -> dict[MarginalTable, Floats]:
            pairs = zip(marginals, np.split(point * units, ends), strict=True)
            return {marginal: logs.reshape(marginal.shape) for marginal, logs in pairs}

        def dual(point: Floats) -> tuple[float, Floats]:
            chances, log_sum = self._conditionals(order, unpacked(point))
            tables = order.marginals(chances, [one.clique for one in marginals])
            shares = np.concatenate(list(map(MarginalTable.of, marginals, tables)), axis=None)
            logs = point * units
            value = self.rows * log_sum + logs @ (ridge * logs / 2 - counts)
            return value, (self.rows * shares - counts + ridge * logs) * units

        start = np.concatenate([self._logs[one] for one in marginals], axis=None) / units
        options = {"maxiter": steps, "ftol": 1e-12, "maxcor": 6}
        self._logs = unpacked(minimize(dual, start, jac=True, method="L-BFGS-B", options=options).x)
        chances, parents, tables = self._conditionals(order, self._logs)[0], {}, {}
        for attribute, bucket in reversed(order.buckets.items()):
            parents[attribute] = tuple(x for x in bucket if x != attribute)
            table = np.moveaxis(chances[attribute], bucket.index(attribute), -1)
            tables[attribute] = table.reshape(-1, self.sizes[attribute])
        return BayesianNetwork(self.sizes, parents, tables)

    def _conditionals(
        self, order: Elimination, logs: dict[MarginalTable, Floats]
    ) -> tuple[dict[int, Floats], float]:
        factors = dict(self._fixed)
        for marginal, one in logs.items():
            factors[marginal.clique] = marginal.spread(one) + factors.get(marginal.clique, 0)
        return order.conditionals(factors)
