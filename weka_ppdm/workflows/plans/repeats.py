"""Finding a person who has several rows, to whom k and epsilon would promise less."""

from collections.abc import Sequence

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.header import ORDERED, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.privacy.anonymity import LIKE_MISSING, EquivalenceClasses, look_of, ranks_by
from weka_ppdm.support.errors import DataError, listed, notify, quoted
from weka_ppdm.workflows.plans.plan import Plan, Role

_ONE_ROW = (
    "k and epsilon count rows, so keep one row for each person. If these are different people"
)


def check_repeats(table: Table, plan: Plan) -> None:
    keys = {name: _keys(table, name) for name in plan.having(Role.IDENTIFIER)}
    repeats = {name: count for name, key in keys.items() if (count := _repeats(key))}
    for name in repeats:
        if name not in plan.shared:
            firsts = np.unique(keys[name], return_index=True)[1]
            second = np.setdiff1d(np.flatnonzero(keys[name] >= 0), firsts)[0]
            raise DataError(
                f"The identifier {quoted(name)} repeats in {repeats[name]:,} rows, first in row "
                f"{second + 1:,}. {_ONE_ROW}, add it to the plan's shared."
            )
    for quasi in plan.having(Role.QUASI) if repeats else ():
        values = _keys(table, quasi)
        # A household shares its town, but a birth date or an age only by chance.
        if table.header.attributes[table.header.positions[quasi]].kind in ORDERED:
            for name, count in repeats.items():
                found, by_chance = _agreements([keys[name]], values)
                if found - by_chance > max(count / 2, 2):
                    raise _same_people([name], quasi, found)
        if len(repeats) > 1:
            found, by_chance = _agreements([keys[name] for name in repeats], values)
            if found > 2 * by_chance + 5:
                raise _same_people(list(repeats), quasi, found)
    if repeats:
        notify(f"Rows that repeat {listed(list(repeats))} are taken to be different people.")


def _same_people(names: Sequence[str], quasi: str, rows: int) -> DataError:
    return DataError(
        f"{listed(names)} repeats with the same {quoted(quasi)} in {rows:,} rows, which is beyond "
        f"chance. {_ONE_ROW}, change the role to drop."
    )


def _agreements(keys: Sequence[Integers], values: Integers) -> tuple[int, int]:
    """The rows that repeat both the keys and the value, and how many do once values are mixed."""
    return _repeats(*keys, values), _repeats(*keys, np.random.default_rng(0).permutation(values))


def _keys(table: Table, name: str) -> Integers:
    """A number for each value, whatever its case and padding, with -1 for missing."""
    index = table.header.positions[name]
    attribute, column = table.header.attributes[index], table.columns[index]
    if attribute.kind is Kind.RELATIONAL:
        return np.full(len(table), -1)
    return ranks_by(_plain, attribute, column)


def _plain(text: str) -> str:
    look = look_of(text).casefold()
    return "" if look in LIKE_MISSING else look


def _repeats(*places: Integers) -> int:
    """The rows that agree with an earlier one. Missing values agree with nothing."""
    known = np.all(np.array(places) >= 0, axis=0)
    groups = EquivalenceClasses(np.zeros(known.sum(), np.int64))
    for column in places:
        groups = groups.split_by(column[known])
    return int(known.sum()) - len(groups.sizes)
