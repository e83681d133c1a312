"""Central methods that take whole tables, so that labels too must be made public."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from weka_ppdm.data.columns import Columns, Floats
from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.models import DifferentialPrivacy
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table, column_for, typed_in
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.differential.base import LABELS_HELP, Box, CentralScheme
from weka_ppdm.privacy import public, selection
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.labels import label_uses
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.roles.identifiers import by_declaration
from weka_ppdm.privacy.selection import SelectedLabels
from weka_ppdm.runner.screening import notify_left_out
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

_LEAST_DELTA = 1e-100


@dataclass(frozen=True, eq=False)
class Domain(Box):
    """The values that each attribute can take, as far as the header does not say."""

    # JSON: the labels that were selected, by attribute, with null for one that is left out.
    selected: NDArray[np.str_]

    @property
    def selections(self) -> dict[str, SelectedLabels | None]:
        stored = json.loads(str(self.selected))
        return {
            name: one and SelectedLabels(tuple(one["frequent"]), one["pooled"])
            for name, one in stored.items()
        }

    def public_header(self, header: Header) -> Header:
        """The state's header, with the selected labels."""
        chosen = self.selections
        header = header.keep([at for at, name in enumerate(header.names) if chosen.get(name, 1)])
        attributes = (
            labels.attribute(one) if (labels := chosen.get(one.name)) else one
            for one in header.attributes
        )
        return replace(header, attributes=tuple(attributes))

    def recoded(self, table: Table, header: Header) -> Table:
        """The rows under a public header, without their weights."""
        chosen = self.selections
        columns = [
            labels.codes(*typed_in(table, one.name))
            if (labels := chosen.get(one.name))
            else column_for(one, table)
            for one in header.attributes
        ]
        return Table(header, Columns.of_length(columns, len(table)))


@dataclass(frozen=True, eq=False)
class PublicRows:
    """The raw rows under a header that may be published."""

    rows: Source
    # Noisy.
    count: int
    # As far as they were given.
    bounds: Floats
    selected: dict[str, SelectedLabels | None]
    # What is left.
    budget: Budget

    def domain(self, bounds: Floats) -> Domain:
        stored = {name: one and asdict(one) for name, one in self.selected.items()}
        return Domain(bounds, np.isnan(self.bounds[0]), np.array(json.dumps(stored)))


Fit = TypeVar("Fit", bound=Domain)


@dataclass(frozen=True, kw_only=True)
class TabularScheme(CentralScheme[Fit]):
    """A state lists no labels for an attribute whose own are selected: its fit has them."""

    selects_labels = True

    delta: float | None = option(
        "The chance that epsilon fails, which should be far below one over the number of rows. It "
        "allows Gaussian noise, which is smaller, and labels that come from the rows. By default "
        f"{selection.USUAL_DELTA:g} if there are such labels, and else 0.",
        default=None,
        at_least=0,
        at_most=1e-3,
    )
    labels: public.Labels | None = public.labels_option(LABELS_HELP)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.delta and self.delta < _LEAST_DELTA:
            raise UsageError(f"delta must be 0, or at least {_LEAST_DELTA:g}, not {self.delta}.")

    @property
    def cost(self) -> DifferentialPrivacy:
        return replace(super().cost, delta=self.delta or 0)

    def completed(self, header: Header) -> Self:
        needed = self.delta is None and self.inferred(header)
        completed = super().completed(header)
        return replace(completed, delta=selection.USUAL_DELTA) if needed else completed

    def inferred(self, header: Header) -> list[int]:
        """The attributes whose labels must be selected."""
        given = self.given_labels(header)
        used = () if self.is_experiment else self.covered(header)
        open_ended = (at for at in used if header.names[at] not in given)
        texts = set(header.of_kind(Kind.STRING))
        return [at for at in open_ended if header.attributes[at].labels_inferred or at in texts]

    def check(self, header: Header) -> None:
        super().check(header)
        for name in set(header.names_at(self.inferred(header))) & header.origin.guessed_texts:
            raise DataError(
                f"{quoted(name)} mixes text with other types of value, so one row may have decided "
                "how all are read. Give them one type, or drop it."
            )

    def check_labels(self, attribute: Attribute) -> None:
        if self.delta == 0:
            super().check_labels(attribute)

    def state_header(self, header: Header) -> Header:
        used, inferred = super().state_header(header), header.names_at(self.inferred(header))
        attributes = (
            Attribute(one.name, Kind.STRING, weight=one.weight) if one.name in inferred else one
            for one in used.attributes
        )
        return replace(used, attributes=tuple(attributes))

    def public_rows(self, source: Source, randomness: Randomness) -> PublicRows:
        inferred = self.inferred(source.header)
        budget = Budget.paying(self.cost, randomness.keyed("budget"))
        if self.delta:
            budget = budget.concentrated(0.5 if inferred else 1)
        count, budget = self.counted(source, budget)
        selected: dict[str, SelectedLabels | None] = {}
        if inferred:
            selected, budget = _selected_labels(source, inferred, budget, count, self.keep or ())
        given = self.given_bounds(source)
        self.notify_clipped(source, given)
        known = PublicRows(source, count, given, selected, budget)
        domain = known.domain(given)
        header = domain.public_header(self.state_header(source.header))
        if not header.names:
            raise DataError("Every attribute was left out, so there is nothing to release.")
        rows = source.map(lambda chunk: domain.recoded(chunk.table, header), header)
        return replace(known, rows=rows)

    def protected(self, fit: Fit, header: Header, later: bool) -> tuple[str, ...]:
        return () if later else fit.public_header(self.state_header(header)).names

    def caveats(self, fit: Fit, header: Header, later: bool) -> Iterator[str]:
        yield from super().caveats(fit, header, later)
        if not later and (names := [name for name, one in fit.selections.items() if one]):
            yield (
                f"The labels of {listed(names)} came from the rows, so only the frequent ones are "
                "shown. The others are pooled, or count as missing."
            )


def _selected_labels(
    source: Source, indices: list[int], budget: Budget, rows: int, keep: Collection[str]
) -> tuple[dict[str, SelectedLabels | None], Budget]:
    """Enough is spent for a label of one row in a hundred to pass, if that can be afforded."""
    header = source.header
    weights = [2**budget.power if at == header.class_index else 1 for at in indices]
    share = float(np.clip(sum(weights) * budget.share_for(rows / 600), 0.04, 0.4))
    own, rest = budget.split(share, 1 - share, deltas=(1, 0))
    shares, found = own.split(*weights, deltas=[1] * len(weights)), {}
    for at, use, part in zip(indices, label_uses(source, indices), shares, strict=True):
        one = selection.selected(use.attribute.labels, use.counts, source.row_count, part)
        found[name := use.attribute.name] = one
        if one is None:
            # What the rows look like decides between a release and a refusal, never two releases.
            if not (reason := header.origin.suspected.get(name)):
                raise selection.too_rare(name)
            notify(f"Left out {quoted(name)} ({reason}).")
        elif name not in keep and (identifier := by_declaration(one.attribute(use.attribute))):
            notify_left_out([name], {name: identifier})
            found[name] = None
        elif at == header.class_index and len(one.frequent) < 2:
            raise DataError(
                f"Fewer than two labels of the class {quoted(name)} are frequent enough for this "
                f"budget to show them. Give public ones with --labels {public.LABELS_FORM}. If it "
                "is not the class, say which is with --class."
            )
        elif not one.frequent:
            notify(f"No label of {quoted(name)} is frequent enough to be shown. See --labels.")
    return found, rest
