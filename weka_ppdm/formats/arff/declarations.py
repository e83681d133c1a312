"""The header: everything up to @data."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.origin import Origin
from weka_ppdm.formats.arff.blocks import Block, FilePosition
from weka_ppdm.formats.arff.cells import MAX_NESTING, date_pattern, weight_text
from weka_ppdm.formats.arff.guarantees import parse_guarantee
from weka_ppdm.formats.arff.tokens import (
    GAP,
    Brace,
    Line,
    Token,
    as_token,
    place_of,
    scan_lines,
    text_of,
)
from weka_ppdm.formats.arff.values import RowError, parse_weight
from weka_ppdm.support.errors import DataError, notify, quoted, suggestion

_KINDS = {
    "numeric": Kind.NUMERIC,
    "real": Kind.NUMERIC,
    "integer": Kind.NUMERIC,
    "string": Kind.STRING,
    "date": Kind.DATE,
    "relational": Kind.RELATIONAL,
}
# It marks the next nominal attribute. Any version counts: such labels must never look declared.
_INFERRED = "% weka-ppdm-inferred-labels"
_DECLARED_RANGE = re.compile(r"[\[(] ?(\S+) ([^\s\])]+) ?[\])]")
_DATA_KEYWORD = re.compile(GAP + rb"""(?:@data(?![^\0- ,%'"{}])|'@data'|"@data")""", re.IGNORECASE)


@dataclass(frozen=True)
class Preamble:
    header: Header
    guarantees: tuple[Guarantee, ...]
    # What follows @data in its block. The first row may be on that very line.
    rest: Block


@dataclass
class _Scope:
    """The attributes so far of the file, or of the relational attribute `owner`."""

    owner: Attribute | None = None
    attributes: dict[str, Attribute] = field(default_factory=dict)

    def add(self, attribute: Attribute, place: FilePosition) -> None:
        if self.attributes.setdefault(attribute.name, attribute) is not attribute:
            raise place.error(f"Two attributes are named {quoted(attribute.name)}. Rename one.")


def parse_preamble(blocks: Iterator[Block], file: str) -> Preamble:
    """Take blocks up to the one that holds @data."""
    guarantees: list[Guarantee] = []
    scopes = [_Scope()]
    relation, inferred = None, False
    ranges: dict[str, tuple[float, float]] = {}
    place = FilePosition(file, 1)
    lines = ((block, line) for block in blocks for line in scan_lines(block))
    for block, line in lines:
        place = place_of(line, block)
        if not line.tokens:
            inferred |= line.comment.startswith(_INFERRED.encode())
            if relation is None and (guarantee := parse_guarantee(line.comment, place)):
                guarantees.append(guarantee)
        elif relation is None:
            relation = _relation(line, place)
        elif len(scopes) > 1 and not _is(line, "@attribute"):
            closed = _closed(scopes.pop(), line, place)
            scopes[-1].add(closed, place)
        elif keyword := _DATA_KEYWORD.match(block.data, line.offset):
            if not scopes[0].attributes:
                raise place.error("No attribute is declared. Add @attribute lines above @data.")
            header = Header(
                relation, tuple(scopes[0].attributes.values()), origin=Origin(ranges=ranges)
            )
            return Preamble(header, tuple(guarantees), Block(block.data[keyword.end() :], place))
        elif (attribute := _attribute(line, place)).kind is Kind.RELATIONAL:
            if len(scopes) > MAX_NESTING:
                raise place.error(f"Attributes nest deeper than the limit of {MAX_NESTING}.")
            scopes.append(_Scope(attribute))
        else:
            if inferred and attribute.kind is Kind.NOMINAL:
                attribute, inferred = replace(attribute, labels_inferred=True), False
            scopes[-1].add(attribute, place)
            if len(scopes) == 1 and attribute.kind is Kind.NUMERIC and (span := _range(line)):
                ranges[attribute.name] = span
    if relation is None:
        raise place.error("The file is empty, or has only comments. ARFF starts with @relation.")
    raise place.error("The file ends before its @data line. Check that it is complete.")


def _range(line: Line) -> tuple[float, float] | None:
    found = _DECLARED_RANGE.match(" ".join(text_of(x) for x in line.tokens[3:]))
    with suppress(ValueError):
        if found and -1e100 <= (low := float(found[1])) < (high := float(found[2])) <= 1e100:
            return low, high
    return None


def _closed(scope: _Scope, line: Line, place: FilePosition) -> Attribute:
    assert scope.owner is not None
    name = scope.owner.name
    if [text_of(token).lower() for token in line.tokens] != ["@end", name.lower()]:
        raise place.error(f"Expected @attribute, or @end {quoted(name)} to close that attribute.")
    if not scope.attributes:
        raise place.error(f"The relational attribute {quoted(name)} has no attributes. Add one.")
    return replace(scope.owner, nested=Header(name, tuple(scope.attributes.values()), None))


def _is(line: Line, keyword: str) -> bool:
    return text_of(line.tokens[0]).lower() == keyword


def _relation(line: Line, place: FilePosition) -> str:
    words = [text_of(token) for token in line.tokens]
    if not _is(line, "@relation"):
        raise place.error(f"ARFF starts with @relation, not {quoted(words[0])}. Is this file ARFF?")
    if len(words) != 2:
        raise place.error("@relation takes one name. Quote a name that has spaces.")
    if line.bad_token and line.bad_token.position:
        # No result depends on the relation's name.
        notify(f"{place}: {line.bad_token.problem}")
    return words[1]


def _attribute(line: Line, place: FilePosition) -> Attribute:
    tokens = line.tokens
    if not _is(line, "@attribute"):
        found = quoted(text_of(tokens[0]))
        raise place.error(f"Expected @attribute or @data, not {found}. Start a comment with %.")
    nominal = tokens[2:3] == [Brace.OPEN]
    # As in WEKA, nothing that follows the type is checked, such as the range in `integer [0,9]`.
    last = 2
    if nominal:
        last = tokens.index(Brace.CLOSE, 3) if Brace.CLOSE in tokens[3:] else len(tokens)
    if line.bad_token and 0 < line.bad_token.position < last:
        raise place.error(line.bad_token.problem)
    if len(tokens) < 3 or isinstance(tokens[1], Brace):
        raise place.error("@attribute takes a name and a type, as in: @attribute age numeric")
    name = text_of(tokens[1])
    if nominal and (last == len(tokens) or Brace.OPEN in tokens[3:last]):
        raise place.error(
            f"The labels of {quoted(name)} must end with }} on this line. "
            "Quote a label that has a brace."
        )
    kind = Kind.NOMINAL if nominal else _kind(name, text_of(tokens[2]), place)
    pattern = None
    if kind is Kind.DATE and tokens[3:] and tokens[3] is not Brace.OPEN:
        pattern, last = _date_pattern(name, line, place), 3
    labels = tuple(map(text_of, tokens[3:last]))
    weight = _weight(name, tokens[last + 1 :], place)
    try:
        return Attribute(name, kind, labels, date_pattern=pattern, weight=weight)
    except DataError as error:
        raise place.error(f"{error} Remove one, or quote labels that have spaces.") from error


def _kind(name: str, word: str, place: FilePosition) -> Kind:
    if word.lower() not in _KINDS:
        raise place.error(
            f"Attribute {quoted(name)} has the unknown type {quoted(word)}. "
            f"{suggestion(word, _KINDS)} Quote a name that has spaces, and put labels in braces."
        )
    return _KINDS[word.lower()]


def _date_pattern(name: str, line: Line, place: FilePosition) -> str:
    if line.bad_token and line.bad_token.position <= 3:
        raise place.error(f"The date pattern of {quoted(name)}: {line.bad_token.problem}")
    pattern = text_of(line.tokens[3])
    try:
        date_pattern(pattern)
    except DataError as error:
        raise place.error(f"Attribute {quoted(name)}: {error}") from error
    return pattern


def _weight(name: str, tokens: list[Token], place: FilePosition) -> float:
    if tokens[:1] != [Brace.OPEN]:
        return 1.0
    if tokens[2:3] != [Brace.CLOSE]:
        raise place.error(
            f"The weight of {quoted(name)} must be one number in braces, as in {{2}}."
        )
    try:
        return parse_weight(text_of(tokens[1]))
    except RowError as error:
        raise place.error(f"Attribute {quoted(name)}: {error}") from None


def format_header(header: Header) -> Iterator[str]:
    yield from (f"@relation {as_token(header.relation)}", "")
    yield from _format_attributes(header)
    yield from ("", "@data")


def _format_attributes(header: Header) -> Iterator[str]:
    for attribute in header.attributes:
        words = ["@attribute", as_token(attribute.name), attribute.kind]
        if attribute.kind is Kind.NOMINAL:
            words[-1] = f"{{{','.join(map(as_token, attribute.labels))}}}"
            if attribute.labels_inferred:
                yield f"{_INFERRED} 1: the next labels come from the rows, and are not public"
        elif attribute.kind is Kind.DATE and attribute.date_pattern is not None:
            words.append(as_token(attribute.date_pattern))
        if weight := weight_text(attribute.weight):
            words.append(f"{{{weight}}}")
        yield " ".join(words)
        if attribute.nested:
            yield from _format_attributes(attribute.nested)
            yield f"@end {as_token(attribute.name)}"
