"""Java's calendar: Julian before 15 October 1582, with weeks that start on Sunday.

Fields are keyed by their pattern letters. Days count from 1 January 1970, and year 0 is 1 BC.
"""

from collections.abc import Iterable, Mapping

from weka_ppdm.data.columns import DAY

GREGORIAN_FROM = -141_427

_MARCH_OF_YEAR_0 = -719_468
_SUNDAY = 7


def _day_number(year: int, month: int, day: int) -> int:
    # Years that start in March have their leap day last.
    year, month = divmod(year * 12 + month - 3, 12)
    days = _MARCH_OF_YEAR_0 + year * 365 + year // 4 + (153 * month + 2) // 5 + day - 1
    gregorian = days - year // 100 + year // 400
    return gregorian if gregorian >= GREGORIAN_FROM else days - 2


def _civil(number: int) -> tuple[int, int, int]:
    days, century = number - _MARCH_OF_YEAR_0 + 2, 0
    if number >= GREGORIAN_FROM:
        century = (4 * (days - 2) + 3) // 146_097
        days -= 2 + 146_097 * century // 4
    year = (4 * days + 3) // 1461
    days -= 1461 * year // 4
    month = (5 * days + 2) // 153
    year, from_january = divmod((100 * century + year) * 12 + month + 2, 12)
    return year, from_january + 1, days - (153 * month + 2) // 5 + 1


def _week_start(number: int) -> int:
    return number - (number + 4) % 7


def fields_at(ms: int) -> dict[str, int]:
    number, time = divmod(ms, DAY)
    year, month, day = _civil(number)
    week_year, hour = _civil(_week_start(number) + 6)[0], time // 3_600_000
    return {
        "G": int(year > 0),
        "y": year if year > 0 else 1 - year,
        "Y": week_year,
        "M": month,
        "d": day,
        "D": number - _day_number(year, 1, 1) + 1,
        "w": (number - _week_start(_day_number(week_year, 1, 1))) // 7 + 1,
        "W": (number - _week_start(_day_number(year, month, 1))) // 7 + 1,
        "F": (day - 1) // 7 + 1,
        "u": (number + 3) % 7 + 1,
        "a": hour // 12,
        "H": hour,
        "k": hour or 24,
        "K": hour % 12,
        "h": hour % 12 or 12,
        "m": time // 60_000 % 60,
        "s": time // 1000 % 60,
        "S": time % 1000,
    }


def instant_of(fields: Mapping[str, int]) -> int:
    """The milliseconds at which every field holds. A ValueError if there are none."""
    get = fields.get
    hour = get("H", get("k", get("K", get("h", 0) % 12) + 12 * get("a", 0)) % 24)
    time = ((hour * 60 + get("m", 0)) * 60 + get("s", 0)) * 1000 + get("S", 0)
    for number in _candidate_days(fields):
        ms = number * DAY + time
        if abs(ms) < 2**63 and fields.items() <= fields_at(ms).items():
            return ms
    raise ValueError("There is no such date.")


def _candidate_days(fields: Mapping[str, int]) -> Iterable[int]:
    get = fields.get
    year = get("y", get("Y", 1970))
    year = year if get("G", 1) else 1 - year
    first, weekday = _day_number(year, get("M", 1), 1), get("u", _SUNDAY) % 7
    if "D" in fields:
        return [_day_number(year, 1, 1) + fields["D"] - 1]
    if "w" in fields and ("Y" in fields or "d" not in fields):
        return [_week_start(_day_number(year, 1, 1)) + 7 * (fields["w"] - 1) + weekday]
    if "d" in fields or fields.keys().isdisjoint("WFu"):
        return [_day_number(year, get("M", 1), get("d", 1))]
    return range(_week_start(first) + weekday, first + 31, 7)
