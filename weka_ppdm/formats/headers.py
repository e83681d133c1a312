"""One header for several tables, since WEKA tests a model only on rows with its own header."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Column, Floats, is_known
from weka_ppdm.data.header import TEXTS, Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.formats.dates.widening import widest
from weka_ppdm.support.errors import DataError, listed, notify, quoted, suggestion


def shared_header(headers: Sequence[Header]) -> Header:
    """The first header, widened until the rows of all the others conform to it."""
    first = headers[0]
    for other in headers[1:]:
        if unshared := sorted(set(first.names) ^ set(other.names)):
            raise DataError(f"Only some of the tables have {listed(unshared)}. Give all the same.")
    attributes = tuple(
        _widened([header.attributes[header.positions[name]] for header in headers])
        for name in first.names
    )
    return replace(first, attributes=attributes)


def conform(table: Table, header: Header) -> Table:
    (fitted,) = conformed(Parts.of(table), replace(header, origin=table.header.origin))
    return replace(fitted, guarantees=table.guarantees)


def conformed(parts: Parts, header: Header) -> Iterator[Table]:
    """The same rows under `header`. Attributes and labels are matched by name."""
    own = parts.header
    header = replace(header, descriptions={**own.descriptions, **header.descriptions})
    if absent := [name for name in header.names if name not in own.positions]:
        raise DataError(f"The header has {listed(absent)}, but the rows do not. Add or rename it.")
    if extra := [name for name in own.names if name not in header.positions]:
        notify(f"Dropped {listed(extra)}, which the header does not have.")
    order = [own.positions[name] for name in header.names]
    changes = {
        index: _ColumnConverter(own.attributes[at], new)
        for index, (at, new) in enumerate(zip(order, header.attributes, strict=True))
        if not _stored_alike(own.attributes[at], new)
    }
    first_row, failure = 0, None
    for part in parts:
        columns = part.columns if own.names == header.names else part.columns.keep(order)
        changed = {}
        try:
            for index, change in changes.items():
                changed[index] = change.of(columns[index], first_row)
        except DataError as error:
            # The first attribute's fault is named, in whichever part it lies.
            failure, changes = error, {index: changes[index] for index in changed}
        if failure is None:
            yield Table(header, columns.replaced(changed) if changed else columns, part.weights)
        first_row += len(part)
    if failure is not None:
        raise failure


def _widened(versions: Sequence[Attribute]) -> Attribute:
    first, kinds = versions[0], {version.kind for version in versions}
    if kinds == set(TEXTS):
        return Attribute(first.name, Kind.STRING, weight=first.weight)
    if len(kinds) > 1:
        raise DataError(
            f"Attribute {quoted(first.name)} is {' in one table and '.join(sorted(kinds)[:2])} "
            "in another. Give it one type."
        )
    if first.nested is not None:
        return replace(first, nested=shared_header([one.nested for one in versions if one.nested]))
    if len(patterns := dict.fromkeys(one.date_pattern for one in versions)) > 1:
        return replace(first, date_pattern=widest([*map(DatePattern, patterns)]).pattern)
    # Declared labels keep their order, and those that only the rows have follow, sorted.
    declared = dict.fromkeys(x for one in versions if not one.labels_inferred for x in one.labels)
    inferred = sorted({label for one in versions for label in one.labels} - declared.keys())
    from_rows = bool(inferred) or all(version.labels_inferred for version in versions)
    return replace(first, labels=(*declared, *inferred), labels_inferred=from_rows)


def _stored_alike(old: Attribute, new: Attribute) -> bool:
    same_indices = old.labels == new.labels[: len(old.labels)]
    return old.kind is new.kind and same_indices and old.nested == new.nested


class _ColumnConverter:
    """From one attribute's values to another's."""

    def __init__(self, old: Attribute, new: Attribute) -> None:
        self._old, self._new = old, new
        self._texts = np.array([*old.labels, None], dtype=object)
        self._indices = {None: np.nan} | {label: index for index, label in enumerate(new.labels)}

    def of(self, column: Column, first_row: int) -> Column:
        old, new = self._old, self._new
        present = is_known(column)
        if not present.any():
            return np.full(len(column), None if new.holds_objects else np.nan)
        if old.nested is not None and new.nested is not None:
            bags = (None if bag is None else conform(bag, new.nested) for bag in column)
            return np.fromiter(bags, object, len(column))
        if not {old.kind, new.kind} <= set(TEXTS):
            raise DataError(
                f"Attribute {quoted(old.name)} is {old.kind}, but the header says {new.kind}. "
                "Give it one type."
            )
        if old.kind is Kind.NOMINAL:
            column = self._texts[np.where(present, column, -1).astype(np.intp)]
        return column if new.kind is Kind.STRING else self._label_indices(column, first_row)

    def _label_indices(self, texts: Column, first_row: int) -> Floats:
        try:
            return np.fromiter(map(self._indices.__getitem__, texts), np.float64, len(texts))
        except KeyError as error:
            label = error.args[0]
            row = first_row + list(texts).index(label) + 1
            raise DataError(
                f"Row {row:,} of {quoted(self._new.name)} is {quoted(label)}, a label that the "
                f"header does not have. {suggestion(label, self._new.labels)}"
            ) from None
