"""What a release promises, and what it does not."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from weka_ppdm.support.errors import DataError, printable

FORMAT_VERSION = 1
HEURISTIC = "none: heuristic"
# The `method` of the Guarantee that records a plan's coarsening.
PLAN = "plan"
CLOAK = "cloak"
_UNDONE = "before"
SEEDED = "seeded: for experiments, do not publish"

TOO_NEW = "The Guarantee comes from a newer weka-ppdm. Upgrade to read it."
DAMAGED = "The Guarantee is damaged. Remove it, or make the release again."


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """One method's promise. It is published, so it holds no secret and no exact statistic."""

    method: str
    model: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    protected: tuple[str, ...]
    unchanged: tuple[str, ...]
    # How many rows were released. A file with more or fewer is no longer that release.
    rows: int | None = None
    order_kept: bool
    seeded: bool = False
    caveats: tuple[str, ...] = ()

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

    @property
    def _claims_k(self) -> bool:
        claimed = isinstance(self.parameters.get("k"), int)
        return claimed and not self.model.startswith((_UNDONE, "none"))

    @property
    def _counts_hold(self) -> bool:
        """Whether it claims a k of rows, and perhaps an l and a t, of the table that carries it."""
        return self._claims_k and self.method != CLOAK

    @property
    def _trajectories_hold(self) -> bool:
        """Whether it claims that k users share each trajectory of the table that carries it."""
        return self._claims_k and self.method == CLOAK

    def _followed_by(self, later: "Guarantee") -> "Guarantee":
        """k, l and t are counts, which a later change to their attributes can undo."""
        counted = {*self.protected, self.parameters.get("sensitive")}
        # A cloak merges and suppresses rows, which thins out groups on any attribute.
        untouched = later.method != CLOAK and counted.isdisjoint(later.protected)
        if not self._claims_k or untouched:
            return self
        return replace(
            self, model=f"{_UNDONE} {later.method} ran, and not of this file: {self.model}"
        )

    def to_dict(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, stored: Any) -> "Guarantee":
        match stored:
            case {"version": int(version)} if version > FORMAT_VERSION:
                raise DataError(TOO_NEW)
            case {
                "version": 1,
                "method": str(method),
                "model": str(model),
                "parameters": dict(parameters),
                "protected": [*protected],
                "unchanged": [*unchanged],
                "rows": int() | None as rows,
                "order_kept": bool(order_kept),
                "seeded": bool(seeded),
                "caveats": [*caveats],
            } if _are_usable(parameters, protected + unchanged + caveats):
                return cls(
                    method=method,
                    model=model,
                    parameters=parameters,
                    protected=tuple(protected),
                    unchanged=tuple(unchanged),
                    rows=rows,
                    order_kept=order_kept,
                    seeded=seeded,
                    caveats=tuple(caveats),
                )
        raise DataError(DAMAGED)


def _are_usable(parameters: Mapping[str, Any], texts: list[Any]) -> bool:
    """Audits and reports work with these parameters, and only print the others."""
    counts = [parameters.get(name, 0) for name in ("k", "l")]
    amounts = [parameters.get(name, 0) for name in ("t", "epsilon")]
    words = [parameters.get(name, "") for name in ("sensitive", "interval")]
    return (
        all(isinstance(text, str) for text in texts + words)
        and all(type(count) is int for count in counts)
        and all(type(x) in (int, float) and abs(x) <= sys.float_info.max for x in counts + amounts)
    )
