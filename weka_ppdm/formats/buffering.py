"""How much of a file a reader holds at a time, and where it sets the rest aside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from weka_ppdm.support.spool import Spool, Store

NewStore = Callable[[], Store[Any]]


@dataclass(frozen=True)
class Buffering:
    """It never shows in what is read, nor in a notice or an error."""

    store: NewStore
    block_bytes: int

    def block_bytes_for(self, columns: int) -> int:
        """Each column of each block has a cost, so a wide file's blocks must not be too short."""
        return self.block_bytes * (1 + columns // 500)


IN_MEMORY = Buffering(list, 256 << 20)
BOUNDED = Buffering(Spool, 8 << 20)
# Plain text of up to this size grows to a few hundred MB at most, and is quicker without a spool.
SMALL_TEXT_BYTES = 64 << 20
FOR_SMALL_TEXT = Buffering(list, BOUNDED.block_bytes)
