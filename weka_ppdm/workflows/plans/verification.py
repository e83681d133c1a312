"""Hold a release's written files to every count that its Guarantees claim."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import Floats, Integers
from weka_ppdm.data.header import PLAIN_KINDS, Attribute, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.models import KAnonymity, KMatching, TrajectoryAnonymity
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.evaluation.risk.audit import Audit, Design, audit_source
from weka_ppdm.formats.io import infers_types
from weka_ppdm.formats.options import ReadOptions
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.people import People
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import DataError, Notice, listed
from weka_ppdm.workflows.audit import as_seen
from weka_ppdm.workflows.plans.columns import at_rows, keeping, with_attributes
from weka_ppdm.workflows.plans.outcome import Made, Threshold
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.withholding import views
from weka_ppdm.workflows.reading import Reading

_MIXED = "no group with just one value"


@dataclass(frozen=True, eq=False)
class View:
    """Written rows, with what a join adds to them."""

    name: str
    rows: Table
    claims: Sequence[KAnonymity]
    # The attribute of `rows` whose values k counts.
    unit: str | None
    people: Integers | None
    _audits: dict[object, Audit] = field(default_factory=dict, init=False)

    def audit(self, quasi: Sequence[str], secret: Sequence[str], blanks: str = "own") -> Audit:
        if (key := (frozenset(quasi), frozenset(secret), blanks)) not in self._audits:
            design, source = Design(blanks=blanks, person=self.unit), LocalSource.of(self.rows)
            with warnings.catch_warnings(action="ignore", category=Notice):
                self._audits[key] = audit_source(source, quasi, secret or None, None, design)
        return self._audits[key]


def as_written(path: Path, names: Collection[str], types: dict[str, str]) -> Table:
    """These attributes as a reader sees them. Only those with `types` are more than their text."""
    types = types if infers_types(path) else {}
    reading = Reading(ReadOptions(types=types, decimal=".", header_row=1))
    with warnings.catch_warnings(action="ignore", category=Notice):
        parts = as_seen(path, reading, sorted(types) or None)
    return parts.map(lambda table: keeping(table, names)).whole()


def check_left_out(made: Made) -> None:
    roles, secret = made.plan.roles, (Role.IDENTIFIER, Role.DROP, Role.PERSON, Role.HOUSEHOLD)
    if shown := [name for name in made.released.header.names if roles.get(name) in secret]:
        raise _fault(f"{made.plan.output} has {listed(shown)}")


def views_of(
    plan: Plan, tables: Sequence[Made], drafts: Sequence[Path], units: Sequence[Integers] | None
) -> list[View]:
    written = list(map(_reread, tables, drafts))
    people = [None if one.people is None else one.people[one.sources] for one in tables]
    looks = list(_looks(plan, written, people)) if plan.places_people else []
    found = []
    for at, among in views(len(tables)):
        rows, own, name = written[at], people[at], tables[at].plan.output.name
        if units is not None and plan.unit is not None:
            rows = with_attributes(
                rows, [(Attribute(plan.unit), units[at][tables[at].sources] + 0.0)]
            )
        if own is not None:
            rows = with_attributes(rows, [(one, at_rows(column, own)) for one, column in looks])
        if own is not None and at != among:
            is_among = np.isin(own, np.asarray(people[among]))
            rows, own = rows.take(is_among), own[is_among]
            name = f"{name}, for the people in {tables[among].plan.output.name}"
        claims = [_within(claim, tables[at]) for claim in _claims(tables[at])]
        found.append(View(name, rows, claims, plan.unit if units else None, own))
    return found


def _claims(made: Made) -> list[KAnonymity]:
    models = (one.privacy_model for one in made.released.guarantees)
    return [model for model in models if isinstance(model, KAnonymity)]


def _within(claim: KAnonymity, made: Made) -> KAnonymity:
    """Another table's sensitive attributes are counted on its own rows."""
    names = made.released.header.positions
    sensitive, mixed = (
        tuple(x for x in own if x in names) for own in (claim.sensitive, claim.mixed)
    )
    return replace(claim, sensitive=sensitive, mixed=mixed)


def _reread(made: Made, draft: Path) -> Table:
    plan, header, claims = made.plan, made.released.header, _claims(made)
    plain = {
        x.name: x.kind.value for x in header.attributes if x.kind in (*PLAIN_KINDS, Kind.STRING)
    }
    models = [one.privacy_model for one in made.released.guarantees]
    quasi = {x for one in models if isinstance(one, KAnonymity | KMatching) for x in one.quasi}
    secret = set(plan.having(Role.SENSITIVE)) - quasi
    secret = secret.union(*(one.sensitive for one in claims), *(one.mixed for one in claims))
    needed = {*quasi, *secret, *plan.having(Role.QUASI), *plan.having(Role.WEIGHT), header.names[0]}
    return as_written(draft, needed & plain.keys(), {x: plain[x] for x in secret & plain.keys()})


def _looks(
    plan: Plan, written: Sequence[Table], people: Sequence[Integers | None]
) -> Iterator[Typed]:
    """For each quasi-identifier and person, a number for the one value that they show."""
    count = 1 + max(int(np.asarray(own).max()) for own in people)
    for name in plan.quasi:
        look: Floats = np.full(count, np.nan)
        for table, own in zip(written, people, strict=True):
            if own is None or name not in table.header.positions:
                continue
            owners, places = People(own, count), ranks(typed_in(table, name)[1]) + 0.0
            if owners.differing(places).any():
                raise _fault(f"a person shows two values of {listed([name])}")
            shown = owners.first_known(np.where(places < 0, np.nan, places))
            # Where a table lacks a person, another may have them.
            look = np.where(np.isnan(look), shown + np.nanmax([*look, -1]) + 1, look)
        yield Attribute(name), look


def _fault(what: str) -> DataError:
    return DataError(
        f"As written, {what}, so nothing is released. This is a fault: please report it."
    )


def verified(view: View) -> Iterator[Threshold]:
    for claim in view.claims:
        found = view.audit(claim.quasi, claim.sensitive or claim.mixed)
        measured = bool(claim.sensitive)
        unmet = found.unmet(claim.k, claim.l if measured else None, claim.t if measured else None)
        if claim.mixed and (lone := view.audit(claim.quasi, claim.mixed).disclosed):
            unmet.append(f"A group has just one value of {listed(lone)}.")
        if unmet:
            raise DataError(
                f"As written, {view.name} fails its audit, so nothing is released. "
                f"{' '.join(unmet)} Write ARFF, which keeps every value as it is."
            )
        yield Threshold(f"k in {view.name}", f"at least {claim.k:,}", f"{found.k:,}", True)
        if measured and claim.l is not None:
            yield Threshold(f"l in {view.name}", f"at least {claim.l:,}", f"{found.l:,}", True)
        if measured and claim.t is not None:
            yield Threshold(f"t in {view.name}", f"at most {claim.t:g}", f"{found.t:.4f}", True)
        if claim.mixed:
            yield Threshold(f"{listed(claim.mixed)} in {view.name}", _MIXED, "none", True)


def matched(view: View, made: Made) -> Iterator[Threshold]:
    for model in (one.privacy_model for one in made.released.guarantees):
        if isinstance(model, KMatching):
            if (k := view.audit(model.quasi, [], "any").k) < model.k:
                raise _fault(f"a row of {view.name} matches only {k}, not {model.k}")
            what = f"Rows that each row of {view.name} matches, if a blank matches any value"
            yield Threshold(what, f"at least {model.k:,}", f"{k:,}", True)


def on_all_quasi_identifiers(plan: Plan, view: View, made: Made) -> Audit | None:
    """Steps that share the quasi-identifiers out each keep their promise, and break k together."""
    names, models = view.rows.header.names, [x.privacy_model for x in made.released.guarantees]
    quasi = [name for name in plan.quasi if name in names]
    secret = [name for name in made.plan.having(Role.SENSITIVE) if name in names]
    # Trajectories hide users, whose rows may all be unique.
    if not quasi or any(isinstance(model, TrajectoryAnonymity) for model in models):
        return None
    together, claims = view.audit(quasi, secret), view.claims
    if together.k < (claimed := min((claim.k for claim in claims), default=0)):
        raise DataError(
            f"On all the quasi-identifiers together k is {together.k}, not {claimed}, so "
            f"nothing is released. In {plan.path}, let one step cover them all."
        )
    if lone := [x for x in together.disclosed if any(x in claim.mixed for claim in claims)]:
        raise DataError(
            f"On all the quasi-identifiers together a group has just one value of {listed(lone)}, "
            f"so nothing is released. In {plan.path}, let one step cover them all."
        )
    checked, weight = {*quasi, *secret, *made.plan.having(Role.PSEUDONYM)}, made.plan.weight
    if weight is not None and view.audit([*quasi, weight], []).groups == together.groups:
        checked.add(weight)
    unchecked = [name for name in made.released.header.names if name not in checked]
    unchecked += [name for name in together.unchecked if name not in names]
    is_shown = plan.roles.get(str(view.unit)) is Role.PSEUDONYM
    people = together.people and replace(together.people, is_key_shown=is_shown)
    return replace(together, unchecked=tuple(unchecked), people=people)
