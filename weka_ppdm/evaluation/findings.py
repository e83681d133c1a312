"""The figures of one evaluation as they come in, and why any could not be measured."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from weka_ppdm.evaluation.figures import Figures, NotMeasuredError

# By the name under which a failure is explained.
Measures = Mapping[str, Callable[[], Figures]]


@dataclass(frozen=True)
class Findings:
    figures: Figures = field(default_factory=dict)
    not_measured: dict[str, str] = field(default_factory=dict)

    def attempt(self, measures: Measures) -> None:
        for part, measure in measures.items():
            try:
                self.figures.update(measure())
            except NotMeasuredError as why:
                self.not_measured[part] = str(why)
