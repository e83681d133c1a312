"""An evaluation as the command line prints it."""

import textwrap
from collections.abc import Iterator
from dataclasses import astuple
from statistics import fmean

from weka_ppdm.evaluation.figures import Measurements, Tabulation, Trajectories
from weka_ppdm.evaluation.location.units import area, length
from weka_ppdm.evaluation.risk.linkage import CONFIDENCE
from weka_ppdm.evaluation.risk.reconstruction import known_rows
from weka_ppdm.support.errors import counted, listed, printable, quoted

_NO_PAIRS = "it needs paired rows"
_MOST_LISTED = 12
_WIDTH = 92


def as_text(evaluation: Measurements) -> str:
    title = "Evaluation (for the data's owner alone, and outside any epsilon: do not publish)"
    kept = [
        *_location(evaluation),
        *_clusters(evaluation),
        *_classifiers(evaluation),
        *_statistics(evaluation),
        *_counts(evaluation),
        *_orders(evaluation),
    ]
    return "\n".join(
        map(
            printable,
            [title, *_summary(evaluation), *kept, *_risk(evaluation), *_change(evaluation)],
        )
    )


def _summary(evaluation: Measurements) -> Iterator[str]:
    """The figures that most users came for."""
    kept, learnt = evaluation.agreement, evaluation.classification
    lines = []
    if (kept := evaluation.centre_agreement if kept is None else kept) is not None:
        lines.append(
            ("Clusters", f"{percent(kept)} of rows keep their cluster at k = {evaluation.clusters}")
        )
    if ratios := evaluation.nicv_ratios:
        errors = ", ".join(f"{ratio:.2f} at k = {count}" for count, ratio in ratios.items())
        lines.append(("Other k", f"centres have this many times the original's error: {errors}"))
    if learnt is not None:
        tree = learnt.accuracies["J48"]
        change = 100 * (tree.release - tree.original)
        verdict = f"{'gains' if change > 0 else 'loses'} {abs(change):.1f} points"
        lines.append(
            (
                "Classifier",
                f"J48 {verdict}: {percent(tree.release)} against {percent(tree.original)}",
            )
        )
    risks = {
        "linkage": _percent(evaluation.linkage),
        "membership": _number(evaluation.membership),
        "inference": evaluation.inference and _number(evaluation.inference.risk),
    }
    if measured := [f"{name} {figure}" for name, figure in risks.items() if figure]:
        lines.append(("Risk", ", ".join(measured)))
    yield from ["  In short"] * bool(lines)
    yield from (f"    {name + ':':<12}{text}" for name, text in lines)


def _why_not(evaluation: Measurements, name: str, part: str) -> str:
    return _line(name, None, "", evaluation.not_measured.get(part))


def _location(evaluation: Measurements) -> Iterator[str]:
    if (found := evaluation.location) is None and "location" not in evaluation.not_measured:
        return
    yield "  What became of the positions?"
    if found is None:
        yield _why_not(evaluation, "Positions", "location")
        return
    if boxes := found.box_area:
        for name, size, share in (
            ("Mean box", boxes.mean, boxes.mean_share),
            ("Median box", boxes.median, boxes.median_share),
        ):
            extent = "" if share is None else f", or {percent(share)} of the data's extent"
            yield _line(name, area(size, found.unit) + extent, "")
    if users := found.trajectories:
        yield from _trajectories(users)
    if (moved := found.displacement) is None:
        yield _line("Displacement", None, "", _NO_PAIRS)
        return
    mean, median, most = (length(one, found.unit) for one in astuple(moved))
    to = " to the box's centre" if boxes else ""
    yield _line("Displacement", f"{mean}{to} on average; median {median}, 95% {most}", "")


def _clusters(evaluation: Measurements) -> Iterator[str]:
    starts = f"best of {evaluation.restarts} starts" if evaluation.restarts > 1 else "one start"
    starts += f", fitted on {evaluation.cluster_sample:,} rows" if evaluation.cluster_sample else ""
    yield f"  Are the clusters kept? (WEKA's SimpleKMeans, k = {evaluation.clusters}, {starts})"
    if "clusters" in evaluation.not_measured:
        yield _why_not(evaluation, "Clusters", "clusters")
        return
    unpaired, meaning = evaluation.why_unpaired, "of rows stay in their cluster"
    yield _line("Agreement", _percent(evaluation.agreement), meaning, unpaired)
    meaning = "where 1 is the same clusters and 0 is chance"
    yield _line("Adjusted Rand", _number(evaluation.adjusted_rand), meaning, unpaired and _NO_PAIRS)
    if evaluation.accuracy_before is not None:
        meaning = "of rows are in the cluster of their class"
        yield _line("Accuracy before", _percent(evaluation.accuracy_before), meaning)
        no_class = "the release has no class"
        yield _line("Accuracy after", _percent(evaluation.accuracy_after), meaning, no_class)
    if evaluation.left_out:
        yield f"    Not in the release, so not clustered: {listed(evaluation.left_out)}"
    yield from _centres(evaluation)


def _centres(evaluation: Measurements) -> Iterator[str]:
    yield "  Do the release's centres fit the original rows?"
    unplaced = "the values give no distances to measure"
    meaning = "of original rows are put in the cluster that they had"
    yield _line("Centre agreement", _percent(evaluation.centre_agreement), meaning, unplaced)
    meaning = "times the mean squared distance to the original's own centres"
    why = unplaced if evaluation.centre_agreement is None else "the original's centres fit exactly"
    yield _line("NICV ratio", _number(evaluation.nicv_ratio), meaning, why)


def _classifiers(evaluation: Measurements) -> Iterator[str]:
    yield "  Does a classifier that is trained on the release work on real rows?"
    if (found := evaluation.classification) is None:
        yield _why_not(evaluation, "Accuracy", "classification")
        return
    for name, one in found.accuracies.items():
        meaning = f"right, against {_percent(one.original)} when trained on the original"
        yield _line(name, _percent(one.release), meaning)
    meaning = f"right by always guessing the commonest {quoted(found.attribute)}"
    yield _line("Majority", _percent(found.majority), meaning)
    sizes = (
        f"Trained on {found.release_rows:,} released or {found.original_rows:,} original rows, "
        f"and tested on {found.test_rows:,}."
    )
    yield from (f"    {line}" for line in textwrap.wrap(f"{sizes} {found.how}", _WIDTH))


def _statistics(evaluation: Measurements) -> Iterator[str]:
    yield "  How much did the statistics change? (0 is not at all)"
    if evaluation.distributions is None:
        yield _why_not(evaluation, "Distributions", "distributions")
    else:
        changes = {name: one.change for name, one in evaluation.distributions.items()}
        most = max(changes, key=changes.__getitem__)
        meaning = f"on average, and at most {changes[most]:.3f}, for {quoted(most)}"
        yield _line("Distributions", _number(fmean(changes.values())), meaning)
    if (found := evaluation.associations) is None:
        yield _why_not(evaluation, "Associations", "associations")
    else:
        pair = " with ".join(map(quoted, found.most_changed))
        meaning = f"on average, and at most {found.largest_change:.3f}, for {pair}"
        yield _line("Associations", _number(found.mean_change), meaning)


def _counts(evaluation: Measurements) -> Iterator[str]:
    if not evaluation.counts:
        return
    yield "  Can the release be counted? (--json and --html give the counts)"
    worst_first = sorted(evaluation.counts.items(), key=lambda one: one[1].countable)
    for name, one in worst_first[:_MOST_LISTED]:
        yield f"    {name:<16} {'; '.join(_about_counts(one))}"
    if len(worst_first) > _MOST_LISTED:
        yield f"    These are {_MOST_LISTED} of {len(worst_first):,} attributes."


def _about_counts(found: Tabulation) -> Iterator[str]:
    unknown = any(one.before is None for one in found.counts)
    if found.overlapping:
        yield f"cannot be tabulated: {counted(found.overlapping, 'overlapping label')}"
    if found.blanked:
        yield f"{percent(found.blanked)} of rows lost their value"
    if (one := found.example) and not found.emptied:
        yield f"{quoted(one.label)} has {one.after:,} rows, against {one.before:,}"
    if unknown:
        yield "some labels cannot be checked without paired rows"
    if not (found.overlapping or found.blanked or found.example or unknown):
        yield "every count is the original's"


def _orders(evaluation: Measurements) -> Iterator[str]:
    if not evaluation.broken_orders:
        return
    yield "  Which orders hold in all real rows, and break in the release?"
    for one in evaluation.broken_orders:
        meaning = f"of released rows have {quoted(one.later)} below {quoted(one.earlier)}"
        yield _line("Broken order", percent(one.share), meaning)
        yield _line("", "", f"To keep it, give dp-synthetic {one.flag}")


def _risk(evaluation: Measurements) -> Iterator[str]:
    yield "  What is still given away? (lower is better)"
    why = _NO_PAIRS if evaluation.why_unpaired else evaluation.not_measured.get("clusters")
    meaning = "of original rows are nearest to their own released row"
    yield _line("Linkage", _percent(evaluation.linkage), meaning, why)
    if evaluation.linkage_sample:
        sample = f"a sample of {evaluation.linkage_sample:,} rows"
        yield _line("", "", f"(a {CONFIDENCE:.0%} upper bound, from {sample})")
    known = f"{known_rows(evaluation.rows):,} of the {evaluation.rows:,} rows"
    meaning = f"of the variance can be rebuilt by someone who knows {known}"
    yield _line(
        "Reconstruction", _percent(evaluation.reconstruction), meaning, why or "it needs numbers"
    )
    if evaluation.not_compared and evaluation.linkage is not None:
        yield f"    Not in these two, and may give away more: {listed(evaluation.not_compared)}"
    yield from _closeness(evaluation)
    meaning = "where 1 shows who is in the table and 0 is a guess"
    why = evaluation.not_measured.get("membership")
    yield _line("Membership", _number(evaluation.membership), meaning, why)
    yield from _inference(evaluation)
    if evaluation.outsiders_independent is False:
        yield "    These two can be too low, since the method saw the outsiders. See --test."
    yield from _reidentification(evaluation)


def _inference(evaluation: Measurements) -> Iterator[str]:
    if (found := evaluation.inference) is None:
        yield _why_not(evaluation, "Inference", "inference")
        return
    meaning = "where 0 is guessing a member's hidden value no better than an outsider's"
    yield _line("Inference", _number(found.risk), meaning)
    worst = found.guesses[found.most_exposed]
    shares = f"{percent(worst.members)} right, against {percent(worst.outsiders)}"
    yield _line("", "", f"(the gap is widest for {quoted(found.most_exposed)}: {shares})")


def _closeness(evaluation: Measurements) -> Iterator[str]:
    if (found := evaluation.closeness) is None:
        yield _why_not(evaluation, "Closeness", "closeness")
        return
    baseline = f"{_percent(found.copies_baseline)} of real rows equal another"
    yield _line("Copies", _percent(found.copies), f"of released rows equal a real one; {baseline}")
    if found.unique_rows_copied:
        yield _line("", f"{found.unique_rows_copied:,}", "unique real rows are among them")
    meaning = "where 0 is no closer to real rows than these are to each other"
    yield _line("Closeness", _number(found.excess), meaning)
    if found.sample:
        yield _line("", "", f"(from samples of {found.sample:,} rows)")
    if found.not_counted:
        yield f"    Not in any figure, and may give away more: {listed(found.not_counted)}"


def _reidentification(evaluation: Measurements) -> Iterator[str]:
    if (found := evaluation.reidentification) is None:
        return
    before = _percent(found.mean_risk_before)
    meaning = f"of rows would be found by their quasi-identifiers, against {before} before"
    yield _line("Re-identified", _percent(found.mean_risk), meaning)
    verdict = "meets" if found.k >= found.promised_k else "BREAKS"
    meaning = f"rows in the smallest group, which {verdict} the promised {found.promised_k:,}"
    yield _line("k", f"{found.k:,}", meaning)


def _change(evaluation: Measurements) -> Iterator[str]:
    if evaluation.distortion is None:
        return
    yield "  How far did values move? (in standard deviations of the original)"
    moves = list(evaluation.distortion.items())
    if len(moves) > _MOST_LISTED:
        moves.sort(key=lambda move: float("inf") if move[1] is None else move[1])
    for name, move in moves[:_MOST_LISTED]:
        yield _line(name, _number(move), "")
    if len(moves) > _MOST_LISTED:
        yield f"    These moved least, of {len(moves):,} attributes. --json gives them all."


def _trajectories(found: Trajectories) -> Iterator[str]:
    k = found.promised_k or found.k
    meaning = f"of the original's {found.users:,} users are released and reach k = {k:,}"
    yield _line("Users at k", percent(found.reaching_k), meaning)
    meaning = "users share the rarest whole trajectory"
    if found.promised_k:
        meaning += f", which {'meets' if found.k >= k else 'BREAKS'} the promised {k:,}"
    yield _line("Trajectory k", f"{found.k:,}", meaning)
    meaning = f"rows, or {percent(found.suppressed_share)}"
    if found.merged_rows is None:
        meaning += ", with any that were merged in their time bin"
    elif found.merged_rows:
        meaning += f"; a further {found.merged_rows:,} were merged in their time bin"
    yield _line("Suppressed", f"{found.suppressed_rows:,}", meaning)
    if found.merged_rows is None and found.suppressed_visits is not None:
        yield _line("", percent(found.suppressed_visits), "of the users' time bins have no row")


def _percent(share: float | None) -> str | None:
    return None if share is None else percent(share)


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-9 else f"{share:z.1%}"


def _number(figure: float | None) -> str | None:
    if figure is None:
        return None
    return f"{figure:.3f}" if figure < 1e6 else f"{figure:.1e}"


def _line(name: str, figure: str | None, meaning: str, why_not: str | None = None) -> str:
    if figure is None:
        return f"    {name:<16} not measured" + (f": {why_not}" if why_not else "")
    return f"    {name:<16} {figure:>6}  {meaning}".rstrip()
