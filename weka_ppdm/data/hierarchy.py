"""A generalisation hierarchy: an attribute's values, under ever more general names."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from weka_ppdm.data.columns import Floats, Integers

ANYTHING = "*"
# A node's level and its name.
Node = tuple[int, str]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Its leaves are numbered so that a node is a stretch of them."""

    # The values that it knows, in order, with infinity for missing. And the leaf of each.
    values: Floats
    leaves: Integers
    # Levels x leaves: the stretch of each leaf's ancestor.
    starts: Integers
    ends: Integers
    names: dict[tuple[int, int], str]

    @classmethod
    def of(cls, paths: dict[float, list[str]]) -> "Hierarchy":
        """`paths` has each value's name and its ever more general ones. Branches stand in the
        order of their first values."""
        paths = dict(sorted(paths.items()))
        chains = [_chain(cells) for cells in paths.values()]
        first_seen: dict[Node, int] = {}
        for chain in chains:
            for node in chain:
                first_seen.setdefault(node, len(first_seen))
        ordered = sorted(set(chains), key=lambda chain: [first_seen[node] for node in chain[::-1]])
        starts, ends = np.zeros((2, len(ordered[0]), len(ordered)), np.int64)
        names: dict[tuple[int, int], str] = {}
        taken: set[str] = set()
        for level in range(len(starts)):
            end = 0
            for (_, name), run in groupby(chain[level] for chain in ordered):
                start, end = end, end + len(list(run))
                starts[level, start:end], ends[level, start:end] = start, end
                if (start, end) not in names:
                    # One name may stand for more at a higher level than at a lower.
                    while name in taken:
                        name += f" (level {level})"
                    names[start, end] = name
                    taken.add(name)
        leaf_of = {chain: leaf for leaf, chain in enumerate(ordered)}
        leaves = np.array([leaf_of[chain] for chain in chains])
        return cls(np.array(list(paths), float), leaves, starts, ends, names)


def _chain(cells: Sequence[str]) -> tuple[Node, ...]:
    """From a value up to one root. A * on the way is that root, and no node of its own."""
    chain = [(0, cells[0])]
    for level, name in enumerate(cells[1:], 1):
        chain.append(chain[-1] if name == ANYTHING else (level, name))
    return (*chain, (len(cells), ANYTHING))
