"""What a release promises, and what it does not."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any

from weka_ppdm.data import guarantee_v1
from weka_ppdm.data.models import PrivacyModel, Withdrawn, model_from
from weka_ppdm.support.errors import DataError, printable

FORMAT_VERSION = 2
SEEDED = "seeded: for experiments, do not publish"

TOO_NEW = "The Guarantee comes from a newer weka-ppdm. Upgrade to read it."
DAMAGED = "The Guarantee is damaged. Remove it, or make the release again."


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """One method's promise. It is published, so it holds no secret and no exact statistic."""

    method: str
    privacy_model: PrivacyModel
    parameters: Mapping[str, Any] = field(default_factory=dict)
    protected: tuple[str, ...]
    unchanged: tuple[str, ...]
    # How many rows were released. A file with more or fewer is no longer that release.
    rows: int | None = None
    # Whether each released row stands for one input row.
    paired: bool = True
    order_kept: bool
    # Whether some input rows may have no released row.
    suppressed: bool = False
    seeded: bool = False
    caveats: tuple[str, ...] = ()
    # Of the rows' values, in a file's last Guarantee. It is written and checked with the file.
    digest: str | None = None

    @property
    def model(self) -> str:
        """The privacy model, in words."""
        return str(self.privacy_model)

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        parameters = ", ".join(f"{name} = {value}" for name, value in self.parameters.items())
        yield f"Guarantee of {self.method}" + (f" ({parameters})" if parameters else "")
        if self.seeded:
            yield f"  Warning:           {SEEDED}"
        yield f"  Privacy model:     {self.model}"
        yield f"  Covers:            {', '.join(self.protected) or '(no attribute)'}"
        yield f"  Left as they were: {', '.join(self.unchanged) or '(no attribute)'}"
        yield f"  Row order:         {'kept' if self.order_kept else 'not kept'}"
        yield from (f"  - {caveat}" for caveat in self.caveats)

    def showing(self, names: Collection[str]) -> "Guarantee":
        """PRAM's odds list labels, so they must go with an attribute that is changed or dropped."""
        if not isinstance(odds := self.parameters.get("odds"), Mapping):
            return self
        kept = {name: own for name, own in odds.items() if name in names}
        return replace(self, parameters={**self.parameters, "odds": kept})

    def followed_by(self, later: "Guarantee") -> "Guarantee":
        own = self.showing(later.unchanged)
        if self.privacy_model.survives(later.protected, suppressed=later.suppressed):
            return replace(own, privacy_model=self.privacy_model.without(later.protected))
        reason = f"before {later.method} ran, and not of this file"
        return replace(own, privacy_model=Withdrawn(reason=reason, was=self.privacy_model))

    def to_dict(self) -> dict[str, Any]:
        model = {"model": self.model, "privacy_model": self.privacy_model.to_dict()}
        stored = {"version": FORMAT_VERSION, **vars(self), "parameters": dict(self.parameters)}
        return stored | model

    @classmethod
    def from_dict(cls, stored: Any) -> "Guarantee":
        with suppress(LookupError, TypeError, ValueError, RecursionError):
            match stored:
                case {"version": 1}:
                    return cls._checked({**guarantee_v1.upgraded(stored), "digest": None})
                case {"version": 2}:
                    return cls._checked(stored)
        match stored:
            case {"version": int(version)} if version > FORMAT_VERSION:
                raise DataError(TOO_NEW)
        raise DataError(DAMAGED)

    @classmethod
    def _checked(cls, stored: dict[str, Any]) -> "Guarantee":
        match stored:
            case {
                "method": str(),
                "parameters": dict(parameters),
                "protected": [*protected],
                "unchanged": [*unchanged],
                "caveats": [*caveats],
                "rows": int() | None,
                "paired": bool(),
                "order_kept": bool(),
                "suppressed": bool(),
                "seeded": bool(),
                "digest": str() | None,
            } if all(
                isinstance(text, str)
                for text in [*protected, *unchanged, *caveats, parameters.get("interval", "")]
            ):
                values = {one.name: stored[one.name] for one in fields(cls)}
                values |= {key: tuple(x) for key, x in values.items() if isinstance(x, list)}
                values["privacy_model"] = model_from(stored["privacy_model"])
                return cls(**values)
        raise ValueError("not a Guarantee")
