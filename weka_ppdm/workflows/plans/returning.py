"""How each person looks in this release, given how they were first shown."""

from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table, typed_in
from weka_ppdm.privacy.anonymity import EquivalenceClasses, ranks
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.support.errors import DataError, notify, quoted
from weka_ppdm.workflows.plans.columns import at_rows, stacked, with_attributes
from weka_ppdm.workflows.plans.links import is_birth
from weka_ppdm.workflows.plans.population import Population
from weka_ppdm.workflows.plans.series import how_to_start_anew
from weka_ppdm.workflows.plans.state import Placed

# Of the people who come back: a birth date or a sex is seldom corrected, and people seldom move.
_MOST_CORRECTED, _MOST_MOVED = 0.05, 0.4


@dataclass(frozen=True, eq=False)
class Looks:
    shown: Table
    # Each person's place among all who were ever placed, or -1.
    places: Integers
    # People who were first shown alike, and then in the same releases. -1 is for the unplaced.
    cohorts: Integers


def looks_of(population: Population, everyone: Placed, given: Table) -> Looks:
    """`given` has the values that the steps would get now."""
    numbers = {key: place for place, key in enumerate(everyone.keys)}
    places = np.array([numbers.get(key, -1) for key in population.inputs.keys])
    typed = [typed_in(everyone.shown, name) for name in given.header.names]
    shown = with_attributes(given, [(one, at_rows(column, places)) for one, column in typed])
    classes = EquivalenceClasses.on(shown, range(len(typed)))
    histories = at_rows(np.array(everyone.histories, object), places)
    for index, name in enumerate(given.header.names):
        attribute, first = typed_in(everyone.given, name)
        _, both = stacked([(attribute, at_rows(first, places)), typed_in(given, name)])
        then, now = np.split(both, 2)
        if not (changed := ~np.isnan(then) & (then != now)).any():
            continue
        what = f"{quoted(name)} has changed for {changed.sum():,} of the people"
        if _is_of_events(population, name):
            # The old value would be untrue of new rows, and one blank alone would stand out.
            blank = np.isin(classes.of_row, classes.of_row[changed])
            shown = shown.with_columns({index: np.where(blank, np.nan, shown.columns[index])})
            notify(f"{what}, so it is blank for the {blank.sum():,} of their groups.")
        else:
            _check_same_people(
                population, name, changed & ~np.isnan(now), int(np.count_nonzero(histories))
            )
            notify(f"{what}. The release shows what it did before.")
    return Looks(shown, places, np.where(places < 0, -1, classes.split_by(ranks(histories)).of_row))


def _is_of_events(population: Population, name: str) -> bool:
    """Whether it tells of a visit or the like, and not of the person."""
    tables = [population.inputs.tables[at] for at in population.holding(name)]
    if is_birth(tables[0].raw, name):
        return False
    is_date = typed_in(tables[0].raw, name)[0].kind is Kind.DATE
    return is_date or all(table.people.sizes.max() > 1 for table in tables)


def _check_same_people(
    population: Population, name: str, changed: Booleans, returning: int
) -> None:
    """Numbers such as an age or a weight may change for everyone."""
    raw = population.inputs.tables[population.holding(name)[0]].raw
    profile = Profile(*typed_in(raw, name))
    most = _MOST_CORRECTED if is_birth(raw, name) or profile.is_sex else _MOST_MOVED
    if (most == _MOST_CORRECTED or profile.texts) and changed.sum() > most * returning + 1:
        plan, key = population.plan, population.inputs.keys[int(changed.argmax())]
        raise DataError(
            f"{plan.input}: {changed.sum():,} of the {returning:,} people who were released "
            f"before, such as {quoted(key)}, have another {quoted(name)} now. A key must stay with "
            f"one person. {how_to_start_anew(plan)}"
        )
