"""Privacy models. Each words itself, and verifies itself on finished rows where counting can."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from weka_ppdm.data.options import check_options, option
from weka_ppdm.support.errors import listed

# A distance that equals t must not pass it by rounding.
T_TOLERANCE = 1e-9


class Neighbours(StrEnum):
    """The tables that a release cannot tell apart."""

    ADD_REMOVE = "add-remove"
    REPLACE_ONE = "replace-one"


class WorstClass(NamedTuple):
    """The least size and diversity of any equivalence class, and the greatest distance."""

    size: int
    diversity: float
    distance: float
    # Whether every class is mixed, in each attribute that should be.
    mixed: bool


class Counts(Protocol):
    """Finished rows, counted by code that no method's search shares."""

    def worst_class(
        self, quasi: Sequence[str], sensitive: Sequence[str], mixed: Sequence[str], unit: str | None
    ) -> WorstClass: ...

    def fewest_matches(self, quasi: Sequence[str]) -> int: ...

    def rarest_trajectory(self, user: str, shown: Sequence[str]) -> int: ...


@dataclass(frozen=True, kw_only=True)
class PrivacyModel(ABC):
    name: ClassVar[str]
    # Whether it makes rows alike, so that counting them can verify it.
    counted: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_options(self)

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    def claimed(self) -> "PrivacyModel":
        """What the method set out to give, whether or not it still holds."""
        return self

    def survives(self, changed: Collection[str], *, suppressed: bool) -> bool:
        """Whether it still holds after a step that changed attributes, or suppressed rows."""
        return True

    def without(self, changed: Collection[str]) -> Self:
        """What is left of a model that survives a change to these attributes."""
        return self

    def holds(self, counts: Counts) -> bool:
        return True

    def to_dict(self) -> dict[str, Any]:
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        nested = {key: x.to_dict() for key, x in values.items() if isinstance(x, PrivacyModel)}
        return {"name": self.name, **values, **nested}


def model_from(stored: Any) -> PrivacyModel:
    """Damage raises a ValueError or a TypeError, for the file's own reader to put in words."""
    match stored:
        case PrivacyModel():
            return stored
        case {"name": str(name)} if name in _MODELS:
            return _MODELS[name](**{key: stored[key] for key in stored if key != "name"})
    raise ValueError("not a privacy model")


def _names(given: Any) -> tuple[str, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(name, str) for name in given):
        raise TypeError(given)
    return tuple(given)


@dataclass(frozen=True, kw_only=True)
class KAnonymity(PrivacyModel):
    name = "k-anonymity"
    counted = True

    k: int = option("The least size of an equivalence class.", at_least=1, at_most=1e18)
    quasi: tuple[str, ...] = option("The quasi-identifiers.", canonical=_names)
    sensitive: tuple[str, ...] = option("What l and t are about.", default=(), canonical=_names)
    l: int | None = option("The least diversity.", default=None, at_most=1e18)  # noqa: E741
    t: float | None = option("The greatest distance from the whole table.", default=None)
    # A class passes with two known values, with none, or with the one that over half of all rows
    # have. If the table has just one known value, missing counts as another.
    mixed: tuple[str, ...] = option(
        "The attributes of which no class gives a value away.", default=(), canonical=_names
    )
    # With a unit, the l values of a class, or the two of a mixed one, are those of as many people.
    unit: str | None = option("Whose rows count as one, if k does not count rows.", default=None)

    def __str__(self) -> str:
        secret = listed(self.sensitive)
        parts = [f"{self.k}-anonymous on {listed(self.quasi)}"]
        parts += [f"counting each {listed([self.unit])} once"] if self.unit else []
        parts += [f"distinct {self.l}-diverse in {secret}"] * (self.l is not None)
        parts += [f"{self.t!r}-close in {secret}"] * (self.t is not None)
        if self.mixed:
            lone = f"just one value of {'any of ' * (len(self.mixed) > 1)}{listed(self.mixed)}"
            parts.append(f"no group has {lone} unless over half the table has it")
        return f"{', '.join(parts)}, for this one release"

    def without(self, changed: Collection[str]) -> Self:
        return replace(self, mixed=tuple(name for name in self.mixed if name not in changed))

    def survives(self, changed: Collection[str], *, suppressed: bool) -> bool:
        return not suppressed and {*self.quasi, *self.sensitive}.isdisjoint(changed)

    def holds(self, counts: Counts) -> bool:
        demanding = self.l is not None or self.t is not None
        measured = self.sensitive if demanding else ()
        worst = counts.worst_class(self.quasi, measured, self.mixed, self.unit)
        return (
            worst.size >= self.k
            and worst.mixed
            and (self.l is None or worst.diversity >= self.l)
            and (self.t is None or worst.distance <= self.t + T_TOLERANCE)
        )


@dataclass(frozen=True, kw_only=True)
class KMatching(PrivacyModel):
    """sdcMicro's rule. It makes no equivalence classes, so it must never pass for `KAnonymity`."""

    name = "k-matching"
    counted = True

    k: int = option("The least number of rows that each matches.", at_least=1, at_most=1e18)
    quasi: tuple[str, ...] = option("The quasi-identifiers.", canonical=_names)

    def __str__(self) -> str:
        return (
            f"each row matches at least {self.k}, itself included, on {listed(self.quasi)} if a "
            "blank matches any value (weaker than k-anonymity), for this one release"
        )

    def survives(self, changed: Collection[str], *, suppressed: bool) -> bool:
        return not suppressed and set(self.quasi).isdisjoint(changed)

    def holds(self, counts: Counts) -> bool:
        return counts.fewest_matches(self.quasi) >= self.k


@dataclass(frozen=True, kw_only=True)
class TrajectoryAnonymity(PrivacyModel):
    name = "trajectory k-anonymity"
    counted = True

    k: int = option("The least number of users with one trajectory.", at_least=1, at_most=1e18)
    user: str = option("The attribute that tells whose row it is.")
    shown: tuple[str, ...] = option("The attributes of a trajectory.", canonical=_names)

    def __str__(self) -> str:
        return f"trajectory {self.k}-anonymous on {listed(self.shown)}, for this one release"

    def survives(self, changed: Collection[str], *, suppressed: bool) -> bool:
        return not suppressed and {self.user, *self.shown}.isdisjoint(changed)

    def holds(self, counts: Counts) -> bool:
        return counts.rarest_trajectory(self.user, self.shown) >= self.k


@dataclass(frozen=True, kw_only=True)
class DifferentialPrivacy(PrivacyModel):
    name = "differential privacy"

    epsilon: float = option("The bound on the privacy loss.", above=0)
    delta: float = option("The chance that the bound fails.", default=0.0, at_least=0, below=1)
    neighbours: Neighbours = option(
        "The tables that it compares.", default=Neighbours.ADD_REMOVE, canonical=Neighbours
    )
    local: bool = option("Whether each row is randomised on its own.", default=False)
    unit: str | None = option("Whose rows count as one, if it does not count rows.", default=None)
    max_rows: int = option("How many of a person's rows are used.", default=1, at_least=1)

    def __str__(self) -> str:
        kind = "local differential privacy" if self.local else "differential privacy"
        slack = f"delta = {self.delta!r}" if self.delta else "pure"
        replaced = self.neighbours is Neighbours.REPLACE_ONE
        compared = "any row against any other" if replaced else "one added or removed row"
        if self.unit is not None:
            person = f"person (each {listed([self.unit])})"
            compared = (
                f"the values in all rows of one {person}, but not their number"
                if replaced
                else f"one added or removed {person} with all their rows"
            )
        return f"{self.epsilon!r}-{kind} ({slack}), for {compared}"


@dataclass(frozen=True, kw_only=True)
class GeoIndistinguishability(PrivacyModel):
    name = "geo-indistinguishability"

    epsilon: float = option("The bound on the privacy loss for each length.", above=0)
    length: Literal["metre", "map unit"] = option("The unit of length.")
    radius: float = option("Of a place. At 0, each point is on its own.", default=0.0, at_least=0)

    def __str__(self) -> str:
        place = f"one place of radius {self.radius:g}, apart from which rows share it"
        scope = place if self.radius else "one point"
        return f"geo-indistinguishable at {self.epsilon!r} per {self.length}, for {scope}"


@dataclass(frozen=True, kw_only=True)
class Heuristic(PrivacyModel):
    """Values were disguised, and nothing bounds what a reader can learn."""

    name = "heuristic"

    def __str__(self) -> str:
        return "none: heuristic"


@dataclass(frozen=True, kw_only=True)
class Coarsened(Heuristic):
    """Values were only cut short, each on its own."""

    name = "coarsened"


@dataclass(frozen=True, kw_only=True)
class Withdrawn(PrivacyModel):
    """No promise. Without a reason, none was ever made for these rows."""

    name = "withdrawn"

    reason: str = option("Why it does not hold, in words that go before it.", default="")
    was: PrivacyModel | None = option("What was claimed.", default=None, canonical=model_from)

    def __str__(self) -> str:
        return f"{self.reason}: {self.was}" if self.reason else "none"

    @property
    def claimed(self) -> PrivacyModel:
        return self.was or self


_MODELS: dict[str, type[PrivacyModel]] = {
    model.name: model
    for model in (
        KAnonymity,
        KMatching,
        TrajectoryAnonymity,
        DifferentialPrivacy,
        GeoIndistinguishability,
        Heuristic,
        Coarsened,
        Withdrawn,
    )
}
