"""A column's cells in runs of rows, and what can be added up about them as they arrive."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Floats
from weka_ppdm.formats.sheets.grid import Cell, Cells
from weka_ppdm.formats.sheets.numbers import MARKS, Numbers, has_identifiers, plain_numbers
from weka_ppdm.formats.sheets.texts import MISSING, MISSING_AMONG_NUMBERS
from weka_ppdm.support.spool import Store, Substore

# So many rows at each end of a column stay at hand, to judge the outermost by.
EDGE_ROWS = 200
# Its square still fits a double.
_LARGEST = 1e100


@dataclass(frozen=True, kw_only=True)
class CellRun(Cells):
    # The texts as they were written, with null only for a blank one.
    raw: pl.Series
    numbers: Numbers
    has_identifiers: bool
    # Of its numbers, under each decimal mark.
    sums: dict[str, float]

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
        cells = Cells(texts, codes)
        sums = {mark: _sum(cells, values) for mark, values in numbers.by_mark.items()}
        return cls(
            texts,
            codes,
            first_row,
            raw=raw,
            numbers=numbers,
            has_identifiers=identifiers,
            sums=sums,
        )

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
        self._sums = defaultdict[str, float](float)
        self._first: list[CellRun] = []
        self._last: list[CellRun] = []

    def add(self, run: CellRun) -> None:
        self._runs.append(run)
        self._first += [run] * (self.row_count < EDGE_ROWS)
        self._last.append(run)
        while sum(one.row_count for one in self._last[1:]) >= EDGE_ROWS:
            del self._last[0]
        self.row_count += run.row_count
        self.present += run.count(run.texts.is_not_null())
        self.markers |= markers_in(run.raw, run.texts)
        self.units |= run.numbers.units
        self.has_identifiers |= run.has_identifiers
        for mark, values in run.numbers.by_mark.items():
            self._counts[mark] += run.count(values.is_not_null())
            self._sums[mark] += run.sums[mark]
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

    @property
    def _mark(self) -> str:
        return "," if self._counts[","] > self._counts["."] and self._comma_was_tried else "."

    @property
    def total(self) -> tuple[float, int]:
        """The sum of its numbers, and their count."""
        return self._sums[self._mark], self._counts[self._mark]

    def numbers_at(self, *, top: bool) -> Floats:
        """Those of the rows at one end, from the outermost inwards."""
        values = self._edge(top, lambda run: run.numbers.by_mark[self._mark]).to_numpy()
        return np.asarray(values.clip(-_LARGEST, _LARGEST))

    def texts_at(self, *, top: bool) -> list[str | None]:
        return self._edge(top, lambda run: run.texts).to_list()

    def first_as_written(self) -> str | None:
        return self._edge(True, lambda run: run.raw)[0]  # type: ignore[no-any-return]

    def _edge(self, top: bool, of: Callable[[CellRun], pl.Series]) -> pl.Series:
        end = partial(pl.Series.head if top else pl.Series.tail, n=EDGE_ROWS)
        parts = [
            end(of(run)) if run.codes is None else of(run).gather(end(run.codes))
            for run in (self._first if top else self._last)
        ]
        rows = parts[0] if len(parts) == 1 else end(pl.concat(parts))
        return rows if top else rows.reverse()

    def between(self, start: int, stop: int, missing: str | None) -> "CellRuns":
        """Only these rows, which keep their numbers."""
        kept = CellRuns(self.store)
        for run in self:
            first = max(start, run.first_row)
            texts = run.by_row(run.raw)[first - run.first_row : max(stop - run.first_row, 0)]
            kept.add(CellRun.of(texts, first, missing))
        return kept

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


def _sum(cells: Cells, numbers: pl.Series) -> float:
    if not numbers.count():
        return 0.0
    total = float(cells.by_row(numbers).sum())
    return total if abs(total) < _LARGEST else math.nan


def _has_nan(numbers: pl.Series) -> bool:
    return int(np.isnan(numbers.to_numpy()).sum()) > numbers.null_count()


def _if_all_numbers(texts: pl.Series) -> pl.Series | None:
    if plain_numbers(texts.head(100)).count() < texts.head(100).count():
        return None
    numbers = plain_numbers(texts)
    return numbers if numbers.count() == texts.count() and not _has_nan(numbers) else None
