"""The two links with one other party: the one that we call and write, and the one that we read.

As everyone calls everyone, a wrong certificate is always found by a caller, who knows whose address
it called. So a stranger who calls us can simply be dropped. And as each link runs one way, on its
own thread, no write can hold up a read.
"""

import socket
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, IntEnum
from io import BufferedReader
from queue import SimpleQueue

from weka_ppdm.methods.cooperative import tls
from weka_ppdm.methods.cooperative.group import MOST_NAME_LETTERS, Card
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.network import MALFORMED, PartyError
from weka_ppdm.support.errors import quoted

HEAD = struct.Struct("!BQ")
MOST_ABORT_BYTES = 1 + MOST_NAME_LETTERS
SECONDS_BETWEEN_CALLS = 0.25


class FrameKind(IntEnum):
    """What travels on a link is a kind, a length, and that many bytes."""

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


class Peer:
    """Its threads set the public fields, and then call `changed`."""

    def __init__(
        self, card: Card, me: str, identity: Identity, changed: Callable[[], None]
    ) -> None:
        self.card, self._me, self._changed = card, me, changed
        # Of this round.
        self.sent = False
        self.received: bytes | None = None
        self.error: LinkError | None = None
        self.error_at = self.heard_at = self.waiting_at = float("-inf")
        self.reached = self.writer_ended = self.reader_ended = False
        self.why_unreached = "no answer"
        # When our call failed on a certificate, its or ours.
        self.mismatched_at: float | None = None
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        # The most bytes of each message that is due. Until one is, the reader leaves it unread.
        self._sizes: SimpleQueue[int | None] = SimpleQueue()
        self._links: list[socket.socket] = []
        self._reader_taken, self._closed = threading.Lock(), threading.Event()
        self._caller = tls.Caller(identity, card)

    @property
    def has_called(self) -> bool:
        return self._reader_taken.locked()

    @property
    def is_due(self) -> bool:
        return self.received is None or not (self.sent or (self.reached and self.writer_ended))

    def begin_round(self, content: bytes, size: int) -> None:
        self.sent, self.received = False, None
        self._sizes.put(size)
        self._outbox.put(FrameKind.MESSAGE.holding(content))

    def say_waiting(self) -> None:
        if self._outbox.empty():
            self._outbox.put(FrameKind.WAITING.holding())

    def say_last(self, frame: bytes) -> None:
        self._outbox.put(frame)
        self._outbox.put(None)

    def close(self) -> None:
        self._closed.set()
        self._sizes.put(None)
        for link in self._links:
            # SSLSocket's own shutdown would let a write that is under way go on in the clear.
            with suppress(OSError):
                socket.socket.shutdown(link, socket.SHUT_RDWR)

    def write(self) -> None:
        # If this link breaks, the one that we read says why.
        with suppress(OSError):
            if link := self._call():
                with link:
                    self._links.append(link)
                    self.reached = True
                    while not self._closed.is_set() and (frame := self._outbox.get()):
                        link.sendall(frame)
                        if frame[0] == FrameKind.MESSAGE:
                            self.sent = True
                            self._changed()
        self.writer_ended = True
        self._changed()

    def _call(self) -> socket.socket | None:
        while not self._closed.is_set():
            try:
                return self._caller.call()
            except OSError as error:
                self.why_unreached = error.strerror or str(error)
                self._closed.wait(SECONDS_BETWEEN_CALLS)
            except (tls.WrongCertificateError, tls.RefusedError) as error:
                self.mismatched_at = time.monotonic()
                if isinstance(error, tls.RefusedError):
                    ours = Abort(self._me, Fault.CERTIFICATE)
                    self._fail(LinkError(ours, told_by=self.card.name))
                else:
                    self._fail(self._error(Fault.CERTIFICATE))
                break
        return None

    def read(self, link: socket.socket) -> None:
        self._links.append(link)
        with link, link.makefile("rb") as stream, suppress(OSError):
            # A caller that gave up before its first frame will call again.
            if not self._closed.is_set() and stream.peek(1):
                self.read_if_first(stream)

    def read_if_first(self, stream: BufferedReader) -> None:
        if not self._reader_taken.acquire(blocking=False):
            return
        try:
            while self._read_frame(stream):
                self._changed()
        except LinkError as error:
            self._fail(error)
        except OSError:
            self._fail(self._error(Fault.LOST))
        self.reader_ended = True

    def _read_frame(self, stream: BufferedReader) -> bool:
        kind, length = HEAD.unpack(_exactly(stream, HEAD.size))
        self.heard_at = time.monotonic()
        if kind == FrameKind.WAITING and not length:
            self.waiting_at = self.heard_at
            return True
        if kind == FrameKind.ABORT and length <= MOST_ABORT_BYTES:
            if blame := Abort.from_bytes(_exactly(stream, length)):
                raise LinkError(blame, told_by=self.card.name)
        elif kind in (FrameKind.MESSAGE, FrameKind.DONE):
            if (size := self._sizes.get()) is None:
                return False
            if length > size:
                raise self._error(Fault.OVERSIZED)
            if kind == FrameKind.MESSAGE:
                self.received = _exactly(stream, length)
                return True
        raise self._error(Fault.GARBLED)

    def _error(self, fault: Fault) -> LinkError:
        return LinkError(Abort(self.card.name, fault))

    def _fail(self, error: LinkError) -> None:
        if self.error is None:
            self.error_at, self.error = time.monotonic(), error
        self._changed()


def _exactly(stream: BufferedReader, length: int) -> bytes:
    if len(content := stream.read(length)) < length:
        raise ConnectionError
    return content
