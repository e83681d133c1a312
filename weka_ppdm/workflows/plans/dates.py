"""Dates that would give a person's secret offset away."""

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Floats

# What databases and spreadsheets write for no date, besides a year from 2999 on.
_NO_DATES = np.array(
    ["0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01"], "M8[D]"
)
_NEVER = np.datetime64("2999-01-01", "D")
_FEWEST_ROWS = 10


def are_placeholders(column: Floats) -> Booleans:
    days = column // DAY
    return np.asarray(np.isin(days, _NO_DATES.astype(int)) | (days >= _NEVER.astype(int)))


def is_one_day(column: Floats) -> bool:
    """Whether most rows have the same day, such as the export's own, which anyone may know."""
    days = column[~np.isnan(column) & ~are_placeholders(column)] // DAY
    return len(days) >= _FEWEST_ROWS and 2 * np.unique(days, return_counts=True)[1].max() > len(
        days
    )
