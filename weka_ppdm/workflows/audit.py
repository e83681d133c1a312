"""Audit a file as an outsider would see it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_ppdm.columns import Columns
from weka_ppdm.errors import notify, quoted
from weka_ppdm.evaluation.audit import Audit, audit
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.header import Kind, Selection
from weka_ppdm.table import Table
from weka_ppdm.workflows.reading import Reading, naming


def audit_file(
    path: Path, reading: Reading, quasi: Selection, sensitive: Selection | None = None
) -> Audit:
    if not infers_types(path):
        table = reading.read(path)
    else:
        table = _as_written(path, reading)
        if sensitive is not None:
            with naming(path):
                secret = table.header.find(sensitive)
            table = _with_types(table, secret, path, reading)
    with naming(path):
        return audit(table, quasi, sensitive)


def _as_written(path: Path, reading: Reading) -> Table:
    """A sheet's cells as text, since an outsider can tell 30 from 30.0, and NA from null."""
    options = replace(reading.options, types={"first-last": "string"}, missing="", header=None)
    table = Reading(options).read(path)
    first, *others = table.columns
    # A row with nothing in it is written as a lone ?, or it would be skipped.
    empty = first == "?"
    for column in others:
        empty &= np.equal(column, np.array(None))
    return table.with_columns({0: np.where(empty, np.array(None), first)})


def _with_types(texts: Table, sensitive: list[int], path: Path, reading: Reading) -> Table:
    """A sensitive attribute needs its type, which says how far apart its values are."""
    names, given = texts.header.names, dict(type_entries(reading.options.types or {}))
    others = {name: "string" for index, name in enumerate(names) if index not in sensitive}
    typed = reading.typed(others | given).read(path)
    attributes, columns = list(texts.header.attributes), list(texts.columns)
    for index in sensitive:
        name = names[index]
        with naming(path):
            place = typed.header.find_one(name)
        attributes[index], columns[index] = typed.header.attributes[place], typed.columns[place]
        if attributes[index].kind is Kind.NUMERIC and name not in given:
            notify(
                f"{quoted(name)} is read as numbers, so t takes close values to be alike. If they "
                f"are codes, t is too low: give --types {quoted(f'{name}=nominal')}."
            )
    return Table(replace(texts.header, attributes=tuple(attributes)), Columns.of(columns))
