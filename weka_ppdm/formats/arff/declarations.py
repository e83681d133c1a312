"""The header: everything up to @data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from weka_ppdm.errors import DataError, notify, quoted, suggestion
from weka_ppdm.formats.arff.blocks import Block, Place
from weka_ppdm.formats.arff.guarantees import parse_guarantee
from weka_ppdm.formats.arff.tokens import GAP, Brace, Line, place_of, scan_lines, spell, text_of
from weka_ppdm.guarantee import Guarantee
from weka_ppdm.header import Attribute, Header, Kind

_KINDS = {
    "numeric": Kind.NUMERIC,
    "real": Kind.NUMERIC,
    "integer": Kind.NUMERIC,
    "string": Kind.STRING,
    "date": Kind.DATE,
    "relational": Kind.RELATIONAL,
}
_SUPPORTED = (Kind.NUMERIC, Kind.NOMINAL, Kind.STRING)
_DATA_KEYWORD = re.compile(GAP + rb"""(?:@data(?![^\0- ,%'"{}])|'@data'|"@data")""", re.IGNORECASE)


@dataclass(frozen=True)
class Preamble:
    header: Header
    guarantees: tuple[Guarantee, ...]
    # What follows @data in its block. The first row may be on that very line.
    rest: Block


def parse_preamble(blocks: Iterator[Block], file: str) -> Preamble:
    """Take blocks up to the one that holds @data."""
    guarantees: list[Guarantee] = []
    attributes: dict[str, Attribute] = {}
    relation = None
    place = Place(file, 1)
    lines = ((block, line) for block in blocks for line in scan_lines(block))
    for block, line in lines:
        place = place_of(line, block)
        if not line.tokens:
            if relation is None and (guarantee := parse_guarantee(line.comment, place)):
                guarantees.append(guarantee)
        elif relation is None:
            relation = _relation(line, place)
        elif keyword := _DATA_KEYWORD.match(block.data, line.offset):
            if not attributes:
                raise place.error("No attribute is declared. Add @attribute lines above @data.")
            header = Header(relation, tuple(attributes.values()))
            return Preamble(header, tuple(guarantees), Block(block.data[keyword.end() :], place))
        else:
            attribute = _attribute(line, place)
            if attributes.setdefault(attribute.name, attribute) is not attribute:
                raise place.error(f"Two attributes are named {quoted(attribute.name)}. Rename one.")
    if relation is None:
        raise place.error("The file is empty, or has only comments. ARFF starts with @relation.")
    raise place.error("The file ends before its @data line. Check that it is complete.")


def _is(line: Line, keyword: str) -> bool:
    return text_of(line.tokens[0]).lower() == keyword


def _relation(line: Line, place: Place) -> str:
    words = [text_of(token) for token in line.tokens]
    if not _is(line, "@relation"):
        raise place.error(f"ARFF starts with @relation, not {quoted(words[0])}. Is this file ARFF?")
    if len(words) != 2:
        raise place.error("@relation takes one name. Quote a name that has spaces.")
    if line.flaw and line.flaw.position:
        # No result depends on the relation's name.
        notify(f"{place}: {line.flaw.problem}")
    return words[1]


def _attribute(line: Line, place: Place) -> Attribute:
    tokens = line.tokens
    if not _is(line, "@attribute"):
        found = quoted(text_of(tokens[0]))
        raise place.error(f"Expected @attribute or @data, not {found}. Start a comment with %.")
    nominal = tokens[2:3] == [Brace.OPEN]
    # As in WEKA, whatever follows the type is ignored, such as the range in `integer [0,9]`.
    last = 2
    if nominal:
        last = tokens.index(Brace.CLOSE, 3) if Brace.CLOSE in tokens[3:] else len(tokens)
    if line.flaw and 0 < line.flaw.position < last:
        raise place.error(line.flaw.problem)
    if len(tokens) < 3 or isinstance(tokens[1], Brace):
        raise place.error("@attribute takes a name and a type, as in: @attribute age numeric")
    name = text_of(tokens[1])
    if nominal and (last == len(tokens) or Brace.OPEN in tokens[3:last]):
        raise place.error(
            f"The labels of {quoted(name)} must end with }} on this line. "
            "Quote a label that has a brace."
        )
    kind = Kind.NOMINAL if nominal else _kind(name, text_of(tokens[2]), place)
    weighted = tokens[last + 1 : last + 2] == [Brace.OPEN]
    if problem := _unsupported(name, kind, weighted):
        raise place.error(problem)
    try:
        return Attribute(name, kind, tuple(map(text_of, tokens[3:last])))
    except DataError as error:
        raise place.error(f"{error} Remove one, or quote labels that have spaces.") from error


def _kind(name: str, word: str, place: Place) -> Kind:
    if word.lower() not in _KINDS:
        raise place.error(
            f"Attribute {quoted(name)} has the unknown type {quoted(word)}. "
            f"{suggestion(word, _KINDS)} Quote a name that has spaces, and put labels in braces."
        )
    return _KINDS[word.lower()]


def _unsupported(name: str, kind: Kind, weighted: bool) -> str | None:
    if kind not in _SUPPORTED:
        return (
            f"Attribute {quoted(name)} is a {kind} attribute, which is not supported. "
            "Remove it, or make it a string."
        )
    if weighted:
        return f"Attribute {quoted(name)} has a weight, which is not supported. Remove the weight."
    return None


def spell_header(header: Header) -> Iterator[str]:
    if not header.attributes:
        raise DataError("ARFF needs at least one attribute.")
    yield f"@relation {spell(header.relation)}"
    yield ""
    for attribute in header.attributes:
        if problem := _unsupported(attribute.name, attribute.kind, attribute.weight != 1):
            raise DataError(problem)
        labels = f"{{{','.join(map(spell, attribute.labels))}}}"
        kind = labels if attribute.kind is Kind.NOMINAL else attribute.kind
        yield f"@attribute {spell(attribute.name)} {kind}"
    yield ""
    yield "@data"
