"""A digest of a table's values, which no change of format alters. It shows edits, not forgery."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Column, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import codes_of
from weka_ppdm.data.table import Table

Words = NDArray[np.uint64]

# A sheet reads such a label back as a number.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,8}[1-9])?")


def digest_of(tables: Iterable[Table], *, ordered: bool) -> str:
    """Of the parts of one table, however it is cut. Unless `ordered`, its rows may be sorted."""
    total = first = 0
    key, coded = cache(lambda name: _hashed(name) | 1), cache(_label_words)
    for table in tables:
        attributes, sparse = table.header.attributes, table.columns.sparse
        keys = np.array([key(one.name) for one in attributes], np.uint64)
        rows = np.zeros(len(table), np.uint64)
        if ordered:
            rows += scrambled(np.arange(first, first := first + len(table), dtype=np.uint64))
        # A zero adds nothing, so of sparse numbers only the stored ones are needed.
        numbers = np.array([one.kind is Kind.NUMERIC for one in attributes])
        numbers[list(table.columns.dense)] = False
        if sparse is not None:
            stored = sparse.tocoo()
            words = scrambled(words_of(stored.data) * keys[stored.col]) * numbers[stored.col]
            np.add.at(rows, stored.row, words)
        for index in np.flatnonzero(~numbers).tolist():
            attribute, column = attributes[index], table.columns[index]
            if attribute.kind is Kind.NOMINAL:
                words = coded(attribute).take(codes_of(column), mode="wrap")
            else:
                words = _value_words(attribute, column)
            rows += scrambled(words * keys[index])
        total += int(scrambled(rows).sum())
    return f"{total % 2**64:016x}"


def words_of(values: Floats) -> Words:
    """Java and Python may hold other bits for a missing value or for zero."""
    return np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)


def scrambled(words: Words) -> Words:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def _label_words(attribute: Attribute) -> Words:
    return _text_words([*attribute.labels, None])


def _value_words(attribute: Attribute, column: Column) -> Words:
    if attribute.kind is Kind.RELATIONAL:
        return _text_words(x if x is None else digest_of([x], ordered=True) for x in column)
    if attribute.kind is Kind.STRING:
        return _text_words(column)
    return words_of(np.trunc(column) if attribute.kind is Kind.DATE else column)


def _text_words(texts: Iterable[object]) -> Words:
    @cache
    def word(text: object) -> int:
        if text is None or _NUMBER.fullmatch(str(text)):
            return int(words_of(np.array([text], float))[0])
        return _hashed(str(text))

    return np.fromiter(map(word, texts), np.uint64)


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())
