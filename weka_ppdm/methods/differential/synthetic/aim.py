"""Choose marginals adaptively and measure them, as AIM does (McKenna and others, 2022).

The argument: a row is in one cell of a marginal, so its counts have sensitivity 1. A marginal's
score is the L1 distance of some of those counts from whole numbers that the model gives, plus a
constant. The model, the constant and the candidates follow from earlier noisy answers, so a score
has sensitivity 1 too.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice, product

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.synthetic.inference import Estimate, MarginalTable, Measurement
from weka_ppdm.methods.differential.synthetic.network import (
    BayesianNetwork,
    Clique,
    Elimination,
    cells_of,
)
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.histogram import stretches

MOST_CLIQUES = 1000
MOST_CELLS_COUNTED = 2_000_000
MOST_CELLS_IN_THE_MODEL = 60_000
# With more attributes than this, only the triples that hold the class are candidates.
_MOST_FOR_ALL_TRIPLES = 10
# An attribute's bins in a marginal's rough version, which serves where the noise is large.
_ROUGH_BINS = 6
# A class is rare if under this share of the rows lie outside its commonest label.
_RARE = 0.1
# Of the noise that a marginal's cells let in, the model keeps about this much.
_NOISE_KEPT = 0.6
# However large the budget, a count varies by chance, and a table of single rows shows no pattern.
LEAST_NOISE = 2.0


class Search:
    """The exact counts of every candidate, from one pass, and the model so far."""

    def __init__(
        self, source: Source, bins_of: Callable[[Chunk], Integers], estimate: Estimate, target: int
    ) -> None:
        self.estimate, self.target, sizes = estimate, target, estimate.sizes
        cliques = self._cliques = list(_affordable(_cliques(len(sizes), target), sizes))
        self._exact = self._tables(
            source.total(lambda x: _tabulated(bins_of(x), cliques, sizes), "Counting combinations")
        )
        self._fitting = cliques
        self._rough = [
            tuple(np.bincount(stretches(one, _ROUGH_BINS)).tolist())
            if len(one) > _ROUGH_BINS + 1
            else (1,) * len(one)
            for one in estimate.shares
        ]

    def network(self, budget: Budget) -> BayesianNetwork:
        rows, attributes = self.estimate.rows, len(self.estimate.sizes)
        minority = rows * (1 - self.estimate.shares[self.target].max())
        most = min(math.comb(attributes, 2), 1.6 * attributes)
        if attributes < 3 or not 1 < minority < _RARE * rows:
            self._run(budget, _rounds(budget, rows / 150, most), lambda clique: True)
        else:
            # A rare class is too small a part of any table to be chosen beside the others. It
            # comes last, so that it is not credited with what other attributes share.
            own, rest = budget.take(float(np.clip(5 * budget.share_for(minority / 35), 0.1, 0.6)))
            self._run(rest, _rounds(rest, rows / 150, most), lambda x: self.target not in x)
            rounds = _rounds(own, minority / 35, attributes)
            self._run(own, rounds, lambda clique: self.target in clique, rare=True)
        return self.estimate.fitted(steps=250)

    def _run(
        self, budget: Budget, left: int, wanted: Callable[[Clique], bool], *, rare: bool = False
    ) -> None:
        # A wide table gets several marginals from each fit, which is slow.
        at_once = math.ceil(left * len(self.estimate.sizes) / 500)
        while left:
            guessed = self._guessed(budget.randomness.generator("guess"))
            noise = math.inf if rare else budget.typical() * left ** (1 / budget.power)
            noise = max(noise, LEAST_NOISE)
            errors = {
                one: self._scored(one, one.of(self._exact[one.clique] - guessed[one.clique]), rare)
                for one in self._candidates(wanted, noise)
            }
            gains = []
            for _ in range(min(at_once, left)):
                own, budget = budget.split(1, left - 1)
                choosing, counting = own.take(0.4 if rare else 0.15)
                chosen = self._chosen(errors, choosing, max(counting.typical(), LEAST_NOISE))
                change = self._measured(chosen, counting) - chosen.of(guessed[chosen.clique])
                gains.append(np.abs(self._scored(chosen, change, rare)).mean() / counting.typical())
                for one in errors:
                    errors[one] = errors[one] * (not set(one.clique) <= set(chosen.clique))
                left -= 1
            if max(gains) < 1.15:
                # That was mostly noise, so the rest goes on fewer and finer measurements.
                left = math.ceil(left / 2)

    def _candidates(
        self, wanted: Callable[[Clique], bool], noise: float
    ) -> Iterator[MarginalTable]:
        self._fitting = list(filter(self._fits, self._fitting))
        for clique in filter(wanted, self._fitting):
            whole = self.estimate.whole(clique)
            rough = tuple(self._rough[at] for at in clique)
            versions = [whole.groups]
            if noise * math.prod(whole.shape) > self.estimate.rows:
                mixed = product(*zip(whole.groups, rough, strict=True))
                versions += mixed if len(clique) == 2 else [rough]
            yield from (MarginalTable(clique, groups) for groups in dict.fromkeys(versions))

    def _scored(self, marginal: MarginalTable, table: Integers, rare: bool) -> Integers:
        """The cells that count for a score: all, or those outside the commonest class."""
        if not rare:
            return table
        axis, commonest = (
            marginal.clique.index(self.target),
            self.estimate.shares[self.target].argmax(),
        )
        group = np.searchsorted(np.cumsum(marginal.groups[axis]), commonest, side="right")
        return np.delete(table, group, axis)

    def _chosen(
        self, errors: dict[MarginalTable, Integers], budget: Budget, noise: float
    ) -> MarginalTable:
        """The one that the model gets most wrong, less the noise that its cells would let in."""
        scores = [np.abs(x).sum() - round(_NOISE_KEPT * noise * x.size) for x in errors.values()]
        # Where the choice is mostly chance, two in three should pair an attribute with the class.
        favoured = np.array([len(x.clique) == 2 and self.target in x.clique for x in errors])
        bonus = round(budget.choice_scale(1) * math.log(2 * len(errors) / max(favoured.sum(), 1)))
        return list(errors)[budget.choose("structure", np.array(scores) + bonus * favoured, 1)]

    def _measured(self, marginal: MarginalTable, budget: Budget) -> Integers:
        counts = budget.noisy("marginal", marginal.of(self._exact[marginal.clique]))
        if self._fits(marginal.clique):
            deviation = max(budget.deviation(), LEAST_NOISE / 2)
            self.estimate.add(Measurement(marginal, counts.astype(float), deviation))
        return counts

    def _guessed(self, random: "np.random.Generator") -> dict[Clique, Integers]:
        """The model's counts. Rows are drawn from it, since most cliques lie in no one table."""
        network, rows = self.estimate.fitted(steps=15), self.estimate.rows
        count = int(np.clip(rows, 5000, 10_000_000 // max(len(self._cliques), 100)))
        flat = _tabulated(network.drawn(count, random), self._cliques, network.sizes)
        return self._tables(np.rint(flat * (rows / count)).astype(np.int64))

    def _fits(self, clique: Clique) -> bool:
        cliques = [*self.estimate.cliques, clique]
        sizes = self.estimate.sizes
        return len(clique) == 1 or Elimination(sizes, cliques).cells <= MOST_CELLS_IN_THE_MODEL

    def _tables(self, flat: Integers) -> dict[Clique, Integers]:
        shapes = [[self.estimate.sizes[at] for at in clique] for clique in self._cliques]
        tables = np.split(flat, np.cumsum(list(map(math.prod, shapes)))[:-1])
        return dict(zip(self._cliques, map(np.reshape, tables, shapes), strict=True))


def _rounds(budget: Budget, deviation: float, most: float) -> int:
    """As many as leave each measurement that much noise."""
    return max(1, round(min(max(1 / budget.share_for(deviation), 3), most)))


def _tabulated(bins: Integers, cliques: Sequence[Clique], sizes: Sequence[int]) -> Integers:
    return np.concatenate(
        [
            np.bincount(cells_of(bins, one, sizes), minlength=math.prod(sizes[x] for x in one))
            for one in cliques
        ]
    )


def _cliques(attributes: int, target: int) -> Iterator[Clique]:
    """The likeliest to matter come first: the class, and attributes that stand close together."""
    others = [at for at in range(attributes) if at != target]
    pairs = sorted(combinations(others, 2), key=lambda pair: pair[1] - pair[0])
    triples = combinations(others, 3) if attributes <= _MOST_FOR_ALL_TRIPLES else ()
    singles, with_class = combinations(range(attributes), 1), ((target, at) for at in others)
    for clique in chain(singles, with_class, pairs, ((target, *pair) for pair in pairs), triples):
        yield tuple(sorted(clique))


def _affordable(cliques: Iterator[Clique], sizes: Sequence[int]) -> Iterator[Clique]:
    total = 0
    for clique in islice(cliques, MOST_CLIQUES):
        cells = math.prod(sizes[at] for at in clique)
        if cells <= min(MOST_CELLS_IN_THE_MODEL, MOST_CELLS_COUNTED - total):
            total += cells
            yield clique
