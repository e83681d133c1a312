"""The groups that a query answers for. Their keys are public, or were selected privately."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from weka_ppdm.data.columns import Booleans, Column, Integers
from weka_ppdm.data.header import Kind
from weka_ppdm.data.table import Table
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy import public
from weka_ppdm.privacy.bins import Key
from weka_ppdm.privacy.budget import Budget
from weka_ppdm.privacy.selection import selected, too_rare

Filter = Callable[[Table], Booleans]


@dataclass(frozen=True, eq=False)
class Groups:
    """A row is in one group at most."""

    keys: Sequence[Key]
    where: Filter | None

    @property
    def count(self) -> int:
        return fewest_groups(self.keys)

    def labels(self) -> list[dict[str, str | None]]:
        """For each group, its label of each key. None is the rest: missing, or in no other."""
        names = [key.name for key in self.keys]
        combinations = itertools.product(*((*key.labels, None) for key in self.keys))
        return [dict(zip(names, labels, strict=True)) for labels in combinations]

    def members(self, table: Table) -> Integers:
        """Each row's group, or -1 if the filter leaves it out."""
        members = np.zeros(len(table), np.int64)
        for key in self.keys:
            members = members * (len(key.labels) + 1) + key.places(table.columns[key.index])
        return members if self.where is None else np.where(self.where(table), members, -1)


@dataclass(frozen=True)
class InferredKey:
    """An attribute whose labels come from the rows. Even their number is secret."""

    index: int
    name: str

    def select(self, source: Source, where: Filter | None, budget: Budget) -> Key:
        """Among the rows that the filter keeps. It judges each row alone, so costs nothing."""
        attribute = source.header.attributes[self.index]
        counts = _text_counts(source, self.index, where)
        rows = counts.total()
        labels = [text for text in counts if text is not None]
        found = selected(labels, np.array([counts[x] for x in labels], np.int64), rows, budget)
        if found is None:
            raise too_rare(attribute.name)
        rest = len(found.labels)

        def places(column: Column) -> Integers:
            return np.nan_to_num(found.codes(attribute, column), nan=rest).astype(np.int64)

        return Key(self.index, self.name, found.labels, places)


def fewest_groups(keys: Sequence[Key | InferredKey]) -> int:
    """A key has a group for each label and one for the rest. A selection gives a label at least."""
    return math.prod(len(key.labels) + 1 if isinstance(key, Key) else 2 for key in keys)


def _text_counts(source: Source, index: int, where: Filter | None) -> Counter[str | None]:
    """The rows of each text, with None for a missing one."""
    attribute = source.header.attributes[index]

    def kept(chunk: Chunk) -> Column:
        column = chunk.table.columns[index]
        return column if where is None else column[where(chunk.table)]

    if attribute.kind is Kind.STRING:
        return source.reduce(lambda one: Counter(kept(one)), lambda a, b: a + b, "Counting labels")
    texts = (*attribute.labels, None)

    def count(chunk: Chunk) -> Integers:
        places = public.places_among(attribute.labels, attribute, kept(chunk))
        return np.bincount(places, minlength=len(texts))

    return Counter(dict(zip(texts, source.total(count, "Counting labels").tolist(), strict=True)))
