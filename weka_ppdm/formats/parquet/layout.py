"""A Parquet file's own headers: what it would expand to, and where its row groups lie.

A few bytes can stand for billions of values, and polars has no limit of its own. It also trusts
the counts that it finds, and ends the process on a wrong one.
"""

import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from weka_ppdm.formats.limits import ExpansionLimit
from weka_ppdm.formats.parquet import thrift
from weka_ppdm.support.errors import DataError

MAGIC = b"PAR1"
FREE_BYTES = 2**29
MOST_EXPANSION = 1000
DEEPEST_SCHEMA = 64
_TOO_LARGE = (
    f"It expands to over {FREE_BYTES >> 20} MB and over {MOST_EXPANSION:,} times its size. If it "
    "is real data, split it."
)

_FILE_SCHEMA, _FILE_ROWS, _FILE_ROW_GROUPS = 2, 3, 4
_ELEMENT_REPETITION, _ELEMENT_CHILDREN = 3, 5
_REPEATED = 2
_GROUP_CHUNKS, _GROUP_ROWS, _GROUP_START, _GROUP_ORDINAL = 1, 3, 5, 7
_CHUNK_START, _CHUNK_DETAILS, _CHUNK_PAGE_INDEXES = 2, 3, (4, 5, 6, 7)
_DETAILS_VALUES, _DETAILS_SIZE, _DETAILS_FIRST_DATA, _DETAILS_DICTIONARY = 5, 7, 9, 11
_DETAILS_OFFSETS = (9, 10, 11, 14)
_PAGE_PLAIN_SIZE, _PAGE_STORED_SIZE, _PAGE_DATA, _PAGE_DICTIONARY, _PAGE_DATA_V2 = 2, 3, 5, 7, 8
_KIND_VALUES = 1


class RowGroup(NamedTuple):
    rows: int
    # About what it takes in memory.
    size: int


def check_layout(stream: BinaryIO) -> tuple[list[RowGroup], ExpansionLimit]:
    """Refuse a file that is cut short, nested too deeply or a bomb. Damage may raise anything."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if stream.read(len(MAGIC)) != MAGIC:
        raise DataError("It is not a Parquet file, or it is encrypted.")
    stream.seek(size - len(MAGIC))
    if stream.read() != MAGIC:
        raise DataError("It is cut short. Copy or write it again.")
    reader = thrift.ThriftReader(stream, size)
    stream.seek(_footer_start(stream))
    footer = reader.struct()
    repeats = list(_whether_columns_repeat(footer[_FILE_SCHEMA]))
    groups = footer[_FILE_ROW_GROUPS]
    chunks = [chunk[_CHUNK_DETAILS] for group in groups for chunk in group[_GROUP_CHUNKS]]
    _expect(sum(abs(chunk[_DETAILS_SIZE]) for chunk in chunks) <= size)
    _expect(sum(group[_GROUP_ROWS] for group in groups) == footer[_FILE_ROWS])
    limit = ExpansionLimit(max(FREE_BYTES, MOST_EXPANSION * size), DataError, _TOO_LARGE)
    checked = []
    for group in groups:
        rows, before = group[_GROUP_ROWS], limit.remaining
        for chunk, repeated in zip(group[_GROUP_CHUNKS], repeats, strict=True):
            count = _count_values(reader, chunk[_CHUNK_DETAILS], limit)
            _expect(count >= rows >= 0 if repeated else count == rows)
        checked.append(RowGroup(rows, before - limit.remaining))
    return checked, limit


def joined(files: Iterable[io.BytesIO]) -> Iterator[bytes | memoryview]:
    """One file with the row groups of all, which must have one schema. It has the first's metadata.

    polars can only write a file in pieces from threads of its own, where it wraps their errors.
    """
    yield MAGIC
    footer, shift = None, 0
    for file in files:
        content = file.getbuffer()
        end = file.seek(_footer_start(file))
        own = thrift.ThriftReader(file, len(content)).struct()
        for group in own[_FILE_ROW_GROUPS]:
            _move(group, shift)
        if footer is None:
            footer = own
        else:
            footer[_FILE_ROW_GROUPS] += own[_FILE_ROW_GROUPS]
            footer[_FILE_ROWS] += own[_FILE_ROWS]
        yield content[len(MAGIC) : end]
        shift += end - len(MAGIC)
    assert footer is not None
    ending = thrift.encode(footer)
    yield ending + len(ending).to_bytes(4, "little") + MAGIC


def _move(group: thrift.Struct, shift: int) -> None:
    """The optional page indexes have offsets inside them, so the footer no longer names them."""
    group.pop(_GROUP_ORDINAL, None)
    offsets = [(group, _GROUP_START)]
    for chunk in group[_GROUP_CHUNKS]:
        offsets += [(chunk, _CHUNK_START), *((chunk[_CHUNK_DETAILS], x) for x in _DETAILS_OFFSETS)]
        for field in _CHUNK_PAGE_INDEXES:
            chunk.pop(field, None)
    for fields, field in offsets:
        if fields.get(field):
            fields[field] += shift


def _footer_start(stream: BinaryIO) -> int:
    return stream.seek(-8, io.SEEK_END) - int.from_bytes(stream.read(4), "little")


def _count_values(pages: thrift.ThriftReader, chunk: dict[int, Any], limit: ExpansionLimit) -> int:
    """Walk the pages of one column in one group of rows."""
    start = pages.stream.seek(chunk.get(_DETAILS_DICTIONARY) or chunk[_DETAILS_FIRST_DATA])
    total = 0
    while pages.stream.tell() < start + chunk[_DETAILS_SIZE]:
        page = pages.struct()
        kind = page.get(_PAGE_DICTIONARY) or page.get(_PAGE_DATA) or page[_PAGE_DATA_V2]
        count, plain_size = kind[_KIND_VALUES], page[_PAGE_PLAIN_SIZE]
        _expect(min(count, plain_size, page[_PAGE_STORED_SIZE]) >= 0)
        limit.spend(max(plain_size, 8 * count))
        pages.stream.seek(page[_PAGE_STORED_SIZE], io.SEEK_CUR)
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
