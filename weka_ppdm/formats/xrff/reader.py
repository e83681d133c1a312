"""An XRFF file as chunks of rows."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.blocks import FilePosition
from weka_ppdm.formats.arff.builder import TableBuilder
from weka_ppdm.formats.arff.cells import CHUNK_VALUES, MAX_NESTING, date_pattern
from weka_ppdm.formats.arff.values import RowError, ValueReader, parse_indices, parse_weight
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.xrff.elements import INFERRED, Element, ElementReader
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, quoted, suggestion

_MISSING = '<value missing="yes"/>'


def read_xrff(stream: BinaryIO, file: str, _options: ReadOptions, buffering: Buffering) -> Parts:
    size = os.fstat(stream.fileno()).st_size
    with progress.step(f"Reading {Path(file).name}", size or None) as advance:
        elements = ElementReader(file).elements(stream, advance)
        dataset, head = next(elements), next(elements, None)
        if head is None or head.tag != "header":
            raise FilePosition(file, dataset.line).error(
                "The dataset must start with a header. Add one."
            )
        rows = _InstanceParser(_header(dataset.settings.get("name", ""), head, file), file)
        return Parts.frozen(rows.builder.completed(rows.chunks(elements)), buffering.store())


def _header(relation: str, parent: Element, file: str, depth: int = 0) -> Header:
    place, elements = FilePosition(file, parent.line), parent.inside("attributes")
    if not elements:
        raise place.error(f"{quoted(relation)} has no attributes. Add one.")
    if depth > MAX_NESTING:
        raise place.error(f"Attributes nest deeper than the limit of {MAX_NESTING}.")
    attributes = tuple(_attribute(element, file, depth) for element in elements)
    marks = [element.settings.get("class") for element in elements]
    try:
        if "yes" in marks:
            return Header(relation, attributes, len(marks) - 1 - marks[::-1].index("yes"))
        if depth or marks[-1] == "no":
            return Header(relation, attributes, None)
        return Header(relation, attributes)
    except DataError as error:
        raise place.error(str(error)) from error


def _attribute(element: Element, file: str, depth: int) -> Attribute:
    place = FilePosition(file, element.line)
    name, word = element.settings.get("name"), element.settings.get("type", "")
    if name is None:
        raise place.error("An attribute has no name. Give it one.")
    if word not in tuple(Kind):
        advice = suggestion(word, map(str, Kind))
        raise place.error(f"Attribute {quoted(name)} has the unknown type {quoted(word)}. {advice}")
    kind = Kind(word)
    nested = _header(name, element, file, depth + 1) if kind is Kind.RELATIONAL else None
    labels = [label.text for label in element.inside("labels") if kind is Kind.NOMINAL]
    pattern = element.settings.get("format") if kind is Kind.DATE else None
    properties = {one.settings.get("name"): one.text for one in element.inside("metadata")}
    try:
        date_pattern(pattern)
        weight = parse_weight(properties.get("weight", "1"))
    except (DataError, RowError) as error:
        raise place.error(f"Attribute {quoted(name)}: {error}") from error
    try:
        return Attribute(name, kind, tuple(labels), INFERRED in properties, pattern, nested, weight)
    except DataError as error:
        raise place.error(f"{error} Remove one.") from error


class _InstanceParser:
    def __init__(self, header: Header, file: str, outer: TableBuilder | None = None) -> None:
        self.builder = TableBuilder(header, outer)
        self._file = file
        self._readers = [ValueReader(attribute, _MISSING) for attribute in header.attributes]
        self._nested = {
            index: _InstanceParser(attribute.nested, file, self.builder)
            for index, attribute in enumerate(header.attributes)
            if attribute.nested
        }

    def chunks(self, rows: Iterator[Element]) -> Iterator[Table]:
        values = 0
        for row in rows:
            if row.tag != "instance":
                raise FilePosition(self._file, row.line).error(
                    "There is a second header. Remove it."
                )
            self._add(row)
            values += len(row.children) + 1
            if values >= CHUNK_VALUES:
                values = 0
                yield self.builder.flush()
        yield self.builder.flush()

    def _add(self, row: Element) -> None:
        cells, width = row.children, len(self._readers)
        try:
            weight = parse_weight(row.settings.get("weight") or "1")
            if row.settings.get("type") == "sparse":
                given = parse_indices([cell.settings.get("index", "") for cell in cells], width, 1)
                if len(by_index := dict(zip(given, cells, strict=True))) < len(cells):
                    raise RowError("A sparse row has the same index twice. Remove one value.")
                indices = sorted(given)
                self.builder.add([self._value(i, by_index[i]) for i in indices], weight, indices)
            elif len(cells) == width:
                self.builder.add([*map(self._value, range(width), cells)], weight, None)
            else:
                raise RowError(
                    f"The row has {len(cells)} values, not {width}. "
                    f"Write {_MISSING} for a missing value."
                )
        except RowError as error:
            raise FilePosition(self._file, row.line).error(str(error)) from None

    def _value(self, index: int, cell: Element) -> Any:
        reader = self._readers[index]
        if cell.settings.get("missing") == "yes":
            return reader.missing
        if bool(cell.children) != (index in self._nested):
            raise RowError(
                f"Attribute {quoted(reader.attribute.name)} is {reader.attribute.kind}, so its "
                f"value must hold {'text' if cell.children else 'an instances element'}."
            )
        if not cell.children:
            return reader(cell.text)
        for row in cell.inside("instances"):
            self._nested[index]._add(row)
        return self._nested[index].builder.whole()
