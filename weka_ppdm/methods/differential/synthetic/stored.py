"""The fitted model as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.state import State
from weka_ppdm.methods.differential.synthetic.columns import Binned
from weka_ppdm.methods.differential.synthetic.network import BayesianNetwork
from weka_ppdm.methods.differential.tabular import Domain
from weka_ppdm.privacy.histograms.histogram import Histogram
from weka_ppdm.privacy.histograms.line import NumberLine


@dataclass(frozen=True, eq=False)
class Synthesis(Domain):
    """All of it is noisy. Lists of arrays are joined end to end."""

    row_count: Integers
    # For each attribute of the model, and then each that a difference stands for there: its line,
    # and its number of fine bins, of which the last is for missing.
    lines: Floats
    fine_sizes: Integers
    edges: Floats
    fine_counts: Floats
    coarse_bins: Integers
    # In the order of drawing: each attribute, which others it depends on, and its table.
    order: Integers
    parents: Booleans
    tables: Floats

    @classmethod
    def of(
        cls, domain: Domain, rows: int, columns: Sequence[Binned], network: BayesianNetwork
    ) -> "Synthesis":
        everyone = np.arange(len(network.sizes))
        return cls(
            **vars(domain),
            row_count=np.array(rows),
            lines=np.array([list(vars(one.fine.line).values()) for one in columns], float),
            fine_sizes=np.array([len(one.coarse_bins) for one in columns]),
            edges=np.concatenate([one.fine.edges for one in columns]),
            fine_counts=np.concatenate([one.fine_counts for one in columns]),
            coarse_bins=np.concatenate([one.coarse_bins for one in columns]),
            order=np.array(list(network.parents)),
            parents=np.array([np.isin(everyone, one) for one in network.parents.values()]),
            tables=np.concatenate(list(network.tables.values()), axis=None),
        )

    @classmethod
    def upgraded(cls, state: State) -> State:
        """Version 1 has another model. Later rows need none, and it selected no labels."""
        if "families" not in state.arrays:
            return state
        empty = {one.name: np.empty(0) for one in fields(cls)} | {"selected": np.array("{}")}
        return replace(state, arrays={x: state.arrays.get(x, empty[x]) for x in empty})

    def columns(self) -> list[Binned]:
        ends = np.cumsum(self.fine_sizes)[:-1]
        parts = (np.split(one, ends) for one in (self.edges, self.fine_counts, self.coarse_bins))
        return [
            Binned(Histogram(NumberLine(*line), edges, counts[:-1], counts[-1]), coarse)
            for line, edges, counts, coarse in zip(self.lines.tolist(), *parts, strict=True)
        ]

    def network(self) -> BayesianNetwork:
        sizes = np.array([len(one.counts) for one in self.columns()[: len(self.order)]])
        order, cells = self.order.tolist(), [sizes[one].prod() for one in self.parents]
        flat = np.split(self.tables, np.cumsum(cells * sizes[order])[:-1])
        parents = [tuple(np.flatnonzero(one).tolist()) for one in self.parents]
        tables = {at: one.reshape(-1, sizes[at]) for at, one in zip(order, flat, strict=True)}
        return BayesianNetwork(sizes.tolist(), dict(zip(order, parents, strict=True)), tables)
