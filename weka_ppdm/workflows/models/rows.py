"""Read a file for a model, in bounded memory."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import declared_types, type_entries
from weka_ppdm.support.errors import DataError, Notice, listed, quoted
from weka_ppdm.workflows.reading import Reading, naming


def rows_for(wanted: Sequence[Attribute], path: Path, reading: Reading) -> Parts:
    """The file has these attributes. A sheet is read by their types, whatever it looks like."""
    guessed = infers_types(path) and reading.options.header is None
    parts = _sheet_for(wanted, path, reading) if guessed else reading.parts(path)
    with naming(path):
        _check(wanted, parts.header)
    return parts


def _check(wanted: Sequence[Attribute], header: Header) -> None:
    if absent := [one.name for one in wanted if one.name not in header.positions]:
        raise DataError(f"The rows lack {listed(absent)}, which the model needs.")
    for one in wanted:
        kind = header.attributes[header.positions[one.name]].kind
        if not one.takes(kind):
            raise DataError(f"{quoted(one.name)} is {kind}, but for the model it is {one.kind}.")


def _sheet_for(wanted: Sequence[Attribute], path: Path, reading: Reading) -> Parts:
    from weka_ppdm.formats.sheets.texts import as_declared

    with warnings.catch_warnings(action="ignore", category=Notice):
        seen = reading.typed({"first-last": "string"}).parts(path).header
    named = {one.name: one for one in wanted}
    names = as_declared(seen.names, list(named))
    given = declared_types(names, reading.options)
    attributes = tuple(_column(name, given.get(name) or named.get(name)) for name in names)
    # Read as labels, cells are tidied as in training. Held as text, they may be new to the model.
    texts = {x: "nominal" for x in names if x in named and named[x].kind in TEXTS}
    reading = reading.typed(texts | dict(type_entries(reading.options.types or {})))
    parts = reading.fitted_to(Header(seen.relation, attributes)).parts(path)
    held = parts.header.of_kind(Kind.STRING)
    labels = {at: named[names[at]].labels for at in held if names[at] in texts}

    def respelt(table: Table) -> Table:
        spelt = {at: as_declared(list(table.columns[at]), own) for at, own in labels.items()}
        return table.with_columns({at: np.array(x, object) for at, x in spelt.items()})

    return parts.map(respelt)


def _column(name: str, like: Attribute | None) -> Attribute:
    if like is not None and like.kind in ORDERED:
        return replace(like, name=name)
    return Attribute(name, Kind.STRING)
