"""A Bayesian network over binned attributes, learned in the manner of PrivBayes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.binning import projected
from weka_ppdm.privacy.budget import Budget

# Parents, then the attribute that depends on them.
Family = tuple[int, ...]

MOST_CELLS = 50_000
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

    def shape(self, family: Family) -> list[int]:
        return [self.sizes[attribute] for attribute in family]

    def cells(self, family: Family) -> int:
        return math.prod(self.shape(family))

    def tables(self, families: Sequence[Family]) -> list[Integers]:
        """The exact counts of each family, as its parents' cells x its attribute's bins."""

        def count(chunk: Chunk) -> Integers:
            bins, counts = self.bins_of(chunk), []
            for family in families:
                cells = np.ravel_multi_index(tuple(bins[list(family)]), self.shape(family))
                counts.append(np.bincount(cells, minlength=self.cells(family)))
            return np.concatenate(counts)

        ends = np.cumsum([self.cells(family) for family in families])
        flat = np.split(self.source.total(count, "Counting combinations"), ends[:-1])
        return [t.reshape(-1, self.sizes[f[-1]]) for f, t in zip(families, flat, strict=True)]


def structure(data: Binned, root: int, budget: Budget, noise: float, *, hub: bool) -> list[Family]:
    """One family for each attribute, parents first. `noise` is the scale that their tables get.

    A `hub` root, such as the class, is one of any two parents.
    """
    chosen: list[Family] = [(root,)]
    left = [attribute for attribute in range(len(data.sizes)) if attribute != root]
    hub = hub or len(data.sizes) > MOST_FOR_ANY_PARENTS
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
        noisy = share.laplace("tables", exact, 1).astype(float)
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
