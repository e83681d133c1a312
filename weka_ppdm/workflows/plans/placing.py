"""Each person gets one equivalence class, for all their rows, tables and releases.

Whoever joins the tables sees which of them a person is in, and whoever compares two releases sees
who is new. So the steps group people only with others who are alike in both.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.release import Release
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import rows_by_key
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.support.errors import DataError, Notice, notify
from weka_ppdm.workflows.plans import chain
from weka_ppdm.workflows.plans.columns import (
    keeping,
    stacked_tables,
)
from weka_ppdm.workflows.plans.population import Population
from weka_ppdm.workflows.plans.recoding import GlobalRecoding
from weka_ppdm.workflows.plans.state import Placed, Recoding


def placed(population: Population, before: Placed | None) -> tuple[Placed, Table]:
    """With the new people who could be grouped, and the values that the steps would get."""
    plan, keys, steps = population.plan, population.inputs.keys, population.steps
    recodings, guarantees = (before.recodings, []) if before else _fitted(population)
    given = population.recoded(recodings)
    known = set(before.keys if before else ())
    newcomers = np.flatnonzero([key not in known for key in keys])
    rest = steps[isinstance(steps[0], GlobalRecoding) :]
    groups = list(_grouped(population, given, rest, newcomers, must=before is None))
    people = np.concatenate([np.empty(0, np.int64), *(rows for rows, _ in groups)])
    shown = [keeping(release.table, plan.quasi) for _, release in groups]
    own = keeping(given, plan.quasi)
    return Placed(
        keys=[*(before.keys if before else ()), *(keys[person] for person in people)],
        histories=[*(before.histories if before else ()), *[0] * len(people)],
        shown=stacked_tables([before.shown, *shown] if before else shown),
        given=stacked_tables([before.given, own.take(people)] if before else [own.take(people)]),
        recodings=recodings,
        guarantees=before.guarantees if before else [*guarantees, *groups[0][1].guarantees],
    ), own


def _fitted(population: Population) -> tuple[dict[str, Recoding], list[Guarantee]]:
    if not isinstance(step := population.steps[0], GlobalRecoding):
        return {}, []
    header = population.by_person.header
    release = chain.stepped(population.by_person, [step], population.plan, None)
    fit = step.restored(release.state)
    shown = step.fitted_header(fit, header, later=False).attributes
    recodings = {
        header.names[index]: Recoding(
            header.attributes[index].labels,
            shown[index].labels,
            fit.spans[fit.spans[:, 0] == axis, 1:].tolist(),
        )
        for axis, index in enumerate(step.covered(header))
        if fit.levels[axis]
    }
    return recodings, release.guarantees


def _grouped(
    population: Population,
    given: Table,
    steps: Sequence[Anonymity[Any]],
    people: Integers,
    *,
    must: bool,
) -> Iterator[tuple[Integers, Release]]:
    """The steps on each set of people who are in the same tables, the largest first.

    A set that is too small, or too alike, waits for a release with more. The first `must` not.
    """
    _, patterns = np.unique(population.is_in[:, people], axis=1, return_inverse=True)
    strata = rows_by_key(patterns.reshape(-1)).values() if len(people) else ()
    for at, rows in enumerate(sorted(strata, key=len, reverse=True)):
        own = people[rows]
        names = population.seen_in(np.flatnonzero(population.is_in[:, own[0]]).tolist())
        asked = [population.within(step, names) for step in steps]
        table, units = keeping(given, names).take(own), population.units[own]
        if must and not at:
            release = chain.stepped(table, asked, population.plan, units)
        elif len(set(units.tolist())) < max(step.k for step in steps):
            continue
        else:
            try:
                # A notice about a small set would pass for one about the whole release.
                with warnings.catch_warnings(action="ignore", category=Notice):
                    release = chain.stepped(table, asked, population.plan, units)
            except DataError as error:
                notify(f"{len(own):,} people could not be grouped among themselves. {error}")
                continue
        yield own[release.source_rows], release
