"""The cheapest way to seat rows in clusters of limited size: a transportation problem.

It is solved exactly, by successive shortest paths. Each cluster has a price, and a seated row is
always where its cost plus the price is least. A newcomer sets off the cheapest chain of moves that
ends at an empty seat, and the prices along the way rise to keep that true. One more node, the
exchange, lets a full cluster take a seat from any that has more than the least number.
"""

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.methods.anonymity.micro.compiling import compiled


class Seating:
    """Seats for rows // k clusters: k or k + 1 each if that is enough, otherwise up to 2k - 1."""

    def __init__(self, rows: int, k: int) -> None:
        clusters, spare = divmod(rows, k)
        self._least, self._most = k, k + (1 if spare <= clusters else spare)
        # Both are kept between calls: k-means changes the costs little, so chains stay short.
        self._seats = np.bincount(np.arange(rows) % clusters)
        self._prices = np.zeros(clusters + 1)

    def assign(self, costs: Floats) -> Integers:
        """Each row's cluster. `costs` is rows x clusters."""
        return _assign(costs, self._seats, self._prices, self._least, self._most)


@compiled
def _assign(costs: Floats, seats: Integers, prices: Floats, least: int, most: int) -> Integers:
    rows, exchange = costs.shape
    groups, places = np.empty(rows, np.int64), np.empty(rows, np.int64)
    members, sizes = np.empty((exchange, most), np.int64), np.zeros(exchange, np.int64)
    before, movers = np.empty(exchange + 1, np.int64), np.empty(exchange + 1, np.int64)
    for newcomer in range(rows):
        node = _chain(newcomer, costs, members, sizes, seats, prices, least, before, movers)
        # From the empty seat backwards, so that each move frees a seat for the one before it.
        while node >= 0:
            source, row = before[node], movers[node]
            if node == exchange:
                seats[source] += 1
            elif source == exchange:
                seats[node] -= 1
            else:
                if source >= 0:
                    sizes[source] -= 1
                    last = members[source, sizes[source]]
                    members[source, places[row]], places[last] = last, places[row]
                members[node, sizes[node]], places[row], groups[row] = row, sizes[node], node
                sizes[node] += 1
            node = source
    return groups


@compiled
def _chain(
    newcomer: int,
    costs: Floats,
    members: Integers,
    sizes: Integers,
    seats: Integers,
    prices: Floats,
    least: int,
    before: Integers,
    movers: Integers,
) -> int:
    """Dijkstra's search for a cluster with an empty seat, which it returns.

    A node is reached from the node `before` it, when the row in `movers` leaves that one for it.
    """
    exchange, most = members.shape
    distances, settled = np.empty(exchange + 1), np.zeros(exchange + 1, np.bool_)
    for cluster in range(exchange):
        distances[cluster] = costs[newcomer, cluster] + prices[cluster]
        before[cluster], movers[cluster] = -1, newcomer
    distances[exchange] = np.inf
    while True:
        node, reach = exchange, np.inf if settled[exchange] else distances[exchange]
        for cluster in range(exchange):
            # An empty seat wins a tie, or equal rows would visit each other's clusters in turn.
            if distances[cluster] <= reach and not settled[cluster]:  # noqa: SIM102
                if distances[cluster] < reach or sizes[cluster] < seats[cluster]:
                    node, reach = cluster, distances[cluster]
        if node != exchange and sizes[node] < seats[node]:
            break
        settled[node] = True
        leaving = reach - prices[node]
        if node == exchange:
            for cluster in range(exchange):
                distance = leaving + prices[cluster]
                if (
                    seats[cluster] > least
                    and distance < distances[cluster]
                    and not settled[cluster]
                ):
                    distances[cluster], before[cluster] = distance, node
            continue
        distance = leaving + prices[exchange]
        if seats[node] < most and distance < distances[exchange] and not settled[exchange]:
            distances[exchange], before[exchange] = distance, node
        for row in members[node, : sizes[node]]:
            unseated = leaving - costs[row, node]
            for cluster in range(exchange):
                distance = unseated + costs[row, cluster] + prices[cluster]
                if distance < distances[cluster] and not settled[cluster]:
                    distances[cluster], before[cluster], movers[cluster] = distance, node, row
    for other in range(exchange + 1):
        if settled[other]:
            prices[other] += reach - distances[other]
    return node
