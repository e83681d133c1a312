"""A table as an XRFF file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.cells import (
    CHUNK_VALUES,
    sparse_rows,
    texts_of,
    weight_text,
    weight_texts,
    writable_header,
)
from weka_ppdm.formats.dates import DEFAULT_PATTERN
from weka_ppdm.formats.xrff.elements import BLANKS, INFERRED
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, notify, quoted

# WEKA validates a file against the DTD in it, and takes these defaults from there.
_PROLOGUE = f"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE dataset [
<!ELEMENT dataset (header,body)>
<!ELEMENT header (attributes)>
<!ELEMENT attributes (attribute+)>
<!ELEMENT attribute (labels?,metadata?,attributes?)>
<!ELEMENT labels (label*)>
<!ELEMENT label (#PCDATA)>
<!ELEMENT metadata (property*)>
<!ELEMENT property (#PCDATA)>
<!ELEMENT body (instances)>
<!ELEMENT instances (instance*)>
<!ELEMENT instance (value*)>
<!ELEMENT value (#PCDATA|instances)*>
<!ATTLIST dataset name CDATA #REQUIRED version CDATA "3.8.0">
<!ATTLIST attribute name CDATA #REQUIRED type CDATA #REQUIRED class (yes|no) "no"
  format CDATA "{DEFAULT_PATTERN}">
<!ATTLIST label xml:space (preserve) #IMPLIED>
<!ATTLIST property name CDATA #REQUIRED>
<!ATTLIST instance type (normal|sparse) "normal" weight CDATA #IMPLIED>
<!ATTLIST value index CDATA #IMPLIED missing (yes|no) "no" xml:space (preserve) #IMPLIED>
]>
"""
_PRESERVE = ' xml:space="preserve"'
_NOT_XML = re.compile(r"[\0-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# xml.sax has this too, but it imports urllib, which every command would wait for.
_ESCAPES = str.maketrans(
    {
        "&": "&amp;",
        "<": "&lt;",
        ">": "&gt;",
        '"': "&quot;",
        "\n": "&#10;",
        "\r": "&#13;",
        "\t": "&#9;",
    }
)


def write_xrff(parts: Parts, stream: BinaryIO, file: str) -> None:
    header = writable_header(parts.header, parts)
    padded = False
    for text in _pieces(parts, header, file):
        # WEKA reads in Java's default encoding, and a character reference is safe in any.
        stream.write(text.encode("ascii", "xmlcharrefreplace"))
        padded |= _PRESERVE in text
    if padded:
        notify(f"{file}: WEKA will drop the spaces around some values. ARFF would keep them.")


def _pieces(parts: Parts, header: Header, file: str) -> Iterator[str]:
    yield _PROLOGUE
    yield f'<dataset name="{_escaped(header.relation)}">\n<header>\n'
    yield f"{_attributes(header, outermost=True)}\n</header>\n<body>\n<instances>\n"
    with progress.step(f"Writing {Path(file).name}", parts.row_count) as advance:
        for chunk in parts.slices(CHUNK_VALUES):
            yield _instances(chunk, header)
            advance(len(chunk))
    yield "</instances>\n</body>\n</dataset>\n"


def _attributes(header: Header, outermost: bool = False) -> str:
    marks = {len(header.attributes) - 1: "no"} if header.class_index is None else {}
    marks |= {} if header.class_index is None else {header.class_index: "yes"}
    lines = (
        _attribute(attribute, marks.get(index) if outermost else None)
        for index, attribute in enumerate(header.attributes)
    )
    return "\n".join(["<attributes>", *lines, "</attributes>"])


def _attribute(attribute: Attribute, is_class: str | None) -> str:
    settings = {"name": attribute.name, "type": attribute.kind, "format": attribute.date_pattern}
    content = ""
    if attribute.kind is Kind.NOMINAL:
        labels = "".join(f"<label{_content(label)}</label>" for label in attribute.labels)
        content += f"<labels>{labels}</labels>"
    properties = {
        "weight": weight_text(attribute.weight),
        INFERRED: "1" if attribute.labels_inferred else None,
    }
    if given := [f'<property name="{k}">{v}</property>' for k, v in properties.items() if v]:
        content += f"<metadata>{''.join(given)}</metadata>"
    if attribute.nested:
        content += _attributes(attribute.nested)
    return f"<attribute{_settings(settings | {'class': is_class})}>{content}</attribute>"


def _instances(table: Table, header: Header) -> str:
    if table.columns.sparse is None:
        kind, cells = None, map(_values, header.attributes, table.columns)
        rows = ["<value" + "<value".join(row) for row in zip(*cells, strict=True)]
    else:
        kind = "sparse"
        rows = [
            "".join(f'<value index="{index + 1}"{rest}' for index, rest in pairs)
            for pairs in sparse_rows(table, header, _values)
        ]
    return "".join(
        f"<instance{_settings({'type': kind, 'weight': weight})}>{row}</instance>\n"
        for row, weight in zip(rows, weight_texts(table), strict=True)
    )


def _values(attribute: Attribute, column: Column) -> list[str]:
    """Each value's element, from just after `<value`."""
    if nested := attribute.nested:
        bags = (None if bag is None else _instances(bag, nested) for bag in column)
        rests = [None if rows is None else f"><instances>{rows}</instances>" for rows in bags]
    else:
        content = ">".__add__ if attribute.kind is Kind.NUMERIC else _content
        rests = [None if text is None else content(text) for text in texts_of(attribute, column)]
    return [' missing="yes"/>' if rest is None else f"{rest}</value>" for rest in rests]


def _settings(settings: dict[str, str | None]) -> str:
    return "".join(f' {k}="{_escaped(v)}"' for k, v in settings.items() if v is not None)


def _content(text: str) -> str:
    return f"{'' if text == text.strip(BLANKS) else _PRESERVE}>{_escaped(text)}"


def _escaped(text: str) -> str:
    if match := _NOT_XML.search(text):
        raise DataError(
            f"XML cannot hold the character {quoted(match[0])} in {quoted(text)}. "
            "Remove it, or write ARFF."
        )
    return text.translate(_ESCAPES)
