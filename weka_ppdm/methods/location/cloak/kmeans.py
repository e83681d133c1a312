"""The baseline of Qi et al. (2018): k-means on whole paths, with Laplace noise on its centres.

As in the paper, each round spends epsilon on each position of a centre. That makes nothing
differentially private, since the groups and their boxes come from the true paths.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.privacy.randomness import Randomness

ROUNDS = 10
# One user moves a bin's two sums by at most a half each, and its count by one.
SENSITIVITY = 2.0

# From the centres and the clusters that gave them, the distances of users x centres.
Metric = Callable[[Floats, Integers], Floats]


@dataclass(frozen=True, eq=False)
class ScaledPaths:
    """Paths scaled into a square of side 1 about the origin, as users x bins x 2."""

    # 0 where the user is absent.
    positions: Floats
    # Users x bins, 1 or 0.
    present: Floats

    @classmethod
    def of(cls, paths: Floats) -> "ScaledPaths":
        present = np.asarray(~np.isnan(paths).any(axis=2))
        seen = paths[present] if present.any() else np.zeros((1, 2))
        low, high = seen.min(axis=0), seen.max(axis=0)
        scaled = (paths - (low + high) / 2) / ((high - low).max() or 1.0)
        return cls(np.where(present[..., None], scaled, 0.0), present.astype(float))

    def __len__(self) -> int:
        return len(self.positions)

    def distances(self, centres: Floats) -> Floats:
        """Users x centres: the root mean square distance, over the bins where the user is seen."""
        flat = self.positions.reshape(len(self), -1)
        squares = (
            np.einsum("ij,ij->i", flat, flat)[:, None]
            - 2 * flat @ centres.reshape(len(centres), -1).T
            + self.present @ (centres**2).sum(axis=2).T
        )
        bins = np.maximum(self.present.sum(axis=1, keepdims=True), 1)
        return np.asarray(np.sqrt(np.maximum(squares, 0) / bins))

    def noisy_centres(
        self, clusters: Integers, count: int, epsilon: float, generator: "np.random.Generator"
    ) -> Floats:
        """Each cluster's noisy sum over its noisy count, bin by bin. Cluster -1 is left out."""
        members = (clusters == np.arange(count)[:, None]).astype(float)
        sums = np.tensordot(members, self.positions, 1)
        counts = (members @ self.present)[..., None]
        sums += generator.laplace(0, SENSITIVITY / epsilon, sums.shape)
        counts += generator.laplace(0, SENSITIVITY / epsilon, counts.shape)
        return np.asarray(np.clip(sums / np.maximum(counts, 1), -0.5, 0.5))


def classic_groups(paths: Floats, k: int, epsilon: float, randomness: Randomness) -> Integers:
    """Each user's group of k or more, or -1. `paths` is users x bins x 2, and NaN when absent."""
    scaled, generator = ScaledPaths.of(paths), randomness.generator("classic")
    # The paper leaves this number to its user, so it follows the usual rule of thumb.
    count = max(1, min(round(math.sqrt(len(paths) / 2)), len(paths) // k))
    starts = np.full(len(paths), -1)
    starts[generator.choice(len(paths), count, replace=False)] = np.arange(count)
    clusters, _ = noisy_kmeans(
        scaled, starts, lambda centres, _: scaled.distances(centres), epsilon, generator
    )
    return cut(scaled, clusters, k)


def noisy_kmeans(
    paths: ScaledPaths,
    starts: Integers,
    metric: Metric,
    epsilon: float,
    generator: "np.random.Generator",
) -> tuple[Integers, Floats]:
    """Clusters and their centres. `starts` are the first clusters, with -1 for a user in none."""
    clusters, count = starts, int(starts.max()) + 1
    for _ in range(ROUNDS):
        centres = paths.noisy_centres(clusters, count, epsilon, generator)
        before, clusters = clusters, metric(centres, clusters).argmin(axis=1)
        if np.array_equal(before, clusters):
            break
    return clusters, centres


def cut(paths: ScaledPaths, clusters: Integers, k: int) -> Integers:
    """Cut each cluster into groups of k to 2k - 1. The users of a smaller cluster get -1."""
    from weka_ppdm.methods.mdav import mdav

    # To be absent when another is present costs as much as to be across the map from them.
    points = np.hstack([paths.positions.reshape(len(paths), -1), paths.present])
    groups = np.full(len(paths), -1, np.int64)
    for cluster in np.flatnonzero(np.bincount(clusters) >= k):
        members = clusters == cluster
        groups[members] = groups.max() + 1 + mdav(points[members], k, fixed_centre=True)
    return groups
