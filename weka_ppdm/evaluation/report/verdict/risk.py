"""What the release still gives away."""

from collections.abc import Iterator

from markupsafe import Markup

from weka_ppdm.data.models import (
    DifferentialPrivacy,
    GeoIndistinguishability,
    Heuristic,
    KAnonymity,
    TrajectoryAnonymity,
    Withdrawn,
)
from weka_ppdm.evaluation.report.facts import Facts
from weka_ppdm.evaluation.report.page import name, names, percent
from weka_ppdm.evaluation.report.verdict.finding import (
    LARGE_EPSILON,
    Finding,
    caution,
    compared,
    say,
)
from weka_ppdm.support.errors import counted

# These decide only which sentences are marked or shown. No figure is called low enough.
_NOTABLE_RISK = 0.1
_MOST_STAND_INS = 3
_MIXED = "No group has just one value of {}, unless over half the table has that value."


def risk(facts: Facts) -> list[Finding]:
    """The gravest first."""
    risks = [*_groups(facts), *_whereabouts(facts), *_limits(facts), *_attacks(facts)]
    risks.sort(key=lambda one: ("stop", "caution", "plain").index(one.tone))
    return risks


def _groups(facts: Facts) -> Iterator[Finding]:
    if not facts.groups_matter:
        return
    audit, promises = facts.audit, facts.promising(KAnonymity)
    if count := audit or facts.evaluation.reidentification:
        if count.k > 1:
            sentence = (
                "Looking a person up by {} alone leaves at least <b>{:,} {}</b> to choose from."
            )
            yield say(sentence, names(count.quasi), count.k, facts.counted_units)
        else:
            sentence = "The values of {} single out <b>{}</b> of the release."
            rows = counted(count.unique_rows, "row")
            yield say(sentence, names(count.quasi), rows, tone="caution")
    if audit and (people := audit.people) and facts.unit == "person":
        for unique, known in (
            (people.joined_unique, "the groups of all their rows"),
            (people.joined_unique_with_counts, "how many rows they have"),
        ):
            if unique:
                sentence = (
                    "<b>{:,}</b> of {:,} people{} are unique to someone who can join their rows, "
                    "and also knows {}."
                )
                where = " in the joined tables" * facts.is_linked
                yield say(sentence, unique, people.count, where, known, tone="caution")
                break
    if audit and audit.l is not None:
        if audit.l > 1:
            sentence = "Every group holds at least {:,} different values of {} (l = {:,})."
            yield say(sentence, audit.l, names(audit.sensitive), audit.l)
        elif mixed := [one for one in audit.sensitive if one not in audit.disclosed]:
            yield say(_MIXED, names(mixed))
        for secret in audit.disclosed:
            yield say(
                "For <b>{}</b>, all known values of {} in their group are the same. Whoever can "
                "tell that a person is in such a group learns that value.",
                counted(audit.disclosed_rows[secret], "row"),
                name(secret),
                tone="caution",
            )
    elif mixed := [one for _, model in promises for one in model.mixed]:
        yield say(_MIXED + " The method counted this, and the report did not.", names(mixed))
    elif promises and facts.unchanged and all(model.l is None for _, model in promises):
        yield say(
            "A whole group may share a sensitive value, which is then known of each person in "
            "it. This was not checked.",
            tone="caution",
        )


def _whereabouts(facts: Facts) -> Iterator[Finding]:
    if users := facts.trajectories:
        sentence = "Looking a user up by their path alone leaves at least <b>{}</b> to choose from."
        yield say(sentence, counted(users.k, "user"), tone=caution(users.k == 1))
    if facts.promising(TrajectoryAnonymity):
        yield say(
            "The promise hides which of a group a user is, not where the group went. Whoever can "
            "place a person in one box may follow that group's boxes at all other times. A "
            "further release about the same people can undo the promise.",
            tone="caution",
        )
    for one, blur in facts.promising(GeoIndistinguishability):
        sentence = (
            "The epsilon of {} is for one place, however often a person was seen there. It adds up "
            "over a person's places, and the release shows which rows share one."
            if blur.radius
            else "The epsilon of {} is for one position. It adds up over a person's positions, so "
            "a place where they often are, such as their home, can be found by averaging."
        )
        yield say(sentence, name(one.method), tone="caution")


def _limits(facts: Facts) -> Iterator[Finding]:
    """What the Guarantees themselves leave open."""
    if facts.broken:
        yield say("The Guarantee does not hold for this file. {}", facts.broken, tone="stop")
    if facts.seeded:
        yield say(
            "A seed fixed the random choices. Whoever guesses it can repeat them, and may undo "
            "the protection. Run again without a seed before you publish.",
            tone="stop",
        )
    if not facts.guarantees:
        sentence = "With no Guarantee, take it that any attribute may hold real values."
        yield say(sentence, tone="caution")
    for one, _ in facts.promising(Heuristic):
        sentence = "{} is a heuristic: nothing limits what a reader can learn about a row."
        yield say(sentence, name(one.method), tone="caution")
    for one, _ in facts.promising(Withdrawn):
        sentence = "{} promises nothing for this file. Its Guarantee, below, says why."
        yield say(sentence, name(one.method), tone="caution")
    for _, noise in facts.promising(DifferentialPrivacy):
        if (epsilon := noise.epsilon) > LARGE_EPSILON:
            sentence = "An epsilon of {:g} is large, so the limit that it sets is weak."
            yield say(sentence, epsilon, tone="caution")
    if facts.unchanged:
        yield say(
            "Left as they were: {}. Anyone can read these values, and whoever knows a person's "
            "may use them to find that person's row.",
            names(facts.unchanged),
            tone="caution",
        )
    for bare, covered in facts.stand_ins[:_MOST_STAND_INS]:
        sentence = "{} was left as it was and goes closely with {}, so it may give that away."
        yield say(sentence, name(bare), name(covered), tone="caution")
    if facts.shifted:
        yield say(
            "No promise covers {}. Whoever knows the time between two of a person's dates may find "
            "them by it, and one true date gives all of theirs.",
            names(facts.shifted),
            tone="caution",
        )
    if facts.only_coarsened:
        sentence = "Only made coarser, with no promise: {}."
        yield say(sentence, names(facts.only_coarsened), tone="caution")
    if facts.guarantees and all(one.order_kept for one in facts.guarantees):
        sentence = "The rows kept their order: whoever knows a person's place knows their row."
        yield say(sentence, tone="caution")
    units = [model.unit for _, model in facts.promising(KAnonymity)]
    units += [noise.unit for _, noise in facts.promising(DifferentialPrivacy)]
    if None in units:
        yield say(
            "The promise is for one row in this one release. It is weaker for a person with "
            "several rows, and with each further release about the same people."
        )
    elif units:
        yield say("Other releases about the same people can weaken the promise.")


def _attacks(facts: Facts) -> Iterator[Finding]:
    """Each says what its attacker knows, which may be far more than the promise allows for."""
    evaluation, count = facts.evaluation, facts.audit or facts.evaluation.reidentification
    beyond = [x for x in evaluation.attributes if count and x not in count.quasi]
    attacks = (
        (
            evaluation.linkage,
            "Someone who also knows {beyond}, and picks the nearest released row, is right for "
            "<b>{share}</b> of real rows. A better attack may exist."
            if beyond and facts.counts_groups
            else "Matching on {on} alone finds the released row of <b>{share}</b> of real rows.",
        ),
        (
            # Groups show their ranges on purpose.
            None if facts.counts_groups else evaluation.reconstruction,
            "From the released {on}, someone who knows a twentieth of the real rows can work out "
            "<b>{share}</b> of how the real values vary.",
        ),
        (
            evaluation.membership,
            "Someone who already knows <b>all</b> of a person's values scores <b>{share}</b> in "
            "telling whether they are in the table, where 0% is guessing."
            + " Groups do not promise to hide that."
            * facts.counts_groups,
        ),
        (
            evaluation.inference.risk if evaluation.inference else None,
            "Someone who knows all but one of a person's values makes <b>{share}</b> fewer errors "
            "in guessing the last if that person is in the table.",
        ),
    )
    for share, sentence in attacks:
        if share is not None:
            text = Markup(sentence).format(
                share=percent(share), on=compared(evaluation), beyond=names(beyond, 4)
            )
            yield Finding(text, caution(share >= _NOTABLE_RISK))
    if evaluation.closeness and (copied := evaluation.closeness.unique_rows_copied):
        sentence = (
            "Of the real rows that are one of a kind, the release repeats <b>{:,}</b> exactly."
        )
        yield say(sentence, copied, tone="caution")
    if all(share is None for share, _ in attacks):
        sentence = "The attacks that need paired or held-out rows were not tried. They might work."
        yield say(sentence, tone="caution")
