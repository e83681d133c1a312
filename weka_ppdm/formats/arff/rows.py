"""The general row parser. It defines what rows mean, and words every error in them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from weka_ppdm.data.header import Header
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.formats.arff.builder import TableBuilder
from weka_ppdm.formats.arff.tokens import Brace, Line, Token, place_of, scan_lines, text_of
from weka_ppdm.formats.arff.values import RowError, ValueReader, parse_indices, parse_weight
from weka_ppdm.support.errors import DataError, quoted


class RowParser:
    def __init__(self, header: Header, outer: TableBuilder | None = None) -> None:
        self.builder = TableBuilder(header, outer)
        self.readers = [ValueReader(attribute) for attribute in header.attributes]
        self._header = header
        self._reads: list[Callable[[Any], Any]] = [
            RowParser(one.nested, self.builder)._nested_table if one.nested else reader
            for one, reader in zip(header.attributes, self.readers, strict=True)
        ]

    def parse(self, block: Block) -> Table:
        for line in scan_lines(block):
            try:
                self._add(line)
            except RowError as error:
                raise place_of(line, block).error(str(error)) from None
        return self.builder.flush()

    def _nested_table(self, text: str | None) -> Table | None:
        if text is None:
            return None
        try:
            for line in scan_lines(Block(text.encode(), FilePosition("its value", 1))):
                self._add(line)
        except (RowError, DataError) as error:
            where = f"{quoted(self._header.relation)}, row {len(self.builder) + 1}"
            raise RowError(f"Inside attribute {where}: {error}") from None
        return self.builder.whole()

    def _add(self, line: Line) -> None:
        if not line.tokens:
            return
        tokens, weight = _without_weight(line.tokens)
        if tokens[0] is Brace.OPEN:
            indices = self._sparse_indices(line, tokens)
            pairs = zip(indices, tokens[2:-1:2], strict=True)
            values = [self._reads[index](token) for index, token in pairs]
        elif problem := _shape_problem(line, tokens, self._header.names):
            raise RowError(problem)
        else:
            indices = None
            values = [read(token) for read, token in zip(self._reads, tokens, strict=True)]
        self.builder.add(values, weight, indices)

    def _sparse_indices(self, line: Line, tokens: list[Token]) -> list[int]:
        if line.bad_token:
            raise RowError(line.bad_token.problem)
        inside = tokens[1:-1]
        if tokens[-1] is not Brace.CLOSE or Brace.OPEN in inside or Brace.CLOSE in inside:
            raise RowError(
                "A sparse row must end with }, and only a weight may follow. "
                "Check that the row is complete, and quote a value that has a brace."
            )
        if len(inside) % 2:
            raise RowError(
                "A sparse row needs a value after each index, as in {0 1.5, 7 red}. "
                "Quote a value that has spaces or commas."
            )
        indices = parse_indices([*map(text_of, inside[::2])], len(self._reads))
        for before, index in pairwise(indices):
            if index <= before:
                raise RowError(f"The sparse index {index} follows {before}. Indices must increase.")
        return indices


def _without_weight(tokens: list[Token]) -> tuple[list[Token], float]:
    if len(tokens) > 3 and tokens[-1] is Brace.CLOSE and tokens[-3] is Brace.OPEN:
        return tokens[:-3], parse_weight(text_of(tokens[-2]))
    return tokens, 1.0


def _shape_problem(line: Line, tokens: list[Token], names: Sequence[str]) -> str | None:
    if line.bad_token:
        position, problem = line.bad_token
        return f"Attribute {quoted(names[position])}: {problem}" if names[position:] else problem
    if Brace.OPEN in tokens or Brace.CLOSE in tokens:
        position = next(i for i, token in enumerate(tokens) if isinstance(token, Brace))
        if position >= len(names):
            return (
                "Only a weight, such as {2}, may follow the last value. "
                "Quote the value if the braces are part of it."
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
