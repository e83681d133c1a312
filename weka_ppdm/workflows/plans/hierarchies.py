"""The automatic hierarchies of a plan's quasi-identifiers, as files to edit."""

from collections.abc import Iterator

import numpy as np

from weka_ppdm.data.header import Kind
from weka_ppdm.formats.exact import exact_formatter
from weka_ppdm.formats.hierarchies.files import file_names
from weka_ppdm.formats.hierarchies.writer import hierarchy_bytes
from weka_ppdm.methods.anonymity.levels import Ladder
from weka_ppdm.workflows.plans import chain, intake
from weka_ppdm.workflows.plans.links import Inputs
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.population import Population


def hierarchy_files(plan: Plan) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, for the values that the steps get."""
    inputs = Inputs.of(plan, [intake.read(table, plan) for table in plan.tables])
    population = Population(plan, inputs, [chain.prepared(x.raw, x.plan) for x in inputs.tables])
    for file, name in zip(file_names(plan.quasi), plan.quasi, strict=True):
        (attribute, column), _ = population.values(name)
        values = np.unique(column[~np.isnan(column)])
        if attribute.kind is Kind.NOMINAL:
            texts = [attribute.labels[int(value)] for value in values]
        else:
            texts = list(map(str, exact_formatter(attribute, values)(values)))
        levels = Ladder.automatic(attribute, column).levels
        names = [[level.labels[code] for code in level.codes(values)] for level in levels]
        yield file, hierarchy_bytes([texts, *names])
