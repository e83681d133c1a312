"""What the protocol needs of the links between parties."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from weka_ppdm.support.errors import DataError, quoted


class PartyError(DataError):
    """The run cannot go on, because of one party."""

    def __init__(self, party: str, fault: str) -> None:
        """`fault` completes "The party 'x' ...", as in "sent a malformed message"."""
        super().__init__(f"The party {quoted(party)} {fault}. No tree was made.")
        self.party, self.fault = party, fault


class Network(Protocol):
    """Private, authenticated links from one party to each other."""

    @property
    def names(self) -> Sequence[str]:
        """All the parties, in the order that they agreed on."""

    @property
    def me(self) -> int: ...

    def exchange(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
        """Send each other party its message, and wait for one from each.

        What comes back has at most `size` bytes from each. Anything else raises `PartyError`.
        """
