"""What each program's files can hold."""

from dataclasses import dataclass

from weka_ppdm.formats.statistical import calendars
from weka_ppdm.formats.statistical.calendars import Calendars, Clock


@dataclass(frozen=True)
class Program:
    name: str
    # As in pyreadstat's read_sav.
    ending: str
    calendars: Calendars


@dataclass(frozen=True)
class WrittenProgram(Program):
    # A pattern of the characters that no name has, and one of the names that are reserved.
    illegal: str
    reserved: str
    # Lengths, in bytes of UTF-8.
    longest_name: int
    longest_description: int
    longest_label: int
    longest_text: int
    # The display format and the clock of dates, and of dates with times.
    days: tuple[str, Clock]
    times: tuple[str, Clock]


SPSS = WrittenProgram(
    "SPSS",
    "sav",
    calendars.SPSS_CALENDARS,
    illegal=r"[^\w.@#$]|\.$",
    reserved="(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with",
    longest_name=64,
    longest_description=255,
    longest_label=120,
    longest_text=32_767,
    days=("SDATE10", calendars.SPSS_DAYS),
    times=("DATETIME24.3", calendars.SPSS_TIMES),
)
STATA = WrittenProgram(
    "Stata",
    "dta",
    calendars.STATA_CALENDARS,
    illegal=r"\W",
    reserved="byte|double|float|if|in|int|long|strL|str[0-9].*|using|with",
    longest_name=32,
    longest_description=80,
    longest_label=32_000,
    longest_text=2_044,
    days=("%td", calendars.DAYS_FROM_1960),
    times=("%tc", calendars.STATA_TIMES),
)
SAS = Program("SAS", "sas7bdat", calendars.SAS_CALENDARS)
SAS_TRANSPORT = Program("SAS transport", "xport", calendars.SAS_CALENDARS)
