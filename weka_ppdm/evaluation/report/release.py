"""The report of one release."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import combinations

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.evaluation.figures import Associations, Count, Distribution, Tabulation
from weka_ppdm.evaluation.report.facts import Facts
from weka_ppdm.evaluation.report.maps import before_and_after
from weka_ppdm.evaluation.report.page import names, number, render
from weka_ppdm.evaluation.report.record import Record
from weka_ppdm.evaluation.report.verdict.effects import cost, done
from weka_ppdm.evaluation.report.verdict.focus import focus
from weka_ppdm.evaluation.report.verdict.headline import headline
from weka_ppdm.evaluation.report.verdict.risk import risk
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.audit import Audit
from weka_ppdm.evaluation.utility.analyses import ResultLine

_OTHERS = "(others)"  # The evaluation's own last bin, if it has pooled rare labels.
_MOST_LABELS = 8
_MOST_COUNTS = 20
_MOST_PAIRS = 8
_GROUP_SIZES = (1, 2, 5, 10, 20, 100)


@dataclass(frozen=True)
class Pair:
    """Two bars, for the original and the release."""

    label: str
    before: float
    after: float


def release_report(
    *,
    original: str,
    release: str,
    guarantees: Sequence[Guarantee],
    evaluation: Evaluation,
    audit: Audit | None = None,
    audit_before: Audit | None = None,
    record: Record | None = None,
    notices: Sequence[str] = (),
) -> str:
    """The page for a release. `audit` is of the written file, and `audit_before` of the raw one.

    A plan gives its `record`, and the `guarantees` of all its tables.
    """
    from weka_ppdm.evaluation.report import charts

    facts = Facts(guarantees, evaluation, audit, audit_before, record)
    drawn, location = evaluation.map, evaluation.location
    fewest = facts.fewest_named
    return render(
        "release.html",
        original=original,
        release=release,
        facts=facts,
        evaluation=evaluation,
        record=record,
        headline=headline(facts),
        focus=focus(facts),
        verdict={"done": [*done(facts)], "cost": [*cost(facts)], "risk": risk(facts)},
        notices=list(dict.fromkeys(notices)),
        scatter=evaluation.scatter and charts.clusters(evaluation.scatter),
        maps=drawn and location and before_and_after(drawn, location),
        label_shares=partial(_label_shares, least=fewest / max(evaluation.rows, 1)),
        largest_counts=partial(_largest_counts, fewest=fewest),
        largest_lines=_largest_lines,
        value=_value,
        changed_pairs=_changed_pairs,
        group_sizes=group_sizes,
    )


def _label_shares(distribution: Distribution, least: float) -> list[Pair]:
    """The commonest labels, then the rest together."""
    before, after = distribution.before, distribution.after
    pairs = list(map(Pair, distribution.bins, before.shares, after.shares))
    pairs = [one for one in pairs if one.before or one.after]
    common = [x for x in pairs if x.label != _OTHERS and max(x.before, x.after) >= least]
    if len(pairs) > _MOST_LABELS or len(common) < len(pairs):
        common.sort(key=lambda one: -max(one.before, one.after))
        shown = common[: _MOST_LABELS - 1]
        rest = [one for one in pairs if one not in shown]
        shares = sum(one.before for one in rest), sum(one.after for one in rest)
        pairs = [*shown, Pair(_OTHERS, *shares)]
    if before.missing or after.missing:
        pairs.append(Pair("(missing)", before.missing, after.missing))
    return pairs


def _largest_counts(found: Tabulation, fewest: int) -> list[Count]:
    """In their order. Single values are chosen before ranges and sets."""

    def rank(one: Count) -> tuple[bool, bool, int]:
        rows = max(one.before or 0, one.after) if one.single else one.after
        return one != found.example, not one.single, -rows

    common = [one for one in found.counts if one.after or (one.before or 0) >= fewest]
    chosen = set(sorted(common, key=rank)[:_MOST_COUNTS])
    return [one for one in found.counts if one in chosen]


def _largest_lines(lines: Sequence[ResultLine], most: int) -> list[ResultLine]:
    """In their order. Those that moved are chosen first."""
    places = sorted(range(len(lines)), key=lambda at: (lines[at].shift <= 1, -max(lines[at].rows)))
    return [lines[at] for at in sorted(places[:most])]


def _value(figure: float, kind: str) -> str:
    if kind != "date":
        return number(figure)
    try:
        return (datetime(1970, 1, 1) + timedelta(milliseconds=figure)).date().isoformat()
    except OverflowError:
        return "a date beyond the calendar"


def _changed_pairs(associations: Associations) -> list[Pair]:
    before, after, named = associations.before, associations.after, associations.attributes
    places = sorted(
        combinations(range(len(named)), 2),
        key=lambda at: -abs(before[at[0]][at[1]] - after[at[0]][at[1]]),
    )
    return [
        Pair(names([named[i], named[j]]), before[i][j], after[i][j])
        for i, j in places[:_MOST_PAIRS]
    ]


def group_sizes(before: Audit, after: Audit) -> list[Pair]:
    """The share of rows in groups of each range of sizes."""

    def share(audit: Audit, least: int, beyond: float) -> float:
        by_size = audit.rows_by_group_size.items()
        return sum(rows for size, rows in by_size if least <= size < beyond) / audit.rows

    pairs = []
    for least, beyond in zip(_GROUP_SIZES, [*_GROUP_SIZES[1:], float("inf")], strict=True):
        label = f"{least} or more" if least == _GROUP_SIZES[-1] else f"{least} to {beyond - 1}"
        shares = share(before, least, beyond), share(after, least, beyond)
        pairs.append(Pair("Alone" if least == 1 else label, *shares))
    return [one for one in pairs if one.before or one.after]
