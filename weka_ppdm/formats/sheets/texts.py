"""Text that means something else in a sheet: a missing value, or a formula."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.support.errors import DataError, listed, notify, quoted

MISSING = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N")
# In any case of letters. Among text, these are labels like any other.
MISSING_AMONG_NUMBERS = (
    *(text.lower() for text in MISSING),
    *("-", "--", "\u2013", "\u2014", ".", "..", "none", "nil", "missing", "n.a.", "nat"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)

# Text that already starts with ' gets another, so that the guard can always be undone.
_FORMULA = r"'*(?:\s*[-=+@]|[\t\r])"
_NUMBER = r"^[-+][0-9]+(?:\.[0-9]+)?$"
_READ_AS_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?$"


def as_labels(texts: pl.Series) -> pl.Series:
    """Texts that look the same are one label."""
    return texts.str.strip_chars().str.replace_all("\xa0", " ", literal=True).str.normalize("NFC")


def as_declared(labels: Sequence[str], declared: Sequence[str]) -> tuple[str, ...]:
    """A declared label or name keeps the spaces that a cell's text loses."""
    tidied = as_labels(pl.Series(declared, dtype=pl.String)) if declared else ()
    spellings = dict(zip(tidied, declared, strict=True)) | {text: text for text in declared}
    return tuple(spellings.get(label, label) for label in labels)


def guarded(texts: pl.Series) -> pl.Series:
    return texts.zip_with(texts.str.contains(_NUMBER), texts.str.replace(f"^({_FORMULA})", "'$1"))


def unguarded(texts: pl.Series) -> pl.Series:
    return texts.str.replace(f"^'({_FORMULA})", "$1")


def text_series(attribute: Attribute, column: Column) -> pl.Series:
    """The values of a nominal or string attribute."""
    try:
        if attribute.kind is Kind.STRING:
            return pl.Series(column.tolist(), dtype=pl.String)
        present = column[~np.isnan(column)]
        if (
            (present < 0) | (present >= len(attribute.labels)) | (present != present.round())
        ).any():
            raise ValueError("not the index of a label")
        indices = pl.Series(column, nan_to_null=True).cast(pl.UInt32)
        if len(attribute.labels) > len(column):  # a part of a table with very many labels
            return pl.Series(
                [x if x is None else attribute.labels[x] for x in indices], dtype=pl.String
            )
        return pl.Series(attribute.labels, dtype=pl.String).gather(indices)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds a value that is not valid text, "
            "or not one of its labels."
        ) from error


class MisleadingText:
    """Gathers which text will be read back as something else."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._absent, self._padded = set[int](), set[int]()
        self._filled, self._wordy = set[int](), set[int]()

    def note(self, part: Table) -> None:
        for index in self._header.of_kind(Kind.NOMINAL, Kind.STRING):
            attribute, column = self._header.attributes[index], part.columns[index]
            texts = text_series(attribute, column if attribute.holds_objects else np.unique(column))
            trimmed = texts.drop_nulls().str.strip_chars()
            if trimmed.is_in(["", *MISSING]).any():
                self._absent.add(index)
            if len(trimmed):
                self._filled.add(index)
            if index not in self._wordy and not trimmed.str.contains(_READ_AS_NUMBER).all():
                self._wordy.add(index)
            if attribute.kind is Kind.NOMINAL and as_labels(texts).ne(texts).any():
                self._padded.add(index)

    def report(self, file: str) -> None:
        found = (self._absent, self._filled - self._wordy, self._padded)
        absent, numeric, padded = (self._header.names_at(sorted(one)) for one in found)
        if absent:
            notify(
                f"{file}: text in {listed(absent)} is blank or like NA, and reads back as missing."
            )
        if numeric:
            notify(f"{file}: {listed(numeric)} will read back as numeric, unless --types says not.")
        if padded:
            notify(
                f"{file}: labels of {listed(padded)} will lose their outer or no-break spaces, or "
                "have their accents composed."
            )
