"""A grid of text as a table. Each column's type comes from all of its rows."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from weka_ppdm.columns import Column, Columns, Floats
from weka_ppdm.errors import DataError, listed, notify, quoted
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.parallel import map_ahead
from weka_ppdm.formats.sheets.calendar import iso_pattern, look_like_dates, parse_dates
from weka_ppdm.formats.sheets.declared import declared_types
from weka_ppdm.formats.sheets.grid import Cells, Grid
from weka_ppdm.formats.sheets.numbers import Numbers, has_identifiers
from weka_ppdm.formats.sheets.texts import MISSING, MISSING_AMONG_NUMBERS, unguarded
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table

# Text is a string attribute from this many different values, if they are this share of all.
STRING_FROM_VALUES = 10
STRING_FROM_SHARE = 0.9
# Up to this many different words among numbers are taken for mistakes.
FEW_WORDS = 10


def table_of(grid: Grid, options: ReadOptions) -> Table:
    names = _names(grid, options)
    declared = declared_types(list(names.values()), options)
    columns = list(map_ahead(lambda at: _Column(grid, at, names[at], options), names))
    if options.header_row is None and options.header is None:
        _check_header(grid, columns)
    marks = (column.numbers.best_marks for column in columns if column.is_numeric)
    shown = {best[0] for best in marks if len(best) == 1}
    attributes, values = zip(
        *(column.typed(declared.get(column.cells.name), shown) for column in columns), strict=True
    )
    _report_totals(grid)
    relation = Path(re.sub(r"(?i)\.gz$", "", grid.file)).stem
    return Table(Header(relation, attributes), Columns.of(values))


class _Column:
    def __init__(self, grid: Grid, index: int, name: str, options: ReadOptions) -> None:
        self._options = options
        self._raw = grid.columns[index]
        self._stored = grid.numbers.get(index) if options.missing is None else None
        texts = self._raw
        numbers = texts.cast(pl.Float64, strict=False)
        if options.missing is not None or numbers.count() < texts.count() or numbers.is_nan().any():
            self._raw = _without(self._raw, self._raw.str.strip_chars() == "")
            texts = self._raw.str.strip_chars()
            if options.missing is None:
                texts = _without(texts, texts.str.to_lowercase().is_in(MISSING_AMONG_NUMBERS))
            else:
                texts = _without(texts, texts.is_in(self._missing_texts))
        self.cells = Cells(name, texts, grid)
        self.numbers = Numbers.of(texts)
        self._identifiers = self._stored is None and has_identifiers(texts)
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
            values = self._dates(declared)
            return Attribute(name, kind, date_pattern=iso_pattern(values)), values
        texts = self._texts(declared.labels if declared else ())
        trimmed = texts.str.strip_chars()
        labels = trimmed.drop_nulls().unique().sort()
        nearly_unique = len(labels) >= max(STRING_FROM_VALUES, STRING_FROM_SHARE * texts.count())
        if kind is Kind.STRING or (kind is None and nearly_unique):
            return Attribute(name, Kind.STRING), np.array(texts.to_list(), dtype=object)
        indices = trimmed.cast(pl.Enum(labels)).to_physical().cast(pl.Float64).to_numpy()
        spelled = _as_declared(labels.to_list(), declared.labels if declared else ())
        return Attribute(name, Kind.NOMINAL, spelled, labels_inferred=True), indices

    def _infer(self) -> Kind | None:
        """None for text."""
        cells, texts = self.cells, self.cells.texts
        if not texts.count():
            return None if self._raw.str.strip_chars().is_in(MISSING).not_().any() else Kind.NUMERIC
        if self._identifiers:
            return None
        if self.is_numeric:
            return Kind.NUMERIC
        if 2 * look_like_dates(texts).sum() > texts.count():
            return Kind.DATE
        is_word = self.numbers.likeliest.is_null() & texts.is_not_null()
        words = texts.filter(is_word)
        few = words.n_unique() <= FEW_WORDS or 10 * len(words) <= texts.count()
        if few and 2 * len(words) <= texts.count():
            raise self._not_a_number(is_word)
        if texts.drop_nulls().n_unique() > 2 * words.n_unique():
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
        if values.count() < self.cells.texts.count():
            raise self._not_a_number(values.is_null() & self.cells.texts.is_not_null())
        if self.numbers.unit:
            self.cells.notify(f"the sign {self.numbers.unit} is dropped from the numbers.")
        self._report_missing(self.cells.texts, MISSING)
        return values.to_numpy()

    def _dates(self, declared: Attribute | None) -> Floats:
        self._report_missing(self.cells.texts, MISSING)
        if declared is None or declared.date_pattern is None:
            return parse_dates(self.cells)
        pattern, texts = DatePattern(declared.date_pattern), self.cells.texts
        known = {}
        for text in texts.drop_nulls().unique():
            with suppress(ValueError):
                known[text] = float(pattern.parse(text))
        values = pl.Series([known.get(text) for text in texts], dtype=pl.Float64)
        if values.count() == texts.count():
            return values.to_numpy()
        # A header's pattern says how to write dates, and a workbook's dates have no spelling.
        header = self._options.header
        if (header and declared in header.attributes) or texts.str.contains("^[0-9]{4}-").all():
            return parse_dates(self.cells)
        raise self.cells.error(
            values.is_null() & texts.is_not_null(),
            f"does not fit the pattern {quoted(declared.date_pattern)}. Correct one of them.",
        )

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


def _as_declared(labels: Sequence[str], declared: Sequence[str]) -> tuple[str, ...]:
    """A declared label keeps the spaces around it, which a cell's text loses."""
    spellings = {label.strip(): label for label in declared} | {x: x for x in declared}
    return tuple(spellings.get(label, label) for label in labels)


def _names(grid: Grid, options: ReadOptions) -> dict[int, str]:
    """By each column's index. A column with neither a name nor a value is left out."""
    written = pl.Series(grid.names, dtype=pl.String)
    written = (unguarded(written) if grid.separator else written).str.strip_chars()
    if options.header and options.header_row == 0 and len(options.header.names) == len(written):
        return dict(enumerate(options.header.names))
    names = {
        index: name or f"column{index + 1}"
        for index, name in enumerate(written)
        if name or grid.columns[index].str.contains(r"\S").any()
    }
    if not names:
        raise DataError(f"{grid.file} is empty. It needs a row that names the columns.")
    first_with: dict[str, int] = {}
    for index, name in names.items():
        if first_with.setdefault(name, index) != index:
            raise DataError(
                f"{grid.file}: columns {first_with[name] + 1} and {index + 1} are both named "
                f"{quoted(name)}. Rename one, or give --header-row 0 if the file has no header."
            )
    declared = options.header.names if options.header else ()
    return dict(zip(names, _as_declared(list(names.values()), declared), strict=True))


def _check_header(grid: Grid, columns: Sequence[_Column]) -> None:
    """Refuse to lose the first row of a file that has no header."""
    numeric = pl.Series([one.cells.name for one in columns if one.is_numeric], dtype=pl.String)
    numeric = numeric.filter(~numeric.is_in(MISSING) & numeric.is_in(list(grid.names)))
    values = Numbers.of(numeric).likeliest
    if not len(values) or values.has_nulls():
        return
    rising = len(values) > 1 and all(a < b for a, b in pairwise(values))
    years = rising and numeric.str.contains("^(19|20)[0-9]{2}$").all()
    counted = len(values) > 3 and any(
        numeric.to_list() == [str(start + i) for i in range(len(values))] for start in (0, 1)
    )
    if not (years or counted):
        raise DataError(
            f"{grid.file}: the header has numbers for names, such as {quoted(numeric[0])}. Give "
            "--header-row 0 if there is no header, or else its row, such as --header-row 1."
        )
    notify(f"{grid.file}: took {listed(numeric.to_list(), 3)} as names. See --header-row.")


def _report_totals(grid: Grid) -> None:
    first = grid.columns[0]
    if first.tail(1).str.contains(r"(?i)^\s*(?:grand )?(?:totals?|sum):?\s*$").any():
        notify(f"{grid.file}: the last row, {quoted(first[-1])}, is read as data like the others.")
