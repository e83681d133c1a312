"""The noise of `local-dp`, worked out from its Guarantee and its release."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import TEXTS, Attribute, Kind
from weka_ppdm.data.table import Table, codes_among
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.methods.differential.local import (
    STEPS,
    LocalDPNoise,
    PiecewiseGrid,
    epsilon_of_each,
    uniform_chance,
)
from weka_ppdm.methods.estimation.noise import (
    FineCells,
    LabelNoise,
    Noise,
    NumberNoise,
    extent,
    places_between,
)
from weka_ppdm.methods.estimation.transition import Transition
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Key
from weka_ppdm.support.errors import DataError, quoted

_LEAST_BLOCKS, _MOST_BLOCKS = 10, 40
_POINTS_IN_A_CELL = 8
# Where fewer answers are expected to be missing, a column without any was not filled in.
_TELLING_ABSENCE = 3


def local_noise(guarantee: Guarantee, release: Table, index: int) -> Noise:
    stated = guarantee.parameters
    given = {x: stated[x] for x in ("epsilon", "bounds", "labels") if x in stated}
    method = LocalDPNoise(**given, max_rows=stated.get("max-rows"))
    epsilon = epsilon_of_each(method.row_epsilon, len(guarantee.protected))
    attribute, column = release.header.attributes[index], release.columns[index]
    if attribute.kind in TEXTS:
        # A sheet's header lacks the labels that no row drew.
        labels = public.parsed_labels(str(method.labels or "")).get(attribute.name)
        if labels or attribute.kind is Kind.NOMINAL:
            labels = labels or attribute.labels
            return _randomised_response(labels, codes_among(labels, attribute, column), epsilon)
        raise _mistyped(attribute)
    grid, seen = PiecewiseGrid.at(epsilon), column[~np.isnan(column)]
    if attribute.kind is Kind.NUMERIC and grid.width > 1 and len(seen) > 9 and not any(seen % 1):
        raise _mistyped(attribute)
    bounds = public.bounds_named(method.bounds, attribute.name)
    if method.is_experiment:
        bounds = _bounds_behind(attribute, seen, grid)
    if bounds is None:
        raise _mistyped(attribute)
    filled = len(seen) == len(column) and len(seen) * (1 - grid.p - grid.stray) > _TELLING_ABSENCE
    kind = PiecewiseDates if attribute.kind is Kind.DATE else Piecewise
    return kind(attribute, bounds[0], bounds[1], grid, filled)


def _mistyped(attribute: Attribute) -> DataError:
    return DataError(
        f"{quoted(attribute.name)} was read as {attribute.kind}, but local-dp released labels "
        "there. Read it as nominal with --types, or use a release in ARFF or Parquet."
    )


def _randomised_response(labels: tuple[str, ...], codes: Floats, epsilon: float) -> LabelNoise:
    cells = len(labels) + 1
    uniform = uniform_chance(1, cells, epsilon)
    matrix = (1 - uniform) * np.eye(cells) + uniform / cells
    # The Guarantee does not name the class. It is the attribute whose missing answers were filled
    # with random labels, so a missing class cannot be told from an even mix of them.
    if labels and not np.isnan(codes).any():
        matrix = matrix[:-1] + matrix[:-1, -1:] / len(labels)
        matrix[:, -1] = 0
    return LabelNoise(labels, matrix)


def _bounds_behind(attribute: Attribute, seen: Floats, grid: PiecewiseGrid) -> list[float]:
    """Bounds that were read from the rows are not stated, but the answers' range gives them."""
    if not len(seen) or seen.min() == seen.max():
        return list(extent(seen))
    reach = 1 if attribute.kind is Kind.DATE else (grid.numbers - 1) / (grid.signal * STEPS)
    middle, half = (seen.max() + seen.min()) / 2, (seen.max() - seen.min()) / 2 / reach
    return [float(middle - half), float(middle + half)]


@dataclass(frozen=True, eq=False)
class Piecewise(NumberNoise):
    grid: PiecewiseGrid
    # Whether missing answers were filled in with the middle of the bounds, as a class's are.
    filled: bool

    def transition(self, key: Key) -> Transition:
        cells = self._cells(key)
        matrix, cuts = self._matrix(self._points(cells), cells)

        def places(column: Column) -> Integers:
            return places_between(cuts, self._answers(column))

        return cells.transition(matrix, places, key)

    def moments(self, column: Floats) -> Floats:
        grid, answers = self.grid, self._answers(column) - self.middle
        shown_missing = grid.p * grid.gaps / grid.width
        present = 1 - (np.isnan(answers) - (1 - grid.p - grid.stray)) / shown_missing
        answers = np.nan_to_num(answers)
        anywhere, window = ((x**2 - 1) / 12 * self._step**2 for x in (grid.numbers, grid.width))
        # What the noise alone adds to a square, for a value and for a missing one.
        of_value = grid.p * window + grid.stray * anywhere
        of_missing = (grid.p - shown_missing + grid.stray) * anywhere
        squares = answers**2 - present * of_value - (1 - present) * of_missing
        gain = grid.signal / grid.p
        return np.array([present, answers * gain, squares * grid.signal * gain])

    @property
    def _step(self) -> float:
        """From one answer to the next."""
        return (self.high - self.low) / (self.grid.signal * STEPS)

    def _answers(self, column: Floats) -> Floats:
        return np.where(self.filled & (column == self.middle), np.nan, column)

    def _cells(self, key: Key) -> FineCells:
        blocks = np.clip(2 * STEPS / self.grid.width, _LEAST_BLOCKS, _MOST_BLOCKS)
        return FineCells.of(self.low, self.high, key, (self.high - self.low) / blocks)

    def _points(self, cells: FineCells) -> Floats:
        """Cells x the true values that stand for each."""
        offsets = (np.arange(_POINTS_IN_A_CELL) + 0.5) / _POINTS_IN_A_CELL
        return cells.starts[:, None] + (cells.ends - cells.starts)[:, None] * offsets

    def _window_starts(self, values: Floats) -> Floats:
        return np.rint(np.clip((values - self.low) / (self.high - self.low), 0, 1) * STEPS)

    def _cuts(self, cells: FineCells) -> Floats:
        """Between released bins: where the window of a cell's edge starts or ends."""
        starts = self._window_starts(cells.starts)
        steps = np.union1d(starts, starts + self.grid.width)[1:-1]
        return np.asarray(self.middle + (steps - self.grid.numbers / 2) * self._step)

    def _matrix(self, points: Floats, cells: FineCells) -> tuple[Floats, Floats]:
        """With the cuts between its released bins."""
        (width, numbers, gaps, p), cuts = self.grid, self._cuts(cells)
        steps = np.ceil((cuts - self.middle) / self._step + (numbers - 1) / 2)
        steps = np.concatenate([[0], np.clip(steps, 0, numbers), [numbers]])
        starts = self._window_starts(points).T
        below = np.mean([np.clip(steps - x[:, None], 0, width) for x in starts], axis=0)
        sizes = np.diff(steps)
        of_values = np.pad(np.diff(below) / width, ((0, 0), (0, 1)))
        of_missing = np.append((1 - gaps / width) * sizes / numbers, gaps / width)
        uniform = np.append(sizes, gaps) / (numbers + gaps)
        return p * np.vstack([of_values, of_missing]) + (1 - p) * uniform, cuts


@dataclass(frozen=True, eq=False)
class PiecewiseDates(Piecewise):
    """Answers were clipped to the bounds and cut to the pattern, so their mean is biased."""

    def moments(self, column: Floats) -> Floats:
        cells = self._cells(Key(0, "", (), lambda values: np.zeros(len(values), np.int64)))
        points = self._points(cells)
        matrix, cuts = self._matrix(points, cells)
        wanted = [np.append(((points - self.middle) ** x).mean(axis=1), 0) for x in range(3)]
        # The weights with the least sum of squared bias and variance.
        scaled = matrix / (matrix.mean(axis=0) + 1e-12)
        products = scaled @ matrix.T + np.eye(len(matrix)) / max(len(column), 1)
        weights = np.linalg.solve(products, np.transpose(wanted)).T @ scaled
        return np.asarray(weights[:, places_between(cuts, column)])

    def _cut(self, values: Floats) -> Floats:
        return DatePattern(self.attribute.date_pattern).cut(values.ravel()).reshape(values.shape)

    def _answers(self, column: Floats) -> Floats:
        return column

    def _points(self, cells: FineCells) -> Floats:
        return np.maximum(self._cut(super()._points(cells)), self.low)

    def _cuts(self, cells: FineCells) -> Floats:
        # The answers at each bound get a bin of their own.
        edges = np.concatenate([super()._cuts(cells), cells.ends])
        cuts = np.unique(self._cut(np.clip(edges, self.low, self.high)))
        return np.asarray(cuts[cuts > self.low])

    def _matrix(self, points: Floats, cells: FineCells) -> tuple[Floats, Floats]:
        matrix, cuts = super()._matrix(points, cells)
        if self.filled:
            matrix[:, np.searchsorted(cuts, self.middle, side="right")] += matrix[:, -1]
            matrix[:, -1] = 0
        return matrix, cuts
