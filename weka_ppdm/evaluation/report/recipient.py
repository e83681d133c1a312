"""The page that goes with a release. It is given nothing that the recipient does not get."""

from collections.abc import Sequence
from typing import NamedTuple

from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.report.codebook import codebook
from weka_ppdm.evaluation.report.page import render
from weka_ppdm.evaluation.report.record import File


class ReleasedFile(NamedTuple):
    file: File
    # With its Guarantees.
    table: Table


def recipient_report(files: Sequence[ReleasedFile], purpose: str) -> str:
    tables = [
        {
            "output": file,
            "rows": len(table),
            "attributes": len(table.header.names),
            "guarantees": table.guarantees,
            "codebook": codebook(table),
        }
        for file, table in files
    ]
    seeded = any(one.seeded for _, table in files for one in table.guarantees)
    return render("recipient.html", tables=tables, purpose=purpose, seeded=seeded)
