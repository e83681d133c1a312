"""Microaggregation."""

from dataclasses import dataclass

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.methods.anonymity.aggregation import Aggregates, Aggregation
from weka_ppdm.methods.anonymity.base import DiverseAnonymity
from weka_ppdm.methods.anonymity.mdav import mdav
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.table import Table


@dataclass(frozen=True, kw_only=True)
class Microaggregation(Aggregation, DiverseAnonymity[Aggregates]):
    """Group similar rows, at least k to a group, and give each row its group's typical values."""

    name = "microaggregate"

    def _groups(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        return mdav(points, self.k)
