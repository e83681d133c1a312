"""What a Parquet file would expand to, from its own headers, before polars decodes any of it.

A few bytes can stand for billions of values, and polars has no limit of its own. The headers are
Thrift structures in the compact protocol, whose fields have numbers in place of names.
"""

from dataclasses import dataclass
from typing import Any

from weka_ppdm.errors import DataError

MAGIC = b"PAR1"
FREE_BYTES = 2**29
MOST_EXPANSION = 1000
DEEPEST_SCHEMA = 64

_FILE_SCHEMA, _FILE_ROWS, _FILE_ROW_GROUPS = 2, 3, 4
_ELEMENT_CHILDREN = 5
_GROUP_CHUNKS, _GROUP_ROWS = 1, 3
_CHUNK_DETAILS = 3
_DETAILS_SIZE, _DETAILS_FIRST_DATA, _DETAILS_DICTIONARY = 7, 9, 11
_PAGE_PLAIN_SIZE, _PAGE_STORED_SIZE, _PAGE_KINDS = 2, 3, (5, 7, 8)
_KIND_VALUES = 1
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


@dataclass
class Allowance:
    """The bytes that a file may still expand to."""

    remaining: int

    def spend(self, size: int) -> None:
        self.remaining -= max(size, 0)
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
    _check_depth(footer[_FILE_SCHEMA])
    groups = footer[_FILE_ROW_GROUPS]
    chunks = [chunk[_CHUNK_DETAILS] for group in groups for chunk in group[_GROUP_CHUNKS]]
    if sum(chunk[_DETAILS_SIZE] for chunk in chunks) > len(content):
        raise ValueError("its columns overlap")
    if sum(group[_GROUP_ROWS] for group in groups) != footer[_FILE_ROWS]:
        raise ValueError("its counts of rows differ")
    allowance = Allowance(max(FREE_BYTES, MOST_EXPANSION * len(content)))
    Allowance(allowance.remaining).spend(
        8 * sum(group[_GROUP_ROWS] * len(group[_GROUP_CHUNKS]) for group in groups)
    )
    for chunk in chunks:
        start = chunk.get(_DETAILS_DICTIONARY) or chunk[_DETAILS_FIRST_DATA]
        pages = _Thrift(content, start)
        while pages.at < start + chunk[_DETAILS_SIZE]:
            page = pages.struct()
            pages.at += page[_PAGE_STORED_SIZE]
            count = sum(page[kind][_KIND_VALUES] for kind in _PAGE_KINDS if kind in page)
            allowance.spend(max(page[_PAGE_PLAIN_SIZE], 8 * count))
    return allowance


def _check_depth(elements: list[dict[int, Any]]) -> None:
    awaited: list[int] = []
    for element in elements:
        while awaited and not awaited[-1]:
            awaited.pop()
        if awaited:
            awaited[-1] -= 1
        awaited.append(element.get(_ELEMENT_CHILDREN, 0))
        if len(awaited) > DEEPEST_SCHEMA:
            raise DataError(f"Its columns are nested over {DEEPEST_SCHEMA} deep. Flatten them.")


@dataclass
class _Thrift:
    """Reads structures as dictionaries. Only integers are kept, and as their magnitudes."""

    content: bytes
    at: int

    def struct(self) -> dict[int, Any]:
        fields, number = {}, 0
        while head := self._byte():
            number = number + (head >> 4) if head >> 4 else self._varint() >> 1
            if (kind := head & 15) not in (_TRUE, _FALSE):
                fields[number] = self._value(kind)
        return fields

    def _value(self, kind: int) -> Any:
        if _I16 <= kind <= _I64:
            return self._varint() >> 1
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
