"""The counts by which a privacy model verifies itself on finished rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from weka_ppdm.data.models import WorstClass
from weka_ppdm.engines.source import Source
from weka_ppdm.privacy.census import Census
from weka_ppdm.privacy.trajectories import crowd_sizes


@dataclass(frozen=True)
class RowCounts:
    rows: Source

    def worst_class(self, quasi: Sequence[str], sensitive: Sequence[str]) -> WorstClass:
        header = self.rows.header
        secret = header.find(sensitive)
        census = Census.of(self.rows, [header.find(quasi)], secret)
        spreads = [census.l_and_t(one, census.distribution(one)) for one in secret]
        diversities, distances = zip((math.inf, 0.0), *spreads, strict=True)
        return WorstClass(min(census.group_sizes(0)), min(diversities), max(distances))

    def rarest_trajectory(self, user: str, shown: Sequence[str]) -> int:
        table, header = self.rows.collect("Counting trajectories").table, self.rows.header
        return int(crowd_sizes(table, header.positions[user], header.find(shown)).min())
