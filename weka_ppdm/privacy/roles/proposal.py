"""A role for an attribute, from its name and its values. A reason never quotes a value."""

import re
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import numpy as np

from weka_ppdm.data.header import Kind
from weka_ppdm.privacy.roles.profile import EMAIL, Profile
from weka_ppdm.privacy.roles.topics import Topic, heading_of, numbered_by, topics_of, wording_of

POST_CODE = "a post code"
HOUSEHOLD_KEY = "a household's number"
WEIGHT = "a survey weight, which shows the place or the group that was drawn"
_LIKE_NAMES = "its values could be names"
_FREE_TEXT = "free text, which can hold anything"

KNOWN_TO_OTHERS = {Topic.BIRTH, Topic.AGE, Topic.PLACE, Topic.DEMOGRAPHIC}
_CODED = {Topic.ID, Topic.NUMBER}
_PROSE = {Topic.FREE_TEXT, Topic.DESCRIPTION}
_CONTACT = {Topic.EMAIL, Topic.PHONE, Topic.ADDRESS, Topic.COORDINATE}
_DESIGN = re.compile(
    r"\b(?:(?:v|sdmv)?[ps]su|v?strat(?:a|um)|sampl\w* (?:unit|point|cluster)|cluster (?:no|number)"
    r"|enumeration (?:area|district)|interviewer (?:no|number|code))\b"
)
_PLACE_IN_HOUSEHOLD = re.compile(
    r"\b(?:pno|pnum|per(?:s|son)? ?(?:no|num|number)|(?:line|member) ?(?:no|num|number))\b"
)


class Role(StrEnum):
    IDENTIFIER = "identifier"
    QUASI = "quasi-identifier"
    SENSITIVE = "sensitive"
    OTHER = "other"
    DROP = "drop"
    WEIGHT = "weight"
    HOUSEHOLD = "household"
    PERSON = "person"
    PSEUDONYM = "pseudonym"

    @property
    def is_released(self) -> bool:
        """Whether the steps get it. A weight joins the release only after them."""
        return self in (Role.QUASI, Role.SENSITIVE, Role.OTHER)


class Holders(Enum):
    """Who can have one value of an identifier."""

    ONE_PERSON = auto()
    # A policy or an account.
    ONE_CUSTOMER = auto()
    # It may count orders or visits, so it does not show that the rows are different people.
    ONE_RECORD = auto()
    # An e-mail address or a phone number, which a family may share.
    A_CONTACT = auto()
    A_HOUSEHOLD = auto()
    NAMESAKES = auto()
    # Nothing says whose it is, so only its rows' agreement can show that they are one person.
    ANYONE = auto()


@dataclass(frozen=True)
class Proposal:
    role: Role
    reason: str
    holders: Holders | None = None
    # Whether it is dropped for what it seems to hold, and not merely for doubt.
    personal: bool = False


def proposed(profile: Profile) -> Proposal:
    topics = topics_of(heading_of(profile.attribute))
    if profile.attribute.kind is Kind.RELATIONAL:
        return Proposal(Role.DROP, "nested rows, which no step can protect")
    if not len(profile.counts):
        return Proposal(Role.DROP, "it is empty, and the next export could hold anything")
    keyed = topics & {Topic.ID, Topic.PERSONAL_KEY}
    if profile.attribute.kind is Kind.DATE or (not keyed and profile.is_compact_dates):
        birth = Topic.BIRTH in topics
        return Proposal(Role.QUASI, "a date of birth" if birth else "a date, which others may know")
    # The first that speaks decides, and whatever drops comes before whatever keeps.
    dropping = _as_weight, _as_text, _as_name, _as_contact, _as_key, _as_alarming, _as_design
    found = (rule(profile, topics) for rule in (*dropping, _by_topic))
    return next(filter(None, found), None) or _by_values(profile)


def is_read_as_text(as_text: Profile) -> bool:
    """Whether inferring its type could only fail, or lose a leading zero."""
    topics = topics_of(as_text.attribute.name)
    if Topic.POST_CODE in topics:
        return True
    texts = {Topic.PERSONS_NAME, Topic.PERSONAL_KEY, Topic.PART_OF_A_KEY, *_PROSE, *_CONTACT}
    is_key = topics & {Topic.KEY, Topic.PERSON} and topics & _CODED
    is_named = is_key or (topics & texts and not topics - texts - _CODED)
    return bool(is_named) and any(len(text) > 5 for text in as_text.texts)


def _identifier(reason: str, holders: Holders) -> Proposal:
    return Proposal(Role.IDENTIFIER, reason, holders, personal=True)


def _personal(reason: str) -> Proposal:
    return Proposal(Role.DROP, reason, personal=True)


def _as_weight(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    if profile.texts:
        return None
    # A name such as "weight" may need its description.
    if Topic.SURVEY_WEIGHT in topics | topics_of(profile.attribute.description):
        return Proposal(Role.DROP, WEIGHT)
    return None


def _as_design(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    words = wording_of(profile.attribute)
    if _DESIGN.search(words):
        return Proposal(Role.DROP, "the survey's design, which shows where people were drawn")
    if _PLACE_IN_HOUSEHOLD.search(words) and profile.whole_numbers is not None:
        return Proposal(Role.DROP, "a member's number, whose high values show a large household")
    return None


def _as_text(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    of_a_thing = topics & {Topic.SENSITIVE, Topic.THING} and profile.is_category
    if profile.texts and (Topic.FREE_TEXT in topics or (topics & _PROSE and not of_a_thing)):
        return _personal(_FREE_TEXT)
    return None


def _as_name(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    things = {Topic.PLACE, Topic.SENSITIVE, Topic.THING, Topic.ORGANISATION}
    of_a_thing = topics & things and not topics & {Topic.PERSON, Topic.OTHER_PERSON}
    is_called_so = Topic.PERSONS_NAME in topics or (Topic.NAME in topics and not of_a_thing)
    explained = topics & (KNOWN_TO_OTHERS | {Topic.SENSITIVE, Topic.THING})
    # Many places and schools are named after people.
    least = 0.6 if explained or topics & things else 0.25
    is_contact = topics & _CONTACT or profile.identifying_shape or profile.has_digits
    if is_called_so or (not is_contact and profile.share_of_common_names > least):
        if Topic.OTHER_PERSON in topics:
            return _personal("somebody else's name")
        is_own = is_called_so or Topic.PERSON in topics or not profile.is_vocabulary
        return _identifier("a name", Holders.NAMESAKES) if is_own else _personal("a name")
    if not profile.texts or explained:
        return None
    is_yes_or_no = len(profile.texts) <= 2 and all(len(text) <= 5 for text in profile.texts)
    if Topic.OTHER_PERSON in topics and not is_yes_or_no and not topics & _CONTACT:
        return _personal("it may name somebody else")
    if profile.identifying_shape:
        return None
    is_words = not profile.is_category and not profile.has_digits
    is_surname = not topics and profile.is_like_surnames and not profile.is_vocabulary
    if is_surname or (Topic.PERSON in topics and (is_words or profile.is_like_names)):
        return _identifier(_LIKE_NAMES, Holders.NAMESAKES)
    if profile.is_like_names and not profile.is_vocabulary:
        return _identifier(_LIKE_NAMES, Holders.ANYONE)
    return None


def _as_contact(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    shape, share = profile.identifying_shape or (None, 0)
    if Topic.POST_CODE in topics and all(len(text) <= 10 for text in profile.texts):
        return Proposal(Role.QUASI, POST_CODE)
    if (shape == EMAIL and share > 0.5) or (Topic.EMAIL in topics and not profile.is_answer):
        return _identifier("an e-mail address", Holders.A_CONTACT)
    if Topic.PHONE in topics and not profile.is_answer:
        return _identifier("a phone number", Holders.A_CONTACT)
    if topics & {Topic.ADDRESS, Topic.COORDINATE, Topic.POST_CODE}:
        return _identifier("a way to find a person", Holders.A_HOUSEHOLD)
    return None


def _as_key(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    if not profile.could_be_key:
        return None
    if Topic.PART_OF_A_KEY in topics:
        return _personal("part of an account's details")
    is_list = profile.is_category and not profile.is_like_codes and not profile.identifying_shape
    is_coded = Topic.ID in topics or (Topic.NUMBER in topics and not is_list)
    if Topic.HOUSEHOLD in topics and (is_coded or (topics == {Topic.HOUSEHOLD} and not is_list)):
        return _identifier(HOUSEHOLD_KEY, Holders.A_HOUSEHOLD)
    if (Topic.PERSONAL_KEY in topics and (is_coded or not is_list)) or (
        topics == {Topic.PERSON} and not is_list
    ):
        return _identifier("a person's own number", Holders.ONE_PERSON)
    is_own = Topic.PERSON in numbered_by(heading_of(profile.attribute))
    if is_own and is_coded and not topics & {Topic.KEY, Topic.SENSITIVE, Topic.OTHER_PERSON}:
        return _identifier("a person's own number", Holders.ONE_PERSON)
    is_amount = Topic.MONEY in topics and not is_coded and not profile.is_of_one_length
    if Topic.KEY in topics and not is_list and not is_amount:
        return _identifier("a number that leads to a person", Holders.ONE_CUSTOMER)
    if topics & (KNOWN_TO_OTHERS | {Topic.SENSITIVE}) and profile.variety <= 0.5:
        return None
    if Topic.ID in topics or (is_coded and (profile.texts or profile.is_like_codes)):
        if topics & {Topic.OTHER_PERSON, Topic.ORGANISATION, Topic.THING} or profile.variety < 0.05:
            return Proposal(Role.DROP, "a key into other records", personal=not is_list)
        return _identifier("a key into other records", Holders.ONE_RECORD)
    return None


def _as_alarming(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    return _personal(f"it seems to hold {profile.alarm}") if profile.alarm else None


def _by_topic(profile: Profile, topics: frozenset[Topic]) -> Proposal | None:
    if profile.texts and not profile.is_category and (profile.variety > 0.5 or profile.is_prose):
        return None
    if Topic.MONEY in topics and (not profile.texts or profile.has_digits or profile.is_answer):
        return Proposal(Role.SENSITIVE, "money, by its name")
    if profile.is_like_codes or profile.is_like_positions:
        return None
    # A heavier one is a thing's.
    if Topic.BODY in topics and (profile.texts or np.nanmedian(profile.column) < 400):
        return Proposal(Role.QUASI, "a body measure, which others can see")
    if topics & KNOWN_TO_OTHERS:
        return Proposal(Role.QUASI, "others may know it of a person")
    if Topic.SENSITIVE in topics:
        return Proposal(Role.SENSITIVE, "health, belief or conduct, by its name")
    return None


def _by_values(profile: Profile) -> Proposal:
    if profile.is_sex:
        return Proposal(Role.QUASI, "its values look like a person's sex")
    if profile.is_years:
        return Proposal(Role.QUASI, "its values look like years, which others may know")
    if profile.is_like_codes:
        return Proposal(Role.DROP, "doubtful: these whole numbers could be codes or dates")
    if profile.is_like_positions:
        return Proposal(Role.DROP, "doubtful: these numbers could be exact places or times")
    if not profile.texts:
        return Proposal(Role.OTHER, "a number, with nothing in its name to mark it")
    if profile.is_prose:
        return _personal(_FREE_TEXT)
    if not profile.is_category or (profile.counts == 1).sum() > 2:
        return Proposal(Role.DROP, "doubtful: text with many values, or with rare ones")
    of_things = topics_of(heading_of(profile.attribute)) & {Topic.THING, Topic.ORGANISATION}
    if profile.is_like_surnames or (profile.is_like_names and not of_things):
        return Proposal(Role.DROP, "doubtful: its values could be names")
    return Proposal(Role.OTHER, "a few labels, with nothing in its name to mark it")
