"""The files of SPSS, Stata, SAS, old Excel and OpenDocument."""

from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from scripts.fuzz import handmade, parser_process
from scripts.fuzz.tables import check_arff_holds
from scripts.fuzz.target import Target, no_refusal, saved
from weka_ppdm.formats.io import SUFFIXES, read, write
from weka_ppdm.workflows.audit import as_seen
from weka_ppdm.workflows.reading import Reading

_LABELS = {"ill": {0: "no", 1: "yes", 9: "Refused"}, "age": {99: "Don't know"}}
_COLUMNS = {
    "age": [31.5, 99, None, -1],
    "ill": [0, 1, 9, None],
    "town": ["Paris", "", "Köln", "Paris"],
    "born": [date(1994, 2, 28), None, date(1950, 1, 1), date(2001, 5, 6)],
    "seen": [datetime(2020, 1, 2, 3, 4, 5)] * 4,
}


def _check(suffix: str, content: bytes) -> None:
    path = saved(f"input{suffix}", content)
    with parser_process.kept():
        check_arff_holds(rows := read(path))
        if rows.header.origin.merged:
            with no_refusal():
                assert as_seen(path, Reading(), None).row_count == len(rows)
        if suffix in SUFFIXES:
            write(rows, f"copy{suffix}", force=True)
            with no_refusal():
                assert len(read(f"copy{suffix}")) == len(rows)


def _written(ending: str, *variants: dict[str, Any]) -> list[bytes]:
    files = []
    for options in variants:
        writer = getattr(pyreadstat, f"write_{ending}")
        writer(
            pl.DataFrame(_COLUMNS, strict=False), "seed", column_labels={"age": "Age"}, **options
        )
        files.append(Path("seed").read_bytes())
    return files


def _sheet(code: str, day: Any) -> handmade.Rows:
    return [["zip", "town", "pay", "day"], *([(n, code), "Bonn", n / 4, day] for n in (7, 58, 99))]


_SPSS = {"variable_value_labels": _LABELS, "missing_ranges": {"age": [-1], "town": ["x"]}}
TARGETS = {
    "sav": Target(
        partial(_check, ".sav"), lambda: _written("sav", _SPSS, _SPSS | {"row_compress": True})
    ),
    "dta": Target(
        partial(_check, ".dta"),
        lambda: _written(
            "dta", *({"variable_value_labels": _LABELS, "version": x} for x in (12, 14))
        ),
    ),
    "xpt": Target(
        partial(_check, ".xpt"),
        lambda: _written("xport", *({"file_format_version": x} for x in (5, 8))),
    ),
    "sas7bdat": Target(
        partial(_check, ".sas7bdat"),
        lambda: [handmade.sas7bdat(["x", "town", "day"], [[0.5, "a", 9], [2, "b", -9]], ["day"])],
    ),
    "xls": Target(
        partial(_check, ".xls"),
        lambda: [handmade.xls(_sheet("00000", (45000, "yyyy-mm-dd")), 3, 2)],
    ),
    # The input is the content alone, since a changed archive would only fail its checksum.
    "ods": Target(
        lambda content: _check(".ods", handmade.ods(content)),
        lambda: [handmade.ods_content(_sheet("00058", "2024-01-31"), 3, 2)],
    ),
}
