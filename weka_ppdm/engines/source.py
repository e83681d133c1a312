"""What a method may ask of its rows, wherever they are kept."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from weka_ppdm.columns import Integers
from weka_ppdm.header import Header
from weka_ppdm.table import Table

Summary = TypeVar("Summary")


class Engine(StrEnum):
    LOCAL = "local"


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some rows, each with its number in the whole table."""

    table: Table
    row_numbers: Integers


class Source(ABC):
    """A table as chunks of rows. How the rows are cut must never show in a result."""

    header: Header

    @abstractmethod
    def reduce(
        self,
        summarise: Callable[[Chunk], Summary],
        merge: Callable[[Summary, Summary], Summary],
        doing: str,
    ) -> Summary:
        """One pass that merges the chunks' summaries, in any order. `doing` names it for the user.

        There is always a chunk, though it may have no rows.
        """

    def total(self, statistic: Callable[[Chunk], Integers], doing: str) -> Integers:
        """One pass that adds up integers, which is exact in any order."""
        return self.reduce(statistic, operator.add, doing)

    @abstractmethod
    def map(self, change: Callable[[Chunk], Table], header: Header) -> "Source":
        """The rows that `change` gives, one for one. It runs again in every later pass."""

    @abstractmethod
    def regroup(self, key: Callable[[Chunk], Integers]) -> "Source":
        """The same rows, with one chunk for each value of `key`."""

    @abstractmethod
    def collect(self, doing: str) -> Chunk:
        """All the rows in memory, in the order of their numbers."""
