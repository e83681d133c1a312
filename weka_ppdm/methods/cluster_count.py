"""The number of clusters to look for, when the user names none."""

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.methods.simple_kmeans import Normalised
from weka_ppdm.support.errors import notify

MOST_CLUSTERS = 10
_MOST_ROWS = 1_000
_STARTS = 4
_FEWEST_MEMBERS = 5


def chosen_clusters(rows: Normalised) -> int:
    """The k with the best mean silhouette (Rousseeuw, 1987). One table always gets the same."""
    random = np.random.default_rng(0)
    rows = rows.take(np.sort(random.permutation(len(rows))[:_MOST_ROWS]))
    squared, widths = rows.squared_distances(rows.points.T), {}
    distances = np.sqrt(squared)
    for count in range(2, min(MOST_CLUSTERS, len(rows) // _FEWEST_MEMBERS) + 1):
        runs = [
            rows.converged(rows.points.T[_spread(squared, count, random)]) for _ in range(_STARTS)
        ]
        _, members = min(runs, key=lambda run: rows.squared_distances(run[0]).min(axis=0).sum())
        # An outlier on its own has a fine silhouette, and is no cluster.
        if np.bincount(members, minlength=count).min() >= _FEWEST_MEMBERS:
            widths[count] = _silhouette(distances, members)
    best = max(widths, key=widths.__getitem__, default=min(2, len(rows)))
    notify(f"Chose clusters = {best} from the data, by their silhouette. You can set another.")
    return best


def _spread(squared: Floats, count: int, random: "np.random.Generator") -> list[int]:
    """Starting rows by greedy k-means++. WEKA's random ones often miss one of many clusters."""
    chosen = [int(random.integers(len(squared)))]
    while len(chosen) < count and (nearest := squared[chosen].min(axis=0)).any():
        tries = random.choice(len(squared), 4, p=nearest / nearest.sum())
        chosen.append(int(tries[np.minimum(squared[tries], nearest).sum(axis=1).argmin()]))
    return chosen


def _silhouette(distances: Floats, members: Integers) -> float:
    own = members[:, None] == np.arange(members.max() + 1)
    means = distances @ own / (own.sum(axis=0) - own)
    inside, outside = means[own], np.where(own, np.inf, means).min(axis=1)
    return float(np.mean((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-12)))
