"""A column's cells in runs of rows, and what can be added up about them as they arrive."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from weka_ppdm.formats.sheets.grid import Cell, Cells
from weka_ppdm.formats.sheets.numbers import MARKS, Numbers, has_identifiers, plain_numbers
from weka_ppdm.formats.sheets.texts import MISSING, MISSING_AMONG_NUMBERS
from weka_ppdm.support.spool import Store, Substore


@dataclass(frozen=True, kw_only=True)
class CellRun(Cells):
    # The texts as they were written, with null only for a blank one.
    raw: pl.Series
    numbers: Numbers
    has_identifiers: bool

    @classmethod
    def of(cls, texts: pl.Series, first_row: int, missing: str | None) -> "CellRun":
        raw, codes = texts, None
        if (plain := _if_all_numbers(texts) if missing is None else None) is None:
            distinct = texts.drop_nulls().unique(maintain_order=True)
            codes = texts.cast(pl.Enum(distinct)).to_physical()
            raw = without(distinct, distinct.str.strip_chars() == "")
            texts = raw.str.strip_chars()
            if missing is None:
                texts = without(texts, texts.str.to_lowercase().is_in(MISSING_AMONG_NUMBERS))
            else:
                texts = without(texts, texts.is_in(missing_texts(missing)))
        numbers = Numbers.of(texts, plain)
        identifiers = has_identifiers(texts, numbers.likeliest)
        return cls(texts, codes, first_row, raw=raw, numbers=numbers, has_identifiers=identifiers)

    @property
    def row_count(self) -> int:
        return len(self.texts if self.codes is None else self.codes)


class CellRuns:
    def __init__(self, store: Store[Any]) -> None:
        self.store = store
        self._runs = Substore[CellRun](store)
        self.row_count = 0
        # The rows that have a value.
        self.present = 0
        # The texts that stand for a missing value.
        self.markers: set[str] = set()
        self.units: set[str] = set()
        self.has_identifiers = False
        self._counts = Counter[str]()
        self._comma_was_tried = True

    def add(self, run: CellRun) -> None:
        self._runs.append(run)
        self.row_count += run.row_count
        self.present += run.count(run.texts.is_not_null())
        self.markers |= markers_in(run.raw, run.texts)
        self.units |= run.numbers.units
        self.has_identifiers |= run.has_identifiers
        for mark, values in run.numbers.by_mark.items():
            self._counts[mark] += run.count(values.is_not_null())
        self._comma_was_tried &= "," in run.numbers.by_mark

    def __iter__(self) -> Iterator[CellRun]:
        return iter(self._runs)

    @property
    def written(self) -> bool:
        """Whether any cell is not blank."""
        return bool(self.present or self.markers)

    @cached_property
    def counts(self) -> Counter[str]:
        """The rows that are numbers under each mark. The comma's may be too few if it has lost."""
        settled = self._comma_was_tried or self._counts["."] == self.present
        if settled and len(self.units) < 2:
            return self._counts
        return Counter(
            {x: sum(run.count(one.is_not_null()) for run, one in self.under(x)) for x in MARKS}
        )

    @cached_property
    def best_marks(self) -> list[str]:
        """Those under which the most rows are numbers."""
        most = max(self.counts[mark] for mark in MARKS)
        return [mark for mark in MARKS if self.counts[mark] == most]

    def under(self, mark: str) -> Iterator[tuple[CellRun, pl.Series]]:
        """Each run with its texts' numbers."""
        return ((run, self._numbers(run).under(mark, run.texts)) for run in self)

    def first_word(self, mark: str) -> Cell | None:
        found = (run.first(x.is_null() & run.texts.is_not_null()) for run, x in self.under(mark))
        return next(filter(None, found), None)

    def first_where_marks(self, differ: Callable[[pl.Series, pl.Series], pl.Series]) -> Cell | None:
        for run in self:
            numbers = self._numbers(run)
            if cell := run.first(differ(*(numbers.under(mark, run.texts) for mark in MARKS))):
                return cell
        return None

    def add_up_to(self, text: pl.Series) -> bool:
        for mark, (total,) in Numbers.of(text.str.strip_chars()).by_mark.items():
            sums = (float(run.by_row(values).sum()) for run, values in self.under(mark))
            if total and math.isclose(sum(sums), total, rel_tol=1e-6):
                return True
        return False

    def _numbers(self, run: CellRun) -> Numbers:
        if len(run.numbers.units) == 1 < len(self.units):
            return Numbers.of(run.texts, drop_unit=False)
        return run.numbers


def missing_texts(given: str | None) -> list[str]:
    return list(MISSING) if given is None else [text.strip() for text in given.split(",")]


def markers_in(raw: pl.Series, kept: pl.Series) -> set[str]:
    if kept.count() == raw.count():
        return set()
    return set(raw.filter(kept.is_null()).drop_nulls().str.strip_chars().unique())


def without(texts: pl.Series, unwanted: pl.Series) -> pl.Series:
    return texts.set(unwanted.fill_null(False), None) if unwanted.any() else texts


def _has_nan(numbers: pl.Series) -> bool:
    return int(np.isnan(numbers.to_numpy()).sum()) > numbers.null_count()


def _if_all_numbers(texts: pl.Series) -> pl.Series | None:
    if plain_numbers(texts.head(100)).count() < texts.head(100).count():
        return None
    numbers = plain_numbers(texts)
    return numbers if numbers.count() == texts.count() and not _has_nan(numbers) else None
