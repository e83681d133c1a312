"""Which rows and attributes of a release answer to which of the original."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import PLAIN_KINDS, Header, Kind, Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.variables import Coded
from weka_ppdm.support.errors import DataError, UsageError, notify, quoted

_NOT_MEASURED = "Agreement, distortion, linkage and reconstruction are not measured"


def added_guarantees(original: Table, released: Table) -> tuple[Guarantee, ...]:
    """Those of the methods that came between the two: the original may itself be a release."""
    inherited = len(original.guarantees)
    if released.guarantees[:inherited] == original.guarantees:
        return released.guarantees[inherited:]
    return released.guarantees


def grouped(guarantees: Sequence[Guarantee]) -> set[str]:
    """The attributes in which rows were made alike, whether or not that k still holds."""
    counted = [one for one in guarantees if one.privacy_model.claimed.counted]
    return {name for one in counted for name in one.protected}


def nominal_class(header: Header) -> str | None:
    if (index := header.class_index) is None or header.attributes[index].kind is not Kind.NOMINAL:
        return None
    return header.names[index]


def clustered_attributes(
    original: Header, release: Coded, protected: Collection[str] | None, selection: Selection | None
) -> tuple[str, ...]:
    """Of what SimpleKMeans can see, less the class: the selected, else protected, else all."""
    target = nominal_class(original)
    shared = [name for name, one in release.variables.items() if one.kind in PLAIN_KINDS]
    if selection is None:
        chosen = set(shared if protected is None else protected) - {target}
        return tuple(name for name in shared if name in chosen)
    wanted = tuple(
        x for x in original.names_at(original.find(selection, PLAIN_KINDS)) if x != target
    )
    if absent := [name for name in wanted if name not in release.variables]:
        raise DataError(f"The release has no attribute {quoted(absent[0])} of that type.")
    if not wanted:
        raise DataError("None of the chosen attributes can be clustered. Choose at least one.")
    return wanted


class Pairing(NamedTuple):
    """The original row of each released row, or else why there is none."""

    source_rows: Integers | None
    why_not: str | None = None


def paired(original: Table, release: Table | Release, *, aligned: bool, direct: bool) -> Pairing:
    """`direct` says that a Release's `source_rows` count the original's rows, through any chain."""
    released = release.table if isinstance(release, Release) else release
    guarantees = added_guarantees(original, released)
    if makers := [one.method for one in guarantees if not one.paired]:
        why = f"{quoted(makers[0])} makes new rows, which stand for no original row"
        if aligned:
            raise UsageError(f"The rows cannot be aligned: {why}. Leave out --aligned.")
        notify(f"{_NOT_MEASURED}: {why}.")
        return Pairing(None, why)
    # A method maps its rows only to its own input.
    mapped = direct or all(guarantee.order_kept for guarantee in guarantees[:-1])
    if isinstance(release, Release) and release.source_rows is not None and mapped:
        if release.source_rows.max() >= len(original):
            raise DataError(
                f"The release was made from more rows than the original's {len(original):,}. "
                "Evaluate it against the table that it was made from."
            )
        return Pairing(release.source_rows)
    reordering = [guarantee.method for guarantee in guarantees if not guarantee.order_kept]
    suppressing = [guarantee.method for guarantee in guarantees if guarantee.suppressed]
    if not aligned and len(original) > len(released) and suppressing:
        why = f"{quoted(suppressing[0])} merged or suppressed rows"
        notify(f"{_NOT_MEASURED}: {why}. protect --evaluate measures them.")
        return Pairing(None, why)
    if aligned or (guarantees and not reordering):
        if len(original) != len(released):
            raise DataError(
                f"The original has {len(original):,} rows and the release {len(released):,}, "
                "so their rows cannot be paired. Check that the two belong together."
            )
        return Pairing(np.arange(len(original)))
    why = (
        f"{quoted(reordering[0])} did not keep the order of the rows"
        if reordering
        else "the release has no Guarantee of its own that says the order of the rows was kept"
    )
    notify(
        f"{_NOT_MEASURED}: {why}. If row for row the two do match, say so with --aligned "
        "(aligned=True in Python)."
    )
    return Pairing(None, why)
