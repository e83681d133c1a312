"""A hierarchy as a file that can be edited, in ARX's format."""

import csv
import io
from collections.abc import Sequence

import polars as pl

from weka_ppdm.formats.sheets.texts import guarded


def hierarchy_bytes(levels: Sequence[Sequence[str]]) -> bytes:
    """`levels` has the values, and then each one's name at every level."""
    text = io.StringIO()
    columns = [guarded(pl.Series(names, dtype=pl.String)) for names in levels]
    csv.writer(text, delimiter=";", lineterminator="\n").writerows(zip(*columns, strict=True))
    # With the mark, a spreadsheet opens it as UTF-8.
    return text.getvalue().encode("utf-8-sig")
