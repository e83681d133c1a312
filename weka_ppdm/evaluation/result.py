"""An evaluation, as users get it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from weka_ppdm.evaluation.figures import Measurements
from weka_ppdm.evaluation.text import as_text

FORMAT_VERSION = 1
OWNER_ONLY = (
    "These figures come from the raw rows, outside any epsilon or other Guarantee. They are for "
    "the data's owner alone: do not publish them."
)


@dataclass(frozen=True, kw_only=True)
class Evaluation(Measurements):
    """What a release kept and what it gives away. It is for the owner: do not publish it.

    A figure is None if it cannot be measured, and `not_measured` or `why_unpaired` says why.
    docs/evaluation.md defines each of them.
    """

    def to_dict(self) -> dict[str, Any]:
        figures = asdict(replace(self, scatter=None, map=None))
        del figures["scatter"], figures["map"]
        return {"version": FORMAT_VERSION, "warning": OWNER_ONLY, **figures}

    def __str__(self) -> str:
        return as_text(self)
