"""The one sentence that a reader is sure to see."""

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import (
    DifferentialPrivacy,
    GeoIndistinguishability,
    Heuristic,
    KAnonymity,
    KMatching,
    Neighbours,
    TrajectoryAnonymity,
)
from weka_ppdm.evaluation.report.facts import Facts
from weka_ppdm.evaluation.report.verdict.finding import LARGE_EPSILON, Finding, caution, say
from weka_ppdm.privacy.public import DATA
from weka_ppdm.support.errors import counted


def headline(facts: Facts) -> tuple[Finding, str]:
    if facts.broken:
        mismatch = say("Do not publish: this file does not match its Guarantee.", tone="stop")
        return mismatch, facts.broken
    if failed := [x for x in (facts.record.thresholds if facts.record else ()) if not x.is_met]:
        unmet = say("Do not publish: a threshold is not met.", tone="stop")
        return unmet, " ".join(f"{x.what}: {x.found}, not {x.required}." for x in failed)
    if facts.seeded:
        seeded = say("Do not publish: this is a seeded run, for experiments.", tone="stop")
        return seeded, "Run it again without a seed."
    if any(one.parameters.get("bounds") == DATA for one in facts.guarantees):
        experiment = say("Do not publish: its bounds were read from the rows.", tone="stop")
        return experiment, "Run it again with public bounds."
    if not facts.guarantees:
        return say("This file has no Guarantee, so nothing is promised.", tone="caution"), ""
    for one, noise in facts.promising(DifferentialPrivacy):
        epsilon, but = noise.epsilon, _not_covered(facts, one)
        subject = counted(len(one.protected), "attribute") if but else "the release"
        if epsilon > LARGE_EPSILON:
            but += "That epsilon is large, so the limit is weak."
        if noise.unit and noise.neighbours is Neighbours.REPLACE_ONE:
            but = f"How many rows each has is not hidden. {but}"
        sentence = "What {} can tell about any one {} is limited, with epsilon&nbsp;=&nbsp;{:g}."
        return say(sentence, subject, facts.unit_of(noise), epsilon, tone=caution(bool(but))), but
    for one, users in facts.promising(TrajectoryAnonymity):
        but = _not_covered(facts, one)
        if facts.trajectories is None:
            but += "That could not be counted in this file."
        sentence = "Every released user shares their whole trajectory with at least {}."
        others = counted(users.k - 1, "other")
        return say(sentence, others, tone=caution(bool(but))), but
    if promises := facts.promising(KAnonymity):
        # Linked tables are counted on all their quasi-identifiers together.
        held = promises if facts.is_linked else promises[:1]
        but = _not_covered(facts, *(one for one, _ in held))
        if exposes := facts.audit is not None and bool(facts.audit.disclosed):
            but += "At least one group gives its sensitive value away."
        k, people = min(model.k for _, model in held), facts.audit and facts.audit.people
        others = counted(k - 1, "other")
        sentence = "Every {} looks like at least {} on {}."
        if (unit := facts.unit_of(held[0][1])) == "household":
            sentence = "Every member of a {} looks like people of at least {} on {}."
            others = counted(k - 1, "other household")
        elif unit == "person" and not (people and people.joined_k >= k):
            sentence = "One row at a time, every {} looks like at least {} on {}."
        covered = counted(len({name for one, _ in held for name in one.protected}), "attribute")
        return say(sentence, unit, others, covered, tone=caution(exposes)), but
    for one, loose in facts.promising(KMatching):
        but = "This is weaker than k-anonymity: a row can still be the only one of its kind. "
        sentence = "Every row matches at least {} on {}, if a blank matches any value."
        sizes = counted(loose.k - 1, "other"), counted(len(one.protected), "attribute")
        return say(sentence, *sizes, tone="caution"), but + _not_covered(facts, one)
    for one, blur in facts.promising(GeoIndistinguishability):
        sentence = "Each position is blurred, with epsilon&nbsp;=&nbsp;{:g} for each {}."
        spent = "places" if blur.radius else "positions"
        but = _not_covered(facts, one) + f"Several {spent} of one person tell more than one."
        return say(sentence, blur.epsilon, blur.length, tone="caution"), but
    but = f"Left unchanged: {counted(len(facts.unchanged), 'attribute')}." * bool(facts.unchanged)
    if facts.promising(Heuristic):
        sentence = "Values were disguised, but no level of privacy is promised."
        return say(sentence, tone="caution"), but
    return say("No level of privacy is promised for this file.", tone="caution"), but


def _not_covered(facts: Facts, *guarantees: Guarantee) -> str:
    count = len(facts.outside(*guarantees))
    return f"The promise does not cover {counted(count, 'other attribute')}. " * bool(count)
