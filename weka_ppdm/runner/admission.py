"""The runner's first step: which attributes a scheme gets, and whether it may run on them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.interchange.values import FULL_PATTERN
from weka_ppdm.data.models import Withdrawn
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Source
from weka_ppdm.privacy import labels
from weka_ppdm.privacy.roles.identifiers import suspects
from weka_ppdm.runner import settings
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.runner.screening import Screening, notify_left_out
from weka_ppdm.runner.settings import AnyScheme
from weka_ppdm.support.errors import DataError, PPDMError, listed, notify

Running = TypeVar("Running", bound=Scheme[Any], covariant=True)


@dataclass(frozen=True, eq=False)
class Admitted(Generic[Running]):
    # With its options resolved.
    scheme: Running
    source: Source
    # Identifiers that the scheme sees, and that must not go out as they are.
    withheld: Collection[str] = ()


@dataclass(frozen=True)
class Admission(Generic[Running]):
    scheme: Running
    drop: Selection | None = None
    # Of an earlier run. Nothing is fitted, and the rows are later rows of that table.
    state: State | None = None

    def kept(self, header: Header) -> list[int]:
        """The attributes that are not dropped. Later rows lose what the first ones did."""
        drop, state = self.drop, self.state
        names = header.names if drop is None else Table.empty(header).drop(drop).header.names
        if state is not None and set(state.header.names) < set(names):
            extra = [name for name in names if name not in state.header.positions]
            notify(f"Dropped {listed(extra)}, which the state's table did not have.")
            names = state.header.names
        return sorted(header.positions[name] for name in names)

    def foreseen(self, whole: Header) -> tuple[Running, Header]:
        """Before any row is read, refuse a header that fails with its suspects and without."""
        header = whole.keep(self.kept(whole))
        scheme = settings.by_name(self._as_fitted(), whole, header)
        try:
            return self._checked(scheme, _in_the_states_order(header, self.state)), header
        except PPDMError:
            doubtful = set(suspects(header)) - set(scheme.keep or ())
            if self.state is not None or not 0 < len(doubtful) < len(header.names):
                raise
        rest = header.keep([at for at, name in enumerate(header.names) if name not in doubtful])
        return self._checked(settings.by_name(scheme, header, rest), rest), rest

    def admitted(
        self, whole: Source, covered_before: Collection[str], fixed: Collection[str]
    ) -> Admitted[Running]:
        """`covered_before` went through an earlier method. `fixed` keep their labels' order."""
        if refusal := whole.header.origin.refusal:
            raise DataError(refusal)
        source = whole.keep(self.kept(whole.header))
        scheme = settings.by_name(self._as_fitted(), whole.header, source.header)
        if self.state is not None:
            return self._of_later_rows(scheme, whole, source)
        screening, header = Screening.of(whole), source.header
        found = (
            screening.for_epsilon(scheme.selects_labels) if scheme.cost else screening.identifiers
        )
        spared = {*(scheme.keep or ()), *covered_before, *scheme.given_labels(header)}
        flagged = (found.keys() & header.positions) - spared
        showing = {name for name in flagged if scheme.keeps_values or not found[name].coverable}
        unseen = showing - self._seen(scheme, whole.header, header)
        notify_left_out(unseen, found)
        if unseen and len(unseen) == len(header.names):
            raise DataError("Every attribute was left out, so there is nothing to release.")
        source = source.keep([at for at, name in enumerate(header.names) if name not in unseen])
        scheme, header = settings.by_name(scheme, header, source.header), source.header
        admitted = [whole.header.positions[name] for name in header.names]
        scheme.check_sample(screening.sample.keep(admitted))
        if _counts_people(scheme, header):
            screening.check_people()
        source = read_apart(source) if scheme.cost else source
        source = labels.as_public(source, scheme.doubted(header), fixed)
        if scheme.selects_labels:
            reasons = {x: one.reason for x, one in screening.identifiers.items() if x not in spared}
            source = source.with_origin(replace(source.header.origin, suspected=reasons))
        scheme = self._checked(scheme, source.header)
        withheld = flagged - unseen - set(header.names_at(scheme.covered(source.header)))
        notify_left_out(withheld, found)
        if (person := getattr(scheme, "person", None)) not in (None, "none"):
            withheld |= {source.header.names[source.header.find_one(str(person))]} - spared
        return Admitted(scheme, source, withheld)

    def _of_later_rows(
        self, scheme: AnyScheme, whole: Source, source: Source
    ) -> Admitted[AnyScheme]:
        source = read_apart(source) if scheme.cost and scheme.cost.local else source
        header = _in_the_states_order(source.header, self.state)
        if scheme.selects_labels and self.state is not None:
            texts = self.state.header.names_at(self.state.header.of_kind(Kind.STRING))
            marked = (replace(x, labels_inferred=x.name in texts) for x in header.attributes)
            source = source.with_header(replace(source.header, attributes=tuple(marked)))
            header = _in_the_states_order(source.header, self.state)
        moved = set(header.attributes) - set(source.header.attributes)
        scheme = self._checked(scheme, header)
        promised = not isinstance(scheme.privacy_model(header, later=True), Withdrawn)
        if promised and whole.row_count > 1 and _counts_people(scheme, header):
            Screening.of(whole).check_people()
        return Admitted(scheme, labels.relabelled(source, {one.name: one for one in moved}))

    def _seen(self, scheme: Scheme[Any], whole: Header, header: Header) -> set[str]:
        """What the scheme gets although it is an identifier: what it needs, and chosen numbers."""
        numbers = header.names_at(header.of_kind(Kind.NUMERIC))
        chosen = settings.named_one_by_one(self.scheme, whole).intersection(numbers)
        return chosen.union(header.names_at(scheme.needed(header)))

    def _as_fitted(self) -> Running:
        return self.scheme if self.state is None else settings.as_fitted(self.scheme, self.state)

    def _checked(self, scheme: AnyScheme, header: Header) -> AnyScheme:
        if self.state is None:
            scheme = scheme.completed(header)
            scheme.check(header)
        else:
            settings.check_state(scheme, self.state, header)
            scheme.check_later(header)
        return scheme


def read_apart(source: Source) -> Source:
    """Under differential privacy, no row may have had a say in how the others were read."""
    header, origin = source.header, source.header.origin
    if doubted := [name for name in header.names if name in origin.doubts]:
        raise DataError(origin.doubts[doubted[0]])
    if not origin.fitted_dates.intersection(header.names):
        return source
    attributes = tuple(
        replace(one, date_pattern=FULL_PATTERN + "XXX" * str(one.date_pattern).endswith("XXX"))
        if one.kind is Kind.DATE and one.name in origin.fitted_dates
        else one
        for one in header.attributes
    )
    return source.with_header(replace(header, attributes=attributes))


def _counts_people(scheme: Scheme[Any], header: Header) -> bool:
    """Whether its promise takes each row for another person."""
    overridden = getattr(scheme, "person", None) is not None
    return scheme.is_formal and not overridden and scheme.person_index(header) is None


def _in_the_states_order(header: Header, state: State | None) -> Header:
    """The first rows' labels may have been sorted."""
    fitted = {} if state is None else {one.name: one.labels for one in state.header.attributes}
    attributes = [
        replace(one, labels=fitted[one.name])
        if one.labels and set(one.labels) == set(fitted.get(one.name, ()))
        else one
        for one in header.attributes
    ]
    return replace(header, attributes=tuple(attributes))
