"""What travels on a link: a kind, a length, and that many bytes."""

import struct
from dataclasses import dataclass
from enum import Enum, IntEnum

from weka_ppdm.methods.cooperative.group import MOST_NAME_LETTERS
from weka_ppdm.methods.cooperative.messages import MALFORMED
from weka_ppdm.methods.cooperative.network import PartyError
from weka_ppdm.support.errors import quoted

HEAD = struct.Struct("!BQ")
MOST_ABORT_BYTES = 1 + MOST_NAME_LETTERS


class FrameKind(IntEnum):
    MESSAGE = 1
    # The sender is waiting for someone too, so a delay is not its fault.
    WAITING = 2
    ABORT = 3
    DONE = 4

    def holding(self, content: bytes = b"") -> bytes:
        return HEAD.pack(self, len(content)) + content


class Fault(Enum):
    """A fault travels as its place in this list, so add new ones at the end."""

    ABSENT = "did not come in time, or could not be reached"
    CERTIFICATE = "has a certificate that another party's group file does not list for it"
    DIFFERS = "differs from the others in its header, its settings or its tree"
    OVERSIZED = "sent an oversized message"
    GARBLED = MALFORMED
    STALLED = "stalled for longer than the timeout"
    LOST = "was cut off: its process or its link has died"
    INTERRUPTED = "was interrupted"
    FAILED = "stopped with an error of its own"


@dataclass(frozen=True)
class Abort:
    """All that an abort says. It has no free text, so it cannot quote a row."""

    party: str
    fault: Fault

    def to_bytes(self) -> bytes:
        return bytes([list(Fault).index(self.fault)]) + self.party.encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Abort | None":
        if len(content) < 2 or content[0] >= len(Fault) or not content.isascii():
            return None
        return cls(content[1:].decode(), list(Fault)[content[0]])

    @classmethod
    def for_error(cls, error: BaseException, me: str) -> "Abort":
        if isinstance(error, LinkError):
            return error.blame
        if isinstance(error, PartyError):
            return cls(error.party, Fault.GARBLED if error.fault == MALFORMED else Fault.DIFFERS)
        return cls(me, Fault.INTERRUPTED if isinstance(error, KeyboardInterrupt) else Fault.FAILED)


class LinkError(PartyError):
    def __init__(self, blame: Abort, *, detail: str = "", told_by: str | None = None) -> None:
        source = "" if told_by in (None, blame.party) else f", as {quoted(str(told_by))} reports"
        super().__init__(blame.party, blame.fault.value + (detail and f" ({detail})") + source)
        self.blame = blame
