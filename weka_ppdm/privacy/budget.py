"""A privacy budget that can only be split or spent, once. So its shares cannot add up to more.

Statistics are integers, and their noise is OpenDP's exact discrete Laplace or Gaussian: noise on
doubles leaks through their low bits (Mironov, 2012). OpenDP cannot be seeded, so a seeded run,
which promises nothing, draws the same distributions from its own stream.

How a budget is split may follow from earlier noisy answers. The shares still add up to the whole,
which is all that epsilon or rho needs (Rogers and others, 2016; Feldman and Zrnic, 2021).

Amounts and sensitivities are for one row. A person has up to m rows, so a row gets epsilon / m, or
rho / m^2, which group privacy turns back into the whole (Bun and Steinke, 2016). Delta is never
multiplied up that way: it stays the person's, and `concentrated` and `frequent` spend it as such.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.privacy.randomness import Randomness

Noise = Callable[[Integers], Integers]


@dataclass(eq=False)
class Budget:
    """An amount of epsilon, which buys Laplace noise."""

    # Halving the noise takes 2 ** power times the budget.
    power: ClassVar[int] = 1

    exact: Fraction
    randomness: Randomness
    # What this budget and all its shares have gone on.
    spent: list[tuple[str, Fraction]] = field(default_factory=list)
    # The chance that the promise may fail, which is split and spent once too.
    delta: Fraction = Fraction(0)
    # The most rows that one person has.
    max_rows: int = 1
    _used: bool = False

    @staticmethod
    def of(epsilon: float, randomness: Randomness, delta: float = 0, max_rows: int = 1) -> "Budget":
        """`epsilon` and `delta` are for a person of `max_rows` rows at most."""
        return Budget(as_typed(epsilon) / max_rows, randomness, [], as_typed(delta), max_rows)

    @staticmethod
    def paying(cost: DifferentialPrivacy, randomness: Randomness) -> "Budget":
        return Budget.of(cost.epsilon, randomness, cost.delta, cost.max_rows)

    @property
    def amount(self) -> float:
        return float(self.exact)

    def concentrated(self, share: float = 1) -> "ConcentratedBudget":
        """The rho that epsilon and this share of delta pay for, with the rest of delta."""
        self._use()
        paid, rows = self.delta * Fraction(share), self.max_rows
        rho = Fraction(rho_for(float(self.exact * rows), float(paid))) / rows**2
        return ConcentratedBudget(rho, self.randomness, self.spent, self.delta - paid, rows)

    def split(self, *weights: float, deltas: Sequence[float] | None = None) -> list[Self]:
        """Shares in proportion to `weights`, which may depend on noisy answers but not on rows.

        They get no delta, unless `deltas` gives a weight for each share's part of it.
        """
        chances = [Fraction(0)] * len(weights) if deltas is None else _parts(self.delta, deltas)
        return self._shares(_parts(self.exact, weights), chances)

    def take(self, share: float) -> list[Self]:
        """That share of it, and the rest, which keeps the delta."""
        return self.split(share, 1 - share, deltas=(0, 1))

    def parallel(self, groups: int) -> list[Self]:
        """The whole of it for each group. Each must see its own rows, and a row is in one only."""
        self.spent.append(("groups", self.exact))
        shares = self._shares([self.exact] * groups, [self.delta] * groups)
        return [replace(share, spent=[]) for share in shares]

    def scale(self, sensitivity: int) -> float:
        """The scale of the noise that this budget buys, rounded up."""
        return math.nextafter(float(sensitivity / self.exact), math.inf)

    def deviation(self, sensitivity: int = 1) -> float:
        """The standard deviation of that noise, at most."""
        return math.sqrt(2) * self.scale(sensitivity)

    def typical(self) -> float:
        """The mean size of the noise on a count."""
        return self.scale(1)

    def share_for(self, deviation: float) -> float:
        """The share of this budget that would give a count noise of that size. It may pass 1."""
        return float((self.deviation() / deviation) ** self.power)

    def exceeded(self, chance: float) -> float:
        """What the noise on a count passes with this chance at most."""
        return self.scale(1) * math.log(1 / chance)

    def noisy(self, purpose: str, statistics: ArrayLike, sensitivity: int = 1) -> Integers:
        """Release integers whose L1 norm one added or removed row changes by `sensitivity`."""
        return self.noisy_series(purpose, sensitivity)(statistics)

    def noisy_series(self, purpose: str, sensitivity: int) -> Callable[[ArrayLike], Integers]:
        """Like `noisy`, in several calls. `sensitivity` is for all of them together."""
        self._spend(purpose)
        scale = self.scale(sensitivity)
        add_noise = self._seeded_noise(scale) if self.randomness.seeded else self._noise(scale)

        def release(statistics: ArrayLike) -> Integers:
            exact = np.asarray(statistics).astype(np.int64, casting="safe")
            return np.array(add_noise(exact.ravel()), dtype=np.int64).reshape(exact.shape)

        return release

    def frequent(self, purpose: str, counts: Integers) -> Booleans:
        """Which keys may be shown, of those that the rows have. A row counts for one key.

        A key that other people have too is a noisy count like any other. The added person alone has
        m keys at most, with m rows at most in each, and any of those passes with a chance of
        delta / m at most (Korolova and others, 2009).
        """
        least = self.max_rows + math.ceil(self.exceeded(float(self.delta / self.max_rows)))
        return (self.noisy(purpose, counts) > least) & (counts > 0)

    def choose(
        self, purpose: str, scores: Integers, sensitivity: int, *, monotonic: bool = False
    ) -> int:
        """The index of a high score, where one row moves each score by at most `sensitivity`.

        `monotonic` scores all move the same way, and need half the noise. For epsilon this is
        report-noisy-max with exponential noise (McKenna and Sheldon, 2020).
        """
        self._spend(purpose)
        scale = self.choice_scale(sensitivity, monotonic=monotonic)
        if self.randomness.seeded:
            return int(np.argmax(scores + scale * self._choice_noise(len(scores))))
        return int(self._noisy_max(scale)(np.ascontiguousarray(scores, np.int64)))

    def choice_scale(self, sensitivity: int, *, monotonic: bool = False) -> float:
        return self.scale(sensitivity if monotonic else 2 * sensitivity)

    def _noise(self, scale: float) -> Any:
        dp = _opendp()
        return dp.measurements.make_laplace(_integers(), dp.metrics.l1_distance(T="i64"), scale)

    def _seeded_noise(self, scale: float) -> Noise:
        generator = self.randomness.generator("laplace")
        return lambda values: values + _discrete_laplace(generator, scale, len(values))

    def _noisy_max(self, scale: float) -> Any:
        return _noisy_max(_opendp().measures.max_divergence(), scale)

    def _choice_noise(self, count: int) -> Floats:
        return self.randomness.generator("choice").exponential(1, count)

    def _shares(self, amounts: Sequence[Fraction], deltas: Sequence[Fraction]) -> list[Self]:
        self._use()
        return [
            type(self)(
                amount, self.randomness.keyed(f"share {number}"), self.spent, delta, self.max_rows
            )
            for number, (amount, delta) in enumerate(zip(amounts, deltas, strict=True))
        ]

    def _spend(self, purpose: str) -> None:
        self._use()
        self.spent.append((purpose, self.exact))

    def _use(self) -> None:
        if self._used:
            raise RuntimeError("This share of the privacy budget was used twice.")
        self._used = True


class ConcentratedBudget(Budget):
    """An amount of rho, under zero-concentrated privacy (Bun and Steinke, 2016).

    It buys Gaussian noise, so a sensitivity here need only bound the L2 norm of a change. That is
    never above the L1 norm, so every sensitivity that holds for a `Budget` holds here.
    """

    power = 2

    def scale(self, sensitivity: int) -> float:
        """The discrete Gaussian costs (sensitivity / scale)^2 / 2 (Canonne and others, 2020)."""
        variance = math.nextafter(float(sensitivity**2 / (2 * self.exact)), math.inf)
        return math.nextafter(math.sqrt(variance), math.inf)

    def deviation(self, sensitivity: int = 1) -> float:
        return self.scale(sensitivity)

    def typical(self) -> float:
        return self.scale(1) * math.sqrt(2 / math.pi)

    def exceeded(self, chance: float) -> float:
        return self.scale(1) * math.sqrt(2 * math.log(1 / chance))

    def choice_scale(self, sensitivity: int, *, monotonic: bool = False) -> float:
        """The exponential mechanism at epsilon costs epsilon^2 / 8 (Cesar and Rogers, 2021)."""
        return self.scale(sensitivity) / (2 if monotonic else 1)

    def _noise(self, scale: float) -> Any:
        dp = _opendp()
        return dp.measurements.make_gaussian(_integers(), dp.metrics.l2_distance(T="f64"), scale)

    def _seeded_noise(self, scale: float) -> Noise:
        generator, wider = self.randomness.generator("gaussian"), math.floor(scale) + 1

        def add_noise(values: Integers) -> Integers:
            kept = np.empty(0, np.int64)
            while len(kept) < len(values):
                draws = _discrete_laplace(generator, wider, 2 * len(values) + 8)
                excess = (np.abs(draws) - scale**2 / wider) / scale
                kept = np.append(kept, draws[generator.exponential(2, len(draws)) > excess**2])
            return values + kept[: len(values)]

        return add_noise

    def _noisy_max(self, scale: float) -> Any:
        return _noisy_max(_opendp().measures.zero_concentrated_divergence(), scale)

    def _choice_noise(self, count: int) -> Floats:
        return self.randomness.generator("choice").gumbel(0, 1, count)


def rho_for(epsilon: float, delta: float) -> float:
    """A rho that gives (epsilon, delta), by Canonne, Kamath and Steinke (2020), Corollary 13.

    Any Renyi order gives a valid one, so the best of a grid is taken, less a rounding allowance.
    """
    order = 1 + np.geomspace(1e-4, 1e7, 4000)
    slack = (math.log(1 / delta) - np.log(order)) / (order - 1) + np.log1p(-1 / order)
    return float(np.max((epsilon - slack) / order)) * (1 - 1e-9)


def as_typed(amount: float) -> Fraction:
    """The double nearest to 0.1 is above the 0.1 that was promised."""
    return Fraction(repr(float(amount)))


def _parts(whole: Fraction, weights: Sequence[float]) -> list[Fraction]:
    if min(weights) < 0:
        raise RuntimeError("A share of the privacy budget cannot be negative.")
    each = whole / sum(map(Fraction, weights))
    return [each * Fraction(weight) for weight in weights]


def _discrete_laplace(generator: "np.random.Generator", scale: float, count: int) -> Integers:
    up, down = generator.exponential(scale, (2, count)).astype(np.int64)
    return np.asarray(up - down)


def _opendp() -> Any:
    import opendp.domains
    import opendp.measurements
    import opendp.measures
    import opendp.metrics
    import opendp.mod

    opendp.mod.enable_features("contrib")
    return opendp


def _integers() -> Any:
    dp = _opendp()
    return dp.domains.vector_domain(dp.domains.atom_domain(T="i64"))


def _noisy_max(measure: Any, scale: float) -> Any:
    dp = _opendp()
    metric = dp.metrics.linf_distance(T="i64")
    return dp.measurements.make_noisy_max(_integers(), metric, measure, scale)
