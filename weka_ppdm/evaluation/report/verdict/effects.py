"""What was done to the table, and what that cost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.models import (
    Coarsened,
    DifferentialPrivacy,
    GeoIndistinguishability,
    Heuristic,
    KAnonymity,
    KMatching,
    TrajectoryAnonymity,
)
from weka_ppdm.evaluation.figures import BrokenOrder, DateInterval, Location, Tabulation
from weka_ppdm.evaluation.location.units import area, length
from weka_ppdm.evaluation.report.facts import Facts, plural
from weka_ppdm.evaluation.report.page import name, names, number, percent, points
from weka_ppdm.evaluation.report.record import Analysed
from weka_ppdm.evaluation.report.verdict.finding import Finding, caution, compared, say
from weka_ppdm.evaluation.utility.tabulation import UNLABELLED
from weka_ppdm.support.errors import counted, printable

# These decide only which sentences are marked.
_NOTABLE_LOSS = 0.05
_NOTABLE_CHANGE = 0.2
_NOTABLE_BREAKS = 0.01

_MOST_ORDERS = 3


def done(facts: Facts) -> Iterator[Finding]:
    if facts.dropped:
        yield say("Left out of the release: {}.", names(facts.dropped))
    if facts.pseudonyms:
        sentence = "Replaced by pseudonyms, by which rows can be joined: {}."
        yield say(sentence, names(facts.pseudonyms))
    if facts.shifted:
        yield say("Shifted by a secret offset for each person: {}.", names(facts.shifted))
    for one in _merged(facts) if facts.record else facts.guarantees:
        yield _step(one, facts)
    for table in facts.record.tables if facts.record else ():
        if not facts.evaluation.why_unpaired and (lost := table.rows[0] - table.rows[1]) > 0:
            sentence = "{} has <b>{} fewer</b> than its input."
            tone = caution(lost > _NOTABLE_LOSS * table.rows[0])
            yield say(sentence, name(table.output.name), counted(lost, "row"), tone=tone)
    if not facts.guarantees:
        yield say("Not known. The file carries no record of how it was made.")
    elif not all(one.order_kept for one in facts.guarantees):
        yield say("The rows are not in the original's order.")


def _merged(facts: Facts) -> list[Guarantee]:
    """Each step once, though every linked table has its Guarantee."""
    told, steps = {*facts.pseudonyms, *facts.shifted}, dict[str, Guarantee]()
    for one in facts.guarantees:
        key = f"{one.method} {one.parameters}"
        covered = [*(steps[key].protected if key in steps else ()), *one.protected]
        covered = [x for x in dict.fromkeys(covered) if one.method != "plan" or x not in told]
        steps[key] = replace(one, protected=tuple(covered))
    return [one for one in steps.values() if one.protected]


def _step(guarantee: Guarantee, facts: Facts) -> Finding:
    method, covered = name(guarantee.method), names(guarantee.protected)
    match guarantee.privacy_model:
        case KAnonymity(k=k, unit=str()):
            sentence = "{} put the rows in groups of at least {:,} {} that are alike in {}."
            return say(sentence, method, k, plural(facts.unit), covered)
        case KAnonymity(k=k):
            sentence = "{} put the rows in groups of at least {:,} that are alike in {}."
            return say(sentence, method, k, covered)
        case KMatching(k=k):
            sentence = (
                "{} blanked cells until each row matches {:,} in {}, if a blank matches any value. "
                "This is weaker than k-anonymity: a row can still be the only one of its kind."
            )
            return say(sentence, method, k, covered)
        case DifferentialPrivacy(epsilon=epsilon) as noise:
            sentence = (
                "{} used random noise to limit what any one {} can change in {}. This is "
                "differential privacy, with epsilon = {:g}. A smaller epsilon promises more."
            )
            return say(sentence, method, facts.unit_of(noise), covered, epsilon)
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
        case Coarsened() if guarantee.method != "plan":
            return say("{} chose how coarse to make {}.", method, covered)
        case Coarsened():
            return say("Made coarser by the plan: {}.", covered)
        case Heuristic():
            return say("{} disguised the values of {}.", method, covered)
        case _:
            return say("{} was applied to {}.", method, covered)


def cost(facts: Facts) -> Iterator[Finding]:
    evaluation = facts.evaluation
    yield from _cost_to_analyses(facts.record.analyses if facts.record else ())
    yield from _cost_to_intervals(evaluation.intervals)
    yield from _cost_to_cells(facts)
    if evaluation.location:
        yield from _cost_to_positions(evaluation.location)
    if (learnt := evaluation.classification) and (tree := learnt.accuracies.get("J48")):
        change = tree.release - tree.original
        yield say(
            "A decision tree learnt from the release predicts {} rightly for <b>{}</b> of real "
            "rows. That is {}{} one learnt from the original ({}).",
            *(name(learnt.attribute), percent(tree.release), points(change)),
            *(" as" if points(change) == points(0) else " than", percent(tree.original)),
            tone=caution(change < -_NOTABLE_LOSS),
        )
    kept = evaluation.centre_agreement if evaluation.agreement is None else evaluation.agreement
    if kept is not None:
        yield say(
            "When rows are sorted into {} by {}, the release puts <b>{}</b> of the real rows where "
            "the original does.",
            *(counted(evaluation.clusters, "cluster"), compared(evaluation), percent(kept)),
            tone=caution(kept < 1 - _NOTABLE_CHANGE),
        )
    if evaluation.distributions:
        attribute, most = max(evaluation.distributions.items(), key=lambda one: one[1].change)
        if most.change < 0.005 and any(x.generalised for x in evaluation.distributions.values()):
            yield say("Apart from the detail that was cut, each attribute is spread as it was.")
        elif most.change < 0.005:
            yield say("Each attribute's values are spread almost exactly as they were.")
        else:
            sentence = "Values shifted most in {}: by <b>{:.2f}</b>, on a scale from 0 to 1."
            tone = caution(most.change > _NOTABLE_CHANGE)
            yield say(sentence, name(attribute), most.change, tone=tone)
    yield from _cost_to_counts(evaluation.counts, facts.fewest_named)
    yield from _cost_to_orders(evaluation.broken_orders)
    if facts.record:
        yield say("All this is against the raw values. What was left out is not counted.")
    elif facts.dropped:
        yield say("The loss of the attributes that were left out may not show in these figures.")


def _cost_to_analyses(analyses: Sequence[Analysed]) -> Iterator[Finding]:
    lines = [
        (one.title, line)
        for one in analyses
        for line in (one.result.lines if one.result else ())
        if line.before
    ]
    if moved := [title for title, line in lines if line.shift > 1]:
        yield say(
            "Of {} in the plan's analyses, <b>{:,}</b> moved outside the original's 95% interval, "
            "or can no longer be made. See {}.",
            *(counted(len(lines), "estimate"), len(moved), names(list(dict.fromkeys(moved)), 3)),
            tone="caution",
        )
    elif lines:
        sentence = "Of {} in the plan's analyses, <b>none</b> left the original's 95% interval."
        yield say(sentence, counted(len(lines), "estimate"))
    if unmade := [one.title for one in analyses if one.result is None]:
        yield say("Could not be run: {}.", names(unmade, 3), tone="caution")


def _cost_to_intervals(intervals: Sequence[DateInterval]) -> Iterator[Finding]:
    """The worst, and one that is exact."""
    for one in [x for x in intervals if x.exact != 1][:1]:
        before, after, dates = one.before, one.after, (name(one.earlier), name(one.later))
        if abs(after.zero - before.zero) > _NOTABLE_LOSS:
            sentence = (
                "The time from {} to {} is zero days in <b>{}</b> of the released rows, and in {} "
                "of the real ones."
            )
            yield say(sentence, *dates, percent(after.zero), percent(before.zero), tone="caution")
        elif one.error is not None and one.exact is not None:
            yield say(
                "The time from {} to {} is exact in {} of the rows, and off by <b>{} days</b> on "
                "average.",
                *(*dates, percent(one.exact), number(one.error)),
                tone=caution(one.loss > _NOTABLE_LOSS),
            )
        else:
            sentence = "The time from {} to {} is <b>{} days</b> on average, and really {}."
            means = number(after.mean), number(before.mean)
            yield say(sentence, *dates, *means, tone=caution(one.loss > _NOTABLE_LOSS))
    for one in [x for x in intervals if x.exact == 1][:1]:
        sentence = "The time from {} to {} is <b>exact</b> in every row."
        yield say(sentence, name(one.earlier), name(one.later))


def _cost_to_cells(facts: Facts) -> Iterator[Finding]:
    counts = [
        (*one.changes, table.rows[1])
        for table in (facts.record.tables if facts.record else ())
        for one in table.treatments
        if one.changes
    ]
    if counts:
        changed, blanked, cells = map(sum, zip(*counts, strict=True))
        sentence = "<b>{}</b> of the released cells differ from the raw ones, and {} were blanked."
        tone = caution(blanked > _NOTABLE_LOSS * cells)
        yield say(sentence, percent(changed / cells), percent(blanked / cells), tone=tone)


def _cost_to_counts(counts: Mapping[str, Tabulation], fewest: int) -> Iterator[Finding]:
    if tangled := [attribute for attribute, one in counts.items() if one.overlapping]:
        sentence = "{} <b>can no longer be tabulated</b>: one value falls under several labels."
        yield say(sentence, names(tangled), tone="caution")
    if empty := [attribute for attribute, one in counts.items() if one.emptied]:
        yield say("No value is left to count in {}.", names(empty), tone="caution")
    examples = [(x, one.example) for x, one in counts.items() if one.example and x not in empty]
    if examples := [(x, one) for x, one in examples if one.after or (one.before or 0) >= fewest]:
        attribute, count = max(examples, key=lambda one: one[1].gap)
        if count.label == UNLABELLED and count.before:
            sentence = "In {}, no label is left for the values of <b>{}</b> of the original."
            yield say(sentence, name(attribute), counted(count.before, "row"), tone="caution")
            return
        yield say(
            "Whoever counts {} in {} finds <b>{}</b>, where the original has {:,}.",
            *(name(count.label), name(attribute), counted(count.after, "row"), count.before),
            tone=caution(abs(count.after - (count.before or 0)) > _NOTABLE_LOSS * count.after),
        )


def _cost_to_orders(orders: Sequence[BrokenOrder]) -> Iterator[Finding]:
    for one in orders[:_MOST_ORDERS]:
        yield say(
            "No real row has {} below {}, but <b>{}</b> of the released rows do. To keep this "
            "order, give dp-synthetic the option <code>{}</code>.",
            *(name(one.later), name(one.earlier), percent(one.share), printable(one.flag)),
            tone=caution(one.share > _NOTABLE_BREAKS),
        )
    if others := orders[_MOST_ORDERS:]:
        flags = printable(" ".join(one.flag for one in others))
        sentence = "The release also breaks {}: <code>{}</code>."
        yield say(sentence, counted(len(others), "other order"), flags)


def _cost_to_positions(location: Location) -> Iterator[Finding]:
    if boxes := location.box_area:
        share = "" if boxes.mean_share is None else f", or {percent(boxes.mean_share)} of the map"
        yield say("A box covers <b>{}</b> on average{}.", area(boxes.mean, location.unit), share)
    elif moved := location.displacement:
        sizes = (length(one, location.unit) for one in (moved.mean, moved.percentile_95))
        yield say("Positions moved by <b>{}</b> on average, and 95% by at most {}.", *sizes)
    if users := location.trajectories:
        if users.merged_rows is not None:
            lost, what = users.suppressed_share, "the rows were suppressed"
        elif users.suppressed_visits is not None:
            lost, what = users.suppressed_visits, "their time bins were suppressed"
        else:
            lost, what = users.suppressed_share, "the rows were suppressed or merged"
        yield say(
            "<b>{}</b> of the users are released in a group of at least {:,}, and <b>{}</b> of {}.",
            *(percent(users.reaching_k), users.promised_k or users.k, percent(lost), what),
            tone=caution(max(1 - users.reaching_k, lost) > _NOTABLE_LOSS),
        )
