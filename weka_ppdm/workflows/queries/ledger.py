"""Queries and releases on a budget: check the header, then charge, and only then read the rows."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any, overload

from weka_ppdm.data.header import Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.methods.differential.queries.quantiles import Levels
from weka_ppdm.methods.differential.queries.query import Query, Statistic
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Bins
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.ledger import LedgerFile, Statement, charged, cost_text
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner import tables
from weka_ppdm.runner.run import Runner
from weka_ppdm.runner.screening import Screening
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.workflows.queries.answer import Answer

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease


class Ledger(LedgerFile):
    """One data set's privacy budget. `Ledger.create` starts one, and `Ledger(path)` opens it."""

    def query(
        self,
        table: Table,
        statistic: Statistic,
        attributes: Selection | None = None,
        *,
        epsilon: float,
        delta: float | None = None,
        q: Levels | None = None,
        where: str | None = None,
        by: Selection | None = None,
        bounds: public.Bounds | None = None,
        labels: public.Labels | None = None,
        bins: Bins | None = None,
        clusters: int | None = None,
        person: str | None = None,
        max_rows: int | None = None,
    ) -> Answer:
        """Charge `epsilon`, and give a noisy statistic, such as a count, a mean or a median.

        `delta` is spent only on groups whose labels come from the rows.
        """
        table = require_table(table, "A ledger")
        query = Query(
            statistic=statistic,
            attributes=attributes,
            epsilon=epsilon,
            delta=delta,
            q=q,
            where=where,
            by=by,
            bounds=bounds,
            labels=labels,
            bins=bins,
            clusters=clusters,
            person=person,
            max_rows=max_rows,
        )
        return self.answer(query, table, table.header.relation)

    @overload
    def protect(
        self,
        method: Method[Any],
        table: Table,
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> Release: ...
    @overload
    def protect(
        self,
        method: Method[Any],
        table: "DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "SparkRelease": ...
    def protect(
        self,
        method: Method[Any],
        table: "Table | DataFrame",
        *,
        drop: Selection | None = None,
        shuffle: bool | None = None,
        state: State | None = None,
    ) -> "Release | SparkRelease":
        """Charge a differentially private method's epsilon, and run its `protect`."""
        return tables.protect(Runner(method, drop, state, shuffle, self), table)

    def fit(
        self, learner: Learner[Any], table: "Table | DataFrame", *, drop: Selection | None = None
    ) -> Model:
        """Charge a differentially private learner's epsilon, and run its `fit`."""
        if not isinstance(learner, Learner):
            raise UsageError(f"fit takes a learner first, not {type(learner).__name__}.")
        return learner.model_of(tables.fit(Runner(learner, drop, ledger=self), table))

    def answer(self, query: Query, table: Table, source: str) -> Answer:
        """`source` is what the history calls the table."""
        if refusal := table.header.origin.refusal:
            raise DataError(refusal)
        rows = LocalSource.of(table)
        screened = query.screened(rows)
        plan = query.planned(screened.header)
        if query.person is None:
            Screening.of(rows).check_people()
        elif (key := plan.cost.unit) is not None:
            Screening.of(rows).check_key(key)
        cost, guarantee = plan.cost, plan.guarantee()
        statement = self.charge(cost, f"{guarantee.method} on {source}", guarantee.parameters)
        with charged(statement):
            budget = Budget.paying(cost, Randomness.create(None))
            results = plan.results(screened, budget)
        return Answer(
            statistic=query.statistic,
            results=results,
            guarantee=guarantee,
            cost=statement.history[-1].cost,
            delta=statement.history[-1].delta,
            left=statement.left,
            delta_left=statement.delta_left,
        )


def last_receipt(paid: Statement) -> str:
    last = paid.history[-1]
    return receipt(last.cost, paid.left, last.delta, paid.delta_left)


def receipt(cost: Fraction, left: Fraction, delta: Fraction, delta_left: Fraction) -> str:
    paid, rest = cost_text(cost, delta), cost_text(left, delta_left)
    return f"Charged {paid} to the ledger, which has {rest} left."
