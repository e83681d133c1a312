"""What an attribute's values look like."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.codes import are_codes, are_compact_dates, from_compact
from weka_ppdm.data.columns import Column, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.privacy.anonymity import ranks, texts_in
from weka_ppdm.privacy.roles.names import has_common_name
from weka_ppdm.privacy.roles.topics import words_of

MOST_CATEGORIES = 20
LEAST_ROWS_PER_CATEGORY = 3
EMAIL = "an e-mail address"

SHAPES = {
    EMAIL: r"[^\s@]@[\w-]{1,63}\.\w",
    "a web address": r"https?://|www\.\w",
    "an IP address": r"\b(?:[0-9]{1,3}\.){3}[0-9]{1,3}\b",
    "a long key": r"\b[0-9a-f]{8}-[0-9a-f]{4}-|\b[0-9a-f]{20,128}\b",
    "a phone, account or other long number": r"(?:[0-9][ ()/.-]{0,3}){9}|\b[0-9]{3}-[0-9]{4}\b",
    "a street address": r"[0-9] \w{2,30} (?:st|street|rd|road|lane|ave)\b|str(?:\.|aße) ?[0-9]",
}
_DATE = (
    r"(?:[0-9]{4}[-/.][01]?[0-9][-/.][0-3]?[0-9]|(?:[0-3]?[0-9][-/.]){2}(?:19|20)[0-9]{2})"
    r"(?:[ T][0-9:.+Z -]*)?"
)
# No phone number: a band such as 50000-100000, an interval in brackets, a fraction, or a date.
_QUANTITY = re.compile(
    r"\D{0,3}[0-9 .,]{0,12}00[01]\s?-\s?\D{0,3}[0-9 .,]{0,12}(?:000|999)\D{0,3}"
    rf"|'?[(\[][-+0-9.,:eEinfT ]*[)\]]'?|-?[0-9]*\.[0-9]+|{_DATE}"
)
_SEXES = re.compile(
    r"(?:[mfwh]|(?:fe)?male|(?:wo)?man|männlich|weiblich|homme|femme|hombre|mujer|mrs?|ms|miss"
    r"|mme|herr|frau)\.?"
)
_COUNTED = re.compile(
    r"\b(?:n|num|number|count|size|age|years?|months|weeks|days|hours|times|children|kids|rooms"
    r"|visits|score|rating)\b(?! ?(?:group|band|cat|class|code))"
)
_MOST_LOOKED_UP = 500
_EXCEL_DAYS = 30_000, 50_000


@dataclass(frozen=True, eq=False)
class Profile:
    attribute: Attribute
    column: Column

    @classmethod
    def of_labels(cls, attribute: Attribute, rows_each: int) -> "Profile":
        """A nominal attribute as its header shows it."""
        return cls(attribute, np.arange(len(attribute.labels), dtype=float).repeat(rows_each))

    @cached_property
    def counts(self) -> Floats:
        """The rows that have each distinct value."""
        places = ranks(self.column)
        return np.bincount(places[places >= 0]).astype(float)

    @cached_property
    def texts(self) -> list[str]:
        return texts_in(self.attribute, self.column)

    @cached_property
    def whole_numbers(self) -> Floats | None:
        """The distinct values, if all are whole numbers."""
        if self.attribute.kind is not Kind.NUMERIC:
            return None
        values = np.unique(self.column[~np.isnan(self.column)])
        return (
            values if (np.abs(values) < 1e20).all() and (values == values.round()).all() else None
        )

    @property
    def variety(self) -> float:
        """1 if no value repeats."""
        return float(len(self.counts) / self.counts.sum())

    @property
    def is_unique(self) -> bool:
        return len(self.counts) == len(self.column)

    @property
    def is_category(self) -> bool:
        return len(self.counts) <= MOST_CATEGORIES and self.variety <= 1 / LEAST_ROWS_PER_CATEGORY

    @property
    def could_be_key(self) -> bool:
        return bool(self.texts) or self.whole_numbers is not None

    @cached_property
    def identifying_shape(self) -> tuple[str, float] | None:
        """What some values hold that leads to a person, and their share of the rows."""
        for shape, pattern in SHAPES.items():
            search = re.compile(pattern, re.IGNORECASE).search
            found = [bool(search(text)) and not _QUANTITY.fullmatch(text) for text in self.texts]
            if any(found):
                return shape, self._share(found)
        return None

    @property
    def is_prose(self) -> bool:
        return bool(self.texts) and self._share([len(x.split()) > 6 for x in self.texts]) > 0.1

    @cached_property
    def alarm(self) -> str | None:
        """What it seems to hold that no release should, whatever its name."""
        if self.identifying_shape:
            return self.identifying_shape[0]
        if any(
            len(x.split()) > 4 and n <= 2 for x, n in zip(self.texts, self.counts, strict=False)
        ):
            return "free text"
        values = self.whole_numbers
        if values is not None and len(long := values[values >= 1e8]) > len(values) / 4:
            return "phone or account numbers" if long[-1] < 1000 * long[0] else None
        return None

    @property
    def is_answer(self) -> bool:
        """A yes or no, a choice or a rating, as to a question about phones."""
        if self.whole_numbers is not None:
            return bool(np.abs(self.whole_numbers).max() <= 10)
        return self.is_category and len(self.counts) <= 5 and not self.has_digits

    @property
    def has_digits(self) -> bool:
        return any(re.search("[0-9]", text) for text in self.texts)

    @cached_property
    def share_of_common_names(self) -> float:
        """Of its distinct values, since most rows may say "none". One or two show nothing."""
        texts = self.texts[:: 1 + len(self.texts) // _MOST_LOOKED_UP]
        named = [text for text in texts if has_common_name(text)]
        telling = len(named) > 2 or (2 * len(named) > len(texts) and all(" " in x for x in named))
        return len(named) / len(texts) if telling else 0

    @property
    def is_like_names(self) -> bool:
        """Written as full names are, and as Credit Card and Strongly Agree are too."""
        written = [x.istitle() or (x.isupper() and not re.search("[0-9]", x)) for x in self.texts]
        lengths = [len(text.split()) in (2, 3) for text in self.texts]
        return bool(np.sum(np.logical_and(written, lengths)) > max(3, 0.7 * len(self.texts)))

    @property
    def is_vocabulary(self) -> bool:
        """A list of labels, however long, each of which many rows share."""
        return self.is_category or self.variety <= 0.1

    @property
    def has_several_words(self) -> bool:
        """As a full name has. Unlike a first name, few people share one."""
        return 2 * sum(len(re.findall(r"[^\W_]+", text)) > 1 for text in self.texts) > len(
            self.texts
        )

    @property
    def is_like_quantities(self) -> bool:
        """Dates, numbers or ranges that are held as text."""
        rest = [text for text in self.texts if not (text.isdigit() and len(text) <= 6)]
        return bool(self.texts) and all(map(_QUANTITY.fullmatch, rest))

    @property
    def is_like_surnames(self) -> bool:
        named = sum(text.istitle() and text.isalpha() for text in self.texts)
        return named > max(10, len(self.texts) / 2)

    @property
    def is_sex(self) -> bool:
        found = [bool(_SEXES.fullmatch(text.casefold())) for text in self.texts]
        return sum(found) > 1 and self._share(found) > 0.8

    @property
    def is_like_positions(self) -> bool:
        """Degrees as a map gives them, or a spreadsheet's days with their time."""
        if self.attribute.kind is not Kind.NUMERIC or self.whole_numbers is not None:
            return False
        values = self.column[np.isfinite(self.column)]
        if not len(values) or self.variety <= 0.5:
            return False
        if np.abs(values).max() <= 180:
            return bool(np.mean((values.round(4) != values) & (values.round(8) == values)) > 0.5)
        return bool(_EXCEL_DAYS[0] < values.min() and values.max() < _EXCEL_DAYS[1])

    @property
    def is_of_one_length(self) -> bool:
        values = self.whole_numbers
        return values is not None and values[0] >= 1e5 and values[-1] < 10 * values[0]

    @property
    def is_compact_dates(self) -> bool:
        """Dates such as 19420811, held as numbers or as text."""
        if self.attribute.kind is Kind.NUMERIC:
            return are_compact_dates(self.column)
        texts = [text.strip() for text in self.texts]
        digits = bool(texts) and all(re.fullmatch("[0-9]{8}", text) for text in texts)
        return digits and not np.isnan(from_compact(np.array(texts, float))).any()

    @property
    def is_codes(self) -> bool:
        """A flag, or a few small numbers that stand for labels and not for how many or how much."""
        if (values := self.whole_numbers) is None or not are_codes(self.column):
            return False
        counts = _COUNTED.search(words_of(self.attribute.name)) and not set(values) <= {0, 1}
        return not counts and bool(np.abs(values).min() < 10 and np.abs(values).max() < 1000)

    @property
    def is_years(self) -> bool:
        values = self.whole_numbers
        return values is not None and values[0] >= 1880 and values[-1] <= 2100

    @property
    def is_counter(self) -> bool:
        values = self.whole_numbers
        return values is not None and self.variety > 0.9 and float(np.ptp(values)) < 2 * len(values)

    @property
    def is_like_codes(self) -> bool:
        """Whole numbers that label and do not measure: a counter, or long and of one length."""
        if (values := self.whole_numbers) is None or self.is_years:
            return False
        least, most = (len(f"{abs(value):.0f}") for value in values[[0, -1]])
        return bool(
            self.is_counter
            or (least >= 5 and most <= least + 1)
            or (most >= 4 and self.variety > 0.9)
            or (most >= 5 and self.variety > 0.5)
        )

    def _share(self, chosen: list[bool]) -> float:
        return float(self.counts[chosen].sum() / self.counts.sum())
