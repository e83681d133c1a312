"""One column of a sheet. Its type comes from all of its rows."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from weka_ppdm.data.columns import DAY, Column, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import FULL_PATTERN, iso_pattern
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.labels import are_nearly_unique, count_distinct, indices_among, sorted_labels
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.calendar import (
    ORDERS,
    are_ahead,
    cut_years,
    have_date_shape,
    look_like_dates,
    parse_dates,
    unknown_century,
)
from weka_ppdm.formats.sheets.grid import Cell, Cells, NamedCells, Sheet
from weka_ppdm.formats.sheets.numbers import have_number_shape
from weka_ppdm.formats.sheets.runs import CellRuns, markers_in, missing_texts, without
from weka_ppdm.formats.sheets.texts import MISSING, as_declared, as_labels, unguarded
from weka_ppdm.support.errors import DataError, listed, quoted
from weka_ppdm.support.spool import Substore

# Up to this many different words among numbers are taken for mistakes.
FEW_WORDS = 10


class SheetColumn:
    def __init__(
        self,
        grid: Sheet,
        index: int,
        name: str,
        runs: CellRuns,
        options: ReadOptions,
        buffering: Buffering,
    ) -> None:
        self.runs, self._options, self._buffering = runs, options, buffering
        self._stored = grid.numbers.get(index) if options.missing is None else None
        self.cells = NamedCells(name, grid, runs.__iter__, options.century)
        self.has_times = False
        self.is_numeric = 0 < runs.present == runs.counts[runs.best_marks[0]]

    def repeats_its_name(self) -> bool:
        return self.cells.any(lambda texts: texts == self.cells.name)

    def typed(
        self, declared: Attribute | None, marks: Collection[str]
    ) -> tuple[Attribute, Iterator[Column]]:
        """The values come run by run. Any error or notice comes before them."""
        attribute, values = self._typed(declared, marks)
        if self._options.rows_apart and self.cells.doubts:
            raise self.cells.doubts[0]
        return attribute, values

    def _typed(
        self, declared: Attribute | None, marks: Collection[str]
    ) -> tuple[Attribute, Iterator[Column]]:
        name, kind = self.cells.name, declared.kind if declared else self._infer()
        if kind is Kind.NUMERIC:
            return Attribute(name), self._numeric(marks)
        if kind is not Kind.DATE:
            return self._textual(kind, declared.labels if declared else ())
        dates, pattern, timed = Substore[Floats](self.runs.store), "", 0
        for values in self._dates(declared):
            dates.append(values)
            pattern = max(pattern, iso_pattern(values), key=len)
            timed += int((values % DAY > 0).sum())
        given = declared.date_pattern if declared and declared.date_pattern not in ORDERS else None
        self.has_times = timed > 0 or bool(re.search("[HhKk]", given or ""))
        if timed == 1 and given is None:
            self._doubt("has a time in just one row", "date:yyyy-MM-dd HH:mm:ss")
        pattern = FULL_PATTERN if self.has_times and self._options.rows_apart else pattern
        return Attribute(name, kind, date_pattern=pattern), iter(dates)

    def _infer(self) -> Kind | None:
        """None for text."""
        runs = self.runs
        if not runs.present:
            self._doubt("has no value")
            return None if runs.markers - set(MISSING) else Kind.NUMERIC
        if runs.has_identifiers and self._stored is None and not self._options.rows_apart:
            if self.is_numeric:
                self._doubt("is text for the sake of a number such as 007")
            return None
        if self.is_numeric:
            return Kind.NUMERIC
        if 2 * sum(run.count(look_like_dates(run.texts)) for run in runs) > runs.present:
            return Kind.DATE
        if runs.counts[runs.best_marks[0]]:
            self._check_words(runs.best_marks[0])
        self._check_clearly_text()
        return None

    def _check_clearly_text(self) -> None:
        """One cell, as with a second currency, must not be what makes the others text."""
        if self.runs.present > 2 and _are_words(next(iter(self.runs)).texts.head(8)).sum() > 1:
            return
        wordy = sum(run.count(_are_words(run.texts)) for run in self.runs)
        if wordy <= min(1, self.runs.present - 1):
            self._doubt("is nearly all numbers or dates")

    def _doubt(self, reason: str, kind: str = "numeric") -> None:
        cells = self.cells
        problem = f"{quoted(cells.name)} {reason}, so one row could decide its type"
        mend = f"Give {cells.types_flag(kind)}, or another type."
        cells.doubts.append(DataError(f"{cells.grid.file}: {problem}. {mend}"))

    def _check_words(self, mark: str) -> None:
        """A column of numbers and words is text, unless the words are few."""
        runs, first = self.runs, self.runs.first_word(mark)
        wordy_rows = runs.present - runs.counts[mark]
        assert first is not None
        if runs.present >= 10 * wordy_rows:
            raise self._not_a_number(first)

        def count(*, words: bool) -> int:
            texts = (run.texts.filter(x.is_null() == words) for run, x in runs.under(mark))
            return count_distinct(texts, runs.present, self._buffering)

        words = count(words=True)
        if runs.present >= 2 * wordy_rows and words <= FEW_WORDS:
            raise self._not_a_number(first)
        if runs.counts[mark] > words and count(words=False) > words:
            self.cells.notify(
                f"numbers stand among words such as {quoted(first.text)}, so all are text."
            )

    def _not_a_number(self, cell: Cell) -> DataError:
        return self.cells.error(
            cell,
            "is not a number like the column's others. Correct it, list it in --missing, "
            f"or keep the column as text with {self.cells.types_flag('nominal')}.",
        )

    def _numeric(self, shown: Collection[str]) -> Iterator[Floats]:
        runs, stored = self.runs, self._stored
        if stored is not None:
            return (stored[run.first_row :][: run.row_count] for run in runs)
        mark = self._options.decimal or self._decimal_mark(shown)
        # Other cells must not make one such as 1.250 mean what it does not with a point.
        inferred = mark != "." and not self._options.decimal
        if inferred and (cell := runs.first_where_marks(pl.Series.ne)):
            self.cells.doubts.append(self._two_readings(cell))
        if runs.counts[mark] < runs.present and (cell := runs.first_word(mark)):
            raise self._not_a_number(cell)
        if runs.units == {"%"}:
            self._check_percent(mark)
        if len(runs.units) == 1:
            self.cells.notify(f"the sign {min(runs.units)} is dropped from the numbers.")
        self._report_missing(runs.markers, MISSING)
        return (run.by_row(values).to_numpy() for run, values in runs.under(mark))

    def _check_percent(self, mark: str) -> None:
        """Beside 12%, a bare 0.24 may be a share or a percentage. Only a zero is both."""
        signed = bare = None
        for run, values in self.runs.under(mark):
            has_sign = run.texts.str.contains("%", literal=True)
            signed = signed or run.first(has_sign)
            bare = bare or run.first(~has_sign & (values != 0))
        if signed and bare:
            other = f"{quoted(signed.text)} at {self.cells.grid.place(signed.row).split(', ')[-1]}"
            raise self.cells.error(
                bare, f"has no % like {other}, so it may be a share. Write them all in one way."
            )

    def _decimal_mark(self, shown: Collection[str]) -> str:
        """By the column's own cells, or else by the marks that the file has shown."""
        best, separator = self.runs.best_marks, self.cells.grid.separator
        if len(best) == 1 or not (cell := self.runs.first_where_marks(pl.Series.ne_missing)):
            return best[0]
        commas = self.cells.any(lambda texts: texts.str.contains(",", literal=True))
        if not commas and "," not in shown and separator != ";":
            return "."
        # A file that commas split may well mix plain numbers with quoted ones from elsewhere.
        if len(shown) == 1 and (commas or separator != ","):
            (mark,) = shown
            if commas == (mark == "."):
                self.cells.notify(f"{',' if commas else '.'!r} is read as a thousands separator.")
            return mark
        raise self._two_readings(cell)

    def _two_readings(self, cell: Cell) -> DataError:
        return self.cells.error(
            cell,
            "may have a decimal mark or a thousands separator. "
            "Name the decimal mark with --decimal . or --decimal ,",
        )

    def _dates(self, declared: Attribute | None) -> Iterator[Floats]:
        self._report_missing(self.runs.markers, MISSING)
        store = self.runs.store
        if declared is None or declared.date_pattern is None:
            return parse_dates(self.cells, store)
        if declared.date_pattern in ORDERS:
            return parse_dates(self.cells, store, order=declared.date_pattern)
        pattern = DatePattern(declared.date_pattern, self._options.century)
        self._check_century(pattern)
        if (dates := self._if_all_fit(pattern)) is not None:
            return iter(dates)
        # A header's pattern says how dates are written, which need not be as this file has them.
        # But if it fits some cells, another reading would swap their day and month in silence.
        from_header = self._options.header and declared in self._options.header.attributes
        others = (run.texts.filter(~_are_iso(run, pattern)).drop_nulls() for run in self.runs)
        if from_header and not any(map(pattern.fits, chain.from_iterable(others))):
            return parse_dates(self.cells, store)
        return self._among_iso_dates(pattern)

    def _check_century(self, pattern: DatePattern) -> None:
        """Whatever another century would change has a short year."""
        if self._options.century or "yyy" in pattern.pattern:
            return
        earlier = DatePattern(pattern.pattern, 1800)
        for run in self.runs:
            texts = [x if x and pattern.fits(x) and earlier.fits(x) else None for x in run.texts]
            values = pattern.parse_all(texts)
            if cell := run.first(are_ahead(values) & ~are_ahead(earlier.parse_all(texts))):
                raise unknown_century(self.cells, cell)

    def _if_all_fit(self, pattern: DatePattern) -> Substore[Floats] | None:
        dates = Substore[Floats](self.runs.store)
        for run in self.runs:
            try:
                values = pattern.parse_all(run.texts.to_list())
            except DataError:
                return None
            if cut_years(run.texts, values).any():
                return None
            dates.append(run.by_row(pl.Series(values)).to_numpy())
        return dates

    def _among_iso_dates(self, pattern: DatePattern) -> Iterator[Floats]:
        """A workbook's own dates come as ISO text, and may stand among typed ones."""

        def only_iso() -> Iterator[Cells]:
            for run in self.runs:
                yield replace(run, texts=without(run.texts, ~_are_iso(run, pattern)))

        iso_dates = parse_dates(replace(self.cells, runs=only_iso), self.runs.store)
        short = None
        for run, iso in zip(self.runs, iso_dates, strict=True):
            values = np.full(len(run.texts), np.nan)
            for index, text in enumerate(without(run.texts, _are_iso(run, pattern))):
                try:
                    values[index] = np.nan if text is None else pattern.parse(text)
                except DataError as error:
                    cell = run.first(run.texts == text)
                    assert cell is not None
                    problem = f"does not fit the pattern {quoted(pattern.pattern)}. Correct either."
                    raise self.cells.error(cell, problem) from error
            short = short or run.first(cut_years(run.texts, values))
            yield np.fmin(iso, run.by_row(pl.Series(values)).to_numpy())
        if short:
            problem = f"has a short year, which {quoted(pattern.pattern)} puts before 100 AD."
            mend = self.cells.types_flag(f"date:{re.sub('y+', 'yy', pattern.pattern)}")
            raise self.cells.error(short, f"{problem} Give {mend}.")

    def _textual(
        self, kind: Kind | None, declared: Sequence[str]
    ) -> tuple[Attribute, Iterator[Column]]:
        name, tidied, present = self.cells.name, Substore[pl.Series](self.runs.store), 0
        runs = self._texts(declared)
        for run in () if kind is Kind.STRING else runs:
            tidied.append(as_labels(run.texts))
            present += run.count(run.texts.is_not_null())
        may_be_string = kind is None and not self._options.rows_apart
        if kind is Kind.STRING or (
            may_be_string and are_nearly_unique(tidied, present, self._buffering)
        ):
            return Attribute(name, Kind.STRING), (run.by_row(run.texts).to_numpy() for run in runs)
        labels = sorted_labels(tidied)
        as_written = as_declared(labels.to_list(), declared)
        pairs = zip(runs, tidied, strict=True)
        indices = (run.by_row(indices_among(labels, texts)).to_numpy() for run, texts in pairs)
        return Attribute(name, Kind.NOMINAL, as_written, labels_inferred=True), indices

    def _texts(self, labels: Collection[str]) -> Substore[Cells]:
        missing = [text for text in missing_texts(self._options.missing) if text not in labels]
        kept, markers, guarded = Substore[Cells](self.runs.store), set[str](), False
        for run in self.runs:
            texts = without(run.raw, run.raw.str.strip_chars().is_in(missing))
            markers |= markers_in(run.raw, texts)
            plain = unguarded(texts) if self.cells.grid.separator else texts
            guarded |= plain.ne(texts).any()
            kept.append(Cells(plain, run.codes))
        self._report_missing(markers, ["?"])
        if guarded:
            self.cells.notify("the ' that guards text against spreadsheets is removed.")
        return kept

    def _report_missing(self, markers: set[str], obvious: Collection[str]) -> None:
        if self._options.missing is None and (texts := sorted(markers.difference(obvious))):
            self.cells.notify(f"{listed(texts)} is read as missing. --missing changes that.")


def _are_words(texts: pl.Series) -> pl.Series:
    return (~(have_date_shape(texts) | have_number_shape(texts))).fill_null(False)


def _are_iso(cells: Cells, pattern: DatePattern) -> pl.Series:
    """None is, if the pattern has the same shape with the day before the month."""
    shaped = cells.texts.str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}").fill_null(False)
    return shaped & (not re.match("y+-d+-M", pattern.pattern))
