"""Reading SPSS, Stata and SAS. A file's own label and its notes are never taken."""

import codecs
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from weka_ppdm.data.columns import Columns
from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.formats import native
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.native import UnparsedError
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.formats.statistical.names import restored
from weka_ppdm.formats.statistical.programs import SAS_TRANSPORT, Program
from weka_ppdm.formats.statistical.variables import ParsedVariable, VariableTyping
from weka_ppdm.support import progress
from weka_ppdm.support.errors import DataError, listed, notify
from weka_ppdm.support.files import name_as_text

_TRANSPORT_RECORD = 80
_TRANSPORT_MEMBER = b"HEADER RECORD*******MEMB"


def read_variables(
    stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering, program: Program
) -> Parts:
    content = stream.read()
    if program is SAS_TRANSPORT and content.count(_TRANSPORT_MEMBER) > 1:
        raise DataError(f"{file} holds several data sets. Export each to a file of its own.")
    try:
        with progress.step(f"Reading {Path(file).name}"):
            variables = _variables_in(content, program, options.encoding)
    except UnparsedError as error:
        damaged = (
            f"is damaged, has a password or is no {program.name} file. Save it again, or give "
            "--encoding if its text is not in the encoding that it declares."
        )
        raise DataError(f"{file} {str(error) or damaged}") from error
    typing = VariableTyping(program.calendars, options)
    names = restored([x.name for x in variables], [x.description for x in variables])
    attributes, columns = [], []
    try:
        for variable, (name, description) in zip(variables, names, strict=True):
            attribute, column = typing.typed(replace(variable, name=name))
            attributes.append(replace(attribute, description=description))
            columns.append(column)
        origin = Origin(
            doubts=typing.doubts,
            guessed_texts=frozenset(one.name for one in attributes if one.holds_objects),
            fitted_dates=frozenset(typing.fitted_dates),
            merged=frozenset(typing.merged),
            codes=typing.codes,
        )
        header = Header(Path(name_as_text(file)).stem, tuple(attributes), origin=origin)
        table = Table(header, Columns.of(columns))
    except DataError as error:
        raise DataError(f"{file}: {error}") from error
    if options.encoding is not None:
        # It may have been meant for the CSV files of the same batch.
        notify(f"{file} is read as {options.encoding}, whatever encoding it declares.")
    for message, about in typing.notices.items():
        notify(f"{file}: {message.format(listed(about))}")
    return Parts.frozen([table], buffering.store())


def _variables_in(content: bytes, program: Program, encoding: str | None) -> list[ParsedVariable]:
    if _is_cut_short(content, program):
        raise UnparsedError
    found = native.parsed(program.ending, content, encoding and codecs.lookup(encoding).name)
    return [ParsedVariable(**one) for one in found]


def _is_cut_short(content: bytes, program: Program) -> bool:
    """Where ReadStat would give the rows, or the labels, that are left."""
    if program is SAS_TRANSPORT:
        return len(content) % _TRANSPORT_RECORD > 0
    return content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-4096:]
