"""The counts by which a privacy model verifies itself on finished rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.models import WorstClass
from weka_ppdm.engines.source import Source
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.census import Census
from weka_ppdm.privacy.headcounts import Headcount
from weka_ppdm.privacy.matches import matching_rows
from weka_ppdm.privacy.people import People
from weka_ppdm.privacy.trajectories import crowd_sizes


@dataclass(frozen=True)
class RowCounts:
    rows: Source

    def worst_class(
        self, quasi: Sequence[str], sensitive: Sequence[str], mixed: Sequence[str], unit: str | None
    ) -> WorstClass:
        if unit is not None:
            return self._worst_by_people(quasi, sensitive, mixed, unit)
        header = self.rows.header
        census = Census.of(self.rows, [header.find(quasi)], header.find([*sensitive, *mixed]))
        spreads = [census.spread(one) for one in header.find(sensitive)]
        return WorstClass(
            min(census.group_sizes(0)),
            min((one.diversity for one in spreads), default=math.inf),
            max((one.distance for one in spreads), default=0.0),
            not any(map(census.disclosed_rows, header.find(mixed))),
        )

    def _worst_by_people(
        self, quasi: Sequence[str], sensitive: Sequence[str], mixed: Sequence[str], unit: str
    ) -> WorstClass:
        table = self.rows.collect("Counting people").table
        named = {x.name: (x, table.columns[at]) for at, x in enumerate(table.header.attributes)}
        heads = Headcount.on((named[name][1] for name in quasi), People.named_by(*named[unit]))
        return WorstClass(
            int(heads.sizes.min()),
            min((heads.diversity(*named[name]) for name in sensitive), default=math.inf),
            self.worst_class(quasi, sensitive, (), None).distance if sensitive else 0.0,
            not any(heads.disclosed_rows(*named[name]) for name in mixed),
        )

    def fewest_matches(self, quasi: Sequence[str]) -> int:
        table = self.rows.keep(self.rows.header.find(quasi)).collect("Counting matches").table
        return int(matching_rows(np.array([ranks(column) for column in table.columns])).min())

    def rarest_trajectory(self, user: str, shown: Sequence[str]) -> int:
        table, header = self.rows.collect("Counting trajectories").table, self.rows.header
        return int(crowd_sizes(table, header.positions[user], header.find(shown)).min())
