"""A privacy budget that can only be split or spent, once. So its shares cannot add up to more.

Statistics are integers, and their noise is OpenDP's exact discrete Laplace: noise on doubles leaks
through their low bits (Mironov, 2012). OpenDP cannot be seeded, so a seeded run, which promises
nothing, draws the same distributions from its own stream.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from weka_ppdm.data.columns import Integers
from weka_ppdm.privacy.randomness import Randomness


@dataclass(eq=False)
class Budget:
    exact: Fraction
    randomness: Randomness
    # What this budget and all its shares have gone on.
    spent: list[tuple[str, Fraction]] = field(default_factory=list)
    # The chance that epsilon may fail, which is split and spent once too.
    delta: Fraction = Fraction(0)
    _used: bool = False

    @classmethod
    def of(cls, epsilon: float, randomness: Randomness, delta: float = 0) -> "Budget":
        return cls(as_typed(epsilon), randomness, delta=as_typed(delta))

    @property
    def epsilon(self) -> float:
        return float(self.exact)

    def split(self, *weights: float, deltas: Sequence[float] | None = None) -> list["Budget"]:
        """Shares in proportion to `weights`, which may depend on noisy answers but not on rows.

        They get no delta, unless `deltas` gives a weight for each share's part of it.
        """
        self._use()
        epsilons = _parts(self.exact, weights)
        chances = [Fraction(0)] * len(weights) if deltas is None else _parts(self.delta, deltas)
        return [
            Budget(epsilon, self.randomness.keyed(f"share {number}"), self.spent, delta)
            for number, (epsilon, delta) in enumerate(zip(epsilons, chances, strict=True))
        ]

    def scale(self, sensitivity: int) -> float:
        """The scale of the Laplace noise that this budget buys, rounded up."""
        return math.nextafter(float(sensitivity / self.exact), math.inf)

    def laplace(self, purpose: str, statistics: ArrayLike, sensitivity: int) -> Integers:
        """Release integers whose L1 norm one added or removed row changes by `sensitivity`."""
        return self.laplace_series(purpose, sensitivity)(statistics)

    def laplace_series(self, purpose: str, sensitivity: int) -> Callable[[ArrayLike], Integers]:
        """Like `laplace`, in several calls. `sensitivity` is for all of them together."""
        self._spend(purpose)
        scale = self.scale(sensitivity)
        add_noise = self._seeded_laplace(scale) if self.randomness.seeded else _laplace(scale)

        def release(statistics: ArrayLike) -> Integers:
            exact = np.asarray(statistics).astype(np.int64, casting="safe")
            return np.array(add_noise(exact.ravel()), dtype=np.int64).reshape(exact.shape)

        return release

    def choose(self, purpose: str, scores: Integers, sensitivity: int) -> int:
        """The index of a high score, where one row moves each score by at most `sensitivity`.

        This is report-noisy-max with exponential noise, which is at least as accurate as the
        exponential mechanism (McKenna and Sheldon, 2020).
        """
        self._spend(purpose)
        scale = self.scale(2 * sensitivity)
        if self.randomness.seeded:
            noise = self.randomness.generator("choice").exponential(scale, len(scores))
            return int(np.argmax(scores + noise))
        return int(_noisy_max(scale)(np.ascontiguousarray(scores, np.int64)))

    def _seeded_laplace(self, scale: float) -> Callable[[Integers], Integers]:
        generator = self.randomness.generator("laplace")

        def add_noise(values: Integers) -> Integers:
            up, down = generator.exponential(scale, (2, len(values))).astype(np.int64)
            return np.asarray(values + up - down)

        return add_noise

    def _spend(self, purpose: str) -> None:
        self._use()
        self.spent.append((purpose, self.exact))

    def _use(self) -> None:
        if self._used:
            raise RuntimeError("This share of the privacy budget was used twice.")
        self._used = True


def as_typed(amount: float) -> Fraction:
    """The double nearest to 0.1 is above the 0.1 that was promised."""
    return Fraction(repr(float(amount)))


def _parts(whole: Fraction, weights: Sequence[float]) -> list[Fraction]:
    each = whole / sum(map(Fraction, weights))
    return [each * Fraction(weight) for weight in weights]


def _opendp() -> Any:
    import opendp.domains
    import opendp.measurements
    import opendp.measures
    import opendp.metrics
    import opendp.mod

    opendp.mod.enable_features("contrib")
    return opendp


def _laplace(scale: float) -> Any:
    dp = _opendp()
    integers = dp.domains.vector_domain(dp.domains.atom_domain(T="i64"))
    return dp.measurements.make_laplace(integers, dp.metrics.l1_distance(T="i64"), scale)


def _noisy_max(scale: float) -> Any:
    dp = _opendp()
    integers = dp.domains.vector_domain(dp.domains.atom_domain(T="i64"))
    metric, measure = dp.metrics.linf_distance(T="i64"), dp.measures.max_divergence()
    return dp.measurements.make_noisy_max(integers, metric, measure, scale)
