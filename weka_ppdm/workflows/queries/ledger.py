"""Queries and releases on a budget: check the header, then charge, and only then read the rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any, overload

from weka_ppdm.data.header import Header, Selection
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table, require_table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.spark import is_dataframe
from weka_ppdm.methods.differential.base import CentralMethod, Neighbours, PrivateMethod
from weka_ppdm.methods.differential.queries.groups import Bins
from weka_ppdm.methods.differential.queries.query import Query, Statistic
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy import public
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.ledger import LedgerFile, Statement, amount_text
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.support.errors import PPDMError, UsageError
from weka_ppdm.workflows.queries.answer import Answer

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from weka_ppdm.runner.spark import SparkRelease


class Ledger(LedgerFile):
    """One data set's privacy budget. `Ledger.create` starts one, and `Ledger(path)` opens it.

    Read its tables with `rows_apart=True`, or one odd cell can change how a whole column is read.
    """

    def query(
        self,
        table: Table,
        statistic: Statistic,
        attributes: Selection | None = None,
        *,
        epsilon: float,
        where: str | None = None,
        by: Selection | None = None,
        bounds: public.Bounds | None = None,
        labels: public.Labels | None = None,
        bins: Bins | None = None,
        clusters: int | None = None,
    ) -> Answer:
        """Charge `epsilon`, and give a noisy count, sum, mean, histogram or kmeans."""
        require_table(table, "A ledger")
        query = Query(
            statistic=statistic,
            attributes=attributes,
            epsilon=epsilon,
            where=where,
            by=by,
            bounds=bounds,
            labels=labels,
            bins=bins,
            clusters=clusters,
        )
        return self._answer(query, table, table.header.relation)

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
        if is_dataframe(table):
            from weka_ppdm.runner.spark import checked_header

            header = checked_header(self._admitted(method, state), table, drop, state)
        else:
            header = require_table(table, "A ledger").header
        with charged(self._pay_for(method, header, drop, state, header.relation)):
            return method.protect(table, drop=drop, shuffle=shuffle, state=state)

    def _answer(self, query: Query, table: Table, source: str) -> Answer:
        plan = query.planned(table.header)
        guarantee = plan.guarantee()
        purpose = _purpose(guarantee.method, source, guarantee.parameters)
        statement = self._charge(query.epsilon, Neighbours.ADD_REMOVE, purpose)
        budget = Budget.of(query.epsilon, Randomness.create(None))
        return Answer(
            statistic=query.statistic,
            results=plan.results(LocalSource.of(table), budget),
            guarantee=guarantee,
            cost=statement.history[-1].cost,
            left=statement.left,
        )

    def _admitted(self, method: Method[Any], state: State | None) -> PrivateMethod[Any]:
        """Refuse what no table could make chargeable."""
        if not isinstance(method, Method):
            raise UsageError(f"protect takes a method first, not {type(method).__name__}.")
        if not isinstance(method, PrivateMethod):
            raise UsageError(f"{method.name} is not differentially private, so it has no cost.")
        if method.seed is not None:
            raise UsageError("A seeded run is not private, so a ledger refuses it. Give no seed.")
        if state is not None and isinstance(method, CentralMethod):
            raise UsageError(
                f"Later rows of {method.name} are not private, so a ledger refuses a state."
            )
        self._factor(self.statement(), method.neighbours)
        return method

    def _pay_for(
        self,
        method: Method[Any],
        whole: Header,
        drop: Selection | None,
        state: State | None,
        source: str,
    ) -> Statement:
        private = self._admitted(method, state)
        # The checks that `protect` will make of the header, while a mistake is still free.
        header = whole.keep(private._kept(whole, drop, state))
        private = private._selecting_by_name(whole, header)
        private._output_header(header)
        public.bounds_for(private.bounds, header, private._bounded(header))
        if state is not None:
            private._check_state(state, header)
        purpose = _purpose(f"protect {private.name}", source, private._parameters())
        return self._charge(private.epsilon, private.neighbours, purpose)


@contextmanager
def charged(statement: Statement) -> Iterator[None]:
    """A failure after a charge may itself tell of the rows, so it is not refunded. Say so."""
    try:
        yield
    except PPDMError as error:
        cost = amount_text(statement.history[-1].cost)
        raise type(error)(f"{error} The ledger was charged {cost} all the same.") from error


def receipt(cost: Fraction, left: Fraction) -> str:
    return f"Charged {amount_text(cost)} to the ledger, which has {amount_text(left)} left."


def _purpose(action: str, source: str, parameters: Mapping[str, Any]) -> str:
    settings = ", ".join(f"{name} = {value}" for name, value in parameters.items())
    return f"{action} on {source} ({settings})"
