"""The rules of [derive], which compute an attribute from dates before they are coarsened."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.interchange.values import instants_of
from weka_ppdm.support.errors import UsageError, quoted

_RULE = re.compile(r"(years|days) from (.+)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Interval:
    """Whole years, as an age is counted, or calendar days. An end is an attribute or one date."""

    unit: str
    start: str | date
    end: str | date

    def __str__(self) -> str:
        start, end = (quoted(x) if isinstance(x, str) else x for x in (self.start, self.end))
        return f"computed as the {self.unit} from {start} to {end}"

    @property
    def attributes(self) -> list[str]:
        return [end for end in (self.start, self.end) if isinstance(end, str)]

    def computed(self, dates_of: Callable[[str], Floats]) -> Floats:
        start, end = (
            instants_of(dates_of(x)).astype("M8[D]") if isinstance(x, str) else np.array(x, "M8[D]")
            for x in (self.start, self.end)
        )
        if self.unit == "days":
            return np.asarray((end - start) / np.timedelta64(1, "D"))
        years = (end.astype("M8[Y]") - start.astype("M8[Y]")) / np.timedelta64(1, "Y")
        return np.asarray(years - (_place_in_year(end) < _place_in_year(start)))


def _place_in_year(days: NDArray[np.datetime64]) -> Floats:
    """By month and day, so that a leap year moves no birthday."""
    months = days.astype("M8[M]")
    month = (months - days.astype("M8[Y]")) / np.timedelta64(1, "M")
    return np.asarray(31 * month + (days - months) / np.timedelta64(1, "D"))


def parsed(name: str, text: str, attributes: Collection[str]) -> Interval:
    def end_of(words: str) -> str | date | None:
        for spelling in (words, words.strip()):
            if spelling in attributes:
                return spelling
        with suppress(ValueError):
            return date.fromisoformat(words.strip())
        return None

    if rule := _RULE.fullmatch(text.lstrip()):
        # A name may itself hold the word.
        for cut in re.finditer("(?= to )", rule[2]):
            start, end = end_of(rule[2][: cut.start()]), end_of(rule[2][cut.start() + 4 :])
            if start and end and (isinstance(start, str) or isinstance(end, str)):
                return Interval(rule[1].lower(), start, end)
    raise UsageError(
        f'{quoted(name)} cannot be {quoted(text)}. Write "days from A to B" or "years from A to B",'
        " where A and B are attributes under [roles], or one is a date such as 2025-01-31."
    )
