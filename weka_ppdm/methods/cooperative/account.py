"""What one party sent, and what it could learn of the others' rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from weka_ppdm.support.errors import listed, printable

_MOST_LISTED = 20
_SENT = {
    "checks": "digests of the header, the settings and the tree",
    "keys": "a public key for this run's masks",
    "sizes": "its number of rows",
    "counts": "its counts of other parties' attributes",
    "gains": "the gains of its own attributes",
    "branches": "the pooled classes in the branches of its winning attributes",
}


def tables_that_fit(class_counts: Iterable[int], values: int) -> int:
    """The paper's measure of secrecy: the ways in which each class can fall over the values."""
    return math.prod(math.comb(rows + values - 1, values - 1) for rows in class_counts)


@dataclass(frozen=True, kw_only=True)
class Account:
    party: str
    protocol: str
    rows: int
    levels: int
    owned: tuple[str, ...]
    messages_sent: Mapping[str, int]
    bytes_sent: Mapping[str, int]
    # For each attribute, how many tables of the others' pooled counts at the root fit what it saw.
    tables: Mapping[str, int]

    def __str__(self) -> str:
        return "\n".join(map(printable, [*self._sent(), *self._learnable()]))

    def _sent(self) -> Iterator[str]:
        yield f"Account of {self.party}, for it alone: {self.protocol}, rows = {self.rows:,}"
        yield f"  It sent, to a depth of {self.levels:,}:"
        for what, size in self.bytes_sent.items():
            form = " (masked)" if self.protocol == "masked" else " (in the clear)"
            meaning = _SENT[what] + (form if what == "counts" else "")
            yield f"    {size:>12,} bytes in {self.messages_sent[what]:>3,} messages: {meaning}"

    def _learnable(self) -> Iterator[str]:
        yield "  It could learn:"
        yield "    The others' pooled counts of every attribute at every node, through exact gains."
        yield "    So where the others have one row at a node, all of that row."
        if self.protocol == "paper":
            yield "    Each other party's number of rows."
            if self.owned:
                yield f"    Each one's own counts of {listed(self.owned)}, down to single rows."
        else:
            yield "    One party's own counts, if just one other has rows or all the rest collude."
            yield "    So too at any node, and for any label, where just one other has rows."
            yield "    A party's rough size, from the time that it takes."
        yield "  The paper's measure: tables of the others' counts at the root, before the gains:"
        for name, count in list(self.tables.items())[:_MOST_LISTED]:
            yield f"    {f'{count:,}' if count < 10**9 else f'{Decimal(count):.2e}':>12} for {name}"
        yield "    A gain can leave only a handful of them, so this is no measure of protection."
