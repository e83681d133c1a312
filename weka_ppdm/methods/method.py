"""A protection method, as scripts call it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from weka_ppdm.data.header import Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Tabular
from weka_ppdm.runner import tables
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.scheme import Fit, Mechanism

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease


@dataclass(frozen=True, kw_only=True)
class Method(Mechanism[Fit]):
    weka_package = "weka.filters.unsupervised.attribute"

    @overload
    def protect(
        self,
        table: Tabular,
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> Release: ...
    @overload
    def protect(
        self,
        table: "DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "SparkRelease": ...
    def protect(
        self,
        table: "Tabular | DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "Release | SparkRelease":
        """Fit the method on `table`, which may be a DataFrame, and protect its rows.

        `drop` leaves attributes out of the release. Given the `state` of an earlier release,
        nothing is fitted, and the rows are treated as later rows of that table.
        """
        return tables.protect(Runner(self, drop, state, shuffle), table)

    def fit(self, table: "Tabular | DataFrame") -> State:
        """Learn from `table` what later rows need, and release nothing."""
        return tables.fit(Runner(self), table)
