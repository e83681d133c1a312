"""What a method may ask of its rows, wherever they are kept."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import ClassVar, TypeVar

import numpy as np

from weka_ppdm.data.columns import Integers, Rows
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.table import Table, concatenate

Summary = TypeVar("Summary")

# A chunk that `regroup` makes should hold about this many values.
VALUES_IN_A_GROUP = 2_000_000
# A table with more attributes may be sparse and far smaller than it seems, so it is measured.
_SURELY_NARROW = 1_000


class Engine(StrEnum):
    LOCAL = "local"
    SPARK = "spark"


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some rows, each with its number in the whole table."""

    table: Table
    row_numbers: Integers

    @classmethod
    def starting_at(cls, first_row: int, table: Table) -> "Chunk":
        return cls(table, np.arange(first_row, first_row + len(table)))

    @classmethod
    def joined(cls, chunks: Sequence["Chunk"]) -> "Chunk":
        if len(chunks) == 1:
            return chunks[0]
        numbers = np.concatenate([chunk.row_numbers for chunk in chunks])
        return cls(concatenate([chunk.table for chunk in chunks]), numbers)

    def take(self, rows: Rows) -> "Chunk":
        return Chunk(self.table.take(rows), self.row_numbers[rows])

    def in_order(self) -> "Chunk":
        """By the rows' numbers."""
        ordered = np.all(np.diff(self.row_numbers) > 0)
        return self if ordered else self.take(np.argsort(self.row_numbers))


class Source(ABC):
    """A table as chunks of rows. How the rows are cut must never show in a result.

    The rows and their numbers are frozen: every pass sees the same. There is always a chunk, though
    it may have no rows. The functions that a source is given may run in other processes, and more
    than once, so they must depend on their chunk alone.
    """

    engine: ClassVar[Engine]
    header: Header
    row_count: int
    # Whether the rows were read with weights.
    weighted: bool

    @abstractmethod
    def reduce(
        self,
        summarise: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        doing: str,
    ) -> Summary:
        """One pass that merges the chunks' summaries in any order. `doing` names it to the user."""

    def total(self, statistic: Callable[[Chunk], Integers], doing: str) -> Integers:
        """One pass that adds up integers, which is exact in any order."""
        return self.reduce(statistic, operator.add, doing)

    @abstractmethod
    def rework(self, change: Callable[[Chunk], Chunk], header: Header) -> "Source":
        """Each chunk's rows, changed or in another order. It runs again in every later pass.

        It may merge rows or leave them out, and `row_count` is then only an upper bound.
        """

    def map(self, change: Callable[[Chunk], Table], header: Header) -> "Source":
        """The rows that `change` gives, one for one."""
        return self.rework(lambda chunk: Chunk(change(chunk), chunk.row_numbers), header)

    def keep(self, indices: Sequence[int]) -> "Source":
        if len(indices) == len(self.header.attributes):
            return self
        return self.map(lambda chunk: chunk.table.keep(indices), self.header.keep(indices))

    def with_origin(self, origin: Origin) -> "Source":
        same = origin == self.header.origin
        return self if same else self.with_header(replace(self.header, origin=origin))

    def with_header(self, header: Header) -> "Source":
        return self.map(lambda chunk: replace(chunk.table, header=header), header)

    @abstractmethod
    def regroup(self, key: Callable[[Chunk], Integers], doing: str) -> "Source":
        """One chunk for each value of `key`, from the least up, with its rows by their numbers."""

    @property
    def group_count(self) -> int:
        """How many keys of equal shares `regroup` needs, for each group to fit in memory."""
        values = self.row_count * len(self.header.attributes)
        if values > VALUES_IN_A_GROUP and len(self.header.attributes) > _SURELY_NARROW:
            values = self.reduce(lambda one: one.table.value_count, operator.add, "Counting values")
        return max(1, -(-values // VALUES_IN_A_GROUP))

    @abstractmethod
    def stored(self, doing: str) -> "Source":
        """The same chunks, worked out once and set aside."""

    @abstractmethod
    def made(
        self, make: Callable[[range], Table], header: Header, row_count: int, chunk_rows: int
    ) -> "Source":
        """New rows on the same engine. `make` gives those of each `chunk_rows` numbers."""

    @abstractmethod
    def chunks(self, doing: str) -> Iterator[Chunk]:
        """One pass that brings the chunks here, in order, a few at a time."""

    def collect(self, doing: str) -> Chunk:
        """All the rows in memory."""
        return Chunk.joined(list(self.chunks(doing)))

    def parts(self, doing: str, guarantees: tuple[Guarantee, ...] = ()) -> Parts:
        """The rows without their numbers, as a writer takes them."""

        def tables() -> Iterator[Table]:
            return (chunk.table for chunk in self.chunks(doing))

        return Parts(self.header, self.row_count, tables, guarantees)


def rows_by_key(keys: Integers, order: Integers | None = None) -> dict[int, Integers]:
    """Each key's rows, from the least key up. They keep their order, unless `order` sorts them."""
    order = np.argsort(keys, kind="stable") if order is None else order
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))
