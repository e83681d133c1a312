"""What a plan keeps of its releases, so that people look in the next as they did before."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from weka_ppdm.data.columns import Column, Columns, Floats
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, codes_among
from weka_ppdm.methods.anonymity.levels import Level
from weka_ppdm.support.errors import DataError

FORMAT_VERSION = 1
_METHOD = "plan"

Item = TypeVar("Item")


@dataclass(frozen=True)
class Recoding:
    """The level that generalise chose for an attribute. A value that it never saw is missing."""

    # The attribute's own labels, which the spans number.
    source: Sequence[str]
    labels: Sequence[str]
    spans: Sequence[Sequence[float]]

    def applied(self, attribute: Attribute, column: Column) -> Typed:
        if attribute.kind is Kind.NOMINAL:
            column = codes_among(self.source, attribute, column)
        codes = Level("", self.labels, np.array(self.spans).reshape(-1, 3)).codes(column)
        shown = Attribute(attribute.name, Kind.NOMINAL, tuple(self.labels), labels_inferred=True)
        return shown, np.where(codes < 0, np.nan, codes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed:
    """Everyone who was ever released."""

    keys: Sequence[str]
    # For each, a bit for every release that they were in.
    histories: Sequence[int]
    # Their quasi-identifiers as they were first released, and as the steps then got them.
    shown: Table
    given: Table
    recodings: Mapping[str, Recoding]
    # Of the steps.
    guarantees: Sequence[Guarantee]


@dataclass(frozen=True)
class Entry:
    """One release, by the SHA-256 of each input and output."""

    inputs: Sequence[str]
    outputs: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanState:
    """As secret as the raw data. It is stored as a method's state is."""

    placed: Placed
    # What in the plan decides how people look.
    settings: str
    key_fingerprint: str | None
    releases: Sequence[Entry]

    def to_bytes(self) -> bytes:
        placed = self.placed
        described = {
            "version": FORMAT_VERSION,
            "settings": self.settings,
            "key": self.key_fingerprint,
            "releases": list(map(asdict, self.releases)),
            "keys": list(placed.keys),
            "histories": list(placed.histories),
            "given": placed.given.header.to_dict(),
            "recodings": {name: asdict(one) for name, one in placed.recodings.items()},
            "guarantees": [one.to_dict() for one in placed.guarantees],
        }
        arrays = {"shown": placed.shown.to_numpy().T, "given": placed.given.to_numpy().T}
        return State(_METHOD, described, placed.shown.header, arrays).to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes, path: Path) -> "PlanState":
        state = State.from_bytes(content, f"The state {path}")
        try:
            if state.method == _METHOD and state.options["version"] > FORMAT_VERSION:
                raise DataError(f"{path} comes from a newer weka-ppdm. Upgrade to use it.")
            return cls._from(state, state.options)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            if isinstance(error, DataError):
                raise
            raise DataError(
                f"{path} is damaged, or is not the state of a plan. Name another file, or put its "
                "backup in its place."
            ) from error

    @classmethod
    def _from(cls, state: State, described: Mapping[str, Any]) -> "PlanState":
        placed = Placed(
            keys=_list_of(str, described["keys"]),
            histories=_list_of(int, described["histories"]),
            shown=_table(state.header, state.shown),
            given=_table(Header.from_dict(described["given"]), state.given),
            recodings={name: _recoding(**one) for name, one in described["recodings"].items()},
            guarantees=list(map(Guarantee.from_dict, described["guarantees"])),
        )
        releases = [
            Entry(_list_of(str, one["inputs"]), _list_of(str, one["outputs"]))
            for one in described["releases"]
        ]
        counts = {len(placed.keys), len(set(placed.keys)), len(placed.histories)}
        counts |= {len(placed.shown), len(placed.given)}
        if len(counts) > 1 or min(placed.histories, default=0) < 0 or not releases:
            raise ValueError("its parts do not agree")
        return cls(
            placed=placed,
            settings=described["settings"],
            key_fingerprint=described["key"],
            releases=releases,
        )


def _table(header: Header, columns: Floats) -> Table:
    for attribute, column in zip(header.attributes, columns, strict=True):
        if attribute.kind is Kind.NOMINAL and (column >= len(attribute.labels)).any():
            raise ValueError("a label is gone")
    return Table(header, Columns.of(list(columns)))


def _recoding(source: object, labels: object, spans: Sequence[Sequence[float]]) -> Recoding:
    names, rows = _list_of(str, labels), np.array(spans, float).reshape(-1, 3)
    if not np.isin(rows[:, 2], range(len(names))).all():
        raise ValueError("a label is gone")
    return Recoding(_list_of(str, source), names, rows.tolist())


def _list_of(kind: type[Item], stored: object) -> list[Item]:
    if not (isinstance(stored, list) and all(isinstance(one, kind) for one in stored)):
        raise TypeError(stored)
    return stored
