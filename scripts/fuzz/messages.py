"""What WEKA sends to the worker, and what parties send to each other. All of it stays in memory."""

import io
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from scripts.fuzz.samples import (
    NESTED,
    PEOPLE,
    SPARSE,
    TREE_SETTINGS,
    card,
    identity,
    table,
    tree_rows,
)
from scripts.fuzz.target import Target, no_refusal
from weka_ppdm.jvm import wire
from weka_ppdm.methods.cooperative.learning import learn
from weka_ppdm.methods.cooperative.peer import Abort, Fault, FrameKind, Peer
from weka_ppdm.methods.cooperative.threads import Queues
from weka_ppdm.methods.cooperative.tree import Tree, as_text
from weka_ppdm.worker.server import read_request

_MOST_MESSAGE_BYTES = 64
_DIGEST_BYTES = 32


def _request(content: bytes) -> None:
    rows = read_request(wire.Reader(io.BufferedReader(io.BytesIO(content)))).table
    assert rows.header.class_index in (None, *range(len(rows.columns)))
    if rows.columns.sparse is not None:
        # scipy trusts the indices, and would write out of bounds.
        rows.columns.sparse.check_format()
    reply = io.BytesIO()
    wire.Writer(reply).write_table(rows)
    with no_refusal():
        assert len(wire.Reader(io.BytesIO(reply.getvalue())).read_table()) == len(rows)


def _request_with(arff: bytes) -> bytes:
    stream = io.BytesIO()
    writer = wire.Writer(stream)
    for text in ("later", "rd"):
        writer.write_text(text)
    writer.write_int(1)
    for text in ("clusters", "3"):
        writer.write_text(text)
    for blob in (b"state", b"key"):
        writer.write_blob(blob)
    writer.write_text("150")
    writer.write_table(table(arff))
    return stream.getvalue()


def _frames(content: bytes) -> None:
    peer = Peer(card("north"), "east", identity("east"), lambda: None)
    for _ in content:
        peer.begin_round(b"", _MOST_MESSAGE_BYTES)
    peer.read_if_first(io.BufferedReader(io.BytesIO(content)))
    assert len(peer.received or b"") <= _MOST_MESSAGE_BYTES
    # A link that ends without a fault is lost.
    assert peer.error is not None
    if peer.error.blame.fault is not Fault.LOST:
        raise peer.error


@dataclass
class _Replay:
    """The other party says these bytes, as many in each round as are due, or else nothing."""

    said: io.BytesIO
    names: Sequence[str] = ("east", "north")
    me: int = 0

    def exchange(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
        # After its last words it agrees with the digest of whatever tree they led to.
        is_check = size == len(outgoing[1]) == _DIGEST_BYTES
        return {1: self.said.read(size) or outgoing[1] * is_check}


def _party(content: bytes) -> None:
    rows = tree_rows()
    outcome = learn(_Replay(io.BytesIO(content)), rows.schema, TREE_SETTINGS, rows)
    str(outcome.account)
    with no_refusal():
        as_text(Tree.from_bytes(outcome.tree.to_bytes()))


def _honest_words() -> list[bytes]:
    rows, said = tree_rows(), []

    class Overheard(Queues):
        def exchange(self, outgoing: Mapping[int, bytes], size: int) -> dict[int, bytes]:
            said.extend([outgoing[0]] if self.me else [])
            return super().exchange(outgoing, size)

    networks = [Overheard(_Replay.names, one.me, one.links) for one in Queues.between(2)]
    with ThreadPoolExecutor(len(networks)) as pool:
        list(pool.map(lambda one: learn(one, rows.schema, TREE_SETTINGS, rows), networks))
    return [b"".join(said[:-1])]


TARGETS = {
    "worker": Target(_request, lambda: [*map(_request_with, [PEOPLE, SPARSE, NESTED])]),
    "frames": Target(
        _frames,
        lambda: [
            FrameKind.WAITING.holding() + FrameKind.MESSAGE.holding(b"counts") * 2,
            FrameKind.ABORT.holding(Abort("south", Fault.LOST).to_bytes()),
        ],
    ),
    "party": Target(_party, _honest_words),
}
