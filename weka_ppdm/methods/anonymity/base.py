"""What the anonymity methods share: their options, their refusals, and the final count."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from weka_ppdm.data.columns import Column
from weka_ppdm.data.header import Attribute, Header, Kind, Selection
from weka_ppdm.data.options import option
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Source
from weka_ppdm.methods.method import Method, Model, Promise
from weka_ppdm.privacy.anonymity import LIKE_MISSING, T_TOLERANCE, look_of, ranks, texts_in
from weka_ppdm.privacy.census import Census
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.traits import Later, RowRelation
from weka_ppdm.support.errors import DataError, UsageError, listed, notify, quoted

PLAIN_KINDS = (Kind.NUMERIC, Kind.NOMINAL, Kind.DATE)
LARGEST_VALUE = 1e100


@dataclass(frozen=True, kw_only=True)
class Anonymity(Method[Model]):
    row_relation = RowRelation.ANONYMISED
    later_rows = Later.GENERALISED
    # What the method gives away besides.
    _caveats: ClassVar[tuple[str, ...]] = ()

    k: int = option("The least number of rows that look alike.", default=5, at_least=2)
    quasi: Selection | None = option(
        "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, "
        "date and nominal attributes but a nominal class and the sensitive one.",
        default=None,
        # A range must not pass over what it cannot protect.
        selects=tuple(Kind),
    )

    def _sensitive(self, header: Header) -> int | None:
        return None

    def _covered(self, header: Header) -> list[int]:
        sensitive = self._sensitive(header)
        if self.quasi is None:
            # The Explorer makes any last attribute the class, and a number must not stay raw.
            spared = {header.class_index} & set(header.of_kind(Kind.NOMINAL)) | {sensitive}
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
        if sensitive in covered:
            raise UsageError(
                f"{quoted(header.names[sensitive])} cannot be both sensitive and a "
                "quasi-identifier. Leave it out of quasi."
            )
        return covered

    def _rows(self, source: Source) -> Table:
        """All the rows, unless what was asked cannot be met on them."""
        table = source.collect("Gathering rows").table
        if len(table) < self.k:
            mend = f"k can be at most {len(table):,}" if len(table) > 1 else "it needs more rows"
            raise DataError(f"k is {self.k:,}, but the table has {len(table):,} rows: {mend}.")
        self._check_sizes(table)
        return table

    def _check_sizes(self, table: Table) -> None:
        for index in set(self._covered(table.header)) & set(table.header.of_kind(Kind.NUMERIC)):
            if (np.abs(table.columns[index]) > LARGEST_VALUE).any():
                raise DataError(
                    f"{quoted(table.header.names[index])} has an infinite value, or one beyond "
                    f"{LARGEST_VALUE:g}. Make it missing, or drop the attribute."
                )

    def _first_rows(self, model: Model, source: Source, randomness: Randomness) -> Source:
        return self._applied(model, source, randomness).stored("Protecting rows")

    def _holds(self, rows: Source, header: Header) -> bool:
        return min(Census.of(rows, [self._covered(header)]).group_sizes(0)) >= self.k

    def _models(self, header: Header) -> list[str]:
        return [f"{self.k}-anonymous on {listed(header.names_at(self._covered(header)))}"]

    def _promise(self, model: Model, header: Header, *, later: bool) -> Promise:
        protected = header.names_at(self._covered(header))
        if later:
            caveat = (
                "These are later rows, coarsened as the first were. k, l and t are not promised "
                "for them, and their values tell of the first rows."
            )
            return Promise("none", protected, (caveat,))
        caveats = (
            "The header's names and declared labels are released as they are, in their order.",
            "Whoever knows a person's value of an attribute that was left as it was can still "
            "single them out. What all the rows of a group share is known of each.",
            "k counts rows: a person with several rows is promised less. Two releases of the same "
            "people can undo each other.",
            *self._caveats,
        )
        return Promise(
            f"{', '.join(self._models(header))}, for this one release", protected, caveats
        )


@dataclass(frozen=True, kw_only=True)
class DiverseAnonymity(Anonymity[Model]):
    """Anonymity that can also limit what a group tells of a sensitive attribute."""

    sensitive: Selection | None = option(
        "The attribute that l and t protect. Its values are released as they are.",
        default=None,
        selects=(*PLAIN_KINDS, Kind.STRING),
    )
    l: int | None = option(  # noqa: E741
        "The least number of distinct sensitive values in a group.", default=None, at_least=2
    )
    t: float | None = option(
        "The greatest distance of a group's sensitive values from the whole table's.",
        default=None,
        at_least=0,
        below=1,
    )

    def _sensitive(self, header: Header) -> int | None:
        found = [] if self.sensitive is None else header.find(self.sensitive)
        if len(found) > 1:
            raise UsageError(f"sensitive names {len(found)} attributes. Name exactly one.")
        if not found and (self.l is not None or self.t is not None):
            raise UsageError("l and t need an attribute that is released. Name it with sensitive.")
        return found[0] if found else None

    def _rows(self, source: Source) -> Table:
        table = super()._rows(source)
        if (sensitive := self._sensitive(table.header)) is not None:
            self._check_diversity(table.header.attributes[sensitive], table.columns[sensitive])
        return table

    def _check_diversity(self, attribute: Attribute, column: Column) -> None:
        if self.l is None:
            return
        _check_distinct(attribute, column)
        if (values := int(ranks(column).max(initial=-1)) + 1) < self.l:
            mend = f"l can be at most {values:,}" if values > 1 else "leave l out"
            raise DataError(
                f"l is {self.l:,}, but {quoted(attribute.name)} has {values:,} distinct values: "
                f"{mend}."
            )

    def _holds(self, rows: Source, header: Header) -> bool:
        sensitive = self._sensitive(header)
        if sensitive is None or (self.l is None and self.t is None):
            return super()._holds(rows, header)
        census = Census.of(rows, [self._covered(header)], [sensitive])
        diversity, distance = census.l_and_t(sensitive, census.distribution(sensitive))
        return (
            min(census.group_sizes(0)) >= self.k
            and (self.l is None or diversity >= self.l)
            and (self.t is None or distance <= self.t + T_TOLERANCE)
        )

    def _parameters(self) -> dict[str, Any]:
        named = {} if self.sensitive is None else {"sensitive": "".join(self.sensitive)}
        return super()._parameters() | named

    def _models(self, header: Header) -> list[str]:
        models = super()._models(header)
        if (sensitive := self._sensitive(header)) is not None:
            name = quoted(header.names[sensitive])
            models += [f"distinct {self.l}-diverse in {name}"] * (self.l is not None)
            models += [f"{self.t!r}-close in {name}"] * (self.t is not None)
        return models


def _check_distinct(attribute: Attribute, column: Column) -> None:
    """Two spellings of one value would make a group seem diverse."""
    seen: dict[str, str] = {"": "a missing value"}
    doubtful = dict.fromkeys(LIKE_MISSING, "a missing value")
    doubts = []
    for text in texts_in(attribute, column):
        look, shown = look_of(text), quoted(text)
        if look in seen:
            raise DataError(
                f"In {quoted(attribute.name)}, {shown} looks like {seen[look]}, so l cannot count "
                "them as two. Make them one."
            )
        if look.casefold() in doubtful:
            doubts.append(f"{shown} beside {doubtful[look.casefold()]}")
        seen[look] = doubtful[look.casefold()] = shown
    if doubts:
        notify(f"In {quoted(attribute.name)}, l counts {doubts[0]} as a value of its own.")
