"""A role for an attribute, from its name and its values. A reason never quotes a value."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from weka_ppdm.header import Kind
from weka_ppdm.workflows.plans.coarsening import codes_as_text
from weka_ppdm.workflows.plans.plan import Role
from weka_ppdm.workflows.plans.profile import EMAIL, Profile
from weka_ppdm.workflows.plans.topics import Topic, topics_of

ROWS_PER_AREA = 20
_THREE_YEARS = 3 * 365 * 86_400_000
_ABOUT_A_PERSON = {Topic.BIRTH, Topic.PLACE, Topic.DEMOGRAPHIC}
_CONFIDENTIAL = {Topic.SENSITIVE, Topic.MONEY}


class Holders(Enum):
    """Who can have one value of an identifier."""

    ONE_PERSON = auto()
    USUALLY_ONE = auto()
    A_HOUSEHOLD = auto()
    SEVERAL = auto()


@dataclass(frozen=True)
class Proposal:
    role: Role
    reason: str
    coarsen: str | None = None
    holders: Holders | None = None


def proposed(profile: Profile) -> Proposal:
    topics = topics_of(profile.attribute.name)
    if profile.attribute.kind is Kind.RELATIONAL:
        return Proposal(Role.DROP, "nested rows, which no step can protect")
    if not len(profile.counts):
        return Proposal(Role.DROP, "it is empty, and the next export could hold anything")
    if profile.attribute.kind is Kind.DATE:
        return _for_date(profile, topics)
    return (
        _by_shape(profile, topics)
        or _by_identifying_name(profile, topics)
        or _by_other_name(profile, topics)
        or _by_values(profile)
    )


def is_read_as_text(name: str) -> bool:
    """Whether the name alone shows that inferring a type could only fail, or lose a zero."""
    topics = topics_of(name)
    texts = {Topic.FREE_TEXT, Topic.PERSONS_NAME, Topic.EMAIL, Topic.CONTACT, Topic.PERSONAL_KEY}
    is_key = topics & {Topic.KEY, Topic.PERSON} and topics & {Topic.ID, Topic.NUMBER}
    return Topic.POST_CODE in topics or bool(is_key) or bool(topics and topics <= texts)


def _identifier(reason: str, holders: Holders) -> Proposal:
    return Proposal(Role.IDENTIFIER, reason, holders=holders)


def _for_date(profile: Profile, topics: set[Topic]) -> Proposal:
    if Topic.BIRTH in topics:
        return Proposal(Role.QUASI, "a date of birth", "year")
    recent = np.nanmax(profile.column) - np.nanmin(profile.column) < _THREE_YEARS
    return Proposal(Role.QUASI, "a date, which others may know", "month" if recent else "year")


def _by_shape(profile: Profile, topics: set[Topic]) -> Proposal | None:
    if profile.identifying_shape is None:
        return None
    shape, share = profile.identifying_shape
    if shape != EMAIL and (named := _by_identifying_name(profile, topics)):
        return named
    if share < 0.5 or Topic.FREE_TEXT in topics:
        return Proposal(Role.DROP, f"some values hold {shape}")
    return _identifier(f"it holds {shape}", Holders.A_HOUSEHOLD)


def _by_identifying_name(profile: Profile, topics: set[Topic]) -> Proposal | None:
    coded = bool(topics & {Topic.ID, Topic.NUMBER})
    is_list = profile.is_category and not profile.is_prose and not profile.identifying_shape
    if Topic.FREE_TEXT in topics and not (is_list and Topic.SENSITIVE in topics):
        return Proposal(Role.DROP, "free text, which can hold anything")
    of_a_thing = topics & {Topic.PLACE, Topic.SENSITIVE} and Topic.PERSON not in topics
    if Topic.PERSONS_NAME in topics or (Topic.NAME in topics and not of_a_thing):
        return _identifier("a name", Holders.SEVERAL)
    if Topic.POST_CODE in topics and Topic.CONTACT not in topics and _is_short(profile):
        return Proposal(Role.QUASI, "a post code", f"first {_area_length(profile)}")
    if Topic.EMAIL in topics and not is_list:
        return _identifier("an e-mail address", Holders.A_HOUSEHOLD)
    if topics & {Topic.CONTACT, Topic.POST_CODE} and not (is_list and len(profile.counts) <= 3):
        return _identifier("a way to reach or find a person", Holders.SEVERAL)
    if not profile.could_be_key:
        return None
    is_count = Topic.ID not in topics and is_list and profile.attribute.kind is Kind.NUMERIC
    personal = Topic.PERSON in topics and (coded or topics == {Topic.PERSON}) and not is_count
    if (Topic.PERSONAL_KEY in topics and not is_list) or (personal and (coded or not is_list)):
        return _identifier("a person's own number or name", Holders.ONE_PERSON)
    if Topic.KEY in topics and not is_list and (coded or not topics & _CONFIDENTIAL):
        return _identifier("a number that leads to a person", Holders.USUALLY_ONE)
    if topics & (_ABOUT_A_PERSON | {Topic.SENSITIVE}) and profile.variety <= 0.5:
        return None
    if Topic.OTHER_PARTY in topics and profile.texts and (profile.is_like_names or not is_list):
        return Proposal(Role.DROP, "it may name somebody else")
    if Topic.ID in topics or (coded and not is_list and (profile.texts or profile.is_like_codes)):
        if Topic.OTHER_PARTY in topics or profile.variety < 0.05:
            return Proposal(Role.DROP, "a key into other records")
        return _identifier("a key into other records", Holders.USUALLY_ONE)
    return None


def _by_other_name(profile: Profile, topics: set[Topic]) -> Proposal | None:
    if profile.texts and not profile.is_category and (profile.variety > 0.5 or profile.is_prose):
        return None
    if profile.is_like_codes and Topic.MONEY not in topics:
        if Topic.BIRTH in topics:
            return Proposal(Role.DROP, "doubtful: if it is a date, give it that type and a role")
        return None
    if topics & _ABOUT_A_PERSON:
        return Proposal(Role.QUASI, "others may know it of a person")
    if Topic.SENSITIVE in topics:
        return Proposal(Role.SENSITIVE, "health, belief or conduct, by its name")
    if Topic.MONEY in topics:
        return Proposal(Role.SENSITIVE, "money, by its name")
    return None


def _by_values(profile: Profile) -> Proposal:
    if profile.is_sex:
        return Proposal(Role.QUASI, "its values look like a person's sex")
    if profile.is_years:
        return Proposal(Role.QUASI, "its values look like years, which others may know")
    if profile.is_like_codes:
        return Proposal(Role.DROP, "doubtful: these whole numbers could be codes")
    if not profile.texts:
        return Proposal(Role.OTHER, "a number, with nothing in its name to mark it")
    if profile.is_prose:
        return Proposal(Role.DROP, "free text, which can hold anything")
    if profile.is_like_names:
        return Proposal(Role.DROP, "doubtful: its values could be names")
    if not profile.is_category:
        return Proposal(Role.DROP, "doubtful: text with many different values")
    return Proposal(Role.OTHER, "a few labels, with nothing in its name to mark it")


def _is_short(profile: Profile) -> bool:
    return all(len(text) <= 10 for text in profile.texts)


def _area_length(profile: Profile) -> int:
    """The most characters, up to 3, that leave areas of a useful size and cut something off."""
    codes = list(filter(None, codes_as_text(profile.attribute, profile.column)))
    longest = max(map(len, codes), default=0)
    for length in (3, 2):
        areas = {code[:length] for code in codes}
        if length < longest and len(areas) * ROWS_PER_AREA <= len(codes):
            return length
    return 1
