"""generalise and then suppress: global recoding, and local suppression of what still stands out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Booleans
from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.models import Coarsened, PrivacyModel
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.anonymity.base import Anonymity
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
            notify("Rows that stand out are left to suppress, which blanks only what it must.")
        return replace(fit, suppressed=np.zeros_like(fit.suppressed))

    def labelled_cells(self, suppressed: Booleans) -> Booleans:
        # With people, the next step would take a lost label for a gap, and fill it in.
        return ~suppressed | (self.named_person is not None)

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Coarsened()

    def caveats(self, fit: ChosenLevels, header: Header, later: bool) -> Iterator[str]:
        yield "The rows that still stood out were left to the next step."
        yield "Whoever knows the method can learn from the levels that some values are rare."


def paired_up(steps: Sequence[Method[Any]]) -> list[Method[Any]]:
    """A suppress that promises as much blanks single cells, where generalise would blank rows."""
    paired = list(steps)
    for at, (first, then) in enumerate(pairwise(steps)):
        if not (isinstance(first, Generalisation) and isinstance(then, LocalSuppression)):
            continue
        if then.quasi != first.quasi or then.k < first.k or then.blanks != "own":
            continue
        if then.person != first.person:
            continue
        asked, repeated = _variety(first), _variety(then)
        if asked == repeated or not repeated or not (asked or then.l == 1):
            options = {x.name: getattr(first, x.name) for x in fields(first)}
            paired[at] = replace(GlobalRecoding(**options), keep=_with_key(first))
            paired[at + 1] = replace(then, **asked)
    return paired


def _with_key(step: Generalisation) -> Selection | None:
    """What it keeps. The next step counts people by the key, and only then withholds it."""
    if step.named_person is None:
        return step.keep
    names = step.keep.split(",") if isinstance(step.keep, str) else step.keep or ()
    return (*names, step.named_person)


def _variety(step: Anonymity[Any]) -> dict[str, Any]:
    """What it asks of sensitive attributes."""
    options = {name: getattr(step, name) for name in ("sensitive", "also_sensitive", "l", "t")}
    return {name: value for name, value in options.items() if value is not None}
