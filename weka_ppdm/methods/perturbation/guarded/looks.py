"""What a column's values look like: their decimals, their spikes, and how far they may reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.codes import are_codes, are_compact_dates, from_compact, to_compact
from weka_ppdm.data.columns import DAY, Booleans, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.methods.perturbation.clustered import FEWEST_ROWS

_MOST_DECIMALS = 9
# A few odd values, such as a mean that filled a gap, do not decide a column's decimals.
_USUAL_SHARE = 0.95
# A value that so many rows have is nobody's own.
_CROWD = 50
_TOP_CODED_RANK = 3


class Look(NamedTuple):
    # Its values are multiples of step / scale. A scale of 0 leaves them any.
    scale: float
    step: float
    is_compact_date: bool
    # The values that are released as they are: labels, codes, spikes and very common ones.
    exact: Floats
    # The others are top- and bottom-coded at these.
    least: float
    greatest: float
    # Whether so few rows have any other that they could not hide each other.
    is_scarce: bool = False


def look_of_column(column: Floats, kind: Kind) -> Look:
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if kind is Kind.NOMINAL:
        return Look(1, 1, False, values, values[0], values[-1])
    is_compact = kind is Kind.NUMERIC and are_compact_dates(column)
    scale, step = _lattice(values, DAY if kind is Kind.DATE else 10**6)
    # A spike has far more rows than the values next to it.
    touching = np.diff(values) * scale < 1.5 * step if scale else np.zeros(len(values) - 1, bool)
    beside = np.r_[0, counts[:-1] * touching] + np.r_[counts[1:] * touching, 0]
    exact = (counts >= _CROWD) | ((counts >= FEWEST_ROWS) & (counts > 1.5 * beside))
    if set(values[:3]) <= {0, 1}:
        exact[:] = True
    elif are_codes(column):
        # A rare greatest count is as telling as any other extreme.
        exact[1:-1], exact[[0, -1]] = True, counts[[0, -1]] >= FEWEST_ROWS
    elif is_compact:
        exact |= np.isnan(from_compact(values))
    is_scarce = bool(counts[~exact].sum() < min(FEWEST_ROWS, len(column) / 2))
    usable = ~np.isnan(from_compact(values)) if is_compact else np.full(len(values), True)
    values, exact_values, counts = values[usable], values[exact], counts[usable]
    ends = sorted([_top_coded(values, counts), _top_coded(values[::-1], counts[::-1])])
    return Look(scale, step, is_compact, exact_values, ends[0], ends[1], is_scarce)


def _lattice(values: Floats, roundest: int) -> tuple[float, float]:
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = values * 10.0**decimals
        if np.abs(scaled).max() >= 2**52:
            break
        if (fitting := np.rint(scaled) / 10.0**decimals == values).mean() >= _USUAL_SHARE:
            whole = np.rint(scaled[fitting]).astype(np.int64)
            return 10.0**decimals, float(np.gcd(np.gcd.reduce(whole), roundest))
    return 0, 1


def _top_coded(values: Floats, counts: Integers) -> float:
    """The value that stands for the first ones, which is never the first unless many share it."""
    if counts[0] >= FEWEST_ROWS or len(values) == 1:
        return float(values[0])
    if len(values) == 2:
        return float(values[1] if counts[1] >= FEWEST_ROWS else values.mean())
    rank = min(_TOP_CODED_RANK, counts.sum() // FEWEST_ROWS)
    return float(values[np.clip(np.searchsorted(np.cumsum(counts), rank), 1, len(values) - 2)])


@dataclass(frozen=True, eq=False)
class Rounding:
    """For each attribute, as in its Look."""

    scales: Floats
    steps: Floats
    compact_dates: Booleans

    @classmethod
    def of(cls, looks: Sequence[Look]) -> "Rounding":
        each = ((look.scale, look.step, look.is_compact_date) for look in looks)
        return cls(*map(np.array, zip(*each, strict=True)))

    def rounded(self, values: Floats) -> Floats:
        """Of attributes x rows."""
        scales, steps = self.scales[:, None], self.steps[:, None]
        safe = np.maximum(scales, 1)
        result = np.where(scales > 0, np.rint(values * (safe / steps)) * steps / safe, values)
        return np.where(self.compact_dates[:, None], values, result + 0.0)


def real_dates(numbers: Floats) -> Floats:
    """Most numbers between two dates are none. Each gets the nearest day of its month and year."""
    years, rest = np.divmod(np.floor(numbers), 10_000)
    first = years * 10_000 + np.clip(rest // 100, 1, 12) * 100 + 1
    days = np.select([rest < 100, rest >= 1300], [1, 31], np.clip(rest % 100, 1, 31))
    dates = to_compact(from_compact(first) + (days - 1) * DAY)
    # Past the end of a short month.
    return np.where(dates // 100 == first // 100, dates, first + days - 1 - dates % 100)
