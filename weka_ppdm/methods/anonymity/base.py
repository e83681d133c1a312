"""What the anonymity methods share: their options and their refusals."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import PLAIN_KINDS, Attribute, Header, Kind, Selection
from weka_ppdm.data.models import KAnonymity, PrivacyModel, Withdrawn
from weka_ppdm.data.options import option
from weka_ppdm.data.spellings import meaning_of
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.anonymity.people.joining import check_joined
from weka_ppdm.methods.method import Method
from weka_ppdm.privacy.anonymity import ranks_by
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.privacy.roles.identifiers import is_not_spared
from weka_ppdm.privacy.roles.topics import Topic, heading_of, topics_of
from weka_ppdm.runner.scheme import Fit, Later, Shuffling
from weka_ppdm.support.errors import DataError, UsageError, counted, notify, quoted

if TYPE_CHECKING:
    from weka_ppdm.methods.anonymity.people.panel import Panel

SENSITIVE_KINDS = (*PLAIN_KINDS, Kind.STRING)
LARGEST_VALUE = 1e100


@dataclass(frozen=True, kw_only=True)
class Anonymity(Method[Fit], Shuffling[Fit]):
    is_formal = True
    later_rows = Later.GENERALISED
    # What the method gives away besides.
    exposures: ClassVar[tuple[str, ...]] = ()

    k: int = option("The least number of rows that look alike.", default=5, at_least=2)
    quasi: Selection | None = option(
        "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, "
        "date and nominal attributes but the sensitive ones and a nominal class. A class that is "
        "only the last attribute is one too, if it looks like one.",
        default=None,
        # A range must not pass over what it cannot protect.
        selects=tuple(Kind),
    )
    sensitive: Selection | None = option(
        "What an outsider must not learn. It is released as it is, but no group has just one value "
        "of it, unless over half the table has that. With l or t, they hold instead, for each.",
        default=None,
        selects=SENSITIVE_KINDS,
        stated=True,
    )
    also_sensitive: Selection | None = option(
        "More sensitive attributes, which are treated as if there were no l or t.",
        default=None,
        selects=SENSITIVE_KINDS,
        stated=True,
    )
    l: int | None = option(  # noqa: E741
        "The least number of distinct sensitive values in a group. 1 asks for nothing, so a group "
        "may give its value away.",
        default=None,
        at_least=1,
    )
    t: float | None = option(
        "The greatest distance of a group's sensitive values from the whole table's.",
        default=None,
        at_least=0,
        below=1,
    )

    @property
    def measures(self) -> bool:
        """Whether l or t asks for something."""
        return self.l not in (None, 1) or self.t is not None

    def sensitive_indices(self, header: Header) -> set[int]:
        found = header.find(self.sensitive or ())
        if self.measures and not found:
            raise UsageError("l and t need an attribute that is released. Name it with sensitive.")
        return {*found, *header.find(self.also_sensitive or ())}

    def person_index(self, header: Header) -> int | None:
        """Later rows need no key. `check` demands it of the first."""
        return None if self.named_person is None else header.positions.get(self.named_person)

    def check(self, header: Header) -> None:
        if self.named_person is not None and self.person_index(header) is None:
            raise UsageError(
                f"There is no attribute {quoted(self.named_person)} to count people by."
            )
        super().check(header)

    def check_later(self, header: Header) -> None:
        replace(self, person="none").check(header)

    def state_header(self, header: Header) -> Header:
        key = self.person_index(header)
        if key is None or self._shows_key(header):
            return header
        return header.keep([index for index in range(len(header.names)) if index != key])

    def output_header(self, header: Header) -> Header:
        """With the key, by which the runner counts people before it withholds it."""
        return replace(header, relation=super().output_header(header).relation)

    def _shows_key(self, header: Header) -> bool:
        return self.person_index(header) in header.find(self.keep or ())

    def completed(self, header: Header) -> Self:
        if (key := self.person_index(header)) is None:
            return self._with_class(header)
        done = self._with_class(header.with_class(None) if header.class_index == key else header)
        # By name, for later rows that come without the option.
        return replace(done, quasi=header.names_at(done.covered(header)))

    def _with_class(self, header: Header) -> Self:
        target = header.class_index
        if self.quasi is not None or target is None or target in self.sensitive_indices(header):
            return self
        if is_not_spared(header):
            return replace(self, quasi=header.names_at(self.covered(header.with_class(None))))
        name, asked = header.names[target], (self.sensitive, self.also_sensitive, self.l, self.t)
        is_spared = header.attributes[target].kind is Kind.NOMINAL
        topics = topics_of(heading_of(header.attributes[target]))
        if is_spared and Topic.SENSITIVE in topics and all(x is None for x in asked):
            notify(f"The class, {quoted(name)}, is taken as sensitive. An l of 1 turns that off.")
            return replace(self, sensitive=(name,))
        return self

    def covered(self, header: Header) -> list[int]:
        sensitive, key = self.sensitive_indices(header), self.person_index(header)
        if self.quasi is None:
            # The Explorer makes any last attribute the class, and a number must not stay raw.
            spared = {header.class_index} & set(header.of_kind(Kind.NOMINAL)) | sensitive | {key}
            covered = [index for index in header.of_kind(*PLAIN_KINDS) if index not in spared]
        else:
            covered = header.find(self.quasi)
        for attribute in (header.attributes[index] for index in covered):
            if attribute.kind not in PLAIN_KINDS:
                raise UsageError(
                    f"{quoted(attribute.name)} is {attribute.kind}, so it cannot be a "
                    "quasi-identifier. Drop it, or make it nominal, as with --types."
                )
        if not covered:
            raise DataError(f"There is no quasi-identifier for {self.name}. Name one with quasi.")
        if both := sensitive.intersection(covered):
            raise UsageError(
                f"{quoted(header.names[min(both)])} cannot be both sensitive and a "
                "quasi-identifier. Leave it out of quasi."
            )
        return covered

    def gathered(self, source: Source) -> tuple[Table, "Panel | None"]:
        """All the rows, and their people if k counts those. It refuses what cannot be met."""
        table = source.collect("Gathering rows").table
        if self.person_index(table.header) is not None and len(table):
            from weka_ppdm.methods.anonymity.people.panel import Panel

            self.check_sizes(table)
            panel = Panel.of(table, self.claim(table.header))
            panel.check()
            return panel.table, panel
        if len(table) < self.k:
            mend = f"k can be at most {len(table):,}" if len(table) > 1 else "it needs more rows"
            raise DataError(f"k is {self.k:,}, but the table has {len(table):,} rows: {mend}.")
        self.check_sizes(table)
        header, claim = table.header, self.claim(table.header)
        for index in header.find(claim.sensitive):
            self.check_diversity(header.attributes[index], table.columns[index])
        return table, None

    def released(self, fit: Fit, source: Source, randomness: Randomness, later: bool) -> Source:
        rows = super().released(fit, source, randomness, later)
        model = self.privacy_model(source.header, later)
        if isinstance(model, KAnonymity) and self._shows_key(source.header):
            check_joined(rows.collect("Joining rows").table, model)
        return rows

    def check_diversity(self, attribute: Attribute, column: Column) -> None:
        if self.l is None or self.l == 1:
            return
        if (values := int(ranks_by(meaning_of, attribute, column).max(initial=-1)) + 1) < self.l:
            mend = f"l can be at most {values:,}" if values > 1 else "leave l out"
            raise DataError(
                f"l is {self.l:,}, but {quoted(attribute.name)} has "
                f"{counted(values, 'distinct value')}: {mend}."
            )

    def check_sizes(self, table: Table) -> None:
        for index in set(self.covered(table.header)) & set(table.header.of_kind(Kind.NUMERIC)):
            if (np.abs(table.columns[index]) > LARGEST_VALUE).any():
                raise DataError(
                    f"{quoted(table.header.names[index])} has an infinite value, or one beyond "
                    f"{LARGEST_VALUE:g}. Make it missing, or drop the attribute."
                )

    def claim(self, header: Header) -> KAnonymity:
        named = header.find(self.sensitive or ())
        exempt = named if self.l is not None or self.t is not None else []
        key = self.person_index(header)
        return KAnonymity(
            k=self.k,
            quasi=header.names_at(self.covered(header)),
            sensitive=header.names_at(named if self.measures else []),
            l=None if self.l == 1 else self.l,
            t=self.t,
            mixed=header.names_at(sorted(self.sensitive_indices(header).difference(exempt))),
            unit=None if key is None else header.names[key],
        )

    def privacy_model(self, header: Header, later: bool) -> PrivacyModel:
        return Withdrawn(was=self.claim(header)) if later else self.claim(header)

    def caveats(self, fit: Fit, header: Header, later: bool) -> Iterator[str]:
        if later:
            yield (
                "These are later rows, coarsened as the first were. k, l and t are not promised "
                "for them, and their values tell of the first rows."
            )
            return
        yield (
            "Whoever knows a person's value of an attribute that was left as it was can still "
            "single them out."
        )
        if self.claim(header).mixed:
            yield (
                "Most of a group may share a sensitive value, which is then likely of each: t "
                "limits that. What they all share of an attribute that is not sensitive is known."
            )
        elif isinstance(self.privacy_model(header, later=False), KAnonymity):
            yield "What all the rows of a group share is known of each."
        yield f"{self._unit_caveat(header)} Two releases of the same people can undo each other."
        yield from self.exposures

    def _unit_caveat(self, header: Header) -> str:
        if self.person_index(header) is None:
            return (
                "k counts rows: a person with several is promised less, and without an identifier "
                "that cannot be seen."
            )
        key = quoted(str(self.person))
        shares = (
            "Most of a group's rows may be one person's, and someone with two keys counts twice."
        )
        if self._shows_key(header):
            return (
                f"{key} is released, and whoever knows whose it is has found them. It joins a "
                "person's rows: k holds for their quasi-identifiers together, but their number and "
                f"their other values can single the person out. {shares}"
            )
        return (
            f"k counts people by {key}, for one row at a time. Whoever knows several of a person's "
            f"rows, or can join them by another attribute, may narrow the groups down. {shares}"
        )
