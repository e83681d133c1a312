"""What plan proposes for the attributes that have their roles: rules of [coarsen], and steps."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from weka_ppdm.data.columns import DAY
from weka_ppdm.data.header import Kind
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import HOUSEHOLD_KEY, POST_CODE, WEIGHT, Proposal, Role
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of, wording_of, words_of
from weka_ppdm.workflows.plans.codes import codes_as_text
from weka_ppdm.workflows.plans.dates import are_placeholders, is_one_day
from weka_ppdm.workflows.plans.export import Export

ROWS_PER_AREA = 20
_WEIGHT_SHOWS = "a survey weight. A group's mean can show its stratum: drop it if that is secret"
_OTHER_WEIGHT = "a survey weight, and a plan can release only one"
_WEIGHT_WITH_GAPS = "a survey weight, which cannot be released while a row has none, or 0"
_OF_A_HOUSEHOLD = re.compile(r"\b(?:hh|household|haushalt|wgtp\b)")
_ALSO_A_BODYS = re.compile(r"wgt|(?:person|final|base) ?(?:weight|wgt|wt)")
_USUALLY = 0.95
_LIGHTEST, _HEAVIEST = 2, 400
_YEAR = 365 * DAY


def proposed_rule(profile: Profile, proposal: Proposal) -> str | None:
    if profile.attribute.kind is Kind.DATE and proposal.role.is_released:
        span = np.nanmax(profile.column) - np.nanmin(profile.column)
        birth = Topic.BIRTH in topics_of(heading_of(profile.attribute))
        return "month" if span < 3 * _YEAR and not birth else "year"
    return f"first {_area_length(profile)}" if proposal.reason == POST_CODE else None


def _area_length(profile: Profile) -> int:
    """The most characters, up to 3, that leave areas of a useful size and cut something off."""
    codes = list(filter(None, codes_as_text(profile.attribute, profile.column)))
    longest = max(map(len, codes), default=0)
    for length in (3, 2):
        areas = {code[:length] for code in codes}
        if length < longest and len(areas) * ROWS_PER_AREA <= len(codes):
            return length
    return 1


def treat_dates(exports: Sequence[Export], people_repeat: bool) -> None:
    """One date is cut short. Of several, a cut would spoil the intervals, so they are shifted."""
    dates = {
        one: [x for x in one.having(Role.QUASI) if _is_date(one.profiles[x])] for one in exports
    }
    if sum(map(len, dates.values())) < 2 and not people_repeat:
        return
    middles = [_quantiles(one.profiles[x])[1] for one, own in dates.items() for x in own]
    for export, names in dates.items():
        for name in [x for x in names if is_one_day(export.profiles[x].column)]:
            export.proposals[name] = Proposal(Role.DROP, "mostly one day, which would undo a shift")
            names.remove(name)
        births = [name for name in names if _could_be_a_birth(export.profiles[name], middles)]
        events = [name for name in names if name not in births]
        for name in events:
            export.proposals[name] = Proposal(Role.OTHER, "a date, which is shifted in secret")
            is_timed = np.nanmax(export.profiles[name].column % DAY) > 0
            export.rules[name] = "shift, day" if is_timed else "shift"
        for start, end in pairwise(events):
            days = export.profiles[end].column // DAY - export.profiles[start].column // DAY
            if (days >= 0).sum() > _USUALLY * np.isfinite(days).sum():
                _derive(export, f"days to {end}", f"days from {start} to {end}", Role.OTHER)
        quasi = (export.profiles[name].attribute for name in export.having(Role.QUASI))
        has_age = any(Topic.AGE in topics_of(heading_of(one)) for one in quasi)
        # An age at each of a person's rows would differ among them, and the birth year does not.
        if births and events and not (people_repeat or has_age):
            rule = f"years from {births[0]} to {events[0]}"
            if _derive(export, f"age at {events[0]}", rule, Role.QUASI):
                export.proposals[births[0]] = Proposal(
                    Role.DROP, "a date of birth, given as an age"
                )
                export.typed.add(births[0])


def _could_be_a_birth(profile: Profile, middles: Sequence[float]) -> bool:
    """By its name, or since it spans decades and comes years before any other date."""
    if Topic.BIRTH in topics_of(heading_of(profile.attribute)):
        return True
    early, middle, late = _quantiles(profile)
    if len(middles) == 1:
        return bool(late - early > 20 * _YEAR)
    return bool(late - early > 10 * _YEAR and middle < max(middles) - 4 * _YEAR)


def _is_date(profile: Profile) -> bool:
    return profile.attribute.kind is Kind.DATE


def _derive(export: Export, name: str, rule: str, role: Role) -> bool:
    if is_free := name not in export.proposals:
        export.derived[name] = rule
        export.proposals[name] = Proposal(role, "derived from two dates")
    return is_free


def proposed_methods(exports: Sequence[Export]) -> list[str]:
    """Labels are counted, which means would spoil. Measurements are averaged, as bands are not."""
    quasi = {x: one.profiles.get(x) for one in exports for x in one.having(Role.QUASI)}
    mostly_labels = 2 * sum(map(_is_measurement, filter(None, quasi.values()))) < len(quasi)
    return ["generalise", "suppress"] if mostly_labels else ["microaggregate"]


def _is_measurement(profile: Profile) -> bool:
    if profile.attribute.kind is not Kind.NUMERIC or profile.is_codes or profile.is_years:
        return False
    tabulated = topics_of(heading_of(profile.attribute)) & {Topic.AGE, Topic.POST_CODE}
    return not (tabulated and profile.whole_numbers is not None)


def with_survey_roles(
    profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal]
) -> dict[str, Proposal]:
    """One weight, a person's before a household's, and one household, if no row lacks them."""

    def complete(reason: str) -> list[str]:
        found = (name for name, one in proposals.items() if one.reason == reason)
        return [name for name in found if profiles[name].counts.sum() == len(profiles[name].column)]

    named = [x for x, one in proposals.items() if one.reason == WEIGHT]
    named = [name for name in named if not _could_be_a_bodys(profiles[name])]
    weights = [name for name in named if (profiles[name].column > 0).all()]
    weights.sort(key=lambda x: bool(_OF_A_HOUSEHOLD.search(wording_of(profiles[x].attribute))))
    homes = [name for name in complete(HOUSEHOLD_KEY) if not profiles[name].is_unique]
    return {
        **proposals,
        **dict.fromkeys(named, Proposal(Role.DROP, _WEIGHT_WITH_GAPS)),
        **dict.fromkeys(weights, Proposal(Role.DROP, _OTHER_WEIGHT)),
        **dict.fromkeys(weights[:1], Proposal(Role.WEIGHT, _WEIGHT_SHOWS)),
        **dict.fromkeys(homes[:1], Proposal(Role.HOUSEHOLD, HOUSEHOLD_KEY)),
    }


def _could_be_a_bodys(weight: Profile) -> bool:
    named_so = _ALSO_A_BODYS.fullmatch(words_of(weight.attribute.name))
    return bool(named_so and _LIGHTEST < np.nanmedian(weight.column) < _HEAVIEST)


def _quantiles(dates: Profile) -> list[float]:
    real = dates.column[~np.isnan(dates.column) & ~are_placeholders(dates.column)]
    return list(np.quantile(real if len(real) else [0], [0.05, 0.5, 0.95]))
