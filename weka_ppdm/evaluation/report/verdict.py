"""The verdict in plain words. It says what holds, and never that a release is safe."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from weka_ppdm.evaluation.report.facts import Facts, Promise
from weka_ppdm.evaluation.report.words import counted, name, names, percent, points
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.guarantee import Guarantee

# These decide only which sentences are marked. No figure is called low enough.
_NOTABLE_RISK = 0.1
_NOTABLE_LOSS = 0.05
_NOTABLE_CHANGE = 0.2
_LARGE_EPSILON = 3

Tone = Literal["plain", "caution", "stop"]


@dataclass(frozen=True)
class Finding:
    text: Markup
    tone: Tone


@dataclass(frozen=True)
class Verdict:
    headline: Finding
    done: list[Finding]
    cost: list[Finding]
    risk: list[Finding]


def verdict(facts: Facts) -> Verdict:
    risks = [*_limits(facts), *_groups(facts), *_attacks(facts.evaluation)]
    risks.sort(key=lambda one: ("stop", "caution", "plain").index(one.tone))
    return Verdict(_headline(facts), list(_done(facts)), list(_cost(facts)), risks)


def _say(sentence: str, *values: object, tone: Tone = "plain") -> Finding:
    return Finding(Markup(sentence).format(*values), tone)


def _caution(notable: bool) -> Tone:
    return "caution" if notable else "plain"


def _headline(facts: Facts) -> Finding:
    if facts.broken:
        return _say("Do not publish: this file does not match its Guarantee.", tone="stop")
    if facts.seeded:
        return _say("Do not publish: this is a seeded run, for experiments.", tone="stop")
    if not facts.guarantees:
        return _say("This file has no Guarantee, so nothing is promised for it.", tone="caution")
    rest = ""
    if left := len(facts.unchanged):
        rest = f" {counted(left, 'attribute')} {'is' if left == 1 else 'are'} not protected."
    for one in reversed(facts.promising(Promise.EPSILON)):
        sentence = "What the release can tell about any one row is limited, with epsilon = {:g}.{}"
        epsilon = one.parameters["epsilon"]
        return _say(sentence, epsilon, rest, tone=_caution(left > 0 or epsilon > _LARGE_EPSILON))
    for one in reversed(facts.promising(Promise.GROUPS)):
        others = counted(one.parameters["k"] - 1, "other")
        sentence = "Every row looks like at least {} on {}.{}"
        return _say(sentence, others, counted(len(one.protected), "attribute"), rest)
    if facts.promising(Promise.OTHER):
        return _say("Only what the Guarantee states is promised.{}", rest)
    if facts.promising(Promise.HEURISTIC):
        sentence = "Values were disguised, but no level of privacy is promised.{}"
        return _say(sentence, rest, tone="caution")
    return _say("No level of privacy is promised for this file.{}", rest, tone="caution")


def _done(facts: Facts) -> Iterator[Finding]:
    if facts.dropped:
        yield _say("Left out of the release: {}.", names(facts.dropped))
    for one in facts.guarantees:
        if one.method != "plan":
            yield _step(one)
        elif coarser := [x for x in one.protected if x not in set(facts.dropped)]:
            yield _say("Made coarser by the plan: {}.", names(coarser))
    if not facts.guarantees:
        yield _say("Not known. The file carries no record of how it was made.")
    elif not all(one.order_kept for one in facts.guarantees):
        yield _say("The rows are not in the original's order.")


def _step(guarantee: Guarantee) -> Finding:
    method, covered = name(guarantee.method), names(guarantee.protected)
    match Promise.of(guarantee):
        case Promise.GROUPS:
            sentence = "{} put the rows in groups of at least {:,} that are alike in {}."
            return _say(sentence, method, guarantee.parameters["k"], covered)
        case Promise.EPSILON:
            sentence = (
                "{} used random noise to limit what any one row can change in {}. This is "
                "differential privacy, with epsilon = {:g}. A smaller epsilon promises more."
            )
            return _say(sentence, method, covered, guarantee.parameters["epsilon"])
        case Promise.HEURISTIC:
            return _say("{} disguised the values of {}.", method, covered)
        case _:
            return _say("{} was applied to {}.", method, covered)


def _cost(facts: Facts) -> Iterator[Finding]:
    evaluation = facts.evaluation
    if (learnt := evaluation.classification) and (tree := learnt.accuracies.get("J48")):
        change = tree.release - tree.original
        yield _say(
            "A decision tree learnt from the release predicts {} rightly for <b>{}</b> of real "
            "rows. That is {}{} one learnt from the original ({}).",
            *(name(learnt.attribute), percent(tree.release), points(change)),
            *(" as" if points(change) == points(0) else " than", percent(tree.original)),
            tone=_caution(change < -_NOTABLE_LOSS),
        )
    for share, sentence in (
        (evaluation.agreement, "<b>{}</b> of rows stay in their cluster, of {}."),
        (
            evaluation.centre_agreement,
            "The release's clusters put <b>{}</b> of the real rows where they were, of {}.",
        ),
    ):
        if share is not None:
            clusters = counted(evaluation.clusters, "cluster")
            yield _say(
                sentence, percent(share), clusters, tone=_caution(share < 1 - _NOTABLE_CHANGE)
            )
            break
    if evaluation.distributions:
        attribute, most = max(evaluation.distributions.items(), key=lambda one: one[1].change)
        if most.change < 0.005:
            yield _say("Each attribute's values are spread almost exactly as they were.")
        else:
            sentence = "The spread of values changed most for {}: by <b>{:.2f}</b>, from 0 to 1."
            tone = _caution(most.change > _NOTABLE_CHANGE)
            yield _say(sentence, name(attribute), most.change, tone=tone)
    if facts.treatments:
        yield _say(
            "Here “the original” is the table after the plan dropped and coarsened attributes. "
            "What those two steps cost is not counted."
        )
    elif facts.dropped:
        yield _say("The loss of the attributes that were left out may not show in these figures.")


def _limits(facts: Facts) -> Iterator[Finding]:
    """What the Guarantees themselves leave open."""
    if facts.broken:
        yield _say("The Guarantee does not hold for this file: {}.", facts.broken, tone="stop")
    if facts.seeded:
        yield _say(
            "A seed fixed the random choices. Whoever guesses it can repeat them, and may undo "
            "the protection. Run again without a seed before you publish.",
            tone="stop",
        )
    if not facts.guarantees:
        sentence = "With no Guarantee, take it that any attribute may hold real values."
        yield _say(sentence, tone="caution")
    for one in facts.promising(Promise.HEURISTIC):
        sentence = "{} is a heuristic: nothing limits what a reader can learn about a row."
        yield _say(sentence, name(one.method), tone="caution")
    for one in facts.promising(Promise.NOTHING):
        sentence = "{} promises nothing for this file. Its Guarantee, below, says why."
        yield _say(sentence, name(one.method), tone="caution")
    for one in facts.promising(Promise.EPSILON):
        if (epsilon := one.parameters["epsilon"]) > _LARGE_EPSILON:
            sentence = "An epsilon of {:g} is large, so the limit that it sets is weak."
            yield _say(sentence, epsilon, tone="caution")
    if facts.unchanged:
        yield _say(
            "Left as they were: {}. Anyone can read these values, and whoever knows a person's "
            "may use them to find that person's row.",
            names(facts.unchanged),
            tone="caution",
        )
    if facts.guarantees and all(one.order_kept for one in facts.guarantees):
        sentence = "The rows kept their order: whoever knows a person's place knows their row."
        yield _say(sentence, tone="caution")
    if facts.promising(Promise.GROUPS) or facts.promising(Promise.EPSILON):
        yield _say(
            "The promise is for one row in this one release. It is weaker for a person with "
            "several rows, and with each further release about the same people."
        )


def _groups(facts: Facts) -> Iterator[Finding]:
    audit, promises = facts.audit, facts.promising(Promise.GROUPS)
    if count := audit or facts.evaluation.reidentification:
        if count.k > 1:
            sentence = (
                "Someone who knows only a person's {} has at best a <b>1 in {:,}</b> chance of "
                "picking their row."
            )
            yield _say(sentence, names(count.quasi), count.k)
        else:
            sentence = "No other row has the same {} as <b>{}</b> of the release."
            rows = counted(count.unique_rows, "row")
            yield _say(sentence, names(count.quasi), rows, tone="caution")
    if audit and audit.l is not None:
        secret = names(audit.sensitive)
        if len(audit.sensitive) > 1:
            secret = Markup("one of {}").format(secret)
        if audit.l > 1:
            sentence = "Every group holds at least {:,} different values of {} (l = {:,})."
            yield _say(sentence, audit.l, names(audit.sensitive), audit.l)
        elif audit.l == 1:
            yield _say(
                "In at least one group, all known values of {} are the same (l = 1). Whoever can "
                "tell that a person is in such a group learns that value, without finding the row.",
                secret,
                tone="caution",
            )
        else:
            yield _say(
                "In at least one group, {} is missing for everyone (l = 0). Other groups may all "
                "share one value, which is then known of each person in them.",
                secret,
                tone="caution",
            )
    elif promises and facts.unchanged and all(x.parameters.get("l", 1) < 2 for x in promises):
        yield _say(
            "A whole group may share a sensitive value, which is then known of each person in "
            "it. This was not checked.",
            tone="caution",
        )


def _attacks(evaluation: Evaluation) -> Iterator[Finding]:
    attacks = (
        (
            evaluation.linkage,
            "Matching by nearest values finds the released row of <b>{}</b> of real rows.",
        ),
        (
            evaluation.reconstruction,
            "Someone who knows a twentieth of the real rows can rebuild <b>{}</b> of the "
            "variation in the rest.",
        ),
        (
            evaluation.membership,
            "A test of who was in the table scores <b>{}</b>, where 0% is guessing and "
            "100% is certainty.",
        ),
    )
    tried = [(share, sentence) for share, sentence in attacks if share is not None]
    for share, sentence in tried:
        yield _say(sentence, percent(share), tone=_caution(share >= _NOTABLE_RISK))
    if evaluation.closeness and (copied := evaluation.closeness.unique_rows_copied):
        sentence = "The release has an exact copy of <b>{}</b> that no other real row is like."
        yield _say(sentence, counted(copied, "real row"), tone="caution")
    if not tried:
        yield _say("No attack could be tried, which does not mean that none works.", tone="caution")
