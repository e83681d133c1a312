"""The report of a comparison of settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from weka_ppdm.evaluation.curves import Curves, curves_of
from weka_ppdm.evaluation.frontier import MEASURES, Frontier, Measure, Standing
from weka_ppdm.evaluation.report.page import render

_MOST_FRONTIERS = 20
_MOST_SETTINGS = 100
_MOST_CURVES = 12


@dataclass(frozen=True)
class _Section:
    frontier: Frontier
    # By the number that the chart gives each.
    places: dict[int, Standing]
    # The numbers of the settings on the frontier, from the least risk to the most.
    best: list[int]
    other_measures: list[Measure]
    # For each reason that a figure is absent, the numbers of the settings.
    absences: dict[str, list[str]]
    chart: Markup | None


@dataclass(frozen=True)
class _Models:
    """Private models beside private rows, for one file."""

    frontier: Frontier
    curves: Curves | None
    omitted: int
    absences: list[str]
    chart: Markup | None


def comparison_report(frontiers: Sequence[Frontier], refusals: Sequence[str] = ()) -> str:
    """The page for `compare`, with a section for each file and number of clusters."""
    shown = frontiers[:_MOST_FRONTIERS]
    # No curve depends on the number of clusters.
    files = {one.file: one for one in shown if any(x.of_model for x in one.trials)}
    return render(
        "comparison.html",
        models=list(map(_models, files.values())),
        sections=[_section(_of_releases(one)) for one in shown if one.has_releases],
        omitted=len(frontiers) - len(shown),
        refusals=refusals[:_MOST_SETTINGS],
    )


def _models(frontier: Frontier) -> _Models:
    from weka_ppdm.evaluation.report import charts

    absences = [
        f"{one.method}: {why}"
        for one in frontier.trials
        for why in dict.fromkeys(x.not_measured.get("classification") for x in one.evaluations)
        if why and one.epsilon
    ]
    if (found := curves_of(frontier.trials)) is None or not found.curves:
        return _Models(frontier, None, 0, absences, None)
    curves = replace(found, curves=found.curves[:_MOST_CURVES])
    omitted = len(found.curves) - len(curves.curves)
    chart = charts.over_epsilon(curves) if len(curves.epsilons) > 1 else None
    return _Models(frontier, curves, omitted, absences, chart)


def _of_releases(frontier: Frontier) -> Frontier:
    return replace(frontier, places=[one for one in frontier.places if not one.outcome.of_model])


def _section(frontier: Frontier) -> _Section:
    from weka_ppdm.evaluation.report import charts

    numbered = sorted(enumerate(frontier.places, 1), key=lambda one: not one[1].on_frontier)
    places = dict(sorted(numbered[:_MOST_SETTINGS]))
    risks = {n: one.risk.mean for n, one in places.items() if one.on_frontier and one.risk}
    others = [
        measure
        for measure in MEASURES.values()
        if measure.name not in (frontier.utility.name, frontier.risk.name)
        and any(one.outcome.spread(measure.name) for one in places.values())
    ]
    chart = charts.frontier(frontier, places) if risks else None
    best = sorted(risks, key=risks.__getitem__)
    return _Section(frontier, places, best, others, _absences(places), chart)


def _absences(places: dict[int, Standing]) -> dict[str, list[str]]:
    absences: dict[str, list[str]] = {}
    for number, place in places.items():
        reasons: dict[str, str] = {}
        for evaluation in place.outcome.evaluations:
            reasons |= evaluation.not_measured
            if evaluation.why_unpaired:
                reasons["figures that pair rows"] = evaluation.why_unpaired
        for part, why in reasons.items():
            absences.setdefault(f"{part.capitalize()}: {why}", []).append(str(number))
    return absences
