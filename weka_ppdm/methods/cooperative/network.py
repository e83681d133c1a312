"""What the protocol needs of the links between parties, and the arrays that it sends on them."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from weka_ppdm.support.errors import DataError, quoted

MALFORMED = "sent a malformed message"
_DIGEST_BYTES = 32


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


class Messages:
    """Both ends know each array's size beforehand, so it travels as bytes and no more."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.names, self.me = network.names, network.me
        self.others = [party for party in range(len(self.names)) if party != self.me]
        # By what they were.
        self.messages_sent: Counter[str] = Counter()
        self.bytes_sent: Counter[str] = Counter()

    def swap(
        self,
        what: str,
        dtype: DTypeLike,
        outgoing: Mapping[int, NDArray[Any]],
        length_from: Callable[[int], int],
    ) -> dict[int, NDArray[Any]]:
        """What each party sent this one, with what this one kept for itself."""
        contents = {party: outgoing[party].astype(dtype).tobytes() for party in self.others}
        self.messages_sent[what] += len(contents)
        self.bytes_sent[what] += sum(map(len, contents.values()))
        sizes = {party: length_from(party) * np.dtype(dtype).itemsize for party in self.others}
        received = self._network.exchange(contents, max(sizes.values()))
        arrays = {self.me: outgoing[self.me].astype(dtype).ravel()}
        for party in self.others:
            if len(received[party]) != sizes[party]:
                raise self.blame(party, MALFORMED)
            arrays[party] = np.frombuffer(received[party], dtype)
        return arrays

    def broadcast(
        self, what: str, dtype: DTypeLike, array: NDArray[Any], length_from: Callable[[int], int]
    ) -> dict[int, NDArray[Any]]:
        return self.swap(what, dtype, dict.fromkeys(range(len(self.names)), array), length_from)

    def check_alike(self, parts: Mapping[str, Any]) -> None:
        """Stop unless every party has these same things, which are compared by their digests."""
        texts = (json.dumps(value, sort_keys=True).encode() for value in parts.values())
        own = np.frombuffer(b"".join(hashlib.sha256(text).digest() for text in texts), np.uint8)
        digests = self.broadcast("checks", np.uint8, own, lambda _: len(own))
        for place, part in enumerate(parts):
            span = slice(place * _DIGEST_BYTES, (place + 1) * _DIGEST_BYTES)
            versions = [digests[party][span].tobytes() for party in range(len(self.names))]
            # All blame the same party: the first that is not with the most.
            [(usual, count)] = Counter(versions).most_common(1)
            if count < len(versions):
                odd = next(party for party, one in enumerate(versions) if one != usual)
                other = self.names[versions.index(usual)]
                raise self.blame(odd, f"and {quoted(other)} differ in their {part}")

    def blame(self, party: int, fault: str) -> PartyError:
        return PartyError(self.names[party], fault)
