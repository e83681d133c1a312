"""XML as a stream of small trees, so that a file of any length takes little memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NoReturn
from xml.parsers import expat

from weka_ppdm.formats.arff.blocks import MAX_LINE_BYTES, FilePosition
from weka_ppdm.formats.arff.cells import MAX_NESTING
from weka_ppdm.support.errors import quoted
from weka_ppdm.support.progress import Advance

MAX_ELEMENTS = 1_000_000
# The attribute's property that marks its labels as inferred. Its text is a version.
INFERRED = "weka-ppdm-inferred-labels"
# WEKA strips these from both ends of any text.
BLANKS = " \t\r\n"

_READ_BYTES = 1 << 20
# Each level of nesting takes a value, an instances and an instance element.
_MAX_DEPTH = 3 * MAX_NESTING + 5
_CHILDREN = {
    "": {"dataset"},
    "dataset": {"header", "body"},
    "header": {"notes", "attributes"},
    "attributes": {"attribute"},
    "attribute": {"labels", "metadata", "attributes"},
    "labels": {"label"},
    "metadata": {"property"},
    "body": {"instances"},
    "instances": {"instance"},
    "instance": {"value"},
    "value": {"instances"},
}


@dataclass(slots=True)
class Element:
    tag: str
    settings: dict[str, str]
    line: int
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        text = "".join(self.pieces)
        return text if self.settings.get("xml:space") == "preserve" else text.strip(BLANKS)

    def inside(self, tag: str) -> list["Element"]:
        """The children of its child `tag`."""
        return [one for child in self.children if child.tag == tag for one in child.children]


class ElementReader:
    """Gives the dataset element, then the whole header, then each whole row."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._open = [Element("", {}, 1)]
        self._ready: list[Element] = []
        self._held = self._given_at = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.NotStandaloneHandler = self._refuse_entities

    def elements(self, stream: BinaryIO, advance: Advance) -> Iterator[Element]:
        size, more = 0, True
        while more:
            # expat scans an unfinished tag anew on each call, so the pieces grow with it.
            data = stream.read(max(_READ_BYTES, (size - self._given_at) // 2))
            size, more = size + len(data), bool(data)
            self._parse(data, more)
            if size - self._given_at > MAX_LINE_BYTES:
                self._refuse(f"A row or header is over the limit of {MAX_LINE_BYTES >> 20} MiB.")
            ready, self._ready = self._ready, []
            yield from ready
            advance(len(data))

    def _parse(self, data: bytes, more: bool) -> None:
        try:
            self._parser.Parse(data, not more)
        except expat.ExpatError as error:
            raise FilePosition(self._file, error.lineno).error(
                f"The XML is broken ({expat.ErrorString(error.code)}). "
                "Check that the file is complete, and is XRFF."
            ) from error
        except (LookupError, ValueError) as error:
            if type(error) not in (LookupError, ValueError):
                raise
            self._refuse("The file's encoding is not supported. Save it as UTF-8.")

    def _start(self, tag: str, settings: dict[str, str]) -> None:
        parent = self._open[-1].tag
        if tag not in _CHILDREN.get(parent, ()) and not any(e.tag == "notes" for e in self._open):
            where = f"inside {quoted(parent)}" if parent else "at its top"
            self._refuse(f"XRFF has no element {quoted(tag)} {where}. Is this file XRFF?")
        self._held += 1
        if self._held > MAX_ELEMENTS:
            self._refuse(f"A row or header is over the limit of {MAX_ELEMENTS:,} elements.")
        if len(self._open) > _MAX_DEPTH:
            self._refuse(f"Elements nest deeper than the limit of {MAX_NESTING} relations.")
        self._open.append(Element(tag, settings, self._parser.CurrentLineNumber))
        if not parent:
            self._ready.append(self._open[-1])

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        if (tag, len(self._open)) in (("header", 2), ("instance", 4)):
            if tag == "header" or self._open[2].tag == "body":
                self._ready.append(element)
                self._held, self._given_at = 0, self._parser.CurrentByteIndex
        else:
            self._open[-1].children.append(element)

    def _text(self, text: str) -> None:
        if self._open[-1].tag in ("value", "label", "property"):
            self._open[-1].pieces.append(text)

    def _refuse_entities(self, *_details: object) -> NoReturn:
        self._refuse("XML entities and outside DTDs are not read. Remove them from the DOCTYPE.")

    def _refuse(self, problem: str) -> NoReturn:
        raise FilePosition(self._file, self._parser.CurrentLineNumber).error(problem)
