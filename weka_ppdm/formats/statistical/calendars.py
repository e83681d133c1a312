"""A date is a number with a display format, which says what it counts."""

import re
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import DAY, Floats


@dataclass(frozen=True)
class Clock:
    # The milliseconds of one unit, and the days from the start of the count to 1970.
    unit: int
    start: int
    timed: bool = False

    def milliseconds(self, counts: Floats) -> Floats:
        return np.round(counts * self.unit - self.start * DAY)

    def counts(self, milliseconds: Floats) -> Floats:
        return (milliseconds + self.start * DAY) / self.unit


@dataclass(frozen=True)
class Periods:
    """Stata's weeks, months, quarters, half years and years. Each stands for its first day."""

    in_a_year: int
    first_year: int = 1960
    timed: bool = False

    def milliseconds(self, counts: Floats) -> Floats:
        whole = np.floor(np.nan_to_num(counts).clip(-1e6, 1e6)).astype(np.int64)
        years, periods = np.divmod(whole, self.in_a_year)
        months = 12 * (years + self.first_year - 1970) + periods * (12 // self.in_a_year)
        days = months.astype("M8[M]").astype("M8[D]").astype(np.int64)
        days += 7 * periods * (self.in_a_year == 52)
        return np.where(np.isnan(counts), np.nan, days * float(DAY))


Calendars = dict[str, Clock | Periods]

_FROM_1582, _FROM_1960 = 141_428, 3_653
SPSS_DAYS, SPSS_TIMES = Clock(1000, _FROM_1582), Clock(1000, _FROM_1582, timed=True)
DAYS_FROM_1960, STATA_TIMES = Clock(int(DAY), _FROM_1960), Clock(1, _FROM_1960, timed=True)
_WIDTH = r"[0-9.]*"

SPSS_CALENDARS: Calendars = {
    rf"([AEJS]?DATE|QYR|MOYR|WKYR){_WIDTH}": SPSS_DAYS,
    rf"(DATETIME|YMDHMS){_WIDTH}": SPSS_TIMES,
}
STATA_CALENDARS: Calendars = {
    "%-?t?d.*": DAYS_FROM_1960,
    "%-?t[cC].*": STATA_TIMES,
    "%-?tw.*": Periods(52),
    "%-?tm.*": Periods(12),
    "%-?tq.*": Periods(4),
    "%-?th.*": Periods(2),
    "%-?ty.*": Periods(1, first_year=0),
}
SAS_CALENDARS: Calendars = {
    r"(?i)(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]|IS)8601D[NTXZ]"
    rf"|NLDATM[A-Z]*|EURDFDT){_WIDTH}": Clock(1000, _FROM_1960, timed=True),
    r"(?i)(DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DOWNAME|JULDAY|JULIAN|MONNAME"
    r"|MONTH|MONYY|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|WORDDAT[EX]|YEAR|YYMON|([BE]|IS)8601DA"
    rf"|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX)|MINGUO|NENGO){_WIDTH}": DAYS_FROM_1960,
}


def calendar_of(display: str, calendars: Calendars) -> Clock | Periods | None:
    return next((one for shown, one in calendars.items() if re.fullmatch(shown, display)), None)
