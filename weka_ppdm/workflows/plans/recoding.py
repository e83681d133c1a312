"""generalise and then suppress: global recoding, and local suppression of what still stands out."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from weka_ppdm.data.header import Header
from weka_ppdm.data.models import Coarsened, PrivacyModel
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.anonymity.generalise.method import ChosenLevels, Generalisation
from weka_ppdm.methods.anonymity.suppression.method import LocalSuppression
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import notify


@dataclass(frozen=True, kw_only=True)
class GlobalRecoding(Generalisation):
    """The levels of generalise, with no row suppressed and so with no promise of its own."""

    def learn(self, source: Source, randomness: Randomness) -> ChosenLevels:
        fit = super().learn(source, randomness)
        if fit.suppressed.any():
            notify("Those rows are left to suppress, which blanks only the cells that it must.")
        return replace(fit, suppressed=np.zeros_like(fit.suppressed))

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Coarsened()

    def caveats(self, fit: ChosenLevels, header: Header, later: bool) -> Iterator[str]:
        yield "The rows that still stood out were left to the next step."
        yield "Whoever knows the method can learn from the levels that some values are rare."


def before(step: Method[Any], following: Method[Any] | None) -> Method[Any]:
    """A suppress that promises as much blanks single cells, where generalise would blank rows."""
    if not (isinstance(step, Generalisation) and isinstance(following, LocalSuppression)):
        return step
    same = ["quasi", *["sensitive", "also_sensitive", "l", "t"] * step.measures]
    if following.k < step.k or any(getattr(step, x) != getattr(following, x) for x in same):
        return step
    return GlobalRecoding(**{one.name: getattr(step, one.name) for one in fields(step)})
