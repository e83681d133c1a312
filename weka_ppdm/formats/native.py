"""Files that ReadStat, calamine and xlrd parse, in a process that damage may crash or stall.

That process runs this file alone, so it imports nothing of the package.
"""

import io
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

MOST_VALUES = 200_000_000
_MOST_VALUES_FOR_A_BYTE = 1_000
_MOST_CELLS = 30_000_000
_TOO_MANY_CELLS = f"is over the limit of {_MOST_CELLS:,} cells. Save it as CSV."
_TRANSPORT_ROWS = b"HEADER RECORD*******OBS"


class UnparsedError(Exception):
    """Its text is empty if the cause is damage."""


def parsed(kind: str, content: bytes, encoding: str | None = None) -> Any:
    """`kind` is "xls", "ods", or the ending of one of pyreadstat's readers."""
    done = subprocess.run(
        [sys.executable, "-P", __file__, kind, encoding or ""],
        input=content,
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    result = "" if done.returncode else pickle.loads(done.stdout)
    if isinstance(result, str):
        raise UnparsedError(result)
    return result


def answer(kind: str, content: bytes, encoding: str | None) -> Any:
    """What the other process works out. A text is a refusal."""
    try:
        if kind == "xls":
            return _xls_sheets(content, encoding)
        return _ods_sheets(content) if kind == "ods" else _variables(kind, content, encoding)
    except ImportError as error:
        return f"needs {error.name}, which cannot be loaded. Install weka-ppdm again."


def _xls_sheets(content: bytes, encoding: str | None) -> Any:
    """A number comes with its format, and with whether that makes it a date."""
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, encoding_override=encoding
    )
    if sum(sheet.nrows * sheet.ncols for sheet in book) > _MOST_CELLS:
        return _TOO_MANY_CELLS
    formats = {at: book.format_map[xf.format_key].format_str for at, xf in enumerate(book.xf_list)}

    def value(cell: Any) -> Any:
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return cell.value, formats.get(cell.xf_index) or "", cell.ctype == xlrd.XL_CELL_DATE
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    return [
        {
            "title": sheet.name,
            "shown": not sheet.visibility,
            "rows": [list(map(value, row)) for row in sheet.get_rows()],
            "hidden_rows": {
                at + 1 for at, row in sheet.rowinfo_map.items() if row.hidden or not row.height
            },
            "hidden_columns": [
                at for at, column in sheet.colinfo_map.items() if column.hidden or not column.width
            ],
            "epoch": 1904 if book.datemode else 1900,
        }
        for sheet in book
    ] or ""


def _ods_sheets(content: bytes) -> Any:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for at, one in enumerate(book.sheets_metadata):
        if one.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_index(at)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > _MOST_CELLS:
                return _TOO_MANY_CELLS
            rows = sheet.to_python(skip_empty_area=False)
            shown = one.visible == SheetVisibleEnum.Visible
            sheets.append({"title": one.name, "shown": shown, "rows": rows})
    return sheets or ""


def _variables(kind: str, content: bytes, encoding: str | None) -> Any:
    """The fields of each `ParsedVariable`."""
    import numpy as np
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    options = {"output_format": "dict", "disable_datetime_conversion": True, "encoding": encoding}
    _, about = read(io.BytesIO(content), metadataonly=True, **options)
    claimed = (about.number_rows or 0) * about.number_columns
    if claimed > _MOST_VALUES_FOR_A_BYTE * len(content):
        return ""
    if claimed > MOST_VALUES:
        return f"is over the limit of {MOST_VALUES:,} values. Export it as CSV."
    columns, about = read(
        io.BytesIO(content), **options, **({} if kind == "xport" else {"user_missing": True})
    )
    first_bytes = _first_bytes(content, about) if kind == "xport" else {}
    variables = []
    for name, values in columns.items():
        labels = about.variable_value_labels.get(name, {})
        is_text, tags = about.readstat_variable_types[name] == "string", None
        if is_text:
            column = np.array([text or None for text in values], object)
        elif name in about.missing_user_values:
            # Stata's .a and SAS's .A come as letters.
            tags = np.array([ord(x) if isinstance(x, str) else 0 for x in values], np.uint8)
            column = np.array([None if isinstance(x, str) else x for x in values], float)
        else:
            column = np.array(values, float)
            if (first := first_bytes.get(name)) is not None:
                tags = first * (np.isnan(column) & (first != ord(".")))
        variables.append(
            {
                "name": name or "",
                "description": about.column_names_to_labels.get(name) or "",
                "display": about.original_variable_types.get(name) or "",
                "values": column,
                "labels": {k: v for k, v in labels.items() if isinstance(k, str) == is_text},
                "missing": [(x["lo"], x["hi"]) for x in about.missing_ranges.get(name, ())],
                "tags": tags,
            }
        )
    return variables or ""


def _first_bytes(content: bytes, about: Any) -> Any:
    """Of each value in a transport file. They tell .A from .B, which pyreadstat does not."""
    import numpy as np

    at, firsts = content.index(_TRANSPORT_ROWS) + 80, {}
    row_bytes = sum(about.variable_storage_width.values())
    if content[at + row_bytes * about.number_rows :].strip(b" \0\x1a"):
        raise ValueError("it ends within a row")
    for name, width in about.variable_storage_width.items():
        firsts[name] = np.frombuffer(content, np.uint8)[at::row_bytes][: about.number_rows]
        at += width
    return firsts


def limit(size: int) -> None:
    """Damage may ask for any memory or time, and a core dump would hold the rows."""
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, 30 + size // 50_000),
            (resource.RLIMIT_DATA, (2 << 30) + 500 * size),
        ):
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def _main(kind: str, encoding: str) -> None:
    content = sys.stdin.buffer.read()
    limit(len(content))
    # What a library prints must not mix with the answer.
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        pickle.dump(answer(kind, content, encoding or None), pipe)


if __name__ == "__main__":
    _main(*sys.argv[1:])
