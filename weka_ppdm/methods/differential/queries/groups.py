"""Public groups of rows. Their keys never come from the rows, and a row is in one at most."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Integers
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.methods.differential.queries import values
from weka_ppdm.privacy import public
from weka_ppdm.support.errors import UsageError, quoted, suggestion

Bins = str | int | Sequence[Any] | Mapping[str, int | Sequence[Any]]

BINS_FORM = "EDGE:EDGE:... or a number of equal bins, for all attributes or as NAME=...,NAME=..."
USUAL_BINS = 10
MOST_GROUPS = 100_000
_BINS_HELP = (
    "Public bins of numbers, as age=0:18:65:120, or how many to cut the bounds into. By "
    f"default, {USUAL_BINS}."
)
_ENTRY = re.compile(r"(?:([^=]*[^=\s])\s*=)?([^=,]+)")


@dataclass(frozen=True, eq=False)
class Key:
    index: int
    name: str
    labels: tuple[str, ...]
    # Each value's index in `labels`, or their number if it is missing or fits none.
    places: Callable[[Column], Integers]
    # Of bins: one more than `labels`.
    edges: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Groups:
    keys: Sequence[Key]
    where: Callable[[Table], Booleans] | None

    @property
    def count(self) -> int:
        return math.prod(len(key.labels) + 1 for key in self.keys)

    def labels(self) -> list[dict[str, str | None]]:
        """For each group, its label of each key. None is the rest: missing, or in no other."""
        names = [key.name for key in self.keys]
        combinations = itertools.product(*((*key.labels, None) for key in self.keys))
        return [dict(zip(names, labels, strict=True)) for labels in combinations]

    def members(self, table: Table) -> Integers:
        """Each row's group, or -1 if the filter leaves it out."""
        members = np.zeros(len(table), np.int64)
        for key in self.keys:
            members = members * (len(key.labels) + 1) + key.places(table.columns[key.index])
        return members if self.where is None else np.where(self.where(table), members, -1)


def bins_option(help: str = _BINS_HELP) -> Any:
    return option(help, default=None, canonical=bins_text, takes=BINS_FORM)


def keys_for(
    header: Header,
    indices: Sequence[int],
    *,
    labels: public.Labels | None,
    bins: Bins | None,
    bounds: public.Bounds | None,
) -> list[Key]:
    given_labels = public.labels_for(labels, header)
    given_bins = {} if bins is None else _parsed_bins(bins_text(bins))
    for name in filter(None, given_bins):
        if name not in header.positions:
            hint = suggestion(name, header.names)
            raise UsageError(f"There is no attribute {quoted(name)} to give bins for. {hint}")
        header.find([name], ORDERED)
    binned = header.names_at(set(indices) & set(header.of_kind(*ORDERED)))
    if "" in given_bins and given_bins.keys() >= set(binned):
        raise UsageError(f"No group would use the bins that have no name. Give {BINS_FORM}.")
    keys = []
    for index in indices:
        attribute = header.attributes[index]
        if attribute.kind in TEXTS:
            keys.append(_labelled(index, attribute, given_labels.get(attribute.name)))
            continue
        texts = given_bins.get(attribute.name, given_bins.get("", [str(USUAL_BINS)]))
        if len(texts) > 1:
            edges = [values.number_for(attribute, text) for text in texts]
        else:
            low, high = public.bounds_for(bounds, header, [index])[:, 0].tolist()
            edges = _equal_edges(attribute, low, high, int(texts[0]))
        keys.append(_binned(index, attribute, edges))
    return keys


def bins_text(bins: Any) -> str:
    """The one text for bins in any of their forms."""
    if not isinstance(bins, str):
        parts = []
        for name, one in (bins if isinstance(bins, Mapping) else {"": bins}).items():
            text = one if isinstance(one, Integral | str) else ":".join(map(str, one))
            parts.append(f"{name}={text}" if name else str(text))
        bins = ",".join(parts)
    _parsed_bins(bins)
    return str(bins)


def _parsed_bins(text: str) -> dict[str, list[str]]:
    """By name, with "" for the attributes that are not named: the edges, or else their number."""
    parsed = {}
    for entry in text.split(","):
        if not (match := _ENTRY.fullmatch(entry.strip())) or (name := match[1] or "") in parsed:
            raise ValueError(text)
        parsed[name] = match[2].split(":")
        if len(parsed[name]) == 1 and not 1 <= int(match[2]) < MOST_GROUPS:
            raise ValueError(text)
    return parsed


def _labelled(index: int, attribute: Attribute, given: tuple[str, ...] | None) -> Key:
    name = quoted(attribute.name)
    if given is None and not values.has_public_labels(attribute):
        raise UsageError(
            f"The values of {name} come from the rows, so they are not public and cannot name "
            f"groups. Give them with labels ({public.LABELS_FORM})."
        )
    labels = attribute.labels if given is None else given
    if len(set(labels)) < len(labels):
        raise UsageError(f"A label of {name} is given twice.")
    return Key(
        index, attribute.name, labels, lambda column: values.places_among(labels, attribute, column)
    )


def _equal_edges(attribute: Attribute, low: float, high: float, bins: int) -> list[float]:
    if math.isnan(low):
        raise UsageError(
            f"{quoted(attribute.name)} needs public bins. Give their edges with bins, as in "
            "0:18:65:120, or give bounds to be cut into equal ones."
        )
    # In decimals, so that a value of 0.3 is in the bin that starts at 0.3.
    start, end = Fraction(repr(low)), Fraction(repr(high))
    return [float(start + (end - start) * step / bins) for step in range(bins + 1)]


def _binned(index: int, attribute: Attribute, edges: list[float]) -> Key:
    if not all(low < high for low, high in itertools.pairwise(edges)):
        raise UsageError(f"The edges of the bins of {quoted(attribute.name)} must rise.")
    texts = [values.text_for(attribute, edge) for edge in edges]
    labels = [f"[{low}, {high})" for low, high in itertools.pairwise(texts)]
    labels[-1] = f"{labels[-1][:-1]}]"
    inner = np.array(edges[1:-1])

    def places(column: Column) -> Integers:
        inside = (column >= edges[0]) & (column <= edges[-1])
        return np.where(inside, np.searchsorted(inner, column, side="right"), len(labels))

    return Key(index, attribute.name, tuple(labels), places, tuple(edges))
