"""The table that a recipient mines, beside its raw rows, and the plan's analyses of the two."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weka_ppdm.data.columns import Column, Floats, Integers
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.alignment.terms import Term
from weka_ppdm.evaluation.alignment.variables import weights_of
from weka_ppdm.evaluation.figures import NotMeasuredError
from weka_ppdm.evaluation.report.record import Analysed
from weka_ppdm.evaluation.utility import analyses
from weka_ppdm.evaluation.utility.estimates import FEWEST_PEOPLE, Cases
from weka_ppdm.privacy.roles.proposal import Role
from weka_ppdm.support.errors import quoted
from weka_ppdm.workflows.plans.analyses import Analysis
from weka_ppdm.workflows.plans.coarsening import Prefix
from weka_ppdm.workflows.plans.codes import as_nominal, codes_as_text
from weka_ppdm.workflows.plans.outcome import Made, Outcome
from weka_ppdm.workflows.reading import naming


@dataclass(frozen=True, eq=False)
class Mined:
    raw: Table
    released: Table
    sources: Integers | None
    # For each raw row.
    people: Integers | None
    cases: analyses.Both

    @classmethod
    def of(cls, outcome: Outcome) -> "Mined":
        released, sources = outcome.release.table, outcome.release.source_rows
        raw = _with_codes_as_labels(outcome)
        largest = next((x for x in reversed(outcome.tables) if len(x.raw) == len(raw)), None)
        people = largest.people if largest else None
        own = np.arange(len(raw)) if people is None else people
        before = Cases(weights_of(raw), own)
        after = Cases(
            weights_of(released), np.arange(len(released)) if sources is None else own[sources]
        )
        for made in outcome.tables:
            if sources is not None and (found := _survey_weights(made, made is largest, own)):
                before = replace(before, weights=found[0])
                after = replace(after, weights=found[1][sources])
        return cls(raw, released, sources, people, (before, after))

    @property
    def is_weighted(self) -> bool:
        return any((one.weights != 1).any() for one in self.cases)

    @cached_property
    def several_rows(self) -> int:
        return FEWEST_PEOPLE * (1 if self.people is None else int(np.bincount(self.people).max()))

    def analysed(self, analysis: Analysis) -> Analysed:
        title, headings = str(analysis), analysis.terms
        try:
            terms = list(map(self._term, analysis.terms))
            with naming(f"[[analyses]]: {quoted(title)}"):
                if analysis.outcome is None:
                    return Analysed(title, headings, analyses.counts(terms, self.cases))
                outcome = self._term(analysis.outcome)
                if analysis.kind == "mean":
                    return Analysed(title, headings, analyses.means(outcome, terms, self.cases))
                return Analysed(title, ["Term"], analyses.regression(outcome, terms, self.cases))
        except NotMeasuredError as why:
            return Analysed(title, headings, None, str(why))

    def _term(self, name: str) -> Term:
        return Term.of(name, self.raw, self.released, self.sources, self.several_rows)


def _with_codes_as_labels(outcome: Outcome) -> Table:
    """A post code is a label, however it was stored or typed, and so is any quasi-identifier."""
    raw, typed = outcome.raw, dict[int, Typed]()
    for at, attribute in enumerate(raw.header.attributes):
        name = attribute.name
        plans = [made.plan for made in outcome.tables if name in made.plan.roles]
        if any(isinstance(plan.coarsen.get(name), Prefix) for plan in plans):
            typed[at] = _as_codes(attribute, raw.columns[at])
        elif attribute.kind is Kind.STRING and any(x.roles[name] is Role.QUASI for x in plans):
            typed[at] = as_nominal(attribute, raw.columns[at])
    attributes = [typed[at][0] if at in typed else x for at, x in enumerate(raw.header.attributes)]
    header = replace(raw.header, attributes=tuple(attributes))
    return raw.with_columns({at: column for at, (_, column) in typed.items()}, header)


def _as_codes(attribute: Attribute, column: Column) -> Typed:
    return as_nominal(attribute, np.array(codes_as_text(attribute, column), object))


def _survey_weights(made: Made, is_mined: bool, people: Integers) -> tuple[Floats, Floats] | None:
    """The raw and the released weight of each raw row that is mined."""
    if (name := made.plan.weight) is None or made.sources is None:
        return None
    before = made.raw.columns[made.raw.header.positions[name]]
    after = np.zeros(len(before))
    after[made.sources] = made.released.columns[made.released.header.positions[name]]
    if is_mined:
        return before, after
    if made.people is None:
        return None
    rows = np.zeros(max(made.people.max(), people.max()) + 1, np.int64)
    rows[made.people] = np.arange(len(before))
    return before[rows[people]], after[rows[people]]
