"""Local differential privacy: each row is randomised on its own.

Every value goes through one mechanism over `cells` outcomes. With probability p the outcome is
uniform over a window of `width` cells that depends on the value; otherwise it is uniform over all.
So each outcome has a probability between (1 - p) / cells and that plus p / width, whatever the
value, and p is set to make their ratio exp(epsilon). Only integers are drawn and compared, so there
are no low bits to leak through. A row's values are randomised apart, and their epsilons add.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.digest import Words
from weka_ppdm.data.header import Header, Kind
from weka_ppdm.data.models import DifferentialPrivacy, Neighbours
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.base import LABELS_HELP, PrivateScheme, PublicBounds
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import public
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.runner.scheme import Citation, Later, Shuffling
from weka_ppdm.support.errors import UsageError, listed

STEPS = 2**16
# A 64-bit word modulo at most 2**24 cells is uniform to 2**-40. This pays for that and rounding.
ROUNDING_ALLOWANCE = 2.0**-36
# Beyond this there is no noise left to save.
LARGEST_EPSILON = 25.0


@dataclass(frozen=True, kw_only=True)
class LocalDPNoise(PrivateScheme[PublicBounds], Method[PublicBounds], Shuffling[PublicBounds]):
    """Randomise every value of every row, so that any row could have been any other.

    Epsilon is split evenly over the attributes. Nominal values get randomised response, and numbers
    the piecewise mechanism, which is unbiased and so reaches beyond the bounds. The noise is large:
    it suits many rows and few attributes.
    """

    name = "local-dp"
    citation = Citation(
        authors="Ning Wang and others",
        year=2019,
        title="Collecting and analyzing multidimensional data with local differential privacy",
        venue="IEEE International Conference on Data Engineering",
    )
    later_rows = Later.SAME
    fit_type = PublicBounds

    labels: public.Labels | None = public.labels_option(LABELS_HELP)

    @property
    def cost(self) -> DifferentialPrivacy:
        return replace(super().cost, neighbours=Neighbours.REPLACE_ONE, local=True)

    def check(self, header: Header) -> None:
        super().check(header)
        columns = self.bounded(header)
        bounds = public.bounds_for(self.bounds, header, columns)
        unknown = [header.names[columns[at]] for at in np.flatnonzero(np.isnan(bounds[0]))]
        if unknown and not self.is_experiment:
            raise UsageError(
                f"local-dp needs bounds for {listed(unknown)}, since it never looks at the rows "
                f"together. {public.WAYS_TO_BOUND}"
            )

    def learn(self, source: Source, randomness: Randomness) -> PublicBounds:
        bounds = self.given_bounds(source)
        self.notify_clipped(source, bounds)
        return PublicBounds(bounds)

    def apply(
        self, fit: PublicBounds, chunk: Chunk, randomness: RowRandomness, later: bool
    ) -> Table:
        header, bounds = self.state_header(chunk.table.header), iter(fit.bounds.T)
        epsilon = epsilon_of_each(self.row_epsilon, len(header.attributes))
        columns: list[Floats] = []
        for attribute, values in zip(
            header.attributes, self.public_values(chunk.table), strict=True
        ):
            words = randomness.words(f"attribute {len(columns)}", 4)
            # A learner drops a row without a class. Filling the answer in afterwards costs nothing.
            is_class = len(columns) == header.class_index
            if attribute.kind is Kind.NOMINAL:
                answers = _random_labels(values, len(attribute.labels), epsilon, words)
                if is_class and attribute.labels:
                    guesses = _below(words[2], len(attribute.labels))
                    answers = np.where(np.isnan(answers), guesses, answers)
                columns.append(answers)
                continue
            low, high = next(bounds)
            shares = _random_shares(
                (np.clip(values, low, high) - low) / (high - low), epsilon, words
            )
            shares = np.nan_to_num(shares, nan=0.5) if is_class else shares
            # A date far outside its bounds might not fit its pattern.
            shares = np.clip(shares, 0, 1) if attribute.kind is Kind.DATE else shares
            columns.append(low + shares * (high - low))
        return self.with_dates_cut(header, columns)

    def caveats(self, fit: PublicBounds, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        yield ("The number of rows is not hidden. Whether a value is missing is randomised too.")
        if self.cost.unit is not None:
            yield (
                "Whoever knows everybody else's rows can tell from their number whether a person "
                "is in the table, and how many rows they gave."
            )


def epsilon_of_each(epsilon: float, attributes: int) -> float:
    return min(epsilon / attributes - ROUNDING_ALLOWANCE, LARGEST_EPSILON)


def uniform_chance(width: int, cells: int, epsilon: float) -> float:
    """1 - p: that an answer is drawn from all the cells, and not from its window."""
    return cells / (math.expm1(epsilon) * width + cells)


class PiecewiseGrid(NamedTuple):
    """The cells of the piecewise mechanism: `numbers` for values, and then `gaps` for missing."""

    width: int
    numbers: int
    gaps: int
    p: float

    @classmethod
    def at(cls, epsilon: float) -> "PiecewiseGrid":
        width = int(np.clip(STEPS / math.expm1(epsilon / 2), 1, 64 * STEPS))
        numbers = STEPS + width
        gaps = min(width, numbers // 20)
        return cls(width, numbers, gaps, 1 - uniform_chance(width, numbers + gaps, epsilon))

    @property
    def stray(self) -> float:
        """The chance of a number that is drawn from all the cells."""
        return (1 - self.p) * self.numbers / (self.numbers + self.gaps)

    @property
    def signal(self) -> float:
        """The share of a value's numeric answers that come from its window."""
        return self.p / (self.p + self.stray)


def _random_labels(codes: Floats, labels: int, epsilon: float, words: Words) -> Floats:
    """Randomised response, with missing as one more label."""
    truthful = _truthful(words[0], 1, labels + 1, epsilon)
    # As integers, since the sign of a zero or of a NaN would mark the true answers.
    own = np.nan_to_num(codes, nan=labels).astype(np.int64)
    answers = np.where(truthful, own, _below(words[1], labels + 1))
    return np.where(answers == labels, np.nan, answers)


def _random_shares(shares: Floats, epsilon: float, words: Words) -> Floats:
    """The piecewise mechanism on a grid over [0, 1]. The last few cells stand for missing."""
    width, numbers, gaps, _ = grid = PiecewiseGrid.at(epsilon)
    truthful = _truthful(words[0], width, numbers + gaps, epsilon)
    within = _below(words[1], width)
    near = np.rint(np.nan_to_num(shares) * STEPS).astype(np.int64) + within
    # A missing value's window is those last cells. What it has over is spread over the numbers,
    # which are no fewer than `width`, so none of them gets more than p / width either.
    absent = np.where(within < gaps, numbers, _below(words[2], numbers))
    cells = np.where(
        truthful, np.where(np.isnan(shares), absent, near), _below(words[3], numbers + gaps)
    )
    unbiased = 0.5 + (cells - (numbers - 1) / 2) / (grid.signal * STEPS)
    return np.where(cells >= numbers, np.nan, unbiased)


def _truthful(words: Words, width: int, cells: int, epsilon: float) -> Booleans:
    """Which rows answer from their window."""
    otherwise = uniform_chance(width, cells, epsilon)
    return words >= np.uint64(min(math.ceil(otherwise * 2**64), 2**64 - 1))


def _below(words: Words, limit: int) -> Integers:
    return (words % np.uint64(limit)).view(np.int64)
