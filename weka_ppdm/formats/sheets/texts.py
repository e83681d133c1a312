"""Text that means something else in a sheet: a missing value, or a formula."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from weka_ppdm.columns import Column
from weka_ppdm.errors import DataError, listed, notify, quoted
from weka_ppdm.header import Attribute, Kind
from weka_ppdm.table import Table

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
        if not np.isin(column[~np.isnan(column)], np.arange(len(attribute.labels))).all():
            raise ValueError("not the index of a label")
        indices = pl.Series(column, nan_to_null=True).cast(pl.UInt32)
        return pl.Series(attribute.labels, dtype=pl.String).gather(indices)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds a value that is not valid text, "
            "or not one of its labels."
        ) from error


def report_misleading_text(table: Table, file: str) -> None:
    """Say which text will be read back as something else."""
    absent, numeric, padded = [], [], []
    for index in table.header.of_kind(Kind.NOMINAL, Kind.STRING):
        attribute = table.header.attributes[index]
        column = table.columns[index]
        texts = text_series(attribute, column if attribute.holds_objects else np.unique(column))
        trimmed = texts.drop_nulls().str.strip_chars()
        if trimmed.is_in(["", *MISSING]).any():
            absent.append(attribute.name)
        if len(trimmed) and trimmed.str.contains(r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?$").all():
            numeric.append(attribute.name)
        if attribute.kind is Kind.NOMINAL and as_labels(texts).ne(texts).any():
            padded.append(attribute.name)
    if absent:
        notify(f"{file}: text in {listed(absent)} is blank or like NA, and reads back as missing.")
    if numeric:
        notify(f"{file}: {listed(numeric)} will read back as numeric, unless --types says not.")
    if padded:
        notify(
            f"{file}: labels of {listed(padded)} will lose their outer or no-break spaces, or have "
            "their accents composed."
        )
