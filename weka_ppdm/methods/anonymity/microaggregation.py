"""The options of microaggregate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_ppdm.columns import Floats, Integers
from weka_ppdm.header import Kind
from weka_ppdm.methods.anonymity.aggregation import Aggregates, Aggregation
from weka_ppdm.methods.anonymity.base import DiverseAnonymity
from weka_ppdm.methods.anonymity.mdav import mdav_in_blocks
from weka_ppdm.methods.method import Citation
from weka_ppdm.parameters import option
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.table import Table

_EFFORTS = {"quick": 0.2, "normal": 1.0, "thorough": 12.0}


@dataclass(frozen=True, kw_only=True)
class Microaggregation(Aggregation, DiverseAnonymity[Aggregates]):
    """Group similar rows, at least k to a group, and give each row its group's typical values.

    Numbers and dates become the group's mean, and labels its commonest. The attributes keep their
    types, so whatever read the table can read the release.
    """

    name = "microaggregate"
    citation = Citation(
        authors="Josep Domingo-Ferrer and Vicenc Torra",
        year=2005,
        title="Ordinal, continuous and heterogeneous k-anonymity through microaggregation",
        venue="Data Mining and Knowledge Discovery 11(2)",
    )

    algorithm: Literal["search", "mdav"] = option(
        "mdav is the classic heuristic. search improves on its groups, and loses less.",
        default="search",
    )
    effort: Literal["quick", "normal", "thorough"] = option(
        "How much work search does. It counts steps and not seconds, so a seed repeats a run.",
        default="normal",
    )

    def _groups(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        from weka_ppdm.methods.anonymity.micro.demands import Demands
        from weka_ppdm.methods.anonymity.micro.halving import halved
        from weka_ppdm.methods.anonymity.micro.merging import merged
        from weka_ppdm.methods.anonymity.micro.search import searched

        values, ordered = np.zeros(len(table), np.int64), False
        if (sensitive := self._sensitive(table.header)) is not None:
            values = ranks(table.columns[sensitive]) + 1
            ordered = table.header.attributes[sensitive].kind in (Kind.NUMERIC, Kind.DATE)
        demands = Demands.of(self.k, self.l, self.t, values, ordered)
        if self.algorithm == "search":
            return searched(points, values, demands, _EFFORTS[self.effort], randomness)
        numbers = mdav_in_blocks(points, self.k)
        if demands.only_size:
            return numbers
        # Merging alone can snowball until the table is one group.
        return halved(points, values, demands, merged(points, values, demands, numbers))
