"""Numbers as spreadsheets show them: 1,234.5, 1.234,5, $12 and 7%."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from weka_ppdm.errors import DataError
from weka_ppdm.formats.sheets.grid import Cells

_UNIT = r"\p{Sc}|%"
# As a number, it would lose a leading zero, a telephone number's plus, or its last digits.
_IDENTIFIER = r"^(?:0[0-9]+(?:\.[0-9]+)?|\+[0-9]{8,}|-?[0-9]{16,})$"
_MAY_BE_GROUPED = r"^[-+]?(?:[1-9][0-9]{0,2}\.[0-9]{3}|[^.]*)$"


@dataclass(frozen=True)
class Numbers:
    """A column read under each decimal mark, with null where a cell is no number."""

    by_mark: dict[str, pl.Series]
    unit: str | None = None

    @classmethod
    def of(cls, texts: pl.Series, plain: pl.Series | None = None) -> "Numbers":
        """`plain` is what `plain_numbers` gives, if that is at hand."""
        plain = plain_numbers(texts) if plain is None else plain
        all_plain = plain.null_count() == texts.null_count()
        if all_plain and not texts.head(100).str.contains(_MAY_BE_GROUPED).all():
            return cls({".": plain})
        if not texts.str.contains(r"[.,'\u2019\u2212(\s%\p{Sc}]|-$").any():
            return cls({".": plain, ",": plain})
        if not texts.str.contains("[0-9]").any():
            return cls({".": plain})
        units = texts.str.extract(f"({_UNIT})").drop_nulls().unique()
        unit = units[0] if len(units) == 1 else None
        if unit:
            texts = texts.str.replace(rf"^([-(]?)(?:{_UNIT})\s?|\s?(?:{_UNIT})$", "$1")
        texts = texts.str.replace("\u2212", "-")
        # Accountants write -7 as (7) or 7-.
        texts = texts.str.replace(r"^(?:\(([0-9.,]+)\)|([0-9.,]+)-)$", "-${1}${2}")
        return cls({".": _parse(texts, ".", ","), ",": _parse(texts, ",", ".")}, unit)

    @property
    def best_marks(self) -> list[str]:
        """Those under which the most cells are numbers."""
        most = max(values.count() for values in self.by_mark.values())
        return [mark for mark, values in self.by_mark.items() if values.count() == most]

    @property
    def likeliest(self) -> pl.Series:
        return self.by_mark[self.best_marks[0]]

    def settled(self, cells: Cells, given: str | None, shown: Collection[str]) -> pl.Series:
        """The values, by the user's decimal mark, or else by the marks that the file has shown."""
        if given:
            return self.by_mark[given] if given in self.by_mark else _parse(cells.texts, ",", ".")
        if len(self.best_marks) == 1:
            return self.likeliest
        differs = self.by_mark["."].ne_missing(self.by_mark[","])
        if not differs.any():
            return self.likeliest
        commas = cells.texts.str.contains(",", literal=True).any()
        if not commas and "," not in shown and cells.grid.separator != ";":
            return self.by_mark["."]
        # A file that commas split may well mix plain numbers with quoted ones from elsewhere.
        if len(shown) == 1 and (commas or cells.grid.separator != ","):
            (mark,) = shown
            if commas == (mark == "."):
                cells.notify(f"{',' if commas else '.'!r} is read as a thousands separator.")
            return self.by_mark[mark]
        raise _two_readings(cells, differs)

    def check_points(self, cells: Cells, values: pl.Series) -> None:
        """Refuse if other cells have made one such as 1.250 mean what it does not with a point."""
        if (differs := (values != self.by_mark["."]).fill_null(False)).any():
            raise _two_readings(cells, differs)


def _two_readings(cells: Cells, differs: pl.Series) -> DataError:
    return cells.error(
        differs,
        "may have a decimal mark or a thousands separator. "
        "Name the decimal mark with --decimal . or --decimal ,",
    )


def plain_numbers(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False)


def has_identifiers(texts: pl.Series, numbers: pl.Series) -> bool:
    if not (np.abs(numbers.to_numpy()) >= 1e7).any():
        texts = texts.filter(texts.str.starts_with("0"))
    return texts.str.contains(_IDENTIFIER).any()


def _parse(texts: pl.Series, mark: str, other: str) -> pl.Series:
    gap = rf"[{other}'\u2019\s]"
    # The middle groups have two digits in India.
    grouped = rf"^[-+]?[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}}|(?:,[0-9]{{2}})+,[0-9]{{3}})+"
    cell = pl.first()
    digits = (
        pl.when(cell.str.contains(rf"{grouped}(?:[{mark}][0-9]*)?$"))
        .then(cell.str.replace_all(gap, ""))
        .when(~cell.str.contains(other, literal=True))
        .then(cell)
    )
    values = digits.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False)
    return texts.to_frame().select(values).to_series()
