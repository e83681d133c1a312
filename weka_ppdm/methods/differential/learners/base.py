"""What the private learners share: a class, public labels and bounds, and attributes in bins."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from weka_ppdm.data.columns import Floats, Integers, is_known
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.methods.differential.learners.predictors import MOST_CUTS, Predictors, cuts_for
from weka_ppdm.methods.differential.tabular import Domain, PublicRows, TabularScheme
from weka_ppdm.methods.learner import Learner
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.histograms.histogram import Histogram
from weka_ppdm.privacy.histograms.search import histograms
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import DataError, UsageError, quoted

# Of all attributes' bins together, times the classes.
MOST_CELLS = 200_000
# Where bounds are given, the most that is spent on cuts that follow the values.
_MOST_FOR_CUTS = 0.08


@dataclass(frozen=True, eq=False)
class Learned(Domain):
    # The numbers and dates x the values at which their bins end, with NaN after the last.
    cuts: Floats

    def predictors(self, header: Header) -> Predictors:
        """`header` is the state's, with its class or without."""
        return Predictors.of(self.public_header(header), self.cuts)


@dataclass(frozen=True, eq=False)
class Training:
    """The raw rows under a public header, and what is known of them so far."""

    rows: Source
    known: Learned
    predictors: Predictors
    # Noisy.
    count: int

    @property
    def target(self) -> Attribute:
        return self.rows.header.attributes[self.rows.header.class_index or 0]

    def class_counts(self) -> Integers:
        """Exact."""
        at, size = self.rows.header.class_index or 0, len(self.target.labels)

        def count(chunk: Chunk) -> Integers:
            labels = chunk.table.columns[at]
            return np.bincount(labels[~np.isnan(labels)].astype(np.int64), minlength=size)

        return self.rows.total(count, "Counting classes")


Fit = TypeVar("Fit", bound=Learned)


@dataclass(frozen=True, kw_only=True)
class PrivateLearner(TabularScheme[Fit], Learner[Fit]):
    """A row without a class is passed over."""

    count_share = 0.04

    @abstractmethod
    def trained(self, training: Training, budget: Budget) -> Fit: ...

    @abstractmethod
    def scores(self, fit: Fit, predictors: Predictors, rows: Table) -> Floats:
        """Rows x classes, for rows under the public header."""

    def selected(self, header: Header) -> list[int]:
        target = [] if header.class_index is None else [header.class_index]
        return sorted({*super().selected(header), *target})

    def check(self, header: Header) -> None:
        if header.class_index is None:
            last = header.names[-1]
            raise UsageError(
                f"{self.name} needs a class to predict. Name it, as in --class {quoted(last)}. If "
                f"its numbers stand for labels, add --types {quoted(f'{last}=nominal')}."
            )
        target = header.attributes[header.class_index]
        if target.kind in ORDERED and not self.takes_numeric_class:
            raise UsageError(
                f"{self.name} predicts labels, and the class {quoted(target.name)} is "
                f"{target.kind}. Use dp-boost, or read it as nominal with --types."
            )
        super().check(header)

    def exact_count(self, source: Source) -> int:
        """Of the rows that have a class."""
        at = source.header.class_index or 0
        return int(source.total(lambda x: is_known(x.table.columns[at]).sum(), "Counting rows"))

    def learn(self, source: Source, randomness: Randomness) -> Fit:
        public = self.public_rows(source, randomness)
        header = public.rows.header
        if header.class_index is None:
            raise DataError("The class was left out, so there is nothing to predict.")
        found, budget = self._histograms(public)
        ordered, bounds = header.of_kind(*ORDERED), public.bounds.copy()
        cuts = np.full((len(ordered), MOST_CUTS), np.nan)
        for row, at in enumerate(ordered):
            if np.isnan(bounds[0, row]):
                bounds[:, row] = found[at].bounds
            own = cuts_for(header.attributes[at], bounds[:, row], found.get(at))
            cuts[row, : len(own)] = own
        known = Learned(
            **vars(public.domain(bounds)), cuts=cuts[np.not_equal(ordered, header.class_index)]
        )
        training = Training(public.rows, known, Predictors.of(header, known.cuts), public.count)
        _check_size(training)
        return self.trained(training, budget)

    def _histograms(self, public: PublicRows) -> tuple[dict[int, Histogram], Budget]:
        """Of those without bounds. If it is cheap, of all: even cuts suit skewed values badly."""
        ordered, budget = np.array(public.rows.header.of_kind(*ORDERED)), public.budget
        unknown = np.isnan(public.bounds[0])
        cheap = len(ordered) * budget.share_for(public.count / 150)
        wanted = unknown | (cheap <= _MOST_FOR_CUTS and not unknown.any())
        if not wanted.any():
            return {}, budget
        share = self.share_for_bounds(unknown.sum(), budget, public.count)
        own, rest = budget.take(share if unknown.any() else max(cheap, 0.01))
        columns = ordered[wanted].tolist()
        found = histograms(public.rows, columns, public.bounds[:, wanted], own, public.count)
        return dict(zip(columns, found, strict=True)), rest

    def state_header(self, header: Header) -> Header:
        return replace(super().state_header(header), relation=header.plain_relation)

    def target(self, fit: Fit, header: Header) -> Attribute:
        return super().target(fit, fit.public_header(header))

    def inputs(self, fit: Fit, header: Header) -> tuple[Attribute, ...]:
        chosen, plain = fit.selections, super().inputs(fit, header)
        return tuple(x.attribute(one) if (x := chosen.get(one.name)) else one for one in plain)

    def chances(self, fit: Fit, rows: Table) -> Floats:
        predictors = fit.predictors(rows.header)
        return self.scores(fit, predictors, fit.recoded(rows, predictors.header))

    def caveats(self, fit: Fit, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        yield (
            "It covers the model. An accuracy that is measured on raw rows, and a prediction for "
            "one, are not private. Each fold of a cross-validation spends epsilon again."
        )


def _check_size(training: Training) -> None:
    target = training.target
    if target.kind is Kind.NOMINAL and not target.labels:
        raise DataError(f"The class {quoted(target.name)} has no labels.")
    if (cells := sum(training.predictors.sizes) * max(len(target.labels), 1)) > MOST_CELLS:
        raise DataError(
            f"The attributes' bins and labels, times the classes, come to {cells:,}, over the "
            f"limit of {MOST_CELLS:,}. Select fewer attributes."
        )
