"""Audit a file as an outsider would see it."""

from pathlib import Path

from weka_ppdm.evaluation.audit import Audit, audit
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.sheets.declared import type_entries
from weka_ppdm.header import Selection
from weka_ppdm.table import Table
from weka_ppdm.workflows.reading import Reading, naming


def audit_file(
    path: Path, reading: Reading, quasi: Selection, sensitive: Selection | None = None
) -> Audit:
    as_text = infers_types(path) and reading.options.header is None
    table = _as_written(path, reading, sensitive) if as_text else reading.read(path)
    with naming(path):
        return audit(table, quasi, sensitive)


def _as_written(path: Path, reading: Reading, sensitive: Selection | None) -> Table:
    """A sheet's cells as text, since an outsider can tell 30 from 30.0, and a * is no mistake.

    Only a sensitive attribute needs its type, which says how far apart its values are.
    """
    given = dict(type_entries(reading.options.types or {}))
    table = reading.typed({"first-last": "nominal"} | given).read(path)
    if sensitive is None:
        return table
    with naming(path):
        secret = table.header.names_at(table.header.find(sensitive))
    others = {name: "nominal" for name in table.header.names if name not in secret}
    return reading.typed(others | given).read(path)
