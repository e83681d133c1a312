"""Which key tells whose row it is, and which keys join several files."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from weka_ppdm.privacy.people import keys_in
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import Holders, Proposal, Role
from weka_ppdm.privacy.roles.topics import Topic, topics_of, words_of
from weka_ppdm.support.errors import DataError, UsageError
from weka_ppdm.workflows.plans.export import Export
from weka_ppdm.workflows.plans.links import BARE_KEYS

# A key with fewer of its values in the other table is another key.
_LEAST_FOUND = 0.5
# A person's number inside a household has two digits at most.
_LARGEST_HOUSEHOLD = 100
_JOINS = "a key that joins the tables"


class _Sureness(IntEnum):
    # Both are called id, and each may only number its own table's rows.
    BARE = 0
    ALIKE = 1
    NAMED = 2


class _PossibleLink(NamedTuple):
    name: str
    parent: Export
    target: str
    sureness: _Sureness


_Found = dict[tuple[Export, Export], _PossibleLink | None]
_Tree = dict[Export, list[_PossibleLink]]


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
    found = {(x, y): _best_link(x, y) for x in exports for y in exports if x is not y}
    trees = [
        tree for first in exports if len(tree := _grown(first, exports, found)) == len(exports)
    ]
    if not trees:
        raise DataError(
            f"No key joins {' and '.join(str(one.source) for one in exports)} beyond doubt. Give "
            "each key the same name in both its files, or plan each file on its own."
        )
    tree = max(trees, key=_merit)
    for child, links in tree.items():
        for link in links:
            child.links.setdefault(link.name, f"{link.parent.name}.{link.target}")
            for export, key in ((child, link.name), (link.parent, link.target)):
                holders = export.proposals[key].holders
                export.proposals[key] = Proposal(Role.PSEUDONYM, _JOINS, holders)
    return list(tree), list(tree.values())[1][0].target


def _grown(first: Export, exports: Sequence[Export], found: _Found) -> _Tree:
    """Each file with its links to earlier ones, the surest first."""
    tree: _Tree = {first: []}
    while True:
        options = {x: [one for y in tree if (one := found[x, y])] for x in exports if x not in tree}
        if not any(options.values()):
            return tree
        child = max(options, key=lambda x: max((one.sureness for one in options[x]), default=-1))
        best, *others = sorted(options[child], key=lambda one: -one.sureness)
        # A table that has both a person and their visit links to both.
        tree[child] = [best, *(one for one in others if one.sureness >= _Sureness.NAMED)]


def _merit(tree: _Tree) -> tuple[int, bool, int]:
    first = next(iter(tree))
    own = (name for name, one in first.proposals.items() if one.holders is Holders.ONE_PERSON)
    sureness = sum(links[0].sureness for links in tree.values() if links)
    return sureness, any(first.profiles[name].is_unique for name in own), -_rows(first)


def _rows(export: Export) -> int:
    return len(next(iter(export.profiles.values())).column)


def _best_link(child: Export, parent: Export) -> _PossibleLink | None:
    """None if two are as likely."""
    candidates, targets = [], _keys(parent)
    # Repeats can hide that a key is one.
    namesakes = [x for x in targets if x in child.profiles and child.profiles[x].could_be_key]
    for target, name in product(targets, dict.fromkeys([*_keys(child), *namesakes])):
        is_person = parent.proposals[target].holders is Holders.ONE_PERSON
        sureness = _sureness(child, name, parent, target)
        if sureness is not None and (is_person or parent.profiles[target].is_unique):
            values = _values(child.profiles[name])
            if len(values & _values(parent.profiles[target])) > _LEAST_FOUND * len(values):
                candidates.append(
                    ((sureness, is_person), _PossibleLink(name, parent, target, sureness))
                )
    ranks = [rank for rank, _ in candidates]
    if not ranks or (ranks.count(max(ranks)) > 1 and max(ranks)[0] < _Sureness.NAMED):
        return None
    return candidates[ranks.index(max(ranks))][1]


def _sureness(child: Export, name: str, parent: Export, target: str) -> _Sureness | None:
    """Any two counters have values in common, so their names must agree too."""
    own, theirs, table = _plain(name), _plain(target), _plain(parent.name).removesuffix("s")
    if words_of(target) in BARE_KEYS:
        if own in (table, table + theirs):
            return _Sureness.NAMED
        if own == theirs:
            return _Sureness.BARE if child.profiles[name].is_unique else _Sureness.ALIKE
    elif own == theirs:
        return _Sureness.NAMED
    is_persons = child.proposals[name].holders is Holders.ONE_PERSON
    is_person = parent.proposals[target].holders is Holders.ONE_PERSON
    could_be_persons = is_person or words_of(target) in BARE_KEYS
    are_codes = child.profiles[name].has_digits and parent.profiles[target].has_digits
    return _Sureness.ALIKE if (is_persons and could_be_persons) or are_codes else None


def _keys(export: Export) -> list[str]:
    def could_join(name: str) -> bool:
        proposal, profile = export.proposals[name], export.profiles[name]
        if proposal.holders in (Holders.NAMESAKES, Holders.A_CONTACT, Holders.A_HOUSEHOLD):
            return False
        is_named_so = topics_of(name) & {Topic.ID, Topic.PERSONAL_KEY}
        is_issued = proposal.role is Role.DROP and profile.has_digits and not profile.is_category
        return profile.could_be_key and bool(
            proposal.holders or is_named_so or profile.is_like_codes or is_issued
        )

    return list(filter(could_join, export.profiles))


def _plain(name: str) -> str:
    return words_of(name).replace(" ", "")


def _values(profile: Profile) -> set[str]:
    return set(keys_in(profile.attribute, profile.column)[0])
