"""What someone finds who counts a released column as it is written."""

from collections.abc import Collection, Sequence
from itertools import chain, pairwise

import numpy as np

from weka_ppdm.data.columns import DAY, Booleans, Column, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.hierarchy import ANYTHING
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.generalised import Meaning, reader_for
from weka_ppdm.evaluation.alignment.recoding import is_in_labels, meanings_seen
from weka_ppdm.evaluation.alignment.variables import Coded, Variable, as_labels
from weka_ppdm.evaluation.figures import Count, Distribution, Tabulation
from weka_ppdm.evaluation.utility.distributions import of_numbers

_MISSING, UNLABELLED = "(missing)", "(under no label)"

# Runs of the original's distinct values, each as its first place and the one after its last.
_Runs = list[tuple[int, int]]


def tabulations(
    original: Coded, released: Table, new: Coded, sources: Integers | None, quasi: Collection[str]
) -> dict[str, Tabulation]:
    """Of the quasi-identifiers, and of any other attribute that has ranges or sets."""
    found = {}
    for attribute, column in zip(released.header.attributes, released.columns, strict=True):
        like, after = original.variables.get(attribute.name), new.variables.get(attribute.name)
        if like is None or attribute.kind is Kind.RELATIONAL:
            continue
        if attribute.name in quasi or (after and after.generalised):
            found[attribute.name] = (
                _of_bins(like, after)
                if after and not is_in_labels(attribute, column, after)
                else _of_labels(like, attribute, column, sources)
            )
    return found


def _of_bins(before: Variable, after: Variable) -> Tabulation:
    spread = of_numbers(before, after)
    old, new = (
        [round(share * len(variable.values)) for share in (*one.shares, one.missing)]
        for one, variable in ((spread.before, before), (spread.after, after))
    )
    names = (*_bin_names(spread, np.concatenate([before.values, after.values])), _MISSING)
    counts = [one for one in map(Count, names, old, new) if one.before or one.after]
    return Tabulation(
        counts=tuple(counts),
        overlapping=0,
        blanked=max(new[-1] / len(after.values) - old[-1] / len(before.values), 0),
        emptied=new[-1] == len(after.values) and old[-1] < len(before.values),
        example=_furthest([one for one in counts if one.label != _MISSING]),
    )


def _bin_names(spread: Distribution, values: Floats) -> Sequence[str]:
    """Whole numbers lie on the edges, so their bins are named by the first and last inside."""
    if spread.kind != Kind.NUMERIC.value or (np.nan_to_num(values) % 1).any():
        return spread.bins
    return [
        f"{low:.15g}" if high - low == 1 else f"{low:.15g} to {high - 1:.15g}"
        for low, high in pairwise(spread.edges)
    ]


def _of_labels(
    like: Variable, attribute: Attribute, column: Column, sources: Integers | None
) -> Tabulation:
    texts, values = as_labels(attribute, column)
    if starred := ANYTHING in texts and ANYTHING not in like.labels:
        values = np.where(values == texts.index(ANYTHING), np.nan, values)
    used, codes = np.unique(np.nan_to_num(values, nan=len(texts)).astype(int), return_inverse=True)
    labels = [texts[index] for index in used.tolist() if index < len(texts)]
    meanings = list(map(reader_for(like), labels))
    if sources is not None and None in meanings:
        seen = meanings_seen(like, sources, codes)
        meanings = [one or other for one, other in zip(meanings, seen, strict=False)]
    distinct, rows = np.unique(_placed(like, meanings), return_counts=True)
    runs = [_runs(one, distinct, ordered=like.ordered) if one else [] for one in meanings]
    missing = [(len(distinct) - 1, len(distinct))] * bool(np.isnan(distinct[-1]))
    sizes, blanks = np.bincount(codes).tolist(), int(np.isnan(values).sum())
    cover = _cover([*runs, missing * bool(blanks)], len(distinct))
    overlapping = sum(map(bool, _sums(runs, cover > 1)))
    befores = _sums(runs, rows)
    counts = [
        Count(labels[at], befores[at] if meaning else None, sizes[at], len(set(meaning or ())) == 1)
        for at, meaning in sorted(enumerate(meanings), key=lambda one: runs[one[0]])
    ]
    if None not in meanings:
        # Where labels overlap, a reader may look for a value under its own name too.
        lost = ~np.isnan(distinct) & ((cover == 0) | (overlapping > 0 and not like.ordered))
        counts += _vanished(like, distinct, rows, lost, labels)
    if overlapping:
        counts.sort(key=lambda one: not one.single)
    example = _furthest([one for one in counts if one.single]) or _furthest(counts)
    [were_blank] = _sums([missing], rows)
    if blanks or were_blank:
        counts.append(Count("(missing or *)" if starred else _MISSING, were_blank, blanks))
    return Tabulation(
        counts=tuple(counts),
        overlapping=overlapping,
        blanked=max(blanks / len(values) - were_blank / len(like.values), 0),
        emptied=blanks == len(values) and were_blank < len(like.values),
        example=example,
    )


def _placed(like: Variable, meanings: Sequence[Meaning | None]) -> Floats:
    """A label such as 1971-05 ends on a day, and covers all of that day."""
    by_days = like.kind is Kind.DATE and not any(end % DAY > 0 for x in meanings for end in x or ())
    return like.values // DAY * DAY if by_days else like.values


def _runs(meaning: Meaning, distinct: Floats, *, ordered: bool) -> _Runs:
    firsts = [meaning[0], *meaning[2:]] if ordered else meaning
    lasts = meaning[1:] if ordered else meaning
    starts, stops = np.searchsorted(distinct, firsts), np.searchsorted(distinct, lasts, "right")
    return sorted(set(zip(starts.tolist(), stops.tolist(), strict=True)))


def _cover(labels: Sequence[_Runs], count: int) -> Integers:
    """How many labels each value falls under."""
    starts, stops = np.array([*chain(*labels)], np.int64).reshape(-1, 2).T
    steps = np.bincount(starts, minlength=count + 1) - np.bincount(stops, minlength=count + 1)
    return np.cumsum(steps)[:count]


def _sums(labels: Sequence[_Runs], amounts: Integers | Booleans) -> list[int]:
    running = [0, *np.cumsum(amounts).tolist()]
    return [sum(running[stop] - running[start] for start, stop in runs) for runs in labels]


def _vanished(
    like: Variable, distinct: Floats, rows: Integers, lost: Booleans, labels: Sequence[str]
) -> list[Count]:
    if like.ordered:
        return [Count(UNLABELLED, int(rows[lost].sum()), 0, single=False)] * bool(lost.any())
    names, shown = (like.labels[int(value)] for value in distinct[lost]), set(labels)
    pairs = zip(names, rows[lost].tolist(), strict=True)
    return [Count(name, before, 0) for name, before in pairs if name not in shown]


def _furthest(counts: Sequence[Count]) -> Count | None:
    return max((one for one in counts if one.gap), key=lambda one: one.gap, default=None)
