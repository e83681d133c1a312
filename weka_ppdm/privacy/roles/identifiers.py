"""The attributes that no release holds unless it is asked to.

A plan drops whatever is in doubt, since its owner reads the roles. These rules run unread, so they
take only what names, reaches or numbers a person, and free text.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk
from weka_ppdm.privacy.roles.profile import MOST_CATEGORIES, Profile
from weka_ppdm.privacy.roles.proposal import KNOWN_TO_OTHERS, Holders, Role, proposed
from weka_ppdm.privacy.roles.topics import Topic, heading_of, numbered_by, topics_of, words_of
from weka_ppdm.support.errors import notify, quoted

# With fewer, neither a counter nor text that never repeats can be told from chance.
_FEWEST_VALUES = 10
_MOST_LABELS_READ = 20_000
_ROW_NUMBER = re.compile(r"(unnamed|index|idx|no|nr|(row|record|line|case) ?(no|nr|num\w*)?)?")
_KEYS_ALONE = ("participant", "subject", "respondent", "patient", "person", "user", "login")
_LONG_NUMBER = re.compile("[0-9]{4}")
_CLASS = re.compile(r"class|label|target|outcome|result")
_MEANINGFUL = KNOWN_TO_OTHERS | {Topic.SENSITIVE, Topic.MONEY, Topic.THING, Topic.TIME}
_PEOPLE = {Topic.PERSON, Topic.OTHER_PERSON, Topic.HOUSEHOLD, Topic.PERSONAL_KEY}


@dataclass(frozen=True)
class Identifier:
    reason: str
    # Who can have one value of it, if a repeat says anything about people.
    holders: Holders | None = None
    # Whether it may go out once a method has covered it. A key or a name never may.
    coverable: bool = False


def identifiers_in(sample: Chunk, row_count: int) -> dict[str, Identifier]:
    """`sample` is from a table of `row_count` rows."""
    table, found = sample.table, {}
    for index in _worth_a_look(table):
        profile = Profile(table.header.attributes[index], table.columns[index])
        if profile.attribute.kind is Kind.RELATIONAL:
            one = by_declaration(profile.attribute)
        elif profile.attribute.kind is not Kind.NUMERIC:
            one = _of_text(profile, row_count) or _in_labels(profile.attribute)
        elif not (one := _of_numbers(profile)) and _is_row_number(sample, index, row_count):
            one = Identifier("a row number")
        if one is not None:
            found[profile.attribute.name] = one
    return found


def by_declaration(attribute: Attribute) -> Identifier | None:
    """What the header alone shows. No row has a say in it, so it suits differential privacy."""
    if attribute.nested is not None:
        inner = [x for x in attribute.nested.attributes if x.kind is not Kind.NUMERIC]
        named = any(map(by_declaration, inner))
        return Identifier("nested rows that may name people") if named else None
    if attribute.kind is Kind.NUMERIC:
        return Identifier("a key") if _is_key(attribute) else None
    if not (count := len(attribute.labels)):
        return None
    few = count <= MOST_CATEGORIES
    found = _by_role(Profile.of_labels(attribute, rows_each=9 if few else 1))
    return found or _in_labels(attribute)


def by_name(name: str) -> Identifier | None:
    """Of text whose labels must have no say. Only a name that leaves little doubt counts."""
    topics = topics_of(name)
    if Topic.PERSONS_NAME in topics or (Topic.NAME in topics and topics <= {Topic.NAME, *_PEOPLE}):
        return Identifier("a name")
    if topics & {Topic.EMAIL, Topic.PHONE, Topic.ADDRESS} and " " not in words_of(name):
        return Identifier("a way to reach a person")
    if topics == {Topic.FREE_TEXT}:
        return Identifier("free text")
    return by_declaration(Attribute(name))


def suspects(header: Header) -> list[str]:
    """The attributes that may prove to be identifiers, but for row numbers under any other name."""

    def is_suspect(attribute: Attribute) -> bool:
        if attribute.kind is Kind.NUMERIC:
            named = topics_of(heading_of(attribute)) - _MEANINGFUL
            return bool(named) or _is_key(attribute)
        if attribute.kind is Kind.NOMINAL:
            return bool(_of_text(Profile.of_labels(attribute, rows_each=1), 1))
        return attribute.kind is Kind.STRING or bool(by_declaration(attribute))

    return [attribute.name for attribute in header.attributes if is_suspect(attribute)]


def is_not_spared(header: Header) -> bool:
    """Whether the class is only the last attribute, and looks like a quasi-identifier."""
    last = header.attributes[-1]
    guessed = header.class_index == len(header.names) - 1 and not header.class_named
    if not (guessed and last.kind is Kind.NOMINAL and _is_like_a_quasi_identifier(last)):
        return False
    notify(
        f"{quoted(last.name)} looks like a quasi-identifier, so it is not spared as the class. To "
        "spare it, name it as the class, or name the attributes to protect."
    )
    return True


def _is_like_a_quasi_identifier(attribute: Attribute) -> bool:
    topics = topics_of(heading_of(attribute))
    if topics & (KNOWN_TO_OTHERS | {Topic.POST_CODE, Topic.TIME}):
        return True
    if topics & {Topic.SENSITIVE, Topic.MONEY} or _CLASS.search(words_of(attribute.name)):
        return False
    return len(attribute.labels) > _FEWEST_VALUES or Profile.of_labels(attribute, 1).is_sex


def _worth_a_look(table: Table) -> list[int]:
    """A sparse table may have very many numbers, and one that is mostly zero is no key."""
    header, sparse = table.header, table.columns.sparse
    rare = set[int]()
    if sparse is not None:
        stored = np.bincount(sparse.indices, minlength=len(header.names))
        rare = set(np.flatnonzero(2 * stored < len(table)).tolist()) - table.columns.dense.keys()
    numbers = [index for index in header.of_kind(Kind.NUMERIC) if index not in rare]
    return sorted([*numbers, *header.of_kind(Kind.NOMINAL, Kind.STRING, Kind.RELATIONAL)])


def _of_text(profile: Profile, row_count: int) -> Identifier | None:
    if not len(profile.counts):
        return None
    if found := _by_role(profile):
        return found
    attribute, topics = profile.attribute, topics_of(heading_of(profile.attribute))
    many = len(profile.counts) >= _FEWEST_VALUES
    varied = many and profile.variety > 0.5
    if varied and (attribute.kind is Kind.STRING or 2 * len(attribute.labels) > row_count):
        meant = bool(topics & (_MEANINGFUL | {Topic.POST_CODE})) or profile.is_like_quantities
        holders = None if meant else Holders.ANYONE
        return Identifier("text that differs from row to row", holders, coverable=meant)
    issued = all(" " not in text and _LONG_NUMBER.search(text) for text in profile.texts)
    if many and issued and not (topics or profile.is_vocabulary or profile.is_like_quantities):
        return Identifier("it seems to hold keys", Holders.ANYONE)
    return None


def _by_role(profile: Profile) -> Identifier | None:
    """Of text."""
    proposal, topics = proposed(profile), topics_of(heading_of(profile.attribute))
    if not proposal.personal:
        return None
    full_names = topics and profile.is_like_names
    named = Topic.PERSONS_NAME in topics or full_names or profile.share_of_common_names > 0.25
    if profile.is_category and not named and not profile.identifying_shape:
        # A few labels under a word such as id, name or note: a region, a species or a rating.
        if Topic.ID in topics and not topics & _PEOPLE:
            return None
        of_people = topics & _PEOPLE and any(text.istitle() for text in profile.texts)
        is_choice = len(profile.counts) <= 5 and not any(map(_LONG_NUMBER.search, profile.texts))
        if is_choice and not of_people and not profile.alarm:
            return None
    by_values_alone = profile.is_category and not topics
    unknown = None if profile.is_vocabulary else Holders.ANYONE
    holders = None if by_values_alone else proposal.holders or unknown
    return Identifier(proposal.reason, holders, coverable=Topic.COORDINATE in topics)


def _in_labels(attribute: Attribute) -> Identifier | None:
    """A header shows every label, whether or not a sampled row has it."""
    shown = replace(attribute, labels=attribute.labels[:_MOST_LABELS_READ])
    shape = Profile.of_labels(shown, rows_each=1).identifying_shape if shown.labels else None
    return shape and Identifier(f"it seems to hold {shape[0]}")


def _of_numbers(profile: Profile) -> Identifier | None:
    name = heading_of(profile.attribute)
    topics, values = topics_of(name), profile.whole_numbers
    if not len(profile.counts):
        return None
    if Topic.COORDINATE in topics:
        return Identifier("an exact position", coverable=True)
    if values is None or values[0] < 0:
        return None
    issued = profile.is_of_one_length and len(values) >= _FEWEST_VALUES
    counter = profile.is_counter and len(values) >= _FEWEST_VALUES
    numbered = (
        len(values) > MOST_CATEGORIES
        and words_of(name).endswith((" no", "nr", "number", "nummer"))
        and not topics & _MEANINGFUL
    )
    if not (issued or counter or numbered or _is_key(profile.attribute)):
        return None
    proposal = proposed(profile)
    if proposal.role is Role.IDENTIFIER:
        return Identifier(proposal.reason, proposal.holders)
    if Topic.ID in topics:
        of_people = topics & _PEOPLE or (profile.variety > 0.5 and not topics & _MEANINGFUL)
        return Identifier(proposal.reason) if of_people else None
    if numbered and values[0] >= 100:
        return Identifier("a key into other records", Holders.ANYONE)
    unexplained = issued and profile.variety > 0.9 and not topics & _MEANINGFUL
    if unexplained and values[0] >= 1e8:
        return Identifier("it seems to hold phone or account numbers", Holders.ANYONE)
    return None


def _is_key(attribute: Attribute) -> bool:
    return any(map(_is_named_as_key, {attribute.name, heading_of(attribute)}))


def _is_named_as_key(name: str) -> bool:
    """Words such as index, card and member also name quantities, so they are not enough."""
    topics, words = topics_of(name), words_of(name)
    if _ROW_NUMBER.fullmatch(words) and not name.strip().isdigit() and name.isascii():
        return True
    last = words.rpartition(" ")[2]
    numbered = bool(numbered_by(name) & {Topic.PERSON, Topic.HOUSEHOLD, Topic.PHONE, Topic.KEY})
    return (
        (Topic.ID in topics and (last.endswith("id") or words.startswith("id ") or numbered))
        or (numbered and last.endswith(("no", "nr", "number", "nummer")) and Topic.NUMBER in topics)
        or words in _KEYS_ALONE
        or (Topic.PERSONAL_KEY in topics and not topics & _MEANINGFUL)
    )


def _is_row_number(sample: Chunk, index: int, row_count: int) -> bool:
    name, values = sample.table.header.names[index], sample.table.columns[index]
    named = _is_key(sample.table.header.attributes[index])
    unexplained = index == 0 and len(values) >= _FEWEST_VALUES and not topics_of(name)
    if not (named or unexplained) or len(sample.table.columns) == 1:
        return False
    offsets = (np.sort(values) if len(values) == row_count else values) - sample.row_numbers
    return bool(len(values) and offsets[0] in (0, 1) and (offsets == offsets[0]).all())
