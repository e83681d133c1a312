"""Public keys to group rows by: labels, and bins of numbers. None comes from the rows."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Column, Integers
from weka_ppdm.data.header import ORDERED, TEXTS, Attribute, Header
from weka_ppdm.data.option_text import by_attribute, number_for, text_for
from weka_ppdm.data.options import check_options, option
from weka_ppdm.privacy import public
from weka_ppdm.support.errors import UsageError, quoted

Bins = str | int | Sequence[Any] | Mapping[str, int | Sequence[Any]]

BINS_FORM = "EDGE:EDGE:... or a number of equal bins, for all attributes or as NAME=...,NAME=..."
USUAL_BINS = 10
MOST_GROUPS = 100_000
_COUNT_OR_EDGES = r"[\s\d_+]+|[^=:,]*:[^=,]*"


@dataclass(frozen=True, eq=False)
class Key:
    index: int
    name: str
    labels: tuple[str, ...]
    # Each value's index in `labels`, or their number if it is missing or fits none.
    places: Callable[[Column], Integers]
    # Of bins: one more than `labels`.
    edges: tuple[float, ...] = ()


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


@dataclass(frozen=True, kw_only=True)
class Binning:
    """The options of whatever groups rows by their numbers and dates."""

    bins: Bins | None = option(
        "Public bins of numbers and dates, as age=0:18:65:120, or how many to cut the bounds "
        f"into. By default, {USUAL_BINS}.",
        default=None,
        canonical=bins_text,
        takes=BINS_FORM,
        entry=_COUNT_OR_EDGES,
    )
    bounds: public.Bounds | None = public.bounds_option("Public bounds of numbers and dates.")

    def __post_init__(self) -> None:
        check_options(self)

    def keys_for(
        self,
        header: Header,
        indices: Sequence[int],
        labels: public.Labels | None,
        ranges: Mapping[str, Sequence[float]] | None = None,
    ) -> list[Key]:
        """`ranges` take the place of the bounds, for a caller that knows each attribute's."""
        given_labels = public.labels_for(labels, header)
        given_bins = {} if self.bins is None else _parsed_bins(str(self.bins))
        for name in filter(None, given_bins):
            public.find_named(name, header, "give bins for", ORDERED)
        binned = header.names_at(set(indices) & set(header.of_kind(*ORDERED)))
        if "" in given_bins and given_bins.keys() >= set(binned):
            raise UsageError(f"No group would use the bins that have no name. Give {BINS_FORM}.")
        keys = []
        for index in indices:
            attribute = header.attributes[index]
            if attribute.kind in TEXTS:
                keys.append(labelled_key(index, attribute, given_labels.get(attribute.name)))
                continue
            texts = given_bins.get(attribute.name, given_bins.get("", [str(USUAL_BINS)]))
            if len(texts) > 1:
                edges = [number_for(attribute, text) for text in texts]
            else:
                bounds = public.bounds_for(self.bounds, header, [index])[:, 0].tolist()
                low, high = ranges[attribute.name] if ranges else bounds
                edges = _equal_edges(attribute, low, high, int(texts[0]))
            keys.append(binned_key(index, attribute, edges))
        return keys


def _parsed_bins(text: str) -> dict[str, list[str]]:
    """By name, with "" for the attributes that are not named: the edges, or else their number."""
    parsed = {name: one.split(":") for name, one in by_attribute(text, _COUNT_OR_EDGES).items()}
    if not all(len(texts) > 1 or 1 <= int(texts[0]) < MOST_GROUPS for texts in parsed.values()):
        raise ValueError(text)
    return parsed


def labelled_key(index: int, attribute: Attribute, given: tuple[str, ...] | None) -> Key:
    name = quoted(attribute.name)
    if given is None and not public.has_public_labels(attribute):
        raise public.not_public(attribute)
    labels = attribute.labels if given is None else given
    if len(set(labels)) < len(labels):
        raise UsageError(f"A label of {name} is given twice.")
    return Key(
        index, attribute.name, labels, lambda column: public.places_among(labels, attribute, column)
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


def binned_key(index: int, attribute: Attribute, edges: list[float]) -> Key:
    if not all(low < high for low, high in itertools.pairwise(edges)):
        raise UsageError(f"The edges of the bins of {quoted(attribute.name)} must rise.")
    texts = [text_for(attribute, edge) for edge in edges]
    labels = [f"[{low}, {high})" for low, high in itertools.pairwise(texts)]
    labels[-1] = f"{labels[-1][:-1]}]"
    inner = np.array(edges[1:-1])

    def places(column: Column) -> Integers:
        inside = (column >= edges[0]) & (column <= edges[-1])
        return np.where(inside, np.searchsorted(inner, column, side="right"), len(labels))

    return Key(index, attribute.name, tuple(labels), places, tuple(edges))
