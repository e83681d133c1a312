"""What was done to the table."""

from collections.abc import Iterator

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import (
    Coarsened,
    DifferentialPrivacy,
    GeoIndistinguishability,
    Heuristic,
    KAnonymity,
    TrajectoryAnonymity,
)
from weka_ppdm.evaluation.report.facts import Facts
from weka_ppdm.evaluation.report.verdict.finding import Finding, say
from weka_ppdm.evaluation.report.words import name, names


def done(facts: Facts) -> Iterator[Finding]:
    if facts.dropped:
        yield say("Left out of the release: {}.", names(facts.dropped))
    yield from map(_step, facts.guarantees)
    if not facts.guarantees:
        yield say("Not known. The file carries no record of how it was made.")
    elif not all(one.order_kept for one in facts.guarantees):
        yield say("The rows are not in the original's order.")


def _step(guarantee: Guarantee) -> Finding:
    method, covered = name(guarantee.method), names(guarantee.protected)
    match guarantee.privacy_model:
        case KAnonymity(k=k):
            sentence = "{} put the rows in groups of at least {:,} that are alike in {}."
            return say(sentence, method, k, covered)
        case DifferentialPrivacy(epsilon=epsilon):
            sentence = (
                "{} used random noise to limit what any one row can change in {}. This is "
                "differential privacy, with epsilon = {:g}. A smaller epsilon promises more."
            )
            return say(sentence, method, covered, epsilon)
        case TrajectoryAnonymity(k=k):
            sentence = (
                "{} gave the users pseudonyms, put the times in bins, and replaced each position "
                "by a box. Groups of at least {:,} users have the same box at every time."
            )
            return say(sentence, method, k)
        case GeoIndistinguishability(epsilon=epsilon, length=length):
            sentence = (
                "{} moved each position in {} at random. This is geo-indistinguishability, with "
                "epsilon = {:g} for each {}: close places are hard to tell apart, and far ones "
                "are not."
            )
            return say(sentence, method, covered, epsilon, length)
        case Coarsened():
            return say("Made coarser by the plan: {}.", covered)
        case Heuristic():
            return say("{} disguised the values of {}.", method, covered)
        case _:
            return say("{} was applied to {}.", method, covered)
