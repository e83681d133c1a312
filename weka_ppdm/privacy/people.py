"""Whose row it is: the privacy unit, which is a person or a household."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Integers, is_known
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.option_text import number_text
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.support.errors import DataError, counted, quoted


def plain_key(text: str) -> str:
    """One text for a key, however it was typed or saved. It is empty if the key is unknown."""
    key = meaning_of(text)
    digits = key.removesuffix(".0")
    # A spreadsheet drops leading zeros, and a column with gaps may gain a fraction.
    return digits.lstrip("0") or "0" if digits.isdecimal() else key


def keys_in(attribute: Attribute, column: Column) -> tuple[list[str], Integers]:
    """The distinct plain keys, and each row's place among them, with -1 for none."""
    if attribute.kind is Kind.STRING:
        places: dict[str | None, int] = {}
        codes = np.array([places.setdefault(text, len(places)) for text in column], np.int64)
        texts = [text or "" for text in places]
    else:
        values, codes = np.unique(column, return_inverse=True)
        texts = [_text(attribute, value) for value in values.tolist()]
    keys = {"": -1}
    merged = [keys.setdefault(plain_key(text), len(keys) - 1) for text in texts]
    return list(keys)[1:], np.array(merged, np.int64)[codes]


def _text(attribute: Attribute, value: float) -> str:
    if np.isnan(value):
        return ""
    if attribute.kind is Kind.NOMINAL:
        return attribute.labels[int(value)]
    return f"{value:.0f}" if value.is_integer() else number_text(value)


@dataclass(frozen=True, eq=False)
class People:
    # For each row, a number from 0 to below `count`. Some people may have no row.
    of_row: Integers
    count: int

    @classmethod
    def named_by(cls, attribute: Attribute, column: Column) -> "People":
        """Every row must have a key."""
        if attribute.holds_objects and attribute.kind is not Kind.STRING:
            raise DataError(f"{quoted(attribute.name)} is {attribute.kind}, so it is no key.")
        keys, of_row = keys_in(attribute, column)
        if len(bad := np.flatnonzero(of_row < 0)):
            raise DataError(
                f"{quoted(attribute.name)} is missing in row {bad[0] + 1:,}, and in "
                f"{counted(len(bad), 'row')} in all, so people cannot be counted. Fill it in, or "
                "take those rows out."
            )
        return cls(of_row, len(keys))

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.of_row, minlength=self.count)

    def first_rows(self, among: Booleans | None = None) -> Integers:
        """For each person, or -1."""
        rows = np.arange(len(self.of_row)) if among is None else np.flatnonzero(among)
        firsts = np.full(self.count, len(self.of_row))
        np.minimum.at(firsts, self.of_row[rows], rows)
        return np.where(firsts < len(self.of_row), firsts, -1)

    def first_known(self, column: Column) -> Column:
        """For each person, a value that is missing only if all theirs are."""
        missing = np.array([None if column.dtype == object else np.nan], column.dtype)
        return np.append(column, missing)[self.first_rows(is_known(column))]

    def differing(self, column: Column) -> Booleans:
        """For each person, whether two of their known values differ."""
        places = ranks(column)
        usual = np.append(places, -1)[self.first_rows(places >= 0)]
        others = (places >= 0) & (places != usual[self.of_row])
        return np.bincount(self.of_row[others], minlength=self.count) > 0
