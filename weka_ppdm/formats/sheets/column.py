"""One column of a sheet. Its type comes from all of its rows."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from weka_ppdm.columns import Column, Floats
from weka_ppdm.errors import DataError, listed, quoted
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.sheets.calendar import (
    FULL_PATTERN,
    cut_years,
    iso_pattern,
    look_like_dates,
    parse_dates,
)
from weka_ppdm.formats.sheets.grid import Cells, Grid
from weka_ppdm.formats.sheets.numbers import Numbers, has_identifiers, plain_numbers
from weka_ppdm.formats.sheets.texts import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    as_declared,
    as_labels,
    unguarded,
)
from weka_ppdm.header import Attribute, Kind
from weka_ppdm.interchange.values import is_nearly_unique

# Up to this many different words among numbers are taken for mistakes.
FEW_WORDS = 10


class SheetColumn:
    def __init__(self, grid: Grid, index: int, name: str, options: ReadOptions) -> None:
        self._options = options
        self._stored = grid.numbers.get(index) if options.missing is None else None
        self._raw = texts = grid.columns[index]
        plain, codes = _if_all_numbers(texts) if options.missing is None else None, None
        if plain is None:
            distinct = texts.drop_nulls().unique(maintain_order=True)
            codes = texts.cast(pl.Enum(distinct)).to_physical()
            self._raw = _without(distinct, distinct.str.strip_chars() == "")
            texts = self._raw.str.strip_chars()
            if options.missing is None:
                texts = _without(texts, texts.str.to_lowercase().is_in(MISSING_AMONG_NUMBERS))
            else:
                texts = _without(texts, texts.is_in(self._missing_texts))
        self.cells = Cells(name, texts, codes, grid)
        self.numbers = Numbers.of(texts, plain)
        is_typed = self._stored is None and not options.rows_apart
        self._identifiers = is_typed and has_identifiers(texts, self.numbers.likeliest)
        self.is_numeric = 0 < texts.count() == self.numbers.likeliest.count()

    @property
    def _missing_texts(self) -> list[str]:
        given = self._options.missing
        return list(MISSING) if given is None else [text.strip() for text in given.split(",")]

    def typed(self, declared: Attribute | None, marks: Collection[str]) -> tuple[Attribute, Column]:
        name, kind = self.cells.name, declared.kind if declared else self._infer()
        if kind is Kind.NUMERIC:
            return Attribute(name), self._numeric(marks)
        if kind is Kind.DATE:
            values = self.cells.by_row(pl.Series(self._dates(declared))).to_numpy()
            pattern = FULL_PATTERN if self._options.rows_apart else iso_pattern(values)
            return Attribute(name, kind, date_pattern=pattern), values
        texts = self._texts(declared.labels if declared else ())
        tidied = as_labels(texts)
        labels = tidied.drop_nulls().unique().sort()
        present = self.cells.by_row(texts).count()
        if kind is None and not self._options.rows_apart and is_nearly_unique(len(labels), present):
            kind = Kind.STRING
        if kind is Kind.STRING:
            return Attribute(name, Kind.STRING), self.cells.by_row(texts).to_numpy()
        codes = tidied.cast(pl.Enum(labels)).to_physical().cast(pl.Float64)
        indices = self.cells.by_row(codes).to_numpy()
        spelled = as_declared(labels.to_list(), declared.labels if declared else ())
        return Attribute(name, Kind.NOMINAL, spelled, labels_inferred=True), indices

    def _infer(self) -> Kind | None:
        """None for text."""
        cells, texts = self.cells, self.cells.texts
        if not texts.count() and self._options.rows_apart:
            raise DataError(
                f"{cells.grid.file}: {quoted(cells.name)} has no value, so one row could decide "
                f"its type. Give {cells.types_flag('numeric')}, or another type."
            )
        if not texts.count():
            return None if self._raw.str.strip_chars().is_in(MISSING).not_().any() else Kind.NUMERIC
        if self._identifiers:
            return None
        if self.is_numeric:
            return Kind.NUMERIC
        present = cells.by_row(texts.is_not_null()).sum()
        if 2 * cells.by_row(look_like_dates(texts)).sum() > present:
            return Kind.DATE
        is_word = self.numbers.likeliest.is_null() & texts.is_not_null()
        words, wordy_rows = texts.filter(is_word), cells.by_row(is_word).sum()
        if present >= wordy_rows * (2 if len(words) <= FEW_WORDS else 10):
            raise self._not_a_number(is_word)
        if texts.count() > 2 * len(words):
            cells.notify(f"numbers stand among words such as {quoted(words[0])}, so all are text.")
        return None

    def _not_a_number(self, wrong: pl.Series) -> DataError:
        return self.cells.error(
            wrong,
            "is not a number like the column's others. Correct it, list it in --missing, "
            f"or keep the column as text with {self.cells.types_flag('nominal')}.",
        )

    def _numeric(self, marks: Collection[str]) -> Floats:
        if self._stored is not None:
            return self._stored
        values = self.numbers.settled(self.cells, self._options.decimal, marks)
        if self._options.rows_apart and not self._options.decimal:
            self.numbers.check_points(self.cells, values)
        if values.count() < self.cells.texts.count():
            raise self._not_a_number(values.is_null() & self.cells.texts.is_not_null())
        if self.numbers.unit:
            self.cells.notify(f"the sign {self.numbers.unit} is dropped from the numbers.")
        self._report_missing(self.cells.texts, MISSING)
        return self.cells.by_row(values).to_numpy()

    def _dates(self, declared: Attribute | None) -> Floats:
        self._report_missing(self.cells.texts, MISSING)
        if declared is None or declared.date_pattern is None:
            return parse_dates(self.cells, apart=self._options.rows_apart)
        pattern, texts = DatePattern(declared.date_pattern), self.cells.texts
        with suppress(DataError):
            values = pattern.parse_all(texts.to_list())
            if not cut_years(texts, values).any():
                return values
        # A workbook's own dates come as ISO text, and may stand among typed ones.
        is_iso = texts.str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}").fill_null(False)
        # A header's pattern says how dates are written, which need not be as this file has them.
        # But if it fits some cells, another reading would swap their day and month in silence.
        from_header = self._options.header and declared in self._options.header.attributes
        if from_header and not any(map(pattern.fits, texts.filter(~is_iso).drop_nulls())):
            return parse_dates(self.cells, apart=self._options.rows_apart)
        values = parse_dates(replace(self.cells, texts=_without(texts, ~is_iso)))
        for index, text in enumerate(_without(texts, is_iso)):
            try:
                values[index] = values[index] if text is None else pattern.parse(text)
            except DataError as error:
                problem = f"does not fit the pattern {quoted(pattern.pattern)}. Correct either."
                raise self.cells.error(texts == text, problem) from error
        if (cut := cut_years(texts, values)).any():
            problem = f"has a short year, which {quoted(pattern.pattern)} puts before 100 AD."
            mend = self.cells.types_flag(f"date:{re.sub('y+', 'yy', pattern.pattern)}")
            raise self.cells.error(cut, f"{problem} Give {mend}.")
        return values

    def _texts(self, labels: Collection[str]) -> pl.Series:
        missing = [text for text in self._missing_texts if text not in labels]
        texts = _without(self._raw, self._raw.str.strip_chars().is_in(missing))
        self._report_missing(texts, ["?"])
        if self.cells.grid.separator and (plain := unguarded(texts)).ne(texts).any():
            self.cells.notify("the ' that guards text against spreadsheets is removed.")
            return plain
        return texts

    def _report_missing(self, kept: pl.Series, obvious: Collection[str]) -> None:
        if self._options.missing is None and kept.count() < self._raw.count():
            dropped = self._raw.filter(kept.is_null()).drop_nulls().str.strip_chars().unique()
            if texts := sorted(set(dropped) - set(obvious)):
                self.cells.notify(f"{listed(texts)} is read as missing. --missing changes that.")


def _without(texts: pl.Series, unwanted: pl.Series) -> pl.Series:
    return texts.set(unwanted.fill_null(False), None) if unwanted.any() else texts


def _has_nan(numbers: pl.Series) -> bool:
    return int(np.isnan(numbers.to_numpy()).sum()) > numbers.null_count()


def _if_all_numbers(texts: pl.Series) -> pl.Series | None:
    if plain_numbers(texts.head(100)).count() < texts.head(100).count():
        return None
    numbers = plain_numbers(texts)
    return numbers if numbers.count() == texts.count() and not _has_nan(numbers) else None
