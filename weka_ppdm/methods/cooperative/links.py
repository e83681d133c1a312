"""A `Network` between machines: meeting, rounds that end in time, and whom to blame if not."""

import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from weka_ppdm.methods.cooperative import tls
from weka_ppdm.methods.cooperative.group import Group
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.peer import Abort, Fault, FrameKind, LinkError, Peer
from weka_ppdm.support import progress
from weka_ppdm.support.errors import listed, notify, printable

# Time for news that is already on its way.
GRACE_SECONDS = 2.0
# After a wrong certificate. What answered may be another machine, which will never call.
SECONDS_TO_CALL_BACK = 7.0
_TICK_SECONDS = 0.25
_MOST_HANDSHAKES = 128


@contextmanager
def joined(
    group: Group, identity: Identity, listener: socket.socket, timeout: float
) -> Iterator["Links"]:
    """Meet the group. However the block ends, the others are told. It closes `listener`."""
    links = Links(group, identity, timeout)
    try:
        links.meet(listener)
        yield links
    except BaseException as error:
        links.leave(error)
        raise
    links.leave(None)


class Links:
    def __init__(self, group: Group, identity: Identity, timeout: float) -> None:
        self.names = [card.name for card in group.parties]
        self.me = [card.certificate for card in group.parties].index(identity.certificate)
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        self._changed, self._left = threading.Event(), threading.Event()
        self._peers = {
            party: Peer(card, self.names[self.me], identity, self._changed.set)
            for party, card in enumerate(group.parties)
            if party != self.me
        }
        self._answerer = tls.Answerer(identity, [peer.card for peer in self._peers.values()])
        self._handshakes = threading.Semaphore(_MOST_HANDSHAKES)
        self._met = self._saw_strangers = False
        # The calls to us that failed on a certificate. They do not tell whose they were.
        self._refused_calls, self._counting = 0, threading.Lock()

    def meet(self, listener: socket.socket) -> None:
        _start(self._accept, listener)
        for peer in self._peers.values():
            _start(peer.write)
        with progress.step("Waiting for the other parties"):
            # The first round proves our links, and the second that everyone's are up.
            for _ in range(2):
                self._round(dict.fromkeys(self._peers, b""), 0)
        self._met = True
        if self._saw_strangers:
            notify("A connection that showed no party's certificate was dropped.")

    def exchange(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
        self._deadline = time.monotonic() + self._timeout
        return self._round(outgoing, size)

    def _round(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
        peers = self._peers.values()
        for party, peer in self._peers.items():
            peer.begin_round(outgoing[party], size)
        ticked = time.monotonic()
        while due := [peer for peer in peers if peer.is_due]:
            self._raise_faults(due)
            if time.monotonic() - ticked >= _TICK_SECONDS:
                ticked = time.monotonic()
                for peer in peers:
                    peer.say_waiting()
            self._pause()
        return {party: peer.received or b"" for party, peer in self._peers.items()}

    def _raise_faults(self, due: list[Peer]) -> None:
        now = time.monotonic()
        failed = [peer for peer in self._peers.values() if peer.error]
        first = min(failed, key=lambda peer: peer.error_at, default=None)
        if first and first.error:
            # A round that can still end is let end: we may then find the cause for ourselves.
            hopeless = any(peer.received is None for peer in failed)
            if hopeless or now > min(first.error_at + GRACE_SECONDS, self._deadline):
                raise first.error
        # Those who are waiting too are about to say for whom.
        excused = all(now - peer.waiting_at < GRACE_SECONDS for peer in due)
        if now > self._deadline + GRACE_SECONDS * excused:
            raise self._lateness(due)

    def _lateness(self, due: list[Peer]) -> LinkError:
        late = min(due, key=lambda peer: (peer.reached, peer.heard_at))
        if self._met:
            return LinkError(Abort(late.card.name, Fault.STALLED))
        if not late.reached:
            detail = printable(f"{late.card.address}: {late.why_unreached}")
            if more := [peer.card.name for peer in due if not peer.reached and peer is not late]:
                detail += f"; also missing: {listed(more)}"
            return LinkError(Abort(late.card.name, Fault.ABSENT), detail=detail)
        if not any(peer.has_called for peer in self._peers.values()):
            detail = "it reached the others, but none reached it: check its address and firewall"
            return LinkError(Abort(self.names[self.me], Fault.ABSENT), detail=detail)
        return LinkError(Abort(late.card.name, Fault.ABSENT))

    def leave(self, error: BaseException | None) -> None:
        try:
            blame = None if error is None else Abort.for_error(error, self.names[self.me])
            last = FrameKind.ABORT.holding(blame.to_bytes()) if blame else FrameKind.DONE.holding()
            for peer in self._peers.values():
                peer.say_last(last)
            self._linger(blame)
        finally:
            self._left.set()
            for peer in self._peers.values():
                peer.close()

    def _linger(self, blame: Abort | None) -> None:
        """Until our last word is out, or those who have yet to hear it would blame us."""
        began = time.monotonic()
        soon = began + GRACE_SECONDS
        patient = blame is not None and blame.fault is not Fault.INTERRUPTED
        told_user = False
        while True:
            now, untold = time.monotonic(), []
            for peer in self._peers.values():
                innocent = patient and blame is not None and peer.card.name != blame.party
                briefly = peer.reached and now < soon
                awaited = innocent and not peer.reader_ended and now < self._deadline
                if not peer.writer_ended and (briefly or awaited):
                    untold.append(peer.card.name)
            if not untold and not self._is_finding_out(blame, began):
                return
            if blame and untold and now > soon and not told_user:
                told_user = True
                notify(
                    f"The run has failed: {listed([blame.party])} {blame.fault.value}. Waiting up "
                    f"to {self._deadline - now:.0f} s to tell {listed(untold)}."
                )
            self._pause()

    def _is_finding_out(self, blame: Abort | None, began: float) -> bool:
        """Across a wrong certificate two parties cannot talk, so each must make its own call."""
        if blame is None or blame.fault is not Fault.CERTIFICATE:
            return False
        peers = self._peers.values()
        calling = any(
            peer.card.name == blame.party and not (peer.reached or peer.writer_ended)
            for peer in peers
        )
        found = [peer.mismatched_at for peer in peers if peer.mismatched_at is not None]
        in_time = time.monotonic() < max([began, *found]) + SECONDS_TO_CALL_BACK
        return in_time and (calling or self._refused_calls < len(found))

    def _pause(self) -> None:
        self._changed.wait(_TICK_SECONDS)
        self._changed.clear()

    def _accept(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        with listener, selectors.DefaultSelector() as selector:
            selector.register(listener, selectors.EVENT_READ)
            while not (self._met or self._left.is_set()):
                if selector.select(_TICK_SECONDS):
                    with suppress(OSError):  # the caller has gone again
                        plain, _ = listener.accept()
                        if self._handshakes.acquire(blocking=False):
                            _start(self._answer, plain)
                        else:
                            plain.close()

    def _answer(self, plain: socket.socket) -> None:
        try:
            link, card = self._answerer.answer(plain)
        except OSError as error:
            self._saw_strangers = True
            with self._counting:
                self._refused_calls += tls.is_refusal(error)
            self._changed.set()
            return
        finally:
            self._handshakes.release()
        self._peers[self.names.index(card.name)].read(link)


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
