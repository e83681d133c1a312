"""A variable of SPSS, Stata or SAS as an attribute."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import DAY, Column, Floats, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed, from_codes, from_texts, iso_pattern
from weka_ppdm.formats.arff.numbers import format_number
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.statistical.calendars import Calendars, Clock, Periods, calendar_of
from weka_ppdm.support.errors import DataError, quoted

_NO_ANSWER = re.compile(
    r"(?i)[\W\d]*(refus(ed|al)( to (answer|say))?|declined( to answer)?|prefer not to (say|answer)"
    r"|(do ?n.?t|do not|does ?n.?t|does not) know|dk|no (answer|response)|n/?a|nap|iap|unknown"
    r"|not (applicable|answered|asked|ascertained|available|known|stated|sure)|inapplicable"
    r"|missing( value| data)?|skipped|keine angabe|wei(ß|ss) nicht|verweigert|trifft nicht zu"
    r"|ne sait pas|refus|no (sabe|contesta))\W*"
)
_YEAR_1, _YEAR_10000 = -719_162 * DAY, 2_932_897 * DAY

_DECLARED = "The missing codes of {} are now all one missing value."
_UNANSWERED = "In {}, codes whose label says that there is no answer are now missing."
_NUMBERS = (
    "Only a few values of {} have labels, so they stay numbers. If a label means no answer, give "
    "it to --missing."
)
_SHARED = "Some codes of {} share a label, so each has its code added."
_UNUSED = "The value labels of {} that no row has are left out."
_LEAP_SECONDS = "The times of {} count leap seconds, so they are read up to 27 seconds late."


@dataclass(frozen=True, eq=False)
class ParsedVariable:
    name: str
    description: str
    display: str
    # Doubles, or texts with None for an empty one.
    values: Column
    labels: Mapping[Any, str]
    # The ranges of codes that SPSS declares missing.
    missing: Sequence[tuple[Any, Any]]
    # For each row, the letter of a missing value such as Stata's .a, as a byte, or else 0.
    tags: NDArray[np.uint8] | None

    @property
    def letters(self) -> NDArray[np.uint8]:
        return np.zeros(0, np.uint8) if self.tags is None else self.tags[self.tags > 0]

    @property
    def stored_count(self) -> int:
        """How many different values the file holds."""
        plain = self.values if self.tags is None else self.values[self.tags == 0]
        return _count(plain) + _count(self.letters)

    def as_stored(self) -> Typed:
        texts = np.array(list(map(str, self.values.tolist())), object)
        texts[~is_known(self.values)] = None
        if self.tags is not None:
            texts[self.tags > 0] = [f".{letter:c}" for letter in self.letters.tolist()]
        return Attribute(self.name, Kind.STRING), texts

    def is_declared_missing(self, code: Any) -> bool:
        return any(low <= code <= high for low, high in self.missing)


@dataclass
class VariableTyping:
    """Gathers, for one file, what the user and differential privacy must know."""

    calendars: Calendars
    options: ReadOptions
    # The attributes that each message is about.
    notices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # As in Origin.
    doubts: dict[str, str] = field(default_factory=dict)
    fitted_dates: set[str] = field(default_factory=set)
    merged: set[str] = field(default_factory=set)
    codes: dict[str, dict[str, float]] = field(default_factory=dict)

    def typed(self, variable: ParsedVariable) -> Typed:
        if variable.name in self.options.as_stored:
            return variable.as_stored()
        attribute, column = self._typed(variable)
        may_merge = attribute.kind is Kind.DATE or not is_known(column).all()
        if may_merge and _count(column) < variable.stored_count:
            self.merged.add(variable.name)
        return attribute, column

    def _typed(self, variable: ParsedVariable) -> Typed:
        name, is_text = variable.name, variable.values.dtype == object
        given = {text.strip() for text in (self.options.missing or "").split(",")} - {""}
        gone = {code for code, label in variable.labels.items() if label.strip() in given}
        labels = {
            code: label
            for code, label in variable.labels.items()
            if label and code not in gone and not variable.is_declared_missing(code)
        }
        known = is_known(variable.values)
        found = np.unique(variable.values[known]) if not is_text else set(variable.values[known])
        present = sorted(found) if isinstance(found, set) else found.tolist()
        lost = {x for x in present if x in gone or variable.is_declared_missing(x)}
        if lost or variable.letters.size:
            self.notices[_DECLARED].append(name)
        used = [code for code in present if code not in lost]
        calendar = None if is_text else calendar_of(variable.display, self.calendars)
        if is_text or (calendar is None and self._is_nominal(name, labels, used)):
            return self._labelled(variable, labels, used)
        unanswered = {x for x in used if x in labels and _means_no_answer(labels[x])}
        if unanswered:
            self.notices[_UNANSWERED].append(name)
        if any(x in labels and x not in unanswered for x in used):
            self.notices[_NUMBERS].append(name)
        numbers = np.where(np.isin(variable.values, [*lost, *unanswered]), np.nan, variable.values)
        return self._dates(variable, numbers, calendar) if calendar else (Attribute(name), numbers)

    def _is_nominal(self, name: str, labels: Mapping[Any, str], used: Sequence[Any]) -> bool:
        """An age with 99 for "refused" is a number, and so is a scale that labels only its ends."""
        answers = sum(not _means_no_answer(label) for label in labels.values())
        by_header = answers > 1
        if self.options.rows_apart or not labels or not used:
            return by_header
        bare = sum(code not in labels for code in used)
        by_rows = not bare or bare < answers
        if by_rows != by_header:
            self.doubts[name] = (
                f"The rows decided whether {quoted(name)} is nominal. Read the file with "
                "rows_apart=True."
            )
        return by_rows

    def _labelled(
        self, variable: ParsedVariable, labels: Mapping[Any, str], codes: list[Any]
    ) -> Typed:
        """An unused label may name somebody whose row was deleted, so the rows choose them."""
        name, counts = variable.name, Counter(labels.values())
        if not labels.keys() <= set(codes):
            self.notices[_UNUSED].append(name)
        if any(counts[labels[code]] > 1 for code in codes if code in labels):
            self.notices[_SHARED].append(name)

        def text_of(code: Any) -> str:
            plain = code if isinstance(code, str) else format_number(float(code))
            if code not in labels:
                return f"{plain} (no label)" if plain in counts else plain
            return labels[code] if counts[labels[code]] == 1 else f"{labels[code]} ({plain})"

        places = {code: at for at, code in enumerate(codes)}
        indices = np.array([places.get(x, -1) for x in variable.values.tolist()], np.int64)
        texts = list(map(text_of, codes))
        if variable.values.dtype != object and not self.options.rows_apart:
            self.codes[name] = dict(zip(texts, codes, strict=True))
        typed = from_codes if labels or self.options.rows_apart else from_texts
        return typed(name, texts, indices)

    def _dates(self, variable: ParsedVariable, counts: Floats, calendar: Clock | Periods) -> Typed:
        name, times = variable.name, calendar.milliseconds(counts.clip(-1e18, 1e18))
        if (beyond := np.flatnonzero((times < _YEAR_1) | (times >= _YEAR_10000))).size:
            raise DataError(
                f"Row {beyond[0] + 1:,} of {quoted(name)} is a date outside the years 1 to 9999. "
                "Correct it, or declare it missing."
            )
        if "tC" in variable.display[:4]:
            self.notices[_LEAP_SECONDS].append(name)
        if self.options.rows_apart and not calendar.timed:
            times -= times % DAY
        if calendar.timed or (times % DAY > 0).any():
            self.fitted_dates.add(name)
        return Attribute(name, Kind.DATE, date_pattern=iso_pattern(times)), times


def _count(values: NDArray[Any]) -> int:
    return len(set(values) if values.dtype == object else np.unique(values))


def _means_no_answer(label: str) -> bool:
    """As "Refused" or "Don't know/Not sure" do."""
    parts = [label], re.split("[/,;]| or ", label)
    return len(label) < 200 and any(all(map(_NO_ANSWER.fullmatch, one)) for one in parts)
