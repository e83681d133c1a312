"""The options of microaggregate."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import VALUES_IN_A_GROUP, Engine, Source
from weka_ppdm.methods.anonymity.aggregation import Aggregates, Aggregation
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.scheme import Citation
from weka_ppdm.support.errors import UsageError

if TYPE_CHECKING:
    from weka_ppdm.methods.anonymity.constraints import Constraints

BLOCK_ROWS, _WIDE_BLOCK_ROWS = 100_000, 5_000
_EFFORTS = {"quick": 0.2, "normal": 1.0, "thorough": 12.0}


@dataclass(frozen=True, kw_only=True)
class Microaggregation(Aggregation):
    """Group similar rows, at least k to a group, and give each row its group's typical values.

    Quantities and dates become the group's mean. Labels and codes become those of its most typical
    row. The attributes keep their types, so whatever read the table can read the release.
    """

    name = "microaggregate"
    citation = Citation(
        authors="Josep Domingo-Ferrer and Vicenc Torra",
        year=2005,
        title="Ordinal, continuous and heterogeneous k-anonymity through microaggregation",
        venue="Data Mining and Knowledge Discovery 11(2)",
    )
    engines = tuple(Engine)

    algorithm: Literal["search", "mdav"] = option(
        "mdav is the classic heuristic. search improves on its groups, and loses less.",
        default="search",
    )
    effort: Literal["quick", "normal", "thorough"] = option(
        "How much work search does. It counts steps and not seconds, so a seed repeats a run.",
        default="normal",
    )

    def grouping(self, table: Table, points: Floats, randomness: Randomness) -> Integers:
        from weka_ppdm.methods.anonymity.constraints import Constraints

        values, constraints = Constraints.on(table, self.claim(table.header))
        return self._grouped(points, values, constraints, randomness)

    def _grouped(
        self, points: Floats, values: Integers, constraints: "Constraints", randomness: Randomness
    ) -> Integers:
        from weka_ppdm.methods.anonymity.micro.merging import mended
        from weka_ppdm.methods.anonymity.micro.search import searched
        from weka_ppdm.methods.mdav import mdav_in_blocks

        if self.algorithm == "search":
            return searched(points, values, constraints, _EFFORTS[self.effort], randomness)
        return mended(points, values, constraints, mdav_in_blocks(points, self.k))

    def block_rows(self, source: Source) -> int | None:
        """On a cluster, a table of several blocks is never in one place, nor are its groups."""
        fitting = max(VALUES_IN_A_GROUP // len(source.header.attributes), _WIDE_BLOCK_ROWS)
        size = max(min(BLOCK_ROWS, fitting), 4 * self.k)
        return size if source.row_count > size and source.engine is not Engine.LOCAL else None

    def learn(self, source: Source, randomness: Randomness) -> Aggregates:
        if self.block_rows(source) is None:
            return super().learn(source, randomness)
        if self.person_index(source.header) is not None:
            raise UsageError(
                f"On Spark, {self.name} takes so many rows block by block, where it cannot count "
                "people. Run it on one machine."
            )
        nothing: dict[str, Any] = {array.name: np.empty(0) for array in fields(Aggregates)}
        return Aggregates(**nothing)

    def released(
        self, fit: Aggregates, source: Source, randomness: Randomness, later: bool
    ) -> Source:
        if later or (size := self.block_rows(source)) is None:
            return super().released(fit, source, randomness, later)
        from weka_ppdm.methods.anonymity.blockwise import aggregated_in_blocks

        return aggregated_in_blocks(self, source, size, self._grouped, randomness)
