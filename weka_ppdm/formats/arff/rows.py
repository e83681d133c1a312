"""The general row parser. It defines what rows mean, and words every error in them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from weka_ppdm.columns import Column, Columns
from weka_ppdm.errors import quoted, suggestion
from weka_ppdm.formats.arff.blocks import Block
from weka_ppdm.formats.arff.numbers import parse_number
from weka_ppdm.formats.arff.tokens import Brace, Line, place_of, scan_lines, text_of
from weka_ppdm.header import Attribute, Header, Kind
from weka_ppdm.table import Table


class ValueReader:
    """Turns one attribute's values from text into what its column holds."""

    def __init__(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self.missing = None if attribute.holds_objects else math.nan
        indices = {label: float(index) for index, label in enumerate(attribute.labels)}
        parsers: dict[Kind, Callable[[Any], Any]] = {
            Kind.NUMERIC: parse_number,
            Kind.NOMINAL: indices.__getitem__,
            Kind.STRING: str,
        }
        self._parse = parsers[attribute.kind]

    def __call__(self, text: Any) -> Any:
        try:
            return self.missing if text is None else self._parse(text)
        except (KeyError, ValueError):
            raise BadValueError(self.attribute, text) from None

    def column(self, values: Sequence[Any]) -> Column:
        return np.array(values, dtype=object if self.attribute.holds_objects else np.float64)


class BadValueError(ValueError):
    def __str__(self) -> str:
        attribute, text = self.args
        start = f"Attribute {quoted(attribute.name)} has the value {quoted(text)}, which is not"
        if attribute.kind is Kind.NUMERIC:
            return f"{start} a number. Correct it, or write a bare ? for a missing value."
        advice = suggestion(text, attribute.labels) if attribute.labels else "Declare it."
        return f"{start} among its labels. {advice}"


def parse_rows(block: Block, header: Header, readers: Sequence[ValueReader]) -> Table:
    rows = []
    for line in scan_lines(block):
        if not line.tokens:
            continue
        if problem := _misshapen(line, header):
            raise place_of(line, block).error(problem)
        try:
            rows.append([read(token) for read, token in zip(readers, line.tokens, strict=True)])
        except BadValueError as error:
            raise place_of(line, block).error(str(error)) from None
    by_column = zip(*rows, strict=True) if rows else [()] * len(readers)
    columns = [reader.column(values) for reader, values in zip(readers, by_column, strict=True)]
    return Table(header, Columns.of(columns))


def _misshapen(line: Line, header: Header) -> str | None:
    tokens, names = line.tokens, header.names
    if tokens[0] is Brace.OPEN:
        return "Sparse rows are not supported. Make them dense with WEKA's SparseToNonSparse."
    if line.flaw:
        position, problem = line.flaw
        return f"Attribute {quoted(names[position])}: {problem}" if names[position:] else problem
    if Brace.OPEN in tokens or Brace.CLOSE in tokens:
        position = next(i for i, token in enumerate(tokens) if isinstance(token, Brace))
        if position >= len(names):
            return (
                "Row weights are not supported. Remove the weight, "
                "or quote the value if the braces are part of it."
            )
        return (
            f"A brace follows {quoted(text_of(tokens[position - 1]) if position else '')}, at "
            f"attribute {quoted(names[max(position - 1, 0)])}. Quote the value that has it."
        )
    if len(tokens) < len(names):
        return (
            f"The row ends after {len(tokens)} of {len(names)} values, with none for attribute "
            f"{quoted(names[len(tokens)])}. Write ? for a missing value: empty cells do not count."
        )
    if len(tokens) > len(names):
        return (
            f"The row has {len(tokens)} values, not {len(names)}: "
            f"{quoted(text_of(tokens[len(names)]))} comes after the last attribute, "
            f"{quoted(names[-1])}. Quote a value that has spaces or commas."
        )
    return None
