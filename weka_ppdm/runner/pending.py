"""A release whose rows are worked out as they are taken, so that they need not fit in memory."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from weka_ppdm.data.columns import Integers
from weka_ppdm.data.digest import Words
from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.parts import Parts
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.engines.source import Chunk, Source
from weka_ppdm.privacy.ledger import Statement, charged
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.scheme import Mechanism


@dataclass(frozen=True, eq=False)
class Pending:
    """A row's noise follows from its number and the run's key, so every pass gives the same rows.

    The chunks' row numbers are the input's. Like the state, they must never be written.
    """

    # With its options resolved.
    method: Mechanism[Any]
    rows: Source
    guarantees: tuple[Guarantee, ...]
    state: State
    # The ledger after its charge, if one was charged.
    receipt: Statement | None

    def whole(self) -> Release:
        with charged(self.receipt):
            rows = self.rows.collect("Protecting rows")
        table = replace(rows.table, guarantees=self.guarantees)
        return Release(table, rows.row_numbers if self.guarantees[-1].paired else None, self.state)

    def parts(self) -> Parts:
        return self.rows.parts("Protecting rows", self.guarantees)


def shuffled(rows: Source, randomness: Randomness) -> Source:
    """Sorted by a random draw for each row, which gives one order however the rows are cut."""
    # The draws' leading bits choose the group, so the groups are in order too.
    spare_bits = np.uint64(63 - (rows.group_count - 1).bit_length())

    def draws(chunk: Chunk) -> Words:
        return randomness.for_rows(chunk).words("order", 2) >> np.uint64(1)

    def group(chunk: Chunk) -> Integers:
        return np.asarray(draws(chunk)[-1] >> spare_bits, np.int64)

    groups = rows.regroup(group, "Shuffling rows")
    return groups.rework(lambda chunk: chunk.take(np.lexsort(draws(chunk))), rows.header)
