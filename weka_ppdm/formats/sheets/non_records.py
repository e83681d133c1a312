"""Rows that are not records: units under the header, and summaries or notes at either end.

A summary is known by its numbers, which agree with the other rows' sums or means, and by its shape.
Each sign multiplies the chance that a record would look like that. A word such as Total is one
more sign, and is never needed or enough.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Booleans, Floats
from weka_ppdm.formats.sheets.calendar import look_like_dates
from weka_ppdm.formats.sheets.runs import EDGE_ROWS, CellRuns

_MOST_FOOTER_ROWS, _MOST_UNIT_ROWS = 12, 3
# Below these chances a row is no record, or is in doubt.
_SURE, _DOUBTFUL = 1e-4, 3e-3
_BY_WORD, _BY_BLANKS, _BY_NEW_LABEL, _AGAINST = 1e-3, 0.1, 0.2, 30.0
# A record lies at its column's mean more often than by chance, as when a gap was filled with it.
_AT_THE_MEAN = 0.02
_NEARLY_ALL = 0.9

_PLACES = 10.0 ** np.arange(-8, 7)

_SUMMARY = re.compile(
    r"(?i)\W*(?:(?:grand|sub|overall|column)\W?)?"
    r"(?:tota+l[aeist]*|totaux|sum(?:m?[ae]n?|s)?|som(?:m?[ae])?"
    r"|(?:ins)?gesamt\w*|razem|celkem|toplam|yhteensä|i alt|итого|всего|合计|合計|总计|平均"
    r"|averages?|avg|means?|mittelwert|durchschnitt|moyenne|m[eé]di[ao]|promedio|gemiddelde)\W*"
)
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[%°/€$£¥].*|(?:in )?(?:[kmcdµu]?[gml]|[mk]?s|h|min|mmhg|bpm|kcal|lbs?|ft"
    r"|years?|yrs?|months?|weeks?|days?|hours?|usd|eur|gbp|chf|count|[ymd]{2,8}(?:[-.][ymd]{2,4})*)"
)
_NO_ANSWER = re.compile(r"(?i)unknown|refused|declined|not? .*|don.t know|tb[acd]|pending")
_NOTE = re.compile(r"[*#†©].*\w.*|[^\W\d][\w ]{2,20}: .*")


class NonRecords(NamedTuple):
    """How many rows to skip at each end."""

    leading: int = 0
    trailing: int = 0
    # Rows that could be records or not: each one's index, and what it may hold.
    doubts: Sequence[tuple[int, str]] = ()


def non_records(columns: Sequence[CellRuns]) -> NonRecords:
    if (rows := columns[0].row_count if columns else 0) < 2:
        return NonRecords()
    top, bottom = _Edge(columns, top=True), _Edge(columns, top=False)
    leading = top.count_units()
    trailing, doubt = bottom.count_footer(rows - leading)
    doubts = [] if doubt is None else [(rows - 1 - doubt[0], doubt[1])]
    if not (leading or trailing or doubts) and rows > 2:
        # Statistical offices put the total first.
        chance = top.chance_of_summary(0, 1, means=False)
        leading, doubts = int(chance < _SURE), [(0, "sums")] * (_SURE <= chance < _DOUBTFUL)
    return NonRecords(leading, trailing, doubts)


@dataclass(frozen=True, eq=False)
class _Edge:
    """The rows at one end of a sheet, from the outermost inwards."""

    columns: Sequence[CellRuns]
    top: bool

    @cached_property
    def values(self) -> Floats:
        """Rows x columns, with NaN where a cell is no number."""
        return np.array([one.numbers_at(top=self.top) for one in self.columns]).T

    @cached_property
    def _texts(self) -> dict[int, list[str | None]]:
        return {}

    def texts(self, column: int) -> list[str | None]:
        if column not in self._texts:
            self._texts[column] = self.columns[column].texts_at(top=self.top)
        return self._texts[column]

    def _words(self, row: int) -> Iterator[tuple[int, str]]:
        """The cells that are neither numbers nor blank."""
        for column in np.flatnonzero(np.isnan(self.values[row])).tolist():
            if text := self.texts(column)[row]:
                yield column, text

    def _is_repeated(self, column: int, text: str, start: int) -> bool:
        return text in self.texts(column)[start:]

    def _is_quantity(self, column: int, start: int) -> bool:
        """Whether the rows from `start` on hold only numbers, or only dates."""
        texts = [text for text in self.texts(column)[start:] if text]
        if len(texts) == np.isfinite(self.values[start:, column]).sum():
            return bool(texts)
        return bool(look_like_dates(pl.Series(texts[:20])).all())

    def count_units(self) -> int:
        """The rows that go on with the header."""
        most = min(_MOST_UNIT_ROWS, len(self.values) - 1)
        wordy = (row for row in range(most) if np.isfinite(self.values[row]).any())
        # Accountants write -1000 as (1000), and tables write "in thousands" so too.
        for count in range(max(next(wordy, most), 1), 0, -1):
            if all(self._holds_units(row, count) for row in range(count)):
                return count
        # A dash is the unit of a pure number.
        if len(self.columns) < 3 or np.isfinite(self.values[0]).any():
            return 0
        return int({one.first_as_written() for one in self.columns} - {None} == {"-"})

    def _holds_units(self, row: int, start: int) -> bool:
        numbers = np.flatnonzero(np.isfinite(self.values[row])).tolist()
        if not all(re.fullmatch(r"\(1?[,.' 0]+\)", self.texts(x)[row] or "") for x in numbers):
            return False
        words = dict(self._words(row))
        if any(self._is_repeated(column, text, start) for column, text in words.items()):
            return False
        dates = look_like_dates(pl.Series(list(words.values()), dtype=pl.String))
        if not words or dates.any() or any(map(_NO_ANSWER.fullmatch, words.values())):
            return False
        misplaced = [text for column, text in words.items() if self._is_quantity(column, start)]
        if not misplaced:
            inside = [self.texts(column)[start] or "" for column in words]
            return all(x[0] in "([" for x in words.values()) and not set("([") & {*"".join(inside)}
        questions = all(len(text.split()) > 2 for text in misplaced)
        return (
            all(map(_UNIT.fullmatch, misplaced))
            or len(misplaced) == len(words) < len(self.columns)
            or len(set(misplaced)) > (1 if len(misplaced) == len(words) or questions else 2)
        )

    def count_footer(self, rows: int) -> tuple[int, tuple[int, str] | None]:
        """The rows under the last of `rows` records, or else a row in doubt."""
        most = min(_MOST_FOOTER_ROWS, rows - 2)
        doubt = None
        for count in range(most, 0, -1):
            outer = range(count)
            if any(self._is_like_a_record(row, count) for row in outer):
                continue
            notes = [self._is_note(row, count) for row in outer]
            chances = [self.chance_of_summary(row, count, means=True) for row in outer]
            if all(notes):
                return count, None
            inner = count - 1
            belongs = [
                notes[row] or chances[row] < _DOUBTFUL or self._is_statistic(row, count)
                for row in outer
            ]
            if min(chances) < _SURE and belongs[inner]:
                # Under a summary, a row of numbers that we cannot explain is in doubt.
                odd = (x for x in outer if not belongs[x] and np.isfinite(self.values[x]).any())
                row = next(odd, None)
                return (count, None) if row is None else (0, (row, "a summary"))
            if chances[inner] < _DOUBTFUL and all(belongs):
                doubt = doubt or (inner, "sums or means")
        if doubt is None and most > 0 and self._is_subtotal():
            doubt = 0, "sums of some rows, and others may too"
        if doubt is None and most > 0 and self._is_stale_summary():
            doubt = 0, "a summary, though its numbers do not fit the other rows"
        return 0, doubt

    def _is_like_a_record(self, row: int, start: int) -> bool:
        """It has a date, or a label that other rows have."""
        texts = []
        for column, text in self._words(row):
            if self._is_repeated(column, text, start) and not _SUMMARY.fullmatch(text):
                return True
            texts.append(text)
        return bool(texts) and bool(look_like_dates(pl.Series(texts)).any())

    def _is_note(self, row: int, start: int) -> bool:
        """A sentence in the first column alone, which is unlike that column's values."""
        words = dict(self._words(row))
        if list(words) != [0] or len(self.columns) < 2 or np.isfinite(self.values[row]).any():
            return False
        others = [text for text in self.texts(0)[start:] if text]
        if _NOTE.fullmatch(words[0]):
            return not any(map(_NOTE.fullmatch, others))
        return len(words[0].split()) > max(4, *(2 * len(text.split()) for text in others), 0)

    def _shape(self, row: int, start: int) -> float:
        """The chance of a record with these words and blanks."""
        words, chance = dict(self._words(row)), 1.0
        named = any(
            _SUMMARY.fullmatch(text)
            or (self._is_quantity(column, start) and not look_like_dates(pl.Series([text]))[0])
            for column, text in words.items()
        )
        for column in np.flatnonzero(np.isnan(self.values[row])).tolist():
            others = self.texts(column)[start:]
            if column not in words and 2 * others.count(None) < len(others):
                chance = min(chance, _BY_BLANKS)
        if named:
            return chance * _BY_WORD
        if len(words) == 1:
            others = [text for text in self.texts(*words)[start:] if text]
            # Among keys or names, a new one is no sign, even if a few of them repeat.
            chance *= _BY_NEW_LABEL if len(set(others)) < _NEARLY_ALL * len(others) else 1
        return float(chance * _AGAINST ** min(max(len(words) - 1, 0), 9))

    def chance_of_summary(self, row: int, start: int, *, means: bool) -> float:
        """That a record agrees so well with the rows from `start` on."""
        if self._is_like_a_record(row, start):
            return 1.0
        sums, counts = self._totals(start)
        cells = _Agreement(self.values[row], self.values[start:], counts)
        chances = cells.chances(sums)
        if means:
            at_mean = cells.chances(sums / np.maximum(counts, 1))
            if np.isfinite(at_mean).sum() == 1:
                at_mean = np.maximum(
                    at_mean, np.minimum(at_mean**0.5, _AT_THE_MEAN) * cells.are_usual
                )
            chances = np.fmin(chances, at_mean)
        return self._chance(row, start, chances, self.values[row] == counts)

    def _chance(self, row: int, start: int, chances: Floats, excused: Booleans) -> float:
        agreeing = np.isfinite(chances)
        against = int((np.isfinite(self.values[row]) & ~agreeing & ~excused).sum())
        if not (chances < 1).any() or against > agreeing.sum() + 1:
            return 1.0
        shape = self._shape(row, start)
        if shape >= 1 and against:
            return max(float(np.nanprod(chances)) * _AGAINST ** min(2 * against, 99), _SURE)
        chance = float(np.nanprod(chances) * shape * _AGAINST ** min(against, 99))
        # One number alone, in a row like any other, may be a record's after all.
        return max(chance, _SURE) if shape >= 1 and agreeing.sum() == 1 else chance

    def _totals(self, start: int) -> tuple[Floats, Floats]:
        """Each column's sum and count, without the outer rows."""
        outer = self.values[:start]
        sums, counts = np.array([one.total for one in self.columns]).T
        return sums - np.nansum(outer, axis=0), counts - np.isfinite(outer).sum(axis=0)

    def _is_statistic(self, row: int, start: int) -> bool:
        """Such as a greatest value, which is taken for one only beside a sum or a mean."""
        filled, words = np.isfinite(self.values[row]), list(self._words(row))
        if not filled.any() or len(words) != 1 or self._shape(row, start) > 1:
            return False
        own, inner = self.values[row, filled], self.values[start:, filled]
        counts = self._totals(start)[1][filled]
        if (counts > EDGE_ROWS - start).any():
            # The rows at hand are a part, so only the shape can tell.
            return self._shape(row, start) < 1 or bool((own == counts).all())
        if (np.isfinite(inner).sum(axis=0) < 2).any():
            return False
        statistics: list[Callable[..., Floats]] = [np.nanmin, np.nanmax, np.nanmedian, np.nanstd]
        results = [
            counts,
            np.nanstd(inner, axis=0, ddof=1),
            *(x(inner, axis=0) for x in statistics),
        ]
        return any(_are_near(own, result).all() for result in results)

    def _is_stale_summary(self) -> bool:
        """Whether the last row is called a summary, and has blanks or the greatest number too."""
        if not any(_SUMMARY.fullmatch(text) for _, text in self._words(0)):
            return False
        greatest = self.values[0] > np.fmax.reduce(self.values[1:], axis=0)
        return not self._is_like_a_record(0, 1) and (greatest.any() or self._shape(0, 1) < _BY_WORD)

    def _is_subtotal(self) -> bool:
        """Whether the last row sums a run of rows, or half of all: the rest are then subtotals."""
        if self._is_like_a_record(0, 1) and self._shape(0, 1) > _BY_WORD:
            return False
        if self._shape(0, 1) >= 1:
            return False
        sums, counts = self._totals(1)
        cells = _Agreement(self.values[0], self.values[1:], counts)
        runs = np.nancumsum(self.values[1:], axis=0)[1:]
        near = _are_near(self.values[0], runs).sum(axis=1)
        nothing = np.zeros(len(sums), bool)
        # A grand total is no less than its parts.
        greatest = np.abs(self.values[0]) >= np.fmax.reduce(np.abs(self.values[1:]), axis=0)
        halves = np.where(greatest, sums / 2, np.nan)
        tries = [(halves, 1), *((run, len(runs)) for run in runs[near > 0][:3])]
        return any(self._chance(0, 1, cells.chances(x), nothing) * n < _DOUBTFUL for x, n in tries)


@dataclass(frozen=True, eq=False)
class _Agreement:
    """A row's numbers, beside some of the others and how many there are in all."""

    own: Floats
    others: Floats
    counts: Floats

    @cached_property
    def _steps(self) -> Floats:
        """Each column's last significant place."""
        return np.asarray(np.fmin.reduce(_last_place(self.others), axis=0, initial=1e6))

    @property
    def are_usual(self) -> Booleans:
        """Whether it has no more digits than the others."""
        return _last_place(self.own) >= self._steps

    def chances(self, expected: Floats) -> Floats:
        """For each cell that agrees, the chance that a record's would. The others get NaN."""
        agreeing = _are_near(self.own, expected) & (np.isfinite(self.others).sum(axis=0) > 1)
        chances = np.full(len(self.own), np.nan)
        if not agreeing.any():
            return chances
        own, others = self.own[agreeing], self.others[:, agreeing]
        rare = 1 / (np.minimum(self.counts[agreeing], EDGE_ROWS) + 1)
        step = np.minimum(_last_place(own), self._steps[agreeing])
        spread = np.maximum(
            2.5 * np.nanstd(others, axis=0), np.abs(own - np.nanmean(others, axis=0))
        )
        outside = (own < np.nanmin(others, axis=0)) | (own > np.nanmax(others, axis=0))
        chance = step / np.maximum(spread, step) * np.where(outside, rare, 1)
        chance *= np.where(self.are_usual[agreeing], 1, rare)
        seen = (others == own).sum(axis=0) / np.isfinite(others).sum(axis=0)
        chances[agreeing] = np.maximum(chance, seen)
        return chances


def _last_place(values: Floats) -> Floats:
    """100 for 1,200 and 0.01 for 1.25, or NaN."""
    steps = np.abs(values.clip(-1e15, 1e15))[..., None] / _PLACES
    whole = np.abs(steps - steps.round()) <= 1e-12 * steps
    return np.where(np.isnan(values), np.nan, (whole * _PLACES).max(axis=-1, initial=1e-9))


def _are_near(shown: Floats, exact: Floats) -> Booleans:
    """Whether `shown` is `exact`, rounded to the decimals that it has."""
    slack = np.minimum(_last_place(shown), 1) / 2 + 1e-9 * np.abs(shown)
    return np.asarray(np.abs(shown - exact) <= slack)
