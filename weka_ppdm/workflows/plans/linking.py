"""Which key tells whose row it is, and which keys join several files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from weka_ppdm.privacy.people import keys_in
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import Holders, Proposal, Role
from weka_ppdm.privacy.roles.topics import Topic, topics_of, words_of
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.workflows.plans.export import Export

# A key with fewer of its values in the other table is another key.
_LEAST_FOUND = 0.5
# A person's number inside a household has two digits at most.
_LARGEST_HOUSEHOLD = 100
_JOINS = "a key that joins the tables"


def person_of(export: Export) -> str | None:
    """A person's own number, if every row has one. If it repeats, it gets the role person."""
    for name, one in export.proposals.items():
        profile = export.profiles[name]
        if one.holders is not Holders.ONE_PERSON or profile.counts.sum() < len(profile.column):
            continue
        numbers = profile.whole_numbers
        if (
            export.having(Role.HOUSEHOLD)
            and numbers is not None
            and numbers[-1] < _LARGEST_HOUSEHOLD
        ):
            continue
        if not profile.is_unique:
            export.proposals[name] = replace(
                one, role=Role.PERSON, reason=f"{one.reason}, in several rows"
            )
        return name
    return None


def linked(exports: Sequence[Export]) -> tuple[list[Export], str]:
    """With their links, each after those that it links to. And the first one's person."""
    for export in exports:
        if [one.name for one in exports].count(export.name) > 1:
            raise UsageError(f"Two files are named {export.name}. Rename one.")
    for first in sorted(exports, key=lambda one: (not _has_people(one), _rows(one))):
        ordered, found = [first], dict[Export, list[tuple[str, Export, str]]]()
        for parent in ordered:
            for child in (one for one in exports if one not in ordered):
                if links := list(_links(child, parent)):
                    ordered.append(child)
                    found[child] = links
        if len(ordered) == len(exports):
            return ordered, _joined(ordered, found)
    raise DataError(
        f"No key joins {' and '.join(str(one.source) for one in exports)}. Give each key the same "
        "name in both its files, or plan each file on its own."
    )


def _rows(export: Export) -> int:
    return len(next(iter(export.profiles.values())).column)


def _has_people(export: Export) -> bool:
    own = (name for name, one in export.proposals.items() if one.holders is Holders.ONE_PERSON)
    return any(export.profiles[name].is_unique for name in own)


def _joined(ordered: list[Export], found: dict[Export, list[tuple[str, Export, str]]]) -> str:
    for child, links in found.items():
        parent = links[0][1]
        # A table that has both a person and their visit links to both.
        others = [x for x in ordered[: ordered.index(child)] if x is not parent]
        links = [*links[:1], *(link for one in others for link in list(_links(child, one))[:1])]
        for name, parent, target in links:
            child.links.setdefault(name, f"{parent.name}.{target}")
            for export, key in ((child, name), (parent, target)):
                holders = export.proposals[key].holders
                export.proposals[key] = Proposal(Role.PSEUDONYM, _JOINS, holders)
    return found[ordered[1]][0][2]


def _links(child: Export, parent: Export) -> Iterator[tuple[str, Export, str]]:
    """A person's own number first."""
    targets = sorted(
        _keys(parent), key=lambda x: parent.proposals[x].holders is not Holders.ONE_PERSON
    )
    for target, name in product(targets, _keys(child)):
        own, theirs = child.profiles[name], parent.profiles[target]
        is_person = parent.proposals[target].holders is Holders.ONE_PERSON
        if not (theirs.is_unique or is_person):
            continue
        # Any two counters have values in common, so their names must agree too.
        is_named_so = _plain(name) in (
            _plain(target),
            _plain(f"{parent.name.rstrip('s')} {target}"),
        )
        is_named_so &= _plain(name) != "id" or (own.is_unique and _rows(child) <= _rows(parent))
        alike = is_person and child.proposals[name].holders is Holders.ONE_PERSON
        if is_named_so or alike or (own.has_digits and theirs.has_digits):
            values = _values(own)
            if len(values & _values(theirs)) > _LEAST_FOUND * len(values):
                yield name, parent, target


def _keys(export: Export) -> list[str]:
    def could_join(name: str) -> bool:
        proposal, profile = export.proposals[name], export.profiles[name]
        if proposal.holders in (Holders.NAMESAKES, Holders.A_CONTACT, Holders.A_HOUSEHOLD):
            return False
        is_named_so = topics_of(name) & {Topic.ID, Topic.PERSONAL_KEY}
        return profile.could_be_key and bool(
            proposal.holders or is_named_so or profile.is_like_codes
        )

    return list(filter(could_join, export.profiles))


def _plain(name: str) -> str:
    return words_of(name).replace(" ", "")


def _values(profile: Profile) -> set[str]:
    return set(keys_in(profile.attribute, profile.column)[0])
