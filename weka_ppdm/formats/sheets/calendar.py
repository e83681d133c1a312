"""Dates as people spell them: 2024-03-25, 25.03.2024, 3/25/24 2:30 PM and 25 Mar 2024."""

import datetime
import re

import numpy as np
import polars as pl

from weka_ppdm.columns import Floats
from weka_ppdm.formats.sheets.grid import Cells

DAY = 86_400_000
EXCEL_DAYS_TO_1970 = 25_569
FULL_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSS"
# In the Julian calendar, which Java has for those years.
_YEAR_1, _YEAR_100 = -719_164 * DAY, -683_005 * DAY
_SERIAL = r"^[1-9][0-9]{4}(?:\.[0-9]+)?$"
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {"sept": 9} | {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 9)
}
_NAME = "|".join(_MONTH_NUMBERS)
_DATE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?<a>[0-9]{{4}}|[0-9]{{1,2}}|{_NAME})(?:st|nd|rd|th)?(?<gap>[-/ ]|\. ?)"
    rf"(?<b>[0-9]{{1,2}}|{_NAME})(?:st|nd|rd|th)?(?:[-/ ]|[.,] ?)(?<c>[0-9]{{4}}|[0-9]{{1,2}})"
    r"(?:(?:T|,? +)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-5][0-9])(?:[.,](?<fraction>[0-9]{1,9}))?)?\s?(?<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?<sign>[-+])(?<zone_hour>[01][0-9]):?(?<zone_minute>[0-5][0-9])?)?)?$"
)
# Versions and codes such as 1.2.10 and 10 12 14 have the shape of a date.
_LOOKALIKE = r"^(?:[0-9]{1,2}[-/. ][0-9]+[-/. ][0-9]|[0-9]{1,2}([. ][0-9]{1,2}){2})$"
_DOTTED_DATE = r"^[0-9]{2}\.[0-9]{2}\.[0-9]{2}$"


def look_like_dates(texts: pl.Series) -> pl.Series:
    lookalike = texts.str.contains(_LOOKALIKE) & ~texts.str.contains(_DOTTED_DATE)
    return texts.str.contains(_DATE) & ~lookalike


def parse_dates(cells: Cells, *, apart: bool = False) -> Floats:
    """Milliseconds since 1970. One order of day and month must fit the whole column.

    If the cells are read `apart`, those that show the order do not settle it for the others.
    """
    if cells.texts.count() and cells.texts.str.contains(_SERIAL).all():
        cells.notify("the numbers are read as Excel's, which count days from 1900.")
        return ((cells.texts.cast(pl.Float64) - EXCEL_DAYS_TO_1970) * DAY).round().to_numpy()
    parts = cells.texts.str.extract_groups(_DATE).struct.unnest()
    readings = {order: _days(parts, order) * DAY + _time(parts) for order in ("dMy", "Mdy", "yMd")}
    failures = {
        order: np.isnan(values) & cells.texts.is_not_null().to_numpy()
        for order, values in readings.items()
    }
    best, *others = sorted(readings, key=lambda order: failures[order].sum())
    if failures[best].any():
        raise cells.error(
            pl.Series(failures[best]),
            "is not a date like the column's others. Correct it, list it in --missing, "
            f"or keep the column as text with {cells.types_flag('string')}.",
        )
    for other in others:
        differs = pl.Series(np.abs(readings[best] - readings[other]) > 0)
        if differs.any() and (apart or not failures[other].any()):
            text = cells.texts.filter(differs)[0]
            flags = (cells.types_flag(f"date:{_pattern(text, one)}") for one in (best, other))
            raise cells.error(differs, f"can be read as two dates. Give {' or '.join(flags)}.")
    if ((parts["a"].str.len_chars() != 4) & (parts["c"].str.len_chars() < 4)).any():
        first = _first_short_year()
        cells.notify(f"years of two digits are read as {first} to {first + 99}.")
    if parts["sign"].count():
        cells.notify("times with a zone are converted to UTC.")
    if parts["fraction"].str.contains("^[0-9]{3}0*[1-9]").any():
        cells.notify("times are cut to whole milliseconds.")
    return readings[best]


def cut_years(texts: pl.Series, milliseconds: Floats) -> pl.Series:
    """Where a pattern with yyyy has taken 24 for the year 24, as Java does."""
    early = pl.Series((milliseconds >= _YEAR_1) & (milliseconds < _YEAR_100))
    return early & ~texts.str.contains("00[0-9]{2}").fill_null(False)


def iso_pattern(milliseconds: Floats) -> str:
    """The shortest of the ISO patterns that loses nothing."""
    if not (milliseconds % DAY > 0).any():
        return "yyyy-MM-dd"
    return FULL_PATTERN if (milliseconds % 1000 > 0).any() else FULL_PATTERN.removesuffix(".SSS")


def _days(parts: pl.DataFrame, order: str) -> Floats:
    """Days since 1970, with `order` for the cells that do not show their own."""
    a, b, c = (_numbers(parts[name]) for name in "abc")
    named_first, named_second = (_where(parts[name], "^[A-Za-z]") for name in "ab")
    long_first, long_last = (_where(parts[name], "^[0-9]{4}") for name in "ac")
    # Nobody puts the month first with dots, or a short year first without hyphens.
    day_first = named_second | _where(parts["gap"], r"\.")
    may_be_short_iso = _where(parts["gap"], "-") & ~(long_last | named_first | named_second)
    year_first = long_first | (may_be_short_iso & (order == "yMd"))
    month_first = ~year_first & (named_first | (~day_first & (order == "Mdy")))
    year, month = np.where(year_first, a, c), np.where(month_first, a, b)
    day = np.select([year_first, month_first], [c, b], a)
    first = _first_short_year()
    year = np.where(long_first | long_last, year, first + (year - first) % 100)
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype(np.int64).astype("M8[M]")
    start, end = (one.astype("M8[D]").astype(np.int64) for one in (months, months + 1))
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(real & ~(named_first & named_second), start + day - 1, np.nan)


def _time(parts: pl.DataFrame) -> Floats:
    hour, minute, second, zone_hour, zone_minute = (
        np.nan_to_num(_numbers(parts[name]))
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    afternoon = _where(parts["half"], "(?i)p")
    hour = np.where(_where(parts["half"], ".") & (hour <= 12), hour % 12 + 12 * afternoon, hour)
    zone = (zone_hour * 60 + zone_minute) * np.where(_where(parts["sign"], "-"), -1, 1)
    fraction = np.nan_to_num(_numbers(parts["fraction"].str.pad_end(3, "0").str.head(3)))
    return np.asarray(((hour * 60 + minute - zone) * 60 + second) * 1000 + fraction)


def _numbers(texts: pl.Series) -> Floats:
    if texts.str.contains("^[A-Za-z]").any():
        texts = texts.str.to_lowercase().replace({k: str(v) for k, v in _MONTH_NUMBERS.items()})
    return texts.cast(pl.Float64, strict=False).to_numpy()


def _where(texts: pl.Series, pattern: str) -> np.typing.NDArray[np.bool_]:
    return texts.str.contains(pattern).fill_null(False).to_numpy()


def _first_short_year() -> int:
    """As in Java, and so in WEKA."""
    return datetime.date.today().year - 80


def _pattern(text: str, order: str) -> str:
    """The Java pattern that reads `text` in this order."""
    year = "yyyy" if re.match(r"[0-9]+\W+[0-9]+\W+[0-9]{4}", text) else "yy"
    twelve_hours = text.lower().endswith("m")
    date = [{"d": "dd", "M": "MM", "y": year}[letter] for letter in order]
    fields = iter([*date, "hh" if twelve_hours else "HH", "mm", "ss", "SSS"])
    pattern = re.sub("[0-9]+", lambda _: next(fields, ""), text).replace("T", "'T'")
    return f"{pattern[:-2]}a" if twelve_hours else pattern
