"""A Bayesian network over binned attributes, learned in the manner of PrivBayes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.binning import projected
from weka_ppdm.privacy.budget import Budget

# Parents, then the attribute that depends on them.
Family = tuple[int, ...]

MOST_CELLS = 50_000
# Up to this many cells in all, every family that could be chosen is counted in one pass.
MOST_CELLS_AHEAD = 2_000_000
# With more attributes than this and no class, pairs of parents are too many to count.
MOST_FOR_ANY_PARENTS = 20
# A cell below this many times the scale of its noise is taken to be empty.
LEAST_SIGNAL = 2.5


@dataclass(frozen=True, eq=False)
class Binned:
    source: Source
    # Attributes x rows.
    bins_of: Callable[[Chunk], Integers]
    sizes: Sequence[int]
    # Exact counts, for families whose attributes are in ascending order.
    _ahead: dict[Family, Integers] = field(default_factory=dict)

    def shape(self, family: Family) -> list[int]:
        return [self.sizes[attribute] for attribute in family]

    def cells(self, family: Family) -> int:
        return math.prod(self.shape(family))

    def tables(self, families: Sequence[Family]) -> list[Integers]:
        """The exact counts of each family, as its parents' cells x its attribute's bins."""
        if self._ahead.keys() >= {tuple(sorted(family)) for family in families}:
            counts = [
                self._ahead[tuple(sorted(family))].transpose(np.argsort(np.argsort(family)))
                for family in families
            ]
        else:
            counts = self._counted(families)
        return [table.reshape(-1, table.shape[-1]) for table in counts]

    def count_ahead(self, families: Sequence[Family]) -> None:
        ascending = [tuple(sorted(one)) for one in families if self.cells(one) <= MOST_CELLS]
        if ascending and sum(map(self.cells, ascending)) <= MOST_CELLS_AHEAD:
            self._ahead.update(zip(ascending, self._counted(ascending), strict=True))

    def _counted(self, families: Sequence[Family]) -> list[Integers]:
        bins_of, shapes = self.bins_of, [self.shape(family) for family in families]

        def count(chunk: Chunk) -> Integers:
            bins, counts = bins_of(chunk), []
            for family, shape in zip(families, shapes, strict=True):
                cells = bins[family[0]]
                for attribute, size in zip(family[1:], shape[1:], strict=True):
                    cells = cells * size + bins[attribute]
                counts.append(np.bincount(cells, minlength=math.prod(shape)))
            return np.concatenate(counts)

        ends = np.cumsum([self.cells(family) for family in families])
        flat = np.split(self.source.total(count, "Counting combinations"), ends[:-1])
        return list(map(np.reshape, flat, shapes))


def structure(data: Binned, root: int, budget: Budget, noise: float, *, hub: bool) -> list[Family]:
    """One family for each attribute, parents first. `noise` is the scale that their tables get.

    A `hub` root, such as the class, is one of any two parents.
    """
    chosen: list[Family] = [(root,)]
    left = [attribute for attribute in range(len(data.sizes)) if attribute != root]
    hub = hub or len(data.sizes) > MOST_FOR_ANY_PARENTS
    everyone = [root, *left]
    triples = [(root, *two) for two in combinations(left, 2)] if hub else combinations(everyone, 3)
    data.count_ahead([*combinations(everyone, 1), *combinations(everyone, 2), *triples])
    scores: dict[Family, int] = {(child,): -round(noise * data.sizes[child]) for child in left}
    for share in budget.split(*[1] * len(left)) if left else ():
        new = [
            family
            for parents in _parents_with_newest([family[-1] for family in chosen], hub=hub)
            for child in left
            if data.cells(family := (*parents, child)) <= MOST_CELLS
        ]
        for family, table in zip(new, data.tables(new) if new else (), strict=True):
            # What the parents explain, less the noise that their cells will let in.
            scores[family] = _dependence(table) - round(noise * table.size)
        open_families = [family for family in scores if family[-1] in left]
        ranked = np.array([scores[family] for family in open_families])
        chosen.append(open_families[share.choose("structure", ranked, 4)])
        left.remove(chosen[-1][-1])
    return chosen


def _parents_with_newest(placed: list[int], *, hub: bool) -> Iterator[Family]:
    *earlier, newest = placed
    yield (newest,)
    for other in earlier[:1] if hub else earlier:
        yield (other, newest)


def _dependence(table: Integers) -> int:
    """The L1 distance of the counts from the product of their margins, rounded down.

    One more row moves the counts by 1, and that product over n by less than 3. So the distance
    moves by at most 4, and so does its whole part.
    """
    rows = int(table.sum())
    if rows >= 2**31:
        # Twice the square of the rows would overflow.
        table = table.astype(object)
    product = np.outer(table.sum(axis=1), table.sum(axis=0))
    return int(np.abs(rows * table - product).sum()) // max(rows, 1)


def noisy_tables(
    data: Binned, families: Sequence[Family], budget: Budget, rows: int
) -> list[Floats]:
    # These shares give the least total noise over all cells.
    shares = budget.split(*(math.sqrt(data.cells(family)) for family in families))
    tables = []
    for share, exact in zip(shares, data.tables(families), strict=True):
        # A row is in one cell of each family's table.
        noisy = share.noisy("tables", exact, 1).astype(float)
        table = projected(noisy, rows)
        clear = np.where(noisy > LEAST_SIGNAL * share.scale(1), table, 0)
        tables.append(clear if clear.any() else table)
    return tables


def drawn(table: Floats, given: Integers, random: np.random.Generator) -> Integers:
    """For each row of the table in `given`, a column in proportion to the counts in that row."""
    table = np.where(table.any(axis=1, keepdims=True), table, table.sum(axis=0))
    # With each row's shares running from its index to the next, one search serves all rows.
    running = np.cumsum(table, axis=1)
    edges = running / running[:, -1:] + np.arange(len(table))[:, None]
    points = np.minimum(given + random.random(len(given)), np.nextafter(given + 1.0, 0))
    return np.asarray(np.searchsorted(edges.ravel(), points, "right") - given * table.shape[1])
