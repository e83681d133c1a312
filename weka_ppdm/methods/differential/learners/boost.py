"""A boosted additive model, for classes or for a number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import ORDERED, Header, Kind
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.methods.differential.learners.base import Learned, PrivateLearner, Training
from weka_ppdm.methods.differential.learners.boosting import Additive, boosted, places_of
from weka_ppdm.methods.differential.learners.predictors import Predictors
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.selection import USUAL_DELTA
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import aligned

_LONGEST_BAR = 12


@dataclass(frozen=True, eq=False)
class Shapes(Learned):
    # The intercept and then each bin of each attribute: its terms, and a noisy count of its rows.
    terms: Floats
    sizes: Floats
    # The number of classes, or else 0 and the bounds of the number to predict.
    classes: Integers
    target_bounds: Floats


@dataclass(frozen=True, kw_only=True)
class DPBoost(PrivateLearner[Shapes]):
    """Learn a boosted additive model with differential privacy, for classes or for a number.

    A prediction adds up one term for each attribute, and the model prints each term's shape. It is
    the most accurate of the private learners on thousands of rows, and the least on hundreds.
    """

    name = "dp-boost"
    citation = Citation(
        authors="Harsha Nori and Rich Caruana and Zhiqi Bu and Judy Hanwen Shen and Janardhan "
        "Kulkarni",
        year=2021,
        title="Accuracy, interpretability, and differential privacy via explainable boosting",
        venue="International Conference on Machine Learning",
    )
    weka_package = "weka.classifiers.functions"
    takes_numeric_class = True
    fit_type = Shapes

    delta: float = option(
        "The chance that epsilon fails, which should be far below one over the number of rows.",
        default=USUAL_DELTA,
        above=0,
        at_most=1e-3,
    )

    def trained(self, training: Training, budget: Budget) -> Shapes:
        header = training.rows.header
        is_target = np.equal(header.of_kind(*ORDERED), header.class_index or 0)
        bounds = training.known.bounds[:, is_target].ravel()
        terms, sizes = boosted(training, bounds, budget)
        if len(bounds):
            terms *= np.ptp(bounds)
            terms[0] += bounds[0]
        classes = np.array(len(training.target.labels))
        return Shapes(
            **vars(training.known), terms=terms, sizes=sizes, classes=classes, target_bounds=bounds
        )

    def scores(self, fit: Shapes, predictors: Predictors, rows: Table) -> Floats:
        model, places = Additive(fit.terms, not fit.classes), places_of(predictors, rows)
        if model.numeric:
            return model.scores(places).clip(fit.target_bounds[0], fit.target_bounds[1])
        chances = model.chances(places)
        return (
            np.hstack([1 - chances, chances])
            if fit.classes == 2
            else chances / chances.sum(axis=1, keepdims=True)
        )

    def described(self, fit: Shapes, header: Header) -> str:
        predictors, target = fit.predictors(header), self.target(fit, header)
        names = target.labels[-fit.terms.shape[1] :] or (target.name,)
        meaning = {
            Kind.NOMINAL: "the log odds of the class",
            Kind.NUMERIC: "the prediction",
            Kind.DATE: "the prediction, in days since 1970",
        }[target.kind]
        terms = fit.terms / (DAY if target.kind is Kind.DATE else 1)
        lines = [["", *names, ""], ["(intercept)", *(f"{one:.6g}" for one in terms[0]), ""]]
        per_sign = np.abs(terms[1:]).max(initial=1e-300) / _LONGEST_BAR
        for at, name in enumerate(predictors.header.names):
            lines.append([name, *[""] * (len(names) + 1)])
            own = slice(predictors.starts[at] + 1, predictors.starts[at + 1] + 1)
            for condition, values in _shape(predictors, at, terms[own], fit.sizes[own]):
                bar = (
                    "-+"[int(values[0] > 0)] * round(abs(values[0]) / per_sign) * (len(names) == 1)
                )
                lines.append([f"  {condition}", *(f"{one:+.3g}" for one in values), bar])
        return f"Additive model: the terms add up to {meaning}\n\n{aligned(lines)}"


def _shape(
    predictors: Predictors, at: int, terms: Floats, sizes: Floats
) -> Iterator[tuple[str, Floats]]:
    """A number's bins are shown in runs that differ little."""
    runs = np.arange(len(terms))
    if at in predictors.cuts:
        tolerance = np.ptp(terms[:-1], axis=0).max() / 10
        for place in range(1, len(terms) - 1):
            if np.abs(terms[place] - terms[runs[place - 1]]).max() <= tolerance:
                runs[place] = runs[place - 1]
    for bins in (runs == run for run in np.unique(runs)):
        yield predictors.condition(at, bins), np.average(terms[bins], 0, sizes[bins] + 1)
