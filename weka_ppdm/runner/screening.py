"""What the rows show that the header does not: identifiers, and people with several rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from weka_ppdm.data.header import Attribute, Header, Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Source
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.repeats import check_key, check_repeats
from weka_ppdm.privacy.roles.identifiers import Identifier, by_declaration, by_name, identifiers_in
from weka_ppdm.privacy.roles.proposal import Holders
from weka_ppdm.privacy.sampling import sampled
from weka_ppdm.support.errors import notify, quoted

SAMPLE_ROWS = 3_000
_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class Screening:
    source: Source
    sample: Table
    identifiers: Mapping[str, Identifier]

    @classmethod
    def of(cls, source: Source) -> "Screening":
        if not source.row_count:
            return cls(source, Table.empty(source.header), {})
        # The same sample in every run, so that one file always loses the same attributes.
        every, fixed = range(len(source.header.names)), Randomness.create(0)
        sample = sampled(source, every, SAMPLE_ROWS, fixed)
        found = identifiers_in(sample, source.row_count)
        return cls(source, sample.table, _with_hidden(found, source.header))

    def check_people(self, declared: Mapping[str, Holders] | None = None) -> None:
        """`declared` are further identifiers, which the user named."""
        if holders := {**(declared or {}), **self._holders}:
            check_repeats(self.source, self.sample, holders)

    def check_key(self, key: str) -> None:
        check_key(self.source, self.sample, self._holders, key)

    @property
    def _holders(self) -> dict[str, Holders]:
        return {name: one.holders for name, one in self.identifiers.items() if one.holders}

    def for_epsilon(self, selecting: bool = False) -> dict[str, Identifier]:
        """The identifiers, found so that no row decides between two private releases.

        Text without public labels is refused unless it is left out, so its rows may have a say.
        But labels that a method is `selecting` may be released, so there only the name counts.
        """

        def judged(attribute: Attribute) -> Identifier | None:
            public = attribute.kind is not Kind.STRING and not attribute.labels_inferred
            if attribute.name in self.source.header.origin.doubts:
                return by_declaration(Attribute(attribute.name))
            guessed = attribute.name in self.source.header.origin.guessed_texts
            if selecting and (attribute.labels_inferred or guessed):
                return by_name(attribute.name)
            return by_declaration(attribute) if public else self.identifiers.get(attribute.name)

        attributes = self.source.header.attributes
        found = {one.name: Identifier(x.reason) for one in attributes if (x := judged(one))}
        return _with_hidden(found, self.source.header)


def _with_hidden(found: Mapping[str, Identifier], header: Header) -> dict[str, Identifier]:
    """Nobody checks what they cannot see, so a hidden column goes even if a method covers it."""
    hidden = {
        name: Identifier("a hidden column", found[name].holders if name in found else None)
        for name in header.names
        if name in header.origin.hidden
    }
    return {**found, **hidden}


def notify_left_out(names: Collection[str], identifiers: Mapping[str, Identifier]) -> None:
    if not names:
        return
    reasons = [f"{quoted(x)} ({one.reason})" for x, one in identifiers.items() if x in names]
    more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    notify(f"Left out {', '.join(reasons[:_MOST_NAMED])}{more}. To release one, name it in keep.")
