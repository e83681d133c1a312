"""What the differentially private methods share: nothing leaves them that was not paid for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Floats
from weka_ppdm.data.header import ORDERED, Attribute, Header, Kind, Selection
from weka_ppdm.data.models import DifferentialPrivacy, PrivacyModel, Withdrawn
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table, column_for
from weka_ppdm.engines.source import Chunk, Engine, Source
from weka_ppdm.formats.dates import DatePattern
from weka_ppdm.privacy import public
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.runner.scheme import USUAL_MAX_ROWS, Randomised, max_rows_option
from weka_ppdm.support.errors import DataError, UsageError, counted, listed, notify, quoted

_FROM_ROWS = "none, since the bounds were read from the rows. With public ones it would be"
LABELS_HELP = (
    "Public labels, for attributes whose own were read from the rows. Any other value counts "
    "as missing. header vouches for those that the file declares."
)


def what_epsilon_counts(cost: DifferentialPrivacy) -> str:
    if cost.unit is None:
        return "Epsilon counts rows: a person with several rows is promised less."
    return (
        f"Each person gave at most {counted(cost.max_rows, 'row')}, chosen at random, so people "
        "with more weigh less than in the table, and totals can be too low. Rows without "
        f"{quoted(cost.unit)} were left out. A person who has two keys, or shares one, is "
        "promised less."
    )


@dataclass(frozen=True, eq=False)
class PublicBounds:
    # Low and high x the numeric and date attributes.
    bounds: Floats


Fit = TypeVar("Fit", bound=PublicBounds)


@dataclass(frozen=True, kw_only=True)
class PrivateScheme(Randomised[Fit]):
    usable: ClassVar[tuple[Kind, ...]] = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
    engines = tuple(Engine)
    is_formal = True

    epsilon: float = option(
        "The privacy budget. Smaller is more private.", default=1.0, at_least=1e-3, at_most=1e6
    )
    bounds: public.Bounds | None = public.bounds_option(
        "Public bounds, which must not be read from the data. Values outside them are clipped. "
        "For an experiment, data reads them from the rows, and nothing is then promised."
    )
    max_rows: int | None = max_rows_option()
    attributes: Selection | None = option(
        "The attributes to use. The others are left out of the release.",
        default=None,
        selects=(Kind.NUMERIC, Kind.NOMINAL, Kind.DATE, Kind.STRING),
    )

    @property
    def cost(self) -> DifferentialPrivacy:
        if (person := self.named_person) is None:
            return DifferentialPrivacy(epsilon=self.row_epsilon)
        most = self.max_rows or USUAL_MAX_ROWS
        return DifferentialPrivacy(epsilon=self.epsilon, unit=person, max_rows=most)

    @property
    def row_epsilon(self) -> float:
        return self.epsilon / (self.max_rows or USUAL_MAX_ROWS)

    @property
    def is_experiment(self) -> bool:
        return self.bounds == public.DATA

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Withdrawn(reason=_FROM_ROWS, was=self.cost) if self.is_experiment else self.cost

    def completed(self, header: Header) -> Self:
        bounds = public.with_declared(self.bounds, header, self.selected(header))
        return replace(self, bounds=bounds, max_rows=self.cost.max_rows if self.cost.unit else None)

    def given_bounds(self, source: Source) -> Floats:
        """Low and high x the numbers and dates, with NaN where none was given."""
        columns = self.bounded(source.header)
        if self.is_experiment and columns:
            return public.bounds_of_rows(source, columns)
        return public.bounds_for(self.bounds, source.header, columns)

    def given_labels(self, header: Header) -> dict[str, tuple[str, ...]]:
        return public.labels_for(getattr(self, "labels", None), header)

    def default_attributes(self, header: Header) -> list[int]:
        return list(range(len(header.attributes)))

    def doubted(self, header: Header) -> list[int]:
        if self.is_experiment:
            return []
        return public.unvouched(getattr(self, "labels", None), header, self.selected(header))

    def selected(self, header: Header) -> list[int]:
        if self.attributes is None:
            return self.default_attributes(header)
        return header.find(self.attributes)

    def covered(self, header: Header) -> list[int]:
        if not (covered := self.selected(header)):
            raise DataError(f"There is no {self.usable[0]} attribute for {self.name} to use.")
        return covered

    def check_labels(self, attribute: Attribute) -> None:
        if attribute.labels_inferred and not self.is_experiment:
            raise public.not_public(attribute)

    def state_header(self, header: Header) -> Header:
        """The attributes that are used, with public labels only."""
        labelled, used = self.given_labels(header), header.keep(self.covered(header))
        attributes = tuple(
            Attribute(one.name, Kind.NOMINAL, labelled[one.name], weight=one.weight)
            if one.name in labelled
            else one
            for one in used.attributes
        )
        return replace(used, attributes=attributes)

    def check(self, header: Header) -> None:
        labelled = self.given_labels(header)
        for attribute in header.keep(self.covered(header)).attributes:
            if attribute.name in labelled:
                continue
            if attribute.kind not in self.usable:
                raise UsageError(
                    f"{self.name} cannot protect {quoted(attribute.name)}, which is "
                    f"{attribute.kind}, and passes nothing through. Drop it, or select the other "
                    "attributes."
                )
            self.check_labels(attribute)
        public.bounds_for(self.bounds, header, self.bounded(header))

    def public_values(self, table: Table) -> Floats:
        """The attributes that are used x rows, with indices into the public labels."""
        wanted = self.state_header(table.header).attributes
        return np.array([column_for(one, table) for one in wanted], dtype=float)

    def bounded(self, header: Header) -> list[int]:
        return [one for one in self.covered(header) if header.attributes[one].kind in ORDERED]

    def with_dates_cut(self, header: Header, columns: Sequence[Floats]) -> Table:
        """Drawn dates are finer than most patterns, and a wider one would change the header."""
        columns = list(columns)
        for index in header.of_kind(Kind.DATE):
            columns[index] = DatePattern(header.attributes[index].date_pattern).cut(columns[index])
        return Table(header, Columns.of(columns))

    def notify_clipped(self, source: Source, bounds: Floats) -> None:
        columns = self.bounded(source.header)

        def count(chunk: Chunk) -> Any:
            values = chunk.table.stack(columns)
            return ((values < bounds[0, :, None]) | (values > bounds[1, :, None])).any(axis=0).sum()

        if not np.isnan(bounds).all() and (clipped := source.total(count, "Checking bounds")):
            notify(f"{clipped:,} rows were clipped to the bounds. This count is not private.")

    def stated(self, fit: Fit, header: Header) -> dict[str, Any]:
        """The bounds that were used, unless the option already says them as they are."""
        used = header.keep(self.bounded(header))
        bounds = fit.bounds
        unknown = np.isnan(public.bounds_for(self.bounds, header, self.bounded(header))).any()
        if self.is_experiment or not (unknown or used.of_kind(Kind.DATE)):
            return {}
        return {"bounds": public.bounds_in_words(used, bounds)}

    def caveats(self, fit: Fit, header: Header, later: bool) -> Iterator[str]:
        if self.is_experiment:
            yield "It shows the rows' extremes and labels. It is for experiments: do not publish."
            return
        yield (
            f"{what_epsilon_counts(self.cost)} It promises nothing "
            "through an earlier step that was fitted on the rows, where one can change them all. "
            "Each further release of these rows adds its own epsilon."
        )
        yield (
            "The header (names, types, date patterns, attribute weights, declared labels and "
            "whether those look made from the rows) and all that the options give are taken to be "
            "public. Row weights are ignored."
        )


@dataclass(frozen=True, eq=False)
class Box(PublicBounds):
    estimated: Booleans


Boxed = TypeVar("Boxed", bound=Box)


@dataclass(frozen=True, kw_only=True)
class CentralScheme(PrivateScheme[Boxed]):
    """Sees all the rows, and releases only what follows from noisy statistics."""

    # WEKA saves the input's header with a fit, and there a header holds every string and table.
    accepts = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
    # Of epsilon, for the count from which it plans the rest.
    count_share: ClassVar[float] = 0.02

    bounds_share: float | None = option(
        "The share of the budget that estimates bounds, if any were not given. By default it "
        "follows from a noisy count of the rows: the fewer, the more.",
        default=None,
        at_least=0.01,
        at_most=0.9,
    )

    def counted(self, source: Source, budget: Budget) -> tuple[int, Budget]:
        """A noisy count of the rows, of at least 1, and the budget that is left."""
        counting, rest = budget.take(self.count_share / budget.power**2)
        return max(1, int(counting.noisy("rows", self.exact_count(source)))), rest

    def exact_count(self, source: Source) -> int:
        return source.row_count

    def share_for_bounds(self, attributes: int, budget: Budget, rows: int) -> float:
        needed = np.clip(attributes * budget.share_for(rows / 400), 0.05, 0.6)
        return self.bounds_share or float(needed)

    def check_later(self, header: Header) -> None:
        """They are not protected, so it is enough that they fit the state."""

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Withdrawn(was=self.cost) if later else super().privacy_model(header, later)

    def protected(self, fit: Boxed, header: Header, later: bool) -> tuple[str, ...]:
        return () if later else super().protected(fit, header, later)

    def caveats(self, fit: Boxed, header: Header, later: bool) -> Iterator[str]:
        if later:
            yield "These are later rows, for testing. They are not protected: do not publish."
            return
        yield from super().caveats(fit, header, later)
        if names := list(compress(header.names_at(self.bounded(header)), fit.estimated)):
            share = "A part" if self.bounds_share is None else f"{self.bounds_share:.0%}"
            yield f"{share} of epsilon went on estimating the bounds of {listed(names)}."
