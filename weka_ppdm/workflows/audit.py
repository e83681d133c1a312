"""Audit a file as an outsider would see it."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_ppdm.data.header import Kind, Selection
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.evaluation.risk.audit import PLAIN, Audit, Design, audit_source
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.support.errors import DataError, Notice, listed, notify, quoted
from weka_ppdm.workflows.reading import Reading, naming


def audit_file(
    path: Path,
    reading: Reading,
    quasi: Selection,
    sensitive: Selection | None = None,
    engine: Callable[[Parts], Source] = LocalSource.streaming,
    design: Design = PLAIN,
) -> Audit:
    source = engine(as_seen(path, reading, sensitive, design))
    with naming(path):
        return audit_source(source, quasi, sensitive, design=design)


def as_seen(
    path: Path, reading: Reading, sensitive: Selection | None, design: Design = PLAIN
) -> Parts:
    if not infers_types(path):
        return _as_stored(path, reading, sensitive, design)
    parts = _as_written(path, reading, _blank_marks(reading) if design.blanks == "any" else "")
    with naming(path):
        secret = [] if sensitive is None else parts.header.find(sensitive)
        weight = [] if design.weight is None else [parts.header.find_one(design.weight)]
    return _with_types(parts, secret, weight, path, reading) if secret or weight else parts


def _as_stored(path: Path, reading: Reading, sensitive: Selection | None, design: Design) -> Parts:
    """An outsider can tell "Refused" from "Don't know", which a table holds as one blank."""
    parts = reading.parts(path)
    header, named = parts.header, (sensitive, design.person, design.weight, design.household)
    with naming(path):
        typed = {name for one in filter(None, named) for name in header.names_at(header.find(one))}
    if not (merged := [name for name in header.names if name in header.origin.merged - typed]):
        return parts
    notify(f"{path}: k tells apart every value of {listed(merged)} that the file does.")
    options = replace(reading.options, header=None, as_stored=frozenset(merged))
    with warnings.catch_warnings(action="ignore", category=Notice):
        stored = Reading(options).parts(path)
    return stored.map(lambda table: table.keep([table.header.positions[x] for x in header.names]))


def _blank_marks(reading: Reading) -> str:
    if reading.options.missing is not None:
        return reading.options.missing
    notify(
        "Empty cells, ? and NA are taken as blanks. If NA is a real value, k is too high: say "
        "what a blank is with --missing."
    )
    return "?,NA"


def _as_written(path: Path, reading: Reading, missing: str) -> Parts:
    """A sheet's cells as text, since an outsider can tell 30 from 30.0, and NA from null."""
    options = replace(reading.options, types={"first-last": "string"}, missing=missing, header=None)
    return Reading(options).parts(path).map(_without_marks)


def _without_marks(table: Table) -> Table:
    """A row with nothing in it is written as a lone ?, or it would be skipped."""
    first, *others = table.columns
    empty = first == "?"
    for column in others:
        empty[empty] = np.equal(column[empty], np.array(None))
    return table.with_columns({0: np.where(empty, np.array(None), first)})


def _with_types(
    texts: Parts, sensitive: list[int], weight: list[int], path: Path, reading: Reading
) -> Parts:
    """A sensitive attribute needs its type, which says how far apart its values are."""
    names, given = texts.header.names, dict(type_entries(reading.options.types or {}))
    others = {name: "string" for index, name in enumerate(names) if index not in sensitive}
    others |= {names[index]: "numeric" for index in weight}
    typed = reading.typed(others | given).parts(path)
    if typed.row_count != texts.row_count:
        raise DataError(f"{path} has other rows as text than with its types. Convert it first.")
    attributes, places = list(texts.header.attributes), {}
    for index in [*sensitive, *weight]:
        name = names[index]
        with naming(path):
            places[index] = typed.header.find_one(name)
        attributes[index] = typed.header.attributes[places[index]]
        if attributes[index].kind is Kind.NUMERIC and name not in given and index not in weight:
            notify(
                f"{quoted(name)} is read as numbers, so t takes close values to be alike. If they "
                f"are codes, t is too low: give --types {quoted(f'{name}=nominal')}."
            )
    header = replace(texts.header, attributes=tuple(attributes))

    def tables() -> Iterator[Table]:
        for text, values in _side_by_side(texts, typed):
            columns = {index: values.columns[place] for index, place in places.items()}
            yield text.with_columns(columns, header)

    return Parts(header, texts.row_count, tables) if texts.row_count else texts


def _side_by_side(left: Parts, right: Parts) -> Iterator[tuple[Table, Table]]:
    """Runs of the same rows from two readings, which need not be cut alike."""
    others, other = iter(right), Table.empty(right.header)
    for table in left:
        while len(table):
            while not len(other):
                other = next(others)
            rows = min(len(table), len(other))
            yield table.take(slice(rows)), other.take(slice(rows))
            table, other = table.take(slice(rows, None)), other.take(slice(rows, None))
