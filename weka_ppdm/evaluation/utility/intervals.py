"""What became of the time between two dates of a row, such as a length of stay."""

from itertools import combinations

import numpy as np

from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.evaluation.alignment.variables import Coded, Variable
from weka_ppdm.evaluation.figures import DateInterval, Gap

MOST_DATES = 8


def intervals(
    original: Coded, release: Coded, sources: Integers | None
) -> tuple[DateInterval, ...]:
    """The greatest loss first."""
    dates = [name for name, one in release.variables.items() if one.kind is Kind.DATE]
    days = {
        name: (_days(original.variables[name]), _days(release.variables[name]))
        for name in dates[:MOST_DATES]
    }
    found = []
    for first, second in combinations(days, 2):
        before, after = (days[second][side] - days[first][side] for side in (0, 1))
        if np.isnan(before).all() or np.isnan(after).all():
            continue
        if np.nanmean(before) < 0:
            found.append(_interval(second, first, -before, -after, sources))
        else:
            found.append(_interval(first, second, before, after, sources))
    return tuple(sorted(found, key=lambda one: -one.loss))


def _days(dates: Variable) -> Floats:
    return np.floor((dates.values if dates.middles is None else dates.middles) / DAY)


def _interval(
    earlier: str, later: str, before: Floats, after: Floats, sources: Integers | None
) -> DateInterval:
    old, new = _gap(before), _gap(after)
    exact = error = None
    length = max(float(np.nanmean(np.abs(before))), 1)
    loss = max(abs(new.mean - old.mean) / length, abs(new.zero - old.zero))
    if sources is not None and not np.isnan(errors := np.abs(after - before[sources])).all():
        # An interval that was blanked is not what it was.
        exact = float(np.sum(errors == 0) / np.sum(~np.isnan(before[sources])))
        error = float(np.nanmean(errors))
        loss = error / length
    return DateInterval(
        earlier=earlier, later=later, before=old, after=new, exact=exact, error=error, loss=loss
    )


def _gap(days: Floats) -> Gap:
    known = days[~np.isnan(days)]
    return Gap(mean=float(known.mean()), zero=float(np.mean(known == 0)))
