"""The dictionaries that liac-arff's `load` gives and its `dump` takes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Columns
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange.matrices import to_scipy
from weka_ppdm.data.interchange.values import texts_of
from weka_ppdm.support.errors import DataError, quoted

_KINDS = dict.fromkeys(["NUMERIC", "REAL", "INTEGER"], Kind.NUMERIC) | {"STRING": Kind.STRING}
_Entry = tuple[int, int, Any]


def from_liac(dataset: Mapping[str, Any]) -> tuple[Header, Columns]:
    try:
        attributes = tuple(_attribute(*declared) for declared in dataset["attributes"])
        header, data = Header(dataset.get("relation", "data"), attributes), dataset["data"]
    except (KeyError, TypeError) as error:
        raise DataError("from_liac needs a dictionary with 'attributes' and 'data'.") from error
    if hasattr(data, "tocoo"):
        matrix = data.tocoo()
        data = (matrix.data.tolist(), matrix.row.tolist(), matrix.col.tolist())
        return header, _sparse(header, _triples(data), matrix.shape[0])
    if isinstance(data, tuple) and len(data) == 3:
        return header, _sparse(header, _triples(data), max(data[1], default=-1) + 1)
    rows = list(data)
    if rows and isinstance(rows[0], Mapping):
        entries = ((at, i, value) for at, row in enumerate(rows) for i, value in row.items())
        return header, _sparse(header, entries, len(rows))
    for number, row in enumerate(rows, 1):
        if len(row) != len(attributes):
            raise DataError(f"Row {number:,} has {len(row)} values, not {len(attributes)}.")
    columns = [_column(one, [row[i] for row in rows]) for i, one in enumerate(attributes)]
    return header, Columns.of(columns)


def to_liac(header: Header, columns: Columns) -> dict[str, Any]:
    attributes = [(one.name, _declaration(one)) for one in header.attributes]
    if columns.sparse is None:
        plain = map(_plain, header.attributes, columns)
        data: list[Any] = list(map(list, zip(*plain, strict=True)))
    else:
        data = _sparse_rows(header, columns)
    return {"description": "", "relation": header.relation, "attributes": attributes, "data": data}


def _attribute(name: str, declared: str | Sequence[Any]) -> Attribute:
    if not isinstance(declared, str):
        return Attribute(name, Kind.NOMINAL, tuple(map(str, declared)))
    if declared.upper() not in _KINDS:
        raise DataError(f"Attribute {quoted(name)} has the unknown type {quoted(declared)}.")
    return Attribute(name, _KINDS[declared.upper()])


def _declaration(attribute: Attribute) -> str | list[str]:
    if attribute.kind in (Kind.DATE, Kind.RELATIONAL):
        raise DataError(f"liac-arff has no {attribute.kind} type. Drop {quoted(attribute.name)}.")
    return list(attribute.labels) if attribute.kind is Kind.NOMINAL else attribute.kind.upper()


def _column(attribute: Attribute, values: Sequence[Any]) -> Column:
    # Only NaN differs from itself.
    values = [None if value != value else value for value in values]
    if attribute.kind is Kind.STRING:
        return np.array([None if value is None else str(value) for value in values], dtype=object)
    # `encode_nominal` gives a label's index in place of the label.
    indices = {key: i for i, label in enumerate(attribute.labels) for key in (label, i)}
    number: Any = indices.__getitem__ if attribute.kind is Kind.NOMINAL else float
    try:
        return np.array([np.nan if one is None else number(one) for one in values], np.float64)
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(
            f"Attribute {quoted(attribute.name)} is {attribute.kind}, and cannot hold a value "
            f"that it was given: {error}."
        ) from error


def _plain(attribute: Attribute, column: Column) -> list[Any]:
    if attribute.kind is Kind.NOMINAL:
        return list(texts_of(attribute, column))
    return [None if value != value else value for value in column.tolist()]


def _triples(data: tuple[Any, Any, Any]) -> Iterator[_Entry]:
    values, rows, indices = data
    return zip(rows, indices, values, strict=True)


def _sparse(header: Header, entries: Iterator[_Entry], row_count: int) -> Columns:
    from scipy.sparse import csr_array

    by_column: dict[int, dict[int, Any]] = {index: {} for index in header.of_kind(Kind.STRING)}
    for row, index, value in entries:
        if index not in range(len(header.attributes)):
            raise DataError(f"Row {row + 1:,} has the index {index}, which no attribute has.")
        by_column.setdefault(index, {})[row] = value
    dense = {}
    numbers: list[float] = []
    rows: list[int] = []
    indices: list[int] = []
    for index, cells in by_column.items():
        attribute = header.attributes[index]
        if attribute.holds_objects:
            dense[index] = _column(attribute, [cells.get(row) for row in range(row_count)])
        else:
            numbers += _column(attribute, list(cells.values())).tolist()
            rows += cells
            indices += [index] * len(cells)
    shape = (row_count, len(header.attributes))
    return Columns(dense, csr_array((numbers, (rows, indices)), shape=shape, dtype=np.float64))


def _sparse_rows(header: Header, columns: Columns) -> list[dict[int, Any]]:
    strings = header.of_kind(Kind.STRING)
    doubles = {index: column for index, column in columns.dense.items() if index not in strings}
    matrix = to_scipy(Columns(doubles, columns.sparse)).tocsc()
    rows: list[dict[int, Any]] = [{} for _ in range(columns.row_count)]
    for index, (start, end) in enumerate(pairwise(matrix.indptr)):
        attribute = header.attributes[index]
        where, stored = matrix.indices[start:end], matrix.data[start:end]
        if attribute.holds_objects:
            where, stored = range(len(rows)), columns[index]
        for row, value in zip(where, _plain(attribute, stored), strict=True):
            rows[row][index] = value
    return rows
