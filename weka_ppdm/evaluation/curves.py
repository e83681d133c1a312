"""Accuracy over epsilon: of private models, and of a classifier that is trained on private rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from weka_ppdm.evaluation.frontier import Spread, Trial, baseline_of
from weka_ppdm.evaluation.utility.classification import CHOSEN, MODEL


@dataclass(frozen=True)
class Curve:
    """The settings of one sweep that differ only in epsilon."""

    # What was typed, and the values of its other lists.
    sweep: str
    others: Mapping[str, str]
    # It holds no text of a user's.
    title: str
    of_model: bool
    # By epsilon, in rising order.
    points: Mapping[float, Spread]


@dataclass(frozen=True)
class Curves:
    curves: Sequence[Curve]
    # What is trained on the releases, and on the raw rows for a reference.
    classifier: str
    raw: float
    majority: float

    @property
    def epsilons(self) -> list[float]:
        return sorted({epsilon for curve in self.curves for epsilon in curve.points})


def curves_of(trials: Sequence[Trial]) -> Curves | None:
    """For the trials of one file, if a private model's accuracy is among them."""
    if (baseline := baseline_of([one for one in trials if one.of_model])) is None:
        return None
    measure, classifier = CHOSEN if trials[0].has_chosen_classifier else "j48", baseline.classifier
    groups: dict[tuple[object, ...], list[Trial]] = {}
    for one in trials:
        groups.setdefault((one.sweep, *_others(one).items()), []).append(one)
    curves = [_curve(group, measure, classifier) for group in groups.values()]
    return Curves(
        [one for one in curves if one.points], classifier, baseline.raw, baseline.majority
    )


def _others(trial: Trial) -> dict[str, str]:
    return {flag: text for flag, text in trial.swept.items() if flag != "epsilon"}


def _curve(trials: Sequence[Trial], measure: str, classifier: str) -> Curve:
    first = trials[0]
    points = {
        one.epsilon: spread
        for one in sorted(trials, key=lambda one: one.epsilon or 0)
        if one.epsilon and (spread := one.spread(MODEL if one.of_model else measure))
    }
    title = first.name if first.of_model else f"{classifier} on {first.name}'s rows"
    return Curve(first.sweep, _others(first), title, first.of_model, points)
