"""Files in the formats that no dependency writes."""

import io
import struct
import zipfile
from collections.abc import Collection, Sequence
from typing import Any

# A cell is a text, a number, or a number with a second part that each format defines.
Rows = Sequence[Sequence[Any]]

XLS_FORMATS = ("General", "00000", "yyyy-mm-dd")
_OASIS = "urn:oasis:names:tc:opendocument:xmlns"
_SAS_MAGIC = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
_SAS_PAGE = 1024


def xls(rows: Rows, hidden_row: int = 0, hidden_column: int = 0, epoch: int = 1900) -> bytes:
    """BIFF8 records, as the one stream of a compound file. A number may have a format."""

    def record(kind: int, layout: str = "", *values: Any, text: str = "") -> bytes:
        content = struct.pack(f"<{layout}", *values) + text.encode()
        return struct.pack("<HH", kind, len(content)) + content

    def cell(row: int, column: int, x: Any) -> bytes:
        if isinstance(x, str):
            return record(0x204, "4HB", row, column, 0, len(x), 0, text=x)
        number, shown = x if isinstance(x, tuple) else (x, "General")
        return record(0x203, "3Hd", row, column, XLS_FORMATS.index(shown), number)

    def entry(name: str, kind: int, child: int, start: int, size: int) -> bytes:
        text = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", text, len(text), kind, 1, -1, -1, child, start, size)

    book, sheet = (record(0x809, "HH12x", 0x600, kind) for kind in (5, 16))
    book += record(0x22, "H", epoch == 1904)
    for key, shown in enumerate(XLS_FORMATS, 164):
        book += record(0x41E, "HHB", key, len(shown), 0, text=shown)
    for key, _ in enumerate(XLS_FORMATS, 164):
        book += record(0xE0, "3H14x", 0, key, 0xFFF4)
    book += record(0x85, "IHBB", len(book) + 17, 0, 1, 0, text="S") + record(10)
    if hidden_column:
        sheet += record(0x7D, "5H2x", hidden_column - 1, hidden_column - 1, 2000, 0, 1)
    if hidden_row:
        sheet += record(0x208, "H4xH4xI", hidden_row - 1, 255, 0x20)
    cells = (cell(r, c, x) for r, row in enumerate(rows) for c, x in enumerate(row))
    stream = b"".join([book, sheet, *cells, record(10)]).ljust(4096, b"\0")
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i109i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0, *[-1] * 108
    )
    chain = struct.pack("<128i", -3, -2, *range(3, 10), -2, *[-1] * 118)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return head + chain + folder.ljust(512, b"\0") + stream


def ods_content(rows: Rows, hidden_row: int = 0, hidden_column: int = 0) -> bytes:
    """A number may have the text that shows it. A text with = in front is a formula alone."""

    def cell(x: Any) -> str:
        if isinstance(x, str) and x.startswith("="):
            return f'<table:table-cell table:formula="of:{x}"/>'
        number, shown = x if isinstance(x, tuple) else (x, x)
        kind = '"string"' if isinstance(x, str) else f'"float" office:value="{number}"'
        text = f"<text:p>{shown}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    columns = (
        f'<table:table-column table:number-columns-repeated="{hidden_column - 1}"/>'
        '<table:table-column table:visibility="collapse"/>'
    ) * bool(hidden_column)
    body = "".join(
        "<table:table-row" + ' table:visibility="filter"' * (number == hidden_row) + ">"
        f"{''.join(map(cell, row)) or '<table:table-cell/>'}</table:table-row>"
        for number, row in enumerate(rows, 1)
    )
    spaces = " ".join(f'xmlns:{x}="{_OASIS}:{x}:1.0"' for x in ("office", "table", "text"))
    return (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="S">{columns}{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    ).encode()


def ods(content: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    return packed.getvalue()


def sas7bdat(names: Sequence[str], rows: Rows, dates: Collection[str] = ()) -> bytes:
    """A page that describes the variables, and one of rows. Names and values take 8 bytes each."""
    count, texts = len(names), b"".join(x.encode().ljust(8) for x in ["DATE", *names])

    def listing(signature: int, items: bytes) -> bytes:
        return struct.pack("<iH6x", signature, len(items) + 8) + items + bytes(8)

    kinds = [1 + isinstance(x, str) for x in rows[0]]
    parts = [
        struct.pack("<I16x2I8xI440x", 0xF7F7F7F7, 8 * count, len(rows), count),
        struct.pack("<2I4x", 0xF6F6F6F6, count),
        listing(-3, texts),
        listing(
            -1, b"".join(struct.pack("<3H2x", 0, 16 + 8 * i, len(x)) for i, x in enumerate(names))
        ),
        listing(-4, b"".join(struct.pack("<2I2xBx", 8 * i, 8, x) for i, x in enumerate(kinds))),
        *(struct.pack("<i30x3H12x", -1026, 0, 8, 4 * (name in dates)) for name in names),
    ]
    pointers, end = b"", _SAS_PAGE
    for part in parts:
        pointers += struct.pack("<2I4x", end := end - len(part), len(part))
    described = struct.pack("<16x3H2x", 0, len(parts), len(parts)) + pointers
    values = (
        x.encode().ljust(8) if isinstance(x, str) else struct.pack("<d", x)
        for row in rows
        for x in row
    )
    head = struct.pack("<32s5xBxc30xB13x8s", _SAS_MAGIC, 1, b"1", 20, b"SAS FILE")
    # Made and changed in 2023. On Windows, pyreadstat cannot read a time before 1970.
    head += struct.pack("<72x2d16x3I8x8s", 2e9, 2e9, _SAS_PAGE, _SAS_PAGE, 2, b"9.0401M0")
    pages = [
        head,
        described.ljust(end, b"\0") + b"".join(reversed(parts)),
        struct.pack("<16x3H2x", 0x100, len(rows), 0) + b"".join(values),
    ]
    return b"".join(page.ljust(_SAS_PAGE, b"\0") for page in pages)
