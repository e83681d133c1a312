"""How well a model predicts raw rows. No epsilon covers these figures."""

from collections import Counter

import numpy as np

from weka_ppdm.data.columns import DAY, is_known
from weka_ppdm.data.header import Kind
from weka_ppdm.data.interchange.values import texts_of
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table
from weka_ppdm.methods.learner import Model
from weka_ppdm.support.errors import counted


def score_text(model: Model, rows: Parts) -> str:
    """Over the rows that have a class, each of which counts once."""
    at = rows.header.positions[model.target.name]
    known = rows.map(lambda x: x.take(is_known(x.columns[at])))
    if not any(map(len, known)):
        return "No row has a class, so nothing was measured."
    return (_accuracy if model.target.kind is Kind.NOMINAL else _errors)(model, known, at)


def _accuracy(model: Model, rows: Parts, at: int) -> str:
    right, classes = 0, Counter[str]()
    for table in rows:
        actual = _labels(table, at)
        right += sum(x == y for x, y in zip(actual, model.predict(table), strict=True))
        classes.update(actual)
    count = classes.total()
    return (
        f"Accuracy: {right / count:.2%} ({right:,} of {counted(count, 'row')}). The commonest "
        f"class has {max(classes.values()) / count:.2%}."
    )


def _labels(table: Table, at: int) -> list[str]:
    attribute, column = table.header.attributes[at], table.columns[at]
    return list(texts_of(attribute, column) if attribute.kind is Kind.NOMINAL else column)


def _errors(model: Model, rows: Parts, at: int) -> str:
    size, unit = (DAY, " days") if model.target.kind is Kind.DATE else (1, "")
    sums = np.zeros(3)
    for table in rows:
        errors = np.abs(model.values(table) - table.columns[at]) / size
        sums += np.array([len(errors), errors.sum(), errors @ errors])
    count, absolute, squared = sums
    return (
        f"Root mean squared error: {np.sqrt(squared / count):.6g}{unit}. Mean absolute error: "
        f"{absolute / count:.6g}{unit} ({counted(int(count), 'row')})."
    )
