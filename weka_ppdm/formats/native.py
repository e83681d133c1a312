"""Files that ReadStat and calamine parse, in a process of their own, since damage can crash them.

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


class UnparsedError(Exception):
    """Its text is empty if the cause is damage."""


def parsed(kind: str, content: bytes, encoding: str | None = None) -> Any:
    """`kind` is "workbook", or the ending of one of pyreadstat's readers."""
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


def _workbook(content: bytes) -> Any:
    """Each worksheet's title, whether it is shown, and its rows."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for at, one in enumerate(book.sheets_metadata):
        if one.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_index(at)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > _MOST_CELLS:
                return f"is over the limit of {_MOST_CELLS:,} cells. Save it as CSV."
            rows = sheet.to_python(skip_empty_area=False)
            sheets.append((one.name, one.visible == SheetVisibleEnum.Visible, rows))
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
    variables = []
    for name, values in columns.items():
        labels = about.variable_value_labels.get(name, {})
        is_text, tagged = about.readstat_variable_types[name] == "string", False
        if is_text:
            column = np.array([text or None for text in values], object)
        else:
            # Stata's .a and SAS's .A come as letters.
            tagged = name in about.missing_user_values
            numbers = [None if isinstance(x, str) else x for x in values] if tagged else values
            column = np.array(numbers, float)
        variables.append(
            {
                "name": name or "",
                "description": about.column_names_to_labels.get(name) or "",
                "display": about.original_variable_types.get(name) or "",
                "values": column,
                "labels": {k: v for k, v in labels.items() if isinstance(k, str) == is_text},
                "missing": [(x["lo"], x["hi"]) for x in about.missing_ranges.get(name, ())],
                "tagged": tagged,
            }
        )
    return variables or ""


def _limit(size: int) -> None:
    """Damage may ask for any memory or time, and a core dump would hold the rows."""
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, 30 + size // 50_000),
            (resource.RLIMIT_DATA, (2 << 30) + 500 * size),
        ):
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))


def _main(kind: str, encoding: str) -> None:
    content = sys.stdin.buffer.read()
    _limit(len(content))
    # What a library prints must not mix with the answer.
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        try:
            is_book = kind == "workbook"
            result = _workbook(content) if is_book else _variables(kind, content, encoding or None)
        except ImportError as error:
            result = f"needs {error.name}, which cannot be loaded. Install weka-ppdm again."
        pickle.dump(result, answer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
