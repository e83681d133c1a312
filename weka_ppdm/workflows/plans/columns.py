"""Columns by name, as they pass between a plan's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Integers
from weka_ppdm.data.header import TEXTS, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.table import Table, codes_among, typed_in
from weka_ppdm.support.errors import DataError, quoted
from weka_ppdm.workflows.plans.codes import as_nominal


def all_typed(table: Table) -> list[Typed]:
    return list(zip(table.header.attributes, table.columns, strict=True))


def rebuilt(table: Table, typed: Iterable[Typed]) -> Table:
    """With these attributes alone, and its class if that is among them."""
    attributes, columns = zip(*typed, strict=True)
    header, names = table.header, [attribute.name for attribute in attributes]
    target = None if header.class_index is None else header.names[header.class_index]
    index = names.index(target) if target in names else None
    header = replace(header, attributes=attributes, class_index=index)
    return Table(header, Columns.of(columns), table.weights)


def with_attributes(table: Table, typed: Sequence[Typed]) -> Table:
    """Each takes the place of its namesake, or else comes last."""
    if not typed:
        return table
    return rebuilt(table, {one[0].name: one for one in [*all_typed(table), *typed]}.values())


def keeping(table: Table, names: Iterable[str]) -> Table:
    wanted = set(names)
    return table.keep([at for at, name in enumerate(table.header.names) if name in wanted])


def at_rows(column: Column, rows: Integers) -> Column:
    """Row -1 is missing."""
    missing = np.array([None if column.dtype == object else np.nan])
    return np.asarray(np.append(column, missing)[rows])


def stacked(parts: Sequence[Typed]) -> Typed:
    """One attribute from several tables, whose labels may differ."""
    if len(parts) == 1:
        return parts[0]
    first, kinds = parts[0][0], {attribute.kind for attribute, _ in parts}
    if kinds <= set(TEXTS):
        parts = [as_nominal(*one) if one[0].kind is Kind.STRING else one for one in parts]
        lists = [attribute.labels for attribute, _ in parts]
        labels = list(dict.fromkeys(label for own in lists for label in own))
        if all(list(own) == sorted(own) for own in lists):
            labels.sort()
        columns = [codes_among(labels, *one) for one in parts]
        return replace(parts[0][0], labels=tuple(labels)), np.concatenate(columns)
    if len(kinds) > 1:
        raise DataError(
            f"{quoted(first.name)} is {' and '.join(sorted(kinds))} in different tables or "
            "releases. Give it one type under [reading.types]."
        )
    return first, np.concatenate([column for _, column in parts])


def stacked_tables(tables: Sequence[Table]) -> Table:
    names = tables[0].header.names
    typed = [stacked([typed_in(table, name) for table in tables]) for name in names]
    return rebuilt(replace(tables[0], weights=None), typed)
