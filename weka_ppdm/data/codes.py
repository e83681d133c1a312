"""Whole numbers that are no quantities: codes of a few values, and dates written as yyyymmdd."""

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.interchange.values import instants_of, milliseconds_of

COMPACT_DATE = "yyyyMMdd"
# As many as there are months.
MOST_CODES = 12
_YEARS = 1800, 2200


def are_codes(column: Floats) -> bool:
    """A flag of 0 and 1, or a few whole numbers that recur."""
    known = column[~np.isnan(column)]
    if not len(known) or len(np.unique(known[:1000])) > MOST_CODES:
        return False
    values = np.unique(known)
    few = len(values) <= min(MOST_CODES, len(known) / 2) or set(values) <= {0, 1}
    return few and bool(np.isfinite(values).all() and (values == values.round()).all())


def are_compact_dates(column: Floats) -> bool:
    """Apart from marks for a missing date, such as 0 and 99999999."""
    known = column[~np.isnan(column)]
    if not (known > _YEARS[0] * 10_000).any():
        return False
    others = known[np.isnan(from_compact(known))]
    return 2 * len(others) < len(known) and len(np.unique(others)) <= min(2, len(known) // 5)


def from_compact(column: Floats) -> Floats:
    """Milliseconds since 1970, with NaN for what is no date."""
    plausible = (column > _YEARS[0] * 10_000) & (column < _YEARS[1] * 10_000)
    years, rest = np.divmod(np.where(plausible, column, 0).astype(np.int64), 10_000)
    months = ((years - 1970) * 12 + rest // 100 - 1).astype("M8[M]")
    dates = milliseconds_of(months.astype("M8[D]") + (rest % 100 - 1))
    return np.where(plausible & (to_compact(dates) == column), dates, np.nan)


def to_compact(milliseconds: Floats) -> Floats:
    days = instants_of(milliseconds).astype("M8[D]")
    years, months = np.divmod(days.astype("M8[M]").astype(np.int64), 12)
    day = (days - days.astype("M8[M]")).astype(np.int64) + 1
    compact = (years + 1970.0) * 10_000 + (months + 1) * 100 + day
    return np.where(np.isnan(milliseconds), np.nan, compact)
