"""How strongly each pair of attributes goes together, before and after."""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.evaluation.alignment.variables import Coded, Variable
from weka_ppdm.evaluation.figures import Associations, NotMeasuredError

MOST_ATTRIBUTES = 40
MOST_ROWS = 100_000
MOST_LABELS = 50


def associations(original: Coded, release: Coded, protected: Collection[str]) -> Associations:
    chosen = set(sorted(release.variables, key=lambda x: x not in protected)[:MOST_ATTRIBUTES])
    names = tuple(name for name in release.variables if name in chosen)
    if len(names) < 2:
        raise NotMeasuredError("it needs two attributes that both tables have")
    before, after = (
        _matrix(x.keep(names).sample(MOST_ROWS), original) for x in (original, release)
    )
    first, second = np.triu_indices(len(names), 1)
    changes = np.abs(after - before)[first, second]
    most = changes.argmax()
    return Associations(
        attributes=names,
        before=tuple(map(tuple, before.tolist())),
        after=tuple(map(tuple, after.tolist())),
        mean_change=float(changes.mean()),
        largest_change=float(changes[most]),
        most_changed=(names[first[most]], names[second[most]]),
    )


def _matrix(table: Coded, original: Coded) -> Floats:
    columns = [
        (one.ordered, one.values if one.ordered else _pooled(one, original.variables[name]))
        for name, one in table.variables.items()
    ]
    matrix = np.eye(len(columns))
    for (row, one), (column, other) in combinations(enumerate(columns), 2):
        (x_ordered, x), (y_ordered, y) = sorted([one, other], key=lambda pair: pair[0])
        known = ~np.isnan(x + y)
        x, y = x[known], y[known]
        if not len(x) or x.min() == x.max() or y.min() == y.max():
            continue
        if x_ordered:
            strength = float(_unit(x) @ _unit(y))
        elif y_ordered:
            strength = _correlation_ratio(x.astype(np.int64), y)
        else:
            strength = _cramers_v(x.astype(np.int64), y.astype(np.int64))
        matrix[row, column] = matrix[column, row] = np.clip(strength, -1, 1)
    return matrix


def _pooled(variable: Variable, original: Variable) -> Floats:
    """The original's rare labels as one, since a label for each row would explain anything."""
    counts = np.bincount(original.codes(), minlength=len(original.labels) + 2)[:-1]
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return np.append(np.minimum(places, MOST_LABELS), np.nan)[variable.codes()]


def _unit(values: Floats) -> Floats:
    centred = values - values.mean()
    centred /= np.abs(centred).max()
    return np.asarray(centred / np.linalg.norm(centred))


def _correlation_ratio(labels: Integers, values: Floats) -> float:
    sums, sizes = np.bincount(labels, _unit(values)), np.bincount(labels)
    return float(np.sqrt(np.sum(np.square(sums) / np.maximum(sizes, 1))))


def _cramers_v(one: Integers, other: Integers) -> float:
    width = MOST_LABELS + 1
    counts = np.bincount(one * width + other, minlength=width**2).reshape(width, width)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    phi_squared = np.sum(np.square(counts) / np.outer(counts.sum(axis=1), counts.sum(axis=0))) - 1
    return float(np.sqrt(max(0, phi_squared) / (min(counts.shape) - 1)))
