"""The runner's first step: which attributes a scheme gets, and whether it may run on them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from weka_ppdm.data.header import Header, Kind, Selection
from weka_ppdm.data.interchange.values import FULL_PATTERN
from weka_ppdm.data.models import Withdrawn
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.engines.source import Source
from weka_ppdm.privacy import labels, units
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.roles.identifiers import suspects
from weka_ppdm.runner import settings
from weka_ppdm.runner.scheme import Scheme, check_max_rows
from weka_ppdm.runner.screening import Screening, notify_left_out
from weka_ppdm.runner.settings import AnyScheme
from weka_ppdm.support.errors import (
    DataError,
    PPDMError,
    UsageError,
    counted,
    listed,
    notify,
    quoted,
)

Running = TypeVar("Running", bound=Scheme[Any], covariant=True)


@dataclass(frozen=True, eq=False)
class Admitted(Generic[Running]):
    # With its options resolved.
    scheme: Running
    source: Source
    # Identifiers that the scheme sees, and that must not go out as they are.
    withheld: Collection[str] = ()
    # The same rows with the person's key, which `source` may lack.
    keyed: Source | None = None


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
            known = {*state.header.names, self.key_in(header)}
            if extra := [name for name in names if name not in known]:
                notify(f"Dropped {listed(extra)}, which the state's table did not have.")
            names = state.header.names
        return sorted(header.positions[name] for name in names)

    def key_in(self, whole: Header) -> str | None:
        """The attribute that tells whose row it is, in this run or in the state's."""
        scheme = self._as_fitted()
        given, fitted = scheme.named_person, self.state and self.state.options.get("person")
        if given is None or (given == fitted and not self._caps(scheme)):
            return fitted if fitted in whole.positions else None
        if (name := whole.names[whole.find_one(given)]) == "none":
            raise UsageError("person cannot be an attribute that is called none. Rename it.")
        return name

    def secret_key(self, scheme: Scheme[Any], whole: Header, seen: Header) -> set[str]:
        """The key, if the scheme sees it and it must not go out. cloak gives pseudonyms for it."""
        if (key := self.key_in(whole)) is None or key not in seen.positions:
            return set()
        asked = whole.names_at(whole.find(self.scheme.keep or ()))
        dropped = whole.positions[key] not in self.kept(whole)
        shown = key in (*asked, *seen.names_at(scheme.covered(seen)))
        return set() if shown and not dropped else {key}

    def foreseen(self, whole: Header) -> tuple[Running, Header]:
        """Before any row is read, refuse a header that fails with its suspects and without."""
        scheme, rows, key = self._arranged(LocalSource.of(Table.empty(whole)))
        header = self._as_seen(rows, key).header
        try:
            return self._checked(scheme, _in_the_states_order(header, self.state)), header
        except PPDMError:
            doubtful = set(suspects(header)) - {*(scheme.keep or ()), key}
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
        scheme, source, key = self._arranged(whole)
        if self.state is not None:
            return self._of_later_rows(scheme, whole, source, key)
        screening, header = Screening.of(whole), self._as_seen(source, key).header
        found = (
            screening.for_epsilon(scheme.selects_labels) if scheme.cost else screening.identifiers
        )
        spared = {*(scheme.keep or ()), key, *covered_before, *scheme.given_labels(header)}
        flagged = (found.keys() & header.positions) - spared
        showing = {name for name in flagged if scheme.keeps_values or not found[name].coverable}
        unseen = showing - self._seen(scheme, whole.header, header)
        notify_left_out(unseen, found)
        if (unseen or key) and set(header.names) <= {*unseen, key}:
            raise DataError("Every attribute was left out, so there is nothing to release.")
        source = _without(source, unseen)
        seen = self._as_seen(source, key).header
        scheme, header = settings.by_name(scheme, header, seen), seen
        admitted = [whole.header.positions[name] for name in header.names]
        scheme.check_sample(screening.sample.keep(admitted))
        _check_people(scheme, header, key, screening)
        source = read_apart(source) if scheme.cost else source
        doubted = source.header.find(header.names_at(scheme.doubted(header)))
        source = labels.as_public(source, doubted, fixed, key)
        if scheme.selects_labels:
            reasons = {x: one.reason for x, one in screening.identifiers.items() if x not in spared}
            source = source.with_origin(replace(source.header.origin, suspected=reasons))
        header = self._as_seen(source, key).header
        scheme = self._checked(scheme, header)
        withheld = flagged - unseen - set(header.names_at(scheme.covered(header)))
        notify_left_out(withheld, found)
        withheld |= self.secret_key(scheme, whole.header, header)
        source = self._capped(scheme, source)
        return Admitted(scheme, self._as_seen(source, key), withheld, source)

    def check_people(self, whole: Source) -> None:
        """As `admitted` does, for a door that has identifiers which it does not hand over."""
        scheme, source, key = self._arranged(whole)
        _check_people(scheme, self._as_seen(source, key).header, key, Screening.of(whole))

    def _arranged(self, whole: Source) -> tuple[Running, Source, str | None]:
        """The scheme by names, and the rows with their key, even if that is dropped."""
        header, scheme, state = whole.header, self._as_fitted(), self.state
        kept, key = self.kept(header), self.key_in(header)
        if state is None:
            check_max_rows(scheme)
        if key is None:
            return settings.by_name(scheme, header, header.keep(kept)), whole.keep(kept), None
        at = header.positions[key]
        source = whole.keep(sorted({*kept, at}))
        if scheme.named_person is not None:
            scheme = scheme.with_person(key, header)
            if scheme.named_person is None:
                return settings.by_name(scheme, header, source.header), source, key
        # Noise needs no fit to people. Groups of k do, and a fitted key would go out.
        grouped = scheme.is_formal and not scheme.cost
        if state and key != state.options.get("person") and (grouped or key in state.header.names):
            raise UsageError(
                f"The state was not fitted with person = {quoted(key)}. Fit it again with that."
            )
        source = units.with_key_as_text(source, key)
        seen = key in self._as_seen(source, key).header.positions
        shown = seen and at in kept and at in header.find(scheme.keep or ())
        # Only `keep` may select the key.
        scheme = settings.by_name(scheme, header, header.keep([x for x in kept if x != at]))
        return replace(scheme, keep=(*(scheme.keep or ()), key)) if shown else scheme, source, key

    def _as_seen(self, source: Source, key: str | None) -> Source:
        """A differentially private scheme never gets the key."""
        state = self.state
        hidden = self.scheme.cost if state is None else key not in state.header.positions
        return _without(source, [key]) if hidden else source

    def _caps(self, scheme: Scheme[Any]) -> bool:
        if scheme.cost is None or scheme.cost.unit is None:
            return False
        return self.state is None or (scheme.cost.local and not getattr(scheme, "train_only", 0))

    def _capped(self, scheme: Scheme[Any], source: Source) -> Source:
        if not self._caps(scheme):
            return source
        assert scheme.cost is not None
        key, most = str(scheme.cost.unit), scheme.cost.max_rows
        lots = Randomness.create(getattr(scheme, "seed", None)).keyed("cap")
        rows = units.capped(source, key, most, lots)
        if lost := source.row_count - rows.row_count:
            notify(
                f"Left out {counted(lost, 'row')} of {source.row_count:,}: those over max-rows = "
                f"{most} for one {quoted(key)}, and any without one. This count is not private."
            )
        return rows

    def _of_later_rows(
        self, scheme: AnyScheme, whole: Source, source: Source, key: str | None
    ) -> Admitted[AnyScheme]:
        source = read_apart(source) if scheme.cost and scheme.cost.local else source
        if scheme.selects_labels and self.state is not None:
            texts = self.state.header.names_at(self.state.header.of_kind(Kind.STRING))
            ordered = _in_the_states_order(source.header, self.state).attributes
            marked = (replace(x, labels_inferred=x.name in texts) for x in ordered)
            source = source.with_header(replace(source.header, attributes=tuple(marked)))
        header = _in_the_states_order(self._as_seen(source, key).header, self.state)
        moved = set(header.attributes) - set(source.header.attributes)
        scheme = self._checked(scheme, header)
        promised = not isinstance(scheme.privacy_model(header, later=True), Withdrawn)
        if promised and whole.row_count > 1 and _counts_people(scheme, header):
            Screening.of(whole).check_people()
        source = self._capped(scheme, labels.relabelled(source, {one.name: one for one in moved}))
        return Admitted(scheme, self._as_seen(source, key), keyed=source)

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


def _without(source: Source, names: Collection[str | None]) -> Source:
    return source.keep([at for at, name in enumerate(source.header.names) if name not in names])


def _check_people(
    scheme: Scheme[Any], header: Header, key: str | None, screening: Screening
) -> None:
    if _counts_people(scheme, header):
        screening.check_people()
    elif scheme.is_formal and scheme.named_person is not None and key is not None:
        screening.check_key(key)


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
