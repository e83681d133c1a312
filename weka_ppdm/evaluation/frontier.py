"""Which of several settings trade utility against risk best."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from weka_ppdm.evaluation.measures import MEASURES, RISKS, UTILITIES, Measure
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.support.errors import UsageError, notify, quoted, suggestion

# The first that every setting has is the default axis.
_USUAL_UTILITIES = ("j48", "box_area", "displacement", "centre_agreement", "distribution_change")
_USUAL_RISKS = ("trajectory_risk", "membership", "closeness")


@dataclass(frozen=True)
class Spread:
    mean: float
    # The sample standard deviation over the repeats. One repeat has none.
    deviation: float | None


@dataclass(frozen=True)
class Trial:
    file: Path
    # One setting, such as "noise --variance 0.2".
    method: str
    clusters: int
    evaluations: Sequence[Evaluation]
    # What was typed, such as "noise --variance 0.1,0.2", and this setting's {"variance": "0.2"}.
    sweep: str = ""
    swept: Mapping[str, str] = field(default_factory=dict)

    def spread(self, measure: str) -> Spread | None:
        found = list(map(MEASURES[measure].of, self.evaluations))
        values = [value for value in found if value is not None]
        if len(values) < len(found):
            return None
        deviation = statistics.stdev(values) if len(values) > 1 else None
        return Spread(statistics.fmean(values), deviation)


@dataclass(frozen=True)
class Standing:
    outcome: Trial
    utility: Spread | None
    risk: Spread | None
    # No other setting is as good on both axes and better on one. None if an axis is not measured.
    on_frontier: bool | None


@dataclass(frozen=True)
class Frontier:
    """All the settings for one file and k, in the order in which they were typed."""

    file: Path
    clusters: int
    utility: Measure
    risk: Measure
    places: Sequence[Standing]


@dataclass(frozen=True)
class Axes:
    """The names of the measures to trade off. None leaves the choice to `frontiers`."""

    utility: str | None = None
    risk: str | None = None

    def __post_init__(self) -> None:
        for axis, name, known in (("utility", self.utility, UTILITIES), ("risk", self.risk, RISKS)):
            if name is not None and name not in (names := [one.name for one in known]):
                raise UsageError(
                    f"{quoted(name)} is no measure of {axis}. {suggestion(name, names)}"
                )


def frontiers(outcomes: Sequence[Trial], axes: Axes | None = None) -> list[Frontier]:
    groups = groupby(outcomes, lambda one: (one.file, one.clusters))
    return [_frontier(list(group), axes or Axes()) for _, group in groups]


def _frontier(outcomes: Sequence[Trial], axes: Axes) -> Frontier:
    utility = MEASURES[axes.utility or _most_measured(_USUAL_UTILITIES, outcomes)]
    risk = MEASURES[axes.risk or _most_measured(_USUAL_RISKS, outcomes)]
    sign = -1 if utility.higher_is_better else 1
    spreads = [(one.spread(utility.name), one.spread(risk.name)) for one in outcomes]
    # Rounded, so that the last bit of a mean beats nothing.
    costs = [
        (round(sign * kept.mean, 9), round(given.mean, 9)) if kept and given else None
        for kept, given in spreads
    ]
    if None in costs:
        notify(
            f"A setting without both {utility.name} and {risk.name} cannot be placed against the "
            "frontier. Choose other axes with --utility and --risk."
        )

    def unbeaten(own: tuple[float, float]) -> bool:
        return not any(x != own and x[0] <= own[0] and x[1] <= own[1] for x in filter(None, costs))

    places = [
        Standing(outcome, *pair, None if cost is None else unbeaten(cost))
        for outcome, pair, cost in zip(outcomes, spreads, costs, strict=True)
    ]
    return Frontier(outcomes[0].file, outcomes[0].clusters, utility, risk, places)


def _most_measured(names: Sequence[str], outcomes: Sequence[Trial]) -> str:
    return max(names, key=lambda name: sum(one.spread(name) is not None for one in outcomes))
