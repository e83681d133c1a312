"""What ARFF and XRFF both do to write a table: values as text, and sparse rows as pairs."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.numbers import format_number
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.dates.widening import first_lossless, worst_cases
from weka_ppdm.support.errors import DataError, notify, quoted

MAX_NESTING = 10
CHUNK_VALUES = 200_000
date_pattern = cache(DatePattern)
# The dates that are hardest to write, by their attribute's index at each depth.
_Dates = dict[tuple[int, ...], Floats]


def writable_header(header: Header, tables: Iterable[Table]) -> Header:
    """The header under which every value of `tables` will be read back."""
    _check_shape(header)
    dates: _Dates = {}
    if header.of_kind(Kind.DATE, Kind.RELATIONAL):
        for table in tables:
            _gather_dates(header, [table], dates)
    return _with_lossless_patterns(header, dates)


def _check_shape(header: Header, depth: int = 0) -> None:
    if not header.attributes:
        raise DataError(f"{quoted(header.relation)} needs at least one attribute.")
    if depth > MAX_NESTING:
        raise DataError(f"Relational attributes nest deeper than the limit of {MAX_NESTING}.")
    for attribute in (header.attributes[index] for index in header.of_kind(Kind.RELATIONAL)):
        if not attribute.nested:
            raise _unlike_header(attribute)
        _check_shape(attribute.nested, depth + 1)


def _gather_dates(
    header: Header, tables: list[Table], dates: _Dates, path: tuple[int, ...] = ()
) -> None:
    for index in header.of_kind(Kind.DATE, Kind.RELATIONAL):
        attribute, columns = header.attributes[index], [table.columns[index] for table in tables]
        if nested := attribute.nested:
            bags = [bag for column in columns for bag in column if bag is not None]
            if any(not isinstance(bag, Table) or nested.difference(bag.header) for bag in bags):
                raise _unlike_header(attribute)
            _gather_dates(nested, bags, dates, (*path, index))
        else:
            ms = np.concatenate([dates.get((*path, index), []), *columns])
            dates[*path, index] = worst_cases(date_pattern(attribute.date_pattern), ms)


def _with_lossless_patterns(header: Header, dates: _Dates, path: tuple[int, ...] = ()) -> Header:
    attributes = list(header.attributes)
    for index in header.of_kind(Kind.DATE, Kind.RELATIONAL):
        one, place = attributes[index], (*path, index)
        if one.nested:
            attributes[index] = replace(
                one, nested=_with_lossless_patterns(one.nested, dates, place)
            )
        else:
            attributes[index] = _with_lossless_pattern(one, dates[place])
    return replace(header, attributes=tuple(attributes))


def _unlike_header(attribute: Attribute) -> DataError:
    return DataError(f"Attribute {quoted(attribute.name)} holds a value unlike its header.")


def _with_lossless_pattern(attribute: Attribute, ms: Floats) -> Attribute:
    if (np.abs(ms) >= 2.0**63).any():
        raise DataError(f"Attribute {quoted(attribute.name)} holds a number too large for a date.")
    own = date_pattern(attribute.date_pattern)
    if (lossless := first_lossless([own], ms)) is own:
        return attribute
    notify(
        f"The date pattern {quoted(own.pattern)} cannot hold every value of "
        f"{quoted(attribute.name)}, so they are written as {lossless.pattern}."
    )
    return replace(attribute, date_pattern=lossless.pattern)


def texts_of(attribute: Attribute, column: Column) -> list[str | None]:
    """The values of any attribute but a relational one, without quotes. None is missing."""
    if attribute.kind is Kind.NUMERIC:
        numbers = column.astype(np.float64).tolist()
        return [None if math.isnan(number) else format_number(number) for number in numbers]
    if attribute.kind is Kind.NOMINAL:
        labels = attribute.labels
        indices = label_indices(attribute, column).tolist()
        return [labels[index] if index < len(labels) else None for index in indices]
    if attribute.kind is Kind.DATE:
        return date_pattern(attribute.date_pattern).format_all(column)
    texts: list[str | None] = column.tolist()
    if not all(text is None or isinstance(text, str) for text in texts):
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds a value that is neither text nor None."
        )
    return texts


def label_indices(attribute: Attribute, column: Floats) -> Integers:
    """A missing value gets the index after the last label's."""
    missing = np.isnan(column)
    count = len(attribute.labels)
    wrong = ~missing & ((column < 0) | (column >= count) | (column != np.trunc(column)))
    if wrong.any():
        raise DataError(
            f"Attribute {quoted(attribute.name)} holds {column[wrong][0]}, "
            f"which is not the index of one of its {count} labels."
        )
    return np.where(missing, count, column).astype(np.int64)


def weight_texts(table: Table) -> list[str | None]:
    """None for a row that weighs 1."""
    if table.weights is None:
        return [None] * len(table)
    return [*map(weight_text, table.weights.astype(np.float64).tolist())]


def weight_text(weight: float) -> str | None:
    if math.isnan(weight):
        raise DataError("A weight is NaN, which WEKA would not read back. Make it a number.")
    return None if weight == 1 else format_number(float(weight))


def sparse_rows(
    table: Table, header: Header, format_cells: Callable[[Attribute, Column], list[str]]
) -> Iterator[list[tuple[int, str]]]:
    """Each row's indices and values as text. Strings and nested tables are never omitted."""
    objects = [index for index in table.columns.dense if header.attributes[index].holds_objects]
    matrix = table.columns.as_sparse(objects).sparse
    assert matrix is not None
    plain = format_cells(Attribute(""), matrix.data)
    by_column = np.argsort(matrix.indices, kind="stable")
    used, starts = np.unique(matrix.indices[by_column], return_index=True)
    spans = pairwise([*starts.tolist(), len(by_column)])
    for index, (start, end) in zip(used.tolist(), spans, strict=True):
        if header.attributes[index].kind is not Kind.NUMERIC:
            places = by_column[start:end]
            texts = format_cells(header.attributes[index], matrix.data[places])
            for place, text in zip(places.tolist(), texts, strict=True):
                plain[place] = text
    pairs = list(zip(matrix.indices.tolist(), plain, strict=True))
    always = {
        index: format_cells(header.attributes[index], table.columns[index]) for index in objects
    }
    for row, (start, end) in enumerate(pairwise(matrix.indptr.tolist())):
        yield sorted(pairs[start:end] + [(index, cells[row]) for index, cells in always.items()])
