"""Dates as people spell them: 2024-03-25, 25.03.2024, 3/25/24 2:30 PM and 25 Mar 2024."""

import datetime
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from weka_ppdm.data.columns import DAY, Floats
from weka_ppdm.formats.sheets.grid import Cell, Cells, NamedCells
from weka_ppdm.support.errors import DataError
from weka_ppdm.support.spool import Store, Substore

EXCEL_DAYS_TO_1970 = 25_569
_DAYS_TO_1970 = {1900: EXCEL_DAYS_TO_1970, 1904: 24_107}
# In the Julian calendar, which Java has for those years.
_YEAR_1, _YEAR_100 = -719_164 * DAY, -683_005 * DAY
# Each may stand for a pattern, as in --types born=date:day-first.
ORDERS = DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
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
    return have_date_shape(texts) & ~lookalike


def have_date_shape(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_DATE)


def order_shown(texts: pl.Series) -> str | None:
    """The one order that, if it were given, would read these dates as they are read without it."""
    parts = texts.filter(texts.str.contains(_DATE)).str.extract_groups(_DATE).struct.unnest()
    fitting = [one for one in ORDERS if (_days(parts, one, given=True) == _days(parts, one)).all()]
    return fitting[0] if len(fitting) == 1 else None


def parse_dates(
    column: NamedCells, store: Store[Any], *, order: str | None = None
) -> Iterator[Floats]:
    """Each run's rows as milliseconds since 1970. One order of day and month must fit all."""
    filled = column.any(pl.Series.is_not_null)
    if filled and not column.any(lambda texts: ~texts.str.contains(_SERIAL)):
        epoch = column.grid.epoch
        column.notify(f"the numbers are read as Excel's, which count days from {epoch}.")
        days = (cells.by_row(cells.texts.cast(pl.Float64)) for cells in column)
        return (((one - _DAYS_TO_1970[epoch]) * DAY).round().to_numpy() for one in days)
    evidence = _DateOrderEvidence(order, column.century)
    substores = {one: Substore[Floats](store) for one in ORDERS}
    for cells in column:
        for one, values in evidence.readings(cells).items():
            substores[one].append(values)
    order = evidence.order(column)
    if ahead := evidence.first_ahead.get(order):
        raise unknown_century(column, ahead)
    for notice in evidence.notices():
        column.notify(notice)
    pairs = zip(column, substores[order], strict=True)
    return (cells.by_row(pl.Series(values)).to_numpy() for cells, values in pairs)


class _DateOrderEvidence:
    """What the runs of a column have shown of its order, and of what reading it will change."""

    def __init__(self, given: str | None, century: int | None) -> None:
        self._century = century
        self.first_ahead: dict[str, Cell | None] = {}
        self._given, self._orders = given is not None, ORDERS if given is None else (given,)
        self._failures = Counter[str]()
        self._first_failure: dict[str, Cell | None] = {}
        self._first_difference: dict[frozenset[str], Cell | None] = {}
        self._short_years = self._zones = self._fine_times = False

    def readings(self, cells: Cells) -> dict[str, Floats]:
        parts = cells.texts.str.extract_groups(_DATE).struct.unnest()
        time = _time(parts)
        readings = {
            x: _days(parts, x, self._given, self._century) * DAY + time for x in self._orders
        }
        short = (parts["a"].str.len_chars() != 4) & (parts["c"].str.len_chars() < 4)
        for order, values in readings.items():
            if self._century is None and not self.first_ahead.get(order):
                self.first_ahead[order] = cells.first(short & are_ahead(values))
            failed = pl.Series(np.isnan(values)) & cells.texts.is_not_null()
            self._failures[order] += cells.count(failed)
            self._first_failure[order] = self._first_failure.get(order) or cells.first(failed)
        for one, other in combinations(self._orders, 2):
            pair, differs = frozenset([one, other]), np.abs(readings[one] - readings[other]) > 0
            known = self._first_difference.get(pair)
            self._first_difference[pair] = known or cells.first(pl.Series(differs))
        self._short_years |= short.any()
        self._zones |= parts["sign"].count() > 0
        self._fine_times |= parts["fraction"].str.contains("^[0-9]{3}0*[1-9]").any()
        return readings

    def order(self, column: NamedCells) -> str:
        best, *others = sorted(self._orders, key=self._failures.__getitem__)
        if failure := self._first_failure[best]:
            wanted = f"{best} date" if self._given else "date like the column's others"
            raise column.error(
                failure,
                f"is not a {wanted}. Correct it, list it in --missing, "
                f"or keep the column as text with {column.types_flag('string')}.",
            )
        for other in others:
            if cell := self._first_difference[frozenset([best, other])]:
                flags = " or ".join(column.types_flag(f"date:{one}") for one in (best, other))
                column.doubts.append(column.error(cell, f"can be read as two dates. Give {flags}."))
                if not self._failures[other]:
                    raise column.doubts[-1]
        return best

    def notices(self) -> Iterator[str]:
        if self._short_years and self._century is None:
            first = _first_short_year()
            yield f"years of two digits are read as {first} to {first + 99}."
        if self._zones:
            yield "times with a zone are converted to UTC."
        if self._fine_times:
            yield "times are cut to whole milliseconds."


def are_ahead(milliseconds: Floats) -> pl.Series:
    """In the future, in every time zone."""
    return pl.Series(milliseconds > datetime.datetime.now().timestamp() * 1000 + DAY)


def unknown_century(column: NamedCells, cell: Cell) -> DataError:
    past = datetime.date.today().year - 99
    return column.error(
        cell,
        "has a year of two digits, which the usual century puts in the future. Give --century "
        f"with the first year that can be meant: {past} if all dates are past, or 1900, or 2000.",
    )


def cut_years(texts: pl.Series, milliseconds: Floats) -> pl.Series:
    """Where a pattern with yyyy has taken 24 for the year 24, as Java does."""
    early = pl.Series((milliseconds >= _YEAR_1) & (milliseconds < _YEAR_100))
    return early & ~texts.str.contains("00[0-9]{2}").fill_null(False)


def _days(
    parts: pl.DataFrame, order: str, given: bool = False, century: int | None = None
) -> Floats:
    """Days since 1970, with `order` for the cells that do not show their own."""
    a, b, c = (_numbers(parts[name]) for name in "abc")
    named_first, named_second = (_where(parts[name], "^[A-Za-z]") for name in "ab")
    long_first, long_last = (_where(parts[name], "^[0-9]{4}") for name in "ac")
    # Unless we are told so, nobody puts the month first with dots, or a short year without hyphens.
    day_first = named_second | (_where(parts["gap"], r"\.") & (not given))
    if given:
        short_year_first = ~(named_first | (named_second & long_last))
    else:
        short_year_first = _where(parts["gap"], "-") & ~(long_last | named_first | named_second)
    year_first = long_first | (short_year_first & (order == YEAR_FIRST))
    month_first = ~year_first & (named_first | (~day_first & (order == MONTH_FIRST)))
    year, month = np.where(year_first, a, c), np.where(month_first, a, b)
    day = np.select([year_first, month_first], [c, b], a)
    first = century or _first_short_year()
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
