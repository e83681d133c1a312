"""An evaluation, as users get it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from weka_ppdm.data import notebook
from weka_ppdm.evaluation.figures import Measurements
from weka_ppdm.evaluation.text import as_text, percent

FORMAT_VERSION = 1
OWNER_ONLY = (
    "These figures come from the raw rows, outside any epsilon or other Guarantee. They are for "
    "the data's owner alone: do not publish them."
)


@dataclass(frozen=True, kw_only=True)
class Evaluation(Measurements):
    """What a release kept and what it gives away. It is for the owner: do not publish it.

    A figure is None if it cannot be measured, and `not_measured` or `why_unpaired` says why.
    docs/figures.md defines each of them.
    """

    def to_dict(self) -> dict[str, Any]:
        figures = asdict(replace(self, scatter=None, map=None))
        del figures["scatter"], figures["map"]
        return {"version": FORMAT_VERSION, "warning": OWNER_ONLY, **figures}

    def __str__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        rows = [
            (name, "not measured" if figure is None else worded(figure), meaning)
            for name, figure, worded, meaning in self._main_figures()
        ]
        return notebook.shown(
            notebook.grid(OWNER_ONLY, ("Figure", "Value", "Meaning"), rows),
            notebook.folded("The whole evaluation, and why a figure is not measured", str(self)),
        )

    def _main_figures(self) -> Iterator[tuple[str, float | None, Callable[[float], str], str]]:
        number, at_k = "{:.3f}".format, f"at k = {self.clusters}"
        yield "Agreement", self.agreement, percent, f"of rows stay in their cluster, {at_k}"
        meaning = f"of original rows get their cluster from the release's centres, {at_k}"
        yield "Centre agreement", self.centre_agreement, percent, meaning
        for name, one in self.classification.accuracies.items() if self.classification else ():
            meaning = f"right, against {percent(one.original)} when trained on the original"
            yield name, one.release, percent, meaning
        meaning = "of original rows are nearest to their own released row"
        yield "Linkage", self.linkage, percent, meaning
        meaning = "of the variance can be rebuilt by someone who knows some rows"
        yield "Reconstruction", self.reconstruction, percent, meaning
        yield "Membership", self.membership, number, "where 1 shows who is in the table"
        risk = self.inference.risk if self.inference else None
        yield "Inference", risk, number, "where 0 is guessing members no better than outsiders"
