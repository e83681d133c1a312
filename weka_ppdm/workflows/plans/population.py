"""The people of one export, with one value of each attribute that the steps look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from weka_ppdm.data.columns import Booleans, Columns, Integers
from weka_ppdm.data.header import Header
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.anonymity.generalise.method import Generalisation
from weka_ppdm.methods.anonymity.suppression.method import LocalSuppression
from weka_ppdm.privacy.people import People
from weka_ppdm.runner.settings import by_name
from weka_ppdm.support.errors import notify, quoted
from weka_ppdm.workflows.plans import chain
from weka_ppdm.workflows.plans.columns import stacked, with_attributes
from weka_ppdm.workflows.plans.links import Inputs, people_in
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.recoding import paired_up
from weka_ppdm.workflows.plans.state import Recoding

_DEMANDS = ("k", "quasi", "sensitive", "also_sensitive", "l", "t", "seed")


@dataclass(frozen=True, eq=False)
class Population:
    """The people of one export."""

    plan: Plan
    inputs: Inputs
    # Each table, as the steps would get it.
    tables: Sequence[Table]

    @cached_property
    def steps(self) -> list[Anonymity[Any]]:
        """By name. A first generalise only recodes, so that its levels can serve every release."""
        header = self.plan.released_header
        steps = [by_name(step, header, header) for step in self.plan.steps]
        first, *rest = paired_up(steps)
        if type(first) is Generalisation:
            closing = LocalSuppression(**{name: getattr(first, name) for name in _DEMANDS})
            first, *rest = paired_up([first, closing, *rest])
        return cast(list[Anonymity[Any]], [first, *rest])

    @cached_property
    def is_in(self) -> Booleans:
        """Tables x people."""
        return np.array([table.people.sizes > 0 for table in self.inputs.tables])

    @cached_property
    def units(self) -> Integers:
        """Each person's household, or else themselves."""
        first = self.inputs.tables[0]
        if self.plan.household is None:
            return np.arange(first.people.count)
        return people_in(first.raw, self.plan.household)[1].of_row[first.people.first_rows()]

    def holding(self, name: str) -> list[int]:
        return [at for at, table in enumerate(self.tables) if name in table.header.positions]

    def values(self, name: str) -> tuple[Typed, People]:
        """Of all the rows of all the tables."""
        holding = self.holding(name)
        owners = np.concatenate([self.inputs.tables[at].people.of_row for at in holding])
        typed = stacked([typed_in(self.tables[at], name) for at in holding])
        return typed, People(owners, len(self.inputs.keys))

    @cached_property
    def by_person(self) -> Table:
        """Each person's first value of what the steps may look at."""
        header, first = self.plan.released_header, self.tables[0].header
        asked = {x for step in self.steps for x in self._sensitive_of(step, header)}
        wanted = {*self.plan.quasi, *asked, *first.names}
        typed = []
        for name in dict.fromkeys(
            x for one in self.tables for x in one.header.names if x in wanted
        ):
            (attribute, column), people = self.values(name)
            typed.append((attribute, people.first_known(column)))
        attributes, columns = zip(*typed, strict=True)
        target = first.class_index
        target = None if target is None or first.names[target] in self.plan.quasi else target
        return Table(replace(first, attributes=attributes, class_index=target), Columns.of(columns))

    def _sensitive_of(self, step: Anonymity[Any], header: Header) -> tuple[str, ...]:
        full = chain.with_sensitive(step, header, self.plan)
        return header.names_at(sorted(full.sensitive_indices(header)))

    def seen_in(self, tables: Sequence[int]) -> list[str]:
        """What the steps look at, of people who are in these tables alone."""
        own = (name for at in tables for name in self.tables[at].header.names)
        return [*self.plan.quasi, *own]

    def within(self, step: Anonymity[Any], names: Sequence[str]) -> Anonymity[Any]:
        """What it asks of these attributes."""
        step = chain.with_sensitive(step, self.by_person.header, self.plan)
        sensitive, also = (
            [x for x in own or () if x in names] for own in (step.sensitive, step.also_sensitive)
        )
        measures: dict[str, Any] = {} if sensitive else {"l": None, "t": None}
        return replace(step, sensitive=sensitive, also_sensitive=also, **measures)

    def claim(self, tables: Sequence[int]) -> KAnonymity:
        step = self.within(self.steps[-1], self.seen_in(tables))
        return replace(step.claim(self.by_person.header), unit=self.plan.unit)

    def recoded(self, recodings: Mapping[str, Recoding]) -> Table:
        """A quasi-identifier is missing for a person whose rows differ in it."""
        typed = []
        for name in self.plan.quasi:
            (attribute, column), people = self.values(name)
            if name in recodings:
                attribute, column = recodings[name].applied(attribute, column)
            if (differs := people.differing(column)).any():
                notify(
                    f"{quoted(name)} is blank for {differs.sum():,} of the people, whose rows "
                    "differ in it: each shows one value, in all their rows and releases. Coarsen "
                    "it further, or give it the role other if outsiders cannot know it."
                )
            typed.append((attribute, np.where(differs, np.nan, people.first_known(column))))
        return with_attributes(self.by_person, typed)
