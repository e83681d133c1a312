"""A first plan for one file, or for several that are linked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.privacy.people import People, keys_in
from weka_ppdm.privacy.roles.profile import Profile
from weka_ppdm.privacy.roles.proposal import Holders, Proposal, Role, proposed
from weka_ppdm.privacy.roles.topics import Topic, topics_of
from weka_ppdm.support import files
from weka_ppdm.support.errors import notify, quoted
from weka_ppdm.support.files import Output
from weka_ppdm.workflows.plans import giveaways, linking, treatments
from weka_ppdm.workflows.plans.export import Export, profiles_of
from weka_ppdm.workflows.plans.hierarchies import hierarchy_files
from weka_ppdm.workflows.plans.parsing import plan_from
from weka_ppdm.workflows.plans.plan_text import PlanText
from weka_ppdm.workflows.reading import Reading


@dataclass(frozen=True)
class Draft:
    text: str
    exports: Sequence[Export]


def draft(
    sources: Sequence[Path], reading: Reading, destination: Path, hierarchies: Path | None = None
) -> Draft:
    """With `hierarchies`, the step reads them from that folder."""
    exports = [Export.read(source, reading.with_class(None)) for source in sources]
    person: str | None
    if len(exports) > 1:
        exports, person = linking.linked(exports)
    first = exports[0]
    first.proposals = treatments.with_survey_roles(first.profiles, first.proposals)
    if len(exports) == 1:
        person = linking.person_of(first)
    treatments.treat_dates(exports, len(exports) > 1 or bool(first.having(Role.PERSON)))
    named_class = _class(exports, reading.class_attribute or "none")
    giveaways.drop_proxies(first, person, named_class)
    for export in exports:
        giveaways.drop_seasons(export, named_class)
    giveaways.loosen_households(first)
    class_attribute = _class(exports, reading.class_attribute)
    if not any(one.having(Role.QUASI) for one in exports):
        first.proposals = _with_quasi_identifiers(first.proposals, class_attribute, *first.rules)
    _add_rules(exports)
    _note_shared(first, person)
    text = PlanText(
        path=destination,
        exports=exports,
        reading=reading.options,
        person=person,
        class_attribute=class_attribute,
        methods=["generalise", "suppress"] if hierarchies else treatments.proposed_methods(exports),
        hierarchies=hierarchies,
    )
    return Draft(str(text), exports)


def write_draft(made: Draft, path: Path, hierarchies: Path | None, *, force: bool) -> None:
    """The plan and its hierarchies, or nothing."""
    contents, inputs = {path: made.text.encode()}, [one.source for one in made.exports]
    readers = files.readers_of(*inputs)
    if (state := path.with_suffix(".state")).exists():
        notify(
            f"{state} is left from another plan. Unless this one goes on with its releases, "
            "choose another name with -o."
        )
    if hierarchies is not None:
        found = hierarchy_files(plan_from(contents[path], path))
        contents |= {hierarchies / name: content for name, content in found}
        with files.naming_failures("write", hierarchies):
            readers.make_folder(hierarchies)
    for target in contents:
        files.check_writable(target, force=force, inputs=inputs)
    files.write_together([Output(*pair, force=force, readers=readers) for pair in contents.items()])


def proposals_for(table: Table) -> dict[str, Proposal]:
    """Of a table that has its types and its class."""
    index = table.header.class_index
    proposals = {name: proposed(profile) for name, profile in profiles_of(table).items()}
    return _with_quasi_identifiers(proposals, "" if index is None else table.header.names[index])


def _class(exports: Sequence[Export], given: str | None) -> str:
    """`given` may be a position."""
    names = dict.fromkeys(name for one in exports for name in one.profiles)
    if given not in (None, "none"):
        header = Header("", tuple(map(Attribute, names)))
        return header.names[header.find_one(str(given))]
    for export in reversed(exports) if given is None else ():
        for name, profile in reversed([*export.profiles.items()]):
            fits = profile.attribute.kind is Kind.NOMINAL and len(profile.counts) > 1
            if fits and export.proposals[name].role in (Role.SENSITIVE, Role.OTHER):
                return name
    return "none"


def _add_rules(exports: Sequence[Export]) -> None:
    """A quasi-identifier is one, with one rule, in every table that has it."""
    first: dict[str, tuple[Proposal, str | None]] = {}
    for export in exports:
        for name in export.having(Role.QUASI):
            profile, proposal = export.profiles.get(name), export.proposals[name]
            rule = treatments.proposed_rule(profile, proposal) if profile else None
            first.setdefault(name, (proposal, rule))
    for export in exports:
        for name, (proposal, rule) in first.items():
            if name in export.proposals and export.proposals[name].role.is_released:
                export.proposals[name] = proposal
                export.rules |= {name: rule} if rule else {}


def _note_shared(export: Export, person: str | None) -> None:
    profiles, proposals = export.profiles, export.proposals
    if person is not None and not profiles[person].is_unique:
        keys, of_row = keys_in(profiles[person].attribute, profiles[person].column)
        rows = People(of_row + 1, len(keys) + 1).first_rows()[1:]
        profiles = {x: Profile(one.attribute, one.column[rows]) for x, one in profiles.items()}
    export.shared = _shared(profiles, {x: proposals[x] for x in profiles})
    for name in export.having(Role.IDENTIFIER):
        if name not in export.shared and len(profiles[name].counts) and profiles[name].variety < 1:
            notify(
                f"{quoted(name)} repeats, so release will stop. If it tells whose row it is, give "
                "it the role person."
            )
            reason = f"{proposals[name].reason}. It REPEATS: see person and shared, above"
            proposals[name] = replace(proposals[name], reason=reason)


def _with_quasi_identifiers(proposals: dict[str, Proposal], *spared: str) -> dict[str, Proposal]:
    """Without one, the plan would release the rows as they are."""
    if any(one.role is Role.QUASI for one in proposals.values()):
        return proposals
    assumed = Proposal(Role.QUASI, "no attribute stood out, so any could be known to others")
    return {
        name: assumed if one.role.is_released and name not in spared else one
        for name, one in proposals.items()
    }


def _shared(profiles: Mapping[str, Profile], proposals: Mapping[str, Proposal]) -> list[str]:
    """An identifier may repeat only if a surer one shows that each row is another person."""
    unique = {one.holders for name, one in proposals.items() if profiles[name].is_unique}
    allowed = {Holders.NAMESAKES, Holders.ANYONE, Holders.A_HOUSEHOLD}
    if Holders.ONE_PERSON in unique:
        allowed |= {Holders.ONE_CUSTOMER, Holders.ONE_RECORD, Holders.A_CONTACT}
    elif Holders.ONE_CUSTOMER in unique:
        allowed |= {Holders.A_CONTACT}
    phones = [name for name in proposals if Topic.PHONE in topics_of(name)]
    identifiers = {x: one.holders for x, one in proposals.items() if one.role is Role.IDENTIFIER}
    return [name for name, own in identifiers.items() if own in allowed or name in phones]
