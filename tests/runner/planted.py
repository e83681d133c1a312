"""Schemes that are not the product's. `plant` adds them to the registry of a new process."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.methods import registry
from weka_ppdm.methods.anonymity.aggregation import Aggregation
from weka_ppdm.methods.differential.base import Box, CentralScheme
from weka_ppdm.methods.learner import Learner
from weka_ppdm.privacy.budget import Budget


@dataclass(frozen=True, kw_only=True)
class Pairs(Aggregation):
    """Promise k, and put the rows in pairs."""

    name = "pairs"

    def grouping(self, table, points, randomness):
        return np.arange(len(table)) // 2


@dataclass(frozen=True, eq=False)
class Shares(Box):
    shares: Floats


@dataclass(frozen=True, kw_only=True)
class DPZeroR(CentralScheme[Shares], Learner[Shares]):
    """Predict the class that is commonest in noisy counts."""

    name = "dp-zero-r"
    weka_package = "weka.classifiers.rules"
    fit_type = Shares

    def learn(self, source, randomness):
        box = Box(bounds := self.given_bounds(source), np.isnan(bounds[0]))
        budget = Budget.of(self.epsilon, randomness)
        index = source.header.class_index
        labels = np.arange(len(source.header.attributes[index].labels))[:, None]
        exact = source.total(lambda x: (x.table.columns[index] == labels).sum(axis=1), "Counting")
        counts = np.maximum(budget.noisy("classes", exact, 1), 1)
        return Shares(**vars(box), shares=counts / counts.sum())

    def chances(self, fit, rows):
        return np.tile(fit.shares, (len(rows), 1))

    def described(self, fit, header):
        return f"Shares: {fit.shares}"


def plant():
    registry.SCHEMES += (Pairs, DPZeroR)
    registry.METHODS += (Pairs,)
