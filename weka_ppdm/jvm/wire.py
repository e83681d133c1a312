"""The one binary layout in which tables pass between Python and Java, in memory or over a pipe.

It is little-endian. An int has 32 bits, and text is its length and then its UTF-16 code units,
which is all that a Java string can be.

    table      = header rows
    header     = "PPDM" version:int relation:text class:int attributes       (class -1: none)
    attributes = count:int (name:text type:int detail weight:double)*        (WEKA's type numbers)
    detail     = nominal: inferred:int count:int text* | date: pattern:text
               | relational: relation:text attributes
    rows       = count:int sparse:int weight:double* side* cells
    side       = date: double* | string: length:int* code units | relational: present:int* rows*
    cells      = dense: double*, row by row | sparse: size:int* index:int* value:double*

Dates, strings and nested tables are doubles in WEKA that mean nothing outside its JVM. They travel
as side columns, and their cells are 0. A missing value is NaN, or -1 for a length or presence.
Guarantees do not travel, since WEKA has nowhere to keep them.

WireReader.java and WireWriter.java are the other end. Nothing here needs a JVM.
"""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.support.errors import DataError

VERSION = 1

_START = b"PPDM" + struct.pack("<i", VERSION)
_TYPES = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING, Kind.DATE, Kind.RELATIONAL)
_SIDE_KINDS = (Kind.STRING, Kind.DATE, Kind.RELATIONAL)
_WEKA_DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
_MISSING = -1
_INT, _DOUBLE = np.dtype("<i4"), np.dtype("<f8")
_BLOCK_CELLS = 1 << 16
_PIECE_BYTES = 64 << 20
_DEEPEST = 50


class Writer:
    """Writes to a buffered binary stream, which the caller flushes."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write_table(self, table: Table) -> None:
        self.write_header(table.header)
        self.write_rows(table)

    def write_header(self, header: Header) -> None:
        self._stream.write(_START)
        self.write_text(header.relation)
        self.write_int(_MISSING if header.class_index is None else header.class_index)
        self._write_attributes(header)

    def write_rows(self, table: Table) -> None:
        self.write_int(len(table))
        self.write_int(table.columns.sparse is not None)
        self._write(np.ones(len(table)) if table.weights is None else table.weights, _DOUBLE)
        for index in table.header.of_kind(*_SIDE_KINDS):
            self._write_side_column(table.header.attributes[index], table.columns[index])
        if table.columns.sparse is None:
            self._write_dense_cells(table)
        else:
            self._write_sparse_cells(table)

    def flush(self) -> None:
        self._stream.flush()

    def write_int(self, value: int) -> None:
        self._stream.write(struct.pack("<i", value))

    def write_text(self, text: str) -> None:
        units = _code_units(text)
        self.write_int(len(units) // 2)
        self._stream.write(units)

    def write_blob(self, content: bytes) -> None:
        self.write_int(len(content))
        self._stream.write(content)

    def _write_attributes(self, header: Header) -> None:
        self.write_int(len(header.attributes))
        for attribute in header.attributes:
            self.write_text(attribute.name)
            self.write_int(_TYPES.index(attribute.kind))
            if attribute.kind is Kind.NOMINAL:
                self.write_int(attribute.labels_inferred)
                self.write_int(len(attribute.labels))
                for label in attribute.labels:
                    self.write_text(label)
            elif attribute.kind is Kind.DATE:
                self.write_text(attribute.date_pattern or _WEKA_DATE_PATTERN)
            elif attribute.nested is not None:
                self.write_text(attribute.nested.relation)
                self._write_attributes(attribute.nested)
            self._write([attribute.weight], _DOUBLE)

    def _write_side_column(self, attribute: Attribute, column: Column) -> None:
        if attribute.kind is Kind.DATE:
            self._write(column, _DOUBLE)
        elif attribute.kind is Kind.STRING:
            texts = [None if text is None else _code_units(text) for text in column]
            self._write([_MISSING if units is None else len(units) // 2 for units in texts], _INT)
            self._stream.write(b"".join(filter(None, texts)))
        else:
            self._write([_MISSING if nested is None else 0 for nested in column], _INT)
            for nested in column:
                if nested is not None:
                    self.write_rows(nested)

    def _write_dense_cells(self, table: Table) -> None:
        in_cells = table.header.of_kind(Kind.NUMERIC, Kind.NOMINAL)
        for rows in _blocks(len(table), len(table.columns)):
            block = np.zeros((rows.stop - rows.start, len(table.columns)))
            for index in in_cells:
                block[:, index] = table.columns.dense[index][rows]
            self._write(block, _DOUBLE)

    def _write_sparse_cells(self, table: Table) -> None:
        from scipy.sparse import csr_array

        assert table.columns.sparse is not None
        stored = table.columns.sparse.tocoo()
        in_cells = table.header.of_kind(Kind.NUMERIC, Kind.NOMINAL)
        kept = np.isin(stored.col, in_cells)
        entries = [(stored.data[kept], stored.row[kept], stored.col[kept])]
        for index in table.columns.dense.keys() & set(in_cells):
            rows = np.flatnonzero(table.columns[index])
            entries.append((table.columns[index][rows], rows, np.full(len(rows), index)))
        values, *where = map(np.concatenate, zip(*entries, strict=True))
        cells = csr_array((values, tuple(where)), shape=stored.shape).sorted_indices()
        self._write(np.diff(cells.indptr), _INT)
        self._write(cells.indices, _INT)
        self._write(cells.data, _DOUBLE)

    def _write(self, values: ArrayLike, dtype: np.dtype[Any]) -> None:
        self._stream.write(np.ascontiguousarray(values, dtype).reshape(-1).view(np.uint8).data)


class Reader:
    """Reads from a buffered binary stream, and never a byte past what is asked."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def read_table(self) -> Table:
        return self.read_rows(self.read_header())

    def read_header(self) -> Header:
        if self._read_bytes(len(_START)) != _START:
            raise DataError("The data from WEKA is not from this version of weka-ppdm's jar.")
        relation, class_index = self.read_text(), self.read_int()
        attributes = self._read_attributes(0)
        _expect(_MISSING <= class_index < len(attributes))
        return Header(relation, attributes, None if class_index == _MISSING else class_index)

    def read_rows(self, header: Header) -> Table:
        """If any row was sparse, the whole table is."""
        count, sparse = self.read_int(), self.read_int()
        weights = self._read(count, _DOUBLE)
        side = {
            index: self._read_side_column(header.attributes[index], count)
            for index in header.of_kind(*_SIDE_KINDS)
        }
        read_cells = self._read_sparse_cells if sparse else self._read_dense_cells
        cells = read_cells(count, len(header.attributes))
        columns = Columns({**cells.dense, **side}, cells.sparse)
        return Table(header, columns, None if (weights == 1).all() else weights)

    def read_int(self) -> int:
        return int.from_bytes(self._read_bytes(_INT.itemsize), "little", signed=True)

    def read_long(self) -> int:
        """A count that an int cannot hold, which travels as its digits."""
        digits = self.read_text()
        _expect(digits.isdecimal() and len(digits) < 20)
        return int(digits)

    def read_text(self) -> str:
        return self._read_code_units(self.read_int())

    def read_blob(self) -> bytes:
        return self._read_bytes(self.read_int())

    def _read_attributes(self, depth: int) -> tuple[Attribute, ...]:
        _expect(depth <= _DEEPEST)
        return tuple(self._read_attribute(depth) for _ in range(self.read_int()))

    def _read_attribute(self, depth: int) -> Attribute:
        name, type_number = self.read_text(), self.read_int()
        _expect(0 <= type_number < len(_TYPES))
        kind = _TYPES[type_number]
        detail: dict[str, Any] = {}
        if kind is Kind.NOMINAL:
            detail["labels_inferred"] = bool(self.read_int())
            detail["labels"] = tuple(self.read_text() for _ in range(self.read_int()))
        elif kind is Kind.DATE:
            detail["date_pattern"] = self.read_text()
        elif kind is Kind.RELATIONAL:
            detail["nested"] = Header(self.read_text(), self._read_attributes(depth + 1), None)
        return Attribute(name, kind, weight=self._read(1, _DOUBLE).item(), **detail)

    def _read_side_column(self, attribute: Attribute, count: int) -> Column:
        if attribute.kind is Kind.DATE:
            return self._read(count, _DOUBLE)
        nested = attribute.nested
        column = np.full(count, None, dtype=object)
        for row, size in enumerate(self._read(count, _INT).tolist()):
            if size != _MISSING:
                column[row] = self.read_rows(nested) if nested else self._read_code_units(size)
        return column

    def _read_dense_cells(self, count: int, width: int) -> Columns:
        by_column = np.empty((width, count))
        for rows in _blocks(count, width):
            height = rows.stop - rows.start
            by_column[:, rows] = self._read(height * width, _DOUBLE).reshape(height, width).T
        return Columns.of(list(by_column))

    def _read_sparse_cells(self, count: int, width: int) -> Columns:
        from scipy.sparse import csr_array

        sizes = self._read(count, _INT)
        starts = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
        indices = self._read(int(starts[-1]), _INT)
        # scipy trusts these, and would write outside its arrays.
        _expect((sizes >= 0).all() and ((indices >= 0) & (indices < width)).all())
        values = self._read(len(indices), _DOUBLE)
        return Columns({}, csr_array((values, indices, starts), shape=(count, width)))

    def _read_code_units(self, count: int) -> str:
        return self._read_bytes(2 * count).decode("utf-16-le", "surrogatepass")

    def _read(self, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        return np.frombuffer(self._read_bytes(count * dtype.itemsize), dtype).copy()

    def _read_bytes(self, size: int) -> bytes:
        """In pieces, since a stream takes all the memory that it is asked for before it reads."""
        _expect(size >= 0)
        pieces = []
        for left in range(size, 0, -_PIECE_BYTES):
            pieces.append(self._stream.read(wanted := min(left, _PIECE_BYTES)))
            _expect(len(pieces[-1]) == wanted)
        return b"".join(pieces)


def _expect(sound: bool | np.bool_) -> None:
    if not sound:
        raise DataError("The data from WEKA is cut short or damaged.")


def _code_units(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _blocks(count: int, width: int) -> Iterator[slice]:
    """Stretches of rows that are small enough to be transposed in the processor's cache."""
    height = max(64, _BLOCK_CELLS // max(1, width))
    return (slice(start, min(start + height, count)) for start in range(0, count, height))
