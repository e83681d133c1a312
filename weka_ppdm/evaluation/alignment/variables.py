"""A table as plain numbers, which other tables can be made to share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Floats, Integers
from weka_ppdm.data.header import ORDERED, Attribute, Kind
from weka_ppdm.data.interchange.values import instants_of
from weka_ppdm.data.table import Table
from weka_ppdm.formats.arff.numbers import format_number
from weka_ppdm.privacy.anonymity import ranks, texts_in

LARGEST_VALUE = 1e100  # Sums of squares of such values still fit a double.
_LEAST_WEIGHT = 1e-9  # Of the greatest.
FARTHEST = 1e100  # In ranges of the original. Squares of such distances still fit a double.


@dataclass(frozen=True, eq=False)
class Variable:
    """Numbers, milliseconds, or indices into the original's labels, with NaN for missing.

    The index after the last label stands for any text that the original does not have.
    """

    kind: Kind
    labels: tuple[str, ...]
    values: Floats
    # The rows that were released with a range or a set, over which `values` are spread.
    vague: Booleans | None = None
    # For ranges, the middle of each row's.
    middles: Floats | None = None
    # A number for each row's label, as the release has it.
    shown: Floats | None = None

    @property
    def ordered(self) -> bool:
        return self.kind in ORDERED

    @property
    def generalised(self) -> bool:
        return self.vague is not None and bool(self.vague.any())

    def take(self, rows: Integers | Booleans) -> "Variable":
        vague = None if self.vague is None else self.vague[rows]
        middles = None if self.middles is None else self.middles[rows]
        shown = None if self.shown is None else self.shown[rows]
        return replace(self, values=self.values[rows], vague=vague, middles=middles, shown=shown)

    def codes(self) -> Integers:
        """The labels' indices, where missing comes last of all."""
        return np.nan_to_num(self.values, nan=len(self.labels) + 1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Coded:
    variables: Mapping[str, Variable]
    weights: Floats

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Integers | Booleans) -> "Coded":
        variables = {name: one.take(rows) for name, one in self.variables.items()}
        return Coded(variables, self.weights[rows])

    def keep(self, names: Iterable[str]) -> "Coded":
        return Coded({name: self.variables[name] for name in names}, self.weights)

    def sample(self, most: int) -> "Coded":
        return self if len(self) <= most else self.take(sampled(len(self), most))


def sampled(rows: int, most: int) -> Integers:
    """All the row numbers, or else always the same `most` of them, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def coded(table: Table) -> Coded:
    """Every attribute but those that hold nested tables."""
    variables = {}
    for attribute, column in zip(table.header.attributes, table.columns, strict=True):
        if attribute.kind in ORDERED:
            variables[attribute.name] = Variable(attribute.kind, (), measurable(column))
        elif attribute.kind is not Kind.RELATIONAL:
            variables[attribute.name] = Variable(attribute.kind, *as_labels(attribute, column))
    return Coded(variables, weights_of(table))


def measurable(numbers: Floats) -> Floats:
    too_large = np.abs(numbers) > LARGEST_VALUE
    return np.where(too_large, np.nan, numbers) if too_large.any() else numbers


def as_labels(attribute: Attribute, column: Column) -> tuple[tuple[str, ...], Floats]:
    """Texts, and each row's index among them."""
    if attribute.kind is Kind.NOMINAL:
        return attribute.labels, column
    places = ranks(column)
    if attribute.kind is Kind.STRING:
        texts = texts_in(attribute, column)
    elif is_in_months(attribute):
        months = instants_of(column).astype("M8[M]")
        places = ranks(np.where(places < 0, np.nan, months.astype(np.int64)))
        texts = list(map(str, np.unique(months[places >= 0])))
    else:
        texts = [str(format_number(number)) for number in np.unique(column[places >= 0]).tolist()]
    return tuple(texts), np.where(places < 0, np.nan, places)


def is_in_months(attribute: Attribute) -> bool:
    return attribute.kind is Kind.DATE and attribute.date_pattern == "yyyy-MM"


def weights_of(table: Table) -> Floats:
    """A centre's noisy size can be 0, and a cluster that weighs nothing would have no mean."""
    if table.weights is None or not table.weights.max() > 0:
        return np.ones(len(table))
    return np.asarray(np.maximum(table.weights, _LEAST_WEIGHT * table.weights.max()))


class Ranges(NamedTuple):
    """The original's min-max space, in which distances are measured."""

    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: Floats) -> "Ranges":
        """Of rows x attributes, which may have gaps."""
        return cls(np.fmin.reduce(values), np.fmax.reduce(values))

    @property
    def varying(self) -> Booleans:
        return self.high > self.low

    def scaled(self, values: Floats) -> Floats:
        """Without the attributes that do not vary, which count for nothing."""
        with np.errstate(over="ignore"):
            spans = (self.high - self.low)[self.varying]
            return np.asarray((values - self.low)[:, self.varying] / spans)

    def placed(self, values: Floats, farthest: float) -> Floats:
        """Scaled and clipped, with a missing value mid-range."""
        return np.asarray(np.nan_to_num(np.clip(self.scaled(values), -farthest, farthest), nan=0.5))
