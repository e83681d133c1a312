"""The figures by which releases are ranked, and which settings trade utility against risk best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, cast

from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.support.errors import UsageError, notify, quoted, suggestion

# The first that every setting has is the default axis.
_USUAL_UTILITIES = (
    "classifier",
    "j48",
    "box_area",
    "displacement",
    "centre_agreement",
    "distribution_change",
)
_USUAL_RISKS = ("trajectory_risk", "membership", "closeness")


@dataclass(frozen=True)
class Measure:
    name: str
    # For the axis of a chart.
    title: str
    # The fields and keys that lead to it in an Evaluation, if its name does not.
    path: str = ""
    higher_is_better: bool = False

    def of(self, evaluation: Evaluation) -> float | None:
        found: Any = evaluation
        for step in (self.path or self.name).split("."):
            if found is not None:
                found = found.get(step) if isinstance(found, Mapping) else getattr(found, step)
        return cast(float | None, found)


class _DistributionChange(Measure):
    def of(self, evaluation: Evaluation) -> float | None:
        found = evaluation.distributions
        return fmean(one.change for one in found.values()) if found else None


_higher = partial(Measure, higher_is_better=True)
_ACCURACY, _USERS = "classification.accuracies", "location.trajectories"

UTILITIES = (
    _higher("agreement", "Rows that stay in their cluster"),
    _higher("adjusted_rand", "Adjusted Rand index"),
    _higher("accuracy_after", "Classes-to-clusters accuracy"),
    _higher("centre_agreement", "Agreement with the release's centres"),
    Measure("nicv_ratio", "NICV ratio"),
    _higher("classifier", "The chosen classifier's accuracy", f"{_ACCURACY}.classifier.release"),
    _higher("j48", "J48's accuracy on real rows", f"{_ACCURACY}.J48.release"),
    _higher("naive_bayes", "NaiveBayes's accuracy on real rows", f"{_ACCURACY}.NaiveBayes.release"),
    _DistributionChange("distribution_change", "Mean change of distributions"),
    Measure("association_change", "Mean change of associations", "associations.mean_change"),
    Measure("box_area", "Mean area of a box", "location.box_area.mean"),
    Measure("displacement", "Mean displacement", "location.displacement.mean"),
    _higher("reaching_k", "Users who reach k", f"{_USERS}.reaching_k"),
    Measure("suppressed", "Suppressed rows", f"{_USERS}.suppressed_share"),
)
RISKS = (
    Measure("linkage", "Rows linked to their own released row"),
    Measure("reconstruction", "Variance that can be rebuilt"),
    Measure("membership", "Advantage in telling who is in the table"),
    Measure("inference", "Risk that a hidden value is inferred", "inference.risk"),
    Measure("copies", "Released rows that copy a real one", "closeness.copies"),
    Measure("closeness", "Excess closeness to real rows", "closeness.excess"),
    Measure("reidentification", "Mean risk of re-identification", "reidentification.mean_risk"),
    Measure("trajectory_risk", "Mean chance of picking a user's trajectory", f"{_USERS}.mean_risk"),
)
# No risk is measured for a model, so this is no axis of a frontier.
_MODEL = _higher("model", "The private model's accuracy on real rows", f"{_ACCURACY}.model.release")
MEASURES = {one.name: one for one in (_MODEL, *UTILITIES, *RISKS)}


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
    # The method's own name, such as "noise", and what one run spends.
    name: str = ""
    epsilon: float | None = None
    # Whether it releases a model in place of rows.
    of_model: bool = False
    has_chosen_classifier: bool = False

    def spread(self, measure: str) -> Spread | None:
        found = list(map(MEASURES[measure].of, self.evaluations))
        values = [value for value in found if value is not None]
        if len(values) < len(found):
            return None
        deviation = stdev(values) if len(values) > 1 else None
        return Spread(fmean(values), deviation)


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

    @property
    def trials(self) -> list[Trial]:
        return [place.outcome for place in self.places]

    @property
    def has_releases(self) -> bool:
        return not all(one.of_model for one in self.trials)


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
    if any(not (cost or one.of_model) for cost, one in zip(costs, outcomes, strict=True)):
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
