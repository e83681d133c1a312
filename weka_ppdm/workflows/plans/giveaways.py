"""Attributes that look harmless by their names, and would undo what a plan does to others."""

import math

import numpy as np

from weka_ppdm.data.columns import DAY, Floats, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.privacy.anonymity import ranks
from weka_ppdm.privacy.people import People
from weka_ppdm.privacy.roles.profile import MOST_CATEGORIES
from weka_ppdm.privacy.roles.proposal import Proposal, Role
from weka_ppdm.support.errors import quoted
from weka_ppdm.workflows.plans.export import Export

# With fewer, a value tells of its rows by chance.
_ROWS_PER_VALUE = 10
# Of the errors that guessing the commonest value makes.
_ERRORS_LEFT = 0.05
_MOST_ROWS = 20_000
_BANDS = 10
# Half-years gather an even spread of dates by 0.64, and chance by at most about 0.3.
_SEASONAL = 0.45


def drop_proxies(export: Export, person: str | None, spared: str) -> None:
    """A branch's code would show the town, however coarse the town itself is made."""
    rows = np.arange(len(next(iter(export.profiles.values())).column))
    if person is not None:
        rows = np.unique(ranks(export.profiles[person].column), return_index=True)[1]
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]

    def places(role: Role) -> dict[str, Integers]:
        own = (x for x in export.having(role) if x in export.profiles and x != spared)
        return {name: ranks(export.profiles[name].column[rows]) for name in own}

    quasi = places(Role.QUASI)
    for name, values in places(Role.OTHER).items():
        if name not in export.rules and (
            told := next((x for x, own in quasi.items() if _tells(values, own)), None)
        ):
            export.proposals[name] = Proposal(Role.DROP, f"it would give {quoted(told)} away")


def _are_common(values: Integers) -> bool:
    return bool(0 < np.count_nonzero(np.bincount(values)) * _ROWS_PER_VALUE <= len(values))


def _tells(values: Integers, secrets: Integers) -> bool:
    known = (values >= 0) & (secrets >= 0)
    values, secrets = values[known], secrets[known]
    if not _are_common(values):
        return False
    errors = len(secrets) - np.bincount(secrets).max()
    pairs, counts = np.unique(values * (width := secrets.max() + 1) + secrets, return_counts=True)
    right = np.zeros(values.max() + 1, np.int64)
    np.maximum.at(right, pairs // width, counts)
    return bool(errors >= _ROWS_PER_VALUE and len(values) - right.sum() <= _ERRORS_LEFT * errors)


def drop_seasons(export: Export, spared: str) -> None:
    """A term or a month beside a shifted date would show most of the offset."""
    shifted = [name for name, rule in export.rules.items() if rule.startswith("shift")]
    for name in export.having(Role.OTHER) if shifted else ():
        if name in export.profiles and name not in export.rules and name != spared:
            values = ranks(export.profiles[name].column)
            for date in (x for x in shifted if _tells_season(values, export.profiles[x].column)):
                reason = f"it would undo the shift of {quoted(date)}"
                export.proposals[name] = Proposal(Role.DROP, reason)


def _tells_season(values: Integers, dates: Floats) -> bool:
    """By how closely the dates of each value gather on the circle of the year."""
    known = (values >= 0) & np.isfinite(dates)
    values, points = values[known], np.exp(2j * np.pi * dates[known] / (365.25 * DAY))
    if not _are_common(values):
        return False
    gathered = np.hypot(np.bincount(values, points.real), np.bincount(values, points.imag)).sum()
    return bool(gathered - abs(points.sum()) > _SEASONAL * len(values))


def loosen_households(export: Export) -> None:
    """An exact value that the members share would stand in for the household's number."""
    for key in export.having(Role.HOUSEHOLD):
        homes = People.named_by(export.profiles[key].attribute, export.profiles[key].column)
        for name in (*export.having(Role.SENSITIVE), *export.having(Role.OTHER)):
            profile = export.profiles.get(name)
            if profile is None or name in export.rules or len(profile.counts) <= MOST_CATEGORIES:
                continue
            answers = np.bincount(homes.of_row, ranks(profile.column) >= 0)
            if 2 * homes.differing(profile.column).sum() >= (answers > 1).sum():
                continue
            if profile.attribute.kind is Kind.NUMERIC and (rule := _bands(profile.column)):
                one = export.proposals[name]
                reason = f"{one.reason}. In bands, or it would tie a household's rows together"
                export.proposals[name], export.rules[name] = Proposal(one.role, reason), rule
            else:
                export.proposals[name] = Proposal(Role.DROP, "it ties a household's rows together")


def _bands(column: Floats) -> str | None:
    """Round ones, with the rare values at both ends pooled."""
    low, high = np.quantile(column[np.isfinite(column)], [0.05, 0.95])
    if (least := (high - low) / _BANDS) < 1:
        return None
    unit = 10 ** math.floor(math.log10(least))
    width = next(step * unit for step in (1, 2, 5, 10) if step * unit >= least)
    bottom, top = (math.floor(low / width) + 1) * width, math.floor(high / width) * width
    return f"bands of {width}, bottom {bottom}, top {top}"
