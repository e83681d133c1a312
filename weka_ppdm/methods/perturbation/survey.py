"""What a perturbation knows of a table before it moves a row: its ranges, and a sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.columns import Booleans, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.simple_kmeans import typical
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.sampling import sampled
from weka_ppdm.support.errors import DataError, quoted

MOST_WHOLE_ROWS = 50_000
SAMPLE_ROWS = 20_000
_MOST_VALUES = 5_000_000
# Past this, a sum of squares could overflow.
LARGEST_VALUE = 1e100

Extent = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Survey:
    """The row count and the ranges are exact. The rest is from about SAMPLE_ROWS rows, or from all.

    Sums of doubles depend on their order, so they are taken over the sample, never over chunks.
    """

    row_count: int
    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats
    # Attributes x rows, with the mean or the mode for each missing value.
    sample: Floats
    seen: Booleans
    weights: Floats
    row_numbers: Integers
    kinds: Sequence[Kind]

    @property
    def varying(self) -> Booleans:
        return self.low < self.high

    @property
    def nominal(self) -> Booleans:
        return np.array([kind is Kind.NOMINAL for kind in self.kinds])

    def first(self, count: int) -> "Survey":
        """Of only so many attributes."""
        names = "low", "high", "mean", "deviation", "sample", "seen", "kinds"
        return replace(self, **{name: getattr(self, name)[:count] for name in names})


def is_fitted_whole(rows: int, attributes: int) -> bool:
    """SimpleKMeans's starts can be followed only on all the rows."""
    return rows <= min(MOST_WHOLE_ROWS, max(_MOST_VALUES // attributes, SAMPLE_ROWS // 4))


def values_of(chunk: Chunk, columns: Sequence[int]) -> Floats:
    """Attributes x rows, with NaN for missing."""
    values = chunk.table.stack(columns)
    if (too_large := np.abs(values) > LARGEST_VALUE).any():
        row, position = np.argwhere(too_large.T)[0]
        raise DataError(
            f"Row {chunk.row_numbers[row] + 1} has {values[position, row]} in "
            f"{quoted(chunk.table.header.names[columns[position]])}, but only values up to "
            f"{LARGEST_VALUE:g} can be perturbed. Correct it, or make it missing."
        )
    return values


def survey(source: Source, columns: Sequence[int], randomness: Randomness) -> Survey:
    if not (row_count := source.row_count):
        raise DataError("There are no rows to protect.")
    low, high = _extent(source, columns)
    numbers, sample, weights = _sample(source, columns, randomness)
    kinds = [source.header.attributes[index].kind for index in columns]
    nominal = np.array([kind is Kind.NOMINAL for kind in kinds])
    seen = ~np.isnan(sample)
    # Offsets from the middle of the range are exactly 0 where the attribute is constant.
    middle = np.nan_to_num((low + high) / 2)
    offsets = np.where(seen, sample - middle[:, None], 0)
    seen_weight = np.maximum((seen * weights).sum(axis=1), np.finfo(float).tiny)
    mean = middle + (offsets * weights).sum(axis=1) / seen_weight
    mean[nominal] = typical(sample[nominal], nominal[nominal], weights)
    sample = np.where(seen, sample, mean[:, None])
    variance = ((sample - mean[:, None]) ** 2 * weights).sum(axis=1) / seen_weight
    return Survey(
        row_count, low, high, mean, np.sqrt(variance), sample, seen, weights, numbers, kinds
    )


def _extent(source: Source, columns: Sequence[int]) -> Extent:
    def of_chunk(chunk: Chunk) -> Extent:
        values = values_of(chunk, columns)
        low = np.fmin.reduce(values, axis=1, initial=np.nan)
        return low, np.fmax.reduce(values, axis=1, initial=np.nan)

    def merge(one: Extent, other: Extent) -> Extent:
        return np.fmin(one[0], other[0]), np.fmax(one[1], other[1])

    return source.reduce(of_chunk, merge, "Finding ranges")


def _sample(
    source: Source, columns: Sequence[int], randomness: Randomness
) -> tuple[Integers, Floats, Floats]:
    rows = min(SAMPLE_ROWS, max(_MOST_VALUES // len(columns), SAMPLE_ROWS // 4))
    rows = source.row_count if is_fitted_whole(source.row_count, len(columns)) else rows
    sample = sampled(source, columns, rows, randomness)
    return sample.row_numbers, sample.table.stack(range(len(columns))), usable_weights(sample.table)


def usable_weights(table: Table) -> Floats:
    """ARFF allows any weight, but a weighted mean needs positive and finite ones."""
    weights = np.ones(len(table)) if table.weights is None else table.weights
    return np.asarray(np.clip(np.nan_to_num(weights, nan=1), 1e-9, 1e9))
