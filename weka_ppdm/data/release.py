"""The result of protecting a table."""

from dataclasses import dataclass, field

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table


@dataclass(frozen=True, eq=False)
class Release:
    """A protected table, and two secrets that stay with the owner and are never written with it.

    Row i came from row `source_rows[i]` of the input; None means that the rows are new.
    `state` treats later rows, such as a test file's, as these were treated.
    """

    table: Table
    source_rows: Integers | None = field(repr=False)
    state: State = field(repr=False)

    @property
    def guarantees(self) -> list[Guarantee]:
        """One for each method that the rows went through, the earliest first."""
        return list(self.table.guarantees)
