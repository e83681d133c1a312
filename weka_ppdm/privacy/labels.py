"""What a header's labels give away, if they were listed from the rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.table import Table, codes_among
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.units import once_for_each
from weka_ppdm.support.errors import listed, notify, quoted

# A label with fewer rows shows that one of a handful of people is in the table.
RARE = 5
_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class LabelUse:
    attribute: Attribute
    # For each label, its rows, and the number of the first.
    counts: Integers
    firsts: Integers

    @property
    def follows_rows(self) -> bool:
        """Whether all labels are used, in the order in which the rows first show them."""
        return bool(self.counts.all() and (np.diff(self.firsts) > 0).all())

    @property
    def chance_of_order(self) -> float:
        """That rows in a random order would first show the labels in the header's."""
        return float(np.prod(self.counts / np.cumsum(self.counts[::-1])[::-1]))

    @property
    def looks_inferred(self) -> bool:
        """As WEKA's CSVLoader and most converters list labels, with a rare one among them."""
        rare = len(self.counts) and 0 < self.counts.min() < RARE
        return bool(rare) and (self.follows_rows or _is_sorted(self.attribute.labels))


def label_uses(source: Source, indices: Collection[int]) -> list[LabelUse]:
    """Of those attributes that are nominal."""
    nominal = [index for index in source.header.of_kind(Kind.NOMINAL) if index in indices]
    attributes = [source.header.attributes[index] for index in nominal]
    if not nominal:
        return []
    ends = np.cumsum([len(attribute.labels) for attribute in attributes])
    starts = [0, *ends[:-1].tolist()]

    def of_chunk(chunk: Chunk) -> tuple[Integers, Integers]:
        counts, firsts = np.zeros(ends[-1], np.int64), np.full(ends[-1], np.iinfo(np.int64).max)
        for start, index in zip(starts, nominal, strict=True):
            codes = chunk.table.columns[index]
            known = ~np.isnan(codes)
            places = start + codes[known].astype(np.int64)
            np.add.at(counts, places, 1)
            np.minimum.at(firsts, places, chunk.row_numbers[known])
        return counts, firsts

    counts, firsts = source.reduce(
        of_chunk, lambda a, b: (a[0] + b[0], np.minimum(a[1], b[1])), "Counting labels"
    )
    return list(map(LabelUse, attributes, np.split(counts, ends), np.split(firsts, ends)))


def _in_a_safe_order(uses: Sequence[LabelUse]) -> dict[str, Attribute]:
    """Sorted, if their order follows the rows beyond chance, and so gives the first row away."""
    following = [use for use in uses if use.follows_rows]
    all_follow = len(following) == len(uses)
    together = np.prod([use.chance_of_order for use in following]) if all_follow else 1
    return {
        use.attribute.name: replace(use.attribute, labels=tuple(sorted(use.attribute.labels)))
        for use in following
        if min(use.chance_of_order, together) < _CHANCE and not _is_sorted(use.attribute.labels)
    }


def as_public(
    source: Source, indices: Collection[int], fixed: Collection[str] = (), key: str | None = None
) -> Source:
    """With these attributes marked if their labels look inferred, and else in a safe order.

    With a person's `key`, a label is rare if few people have it. The rows must not be capped yet,
    or a rare label that the cap left unused would pass for a declared one.
    """
    nominal = [index for index in source.header.of_kind(Kind.NOMINAL) if index in indices]
    uses = label_uses(once_for_each(source, key, nominal) if key and nominal else source, nominal)
    ordered = {name: one for name, one in _in_a_safe_order(uses).items() if name not in fixed}
    inferred = [use.attribute for use in uses if use.looks_inferred]
    marked = {one.name: replace(one, labels_inferred=True) for one in inferred}
    return relabelled(source, ordered | marked)


def as_used(released: Source, original: Source, fixed: Collection[str] = ()) -> Source:
    """With only the labels that a released row has, and in a safe order."""
    header, everything = released.header, range(len(original.header.names))
    ordered = _in_a_safe_order(label_uses(original, everything))
    changed = {}
    for use in label_uses(released, range(len(header.names))):
        name, labels = use.attribute.name, list(compress(use.attribute.labels, use.counts))
        if name in ordered and set(labels) <= set(ordered[name].labels):
            labels.sort()
        if name not in fixed and tuple(labels) != use.attribute.labels:
            changed[name] = replace(use.attribute, labels=tuple(labels))
    return relabelled(released, changed)


def in_order_of(original: Source, released: Source) -> Source:
    """With the labels in the original's order if that is safe, whatever shuffles came between."""
    everything = range(len(original.header.names))
    safe = {one.name: one for one in original.header.attributes}
    safe |= _in_a_safe_order(label_uses(original, everything))
    changed = {}
    for one in released.header.attributes:
        own, order = set(one.labels), safe.get(one.name, one).labels
        labels = tuple(label for label in order if label in own)
        if len(labels) == len(own) and labels != one.labels:
            changed[one.name] = replace(one, labels=labels)
    return relabelled(released, changed)


def as_released(rows: Source, released: Mapping[str, Sequence[str]]) -> Source:
    """Later rows under the labels that the first rows' release has."""
    changed = {
        one.name: replace(one, labels=tuple(released[one.name]))
        for one in rows.header.attributes
        if one.kind is Kind.NOMINAL and one.labels != tuple(released.get(one.name, one.labels))
    }
    for use in label_uses(rows, [rows.header.positions[name] for name in changed]):
        name, used = use.attribute.name, compress(use.attribute.labels, use.counts)
        if lost := [label for label in used if label not in released[name]]:
            notify(
                f"{quoted(name)} is missing where later rows have {listed(lost, 3)}, which no row "
                "of the first release had."
            )
    return relabelled(rows, changed)


def relabelled(source: Source, attributes: Mapping[str, Attribute]) -> Source:
    """Under these attributes, by name. A label that one of them lacks becomes missing."""
    if not attributes:
        return source
    old = source.header
    header = replace(old, attributes=tuple(attributes.get(x.name, x) for x in old.attributes))
    changed = [old.positions[name] for name in attributes]

    def recoded(chunk: Chunk) -> Table:
        columns = {
            at: codes_among(
                header.attributes[at].labels, old.attributes[at], chunk.table.columns[at]
            )
            for at in changed
        }
        return chunk.table.with_columns(columns, header)

    return source.map(recoded, header)


def _is_sorted(labels: Sequence[str]) -> bool:
    """As text, as text of one case, or as numbers."""
    orders = [sorted(labels), sorted(labels, key=str.casefold)]
    with suppress(ValueError):
        orders.append(sorted(labels, key=float))
    return list(labels) in orders
