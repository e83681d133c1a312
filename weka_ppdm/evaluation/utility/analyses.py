"""An analyst's own tables, means and regressions, from the original and from the release."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, repeat
from math import exp, prod
from typing import Any, Literal

import numpy as np
from scipy import sparse

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.evaluation.alignment.terms import Term
from weka_ppdm.evaluation.utility import estimates
from weka_ppdm.evaluation.utility.estimates import Cases, Statistic
from weka_ppdm.support.errors import UsageError, quoted

# For the original, and for the release.
Both = tuple[Cases, Cases]
_LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class ResultLine:
    labels: Sequence[str]
    before: Statistic | None
    after: Statistic | None
    # The rows of each table that it rests on.
    rows: tuple[int, int]

    @property
    def shift(self) -> float:
        """Above 1, the release's estimate is outside the original's interval, or there is none."""
        before, after = self.before, self.after
        if before is None or after is None:
            return 0 if before is None else np.inf
        if np.isclose(after.value, before.value, rtol=1e-9, atol=1e-12):
            return 0
        room = (before.high if after.value > before.value else before.low) - before.value
        return (after.value - before.value) / room if room else np.inf


@dataclass(frozen=True)
class Result:
    measure: Literal["share", "mean", "coefficient", "odds ratio"]
    lines: Sequence[ResultLine]
    # Of an outcome with two values, the one that is counted.
    event: str | None = None


def counts(by: Sequence[Term], cases: Both) -> Result:
    labels, cells = _cells(by, cases)
    found = [estimates.shares(*one) for one in zip(cells, [len(labels)] * 2, cases, strict=True)]
    return Result("share", _lines(labels, found, cells))


def means(of: Term, by: Sequence[Term], cases: Both) -> Result:
    is_flag = not of.before.ordered
    values, (labels, cells), found, used = _outcome(of, is_flag), _cells(by, cases), [], []
    for numbers, groups, rows in zip(values, cells, cases, strict=True):
        known = ~np.isnan(numbers)
        used.append(groups[known])
        found.append(estimates.means(numbers[known], used[-1], len(labels), rows.take(known)))
    event = of.two_values[1] if is_flag and of.two_values else None
    return Result("mean", _lines(labels, found, used), event)


def regression(of: Term, on: Sequence[Term], cases: Both) -> Result:
    """Logistic if the outcome has two values. A row that lacks a value is left out."""
    logistic = of.two_values is not None
    outcomes, predictors = _outcome(of, logistic), list(map(_predictor, on))
    found, sizes = [], []
    for side, (outcome, rows) in enumerate(zip(outcomes, cases, strict=True)):
        known = ~np.isnan(outcome + sum(one.values[side] for one in predictors))
        sizes.append(int(known.sum()))
        slopes: list[Statistic | None] = [None] * sum(len(one.labels) for one in predictors)
        if known.any():
            blocks = [one.block(side, known) for one in predictors]
            design = sparse.hstack([sparse.csr_array(np.ones((sizes[-1], 1))), *blocks], "csr")
            cut = rows.take(known)
            slopes = estimates.regression(design, outcome[known], cut, logistic=logistic)[1:]
        scales = [one.scale for one in predictors for _ in one.labels]
        found.append([_scaled(*one, logistic) for one in zip(slopes, scales, strict=True)])
    labels = [label for one in predictors for label in one.labels]
    lines = list(map(ResultLine, labels, found[0], found[1], repeat((sizes[0], sizes[1]))))
    event = of.two_values[1] if of.two_values else None
    return Result("odds ratio" if logistic else "coefficient", lines, event)


def _outcome(term: Term, is_flag: bool) -> tuple[Floats, Floats]:
    if is_flag and term.two_values:
        return term.flags()
    if term.before.kind is not Kind.NUMERIC:
        what = "a date" if term.before.ordered else "labels, and not just two"
        raise UsageError(
            f"{quoted(term.attribute.name)} has {what}, so it cannot be the outcome. Name a number "
            "or an attribute with two values, or ask for its counts."
        )
    return term.numbers()


def _cells(by: Sequence[Term], cases: Both) -> tuple[list[tuple[str, ...]], list[Integers]]:
    groups = [term.groups().with_missing() for term in by]
    sizes = [len(one.labels) for one in groups]
    cells = [np.zeros(len(rows.weights), np.int64) for rows in cases]
    for at, one in enumerate(groups):
        for side, codes in enumerate(one.codes):
            cells[side] += codes * prod(sizes[at + 1 :])
    return list(product(*(one.labels for one in groups))), cells


def _lines(
    labels: Sequence[Sequence[str]],
    found: Sequence[Sequence[Statistic | None]],
    cells: Sequence[Integers],
) -> list[ResultLine]:
    before, after = (np.bincount(one, minlength=len(labels)).tolist() for one in cells)
    lines = map(ResultLine, labels, found[0], found[1], zip(before, after, strict=True))
    return [one for one in lines if any(one.rows)]


@dataclass(frozen=True, eq=False)
class _Predictor:
    # For each of its columns in the design.
    labels: Sequence[Sequence[str]]
    # Standardised numbers, or each row's column, with -1 for the group that others are set against.
    values: Sequence[Floats]
    scale: float
    is_number: bool

    def block(self, side: int, known: Any) -> Any:
        values = self.values[side][known]
        if self.is_number:
            return sparse.csr_array(values[:, np.newaxis])
        # Without the rows that they are set against, these would be set against one another.
        rows = np.flatnonzero((values >= 0) & (values < 0).any())
        shape = len(values), len(self.labels)
        return sparse.csr_array((np.ones(len(rows)), (rows, values[rows].astype(int))), shape=shape)


def _predictor(term: Term) -> _Predictor:
    name = term.attribute.name
    if term.before.ordered:
        sides = term.numbers()
        known = sides[0][~np.isnan(sides[0])]
        centre, scale = (known.mean(), known.std() or 1.0) if len(known) else (0, 1.0)
        label = f"{name}, for each year" if term.before.kind is Kind.DATE else name
        return _Predictor([[label]], [(x - centre) / scale for x in sides], scale, is_number=True)
    groups = term.groups()
    labels, before = groups.labels, groups.codes[0]
    base = int(np.bincount(before[before >= 0], minlength=1).argmax())
    others = [at for at in range(len(labels)) if at != base]
    places = np.append(np.full(max(len(labels), 1), -1.0), np.nan)
    places[others] = np.arange(len(others))
    names = [[f"{name}: {labels[at]}, against {labels[base]}"] for at in others]
    return _Predictor(names, [places[codes] for codes in groups.codes], 1, is_number=False)


def _scaled(slope: Statistic | None, scale: float, logistic: bool) -> Statistic | None:
    if slope is None:
        return None
    figures = [one / scale for one in (slope.value, slope.low, slope.high)]
    return Statistic(*(exp(min(x, _LARGEST_EXPONENT)) if logistic else x for x in figures))
