"""How each attribute's distribution changed, and how far its values moved."""

from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import DAY, Floats
from weka_ppdm.data.header import Kind
from weka_ppdm.evaluation.alignment.variables import Coded, Variable
from weka_ppdm.evaluation.figures import Distribution, Marginal, NotMeasuredError

MOST_BINS = 20
_NARROWEST = 1e-300


def distributions(original: Coded, release: Coded) -> dict[str, Distribution]:
    if not release.variables:
        raise NotMeasuredError("the tables share no attribute of numbers, dates or labels")
    return {
        name: (of_numbers if after.ordered else _of_labels)(original.variables[name], after)
        for name, after in release.variables.items()
    }


def lead(one: Floats, other: Floats) -> float:
    """The most by which one's share of values up to some point exceeds the other's."""
    known = np.sort(one[~np.isnan(one)])
    ahead = np.arange(1, len(known) + 1) / len(one)
    behind = np.searchsorted(np.sort(other), known, side="right") / len(other)
    return float(np.max(ahead - behind, initial=0))


def of_numbers(before: Variable, after: Variable) -> Distribution:
    old, new = before.values, after.values
    edges = _edges(np.concatenate([old, new]), DAY if before.kind is Kind.DATE else 1)
    ends = list(map(_day if before.kind is Kind.DATE else "{:.6g}".format, edges))

    def summary(values: Floats) -> Marginal:
        known = values[~np.isnan(values)]
        counts = np.bincount(np.searchsorted(edges[1:-1], known, "right"), minlength=len(edges) - 1)
        return Marginal(
            shares=tuple((counts / len(values)).tolist()),
            missing=1 - len(known) / len(values),
            mean=float(known.mean()) if len(known) else None,
            deviation=float(known.std()) if len(known) else None,
        )

    return Distribution(
        kind=before.kind.value,
        change=max(lead(old, new), lead(new, old)),
        bins=tuple(f"{low} to {high}" for low, high in pairwise(ends)),
        edges=tuple(edges.tolist()),
        before=summary(old),
        after=summary(new),
        generalised=after.generalised,
    )


def _edges(values: Floats, unit: float) -> Floats:
    """They are round, since the least and the greatest value are each somebody's own.

    Whole numbers get bins of a whole width, or some bins would hold more of them than others.
    """
    known = values[~np.isnan(values)] / unit
    low, high = (known.min(), known.max()) if len(known) else (0.0, 0.0)
    least = max((high - low) / (MOST_BINS - 1), 4 * np.spacing(max(-low, high)), _NARROWEST)
    least = least if high > low and (known % 1).any() else max(least, 1)
    widths = np.array([1, 2, 3, 4, 5, 8, 10, 20]) * 10 ** np.floor(np.log10(least))
    width = widths[widths >= least][0]
    first, last = np.floor(np.array([low, high]) / width)
    return np.asarray((first + np.arange(min(last - first + 1, MOST_BINS) + 1)) * width * unit)


def _day(milliseconds: float) -> str:
    return str(np.datetime64(int(np.clip(milliseconds, -(2**62), 2**62)), "ms").astype("M8[D]"))


def _of_labels(before: Variable, after: Variable) -> Distribution:
    count = len(before.labels)
    old, new = (
        np.bincount(x.codes(), minlength=count + 2) / len(x.values) for x in (before, after)
    )
    shown = np.arange(count)
    if count > MOST_BINS:
        shown = np.sort(np.argsort(-(old + new)[:count], kind="stable")[: MOST_BINS - 1])
    others = np.setdiff1d(np.arange(count + 1), shown)
    has_others = bool((old + new)[others].any())

    def summary(shares: Floats) -> Marginal:
        rest = [float(shares[others].sum())] * has_others
        return Marginal(shares=(*shares[shown].tolist(), *rest), missing=float(shares[-1]))

    return Distribution(
        kind=Kind.NOMINAL.value,
        change=float(np.abs(old - new).sum() / 2),
        bins=(*(before.labels[index] for index in shown), *["(others)"] * has_others),
        edges=(),
        before=summary(old),
        after=summary(new),
        generalised=after.generalised,
    )


def distortion(old: Floats, new: Floats) -> float | None:
    """The root mean square change in standard deviations, which a constant does not have."""
    present = ~np.isnan(old + new)
    if not present.any():
        return None
    change = float(np.sqrt(np.mean(np.square(new[present] - old[present]))))
    deviation = float(np.nanstd(old)) if np.nanmax(old) > np.nanmin(old) else 0
    if not deviation:
        return None if change else 0.0
    return change / deviation
