"""A question, checked against a header before any row is read or any budget is spent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import ORDERED, TEXTS, Header, Kind, Selection
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.data.options import check_options, option, options_of
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.differential.base import what_epsilon_counts
from weka_ppdm.methods.differential.conditions import conditions, row_filter, rules_text
from weka_ppdm.methods.differential.queries import mechanisms
from weka_ppdm.methods.differential.queries.groups import Filter, Groups, InferredKey, fewest_groups
from weka_ppdm.methods.differential.queries.quantiles import (
    LEVELS_FORM,
    Levels,
    levels_text,
    quantiles,
)
from weka_ppdm.privacy import public, units
from weka_ppdm.privacy.bins import MOST_GROUPS, Binning, Key
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.labels import as_public
from weka_ppdm.privacy.selection import USUAL_DELTA
from weka_ppdm.runner.admission import read_apart
from weka_ppdm.runner.scheme import (
    USUAL_MAX_ROWS,
    check_max_rows,
    max_rows_option,
    person_option,
)
from weka_ppdm.support.errors import UsageError, listed, quoted

Statistic = Literal["count", "sum", "mean", "median", "quantile", "histogram", "kmeans"]

# Each group of a k-means query takes its own passes over the rows.
MOST_CLUSTERED_GROUPS = 100
# Over all groups and attributes. Each is a choice among thousands of candidates.
MOST_QUANTILES = 250
_KEYS = (*ORDERED, *TEXTS)


@dataclass(frozen=True, kw_only=True)
class Query(Binning):
    statistic: Statistic = option("What to ask for.")
    epsilon: float = option("What this query spends.", at_least=1e-3, at_most=1e6)
    delta: float | None = option(
        f"What it spends to select labels that come from the rows. By default, {USUAL_DELTA:g}.",
        default=None,
        at_least=1e-30,
        below=1,
    )
    attributes: Selection | None = option("What it is of.", default=None, selects=_KEYS)
    q: Levels | None = option(
        "The levels of quantile.", default=None, canonical=levels_text, takes=LEVELS_FORM
    )
    where: str | Sequence[str] | None = option(
        "Use only these rows, as in \"age >= 18 and job in (clerk, 'civil servant')\".",
        default=None,
        canonical=rules_text,
        repeats=True,
    )
    by: Selection | None = option(
        "Answer for each group of these, for one charge. Values outside the bins go under ?.",
        default=None,
        selects=_KEYS,
    )
    labels: public.Labels | None = public.labels_option(
        "Public labels of groups. By default, those that are declared, or else the frequent ones."
    )
    clusters: int | None = option(
        "The number of centres of kmeans.", default=None, at_least=1, at_most=1000
    )
    person: str | None = person_option()
    max_rows: int | None = max_rows_option()

    def __post_init__(self) -> None:
        check_options(self)
        check_max_rows(self)
        if (self.clusters is None) == (self.statistic == "kmeans"):
            raise UsageError("kmeans needs clusters, and no other query takes it.")
        if (self.q is None) == (self.statistic == "quantile"):
            raise UsageError("quantile needs q, such as 0.25,0.9, and no other query takes it.")
        if self.statistic == "count" and self.attributes is not None:
            raise UsageError("count takes no attribute. Ask for its histogram, or group by it.")
        if self.statistic not in ("count", "kmeans") and not self.attributes:
            raise UsageError(f"{self.statistic} needs an attribute.")

    @property
    def levels(self) -> list[float]:
        """Of its quantiles, if it asks for any."""
        if self.q is None:
            return [0.5] if self.statistic == "median" else []
        return [float(text) for text in str(self.q).split(",")]

    def key_in(self, header: Header) -> str | None:
        """The attribute that tells whose row it is."""
        if self.person is None or self.person == "none":
            return None
        return header.names[header.find_one(self.person)]

    def screened(self, source: Source) -> Source:
        """With the labels that it uses marked, if they look made from the rows.

        This comes before `planned`, whose refusals would tell how many there are, and which.
        """
        if (key := self.key_in(source.header)) is not None:
            source = units.with_key_as_text(source, key)
        source = read_apart(source)
        by = self._grouped(source.header)
        if key in source.header.names_at(by):
            raise UsageError(f"{quoted(str(key))} is the person, so it cannot make groups.")
        source = as_public(source, public.unvouched(self.labels, source.header, by), key=key)
        if self.where is None or self.labels == public.HEADER:
            return source
        filtered = _filtered(str(self.where), source.header)
        return as_public(source, public.unvouched(None, source.header, filtered), key=key)

    def planned(self, header: Header) -> "CheckedQuery":
        """Every refusal that is free comes from here."""
        by = self._grouped(header)
        columns: list[int] = []
        if self.attributes is not None and self.statistic != "histogram":
            columns = header.find(self.attributes, ORDERED if self.levels else [Kind.NUMERIC])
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
        keys = self._keys(header, by)
        where = None if self.where is None else row_filter(str(self.where), header)
        checked = CheckedQuery(self, header, keys, where, columns, bounds)
        checked.check_size(fewest_groups(keys))
        return checked

    def _grouped(self, header: Header) -> list[int]:
        by = [] if self.by is None else header.find(self.by, _KEYS)
        if self.statistic != "histogram":
            return by
        return list(dict.fromkeys(by + header.find(self.attributes or (), _KEYS)))

    def _keys(self, header: Header, by: Sequence[int]) -> list[Key | InferredKey]:
        given = public.labels_for(self.labels, header)
        inferred = {
            at: InferredKey(at, self.heading(at, one.name))
            for at in by
            if (one := header.attributes[at]).kind in TEXTS
            and not (public.has_public_labels(one) or one.name in given)
        }
        known = iter(self.keys_for(header, [at for at in by if at not in inferred], self.labels))
        return [inferred.get(at) or next(known) for at in by]

    def heading(self, index: int, name: str) -> str:
        """Its name only if that was typed. In a file without a header, it is someone's label."""
        typed: list[str] = []
        for one in filter(None, (self.by, self.attributes, self.person)):
            typed += [one, *one.split(",")] if isinstance(one, str) else one
        return name if name in (*typed, *map(str.strip, typed)) else f"attribute {index + 1}"


def _filtered(where: str, header: Header) -> list[int]:
    """The attributes of a filter, found without checking its labels."""
    unchecked = tuple(replace(one, labels_inferred=True) for one in header.attributes)
    parts = conditions(where, replace(header, attributes=unchecked), "where")
    return sorted({index for part in parts for index in part.attributes})


@dataclass(frozen=True, eq=False)
class CheckedQuery:
    query: Query
    header: Header
    keys: Sequence[Key | InferredKey]
    where: Filter | None
    columns: Sequence[int]
    bounds: Floats

    @property
    def inferred(self) -> list[InferredKey]:
        return [key for key in self.keys if isinstance(key, InferredKey)]

    @property
    def cost(self) -> DifferentialPrivacy:
        delta = (self.query.delta or USUAL_DELTA) if self.inferred else 0
        return DifferentialPrivacy(
            epsilon=self.query.epsilon,
            delta=delta,
            unit=self.query.key_in(self.header),
            max_rows=self.query.max_rows or USUAL_MAX_ROWS,
        )

    def check_size(self, groups: int) -> None:
        statistic = self.query.statistic
        most = MOST_CLUSTERED_GROUPS if statistic == "kmeans" else MOST_GROUPS
        if groups * len(self.columns) * len(self.query.levels) > MOST_QUANTILES:
            raise UsageError(
                f"{statistic} gives at most {MOST_QUANTILES} values, for all groups together. "
                "Ask for fewer, or group by fewer values."
            )
        if groups > most:
            raise UsageError(
                f"{statistic} answers for at most {most:,} groups. Group by fewer values."
            )

    def results(self, source: Source, budget: Budget) -> list[dict[str, object]]:
        source = self._capped(source, budget)
        groups, budget = self._groups(source, budget)
        if self.query.clusters is not None:
            each = mechanisms.centres(
                source, groups, budget, self.columns, self.bounds, self.query.clusters
            )
        elif self.columns:
            each = self._of_attributes(source, groups, budget)
        else:
            each = mechanisms.counts(source, groups, budget)
        pairs = zip(groups.labels(), each, strict=True)
        return [{"group": group, **result} for group, results in pairs for result in results]

    def _capped(self, source: Source, budget: Budget) -> Source:
        """The filter comes first, so that a person's few rows are among those that count."""
        if (key := self.cost.unit) is None:
            return source
        if (where := self.where) is not None:
            source = source.rework(lambda chunk: chunk.take(where(chunk.table)), source.header)
        return units.capped(source, key, budget.max_rows, budget.randomness.keyed("cap"))

    def _groups(self, source: Source, budget: Budget) -> tuple[Groups, Budget]:
        """With what is left of the budget. Selecting labels takes half, and all of its delta."""
        chosen = {}
        if count := len(self.inferred):
            *shares, budget = budget.split(*[1] * count, count, deltas=[*[1] * count, 0])
            for key, share in zip(self.inferred, shares, strict=True):
                chosen[key] = key.select(source, self.where, share)
        groups = Groups([x if isinstance(x, Key) else chosen[x] for x in self.keys], self.where)
        # The selected labels may be shown, so a refusal may follow from their number.
        self.check_size(groups.count)
        return groups, budget

    def _of_attributes(self, source: Source, groups: Groups, budget: Budget) -> mechanisms.Results:
        mechanism = mechanisms.sums if self.query.statistic == "sum" else mechanisms.means
        if self.query.levels:
            mechanism = partial(quantiles, levels=self.query.levels)
        # A row has a value of each attribute, so they must share the budget.
        shares = budget.split(*[1] * len(self.columns))
        each: mechanisms.Results = [[] for _ in range(groups.count)]
        for column, bounds, share in zip(self.columns, self.bounds.T, shares, strict=True):
            found = mechanism(source, groups, share, column, bounds)
            for results, own in zip(each, found, strict=True):
                results += [{"attribute": self.header.names[column], **result} for result in own]
        return each

    def guarantee(self) -> Guarantee:
        query = self.query
        names = ("epsilon", *options_of(Query))
        given = {name: getattr(query, name) for name in names if name != "statistic"}
        cost = self.cost
        given["delta"], given["max_rows"] = cost.delta or None, None
        if cost.unit is not None:
            given["max-rows"] = cost.max_rows
            cost = replace(cost, unit=query.heading(self.header.positions[cost.unit], cost.unit))
        caveats = [
            f"{what_epsilon_counts(cost)} Each further answer adds its own epsilon.",
            "The attributes' names, types and declared labels, whether those look made from the "
            "rows, that the file could be read, and all that the query gives, are taken to be "
            "public. Row weights are ignored.",
        ]
        if self.inferred:
            caveats.append(
                f"The labels of {listed([key.name for key in self.inferred])} come from the rows. "
                "Half of epsilon, and delta, went on selecting the frequent ones. Rare ones are "
                "pooled under a last label, other, or are under ? if they are few."
            )
        if self.columns:
            missing = "is the middle of its bounds" if query.clusters else "is left out"
            caveats.append(f"Values are clipped to the bounds, and a missing one {missing}.")
        if query.levels:
            caveats.append("A value counts as the nearest of some round ones within the bounds.")
        return Guarantee(
            method=f"query {query.statistic}",
            privacy_model=cost,
            parameters={name: value for name, value in given.items() if value is not None},
            # Not their names: a file without a header has a person's values in their place.
            protected=("(every attribute)",),
            unchanged=(),
            paired=False,
            order_kept=False,
            caveats=tuple(caveats),
        )
