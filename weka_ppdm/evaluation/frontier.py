"""The figures by which releases are ranked, and which settings trade utility against risk best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, cast

from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.utility.classification import CHOSEN, MODEL
from weka_ppdm.support.errors import UsageError, listed, notify, quoted, suggestion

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
    # What leads to the same figure for the raw rows, if there is one.
    raw_path: str = ""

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


def _accuracy(name: str, title: str, key: str) -> Measure:
    return _higher(
        name, title, f"{_ACCURACY}.{key}.release", raw_path=f"{_ACCURACY}.{key}.original"
    )


UTILITIES = (
    _higher("agreement", "Rows that stay in their cluster"),
    _higher("adjusted_rand", "Adjusted Rand index"),
    _higher("accuracy_after", "Classes-to-clusters accuracy"),
    _higher("centre_agreement", "Agreement with the release's centres"),
    Measure("nicv_ratio", "NICV ratio"),
    _accuracy("classifier", "The chosen classifier's accuracy", "classifier"),
    _accuracy("j48", "J48's accuracy on real rows", "J48"),
    _accuracy("naive_bayes", "NaiveBayes's accuracy on real rows", "NaiveBayes"),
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
    # Whether it read its bounds from the rows, which costs no epsilon and withdraws the promise.
    peeks_at_bounds: bool = False

    @property
    def cautions(self) -> list[str]:
        """Why its figures may look better than the other settings'."""
        found = []
        if self.peeks_at_bounds:
            found.append(
                f"{self.method} reads its bounds from the rows. So it promises nothing, and may "
                "score better than a private run would."
            )
        ignored = [one.not_compared for one in self.evaluations if one.linkage is not None]
        classes = {one.classification.attribute for one in self.evaluations if one.classification}
        if names := [name for name in next(iter(ignored), ()) if name not in classes]:
            found.append(
                f"The clusters, linkage and reconstruction of {self.name} do not count "
                f"{listed(names, 4)}, which may identify rows."
            )
        return found

    def raw(self, measure: str) -> float | None:
        """The figure of a classifier that is trained on the raw rows."""
        if not (path := MEASURES[measure].raw_path):
            return None
        return Measure(measure, "", path).of(self.evaluations[0])

    def spread(self, measure: str) -> Spread | None:
        found = list(map(MEASURES[measure].of, self.evaluations))
        values = [value for value in found if value is not None]
        if len(values) < len(found):
            return None
        deviation = stdev(values) if len(values) > 1 else None
        return Spread(fmean(values), deviation)


@dataclass(frozen=True)
class Baseline:
    """What accuracies are read against: no protection, and no learning."""

    classifier: str
    raw: float
    majority: float


def baseline_of(trials: Sequence[Trial]) -> Baseline | None:
    """For the trials of one file."""
    for trial in trials:
        chosen = trial.has_chosen_classifier
        key, title = (CHOSEN, "The chosen classifier") if chosen else ("J48", "J48")
        for tested in filter(None, (one.classification for one in trial.evaluations)):
            if accuracy := tested.accuracies.get(MODEL if trial.of_model else key):
                return Baseline(title, accuracy.original, tested.majority)
    return None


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

    def raw(self, measure: str) -> float | None:
        """Every setting is tested on the same rows, so any of them can say."""
        found = (one.raw(measure) for one in self.trials)
        return next((one for one in found if one is not None), None)

    @property
    def baseline(self) -> Baseline | None:
        return baseline_of(self.trials)

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys(text for one in self.trials for text in one.cautions))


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
