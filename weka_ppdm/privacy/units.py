"""Work on all the rows of each person, who is known by a key, in bounded memory."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import PLAIN_KINDS, Attribute, Header, Kind
from weka_ppdm.data.option_text import text_for
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.engines.local import CHUNK_ROWS
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, Chunk, Source
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.privacy.people import keys_in
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import DataError, quoted

_DOING = "Gathering each person's rows"
# Past this a double may stand for several keys.
_LARGEST_KEY = 2**53
# Plain keys that tell people apart in the same way, whether they are read as numbers or as text.
_WHOLE_NUMBER = re.compile(r"[0-9]+|-[1-9][0-9]*")


def with_key_as_text(source: Source, key: str) -> Source:
    """As a string attribute, which no method covers by default, and which lists nobody."""
    old = source.header
    at = old.find_one(key, (*PLAIN_KINDS, Kind.STRING))
    own, attributes = old.attributes[at], list(old.attributes)

    def too_long(chunk: Chunk) -> Any:
        return (np.abs(chunk.table.columns[at]) >= _LARGEST_KEY).sum()

    def not_whole(chunk: Chunk) -> Any:
        keys = keys_in(own, chunk.table.columns[at])[0]
        return np.array(sum(not _WHOLE_NUMBER.fullmatch(one) for one in keys))

    if own.kind is Kind.NUMERIC and source.total(too_long, "Checking keys"):
        raise DataError(
            f"{quoted(key)} has more digits than a number holds, so people would be mixed up. Read "
            f"it as text, as with --types {quoted(f'{key}=string')}."
        )
    attributes[at] = Attribute(key, Kind.STRING, weight=own.weight)
    doubts = dict(old.origin.doubts)
    # 1.1 and 1.10 are one person or two, by a type that somebody else's row may have decided.
    if key in doubts and not source.total(not_whole, "Checking keys"):
        del doubts[key]
    header = replace(
        old,
        attributes=tuple(attributes),
        class_index=None if old.class_index == at else old.class_index,
        origin=replace(old.origin, doubts=doubts),
    )
    return source.map(
        lambda x: x.table.with_columns({at: _texts(own, x.table.columns[at])}, header), header
    )


def _texts(attribute: Attribute, column: Column) -> Column:
    if attribute.kind is Kind.STRING:
        return column

    def text(value: float) -> str | None:
        if np.isnan(value):
            return None
        if attribute.kind is Kind.NOMINAL:
            return attribute.labels[int(value)]
        whole = attribute.kind is Kind.NUMERIC and value.is_integer()
        return str(int(value)) if whole else text_for(attribute, value)

    values, places = np.unique(column, return_inverse=True)
    return np.array(list(map(text, values.tolist())), object)[places]


def capped(source: Source, key: str, most: int, randomness: Randomness) -> Source:
    """At most so many rows of each person, chosen at random, in their order.

    Each row draws its own lot, so a person's choice is independent of all other people and of all
    values. Rows without a key are left out: any of them may be a further row of anybody.
    """

    def lucky(chunk: Chunk) -> Chunk:
        people = _people(chunk.table, key)
        lots = randomness.for_rows(chunk).words("lot", 1)[0]
        order = np.lexsort([chunk.row_numbers, lots, people])
        owners = people[order]
        places = np.arange(len(order)) - np.searchsorted(owners, owners)
        return chunk.take(np.sort(order[(places < most) & (owners >= 0)]))

    rows = _in_order(_thinned(source, key, lucky))
    count = rows.total(lambda chunk: np.array(len(chunk.table)), "Counting rows")
    return cast(Source, replace(cast(Any, rows), row_count=int(count)))


def once_for_each(source: Source, key: str, columns: Sequence[int]) -> Source:
    """With each value of these columns only in the first of a person's rows that has it.

    So whatever counts rows counts people. Rows without a key are one person's.
    """

    def firsts(chunk: Chunk) -> Chunk:
        table, people = chunk.table, _people(chunk.table, key)
        rows = np.arange(len(table))
        shown = {
            at: np.where(_leaders(people, table.columns[at]) == rows, table.columns[at], np.nan)
            for at in columns
        }
        used = np.flatnonzero(~np.isnan(list(shown.values())).all(axis=0))
        return Chunk(table.with_columns(shown), chunk.row_numbers).take(used)

    return _thinned(source, key, firsts)


def treated_alike(
    source: Source, key: str, names: Sequence[str], treat: Callable[[Chunk], Table], header: Header
) -> Source:
    """Rows that agree on a person and on an attribute all get what the first of them got there."""

    def alike(chunk: Chunk) -> Table:
        raw, treated, people = chunk.table, treat(chunk), _people(chunk.table, key)
        people = np.where(people >= 0, people, len(raw) + np.arange(len(raw)))
        columns = {}
        for name in names:
            leaders = _leaders(people, raw.columns[raw.header.positions[name]])
            columns[header.positions[name]] = treated.columns[header.positions[name]][leaders]
        return treated.with_columns(columns)

    return _in_order(_by_person(source, key, scatter_unknown=True).map(alike, header))


def _people(table: Table, key: str) -> Integers:
    return keys_in(*typed_in(table, key))[1]


def _leaders(people: Integers, column: Column) -> Integers:
    """For each row, the first that has its person and its value."""
    classes = EquivalenceClasses(people + 1).split_by(ranks(column)).of_row
    return np.unique(classes, return_index=True)[1][classes]


def _thinned(source: Source, key: str, thin: Callable[[Chunk], Chunk]) -> Source:
    """Thinning each chunk first changes nothing, and no person's rows can then fill the memory."""
    rows = source.rework(thin, source.header) if source.group_count > 1 else source
    return _by_person(rows, key).rework(thin, source.header)


def _by_person(source: Source, key: str, *, scatter_unknown: bool = False) -> Source:
    """Chunks that each have all the rows of their people."""
    at, groups = source.header.positions[key], source.group_count

    def group(chunk: Chunk) -> Integers:
        if groups == 1:
            return np.zeros_like(chunk.row_numbers)
        keys, places = keys_in(chunk.table.header.attributes[at], chunk.table.columns[at])
        hashes = np.array([*(zlib.crc32(x.encode(errors="replace")) for x in keys), 0], np.int64)
        scattered = (places < 0) & scatter_unknown
        return np.asarray(np.where(scattered, chunk.row_numbers, hashes[places]) % groups)

    return source.regroup(group, _DOING)


def _in_order(source: Source) -> Source:
    size = min(CHUNK_ROWS, max(VALUES_IN_A_GROUP // max(len(source.header.names), 1), 1))
    return source.regroup(lambda chunk: chunk.row_numbers // size, "Restoring the order")
