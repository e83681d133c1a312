"""Count k on what an earlier release and a new one show together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from weka_ppdm.data.columns import Floats
from weka_ppdm.data.header import Attribute
from weka_ppdm.data.interchange.values import Typed
from weka_ppdm.data.models import KAnonymity
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.privacy.anonymity import EquivalenceClasses
from weka_ppdm.privacy.people import keys_in
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.workflows.audit import as_seen
from weka_ppdm.workflows.plans.columns import keeping, with_attributes
from weka_ppdm.workflows.plans.links import Inputs
from weka_ppdm.workflows.plans.outcome import Threshold
from weka_ppdm.workflows.plans.plan import Plan
from weka_ppdm.workflows.plans.series import Series
from weka_ppdm.workflows.plans.verification import View
from weka_ppdm.workflows.reading import Reading


def files_in(given: Sequence[Path], plan: Plan) -> list[Path]:
    """A folder stands for its files that have the names of the plan's outputs."""
    if given and not (plan.places_people and plan.state):
        raise UsageError(
            f"To be compared with an earlier release, {plan.path} needs a person, a state, and "
            "steps that end in k-anonymity on all its quasi-identifiers."
        )
    names = [table.output.name for table in plan.tables]
    return [file for one in given for file in ([one / x for x in names] if one.is_dir() else [one])]


def together(
    files: Sequence[Path], views: Sequence[View], inputs: Inputs, series: Series
) -> Iterator[Threshold]:
    plan = series.plan
    codes = series.key.pseudonyms(inputs.domain(0, str(plan.person)), inputs.keys)
    people = {code: person for person, code in enumerate(codes)}
    old: list[Typed] = []
    for number, file in enumerate(files):
        if (looks := _looks(file, people, plan)) is not None:
            old.append((Attribute(f"\0{number}"), looks))
        elif series.made(file):
            # The state stands in for pseudonyms: no class holds people who looked different then.
            yield Threshold(f"People look as in {file.name}", "made with this state", "yes", True)
        else:
            raise DataError(
                f"{file} was not made with {plan.state}, and has no pseudonym of these people. "
                "Nothing shows that k holds on both releases together, so nothing is released."
            )
    for view in views if old else ():
        claim = view.claims[-1]
        added = [(attribute, looks[view.people]) for attribute, looks in old]
        both = replace(view, rows=with_attributes(view.rows, added))
        found = both.audit([*claim.quasi, *(attribute.name for attribute, _ in old)], [])
        what = f"{view.name} and the previous release together"
        if unmet := found.unmet(claim.k, None, None):
            raise DataError(f"On {what}, {unmet[0]} So nothing is released.")
        yield Threshold(f"k on {what}", f"at least {claim.k:,}", f"{found.k:,}", True)


def _looks(file: Path, people: dict[str, int], plan: Plan) -> Floats | None:
    """For each person, a number for all that the file shows of them. None if it shows nobody."""
    parts = as_seen(file, Reading(), None)
    models = [one.privacy_model.claimed for one in parts.guarantees]
    quasi = {*plan.quasi, *(x for one in models if isinstance(one, KAnonymity) for x in one.quasi)}
    keys = {str(plan.person), *(name for table in plan.linked for name in table.links)}
    table: Table = parts.map(
        lambda rows: keeping(rows, {*quasi, *keys, parts.header.names[0]})
    ).whole()
    known = [at for at, name in enumerate(table.header.names) if name in quasi]
    for name in keys.intersection(table.header.names):
        codes, places = keys_in(*typed_in(table, name))
        owners = np.array([*(people.get(code, -1) for code in codes), -1])[places]
        if (owners >= 0).any():
            shown: list[set[int]] = [set() for _ in people]
            classes = EquivalenceClasses.on(table, known).of_row
            for owner, own in np.unique([owners, classes], axis=1).T.tolist() if known else ():
                if owner >= 0:
                    shown[owner].add(own)
            numbers: dict[frozenset[int], int] = {}
            return np.array([numbers.setdefault(frozenset(x), len(numbers)) for x in shown], float)
    return None
