"""The report of a comparison of settings."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from weka_ppdm.evaluation.frontier import MEASURES, Frontier, Measure, Standing
from weka_ppdm.evaluation.report.page import render

_MOST_FRONTIERS = 20
_MOST_SETTINGS = 100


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


def comparison_report(frontiers: Sequence[Frontier]) -> str:
    """The page for `compare`, with a section for each file and number of clusters."""
    sections = list(map(_section, frontiers[:_MOST_FRONTIERS]))
    return render("comparison.html", sections=sections, omitted=len(frontiers) - len(sections))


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
