"""What each attribute of a released table holds. It shows no value that only a few rows have."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Column, Floats, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Kind
from weka_ppdm.data.interchange.values import instants_of
from weka_ppdm.data.table import Table

MOST_ATTRIBUTES = 200
FEWEST_ROWS = 10
_MOST_LABELS = 30
# Text with more values is a code or a key, and not a list of labels.
_MOST_VALUES = 1_000
_LEADING_NUMBER = re.compile(r"[<\[]?(-?[0-9]{1,15}(?:\.[0-9]+)?)")
# A pseudonym, or a key like it.
_KEY = re.compile(r"p[a-z2-7]{16}|(?=.*[0-9])[0-9A-Za-z_-]{12,}")


@dataclass(frozen=True)
class CodebookEntry:
    name: str
    kind: str
    missing: int
    distinct: int | None = None
    # The commonest, each with its rows.
    labels: Sequence[tuple[str, int]] = ()
    # Round ends between which at least four fifths of the values lie.
    bulk: tuple[str, str] | None = None


def codebook(table: Table) -> list[CodebookEntry]:
    """It depends on the values alone: not on their order, nor on labels that no row has."""
    shown = table.header.attributes[:MOST_ATTRIBUTES]
    return [_entry(attribute, table.columns[at]) for at, attribute in enumerate(shown)]


def _entry(attribute: Attribute, column: Column) -> CodebookEntry:
    known = column[is_known(column)]
    name, missing = attribute.name, len(column) - len(known)
    if attribute.kind is Kind.RELATIONAL:
        return CodebookEntry(name, "nested rows", missing)
    if attribute.kind in ORDERED:
        is_date = attribute.kind is Kind.DATE
        finite = known[np.isfinite(known)]
        bulk = _bulk(finite, is_date) if len(finite) >= 2 * FEWEST_ROWS else None
        return CodebookEntry(
            name, "date" if is_date else "number", missing, len(np.unique(known)), (), bulk
        )
    if attribute.kind is Kind.NOMINAL:
        sizes = np.bincount(known.astype(np.int64)).tolist()
        rows = {label: size for label, size in zip(attribute.labels, sizes, strict=False) if size}
    else:
        rows = Counter(known.tolist())
    if len(rows) > _MOST_VALUES or all(map(_KEY.fullmatch, rows)):
        return CodebookEntry(name, "text", missing, len(rows))
    common = sorted((-size, label) for label, size in rows.items() if size >= FEWEST_ROWS)
    labels = sorted(((label, -size) for size, label in common[:_MOST_LABELS]), key=_place)
    return CodebookEntry(name, "text", missing, len(rows), labels)


def _place(counted: tuple[str, int]) -> tuple[float, str]:
    """Bands stand in the order of their numbers."""
    number = _LEADING_NUMBER.match(counted[0])
    return float(number[1]) if number else np.inf, counted[0]


def _bulk(values: Floats, is_date: bool) -> tuple[str, str]:
    low, high = np.quantile(values, 0.1, method="lower"), np.quantile(values, 0.9, method="higher")
    if is_date:
        first, last = instants_of(np.array([low, high])).astype("M8[Y]")
        return str(first), str(last)
    step = 10.0 ** np.floor(np.log10(high / 2 - low / 2 or 1) - 0.5)
    step = step if (values % 1).any() else max(step, 1)
    return f"{np.floor(low / step) * step:z.12g}", f"{np.ceil(high / step) * step:z.12g}"
