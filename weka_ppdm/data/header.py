"""The shape of a table, which WEKA asks for before any row."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from weka_ppdm.data.origin import Origin
from weka_ppdm.support.errors import DataError, UsageError, quoted, suggestion

# Names or WEKA ranges, as one text ("age,zip", "1,3-5", "first-last") or as a list.
Selection = str | Sequence[str]

_SPAN = re.compile(r"(first|last|[0-9]{1,9})(?:\s*-\s*(first|last|[0-9]{1,9}))?", re.IGNORECASE)
_LAST_IF_NOMINAL = -1


class Kind(StrEnum):
    NUMERIC = "numeric"
    NOMINAL = "nominal"
    STRING = "string"
    DATE = "date"
    RELATIONAL = "relational"


ORDERED = (Kind.NUMERIC, Kind.DATE)
PLAIN_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
TEXTS = (Kind.NOMINAL, Kind.STRING)


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    kind: Kind = Kind.NUMERIC
    labels: tuple[str, ...] = ()
    # Labels that were inferred from the rows are data, so they are not public.
    labels_inferred: bool = field(default=False, compare=False)
    date_pattern: str | None = None
    nested: "Header | None" = None
    weight: float = 1.0
    # What SPSS, Stata and SAS call the variable's label.
    description: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if (label := _first_repeat(self.labels)) is not None:
            raise DataError(f"Attribute {quoted(self.name)} has the label {quoted(label)} twice.")

    @property
    def holds_objects(self) -> bool:
        """Whether its column holds Python objects. Any other column holds doubles."""
        return self.kind in (Kind.STRING, Kind.RELATIONAL)

    def takes(self, kind: Kind) -> bool:
        """Whether a column of that kind can be put in its terms."""
        return kind in (TEXTS if self.kind in TEXTS else (self.kind,))

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind.value,
            "labels": list(self.labels),
            "labels_inferred": self.labels_inferred,
            "date_pattern": self.date_pattern,
            "nested": self.nested.to_dict() if self.nested else None,
            "weight": self.weight,
        } | ({"description": self.description} if self.description else {})

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Attribute":
        match cls("").to_dict() | {"description": ""} | stored:
            case {
                "name": str(name),
                "kind": str(kind),
                "labels": [*labels],
                "labels_inferred": bool(inferred),
                "date_pattern": str() | None as pattern,
                "nested": dict() | None as inner,
                "weight": int() | float() as weight,
                "description": str(description),
            } if all(isinstance(label, str) for label in labels) and (
                inner is None or kind == Kind.RELATIONAL
            ):
                nested = None if inner is None else Header.from_dict(inner)
                details = inferred, pattern, nested, float(weight), description
                return cls(name, Kind(kind), tuple(labels), *details)
        raise ValueError("not an attribute")


@dataclass(frozen=True)
class Header:
    """A relation's name and attributes. The class is the last attribute if that is nominal."""

    relation: str
    attributes: tuple[Attribute, ...]
    class_index: int | None = field(default=_LAST_IF_NOMINAL, compare=False)
    # Whether the user chose the class. Otherwise a last attribute is only guessed to be it.
    class_named: bool = field(default=False, compare=False)
    origin: Origin = field(default=Origin(), compare=False, repr=False)
    # By name, so that an attribute which a method makes anew keeps its description.
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if (name := _first_repeat(self.names)) is not None:
            raise DataError(f"Two attributes are named {quoted(name)}. Rename one.")
        if self.class_index == _LAST_IF_NOMINAL:
            nominal = bool(self.attributes) and self.attributes[-1].kind is Kind.NOMINAL
            object.__setattr__(self, "class_index", len(self.attributes) - 1 if nominal else None)
        own = {one.name: one.description for one in self.attributes if one.description}
        if known := {**self.descriptions, **own}:
            attributes = tuple(
                replace(one, description=known[one.name])
                if one.name in known and not one.description
                else one
                for one in self.attributes
            )
            object.__setattr__(self, "attributes", attributes)
            object.__setattr__(self, "descriptions", known)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @property
    def plain_relation(self) -> str:
        """WEKA's filters add their options to the name, with any seed or value in them."""
        return self.relation.partition("-weka.filters.")[0]

    def names_at(self, indices: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[index] for index in indices)

    def of_kind(self, *kinds: Kind) -> list[int]:
        return [i for i, attribute in enumerate(self.attributes) if attribute.kind in kinds]

    def without_class(self) -> "Header":
        return self.keep([at for at in range(len(self.names)) if at != self.class_index])

    def find(self, selection: Selection, kinds: Collection[Kind] = tuple(Kind)) -> list[int]:
        """The indices that `selection` names, in the table's order.

        A span passes over attributes that are not of `kinds`; naming one alone is an error.
        """
        if isinstance(selection, str):
            selection = [selection] if selection in self.positions else selection.split(",")
        found: set[int] = set()
        for item in selection:
            span = self._span(item)
            fitting = [index for index in span if self.attributes[index].kind in kinds]
            if len(span) == 1 and not fitting:
                attribute = self.attributes[span[0]]
                raise UsageError(
                    f"Attribute {quoted(attribute.name)} is {attribute.kind}, but only "
                    f"{' or '.join(kinds)} attributes can be used here."
                )
            found.update(fitting)
        return sorted(found)

    def find_one(self, item: str, kinds: Collection[Kind] = tuple(Kind)) -> int:
        found = self.find(item, kinds)
        if len(found) != 1:
            raise UsageError(f"{quoted(item)} names {len(found)} attributes. Name exactly one.")
        return found[0]

    def _span(self, item: str) -> range:
        """A name wins over a position, so an attribute called '2' or 'last' can be named."""
        for name in (item, item.strip()):
            if name in self.positions:
                return range(self.positions[name], self.positions[name] + 1)
        if not (match := _SPAN.fullmatch(item.strip())):
            raise UsageError(
                f"There is no attribute {quoted(item)}. {suggestion(item, self.names)}"
            )
        count = len(self.attributes)
        words = {"first": 1, "last": count}
        ends = [int(words.get(end.lower(), end)) for end in match.groups() if end]
        if not 1 <= ends[0] <= ends[-1] <= count:
            raise UsageError(f"{quoted(item)} is not a range of the attributes, 1 to {count}.")
        return range(ends[0] - 1, ends[-1])

    def keep(self, indices: Sequence[int]) -> "Header":
        class_index = indices.index(self.class_index) if self.class_index in indices else None
        attributes = tuple(self.attributes[index] for index in indices)
        return replace(self, attributes=attributes, class_index=class_index)

    def with_class(self, attribute: str | None) -> "Header":
        index = None if attribute is None else self.find_one(attribute)
        return replace(self, class_index=index, class_named=True)

    def difference(self, other: "Header") -> str | None:
        """The first way in which rows of `other` would not fit this header, in words."""
        for position, (own, theirs) in enumerate(
            zip(self.attributes, other.attributes, strict=False), 1
        ):
            if own.name != theirs.name:
                return f"attribute {position} is {quoted(theirs.name)}, not {quoted(own.name)}"
            if own.kind != theirs.kind:
                return f"{quoted(own.name)} is {theirs.kind}, not {own.kind}"
            if own.labels != theirs.labels:
                return f"{quoted(own.name)} has other labels, or the same in another order"
        if len(self.attributes) != len(other.attributes):
            return f"there are {len(other.attributes)} attributes, not {len(self.attributes)}"
        return None

    def to_dict(self) -> dict[str, Any]:
        return {
            "relation": self.relation,
            "attributes": [attribute.to_dict() for attribute in self.attributes],
            "class_index": self.class_index,
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Header":
        """Damage raises an error that is not ours, for the file's own reader to put in words."""
        attributes = tuple(map(Attribute.from_dict, stored["attributes"]))
        match stored["relation"], stored.get("class_index"):
            case str(relation), int() | None as index if index in (None, *range(len(attributes))):
                return cls(relation, attributes, index)
        raise ValueError("not a header")


def _first_repeat(texts: Sequence[str]) -> str | None:
    if len(set(texts)) == len(texts):
        return None
    return next(text for text, count in Counter(texts).items() if count > 1)
