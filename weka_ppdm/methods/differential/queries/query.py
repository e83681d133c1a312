"""A question, checked against a header before any row is read or any budget is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import ORDERED, TEXTS, Header, Kind, Selection
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.data.options import check_options, option, options_of
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.differential.conditions import row_filter
from weka_ppdm.methods.differential.queries import mechanisms
from weka_ppdm.methods.differential.queries.mechanisms import Groups
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import MOST_GROUPS, Binning
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.runner.scheme import person_option
from weka_ppdm.support.errors import UsageError, listed

Statistic = Literal["count", "sum", "mean", "histogram", "kmeans"]

# Each group of a k-means query takes its own passes over the rows.
MOST_CLUSTERED_GROUPS = 100
_KEYS = (*ORDERED, *TEXTS)


@dataclass(frozen=True, kw_only=True)
class Query(Binning):
    statistic: Statistic = option("What to ask for.")
    epsilon: float = option("What this query spends.", at_least=1e-3, at_most=1e6)
    attributes: Selection | None = option("What it is of.", default=None, selects=_KEYS)
    where: str | None = option(
        "Use only these rows, as in \"age >= 18 and job in (clerk, 'civil servant')\".",
        default=None,
    )
    by: Selection | None = option(
        "Answer for each group of these, for one charge. Values outside the bins go under ?.",
        default=None,
        selects=_KEYS,
    )
    labels: public.Labels | None = public.labels_option(
        "Public labels of groups. By default, those that are declared."
    )
    clusters: int | None = option(
        "The number of centres of kmeans.", default=None, at_least=1, at_most=1000
    )
    person: Literal["none"] | None = person_option()

    def __post_init__(self) -> None:
        check_options(self)
        if (self.clusters is None) == (self.statistic == "kmeans"):
            raise UsageError("kmeans needs clusters, and no other query takes it.")
        if self.statistic == "count" and self.attributes is not None:
            raise UsageError("count takes no attribute. Ask for its histogram, or group by it.")
        if self.statistic not in ("count", "kmeans") and not self.attributes:
            raise UsageError(f"{self.statistic} needs an attribute.")

    @property
    def cost(self) -> DifferentialPrivacy:
        return DifferentialPrivacy(epsilon=self.epsilon)

    def planned(self, header: Header) -> "CheckedQuery":
        """Every refusal comes from here."""
        by = [] if self.by is None else header.find(self.by, _KEYS)
        columns: list[int] = []
        if self.statistic == "histogram":
            by = list(dict.fromkeys(by + header.find(self.attributes or (), _KEYS)))
        elif self.attributes is not None:
            columns = header.find(self.attributes, [Kind.NUMERIC])
        elif self.statistic == "kmeans":
            columns = [
                i for i in header.of_kind(Kind.NUMERIC) if i not in (header.class_index, *by)
            ]
        if self.statistic != "count" and not (by if self.statistic == "histogram" else columns):
            raise UsageError(f"There is no attribute here that {self.statistic} can use.")
        bounds = public.bounds_for(
            public.with_declared(self.bounds, header, columns), header, columns
        )
        if unknown := [header.names[columns[at]] for at in np.flatnonzero(np.isnan(bounds[0]))]:
            raise UsageError(
                f"{self.statistic} needs bounds for {listed(unknown)} that you know without "
                "looking at the data. Give LOW:HIGH for all attributes, or NAME=LOW:HIGH,..."
            )
        grouped = Groups(
            self.keys_for(header, by, self.labels),
            None if self.where is None else row_filter(self.where, header),
        )
        most = MOST_CLUSTERED_GROUPS if self.statistic == "kmeans" else MOST_GROUPS
        if grouped.count > most:
            raise UsageError(
                f"{self.statistic} answers for at most {most:,} groups. Group by fewer values."
            )
        return CheckedQuery(self, header, grouped, columns, bounds)


@dataclass(frozen=True, eq=False)
class CheckedQuery:
    query: Query
    header: Header
    groups: Groups
    columns: Sequence[int]
    bounds: Floats

    def results(self, source: Source, budget: Budget) -> list[dict[str, object]]:
        if self.query.clusters is not None:
            each = mechanisms.centres(
                source, self.groups, budget, self.columns, self.bounds, self.query.clusters
            )
        elif self.columns:
            each = self._of_attributes(source, budget)
        else:
            each = mechanisms.counts(source, self.groups, budget)
        pairs = zip(self.groups.labels(), each, strict=True)
        return [{"group": group, **result} for group, results in pairs for result in results]

    def _of_attributes(self, source: Source, budget: Budget) -> mechanisms.Results:
        mechanism = mechanisms.sums if self.query.statistic == "sum" else mechanisms.means
        # A row has a value of each attribute, so they must share the budget.
        shares = budget.split(*[1] * len(self.columns))
        each: mechanisms.Results = [[] for _ in range(self.groups.count)]
        for column, bounds, share in zip(self.columns, self.bounds.T, shares, strict=True):
            found = mechanism(source, self.groups, share, column, bounds)
            for results, [result] in zip(each, found, strict=True):
                results.append({"attribute": self.header.names[column], **result})
        return each

    def guarantee(self) -> Guarantee:
        query = self.query
        names = ("epsilon", *options_of(Query))
        given = {name: getattr(query, name) for name in names if name != "statistic"}
        caveats = [
            "Epsilon counts rows: a person with several rows is promised less. Each further "
            "answer adds its own epsilon.",
            "The attributes' names, types and declared labels, that the file could be read, and "
            "all that the query gives, are taken to be public. Row weights are ignored.",
        ]
        if self.columns:
            missing = "is the middle of its bounds" if query.clusters else "is left out"
            caveats.append(f"Values are clipped to the bounds, and a missing one {missing}.")
        return Guarantee(
            method=f"query {query.statistic}",
            privacy_model=query.cost,
            parameters={name: value for name, value in given.items() if value is not None},
            # Not their names: a file without a header has a person's values in their place.
            protected=("(every attribute)",),
            unchanged=(),
            paired=False,
            order_kept=False,
            caveats=tuple(caveats),
        )
