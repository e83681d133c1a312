"""A text file of any encoding as blocks of whole lines in UTF-8, set aside to be read again."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

from weka_ppdm.data.parts import batched
from weka_ppdm.formats.arff.blocks import Block, FilePosition, count_byte, count_line_ends
from weka_ppdm.formats.buffering import Buffering
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.support.errors import DataError
from weka_ppdm.support.spool import Store

SEPARATORS = ",;\t|"
# Far above the limit on columns, since those in quotes count too.
MAX_SEPARATORS_IN_LINE = 2_000_000

_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?(?=[\r\n])')
_REST_OF_LINE = re.compile(rb"[^\r\n]*")
_BYTE_ORDER_MARKS = {
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}
_QUOTE = ord('"')
_LINES_IN_A_CELL = 1000


def read_text(
    stream: BinaryIO, file: str, options: ReadOptions, buffering: Buffering
) -> tuple[Store[Block], str | None]:
    """The blocks, and the separator if the user or the file names it."""
    blocks: Store[Block] = buffering.store()
    separator, nul, too_long = options.separator, None, None
    for block in _decoded(stream, file, options.encoding, buffering.block_bytes):
        if block.start.line == 1:
            data = block.data.removeprefix(codecs.BOM_UTF8)
            if hint := _EXCEL_HINT.match(data):
                data, separator = data[hint.end() :], separator or hint[1].decode()
            block = Block(data, block.start)
        # A wrong encoding, wherever it shows, is the likely cause of these.
        nul = nul or _nul_in(block)
        too_long = too_long or _long_line_in(block, separator or SEPARATORS)
        blocks.append(block)
    if failure := nul or too_long:
        raise failure
    return blocks, separator


def from_line(blocks: Iterable[Block], number: int) -> Iterator[Block]:
    for block in blocks:
        if (skipped := number - block.start.line) <= 0:
            yield block
        elif skipped <= (block.most_lines or len(block.data)):
            lines = io.TextIOWrapper(io.BytesIO(block.data), "latin-1", newline="")
            if rest := block.data[sum(map(len, islice(lines, skipped))) :]:
                yield Block(rest, FilePosition(block.start.file, number))


def joined(blocks: Iterable[Block], count: int) -> Iterator[Block]:
    for some in batched(blocks, lambda _: 1, count):
        yield Block(b"".join(block.data for block in some), some[0].start)


def _decoded(stream: BinaryIO, file: str, encoding: str | None, size: int) -> Iterator[Block]:
    place, pending, last = FilePosition(file, 1), b"", False
    decoder: codecs.IncrementalDecoder | None = None
    while not last:
        # A long line is read in steps that double.
        wanted = max(size, len(pending), len(codecs.BOM_UTF32))
        raw = stream.read(wanted)
        last = len(raw) < wanted
        decoder = decoder or _decoder(encoding, raw)
        state = decoder.getstate()
        try:
            plain = encoding is None and not state[0] and raw.isascii()
            pending += raw if plain else decoder.decode(raw, last).encode()
        except UnicodeError as error:
            decoder.setstate(state)
            line = place.line + count_line_ends(pending + _before(error, raw, decoder))
            raise FilePosition(file, line).error(
                f"the text is not {encoding or 'UTF-8'}. Name its encoding, such as --encoding "
                "cp1252 or --encoding utf-16, or save it as CSV UTF-8."
            ) from error
        if cut := len(pending) if last else _likely_end_of_row(pending):
            data, pending = pending[:cut], pending[cut:]
            lines = count_line_ends(data)
            yield Block(data, place, lines + 1)
            place = FilePosition(file, place.line + lines)


def _decoder(encoding: str | None, start: bytes) -> codecs.IncrementalDecoder:
    name = codecs.lookup(encoding or "utf-8").name
    if name in _BYTE_ORDER_MARKS and not start.startswith(_BYTE_ORDER_MARKS[name]):
        name += "-le"
    return codecs.getincrementaldecoder(name)()


def _before(error: UnicodeError, raw: bytes, decoder: codecs.IncrementalDecoder) -> bytes:
    """The text that `raw` has ahead of the fault."""
    text = ""
    if isinstance(error, UnicodeDecodeError):
        text = decoder.decode(raw[: max(len(raw) - len(error.object) + error.start, 0)])
    elif isinstance(error, UnicodeEncodeError):
        text = error.object[: error.start]
    return text.encode(errors="replace")


def _likely_end_of_row(data: bytes) -> int:
    """The end of a line, and outside quotes if one is near. A wrong guess costs only time."""
    end = last = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
    quotes = count_byte(data, _QUOTE) - data.count(_QUOTE, end) if _QUOTE in data else 0
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end or last
        start = data.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - data.count(_QUOTE, start, end), start
    return last


def _nul_in(block: Block) -> DataError | None:
    if (at := block.data.find(b"\0")) < 0:
        return None
    return DataError(
        f"{_place_at(block, at)} has NUL bytes, which are not text. Remove them, "
        "or give --encoding utf-16 if that is its encoding."
    )


def _long_line_in(block: Block, marks: str) -> DataError | None:
    """The csv module makes all of a row's cells before they can be counted."""
    data, end = block.data, 0
    for at in range(0, len(data), MAX_SEPARATORS_IN_LINE):
        if at >= end and (rest := _REST_OF_LINE.match(data, at)):
            start = max(end, *(data.rfind(ending, end, at) for ending in b"\r\n"))
            end = rest.end()
            if any(data.count(x.encode(), start, end) > MAX_SEPARATORS_IN_LINE for x in marks):
                return DataError(
                    f"{_place_at(block, at)} is over the limit of "
                    f"{MAX_SEPARATORS_IN_LINE:,} separators. Use sparse ARFF."
                )
    return None


def _place_at(block: Block, offset: int) -> FilePosition:
    return FilePosition(block.start.file, block.start.line + count_line_ends(block.data[:offset]))
