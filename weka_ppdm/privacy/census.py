"""Equivalence classes, counted on any engine in bounded memory.

Rows are told apart by a fingerprint of 106 bits: the XOR of a keyed hash of each value. The key is
new in each run, so whatever the table, two unlike rows share a fingerprint with a chance of 2^-106.
Among a billion rows, the chance of any such pair is below 10^-14.
"""

import hashlib
import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Header
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.anonymity import Majority, SensitiveDistribution
from weka_ppdm.privacy.randomness import Randomness, RowRandomness
from weka_ppdm.support.errors import DataError, quoted

# The whole table's distribution of a sensitive attribute is held in memory.
MOST_SENSITIVE_VALUES = 1_000_000
_DOING = "Counting groups"
# The columns of a tally. Any others hold values that follow from the fingerprint.
_HIGH, _LOW, _ROWS, _VALUE, _GROUP = range(5)


class SensitiveSpread(NamedTuple):
    """The least diversity of an equivalence class, the greatest distance, and the rows in classes
    that give their value away."""

    diversity: int
    distance: float
    disclosed: int

    def joined(self, other: "SensitiveSpread") -> "SensitiveSpread":
        return SensitiveSpread(
            min(self.diversity, other.diversity),
            max(self.distance, other.distance),
            self.disclosed + other.disclosed,
        )


@dataclass(frozen=True, eq=False)
class Census:
    """Fingerprints on some parts, which are sets of attributes. Part 0 is the quasi-identifiers."""

    # Two columns for each part, then two for each sensitive attribute, then those attributes.
    fingerprints: Source
    sensitive: Sequence[int]
    header: Header

    @classmethod
    def of(
        cls, source: Source, parts: Sequence[Sequence[int]], sensitive: Sequence[int] = ()
    ) -> "Census":
        randomness = Randomness.create(None)
        parts = [*parts, *([index] for index in sensitive)]
        header = _header(2 * len(parts), [source.header.attributes[one] for one in sensitive])

        def fingerprints(chunk: Chunk) -> Table:
            @cache
            def of_attribute(index: int) -> Integers:
                return _fingerprints(chunk.table.columns[index], randomness.keyed(str(index)))

            halves = [
                half for part in parts for half in reduce(np.bitwise_xor, map(of_attribute, part))
            ]
            values = [chunk.table.columns[index] for index in sensitive]
            return Table(header, Columns.of([*np.array(halves, float), *values]))

        return cls(
            source.map(fingerprints, header).stored("Reading rows"), sensitive, source.header
        )

    def group_sizes(self, part: int, without: int | None = None) -> Counter[int]:
        """How many equivalence classes have each size, on a part's attributes but for another's."""
        parts = [part] if without is None else [part, without]

        def sizes(chunk: Chunk) -> Counter[int]:
            found, counts = np.unique(chunk.table.columns[_ROWS], return_counts=True)
            return Counter(dict(zip(map(int, found), counts.tolist(), strict=True)))

        return self._tallied(parts, []).reduce(sizes, operator.add, _DOING)

    def distribution(self, sensitive: int, most_values: int | None = None) -> SensitiveDistribution:
        part, column = self._place_of(sensitive)
        attribute, tally = self.header.attributes[sensitive], self._tallied([part], [column])
        tally = tally.keep([_ROWS, _VALUE]).stored(_DOING)
        count = tally.reduce(lambda chunk: len(chunk.table), operator.add, _DOING)
        if most_values is not None and count > most_values:
            raise DataError(
                f"{quoted(attribute.name)} has {count:,} distinct values, but l and t can be "
                f"counted on at most {most_values:,} in a stream or on Spark. Round them, or work "
                "on a Table in Python."
            )
        rows, values = tally.collect(_DOING).table.columns
        return SensitiveDistribution.of(attribute, values, rows)

    def commonest(self, sensitive: int) -> tuple[Column, Floats]:
        """Values and their rows. Numbers may be countless, so only enough of them are kept to show
        a majority, and a second known value."""
        part, column = self._place_of(sensitive)
        tally = self._tallied([part], [column]).keep([_ROWS, _VALUE])
        if self.header.attributes[sensitive].kind in ORDERED:
            tally = tally.rework(
                lambda chunk: chunk.take(np.argsort(chunk.table.columns[0])[-3:]), tally.header
            )
        rows, values = tally.collect(_DOING).table.columns
        return values, rows

    def spread(self, sensitive: int, most_values: int | None = None) -> SensitiveSpread:
        whole = self.distribution(sensitive, most_values)

        def worst(chunk: Chunk) -> SensitiveSpread:
            groups, values, rows = _grouped(chunk)
            disclosed, width = whole.majority.disclosed(groups, values, rows), len(whole.counts)
            pairs, inside = np.unique(groups * width + whole.places(values), return_inverse=True)
            (groups, places), rows = (
                np.divmod(pairs, width),
                np.bincount(inside, rows).astype(float),
            )
            del values, inside, pairs
            diversity = int(whole.diversities(groups, places).min())
            distance = float(whole.distances(groups, places, rows).max())
            return SensitiveSpread(diversity, distance, disclosed)

        return self._pairs(sensitive).reduce(worst, SensitiveSpread.joined, _DOING)

    def disclosed_rows(self, sensitive: int) -> int:
        """As in `spread`, but for any number of distinct values."""
        attribute, total = self.header.attributes[sensitive], self.fingerprints.row_count
        majority = Majority.of(attribute, *self.commonest(sensitive), total)
        pairs = self._pairs(sensitive)
        return int(
            pairs.total(lambda chunk: np.array(majority.disclosed(*_grouped(chunk))), _DOING)
        )

    def _pairs(self, sensitive: int) -> Source:
        """Chunks of whole groups. A group of any size has at most one row for each value."""
        part, column = self._place_of(sensitive)
        pairs = self._tallied([0, part], [column, _HIGH, _LOW]).keep(range(_ROWS, _GROUP + 2))
        return _by_fingerprint(pairs, _GROUP - _ROWS)

    def _place_of(self, sensitive: int) -> tuple[int, int]:
        """Its part, and the column of its values."""
        place, count = self.sensitive.index(sensitive), len(self.sensitive)
        first = len(self.fingerprints.header.attributes) - count
        return first // 2 - count + place, first + place

    def _tallied(self, parts: Sequence[int], carried: Sequence[int]) -> Source:
        """One row for each XOR of the parts' fingerprints."""
        header = _header(_VALUE, [self.fingerprints.header.attributes[index] for index in carried])

        def tally(chunk: Chunk) -> Chunk:
            columns = chunk.table.columns
            halves = (
                reduce(
                    np.bitwise_xor, (columns[2 * part + half].astype(np.int64) for part in parts)
                )
                for half in (_HIGH, _LOW)
            )
            counted = [*np.array(list(halves), float), np.ones(columns.row_count)]
            table = Table(header, Columns.of([*counted, *(columns[index] for index in carried)]))
            return _merged(Chunk(table, chunk.row_numbers))

        # Each chunk's rows are merged before they move, so that a huge group travels as a few.
        return _by_fingerprint(self.fingerprints.rework(tally, header), _HIGH).rework(
            _merged, header
        )


def _grouped(pairs: Chunk) -> tuple[Integers, Column, Floats]:
    """The groups' numbers in order, with a value and its rows beside each."""
    rows, values, *halves = pairs.table.columns
    order, firsts = _runs(*halves)
    return np.cumsum(firsts) - 1, values[order], rows[order]


def _by_fingerprint(source: Source, column: int) -> Source:
    count = source.group_count
    return source.regroup(
        lambda chunk: chunk.table.columns[column].astype(np.int64) % count, _DOING
    )


def _merged(tally: Chunk) -> Chunk:
    columns = tally.table.columns
    order, firsts = _runs(columns[_HIGH], columns[_LOW])
    if firsts.all():
        return tally
    starts = np.flatnonzero(firsts)
    merged = tally.take(order[starts])
    rows = np.add.reduceat(columns[_ROWS][order], starts)
    return Chunk(merged.table.with_columns({_ROWS: rows}), merged.row_numbers)


def _runs(high: Column, low: Column) -> tuple[Integers, Column]:
    """An order that puts equal fingerprints together, and in it, whether each starts its run."""
    order = np.argsort(high)
    new_high, new_low = (np.diff(half[order], prepend=-1) != 0 for half in (high, low))
    if (new_low & ~new_high).any():
        order = np.lexsort([low, high])
        new_low = np.diff(low[order], prepend=-1) != 0
    return order, new_high | new_low


def _fingerprints(column: Column, randomness: Randomness) -> Integers:
    """2 x rows, each of which a double holds exactly."""
    if column.dtype == object:
        texts = column.tolist()
        digests = {text: _digest(text, randomness.key) for text in set(texts)}
        words = np.frombuffer(b"".join(map(digests.__getitem__, texts)), "<u8").reshape(-1, 2).T
    else:
        # All missing values are one, and so are both zeros.
        bits = np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64)
        words = RowRandomness(randomness, bits, np.zeros_like(bits)).words("print", 2)
    return np.asarray(words >> np.uint64(11)).view(np.int64)


def _digest(text: str | None, key: bytes) -> bytes:
    content = b"" if text is None else b"'" + text.encode(errors="surrogatepass")
    return hashlib.blake2b(key + content, digest_size=16).digest()


def _header(numbers: int, carried: Sequence[Attribute]) -> Header:
    attributes = enumerate([*[Attribute("")] * numbers, *carried])
    return Header("census", tuple(replace(one, name=str(i)) for i, one in attributes), None)
