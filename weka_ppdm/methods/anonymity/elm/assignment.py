"""The cheapest way to assign rows to clusters of limited size: a transportation problem.

It is solved exactly, by successive shortest paths. Each cluster has a price, and an assigned row is
always where its cost plus the price is least. A new row sets off the cheapest chain of moves that
ends at a free slot, and the prices along the way rise to keep that true. One more node, the
exchange, lets a full cluster take a slot from any that has more than the least number.
"""

from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.methods.compiling import compiled, inner


class Clusters(NamedTuple):
    least: int
    # Clusters x the most slots, of which the first `sizes` are taken.
    members: Integers
    sizes: Integers
    capacities: Integers
    # The exchange's is last.
    prices: Floats


class Paths(NamedTuple):
    """A node is reached from the one `before` it, when the row in `movers` leaves that for it."""

    distances: Floats
    settled: Booleans
    before: Integers
    movers: Integers


class Assignment:
    """Rows // k clusters: of k or k + 1 rows if that is enough, otherwise up to 2k - 1."""

    def __init__(self, rows: int, k: int) -> None:
        count, spare = divmod(rows, k)
        members = np.empty((count, k + (1 if spare <= count else spare)), np.int64)
        capacities, nodes = np.bincount(np.arange(rows) % count), count + 1
        # Capacities and prices outlast a call: k-means changes costs little, so paths stay short.
        self._clusters = Clusters(
            k, members, np.empty(count, np.int64), capacities, np.zeros(nodes)
        )
        self._paths = Paths(np.empty(nodes), np.empty(nodes, bool), *np.empty((2, nodes), np.int64))

    def assign(self, costs: Floats) -> Integers:
        """Each row's cluster. `costs` is rows x clusters."""
        groups, places = np.empty((2, len(costs)), np.int64)
        self._clusters.sizes[:] = 0
        _assign_all(costs, self._clusters, self._paths, groups, places)
        return np.asarray(groups)


@compiled
def _assign_all(
    costs: Floats, clusters: Clusters, paths: Paths, groups: Integers, places: Integers
) -> None:
    _, members, sizes, capacities, _ = clusters
    rows, exchange = costs.shape
    for new_row in range(rows):
        node = _search(new_row, costs, clusters, paths)
        # From the free slot backwards, so that each move frees a slot for the one before it.
        while node >= 0:
            source, row = paths.before[node], paths.movers[node]
            if node == exchange:
                capacities[source] += 1
            elif source == exchange:
                capacities[node] -= 1
            else:
                if source >= 0:
                    sizes[source] -= 1
                    last = members[source, sizes[source]]
                    members[source, places[row]], places[last] = last, places[row]
                members[node, sizes[node]], places[row], groups[row] = row, sizes[node], node
                sizes[node] += 1
            node = source


@inner
def _search(new_row: int, costs: Floats, clusters: Clusters, paths: Paths) -> int:
    """Dijkstra's search for a cluster with a free slot, which it returns."""
    least, members, sizes, capacities, prices = clusters
    distances, settled, before, movers = paths
    exchange, most = len(members), members.shape[1]
    for other in range(exchange + 1):
        settled[other] = False
    for cluster in range(exchange):
        distances[cluster] = costs[new_row, cluster] + prices[cluster]
        before[cluster], movers[cluster] = -1, new_row
    distances[exchange] = np.inf
    while True:
        node, reach = exchange, np.inf if settled[exchange] else distances[exchange]
        for cluster in range(exchange):
            # A free slot wins a tie, or equal rows would visit each other's clusters in turn.
            if distances[cluster] <= reach and not settled[cluster]:  # noqa: SIM102
                if distances[cluster] < reach or sizes[cluster] < capacities[cluster]:
                    node, reach = cluster, distances[cluster]
        if node != exchange and sizes[node] < capacities[node]:
            break
        settled[node] = True
        leaving = reach - prices[node]
        if node == exchange:
            for cluster in range(exchange):
                distance = leaving + prices[cluster]
                if (
                    capacities[cluster] > least
                    and distance < distances[cluster]
                    and not settled[cluster]
                ):
                    distances[cluster], before[cluster] = distance, node
            continue
        distance = leaving + prices[exchange]
        if capacities[node] < most and distance < distances[exchange] and not settled[exchange]:
            distances[exchange], before[exchange] = distance, node
        for row in members[node, : sizes[node]]:
            removed = leaving - costs[row, node]
            for cluster in range(exchange):
                distance = removed + costs[row, cluster] + prices[cluster]
                if distance < distances[cluster] and not settled[cluster]:
                    distances[cluster], before[cluster], movers[cluster] = distance, node, row
    for other in range(exchange + 1):
        if settled[other]:
            prices[other] += reach - distances[other]
    return node
