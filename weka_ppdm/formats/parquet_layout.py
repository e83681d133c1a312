"""What a Parquet file would expand to, from its own headers, before polars decodes any of it.

A few bytes can stand for billions of values, and polars has no limit of its own. It also trusts
the counts that it finds, and ends the process on a wrong one. The headers are Thrift
structures in the compact protocol, whose fields have numbers in place of names.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from weka_ppdm.errors import DataError

MAGIC = b"PAR1"
FREE_BYTES = 2**29
MOST_EXPANSION = 1000
DEEPEST_SCHEMA = 64

_FILE_SCHEMA, _FILE_ROWS, _FILE_ROW_GROUPS = 2, 3, 4
_ELEMENT_REPETITION, _ELEMENT_CHILDREN = 3, 5
_REPEATED = 2
_GROUP_CHUNKS, _GROUP_ROWS = 1, 3
_CHUNK_DETAILS = 3
_DETAILS_VALUES, _DETAILS_SIZE, _DETAILS_FIRST_DATA, _DETAILS_DICTIONARY = 5, 7, 9, 11
_PAGE_PLAIN_SIZE, _PAGE_STORED_SIZE, _PAGE_DATA, _PAGE_DICTIONARY, _PAGE_DATA_V2 = 2, 3, 5, 7, 8
_KIND_VALUES = 1
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


@dataclass
class Allowance:
    """The bytes that a file may still expand to."""

    remaining: int

    def spend(self, size: int) -> None:
        self.remaining -= size
        if self.remaining < 0:
            raise DataError(
                f"It expands to over {FREE_BYTES >> 20} MB and over {MOST_EXPANSION:,} times its "
                "size. If it is real data, split it."
            )


def check_layout(content: bytes) -> Allowance:
    """Refuse a file that is cut short, nested too deeply or a bomb. Damage may raise anything."""
    if not content.startswith(MAGIC):
        raise DataError("It is not a Parquet file, or it is encrypted.")
    if not content.endswith(MAGIC):
        raise DataError("It is cut short. Copy or write it again.")
    footer_size = int.from_bytes(content[-8:-4], "little")
    footer = _Thrift(content, len(content) - 8 - footer_size).struct()
    repeats = list(_whether_columns_repeat(footer[_FILE_SCHEMA]))
    groups = footer[_FILE_ROW_GROUPS]
    chunks = [chunk[_CHUNK_DETAILS] for group in groups for chunk in group[_GROUP_CHUNKS]]
    _expect(sum(abs(chunk[_DETAILS_SIZE]) for chunk in chunks) <= len(content))
    _expect(sum(group[_GROUP_ROWS] for group in groups) == footer[_FILE_ROWS])
    allowance = Allowance(max(FREE_BYTES, MOST_EXPANSION * len(content)))
    for group in groups:
        rows = group[_GROUP_ROWS]
        for chunk, repeated in zip(group[_GROUP_CHUNKS], repeats, strict=True):
            count = _count_values(content, chunk[_CHUNK_DETAILS], allowance)
            _expect(count >= rows >= 0 if repeated else count == rows)
    return allowance


def _count_values(content: bytes, chunk: dict[int, Any], allowance: Allowance) -> int:
    """Walk the pages of one column in one group of rows."""
    start = chunk.get(_DETAILS_DICTIONARY) or chunk[_DETAILS_FIRST_DATA]
    pages, total = _Thrift(content, start), 0
    while pages.at < start + chunk[_DETAILS_SIZE]:
        page = pages.struct()
        kind = page.get(_PAGE_DICTIONARY) or page.get(_PAGE_DATA) or page[_PAGE_DATA_V2]
        count, plain_size = kind[_KIND_VALUES], page[_PAGE_PLAIN_SIZE]
        _expect(min(count, plain_size, page[_PAGE_STORED_SIZE]) >= 0)
        allowance.spend(max(plain_size, 8 * count))
        pages.at += page[_PAGE_STORED_SIZE]
        total += 0 if _PAGE_DICTIONARY in page else count
    _expect(total == chunk[_DETAILS_VALUES])
    return total


def _whether_columns_repeat(elements: list[dict[int, Any]]) -> Iterator[bool]:
    """For each leaf of the schema, which is a tree in depth-first order, if it is in a list."""
    # For each open group: whether it is in a list, and its children still to come.
    groups = [(False, iter(range(elements[0][_ELEMENT_CHILDREN])))]
    for element in elements[1:]:
        while next(groups[-1][1], None) is None:
            groups.pop()
        repeated = groups[-1][0] or element.get(_ELEMENT_REPETITION) == _REPEATED
        if children := element.get(_ELEMENT_CHILDREN):
            groups.append((repeated, iter(range(children))))
        else:
            yield repeated
        if len(groups) > DEEPEST_SCHEMA:
            raise DataError(f"Its columns are nested over {DEEPEST_SCHEMA} deep. Flatten them.")


def _expect(consistent: bool) -> None:
    if not consistent:
        raise ValueError("the file's counts disagree")


@dataclass
class _Thrift:
    """Reads structures as dictionaries. Of plain values, only integers are kept."""

    content: bytes
    at: int

    def struct(self) -> dict[int, Any]:
        fields, number = {}, 0
        while head := self._byte():
            number = number + (head >> 4) if head >> 4 else self._integer()
            if (kind := head & 15) not in (_TRUE, _FALSE):
                fields[number] = self._value(kind)
        return fields

    def _value(self, kind: int) -> Any:
        if _I16 <= kind <= _I64:
            return self._integer()
        if kind == _STRUCT:
            return self.struct()
        if kind in (_LIST, _SET):
            head = self._byte()
            count = self._varint() if head >> 4 == 15 else head >> 4
            if count > len(self.content) - self.at:
                raise ValueError("a list is longer than the file")
            return [self._value(head & 15) for _ in range(count)]
        sizes = {_TRUE: 1, _FALSE: 1, _BYTE: 1, _DOUBLE: 8}
        size = self._varint() if kind == _BINARY else sizes[kind]
        self.at += size
        return None

    def _integer(self) -> int:
        zigzag = self._varint()
        return (zigzag >> 1) ^ -(zigzag & 1)

    def _varint(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            byte = self._byte()
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise ValueError("a number has no end")

    def _byte(self) -> int:
        self.at += 1
        return self.content[self.at - 1]
