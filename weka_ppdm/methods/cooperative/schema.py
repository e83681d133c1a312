"""The public shape of the parties' rows: attributes with their labels or bins, and the class."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

Codes = NDArray[np.int32]


@dataclass(frozen=True)
class Feature:
    """An attribute as the tree sees it. The code after its last label's means missing."""

    name: str
    kind: Kind
    labels: tuple[str, ...]
    # Of a number or a date: where each bin but the first starts. The outer bins have no end.
    cuts: tuple[float, ...] = ()

    @property
    def branches(self) -> int:
        return len(self.labels) + 1

    def codes(self, attribute: Attribute, column: Column, *, strict: bool) -> Codes:
        if attribute.kind not in (TEXTS if self.kind is Kind.NOMINAL else (self.kind,)):
            raise DataError(f"{quoted(self.name)} is {attribute.kind}, not {self.kind}.")
        if self.kind is not Kind.NOMINAL:
            bins = np.searchsorted(self.cuts, column, side="right")
            return np.where(np.isnan(column), len(self.labels), bins).astype(np.int32)
        codes = public.places_among(self.labels, attribute, column).astype(np.int32)
        rest = column[codes == len(self.labels)]
        if attribute.kind is Kind.NOMINAL:
            rest = [attribute.labels[int(code)] for code in np.unique(rest[~np.isnan(rest)])]
        if unknown := sorted(set(rest) - {None}):
            problem = f"{quoted(self.name)} has {listed(unknown, 3)}, which the header lacks"
            if strict:
                raise DataError(f"{problem}. Correct the rows, or agree on another header.")
            notify(f"{problem}, so that counts as missing.")
        return codes

    def to_dict(self) -> dict[str, Any]:
        cuts, labels = list(self.cuts), list(self.labels)
        return {"name": self.name, "kind": self.kind.value, "labels": labels, "cuts": cuts}

    @classmethod
    def from_dict(cls, stored: Any) -> "Feature":
        match stored:
            case {"name": str(name), "kind": kind, "labels": [*labels], "cuts": [*cuts]} if (
                kind in ("nominal", "numeric", "date")
                and all(isinstance(label, str) for label in labels)
                and 0 < len(labels) == len(set(labels))
                and len(cuts) == (0 if kind == "nominal" else len(labels) - 1)
                and all(isinstance(cut, int | float) and abs(cut) < 1e308 for cut in cuts)
                and all(low < high for low, high in pairwise(cuts))
            ):
                return cls(name, Kind(kind), tuple(labels), tuple(map(float, cuts)))
        raise DataError("An attribute needs a name, a kind, its labels, and rising cuts for bins.")


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    target: Feature

    @classmethod
    def of(
        cls, header: Header, binning: Binning = Binning(), labels: public.Labels | None = None
    ) -> "Schema":
        """Labels that were read from rows are refused, unless `labels` gives public ones."""
        if (target := header.class_index) is None or target in header.of_kind(*ORDERED):
            raise UsageError(
                "A tree needs a nominal class. Name one with class. If it is read as numbers, "
                "make it nominal, as with --types."
            )
        if len(header.attributes) < 2:
            raise DataError("A tree needs an attribute besides the class.")
        header.find(header.names, (*ORDERED, *TEXTS))
        indices = range(len(header.attributes))
        features = []
        for key in binning.keys_for(header, indices, labels):
            kind = header.attributes[key.index].kind if key.edges else Kind.NOMINAL
            if not key.labels:
                raise DataError(f"{quoted(key.name)} has no label. Drop it.")
            features.append(Feature(key.name, kind, key.labels, key.edges[1:-1]))
        classes = features.pop(target)
        return cls(tuple(features), classes)

    @property
    def classes(self) -> int:
        return len(self.target.labels)

    def coded(self, table: Table, *, strict: bool = True) -> Codes:
        """Features x rows. Attributes are found by name and labels by text, in any order."""
        return np.array([_codes(one, table, strict) for one in self.features], np.int32)

    def classes_of(self, table: Table, *, strict: bool = True) -> Codes:
        return _codes(self.target, table, strict)

    def to_dict(self) -> dict[str, Any]:
        return {
            "attributes": [feature.to_dict() for feature in self.features],
            "class": self.target.to_dict(),
        }

    @classmethod
    def from_dict(cls, stored: Any) -> "Schema":
        match stored:
            case {"attributes": [_, *_] as attributes, "class": {"kind": "nominal"} as target}:
                features = tuple(map(Feature.from_dict, [*attributes, target]))
                if len({feature.name for feature in features}) == len(features):
                    return cls(features[:-1], features[-1])
        raise DataError("A header needs attributes with different names, and a nominal class.")


def _codes(feature: Feature, table: Table, strict: bool) -> Codes:
    if (index := table.header.positions.get(feature.name)) is None:
        raise DataError(f"The rows lack the attribute {quoted(feature.name)}.")
    return feature.codes(table.header.attributes[index], table.columns[index], strict=strict)
